"""A beat's settings, re-rolls and locks, and beats that go on from existing animations."""

import math

import pytest
import skeletons
from kinegraph import Shot
from stand_in import state
from stand_in.values import rotate
from studio import asset, beat, duplicate

FOLDER = "/Game/Kinegraph/Shot"
ARMS = ("upperarm_l", "lowerarm_l", "upperarm_r", "spine_03")


def motion(animation, first=0, last=None):
    """Of the upper body, which foot lock does not touch."""
    turns = [key[1] for name in ARMS for key in animation._tracks[name][first:last]]
    return [part for turn in turns for part in rotate(turn, (0.3, 0.3, 0.3))]


def test_every_setting_reaches_the_graph_and_an_unchanged_form_changes_nothing(studio):
    tweak = {"Joint": "head", "Turn": (0, 40, 0), "Start": 0.2, "End": 0.9}
    settings = beat(
        "wave",
        2.0,
        Recipe="idle",
        Seed=7,
        Guidance=3.3,
        Trim_start=0.2,
        Trim_end=0.5,
        Mirror=True,
        Joint_tweaks=[tweak],
    )
    whole = studio.generate(skeletons.mesh(), settings)
    (read,) = Shot.read(studio.graph()).beats
    assert (read.seconds, read.recipe, read.seed, read.guidance, read.mirror) == (2.0, "idle", 7, 3.3, True)
    assert [(it.joint, list(it.degrees), it.start, it.end) for it in read.tweaks] == [("head", [0, 40, 0], 0.2, 0.9)]
    assert whole._frames + 1 == 60 - 6 - 15
    text = studio.graph().text
    studio.do("Edit Shot...", {}, on=[whole])
    studio.do("Edit Beat...", {}, on=[whole])
    assert studio.graph().text == text and whole._writes == 1


def test_mirror_and_a_tweak_move_the_right_bones(studio):
    mesh = skeletons.mesh()
    whole = studio.generate(mesh, beat("wave with the left hand", 2.0))
    before = skeletons.at_key(mesh, whole, 35)
    studio.do("Edit Beat...", {"Mirror": True}, on=[whole])
    mirrored = skeletons.at_key(mesh, whole, 35)
    x, y, z = before["hand_l"][0]
    assert mirrored["hand_r"][0] == pytest.approx((-x, y, z), abs=1.0)
    studio.do("Edit Beat...", {"Joint tweaks": [{"Joint": "upperarm_l", "Turn": (-60, 0, 0)}]}, on=[whole])
    tweaked = skeletons.at_key(mesh, whole, 35)
    assert skeletons.gap(mirrored, tweaked, ["hand_l"]) > 10 > 1 > skeletons.gap(mirrored, tweaked, ["hand_r"])


def test_rerolling_the_middle_keeps_the_beats_on_both_sides(studio):
    whole = studio.generate(skeletons.mesh(), beat("walk forward"), beat("jump", 1.5), beat("wave"))
    jump, wave = asset(f"{FOLDER}/AS_Shot_jump"), asset(f"{FOLDER}/AS_Shot_wave")
    first, middle, last = motion(whole, 0, 29), motion(jump), motion(whole, 90)
    assert studio.do("Lock Beat", on=[asset(f"{FOLDER}/AM_Shot_wave")]) == ""
    assert "`wave` is locked" in studio.do("Re-roll Beat", on=[wave])
    studio.do("Re-roll Beat", on=[jump])
    assert motion(jump) != pytest.approx(middle, abs=0.02)
    assert motion(whole, 0, 29) == pytest.approx(first, abs=1e-4) and motion(whole, 90) == pytest.approx(last, abs=1e-3)
    studio.do("Unlock Beat", on=[wave])
    studio.do("Re-roll Beat", {"Beat": "3: wave"}, on=[whole])
    assert motion(whole, 90) != pytest.approx(last, abs=0.02)


def test_beats_can_be_added_and_removed(studio):
    whole = studio.generate(skeletons.mesh(), beat("walk forward"))
    studio.do("Edit Shot...", {"Beats": [{}, beat("jump"), beat("wave")]}, on=[whole])
    assert whole._frames == 89
    studio.do("Edit Shot...", {"Beats": [{}, {}]}, on=[whole])
    assert [each.text for each in Shot.read(studio.graph()).beats] == ["walk forward", "jump"]


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        (beat(" "), "no prompt"),
        (beat("wave", Trim_start=0.6, Trim_end=0.6), "leave nothing"),
        (beat("wave", Joint_tweaks=[{}]), "no joint"),
        (beat("wave", Reach_targets=[{}]), "no target"),
    ],
)
def test_a_wrong_form_is_shown_again_with_the_reason(studio, wrong, said):
    assert said in studio.do("Generate...", {"Beats": [wrong]}, lambda form: False, on=[skeletons.mesh()])


