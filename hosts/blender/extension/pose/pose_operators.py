"""The Pose panel's actions."""

from typing import Annotated, ClassVar

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras import view3d_utils
from mathutils import Euler, Quaternion, Vector

from .. import session
from ..engine import FAILURES, Refused, kg
from ..operators import Action
from ..registry import registered
from ..rig import easing, takes
from ..shot import shots
from .posing import Posing, current

# Metres. Less than this is the solver's own tolerance.
_SHORT = 0.005
# Radians for a move of the pointer as long as the view is far.
_TURN_RATE = 15.0


class PoseAction(Action):
    """Unavailable unless posing, which leaves its shortcut to Blender, and whenever the engine would refuse it."""

    needs: ClassVar[kg.PoseAction]

    @classmethod
    def poll(cls, context: Context) -> bool:
        posing = current()
        refusal = posing.poser.refusal(cls.needs) if posing else "Start posing first"
        if refusal:
            cls.poll_message_set(refusal)
        return not refusal

    @property
    def posing(self) -> Posing:
        posing = current()
        if posing is None:
            raise Refused("Start posing first")
        return posing


@registered
class StartPosing(Action):
    """Show handles to drag. The present pose becomes the base"""

    bl_idname, bl_label, bl_options = "kinegraph.start_posing", "Start Posing", set()

    def run(self, context: Context) -> None:
        armature = shots.require_armature(context)
        takes.require_editable(armature)
        if session.state.posing and session.state.posing.is_busy and session.state.posing.find_armature():
            raise Refused("Stop recording first")
        session.state.posing = Posing(armature)


@registered
class StopPosing(PoseAction):
    """Hide the handles, and give the shortcuts back to Blender. The pose stays"""

    bl_idname, bl_label, bl_options = "kinegraph.stop_posing", "Stop Posing", set()
    needs = "copy"

    def run(self, context: Context) -> None:
        session.state.posing = None


@registered
class Drag(PoseAction):
    """Drag the handle, and the body follows. Hold Ctrl to turn it. It then stays pinned"""

    # It takes its own undo step, since a drag that is being recorded must not have one.
    bl_idname, bl_label, bl_options = "kinegraph.drag", "Drag Handle", {"BLOCKING"}
    needs = "drag"

    handle: Annotated[str, StringProperty(name="Handle", description="Such as hips, head, left_hand or right_knee")]
    location: Annotated[Vector, FloatVectorProperty(name="Location", description="In the world", subtype="XYZ")]
    rotation: Annotated[
        Euler,
        FloatVectorProperty(name="Turn", description="About the world's axes", subtype="EULER", options={"SKIP_SAVE"}),
    ]
    _pointer: Vector
    _place: Vector
    _turn: Quaternion | None

    def run(self, context: Context) -> None:
        self.posing.begin_drag(self.handle)
        try:
            turns = self.properties.is_property_set("rotation")
            shortfall = self.posing.drag(self.location, self.rotation.to_quaternion() if turns else None)
        except FAILURES:
            self.posing.end_drag(keep=False)
            raise
        self._complete()
        if shortfall > _SHORT:
            self.report({"INFO"}, f"The {self.handle} stops {100 * shortfall:.0f} cm short")

    def _complete(self) -> None:
        self.posing.end_drag(keep=True)
        if not self.posing.is_busy:
            bpy.ops.ed.undo_push(message=self.bl_label)

    def _under_pointer(self, context: Context, event: Event) -> Vector:
        pointer = (event.mouse_region_x, event.mouse_region_y)
        return view3d_utils.region_2d_to_location_3d(context.region, context.region_data, pointer, self._start)

    def _follow(self, context: Context, event: Event) -> None:
        """Ctrl turns the joint as a trackball would, and Ctrl with Shift rolls it about the line of sight."""
        pointer = self._under_pointer(context, event)
        moved, self._pointer = pointer - self._pointer, pointer
        if event.ctrl:
            view = context.region_data.view_rotation
            towards, right = view @ Vector((0, 0, 1)), view @ Vector((1, 0, 0))
            way = -towards * moved.dot(right) if event.shift else towards.cross(moved)
            turn = Quaternion(way * _TURN_RATE / context.region_data.view_distance)
            self._turn = turn @ (self._turn or Quaternion())
        else:
            self._place = self._place + moved
        self.posing.drag(self._place, self._turn)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if context.region_data is None or self.properties.is_property_set("location", ghost=False):
            return self.execute(context)
        try:
            self.posing.begin_drag(self.handle)
        except FAILURES as failure:
            return self.fail(failure)
        joint = next(each.joint for each in self.posing.poser.handles() if each.name == self.handle)
        self._start = self._place = self.posing.place(self.posing.armature, joint)
        self._pointer = self._under_pointer(context, event)
        self._turn = None
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        try:
            if event.type == "MOUSEMOVE":
                self._follow(context, event)
            elif event.type == "LEFTMOUSE" and event.value == "RELEASE":
                self._complete()
                return {"FINISHED"}
            elif event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
                self.cancel(context)
                return {"CANCELLED"}
        except FAILURES as failure:
            self.cancel(context)
            return self.fail(failure)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if posing := current():
            posing.end_drag(keep=False)


