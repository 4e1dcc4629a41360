"""Tries the plugin's work in a real editor, step by step, and reports what happened.

It leaves its assets in /Game/KinegraphSelfTest, where they can be looked at, and removes the actor that it spawns.
"""

import math
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace

import kinegraph

from . import assets, editor, forms, pins, shot_file, space, takes
from .body import Body
from .generating import Production
from .records import Field, Refused, Transform
from .runner import Work
from .session import Session
from .shot_file import ShotFile
from .stage import Stage, takes_name

_FOLDER = "/Game/KinegraphSelfTest"
_KEYS_MM = 0.1
# Sequencer plays the compressed animation, and a rig solves it again.
_SHOWN_MM = 10.0
_TICKS_TO_SETTLE = 5


def start(session: Session, _: bool) -> None:
    if not (meshes := editor.selected_assets(editor.Mesh)):
        raise Refused("Select a humanoid skeletal mesh in the Content Browser, such as SKM_Manny.")
    session.runner.start("the self-test", SelfTest(session, meshes[0]).run())


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise Refused(fault)


class _NotApplicable(Exception):
    """The mesh lacks what a step needs. That is no fault of the plugin."""


class SelfTest:
    def __init__(self, session: Session, mesh: editor.Mesh) -> None:
        self.session, self.mesh = session, mesh
        self.file = ShotFile(shot_file.free_name("SelfTest"), editor.path_of(mesh), _FOLDER, fps=60, auto_bake=False)
        self.actor: editor.Actor | None = None
        self.project_rate = editor.default_rate()
        self.detail = ""

    def run(self) -> Work:
        # Each step, and the one that it needs.
        steps: list[tuple[str, Callable[[], Work], str]] = [
            ("Load the library", self.load_library, ""),
            ("Build the forms", self.build_forms, "Load the library"),
            ("Show a form", self.show_form, ""),
            ("Read the skeleton", self.read_skeleton, "Load the library"),
            ("Write a clip", self.write_clip, "Read the skeleton"),
            ("Read it back", self.read_back, "Write a clip"),
            ("Write notifies", self.write_notifies, "Write a clip"),
            ("Change the frame rate", self.change_rate, "Write a clip"),
            ("Generate from marks", self.generate, "Write a clip"),
            ("Play it in Sequencer", self.play, "Generate from marks"),
            ("Bake a take", self.bake, "Generate from marks"),
            ("Play the take", self.play_take, "Bake a take"),
            ("Capture a pin", self.capture, "Generate from marks"),
            ("Bake onto the mesh's rig", self.bake_onto_default_rig, "Generate from marks"),
        ]
        before, passed, lines = editor.root_sequence(), {""}, []
        try:
            for name, step, needed in steps:
                line, self.detail = f"SKIP  {name}", ""
                if needed in passed:
                    try:
                        yield from step()
                    except _NotApplicable as reason:
                        line = f"SKIP  {name}: {reason}"
                    except Exception as error:
                        editor.log_warning(traceback.format_exc())
                        line = f"FAIL  {name}: {error}"
                    else:
                        line = f"PASS  {name}: {self.detail}"
                        passed.add(name)
                editor.log(line)
                lines.append(line)
        finally:
            editor.close_sequence()
            if self.actor:
                editor.destroy(self.actor)
            if before:
                editor.show_sequence(before)
        heading = f"{len(passed) - 1} of {len(steps)} steps passed in Unreal {editor.version()}."
        editor.log(heading)
        editor.show_message(
            "\n".join([heading, "", *lines, "", f"{_FOLDER} and {self.file.path.parent} can be deleted."])
        )

    def load_library(self) -> Work:
        yield "self-test: loading the library"
        self.detail = f"Kinegraph {kinegraph.version()}, {len(self.session.engine.node_types())} node types"

    def build_forms(self) -> Work:
        yield "self-test: building the forms"
        fields = forms.shot_fields(self.session.engine.node_types(), is_new=True, in_sequence=False, marked=False)
        given = {"mesh": self.mesh, "fps": "60", "beats": [{"text": "wave", "tweaks": [{"joint": "head"}]}]}
        read = editor.ask("", fields, given, show=False) or {}
        beat = read["beats"][0]
        kept = (read["mesh"], read["fps"], beat["text"], beat["tweaks"][0]["joint"]) == (
            self.mesh,
            "60",
            "wave",
            "head",
        )
        _require(kept, f"a form gave back {read}")
        self.detail = "values came back unchanged"

    def show_form(self) -> Work:
        """Python cannot see the order of a panel's rows, so the animator is asked."""
        yield "self-test: showing a form"
        fields = [Field(label, label, "bool", False) for label in ("First", "Second", "Third")]
        answer = editor.ask("Press OK if the rows read First, Second, Third. Otherwise press Cancel", fields, {})
        _require(answer is not None, "it was cancelled, so its rows may be out of order")
        self.detail = "its rows are in order"

    def read_skeleton(self) -> Work:
        yield "self-test: reading the skeleton"
        self.body = Body(self.mesh)
        self.detail = f"{len(self.body.bones)} bones, with the hips on `{self.body.character.bone_map['hips']}`"

    def write_clip(self) -> Work:
        """The rest pose, travelling and turning, so that it needs no model."""
        yield "self-test: writing a clip"
        rest = [bone.rest for bone in self.body.bones]
        # 31 frames are a whole number at no lower rate, so they need the target rate to be ours.
        turns = [(0.0, 0.0, math.sin(key / 60), math.cos(key / 60)) for key in range(32)]
        moves = [Transform((key, 3.0 * key, 0.0), turn) for key, turn in enumerate(turns)]
        self.poses = [[space.compose(move, rest[0]), *rest[1:]] for move in moves]
        self.keys = assets.keys_of(self.body.clip(self.poses, 60, "test"), self.body, travels=True)
        self.keys.markers = [("L", 0.25)]
        self.animation = assets.write_animation(self.file, self.body, "test", "Written", self.keys, "test")
        assets.write_montage(self.file, self.body, "test", "Written", self.animation, "test")
        self.detail = f"{editor.path_of(self.animation)} and its montage"

    def read_back(self) -> Work:
        yield "self-test: reading it back"
        clip = assets.read_clip(self.animation, self.body)
        read = list(zip(*self.body.tracks(clip).values(), strict=True))
        _require((len(read), clip.fps) == (len(self.poses), 60), f"it has {len(read)} keys at {clip.fps:g} fps")
        _require(editor.read_markers(self.animation) == self.keys.markers, "its sync markers differ")
        _require(set(self.keys.curves) <= set(editor.curve_names(self.animation)), "its contact curves are missing")
        self._compare(read, self.poses, _KEYS_MM)

    def write_notifies(self) -> Work:
        """Twice, which shows whether the first are replaced. The ends are where Unreal may refuse one."""
        yield "self-test: writing notifies"
        for wanted in ([("old", 0.1)], [("start", 0.0), ("hit", 0.25), ("end", self.keys.seconds)]):
            keys = replace(self.keys, notifies=wanted)
            animation = assets.write_animation(self.file, self.body, "test", "Written", keys, "test")
            found = editor.read_notifies(animation)
            # Names ignore letter case, and Unreal nudges a notify that lies on an end.
            is_same = len(found) == len(wanted) and all(
                name.lower() == right_name and abs(at - right_at) < 1e-3
                for (name, at), (right_name, right_at) in zip(found, wanted, strict=True)
            )
            _require(is_same, f"it has {found}, and not {wanted}")
        self.detail = "their names and times came back"

    def change_rate(self) -> Work:
        """Of 60 and 30, at least one is not the project's."""
        yield "self-test: changing the frame rate"
        keys = assets.keys_of(self.body.clip(self.poses, 30, "test"), self.body, travels=True)
        slower = assets.write_animation(self.file, self.body, "test", "Written", keys, "test")
        for animation, fps in ((self.animation, 60), (slower, 30)):
            rate = editor.target_rate(animation)
            _require(rate == fps, f"{editor.name_of(animation)} is compressed at {rate} fps, and not {fps}")
        now = editor.default_rate()
        _require(now == self.project_rate, f"the project's default went from {self.project_rate} to {now} fps")
        self.detail = f"60 and 30 fps, in a project at {float(now):g}"

    def generate(self) -> Work:
        yield "self-test: making a sequence"
        self.actor = editor.spawn(self.mesh)
        sequence = editor.create_sequence(assets.path_for(self.file, "LS_SelfTest"), 30, 120)
        editor.bind(sequence, self.actor)
        for seconds, label in ((0.5, "walk forward"), (2.0, "wave"), (3.5, "end")):
            editor.add_mark(sequence, seconds, label)
        editor.show_sequence(sequence)
        yield from self._settle()
        self.stage, self.file.marked = Stage.selected(), True
        self.stage.attach(self.file)
        yield from Production(self.session.engine, self.file, is_new=True).generate()
        sections = len(self.stage.sections(self.file))
        _require(sections == 2, f"two marks gave {sections} sections")
        self.detail = "two sections"

    def play(self) -> Work:
        """In the second section, which shows whether its offset is right."""
        editor.move_playhead(75)
        yield from self._settle()
        animation = assets.existing(self.file, assets.FULL, editor.Animation)
        assert animation
        self.expected = editor.read_pose(animation, 120, self.mesh, self.body.bones)
        self._compare([editor.visible_pose(self.stage.component, self.body.bones)], [self.expected], _SHOWN_MM)

    def bake(self) -> Work:
        """Onto the FK rig, whose controls appear only after a wait."""
        yield from takes.bake(self.stage, self.file, takes.unique_blocks(self.stage, self.file)[1:])
        tracks = [
            track
            for track in editor.sub_tracks(self.stage.sequence)
            if editor.track_name(track) == takes_name(self.file)
        ]
        (self.take,) = editor.sections(tracks[0])
        _require(not editor.is_active(self.take), "the take is active")
        _require(all(map(editor.is_active, self.stage.sections(self.file))), "the animation was deactivated")
        self.detail = f"{self.file.takes[0].path}, which is inactive"

    def play_take(self) -> Work:
        """The take is of the second block at 60 fps, which shows whether its range was counted at the right rate."""
        for section in self.stage.sections(self.file):
            editor.set_active(section, False)
        editor.set_active(self.take, True)
        editor.refresh_sequencer()
        yield from self.play()

    def capture(self) -> Work:
        editor.move_playhead(75)
        yield from self._settle()
        yield from pins.capture(self.session.engine)
        (pin,) = ShotFile.load(self.file.name).pins
        _require(abs(pin.at - 0.5) < 1e-3, f"it is {pin.at} s into its beat, and not 0.5 s")
        self.detail = f"{len(pin.pose)} bones"

    def bake_onto_default_rig(self) -> Work:
        """Unlike the FK rig, it is a Blueprint, whose class has to be found."""
        if (rig := editor.default_rig(self.mesh)) is None:
            raise _NotApplicable("the mesh has no default animating rig")
        self.file.rig = editor.path_of(rig)
        yield from takes.bake(self.stage, self.file, takes.unique_blocks(self.stage, self.file)[:1])
        self.detail = f"{self.file.takes[-1].path}, on {editor.name_of(rig)}"

    def _settle(self) -> Work:
        for _ in range(_TICKS_TO_SETTLE):
            yield "self-test: waiting for Sequencer"

    def _compare(
        self, poses: Sequence[Sequence[Transform]], wanted: Sequence[Sequence[Transform]], most_mm: float
    ) -> None:
        """Only the body's main joints: a post-process Blueprint moves twist and corrective bones."""
        main, parents = set(self.body.character.bone_map.values()), self.body.parents
        millimetres, name = max(
            (10 * math.dist(found.translation, right.translation), bone.name)
            for pair in zip(poses, wanted, strict=True)
            for bone, found, right in zip(
                self.body.bones, *(space.to_component(parents, pose) for pose in pair), strict=True
            )
            if bone.name in main
        )
        _require(millimetres <= most_mm, f"`{name}` is {millimetres:.2f} mm off, and the limit is {most_mm:g} mm")
        self.detail = f"within {millimetres:.3f} mm"