def test_an_engine_error_is_shown_and_leaves_the_shot_as_it_was(studio):
    whole = studio.generate(skeletons.mesh(), beat("wave"))
    text = studio.graph().text
    said = studio.do("Edit Beat...", {"Joint tweaks": [{"Joint": "heed"}]}, on=[whole])
    assert "Nothing was written" in said and "heed" in said
    assert studio.graph().text == text and whole._writes == 1


def theirs(animation, package):
    copy = duplicate(animation, package)
    copy._tags = {}
    return copy


def largest_step(mesh, animation, first, last):
    poses = [skeletons.at_key(mesh, animation, key) for key in range(first, last)]
    return max(skeletons.gap(a, b, ["pelvis", "head", "hand_l"]) for a, b in zip(poses, poses[1:], strict=False))


@pytest.mark.parametrize("kind", ["scaled_root", "faces_x"])
def test_extend_keeps_the_selected_animation_and_goes_on_from_it(studio, kind):
    mesh = skeletons.mesh(kind)
    walk = theirs(studio.generate(mesh, beat("walk forward", 1.5)), "/Game/Walk")
    studio.do("Extend...", {"Name": "More", **beat("walk forward")}, on=[walk])
    more = asset("/Game/Kinegraph/More/AS_More")
    assert more._frames == walk._frames + 30
    assert skeletons.gap(skeletons.at_key(mesh, walk, 20), skeletons.at_key(mesh, more, 20), ["head", "hand_r"]) < 1.5
    assert largest_step(mesh, more, 40, 52) < 12
    ends = [skeletons.at_key(mesh, more, key)["pelvis"][0] for key in (0, 44, 74)]
    assert math.dist(ends[0], ends[2]) > math.dist(ends[0], ends[1]) + 30

    # The source is stored with the shot, so it can be trimmed, and its neighbour locked, without the asset.
    assert studio.do("Lock Beat", {"Beat": "2: walk forward"}, on=[more]) == ""
    studio.do("Edit Beat...", {"Beat": "1: Walk"}, {"Trim end": 0.5}, on=[more])
    assert more._frames == walk._frames + 15


def test_bridge_joins_two_animations_in_the_chosen_order(studio):
    mesh = skeletons.mesh()
    studio.generate(mesh, beat("walk forward", 1.5), beat("wave", 1.5))
    walk, wave = (
        theirs(asset(f"{FOLDER}/AS_Shot_walk_forward"), "/Game/Walk"),
        theirs(asset(f"{FOLDER}/AS_Shot_wave"), "/Game/Wave"),
    )
    studio.do("Bridge...", {"Name": "Join", "Starts with": "/Game/Wave", **beat("walk forward")}, on=[walk, wave])
    joined = asset("/Game/Kinegraph/Join/AS_Join")
    assert joined._frames + 1 == 45 + 30 + 46
    assert motion(joined, 0, 45) == pytest.approx(motion(wave), abs=1e-3)
    assert motion(joined, -20) == pytest.approx(motion(walk, -20), abs=1e-3)
    assert largest_step(mesh, joined, 42, 80) < 15
    assert studio.graph("Join").nodes()["beat1"].source("before")


def test_extend_and_bridge_say_what_to_select(studio):
    walk = studio.generate(skeletons.mesh(), beat("wave"))
    assert "Select two" in studio.do("Bridge...", on=[walk])
    other = {"Skeletal mesh": skeletons.mesh("mixamo"), **beat("jump")}
    assert "not on the skeleton" in studio.do("Extend...", other, lambda form: False, on=[walk])
    assert "did not make" in studio.do("Re-roll Beat", on=[theirs(walk, "/Game/Walk")])
    state.selected_assets = []
    assert "Select a skeletal mesh" in studio.do("Generate...")


def test_selected_animations_are_a_library(studio):
    whole = studio.generate(skeletons.mesh(), beat("walk like a zombie", 4.0))
    shamble = duplicate(whole, "/Game/Mine/AS_Shamble")
    studio.do("Use as Library", on=[shamble])
    studio.do("Edit Beat...", {"Prompt": "shamble"}, on=[whole])
    assert 'from "shamble"' in studio.graph().run("beat1").reports["beat1"].notes[0]
