"""A prop that is picked up follows a keyed empty through a constraint, so its own place and keys stay as they are."""

import contextlib
from array import array
from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..rig import keys
from ..rig.body import Body
from ..rig.stage import unflatten

_NAME = "Kinegraph"
_STILL = 1e-5


@contextlib.contextmanager
def at_home() -> Iterator[None]:
    """The props stand where the animator put them, whatever the frame."""
    found = (each.constraints.get(_NAME) for each in bpy.context.scene.objects)
    ours = [each for each in found if each and each.enabled]
    try:
        for constraint in ours:
            constraint.enabled = False
        bpy.context.view_layer.update()
        yield
    finally:
        for constraint in ours:
            constraint.enabled = True


def follow(prop: Object, body: Body, track: "array[float]", first_frame: int) -> None:
    """`track` is from `Clip.prop_track`."""
    _release(prop)
    rows = np.frombuffer(track, np.float32).reshape(-1, 7)
    if prop.library or np.abs(rows[:, :6]).max() < _STILL:
        return
    to_shot = body.stage.from_world
    moves = [to_shot.inverted() @ move @ to_shot for move in unflatten(track)]
    mover = bpy.data.objects.new(f"{prop.name} mover", None)
    mover[_NAME], mover.rotation_mode = True, "QUATERNION"
    bpy.context.scene.collection.objects.link(mover)
    mover.hide_set(True)
    _key(mover, moves, first_frame)
    constraint = prop.constraints.new("COPY_TRANSFORMS")
    constraint.name, constraint.target, constraint.mix_mode = _NAME, mover, "BEFORE_FULL"


def _key(mover: Object, moves: list[Matrix], first_frame: int) -> None:
    for path in ("location", "rotation_quaternion"):
        mover.keyframe_insert(path, frame=first_frame)
    turns = np.array([move.to_quaternion() for move in moves])
    turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    columns = {"location": np.array([move.translation for move in moves]), "rotation_quaternion": turns}
    for curve in keys.curves(mover.animation_data.action):
        points = np.stack([np.arange(len(moves)) + first_frame, columns[curve.data_path][:, curve.array_index]], axis=1)
        curve.keyframe_points.add(len(moves) - 1)
        curve.keyframe_points.foreach_set("co", points.astype(np.float32).ravel())
        curve.update()


def _release(prop: Object) -> None:
    if constraint := prop.constraints.get(_NAME):
        mover = constraint.target
        prop.constraints.remove(constraint)
        if mover and mover.get(_NAME):
            action = mover.animation_data.action if mover.animation_data else None
            bpy.data.objects.remove(mover)
            if action and not action.users:
                bpy.data.actions.remove(action)
