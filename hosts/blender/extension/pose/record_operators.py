"""Recording. Only its end takes an undo step, so one undo removes the whole take."""

from pathlib import Path
from typing import Annotated

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Object

from .. import session
from ..engine import Refused, kg
from ..operators import LongAction
from ..registry import registered
from ..rig import baking, takes
from ..rig.body import Body
from ..shot import document, files, shots
from ..steps import Steps
from .pose_operators import PoseAction


def _folder() -> Path:
    return document.user_folder() / "recordings"


def _keep(armature: Object, body: Body, clip: kg.Clip, first_frame: int) -> Steps[None]:
    """Adds a take, and shows it."""
    take = yield from baking.solve(armature, body, clip, every_frame=True, exact=True)
    takes.require_editable(armature)
    action = baking.write("Recording", armature, body, clip, take, first_frame)
    takes.add_take(armature, action.copy(), "Recording")
    takes.show_result(armature, action, "Recording")
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def _is_recording() -> bool:
    return session.state.posing is not None and session.state.posing.poser.state == "recording"


@registered
class Record(PoseAction):
    """Record each completed pose on the next frame, from the current one. Press again, or Esc, to stop"""

    bl_idname, bl_label, bl_options = "kinegraph.record", "Record", set()
    needs = "record"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_recording() or super().poll(context)

    def run(self, context: Context) -> None:
        if _is_recording():
            bpy.ops.kinegraph.stop_recording("EXEC_DEFAULT", True)
        elif session.state.task:
            raise Refused("Kinegraph is still working. Wait, or press Esc")
        else:
            self.posing.start_recording(_folder())


@registered
class RecordPose(PoseAction):
    """Record the visible pose as the next frame, as the end of a drag does"""

    bl_idname, bl_label, bl_options = "kinegraph.record_pose", "Record This Pose", set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_recording()

    def run(self, context: Context) -> None:
        self.posing.record_pose()


@registered
class StopRecording(LongAction):
    """Stop recording, and bake the frames to a take"""

    bl_idname, bl_label = "kinegraph.stop_recording", "Record Take"
    # The Esc that stopped the recording may well be pressed twice.
    stops_on_escape = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _is_recording()

    def steps(self, context: Context) -> Steps[None]:
        posing = session.state.posing
        assert posing
        clip = posing.poser.end_capture()
        posing.baking_frames = clip.frame_count
        try:
            self.report({"INFO"}, posing.baking_label)
            yield 0.0, posing.baking_label
            for fraction, _ in _keep(posing.armature, posing.body, clip, posing.first_frame):
                yield fraction, posing.baking_label
            posing.unkeyed.clear()
        finally:
            posing.poser.finish_recording()


@registered
class RecoverRecording(LongAction):
    """Bake a take from a recording's file, such as one that a crash interrupted"""

    bl_idname, bl_label = "kinegraph.recover_recording", "Recover Recording"

    filepath: Annotated[str, StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})]

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.filepath = str(max(_folder().glob("*"), key=lambda path: path.stat().st_mtime, default=""))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: Context) -> Steps[None]:
        armature = shots.require_armature(context)
        body = shots.body_of(armature)
        recording = kg.read_recording(files.full_path(self.filepath), body.character)
        yield from _keep(armature, body, recording.clip, recording.start)
