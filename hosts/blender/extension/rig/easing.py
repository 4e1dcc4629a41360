"""Keying a pose into an action that Kinegraph baked. Keys that far apart would make a spike of it."""

import math

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ..engine import kg
from . import baking, keys
from .body import Body
from .sampling import playing, scene_fps

# Metres. Closer than a bake, since it is paid again with each pose.
_TOLERANCE = 0.002
_STILL = 1e-4


def key_pose(armature: Object, body: Body, frames: int) -> bool:
    """Eases the visible pose in and out over `frames` on each side. Gives False if no keys play there."""
    action, now = armature.animation_data.action, bpy.context.scene.frame_current
    start, end = math.ceil(action.frame_range[0]), math.floor(action.frame_range[1])
    if not start <= now <= end or start == end:
        return False
    bpy.context.view_layer.update()
    first, last = max(start, now - frames), min(end, now + frames)
    pose = kg.Clip(body.character, scene_fps(), body.pose(armature), space="world")
    # Whether a foot is planted shows only in a longer stretch.
    seen = range(max(start, first - frames), min(end, last + frames) + 1)
    with playing(armature, action) as at:
        before = kg.Clip(body.character, scene_fps(), [body.pose(at(frame)) for frame in seen], space="world")
    after = kg.ease_pose(before, now - seen.start, pose, frames)
    wanted = _changed_controls(armature, body, before, after)
    poses = np.frombuffer(after.transforms("world"), np.float32).reshape(len(seen), -1)
    # Each half ends on the pose, so that is keyed exactly.
    for low, high in ((first, now), (now, last)):
        if low < high:
            half = kg.Clip(body.character, scene_fps(), poses[low - seen.start : high + 1 - seen.start], space="world")
            for channel in baking.smooth_channels(armature, body, half, low, _TOLERANCE):
                if channel.bone in wanted:
                    _splice(armature, channel, low, high, now)
    return True


def _changed_controls(armature: Object, body: Body, before: kg.Clip, after: kg.Clip) -> set[str]:
    """The hips and the legs keep the feet in place together, so if they change, everything is keyed again."""
    rig, names = baking.control_rig(armature, body), [each.bone for each in body.layout.controls]
    old, new = (np.frombuffer(rig.place(it), np.float32).reshape(-1, len(names), 7) for it in (before, after))
    turned = np.minimum(np.abs(old - new)[..., 3:].max(axis=2), np.abs(old + new)[..., 3:].max(axis=2))
    has_moved = np.maximum(np.abs(old - new)[..., :3].max(axis=2), turned).max(axis=0) > _STILL
    low = {body.joint_of(part) for part in body.character.bone_map if part.endswith(("hips", "thigh", "shin", "foot"))}
    moved = [each for each, moves in zip(body.layout.controls, has_moved, strict=True) if moves]
    return set(names) if any(each.joint in low for each in moved) else {each.bone for each in moved}


def _splice(armature: Object, channel: keys.Channel, low: int, high: int, now: int) -> None:
    """Replaces the keys from `low` to `high`, and leaves the curves as they are outside."""
    bone = armature.pose.bones[channel.bone]
    path = bone.path_from_id(channel.property)
    found = {it.array_index: it for it in keys.curves(armature.animation_data.action) if it.data_path == path}
    edge = 0 if low < now else -1
    outer = low if low < now else high
    shown = getattr(bone, channel.property)
    old = np.array([found[index].evaluate(outer) if index in found else it for index, it in enumerate(shown)])
    channel = _continuing(channel, old, edge, bone.rotation_mode)
    if len(channel.frames) == 1 and np.abs(channel.values[0] - old).max() < _STILL and low < now and not found:
        return
    for index in range(len(old)):
        if index not in found:
            bone.keyframe_insert(channel.property, index=index, frame=outer, group=bone.name)
    for curve in (it for it in keys.curves(armature.animation_data.action) if it.data_path == path):
        _replace(curve, channel, low, high, now)


def _continuing(channel: keys.Channel, old: np.ndarray, edge: int, order: str) -> keys.Channel:
    """The same rotations, in the numbers that the old curves have at one end."""
    values = channel.values
    slopes = np.zeros_like(values) if channel.slopes is None else channel.slopes
    choices = [(values, slopes)]
    if channel.property == "rotation_quaternion":
        choices.append((-values, -slopes))
    elif channel.property == "rotation_euler":
        signs = np.where(np.arange(3) == "XYZ".index(order[1]), -1, 1)
        choices.append((math.pi + signs * values, signs * slopes))
        choices = [(it + math.tau * np.round((old - it[edge]) / math.tau), own) for it, own in choices]
    values, slopes = min(choices, key=lambda choice: np.abs(choice[0][edge] - old).max())
    return keys.Channel(channel.bone, channel.property, channel.frames, values, slopes)


def _replace(curve: FCurve, channel: keys.Channel, low: int, high: int, now: int) -> None:
    assert channel.slopes is not None
    frames, values, slopes = channel.frames, channel.values[:, curve.array_index], channel.slopes[:, curve.array_index]
    if len(frames) == 1:
        frames, values, slopes = np.array([low, high]), np.repeat(values, 2), np.zeros(2, np.float32)
    points = curve.keyframe_points
    # Blender splits a span at a new key with no change of shape. Free handles then keep their far sides.
    for frame in (low, high):
        if all(point.co.x != frame for point in points):
            points.insert(frame, curve.evaluate(frame), options={"FAST"} if len(points) < 2 else set())
    for point in points:
        if point.co.x in (low, high):
            point.handle_left_type = point.handle_right_type = "FREE"
    for index in reversed([index for index, point in enumerate(points) if low < point.co.x < high]):
        points.remove(points[index], fast=True)
    for frame, value in zip(frames[1:-1], values[1:-1], strict=True):
        points.add(1)
        points[-1].co, points[-1].handle_left_type, points[-1].handle_right_type = (frame, value), "ALIGNED", "ALIGNED"
    points.sort()
    spans = np.diff(frames) / 3
    for index, point in enumerate(point for point in points if low <= point.co.x <= high):
        frame, value, slope = frames[index], values[index], slopes[index]
        if frame == now:
            # The other half's handle goes along.
            shift = value - point.co.y
            point.co.y, point.handle_left.y, point.handle_right.y = (
                value,
                point.handle_left.y + shift,
                point.handle_right.y + shift,
            )
        if index > 0:
            point.handle_left = frame - spans[index - 1], point.co.y - slope * spans[index - 1]
        if index < len(spans):
            point.interpolation, point.handle_right = (
                "BEZIER",
                (frame + spans[index], point.co.y + slope * spans[index]),
            )
    curve.update()
