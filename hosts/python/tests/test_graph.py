import json
import math
import random
import shutil

import pytest
import rigs
from conftest import FFI
from kinegraph import ArgumentError, ConflictError, InvalidGraphError, KinegraphError, read_layout, write_layout

TEXT = """# A shot.
format = 1

# The take that we liked.
[nodes.jog]
type = "Import"
path = "jog.kgv" # from Tuesday

[nodes.cut]
type = "Trim"
clip = "jog.clip"
start = 0.1 # skips the slate

[nodes.shot]
type = "Stitch"
clips = ["cut", "jog"]
"""


@pytest.fixture
def opened(engine, tmp_path):
    (tmp_path / "shot.toml").write_text(TEXT)
    return engine.open(tmp_path / "shot.toml")


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_one_edit_changes_one_line(engine, tmp_path, mark, line_end):
    path = tmp_path / "ein Schuß.toml"
    path.write_bytes((mark + TEXT.replace("\n", line_end)).encode())
    graph = engine.open(path)
    graph.set("cut", "start", 0.2)
    assert graph.modified
    graph.save()
    assert path.read_bytes() == (mark + TEXT.replace("0.1", "0.2").replace("\n", line_end)).encode()
    assert not graph.modified


def test_links_follow_a_rename_and_go_with_a_removal(opened):
    opened.supply("jog", rigs.glide())
    opened.rename("jog", "run")
    assert opened.text == TEXT.replace("nodes.jog", "nodes.run").replace('"jog.c', '"run.c').replace('"jog"', '"run"')
    assert opened.run().succeeded
    opened.remove("run")
    assert [(node.params, node.links) for node in opened.nodes().values()] == [
        ({"start": 0.1}, {}),
        ({}, {"clips": ["cut"]}),
    ]


def test_text_stays_text(graph):
    name, text = 'a "b" ü]', '"""\n[nodes.x]\\ \' # \U0001f600'
    graph.add(name, "Prompt", text=text)
    assert {name: node.params for name, node in graph.nodes().items()} == {name: {"text": text}}


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda graph: graph.add("jog", "Mirror"), "already"),
        (lambda graph: graph.add("a.b", "Mirror"), "dot"),
        (lambda graph: graph.rename("jog", "cut"), "already"),
        (lambda graph: graph.remove("nobody"), "no node"),
        (lambda graph: graph.set("nobody", "seed", 1), "no node"),
        (lambda graph: graph.set("cut", "start", math.nan), "cannot be given"),
        (lambda graph: graph.set("cut", "start", 2**63), "cannot hold"),
        (lambda graph: graph.supply("cut", rigs.glide()), "cannot be supplied"),
        (lambda graph: graph.supply("jog", rigs.hero()), "a clip is needed"),
        (lambda graph: graph.start("nobody"), "no node"),
        (lambda graph: graph.lock("cut"), "not a generated beat"),
    ],
)
def test_a_failed_edit_changes_nothing(opened, edit, words):
    with pytest.raises(KinegraphError, match=words):
        edit(opened)
    assert opened.text == TEXT and not opened.modified


def test_an_invalid_graph_can_be_read_and_says_what_is_wrong(opened):
    opened.set("cut", "clip", "jgo")
    opened.add("sway", "acme.Sway", clip="shot", style="loose")
    assert [(fault.line, fault.help) for fault in opened.check()][0] == (11, "did you mean `jog`?")
    sway = opened.nodes()["sway"]
    assert (sway.links, sway.params, sway.gives) == ({"clip": ["shot"]}, {"style": "loose"}, None)
    with pytest.raises(InvalidGraphError, match="jgo"):
        opened.start()
    opened.text = "[nodes"
    assert "not valid TOML" in opened.check()[0].message
    with pytest.raises(InvalidGraphError, match="shot.toml"):
        opened.nodes()


def test_declarations_are_those_of_the_command_line(engine, program, execute):
    types = engine.node_types()
    assert list(types) == list(json.loads(execute(program, "nodes", "--json"))["nodes"])
    seconds, clips = types["Prompt"].parameters["seconds"], types["Stitch"].inputs["clips"]
    assert (seconds.type, seconds.default, seconds.unit, seconds.minimum) == ("number", 3, "seconds", 0.5)
    assert (clips.type, clips.is_list, clips.required) == ("clip", True, True)
    assert types["RootMotion"].parameters["mode"].choices == ("world", "in-place")


