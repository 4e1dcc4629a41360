"""Background work, graph files, custom nodes, stored files and the self-test."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
import skeletons
from kinegraph_unreal import editor, forms, space
from kinegraph_unreal.records import Transform
from kinegraph_unreal.shot_file import ShotFile
from stand_in import state, unreal
from stand_in.assets import register
from stand_in.interface import tick
from stand_in.rigs import rig_blueprint
from studio import asset, beat, rows, shown

ROOT = Path(__file__).parents[3]
SLOW = {"Beats": [beat("dance", 30.0, Seed=seed) for seed in (901, 902, 903)]}


def test_generation_runs_behind_the_tick_and_can_be_cancelled(studio):
    studio.press("Generate...", SLOW, on=[skeletons.mesh()])
    tick()
    job = studio.session.runner._job
    assert "generating manny_Shot, " in state.status[-1] and "%" in state.status[-1]
    studio.press("Generate...", on=state.selected_assets)
    assert "busy" in state.dialogs[0]
    studio.press("Cancel")
    assert job.cancelled
    studio.wait()
    assert len(state.assets) == 1 and not (state.project / "Kinegraph").exists()


def test_the_progress_dialog_waits_or_cancels(studio):
    mesh = skeletons.mesh()
    state.presses_cancel = True
    studio.press("Generate...", SLOW, on=[mesh])
    tick()
    studio.do("Show Progress")
    assert state.progress and len(state.assets) == 1
    state.presses_cancel = False
    studio.press("Generate...", {"Beats": [beat("dance", 4.0, Seed=904)]}, on=[mesh])
    tick()
    studio.do("Show Progress")
    assert len(state.assets) == 4


def test_a_result_waits_until_play_in_editor_has_stopped(studio):
    whole = studio.generate(skeletons.mesh(), beat("wave"))
    studio.press("Re-roll Beat", on=[whole])
    tick()
    state.playing = studio.session.runner._job.wait()
    tick()
    assert whole._writes == 1
    state.playing, state.replies = False, ["YES"]
    studio.wait()
    assert whole._writes == 2
    state.playing = True
    assert "Stop Play In Editor" in studio.do("Regenerate", on=[whole])


def test_closing_the_editor_stops_the_work(studio):
    studio.press("Generate...", SLOW, on=[skeletons.mesh()])
    tick()
    job = studio.session.runner._job
    state.shutdowns[0]()
    assert job.progress().done and state.ticks == {}


def run_graph(studio, path, mesh, **more):
    return studio.do("Run Graph File...", {"Graph file": str(path), **more}, on=[mesh])


def test_a_graph_file_runs_onto_the_mesh_and_is_left_as_it_is(studio):
    path = Path(shutil.copy(ROOT / "graphs" / "three_beats.toml", state.project))
    text, mesh = path.read_text(), skeletons.mesh("character_creator")
    run_graph(studio, path, mesh, **{"Frame rate": "60"})
    whole = asset("/Game/Kinegraph/three_beats/AS_three_beats")
    assert whole._rate == 60 and list(whole._tracks) == list(mesh._bones) and whole._enable_root_motion
    assert len(state.assets) == 1 + 1 + 3 + 3 and path.read_text() == text and not (state.project / "out").exists()
    assert "Edit that file" in studio.do("Re-roll Beat", on=[whole])
    path.write_text(text.replace("seed = 3", "seed = 4"))
    studio.do("Regenerate", on=[whole])
    assert whole._writes == 2 and len(state.assets) == 8


def test_each_export_of_a_graph_keeps_its_own_root_motion(studio):
    path = state.project / "pack.toml"
    path.write_text(
        """format = 1
        [nodes]
        said = { type = "Prompt", text = "walk forward", seconds = 1.5 }
        walk = { type = "Diffuse", prompt = "said" }
        still = { type = "RootMotion", clip = "walk", mode = "in-place" }
        moving = { type = "Export", clip = "walk", path = "a.glb" }
        in_place = { type = "Export", clip = "still", path = "../out_of_bounds/b.glb" }
        """
    )
    run_graph(studio, "../../../Project/pack.toml", skeletons.mesh())
    moving, still = asset("/Game/Kinegraph/pack/AS_pack_moving"), asset("/Game/Kinegraph/pack/AS_pack_in_place")
    assert moving._enable_root_motion and moving._tracks["root"][-1][0][1] > 50
    assert not still._enable_root_motion and len(set(still._tracks["root"])) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "no graph file"),
        ("[[[", "wrong.toml"),
        ("format = 1", "gives no clip"),
        ('format = 1\n[nodes.a]\ntype = "Mirror"\nclip = "a"', "wrong.toml"),
        ('format = 1\n[nodes.a]\ntype = "Import"\npath = "gone.bvh"', "gone.bvh"),
    ],
)
def test_a_wrong_graph_file_is_reported(studio, text, said):
    path = state.project / "wrong.toml"
    if text:
        path.write_text(text)
    assert said in run_graph(studio, path, skeletons.mesh()) and len(state.assets) == 1


def test_the_first_stored_format_is_read_and_a_newer_or_damaged_one_is_refused(studio):
    stored = state.project / "Kinegraph" / "Duel" / "unreal.json"
    stored.parent.mkdir(parents=True)
    frozen = (ROOT / "tests" / "frozen" / "unreal_shot_1.json").read_text("utf-8")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        stored.write_text(frozen, encoding, newline="\r\n")
        shot = ShotFile.load("Duel")
        assert (shot.fps, shot.auto_bake, shot.blocks[0].last, shot.takes[0].rig, shot.pins[0].at) == (
            60,
            False,
            120,
            "",
            0.5,
        )
    shot.save()
    assert json.loads(stored.read_bytes()).items() >= json.loads(frozen).items()
    for text, said in (
        (frozen.replace('"format": 1', '"format": 2'), "Update the plugin"),
        (frozen[:200], "damaged"),
        (frozen.replace('"fps": 60', '"fps": "60"'), "`fps`"),
        (frozen.replace('"world"', '"World"'), "`root_motion`"),
        ("[]", "no `format`"),
    ):
        stored.write_text(text, "utf-8")
        assert said in studio.do("Regenerate") and stored.read_text("utf-8") == text


def test_a_form_and_its_groups_show_their_rows_in_order(studio):
    def labels(fields):
        return [field.label.partition(" (")[0] for field in fields]

    fields = forms.shot_fields(studio.session.engine.node_types(), is_new=True, in_sequence=False, marked=False)
    (beats,) = (field for field in fields if field.key == "beats")
    seen = []
    state.forms.append(lambda form: seen.extend([list(rows(form)), list(rows(shown(form, "Beats")[0]))]))
    editor.ask("", fields, {"beats": [{}]})
    assert seen == [labels(fields), labels(beats.fields)]


def rows_are_in_order(form):
    """What the self-test asks the animator."""
    return list(rows(form)) == ["First", "Second", "Third"]


@pytest.mark.parametrize(("kind", "old_version", "rate"), [("manny", False, 24), ("scaled_root", True, 30)])
def test_the_self_test_passes_each_step_and_removes_its_actor(studio, kind, old_version, rate):
    state.default_rate = Fraction(rate)
    state.old_version, state.selected_assets = old_version, [skeletons.mesh(kind)]
    state.selected_assets[0]._default_animating_rig = register(rig_blueprint(), "/Game/CR_Hero")
    studio.do("Self-test", rows_are_in_order)
    assert "14 of 14 steps passed" in state.dialogs[-1] and state.actors == []


def test_the_self_test_names_the_step_that_fails(studio, monkeypatch):
    state.selected_assets = [skeletons.mesh()]
    read = editor.read_pose
    with monkeypatch.context() as patch:
        nudge = Transform((0.02, 0, 0))
        patch.setattr(editor, "read_pose", lambda *given: [space.compose(nudge, key) for key in read(*given)])
        patch.setattr(unreal.MovieSceneScriptingFloatChannel, "get_num_keys", lambda self: 0)
        patch.setattr(unreal.AnimationLibrary, "remove_animation_notify_events_by_track", lambda *_: 0)
        report = studio.do("Self-test", lambda form: False)
    assert "FAIL  Show a form" in report and "FAIL  Write notifies" in report
    assert "PASS  Write a clip" in report and "FAIL  Read it back" in report
    assert "FAIL  Bake a take" in report and "SKIP  Play the take" in report
    assert "SKIP  Bake onto the mesh's rig: the mesh has no default animating rig" in report
