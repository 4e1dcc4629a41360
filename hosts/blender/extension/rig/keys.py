"""Writing and reading an action's curves, with and without the slots of Blender 4.4."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, PoseBone
from numpy.typing import NDArray

_LINEAR, _BEZIER = 1, 2
_ALIGNED = 3


@dataclass(frozen=True)
class Channel:
    """One property of a bone over time. `values` and a smooth curve's `slopes` have a row for each frame."""

    bone: str
    property: str
    frames: NDArray[np.float32]
    values: NDArray[np.float32]
    slopes: NDArray[np.float32] | None = None


def rotation_property(bone: PoseBone) -> str:
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(bone.rotation_mode, "rotation_euler")


def write_action(name: str, armature: Object, channels: Sequence[Channel]) -> Action:
    """A new action with a key for each row of each channel. It is not assigned."""
    action = bpy.data.actions.new(name)
    if hasattr(action, "slots"):
        slot = action.slots.new("OBJECT", armature.name)
        holder = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    else:
        holder, action.id_root = action, "OBJECT"
    groups = {bone: holder.groups.new(bone) for bone in dict.fromkeys(channel.bone for channel in channels)}
    for channel in channels:
        path = f'pose.bones["{bpy.utils.escape_identifier(channel.bone)}"].{channel.property}'
        count = len(channel.values)
        points = np.empty((count, 2), np.float32)
        points[:, 0] = channel.frames
        modes = [_LINEAR if channel.slopes is None else _BEZIER] * count
        for index, column in enumerate(channel.values.T):
            curve = holder.fcurves.new(path, index=index)
            curve.group = groups[channel.bone]
            points[:, 1] = column
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.keyframe_points.foreach_set("interpolation", modes)
            if channel.slopes is not None:
                _set_handles(curve, points, channel.slopes[:, index])
            curve.update()
    return action


def _set_handles(curve: FCurve, points: NDArray[np.float32], slopes: NDArray[np.float32]) -> None:
    """A third of the way to each neighbour, which makes Blender's Bézier the engine's cubic."""
    thirds = np.diff(points[:, 0], prepend=points[0, 0] - 3, append=points[-1, 0] + 3) / 3
    along = np.stack([np.ones_like(slopes), slopes], axis=1)
    for side, reach in (("left", -thirds[:-1]), ("right", thirds[1:])):
        curve.keyframe_points.foreach_set(f"handle_{side}_type", [_ALIGNED] * len(points))
        curve.keyframe_points.foreach_set(
            f"handle_{side}", (points + along * reach[:, None]).astype(np.float32).ravel()
        )


def curves(action: Action) -> Iterator[FCurve]:
    if not hasattr(action, "slots"):
        yield from action.fcurves
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield from bag.fcurves


def digest(action: Action) -> str:
    """Changes with any edit to the action's curves."""
    hasher = hashlib.sha256()
    for curve in curves(action):
        modifiers = [modifier.type for modifier in curve.modifiers]
        hasher.update(f"{curve.data_path} {curve.array_index} {curve.mute} {curve.extrapolation} {modifiers}".encode())
        keys = curve.keyframe_points
        points = np.empty(2 * len(keys), np.float32)
        for attribute in ("co", "handle_left", "handle_right"):
            keys.foreach_get(attribute, points)
            hasher.update(points.tobytes())
        modes = [0] * len(keys)
        keys.foreach_get("interpolation", modes)
        hasher.update(bytes(modes))
    return hasher.hexdigest()


def assign(armature: Object, action: Action | None) -> None:
    data = armature.animation_data_create()
    data.action = action
    if action and hasattr(action, "slots") and data.action_slot is None and data.action_suitable_slots:
        data.action_slot = data.action_suitable_slots[0]
