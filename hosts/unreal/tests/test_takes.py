"""Control Rig takes, and pins from their edits."""

import copy
import runpy
from fractions import Fraction

import pytest
import skeletons
from conftest import PYTHON
from kinegraph import Shot
from stand_in import state, unreal
from stand_in.assets import register
from stand_in.controls import key_pose
from stand_in.interface import tick
from stand_in.rigs import rig_blueprint
from stand_in.sequencer import TICKS
from studio import asset, character, sequence_with, shown

GENERATE = "Generate from Marked Frames"


class Scene:
    def __init__(self, studio, kind="manny", marks=None):
        self.studio, self.mesh = studio, skeletons.mesh(kind)
        self.hero = character(self.mesh)
        marks = marks or {30: "walk forward", 60: "stand still", 120: "end"}
        self.sequence, self.binding = sequence_with(self.hero, marks)

    def generate(self, **settings):
        return self.studio.do(GENERATE, {"Name": "Shot", **settings})

    @property
    def takes(self):
        return [section for track in self.sequence._tracks for section in track._sections]

    @property
    def clips(self):
        tracks = self.binding.find_tracks_by_type(unreal.MovieSceneSkeletalAnimationTrack)
        return [section for track in tracks for section in track._sections]

    def pose(self, frame):
        self.studio.scrub(frame)
        return skeletons.placed(self.mesh, self.hero._components[0]._shown)


@pytest.fixture
def scene(studio):
    return Scene(studio)


def rig_section(take):
    return take._inner._bindings[0]._tracks[0]._sections[0]


def keys(take):
    """By bone and channel, and then by tick."""
    return {bone: [it._keys for it in channels] for bone, channels in rig_section(take)._controls.items()}


def played(scene, take, frames):
    """The poses that the animation shows, each with the one that the take does."""
    generated = [scene.pose(frame) for frame in frames]
    take._active = True
    return list(zip(generated, [scene.pose(frame) for frame in frames], strict=True))


@pytest.mark.parametrize("kind", ["manny", "scaled_root"])
def test_a_take_has_few_shared_keys_and_keeps_the_joints_and_the_planted_feet(studio, kind):
    scene = Scene(studio, kind, {30: "walk forward while waving", 120: "end"})
    scene.generate()
    (take,) = scene.takes
    moving = [[set(it) for it in channels if len(it) > 1] for channels in keys(take).values()]
    assert all(ticks == channels[0] for channels in moving for ticks in channels)
    counts = [len(channels[0]) for channels in moving if channels]
    assert sum(counts) / len(counts) < 90 / 3

    pairs = played(scene, take, range(30, 119))
    assert 0.05 < max(skeletons.gap(*pair) for pair in pairs) < 0.5
    planted = [
        skeletons.gap(*pairs[frame], [foot])
        for foot in ("foot_l", "foot_r", "ball_l", "ball_r")
        for frame in range(1, 88)
        if max(skeletons.gap(pairs[frame][0], pairs[frame + step][0], [foot]) for step in (-1, 1)) < 0.01
    ]
    assert len(planted) > 60 and max(planted) < 0.1


def test_a_custom_rigs_take_is_smooth_too_and_an_exact_one_keeps_every_frame(scene, studio):
    scene.mesh._default_animating_rig = register(rig_blueprint(), "/Game/CR_Hero")
    scene.generate()
    studio.scrub(40)
    studio.do("Edit Shot...", {"Exact takes": True})
    studio.do("Bake Block at Playhead")
    smooth, exact = scene.takes[0], scene.takes[-1]
    assert len(keys(smooth)["upperarm_l"][3]) < 15 and len(keys(exact)["upperarm_l"][3]) == 31
    assert max(skeletons.gap(*pair) for pair in played(scene, smooth, range(30, 60))) < 1.5
    smooth._active = False
    assert max(skeletons.gap(*pair) for pair in played(scene, exact, range(30, 60))) < 0.01


@pytest.mark.parametrize(("old_version", "fps"), [(False, "30"), (False, "60"), (True, "30")])
def test_auto_bake_makes_an_inactive_take_of_each_block(scene, studio, old_version, fps):
    state.old_version, state.playhead = old_version, 47
    scene.generate(**{"Frame rate": fps})
    assert [(take._active, take._inner._saved, take._row) for take in scene.takes] == [
        (False, True, 0),
        (False, True, 1),
    ]
    assert all(clip._active for clip in scene.clips) and len(scene.binding._tracks) == 1
    assert (state.opened, state.playhead) == (scene.sequence, 47)

    # Activated, each shows the animation's pose at the same time.
    for take, frame in zip(scene.takes, (45, 100), strict=True):
        expected, take._active = scene.pose(frame), True
        for clip in scene.clips:
            clip._active = False
        assert skeletons.gap(scene.pose(frame), expected) < 0.5
        for clip in scene.clips:
            clip._active = True