@registered
class CopyPose(PoseAction):
    """Copy the whole pose"""

    bl_idname, bl_label, bl_options = "kinegraph.copy_pose", "Copy", set()
    needs = "copy"

    def run(self, context: Context) -> None:
        session.state.copied_pose = self.posing.copy()
        self.report({"INFO"}, "Copied the pose")


@registered
class PastePose(PoseAction):
    """Apply the copied pose, and make it the base"""

    bl_idname, bl_label = "kinegraph.paste_pose", "Paste"
    needs = "paste"

    def run(self, context: Context) -> None:
        if not session.state.copied_pose:
            raise Refused("No pose has been copied")
        self.posing.act(lambda poser: poser.paste(session.state.copied_pose))


@registered
class ClearPins(PoseAction):
    """Release every pinned handle, and keep the pose"""

    bl_idname, bl_label, bl_options = "kinegraph.clear_pins", "Clear", set()
    needs = "clear"

    def run(self, context: Context) -> None:
        self.posing.act(kg.Poser.clear)


@registered
class RestoreBase(PoseAction):
    """Return to the base pose, and release every pinned handle"""

    bl_idname, bl_label = "kinegraph.restore_base", "Restore"
    needs = "restore"

    def run(self, context: Context) -> None:
        self.posing.act(kg.Poser.restore)


@registered
class SetBase(PoseAction):
    """Make this the pose that Restore returns to, and release every pinned handle"""

    bl_idname, bl_label, bl_options = "kinegraph.set_base", "Set Base", set()
    needs = "set_base"

    def run(self, context: Context) -> None:
        self.posing.act(kg.Poser.set_base)
        self.report({"INFO"}, "Set the base pose")


@registered
class ManualPose(PoseAction):
    """Hide the handles, and pose the bones with Blender's own tools"""

    bl_idname, bl_label, bl_options = "kinegraph.manual_pose", "Manual Pose", set()
    needs = "manual"

    enable: Annotated[bool, BoolProperty(name="Enable", default=True)]

    def run(self, context: Context) -> None:
        self.posing.poser.set_manual(self.enable)
        if self.enable and context.mode == "OBJECT" and context.view_layer.objects.active == self.posing.armature:
            bpy.ops.object.mode_set(mode="POSE")


@registered
class InsertKeys(PoseAction):
    """Insert keyframes on the controls that have moved, and on the character's location"""

    bl_idname, bl_label = "kinegraph.insert_keys", "Insert Keys"
    # So that in Manual Pose the key is Blender's own.
    needs = "drag"

    def run(self, context: Context) -> None:
        if self.posing.is_busy:
            raise Refused("The recording keys every pose. Stop it to insert keys")
        self.report({"INFO"}, f"Keyed the pose, in which {self.posing.insert_keys()} controls have moved")


@registered
class EasePose(Action):
    """Key the visible pose on the take or the result, eased in and out, with planted feet left planted"""

    bl_idname, bl_label = "kinegraph.ease_pose", "Key Pose"

    def run(self, context: Context) -> None:
        armature = shots.require_armature(context)
        takes.require_editable(armature)
        frames = max(1, context.scene.kinegraph.ease_frames)
        if not (takes.shows_ours(armature) and easing.key_pose(armature, shots.body_of(armature), frames)):
            raise Refused("Show a take or a result, and go to one of its frames")
