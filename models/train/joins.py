"""Joins pieces of motion in feature space, to lengthen short takes and to teach transitions."""

import numpy as np

from . import body, steps
from .body import Array

_POSE_WEIGHTS = np.concatenate([[0.8, 0.8, 0.2, 2, 8, 2], np.full(114, 0.6), np.full(4, 0.3)]).astype(np.float32)
_POSE_WEIGHTS[6 + 6 * body.THIGHS[0] : body.CONTACTS.start] = 1.2
_POSE_WEIGHTS[body.columns(body.HANDS)] = 0.15


def signature(features: Array) -> Array:
    """Pose and velocity a frame, scaled so that near ones join well."""
    pose = features * _POSE_WEIGHTS
    velocity = np.diff(pose[:, 3:120], axis=0)
    return np.concatenate([pose, 4 * np.concatenate([velocity[:1], velocity])], -1)


def distances(first: Array, second: Array) -> Array:
    squared = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    return np.asarray(np.sqrt(np.maximum(squared, 0)))


def join(past: Array, future: Array) -> Array:
    """`past`, then `future` inertialized onto it. The first frame of `future` stands for the last of `past`.

    Joints turn about their parents. Blending their axes instead would take a limb through zero, where it flips.
    """
    gap = past[-1] - future[0]
    drift = (past[-1] - past[-2]) - (future[1] - future[0])
    ends = body.local_rotations(body.in_place(np.concatenate([past[-2:], future[:2]])).rotations)
    turn_gap, past_turn, future_turn = body.turn_vectors(ends[[1, 1, 3]] @ ends[[2, 0, 2]].swapaxes(-1, -2))
    size = float(np.linalg.norm(gap * _POSE_WEIGHTS))
    needed = max(6 + 5 * size, 8 * np.linalg.norm(turn_gap, axis=-1).max())
    frames = min(int(np.clip(needed, 8, 30)), len(future) - 1)
    u = (np.arange(1, frames + 1, dtype=np.float32) / frames)[:, None]
    fading = (1 - u) ** 2 * (1 + 2 * u)
    coasting = (1 - u) ** 2 * u * min(frames, 8)
    offset = fading * gap + coasting * drift
    offset[:, body.CONTACTS] = 0
    opening = future[1 : frames + 1]
    posed = body.in_place(opening + offset)
    turns = body.turn(fading[..., None] * turn_gap + coasting[..., None] * (past_turn - future_turn))
    posed.rotations = body.world_rotations(turns @ body.local_rotations(body.in_place(opening).rotations))
    blend = np.concatenate([past[-1:], body.with_pose(opening + offset, posed)])
    return np.concatenate([past, steps.replant(blend)[1:], future[frames + 1 :]])


def loop(features: Array, frames: int, symmetric: bool) -> Array:
    """Lengthens a take by jumping back to its most similar moment, or its mirror image's."""
    versions = [features, body.mirror(features)] if symmetric else [features]
    late, early = np.arange(len(features))[:, None], np.arange(len(features))
    gain = late - early
    # The bonus prefers long cycles, which a pause would otherwise beat.
    penalty = np.where(gain >= min(len(features) // 2, 30), -0.5 * gain / len(features), np.inf)
    costs = np.stack([distances(signature(features), signature(version)) + penalty for version in versions])
    flips, end, start = np.unravel_index(costs.argmin(), costs.shape)
    result, version = features[: end + 1], 0
    while len(result) < frames:
        version ^= int(flips)
        result = join(result, versions[version][start : end + 1])
    return result


def still(frame: Array, frames: int) -> Array:
    held = np.repeat(frame[None], frames, 0)
    held[:, body.TRAJECTORY] = 0
    return held


def reverse(features: Array) -> Array:
    backwards = features[::-1].copy()
    backwards[1:, body.TRAJECTORY] = -backwards[:-1, body.TRAJECTORY]
    backwards[0, body.TRAJECTORY] = backwards[1, body.TRAJECTORY]
    return backwards
