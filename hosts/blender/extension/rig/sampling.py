"""An existing action as a clip, with the rig's constraints and drivers applied."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator

import bpy
from bpy.types import Action, Object
from mathutils import Matrix

from ..engine import Refused, kg
from ..steps import Steps
from . import keys
from .body import Body

_MAX_FRAMES = 100_000
_SLICE_SECONDS = 0.2


def scene_fps() -> float:
    render = bpy.context.scene.render
    return float(round(render.fps / render.fps_base, 3))


def sample_action(armature: Object, body: Body, action: Action) -> Steps[kg.Clip]:
    bones = {f'pose.bones["{bpy.utils.escape_identifier(bone.name)}"]' for bone in armature.pose.bones}
    if not any(curve.data_path.rpartition(".")[0] in bones for curve in keys.curves(action)):
        raise Refused(
            f"The action '{action.name}' moves no bone of '{armature.name}'. Name the armature it was made on"
        )
    first, last = math.floor(action.frame_range[0]), math.ceil(action.frame_range[1])
    if last - first > _MAX_FRAMES:
        raise Refused(f"The action '{action.name}' has over {_MAX_FRAMES} frames. Give it a manual frame range")
    name, fps, frames = action.name, scene_fps(), iter(range(first, last + 1))
    poses: list[list[float]] = []
    while len(poses) <= last - first:
        yield len(poses) / (last + 1 - first), f"Reading {name}"
        poses += _play(armature, body, action, frames)
    return kg.Clip(body.character, fps, poses, space="world", name=name)


def _play(armature: Object, body: Body, action: Action, frames: Iterator[int]) -> list[list[float]]:
    """As many of the frames as a window can wait for."""
    poses, deadline = [], math.inf
    with playing(armature, action) as at:
        for evaluated in map(at, frames):
            poses.append(body.pose(evaluated, evaluated.matrix_world))
            deadline = min(deadline, time.monotonic() + _SLICE_SECONDS)
            if time.monotonic() > deadline and not bpy.app.background:
                break
    return poses


@contextlib.contextmanager
def playing(armature: Object, action: Action) -> Iterator[Callable[[int], Object]]:
    """Evaluates frames on a copy in a scene of its own, so that the animator's pose and frame stay as they are.

    Both must be gone again before Blender can save or record an undo step.
    """
    scene, double = bpy.data.scenes.new("Kinegraph sampling"), armature.copy()

    def at(frame: int) -> Object:
        scene.frame_set(frame)
        return double.evaluated_get(scene.view_layers[0].depsgraph)

    try:
        scene.collection.objects.link(double)
        double.hide_viewport = False
        keys.assign(double, action)
        data = double.animation_data
        data.use_nla, data.action_influence, data.action_blend_type = False, 1.0, "REPLACE"
        for bone in double.pose.bones:
            bone.matrix_basis = Matrix()
        yield at
    finally:
        bpy.data.objects.remove(double)
        bpy.data.scenes.remove(scene)
