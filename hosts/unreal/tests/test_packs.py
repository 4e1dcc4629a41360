"""A graph file's packs and groups, and events as notifies."""

from pathlib import Path

import pytest
import skeletons
from kinegraph_unreal import assets, editor
from kinegraph_unreal.groups import unfolded_nodes
from kinegraph_unreal.records import Keys, Transform
from stand_in import state, unreal
from studio import asset

THIRD_PERSON = Path(__file__).parents[3] / "graphs" / "third_person.toml"
FOLDER = "/Game/Kinegraph/hero"
GROUPS = """format = 1
[groups.ship]
clip = ""
mode = ""
nodes.planted = { type = "Contact", clip = "$clip" }
nodes.rooted = { type = "RootMotion", clip = "planted", mode = "$mode" }

[groups.gait]
text = "walk"
nodes.said = { type = "Prompt", text = "${text} forward", seconds = 1.5 }
nodes.beat = { type = "Diffuse", prompt = "said" }
nodes.fitted = { type = "Retarget", clip = "beat", character = "character" }
nodes.still = { type = "ship", clip = "fitted", mode = "in-place" }
nodes.marked = { type = "Event", clip = "fitted", name = "step", at = 0.5 }
nodes.moving = { type = "ship", clip = "marked" }

[nodes]
character = { type = "Character", path = "not_here.glb" }
walk = { type = "gait" }
"""
BEATS = """format = 1
[nodes]
first = { type = "Prompt", text = "wave", seconds = 1 }
second = { type = "Prompt", text = "walk forward", seconds = 1 }
wave = { type = "Diffuse", prompt = "first" }
walk = { type = "Diffuse", prompt = "second", after = "wave" }
both = { type = "Stitch", clips = ["wave", "walk"] }
"""
EVENTS = """hit = { type = "Event", clip = "both", name = "hit", at = 0.5 }
seam = { type = "Event", clip = "hit", name = "seam", at = 1 }
last = { type = "Event", clip = "seam", name = "last", at = 1.9666 }
"""


def run(studio, text, mesh=None, **form):
    path = state.project / "hero.toml"
    path.write_text(text)
    return studio.do("Run Graph File...", {"Graph file": str(path), **form}, on=[mesh or skeletons.mesh()])


def export(name, clips, names=None):
    named = f", names = {names}" if names else ""
    return f'{name} = {{ type = "Export", path = "{name}.glb", clips = {clips}{named} }}\n'


def written():
    return sorted(each.get_name() for path, each in state.assets.items() if path.startswith("/game/kinegraph"))


def notifies(name):
    return [(event, round(at, 3)) for event, at in editor.read_notifies(asset(f"{FOLDER}/{name}"))]


def test_a_pack_gives_one_named_sequence_a_clip_with_its_own_root_motion_and_events(studio):
    run(studio, GROUPS + export("pack", ["walk", "walk/still"], ["Walk", "On the spot"]))
    assert written() == ["AS_hero_On_the_spot", "AS_hero_Walk"]
    moving, still = asset(f"{FOLDER}/AS_hero_Walk"), asset(f"{FOLDER}/AS_hero_On_the_spot")
    assert moving._enable_root_motion and moving._tracks["root"][-1][0][1] > 50
    assert not still._enable_root_motion and len(set(still._tracks["root"])) == 1
    assert (notifies("AS_hero_Walk"), notifies("AS_hero_On_the_spot")) == ([("step", 0.5)], [])
    assert any("Check of On the spot" in line for line in state.log)
    studio.do("Regenerate", on=[still])
    assert len(written()) == 2 and moving._writes == still._writes == 1


@pytest.mark.parametrize(
    ("exports", "names"),
    [
        ([(["walk", "walk/still"], None)], ["walk", "walk_still"]),
        ([(["walk"], ["Only"])], ["Only"]),
        ([(["walk", "walk"], ["a b", "a_b"])], ["a_b", "a_b1"]),
        ([(["walk"], ["Go"]), (["walk"], ["Go"]), (["walk/still"], ["Go"])], ["Go", "Go_2"]),
    ],
)
def test_each_clip_of_a_pack_gets_a_name_of_its_own(studio, exports, names):
    run(studio, GROUPS + "".join(export(f"pack{number}", *each) for number, each in enumerate(exports)))
    assert written() == [f"AS_hero_{name}" for name in names]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (GROUPS + export("pack", ["walk", "walk/still"], ["Walk"]), "1 `names` for 2 clips"),
        (GROUPS + export("pack", ["walk/stil"]), "walk/stil"),
        (GROUPS + export("pack", []), "clip"),
        (GROUPS.replace('type = "Contact"', 'type = "ship"'), "uses itself"),
        (GROUPS.replace('"$mode"', '"$moed"'), "no parameter `moed`"),
    ],
    ids=["names", "link", "empty", "circle", "parameter"],
)
def test_a_wrong_pack_or_group_is_reported(studio, text, said):
    assert said in run(studio, text) and written() == []


def test_groups_unfold_into_the_nodes_that_the_engine_runs(studio):
    engine = studio.session.engine
    graph = engine.open(THIRD_PERSON)
    nodes = unfolded_nodes(graph, engine.node_types())
    needed, waiting = set(), list(nodes["pack"].links["clips"])
    while waiting:
        needed.add(name := waiting.pop())
        waiting += [link for links in nodes[name].links.values() for link in links if link not in needed]
    assert needed == graph.start(*nodes["pack"].links["clips"]).reports.keys()


def test_the_third_person_set_comes_in_whole(studio):
    names = studio.session.engine.open(THIRD_PERSON).nodes()["pack"].params["names"]
    said = run(studio, THIRD_PERSON.read_text())
    assert written() == sorted(f"AS_hero_{name}" for name in names), said
    x, y, _ = asset(f"{FOLDER}/AS_hero_walk_left")._tracks["root"][-1][0]
    assert x > 30 and abs(y) < 5


@pytest.mark.parametrize("fps", ["30", "60"])
def test_events_become_notifies_on_the_full_sequence_and_on_one_beat(studio, fps):
    run(studio, BEATS + EVENTS, **{"Frame rate": fps})
    assert notifies("AS_hero") == [("hit", 0.5), ("seam", 1.0), ("last", 1.967)]
    assert notifies("AS_hero_wave") == [("hit", 0.5)]
    assert notifies("AS_hero_walk_forward") == [("seam", 0.0), ("last", 0.967)]


def test_regenerating_replaces_our_notifies_and_keeps_the_animators(studio):
    run(studio, BEATS + EVENTS)
    whole = asset(f"{FOLDER}/AS_hero")
    theirs = unreal.AnimNotify_PlayMontageNotify(whole)
    theirs.set_editor_property("notify_name", "dust")
    unreal.AnimationLibrary.add_animation_notify_event_object(whole, 0.25, theirs, "Kinegraph")
    moved = EVENTS.splitlines()[0].replace("0.5", "0.75")
    for events, wanted in ((moved, [("dust", 0.25), ("hit", 0.75)]), ("", [("dust", 0.25)])):
        (state.project / "hero.toml").write_text(BEATS + events)
        studio.do("Regenerate", on=[whole])
        assert notifies("AS_hero") == wanted


def test_keys_with_no_events_keep_the_digest_that_released_assets_carry():
    keys = Keys(30, {"root": [Transform()] * 2}, True, {"contact_l": [(0.0, 1.0)]}, [("L", 0.0)])
    assert assets._digest(keys) == "c7444229a6f5c9f35dbe24059b749355cb2c4472dc08130ba2143c492722c6ff"
