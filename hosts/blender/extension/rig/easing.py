"""Keying a pose into an action that Kinegraph baked. Keys that far apart would make a spike of it."""

import math
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import FCurve, Object, PoseBone

from ..engine import kg
from . import baking, keys
from .body import Body
from .sampling import playing, scene_fps

# Metres. Closer than a bake, since it is paid again with each pose.
_TOLERANCE = 0.002
_STILL = 1e-4
# On an action: the frames that have had a pose keyed.
_POSED = "kinegraph_posed"


class _Span(NamedTuple):
    """The frames of an ease. Of these and the action's ends, only `changed` take new values."""

    first: int
    now: int
    last: int
    changed: set[int]


def key_pose(armature: Object, body: Body, frames: int) -> bool:
    """Eases the visible pose in and out over `frames` on each side, or up to an earlier pose that is nearer.

    Gives False if no keys play there.
    """
    action, now = armature.animation_data.action, bpy.context.scene.frame_current
    start, end = math.ceil(action.frame_range[0]), math.floor(action.frame_range[1])
    if not start <= now <= end or start == end:
        return False
    posed = list(action.get(_POSED, ()))
    first = max([now - frames, *(frame for frame in posed if frame < now)])
    last = min([now + frames, *(frame for frame in posed if frame > now)])
    span = _Span(max(start, first), now, min(end, last), {now, *{start, end} - {first, last}})
    scales = _take_scales(armature, body)
    bpy.context.view_layer.update()
    pose = kg.Clip(body.character, scene_fps(), body.pose(armature), space="world")
    _key_rest(armature, body, start)
    # Whether a foot is planted shows only in a longer stretch.
    seen = range(max(start, first - frames), min(end, last + frames) + 1)
    with playing(armature, action) as at:
        before = kg.Clip(body.character, scene_fps(), [body.pose(at(frame)) for frame in seen], space="world")
    channels = []
    # Each half ends on the pose, so that is keyed exactly.
    for low, high, ease in ((span.first, now, now - first), (now, span.last, last - now)):
        if low < high:
            after = kg.ease_pose(before, now - seen.start, pose, ease)
            wanted = _changed_controls(armature, body, before, after)
            poses = np.frombuffer(after.transforms("world"), np.float32).reshape(len(seen), -1)
            half = kg.Clip(body.character, scene_fps(), poses[low - seen.start : high + 1 - seen.start], space="world")
            solved = baking.smooth_channels(armature, body, half, low, _TOLERANCE)
            channels += [(channel, low, high) for channel in solved if channel.bone in wanted]
            channels += [(_scaling(armature, name, scale, low, high, now), low, high) for name, scale in scales.items()]
    for channel, low, high in channels:
        _splice(armature, channel, low, high, span)
    action[_POSED] = sorted({*posed, now})
    bpy.context.scene.frame_set(now)
    return True


def _curves(armature: Object, bone: str, name: str) -> dict[int, FCurve]:
    path = armature.pose.bones[bone].path_from_id(name)
    return {it.array_index: it for it in keys.curves(armature.animation_data.action) if it.data_path == path}


def _played(armature: Object, bone: str, name: str, frame: int) -> np.ndarray:
    """A property as its keys have it. With none, it stays as it is."""
    found, shown = _curves(armature, bone, name), getattr(armature.pose.bones[bone], name)
    return np.array([found[index].evaluate(frame) if index in found else it for index, it in enumerate(shown)])


def _animated(armature: Object, body: Body) -> list[PoseBone]:
    """The controls that have any keys. The pose of any other, such as hair, is no part of the action."""
    keyed = {curve.data_path.rpartition(".")[0] for curve in keys.curves(armature.animation_data.action)}
    return [bone for each in body.layout.controls if (bone := armature.pose.bones[each.bone]).path_from_id() in keyed]


def _take_scales(armature: Object, body: Body) -> dict[str, np.ndarray]:
    """The scales that the animator has changed. They are put back, or the engine would move the joints instead."""
    changed = {}
    for bone in _animated(armature, body):
        is_keyed = _curves(armature, bone.name, "scale")
        played = _played(armature, bone.name, "scale", bpy.context.scene.frame_current) if is_keyed else np.ones(3)
        if not np.allclose(bone.scale, played, atol=_STILL):
            changed[bone.name], bone.scale = np.array(bone.scale), played
    return changed


