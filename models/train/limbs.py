"""Two-bone IK for legs and arms, and the limit on how fast a joint turns. These edit a motion in place."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from . import body
from .body import FOREARM, UPPER_ARM, Array, Motion, unit

# A sprinter's shin and a thrower's forearm come near this.
FASTEST_RADIANS_A_FRAME = 0.75


def reach_ankles(motion: Motion, ankles: Array) -> None:
    """Takes the ankles to [frames, foot, 3], about each knee's own hinge."""
    across = motion.rotations[:, None, body.HIPS, :, 0] * body.OFFSETS[body.THIGHS, :1]
    to_ankle = ankles - motion.hips[:, None] - across
    length = body.THIGH + body.SHIN
    distance = _soften(np.linalg.norm(to_ankle, axis=-1, keepdims=True), length)
    up = -unit(to_ankle)
    hinge = (motion.rotations[:, body.THIGHS] + motion.rotations[:, body.KNEES])[..., 0]
    ahead = unit(np.cross(hinge, up))
    hinge = np.cross(up, ahead)
    cos = distance / length  # Thigh and shin are equally long.
    sin = np.sqrt(1 - cos**2)
    for joints, along in ((body.THIGHS, up * cos - ahead * sin), (body.KNEES, up * cos + ahead * sin)):
        motion.rotations[:, joints] = np.stack([hinge, along, np.cross(hinge, along)], -1)


def reach_wrist(motion: Motion, hand: int, wrist: Array, pole: Array) -> None:
    """Takes a wrist to [frames, 3] with the elbow towards `pole`. The collar follows the arm."""
    rotations = motion.rotations
    collar = motion.positions()[:, body.COLLARS[hand]]
    outward = body.OUTWARD[hand]
    for is_last in (False, True):
        to_wrist = wrist - collar - rotations[:, body.COLLARS[hand]] @ body.OFFSETS[body.SHOULDERS[hand]]
        distance = _soften(np.linalg.norm(to_wrist, axis=-1, keepdims=True).clip(min=0.15), UPPER_ARM + FOREARM)
        along = unit(to_wrist)
        bend = unit(pole - along * (along * pole).sum(-1, keepdims=True))
        ahead = (distance**2 + UPPER_ARM**2 - FOREARM**2) / (2 * distance)
        elbow = along * ahead + bend * np.sqrt(UPPER_ARM**2 - ahead**2)
        hinge = outward * np.cross(along, bend)
        for joint, bone in ((body.SHOULDERS[hand], elbow), (body.ELBOWS[hand], along * distance - elbow)):
            x = outward * unit(bone)
            rotations[:, joint] = np.stack([x, hinge, np.cross(x, hinge)], -1)
        if not is_last:
            follow_with_collar(motion, hand)
    rotations[:, body.HANDS[hand]] = rotations[:, body.ELBOWS[hand]]


def follow_with_collar(motion: Motion, hand: int) -> None:
    """Scapulohumeral rhythm: the shoulder rises with a raised arm, and goes forward and back with it."""
    chest = motion.rotations[:, body.CHEST]
    outward = body.OUTWARD[hand]
    arm = outward * np.einsum("tji,tj->ti", chest, motion.rotations[:, body.SHOULDERS[hand], :, 0])
    raised = np.arccos(np.clip(-arm[:, 1], -1, 1)) / np.pi
    lift = 0.62 * raised**1.4 - 0.08
    forward = 0.33 * arm[:, 2] - 0.12 * np.minimum(outward * arm[:, 0], 0)
    motion.rotations[:, body.COLLARS[hand]] = chest @ body.turn(outward * np.stack([0 * lift, -forward, lift], -1))


def turn_speeds(rotations: Array) -> Array:
    """[frames - 1, joints] in radians a frame."""
    return np.asarray(np.arccos(np.clip(((rotations[1:] * rotations[:-1]).sum((-1, -2)) - 1) / 2, -1, 1)))


def limit_speed(motion: Motion) -> None:
    """Spreads a turn of the trunk or an arm that no body could make over the frames around it."""
    upper_body = motion.rotations[:, : body.THIGHS[0]]
    for _ in range(12):
        too_fast = turn_speeds(upper_body) > FASTEST_RADIANS_A_FRAME
        if not too_fast.any():
            return
        share = body.smooth(maximum_filter1d(np.pad(too_fast, [(1, 0), (0, 0)]).astype(np.float32), 5, 0), 1)[1:-1]
        frames, joints = np.nonzero(share > 0.01)
        here = upper_body[frames + 1, joints]
        towards = sum(body.turn_vectors(upper_body[frames + i, joints] @ here.swapaxes(-1, -2)) for i in (0, 2))
        upper_body[frames + 1, joints] = body.turn(share[frames, joints, None] * towards / 3) @ here


def _soften(distance: Array, length: float) -> Array:
    """A limb snaps as it straightens, so the last centimetre is never quite reached."""
    ease = 0.008
    over = np.maximum(distance - (length - ease), 0)
    return np.asarray(distance - over + ease * np.tanh(over / ease) * 0.9)