def test_an_asset_with_another_target_rate_is_not_baked_until_it_is_replaced(scene, studio):
    """Earlier releases wrote these."""
    scene.generate(**{"Frame rate": "60", "Auto-bake": False})
    asset("/Game/Kinegraph/Shot/AS_Shot")._platform_target_frame_rate._rate = Fraction(30)
    assert "Choose Regenerate" in studio.do("Bake All Blocks") and scene.takes == []
    studio.do("Regenerate")
    studio.do("Bake All Blocks")
    assert len(scene.takes) == 2
    assert [clip._params.animation for clip in scene.clips] == [asset("/Game/Kinegraph/Shot/AS_Shot1")] * 2


def test_regenerating_keeps_earlier_takes_and_adds_no_duplicate(scene, studio):
    scene.generate()
    earlier = list(scene.takes)
    keys(earlier[1])["head"][3][0] = [25.0, 0.0, 0.0]
    edited = copy.deepcopy(keys(earlier[1]))
    studio.do(GENERATE)
    assert scene.takes == earlier
    studio.scrub(100)
    studio.do("Re-roll Beat")
    assert scene.takes[:2] == earlier and len(scene.takes) > 2 and keys(earlier[1]) == edited
    assert not any(take._active for take in scene.takes)
    assert len({take._inner for take in scene.takes}) == len(scene.takes)


def test_auto_bake_is_on_for_a_new_shot_and_remembered_for_each(scene, studio):
    def expect(value):
        def look(form):
            assert shown(form, "Auto-bake") is value
            return False

        return look

    scene.generate(**{"Auto-bake": False})
    runpy.run_path(str(PYTHON / "init_unreal.py"))
    studio.scrub(40)
    studio.do("Re-roll Beat")
    assert scene.takes == []
    studio.do("Edit Shot...", expect(False))
    studio.do("Generate...", expect(True), on=[scene.mesh])


def test_the_animators_rig_track_is_never_adopted_or_replaced(scene, studio):
    make = unreal.ControlRigSequencerLibrary.find_or_create_control_rig_track
    mine = make(unreal.World(), scene.sequence, unreal.FKControlRig, scene.binding)
    rest = {name: rest for name, (_, rest) in scene.mesh._bones.items()}
    key_pose(mine._sections[0], 0, rest, scene.mesh._bones)
    before = [copy.deepcopy(channel._keys) for channel in mine._sections[0].get_all_channels()[1:]]
    assert "hides or blends" in scene.generate()
    studio.do("Bake All Blocks")
    assert len(scene.takes) == 4 and scene.binding._tracks[0] is mine
    (section,) = mine._sections
    assert section._active and [channel._keys for channel in section.get_all_channels()[1:]] == before


def test_manual_bake_does_each_unique_block_or_one_and_never_generates(scene, studio, monkeypatch):
    scene.generate(**{"Auto-bake": False})
    again = copy.copy(scene.clips[0])
    again._start, again._end = 5 * TICKS, 6 * TICKS
    scene.binding._tracks[0]._sections.append(again)
    monkeypatch.setattr(type(studio.graph()), "start", lambda *_: pytest.fail("it evaluated the graph"))
    studio.do("Bake All Blocks")
    assert [take._start / TICKS for take in scene.takes] == [1, 2]
    studio.scrub(160)
    studio.do("Bake Block at Playhead")
    assert [take._start / TICKS for take in scene.takes] == [1, 2, 5] and keys(scene.takes[2]) == keys(scene.takes[0])


@pytest.mark.parametrize("action", ["Bake All Blocks", "Bake Block at Playhead"])
def test_manual_bake_is_refused_with_the_reason(scene, studio, action):
    assert "no output to bake" in studio.do(action)
    scene.generate(**{"Auto-bake": False})
    studio.scrub(40)
    studio.press("Re-roll Beat")
    tick()
    assert "busy: re-rolling" in studio.do(action)
    scene.sequence._read_only = True
    assert "read-only" in studio.do(action)
    scene.sequence._read_only, state.sequencer_locked = False, True
    assert "read-only" in studio.do(action)
    state.sequencer_locked = False
    scene.binding._tracks.clear()
    assert "no output to bake" in studio.do(action)
    assert scene.takes == [] and not any("/takes/" in path for path in state.assets)


