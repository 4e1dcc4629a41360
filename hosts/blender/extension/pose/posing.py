"""One armature being posed. The rules are the engine's; this shows its poser what is visible, and shows the answer."""

import time
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Object
from mathutils import Quaternion, Vector

from .. import session
from ..engine import Refused, kg
from ..rig import easing, keys, takes
from ..rig.body import Body
from ..rig.sampling import scene_fps
from ..rig.stage import unflatten
from ..shot import shots
from .live import Channels, LivePose, read_channels, write_channels

_STILL = 1e-4


class Posing:
    """It keeps no reference to Blender's data, which an undo would invalidate."""

    def __init__(self, armature: Object) -> None:
        self._uid: int = armature.session_uid
        self.body: Body = shots.body_of(armature)
        self.poser = kg.Poser(self.body.character, name=armature.name)
        self.poser.show(self.body.pose(armature), "world")
        self.poser.set_base()
        # The controls that have moved since they were last keyed.
        self.unkeyed: set[str] = set()
        self.first_frame = self.baking_frames = 0
        self._drag: LivePose | None = None
        # The dragged joint's rotation in shot space, when the drag began.
        self._held = Quaternion()

    def find_armature(self) -> Object | None:
        return next((each for each in bpy.context.scene.objects if each.session_uid == self._uid), None)

    @property
    def armature(self) -> Object:
        armature = self.find_armature()
        if armature is None or any(each.bone not in armature.pose.bones for each in self.body.layout.controls):
            raise Refused("The armature or its bones changed while it was being posed. Start posing again")
        return armature

    @property
    def is_busy(self) -> bool:
        return self.poser.state in ("recording", "baking")

    @property
    def baking_label(self) -> str:
        return f"Baking {self.baking_frames} recorded frames…"

    def place(self, armature: Object, joint: int) -> Vector:
        return armature.matrix_world @ armature.pose.bones[self.body.layout.joints[joint].bone].head

    def _look(self) -> LivePose:
        """The animator may have scrubbed, or posed by hand."""
        bpy.context.view_layer.update()
        self.poser.show(self.body.pose(self.armature), "world")
        return LivePose(self.armature, self.body)

    def _show(self, live: LivePose) -> set[str]:
        changed = live.show(self.armature, self.poser.pose("world"))
        session.redraw()
        return changed

    def _completed(self, changed: set[str]) -> None:
        self.unkeyed |= changed
        if self.poser.state == "recording":
            self._follow_recording()
        elif changed and bpy.context.scene.tool_settings.use_keyframe_insert_auto:
            self.insert_keys()
        bpy.context.view_layer.update()

    def act(self, action: Callable[[kg.Poser], object]) -> None:
        """For Clear, Restore, Set Base and Paste."""
        live = self._look()
        action(self.poser)
        self._completed(self._show(live))

    def copy(self) -> str:
        self._look()
        return self.poser.copy()

    def begin_drag(self, handle: str) -> None:
        live = self._look()
        self.poser.begin_drag(handle)
        joint = next(each.joint for each in self.poser.handles() if each.name == handle)
        self._drag, self._held = live, unflatten(self.poser.pose("world"))[joint].to_quaternion()

    def drag(self, world: Vector, turn: Quaternion | None = None) -> float:
        """`turn` is in the world too, and counts from the start of the drag. Gives the metres that it falls short."""
        to_shot, rotation = self.body.stage.from_armature @ self.armature.matrix_world.inverted(), None
        if turn is not None:
            axes = to_shot.to_quaternion()
            w, x, y, z = axes @ turn @ axes.inverted() @ self._held
            rotation = x, y, z, w
        shortfall = self.poser.drag(to_shot @ world, rotation)
        if self._drag:
            self._show(self._drag)
        return shortfall

    def end_drag(self, *, keep: bool) -> None:
        live, self._drag = self._drag, None
        if keep:
            self.poser.end_drag()
        else:
            self.poser.cancel_drag()
        if live:
            changed = self._show(live)
            if keep:
                self._completed(changed)

    def insert_keys(self) -> int:
        """Keys the controls that moved, and where the character is: its object, and the control that carries it."""
        armature, count = self.armature, len(self.unkeyed)
        frames = bpy.context.scene.kinegraph.ease_frames
        if frames and takes.shows_ours(armature) and easing.key_pose(armature, self.body, frames):
            self.unkeyed.clear()
            return count
        goals = {each.bone for each in self.body.layout.controls if each.role != "fk"} | {self.body.mover}
        for name in {*self.unkeyed, self.body.mover}:
            bone = armature.pose.bones[name]
            has_moved = name in goals or bone.location.length * self.body.stage.metres_per_unit > _STILL
            wanted = [keys.rotation_property(bone)] * (name in self.unkeyed) + ["location"] * has_moved
            for channel in wanted:
                bone.keyframe_insert(channel, group=name)
        armature.keyframe_insert("location", group="Object Transforms")
        self.unkeyed.clear()
        return count

    def start_recording(self, folder: Path) -> None:
        self._look()
        folder.mkdir(parents=True, exist_ok=True)
        name = bpy.path.clean_name(self.armature.name).strip("-_")[:60] or "recording"
        stem = f"{name}_{time.strftime('%Y-%m-%d_%H-%M-%S')}"
        path = next(each for n in range(1, 1000) if not (each := folder / f"{stem}_{n}.recording").exists())
        self.poser.start_recording(path, bpy.context.scene.frame_current, scene_fps())
        self.first_frame = bpy.context.scene.frame_current

    def record_pose(self) -> None:
        self._look()
        self.poser.record_pose()
        self._follow_recording()

    def _follow_recording(self) -> None:
        """Moves the playhead to the last recorded frame, without letting the active action take the pose away."""
        bones = self.armature.pose.bones
        pose: dict[str, Channels] = {bone.name: read_channels(bone) for bone in bones}
        bpy.context.scene.frame_set(self.first_frame + self.poser.recorded - 1)
        for name, channels in pose.items():
            if read_channels(bones[name]) != channels:
                write_channels(bones[name], channels)

    def after_undo(self) -> None:
        """The pose has changed under the pins."""
        if self.poser.refusal("clear") is None:
            self.poser.clear()


def current() -> Posing | None:
    """The posing of the active armature."""
    posing, armature = session.state.posing, bpy.context.scene.kinegraph.armature
    return posing if posing and armature and armature.mode != "EDIT" and armature == posing.find_armature() else None