def test_an_outside_edit_is_followed_through_broken_saves(opened):
    opened.supply("jog", rigs.glide())
    assert not opened.poll()
    opened.path.write_text("")
    assert not opened.poll()
    opened.path.write_text("[nodes")
    assert opened.poll().reloaded and opened.check()
    opened.path.with_name("swap").write_text(TEXT.replace("0.1", "0.2"))
    opened.path.with_name("swap").replace(opened.path)
    assert opened.poll().reloaded and not opened.poll()
    assert opened.run("cut").clip("cut").frame_count == 6
    opened.path.write_text(TEXT.replace("jog.kgv", "other.bvh"))
    assert opened.poll().reloaded and not opened.nodes()["jog"].supplied
    opened.path.with_name("other.bvh").write_text("HIERARCHY")
    assert opened.poll().inputs == [str(opened.path.with_name("other.bvh"))] and not opened.poll()


def test_neither_side_of_a_conflict_is_lost(opened, engine):
    opened.set("cut", "end", 1)
    opened.path.write_text(TEXT + "# Mine.\n")
    assert opened.poll().conflict and not opened.poll()
    for graph in (opened, engine.new(opened.path)):
        with pytest.raises(ConflictError, match="shot.toml"):
            graph.save()
    assert "end = 1" in opened.text and "# Mine." in opened.path.read_text()
    opened.save(overwrite=True)
    assert opened.path.read_text() == opened.text and not opened.poll()
    opened.remove("cut")
    opened.reload()
    assert "cut" in opened.nodes()


def test_saving_elsewhere_takes_what_the_graph_needs(engine, tmp_path):
    graph = engine.new(tmp_path / "old/shot.toml")
    graph.supply(graph.add("glide", "Import"), rigs.glide())
    graph.add("out", "Export", clip="glide", path="take.bvh")
    graph.run()
    graph.remove("out")
    graph.add("take", "Import", path="take.bvh")
    graph.save()
    graph.save(tmp_path / "new/other.toml")
    assert graph.nodes()["take"].params["path"] == str(tmp_path / "old/take.bvh")
    graph.run()
    shutil.rmtree(tmp_path / "old")
    assert engine.open(graph.path).run("glide").clip("glide").transforms() == rigs.glide().transforms()
    with pytest.raises(ArgumentError, match="must name a file"):
        graph.save(tmp_path)


def test_a_layout_is_kept_beside_the_graph(opened):
    places = read_layout(opened)
    assert places["jog"][0] < places["cut"][0] < places["shot"][0]
    write_layout(opened, {"jog": (5, -7), "cut": (300, 40)})
    path, frozen = opened.path.with_name("shot.layout.json"), FFI.parents[1] / "tests/frozen/format1.layout.json"
    assert path.read_text() == frozen.read_text() and opened.path.read_text() == TEXT
    path.write_bytes(b"\xef\xbb\xbf" + frozen.read_bytes().replace(b"\n", b"\r\n"))
    assert read_layout(opened) == {"jog": (5, -7), "cut": (300, 40), "shot": (520, -280)}
    path.write_text("{")
    assert read_layout(opened) == places
    write_layout(opened, places)
    assert path.with_name("shot.layout.kept-1.json").read_text() == "{"
    path.write_text('{"format": 2}')
    with pytest.raises(KinegraphError, match="newer"):
        write_layout(opened, places)


def test_no_damaged_layout_stops_an_editor(opened):
    path, whole = opened.path.with_name("shot.layout.json"), b'{"format": 1, "nodes": {"jog": [5, -7]}}'
    chance = random.Random(1)
    changed = [whole[:at] + bytes([chance.randrange(256)]) + whole[at + 1 :] for at in range(12, len(whole))]
    huge = [whole.replace(b"5", number) for number in (b"1e999", b"NaN", b"9" * 400, b"[" * 100_000)]
    for damaged in [whole[:at] for at in range(len(whole))] + changed + huge:
        path.write_bytes(damaged)
        write_layout(opened, read_layout(opened))
        assert json.loads(path.read_text())["nodes"].keys() == {"jog", "cut", "shot"}


def test_a_layout_is_not_written_through_a_link(opened):
    opened.path.with_name("shot.layout.json").symlink_to(opened.path)
    write_layout(opened, {"jog": (5, -7)})
    assert opened.path.read_text() == TEXT


def test_a_graph_writes_outside_its_folder_only_where_allowed(opened, tmp_path_factory, monkeypatch):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    opened.add("far", "Export", clip="shot", path=str(elsewhere / "shot.glb"))
    assert "outside the graph's folder" in opened.check()[0].message
    monkeypatch.setenv("KINEGRAPH_ALLOW_WRITE", str(elsewhere))
    assert opened.check() == []
    monkeypatch.delenv("KINEGRAPH_ALLOW_WRITE")
    opened.allow_write(elsewhere)
    assert opened.check() == []