@pytest.mark.parametrize(
    ("fault", "said"), [({"solves_backwards": False}, "Add a Backwards Solve"), ({"gives_keys": False}, "gave no keys")]
)
def test_a_failed_bake_keeps_the_animation_and_says_what_to_fix(scene, studio, fault, said):
    rig = scene.mesh._default_animating_rig = register(rig_blueprint(**fault), "/Game/CR_Hero")
    message = scene.generate()
    assert said in message and "animation is kept" in message and "bake again" in message
    assert scene.takes == [] and state.opened is scene.sequence
    assert asset("/Game/Kinegraph/Shot/AS_Shot")._saved and [clip._active for clip in scene.clips] == [True, True]
    rig._class._backwards = rig._class._keys = True
    studio.do("Bake All Blocks")
    assert [take._inner._bindings[0]._tracks[0]._sections[0]._rig for take in scene.takes] == [rig._class] * 2


def test_a_bake_waits_for_the_fk_rigs_controls_but_not_for_ever(scene, studio):
    state.evaluations_to_bind = 1000
    assert "gave no keys" in scene.generate() and state.opened is scene.sequence
    state.evaluations_to_bind = 8
    studio.do("Bake All Blocks")
    assert len(scene.takes) == 2 and all(map(keys, scene.takes))


def start_baking(scene):
    """Stops while the first take is open, and waits for its controls."""
    scene.generate(**{"Auto-bake": False})
    scene.studio.scrub(47)
    scene.studio.press("Bake All Blocks")
    tick()
    tick()
    assert state.opened is not scene.sequence


def test_cancelling_a_waiting_bake_returns_to_the_animators_sequence(scene, studio):
    start_baking(scene)
    studio.do("Cancel")
    assert (state.opened, state.playhead, scene.takes) == (scene.sequence, 47, [])


def test_a_waiting_bake_survives_another_sequence_being_opened(scene, studio):
    start_baking(scene)
    state.opened = register(unreal.LevelSequence(), "/Game/Other")
    studio.wait()
    assert len(scene.takes) == 2 and all(map(keys, scene.takes))


def test_a_sequence_that_becomes_read_only_during_a_bake_is_left_alone(scene, studio):
    start_baking(scene)
    scene.sequence._read_only = True
    studio.wait()
    assert "read-only" in state.dialogs[-1] and scene.takes == []


def test_a_spawnable_gets_its_animation_and_is_told_why_it_has_no_takes(scene):
    scene.binding._template.append(unreal.Actor())
    assert "convert it to a possessable" in scene.generate() and len(scene.clips) == 2


def relative(pose, bone):
    """From the hips, which does not depend on where the beat goes."""
    return skeletons.gap({"it": pose[bone]}, {"it": pose["pelvis"]}), pose[bone][0][2]


@pytest.mark.parametrize(("kind", "inside", "mirror"), [("manny", False, False), ("scaled_root", True, True)])
def test_an_edited_pose_is_pinned_and_the_next_generation_passes_through_it(studio, kind, inside, mirror):
    scene = Scene(studio, kind)
    scene.generate()
    studio.scrub(90)
    studio.do("Edit Beat...", {"Mirror": mirror, "Trim start": 0.2})
    take, before = scene.takes[-1], scene.pose(90)
    for channel in rig_section(take)._controls["lowerarm_l"][3::2]:
        channel._keys[2 * TICKS] = [channel._at(2 * TICKS) + 60, 0.0, 0.0]
    edited = copy.deepcopy(keys(take))
    take._active = True
    wanted = scene.pose(90)
    assert skeletons.gap(before, wanted, ["hand_l"]) > 10

    # Straight after a scrub, before the pose has appeared.
    studio.scrub(70)
    state.opened, state.playhead = (take._inner, 60) if inside else (scene.sequence, 90)
    assert studio.do("Capture Pose as Pin") == ""
    state.opened, take._active = scene.sequence, False
    studio.do("Regenerate")
    for bone in ("hand_l", "hand_r", "head"):
        assert relative(scene.pose(90), bone) == pytest.approx(relative(wanted, bone), abs=1.0)
    assert take in scene.takes and keys(take) == edited

    studio.do("Clear Pins of Beat")
    assert Shot.read(studio.graph()).beats[1].guides == [] and skeletons.gap(scene.pose(90), before) < 0.01


def test_a_pin_needs_an_unlocked_block_under_the_playhead(scene, studio):
    scene.generate(**{"Auto-bake": False})
    assert "Put the playhead on a generated block" in studio.do("Capture Pose as Pin")
    studio.scrub(40)
    studio.do("Lock Beat")
    assert "is locked" in studio.do("Capture Pose as Pin")
