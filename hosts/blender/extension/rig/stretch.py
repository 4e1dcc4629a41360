"""Blender's stretching IK also shortens a bent limb, which moves its knee by centimetres.

As in Rigify's own snapping, a scale on the limb's upper IK control makes up for it.
"""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ..engine import kg
from . import keys
from .body import Body
from .sampling import playing
from .stage import world_poses

# How many poses of each limb Blender is asked to solve, from its straightest to its most bent.
_SAMPLES = 7
_UNSCALED = 2e-4
_CHAINS = (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class _Limb:
    upper: str
    lower: str
    # The FK control of the knee or elbow.
    hinge: str
    # By frame of the clip: the limb's length over its length at rest, and the distance between its ends over that.
    lengths: Numbers
    spans: Numbers


def _limbs(armature: Object, body: Body, clip: kg.Clip) -> list[_Limb]:
    joints, found = body.layout.joints, []
    chains = [[body.joint_of(f"{side}_{part}") for part in parts] for side in ("left", "right") for parts in _CHAINS]
    for control, chain in ((a, b) for a in body.layout.controls for b in chains if a.switch and a.joint == b[0]):
        upper = armature.pose.bones[control.bone]
        solved = ((child, each) for child in upper.children for each in child.constraints if each.type == "IK")
        lower = next((child for child, ik in solved if ik.use_stretch and ik.chain_count == 2), None)
        if lower is None or not (upper.ik_stretch or lower.ik_stretch):
            continue
        world = world_poses(clip).astype(float)
        root, middle, end = (world[:, clip.character.names.index(joints[each].name), :3] for each in chain)
        metres = np.linalg.norm(middle - root, axis=1) + np.linalg.norm(end - middle, axis=1)
        at_rest = (upper.bone.length + lower.bone.length) * body.stage.metres_per_unit
        hinge = [each.bone for each in body.layout.controls if each.joint == chain[1]][-1]
        found.append(
            _Limb(upper.name, lower.name, hinge, metres / at_rest, np.linalg.norm(end - root, axis=1) / metres)
        )
    return found


def _bend(spans: Numbers) -> Numbers:
    bend: Numbers = np.arccos(np.minimum(spans, 1))
    return bend


def _measure(evaluated: Object, limb: _Limb) -> tuple[float, float]:
    """The span of the limb as Blender solved it, and the scale that gives that span at the true length."""
    upper, lower = evaluated.pose.bones[limb.upper], evaluated.pose.bones[limb.lower]
    length = upper.length + lower.length
    return (lower.tail - upper.head).length / length, (upper.bone.length + lower.bone.length) / length


def compensate(
    armature: Object, body: Body, clip: kg.Clip, channels: list[keys.Channel], first_frame: int
) -> list[keys.Channel]:
    """`channels`, which play `clip`, with the scales that keep each IK limb's length."""
    limbs = _limbs(armature, body, clip)
    if not limbs:
        return channels
    found = {(each.bone, each.property): each for each in channels}
    bends = [_bend(limb.spans) for limb in limbs]
    frames = {np.abs(bend - to).argmin() for bend in bends for to in np.linspace(bend.min(), bend.max(), _SAMPLES)}
    draft = keys.write_action("Kinegraph draft", armature, channels)
    try:
        with playing(armature, draft) as at:
            poses = (at(first_frame + int(frame)) for frame in frames)
            samples = np.array([[_measure(evaluated, limb) for limb in limbs] for evaluated in poses])
    finally:
        bpy.data.actions.remove(draft)
    for limb, bend, table in zip(limbs, bends, samples.swapaxes(0, 1), strict=True):
        spans, scales = table[np.argsort(-table[:, 0])].T
        hinge = found[limb.hinge, keys.rotation_property(armature.pose.bones[limb.hinge])]
        wanted = np.repeat(
            (limb.lengths * np.interp(bend, _bend(spans), scales)).astype(np.float32)[:, None], 3, axis=1
        )
        rows = np.rint(hinge.frames - first_frame).astype(int)
        if np.abs(wanted[rows] - 1).max() > _UNSCALED:
            slopes = None if hinge.slopes is None or len(rows) == 1 else np.gradient(wanted, axis=0)[rows]
            found[limb.upper, "scale"] = keys.Channel(limb.upper, "scale", hinge.frames, wanted[rows], slopes)
    return list(found.values())
