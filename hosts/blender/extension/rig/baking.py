"""Describes an armature's controls to the engine, which solves a clip onto them, and writes the keys that it gives."""

from array import array

import numpy as np
from bpy.types import Action, Object, PoseBone
from mathutils import Matrix
from numpy.typing import NDArray

from ..engine import Refused, kg
from ..steps import Steps, in_thread
from . import stretch
from .body import Body
from .keys import Channel, rotation_property, write_action
from .layout import Control
from .parents import Carrier, find_carriers
from .stage import flatten, unflatten, world_poses

# Metres that a joint may stray so that there are fewer keys. Half of what is promised, since Blender rounds too.
_TOLERANCE = 0.0005
_SMOOTH_TOLERANCE = 0.0045
_AT_REST = 2e-5
_SAME_REST = 2e-4
REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def _describe(bone: PoseBone, control: Control, carrier: Carrier, body: Body) -> kg.Control:
    joints = body.layout.joints
    position, (w, x, y, z), _ = body.stage.transform(bone.bone.matrix_local).decompose()
    joint = control.joint
    if control.role == "pole":
        joint = next(number for number, each in enumerate(joints) if each.parent == control.joint)
    return kg.Control(
        bone.name,
        control.role,
        joints[joint].name,
        parent=carrier.control,
        parent_joint=None if carrier.joint is None else joints[carrier.joint].name,
        orient=carrier.orient,
        orient_weight=carrier.orient_weight or None,
        aim=None if carrier.aim is None else joints[carrier.aim].name,
        rest_position=tuple(position),
        rest_rotation=(x, y, z, w),
        rotation_mode=bone.rotation_mode if rotation_property(bone) == "rotation_euler" else "quaternion",
        moves=control.has_location,
    )


def control_rig(armature: Object, body: Body) -> kg.Rig:
    carriers, bones = find_carriers(armature, body.layout), armature.pose.bones
    return kg.Rig(_describe(bones[each.bone], each, carriers[each.bone], body) for each in body.layout.controls)


def _has_added_root(body: Body, clip: kg.Clip) -> bool:
    return bool(clip.character.names[1:] == body.character.names)


def _from_own_rest(armature: Object, body: Body, clip: kg.Clip) -> tuple[Body, kg.Clip]:
    """Keys count from the armature's rest pose. A clip whose character rests otherwise is put on one that does not."""
    rest, character = body.rest(armature), body.character
    rests_alike = np.allclose(unflatten(rest), unflatten(character.rest("world")), atol=_SAME_REST)
    if rests_alike and not _has_added_root(body, clip):
        return body, clip
    # The engine leaves alone a rest pose that any skin is bound to.
    pin = kg.Skin([0, 0, 0], [0, 0, 0], [body.joint_of("hips")] * 4, [1, 0, 0, 0])
    own = kg.Character(
        character.names, character.parents, rest, space="world", skin=pin, bone_map=character.bone_map_text
    )
    if not set(own.names) <= set(clip.character.names):
        raise Refused(f"The graph's result is not on the bones of '{armature.name}'. End it with a Retarget")
    joints = [clip.character.names.index(name) for name in own.names]
    poses = world_poses(clip.moved(flatten([unflatten(own.home)[0].inverted()])))[:, joints]
    return Body(body.layout, body.stage.at_home(own.home), own), kg.Clip(own, clip.fps, poses, space="world")


def _has_axis_angle(armature: Object, body: Body) -> bool:
    """Blender turns about a moving axis between two such keys, which the engine does not allow for."""
    return any(armature.pose.bones[each.bone].rotation_mode == "AXIS_ANGLE" for each in body.layout.controls)


def solve(armature: Object, body: Body, clip: kg.Clip, *, every_frame: bool, exact: bool) -> Steps[kg.Take]:
    body, clip = _from_own_rest(armature, body, clip)
    rig = control_rig(armature, body)
    every_frame |= _has_axis_angle(armature, body)
    smooth = not (exact or every_frame)
    tolerance = _SMOOTH_TOLERANCE if smooth else 0.0 if every_frame else _TOLERANCE
    return (
        yield from in_thread("Solving the controls", lambda: kg.bake(clip, rig, tolerance=tolerance, smooth=smooth))
    )