def _scaling(armature: Object, bone: str, scale: np.ndarray, low: int, high: int, now: int) -> keys.Channel:
    values = np.array([scale if at == now else _played(armature, bone, "scale", at) for at in (low, high)], np.float32)
    return keys.Channel(bone, "scale", np.array([low, high], np.float32), values, np.zeros_like(values))


def _key_rest(armature: Object, body: Body, frame: int) -> None:
    """A property with no keys would keep its new value in every frame."""
    keyed = {curve.data_path for curve in keys.curves(armature.animation_data.action)}
    for bone in _animated(armature, body):
        for name in ("location", keys.rotation_property(bone)):
            rest = baking.REST[name]
            if bone.path_from_id(name) not in keyed and not np.allclose(getattr(bone, name), rest, atol=_STILL):
                setattr(bone, name, rest)
                bone.keyframe_insert(name, frame=frame, group=bone.name)


def _changed_controls(armature: Object, body: Body, before: kg.Clip, after: kg.Clip) -> set[str]:
    """The hips and the legs keep the feet in place together, so if they change, everything is keyed again."""
    rig, names = baking.control_rig(armature, body), [each.bone for each in body.layout.controls]
    old, new = (np.frombuffer(rig.place(it), np.float32).reshape(-1, len(names), 7) for it in (before, after))
    turned = np.minimum(np.abs(old - new)[..., 3:].max(axis=2), np.abs(old + new)[..., 3:].max(axis=2))
    has_moved = np.maximum(np.abs(old - new)[..., :3].max(axis=2), turned).max(axis=0) > _STILL
    low = {body.joint_of(part) for part in body.character.bone_map if part.endswith(("hips", "thigh", "shin", "foot"))}
    moved = [each for each, moves in zip(body.layout.controls, has_moved, strict=True) if moves]
    return set(names) if any(each.joint in low for each in moved) else {each.bone for each in moved}


def _splice(armature: Object, channel: keys.Channel, low: int, high: int, span: _Span) -> None:
    """Replaces the keys from `low` to `high`, which is half of `span`, and leaves the curves as they are outside."""
    bone, found = armature.pose.bones[channel.bone], _curves(armature, channel.bone, channel.property)
    edge, outer = (0, low) if low < span.now else (-1, high)
    old = _played(armature, channel.bone, channel.property, outer)
    channel = _continuing(channel, old, edge, bone.rotation_mode)
    if not found and np.abs(channel.values - old).max() < _STILL:
        return
    for index in (index for index in range(len(old)) if index not in found):
        bone.keyframe_insert(channel.property, index=index, frame=outer, group=bone.name)
    for curve in _curves(armature, channel.bone, channel.property).values():
        _split(curve, span)
        _replace(curve, channel, low, high, span.changed)


def _split(curve: FCurve, span: _Span) -> None:
    """Keys both ends before either half is changed. Blender keeps the shape, and free handles keep their far sides."""
    points, frames = curve.keyframe_points, (span.first, span.now, span.last)
    for frame in frames:
        if all(point.co.x != frame for point in points):
            points.insert(frame, curve.evaluate(frame), options={"FAST"} if len(points) < 2 else set())
        for point in (point for point in points if point.co.x == frame):
            point.handle_left_type = point.handle_right_type = "FREE"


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


def _replace(curve: FCurve, channel: keys.Channel, low: int, high: int, changed: set[int]) -> None:
    assert channel.slopes is not None
    frames, values, slopes = channel.frames, channel.values[:, curve.array_index], channel.slopes[:, curve.array_index]
    if len(frames) == 1:
        frames, values, slopes = np.array([low, high]), np.repeat(values, 2), np.zeros(2, np.float32)
    points = curve.keyframe_points
    for index in reversed([index for index, point in enumerate(points) if low < point.co.x < high]):
        points.remove(points[index], fast=True)
    for frame, value in zip(frames[1:-1], values[1:-1], strict=True):
        points.add(1)
        points[-1].co, points[-1].handle_left_type, points[-1].handle_right_type = (frame, value), "ALIGNED", "ALIGNED"
    points.sort()
    spans = np.diff(frames) / 3
    for index, point in enumerate(point for point in points if low <= point.co.x <= high):
        frame, value, slope = frames[index], values[index], slopes[index]
        if frame in changed:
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