def _values(bone: PoseBone, curve: kg.Curve, numbers: "array[float]", body: Body) -> NDArray[np.float32]:
    """A curve's values or its slopes, as Blender has them."""
    values = np.frombuffer(numbers, np.float32).reshape(-1, curve.width)
    if curve.channel == "location":
        axes = Matrix.Identity(3) if bone.bone.use_local_location else bone.bone.matrix
        values = values @ np.array(axes).T / body.stage.metres_per_unit
    elif bone.rotation_mode == "QUATERNION":
        values = np.roll(values, 1, axis=1)
    elif bone.rotation_mode == "AXIS_ANGLE":
        sines = np.linalg.norm(values[:, :3], axis=1, keepdims=True)
        axis = np.where(sines > 1e-7, values[:, :3] / np.maximum(sines, 1e-7), (0, 1, 0))
        values = np.hstack([2 * np.arctan2(sines, values[:, 3:]), axis])
    else:
        values = np.radians(values)
    return values.astype(np.float32)


def _channels(armature: Object, body: Body, take: kg.Take, first_frame: int) -> list[Channel]:
    """Bones that take no part, such as hair, get no keys. A stale pose that would bend the result is keyed away."""
    bones, roles = armature.pose.bones, set(body.character.roles.values())
    mapped = {each.bone for each in body.layout.controls if body.layout.joints[each.joint].name in roles}
    found = {}
    for curve in (each for each in take.curves() if each.channel != "ik"):
        bone = bones[curve.control]
        name, values = (
            "location" if curve.channel == "location" else rotation_property(bone),
            _values(bone, curve, curve.values, body),
        )
        unit = body.stage.metres_per_unit if name == "location" else 1
        if (bone.name in mapped and name != "location") or np.abs(values - REST[name]).max() * unit > _AT_REST:
            frames = np.frombuffer(curve.frames, np.float32) + np.float32(first_frame)
            slopes = _values(bone, curve, curve.slopes, body) if curve.slopes else None
            found[bone.name, name] = Channel(bone.name, name, frames, values, slopes)
    controls = {each.bone for each in body.layout.controls}
    above = {each.name for name in mapped for each in bones[name].parent_recursive} & controls
    for bone in (bones[name] for name in sorted({*mapped, *above, *body.layout.others})):
        for name in ("location", rotation_property(bone), "scale"):
            if (bone.name, name) not in found and not np.allclose(getattr(bone, name), REST[name], atol=_AT_REST):
                rest = np.array([REST[name]], np.float32)
                found[bone.name, name] = Channel(bone.name, name, np.array([first_frame], np.float32), rest)
    return list(found.values())


def write(name: str, armature: Object, body: Body, clip: kg.Clip, take: kg.Take, first_frame: int) -> Action:
    """A new action that plays `take`, which was solved from `clip`."""
    channels = _channels(armature, body, take, first_frame)
    return write_action(name, armature, stretch.compensate(armature, body, clip, channels, first_frame))


def smooth_channels(armature: Object, body: Body, clip: kg.Clip, first_frame: int, tolerance: float) -> list[Channel]:
    """For a short clip, which takes no time to solve."""
    body, clip = _from_own_rest(armature, body, clip)
    smooth = not _has_axis_angle(armature, body)
    take = kg.bake(clip, control_rig(armature, body), tolerance=tolerance * smooth, smooth=smooth)
    return stretch.compensate(armature, body, clip, _channels(armature, body, take, first_frame), first_frame)


def obstacles(armature: Object, body: Body, clip: kg.Clip) -> list[str]:
    """What in the scene will make the armature show something other than the result."""
    found = [f"'{armature.name}' is in Rest Position, so it shows no animation"] * (
        armature.data.pose_position == "REST"
    )
    joints, mapped = body.layout.joints, set(body.character.bone_map.values())
    keyed = (armature.pose.bones[each.bone] for each in body.layout.controls if joints[each.joint].name in mapped)
    if held := [bone.name for bone in keyed if any(each.enabled and each.influence for each in bone.constraints)]:
        found.append(f"Constraints on {', '.join(held[:4])} may override the keys. Turn them off to see the result")
    if _has_added_root(body, clip) and np.ptp(world_poses(clip)[:, 0], axis=0).max() > _SAME_REST:
        found.append(f"'{armature.name}' has no root bone, so its hips carry the travel")
    if any("T-pose" in note for note in body.character.notes):
        found.append(f"The rest pose of '{armature.name}' does not stand, so a T-pose was guessed. Check the feet")
    data = armature.animation_data
    if data.action_influence < 1 or data.action_blend_type != "REPLACE":
        found.append(f"The NLA editor blends the active action of '{armature.name}' with its tracks")
    return found
