"""Aims an action higher, lower or to one side, and does it on a low stance."""

import numpy as np

from .. import body
from ..body import Array
from .layers import turn_upper_body
from .posing import PITCH, YAW, bend, place_feet

AIM_TURNS = {"none": 0 * PITCH, "high": -0.55 * PITCH, "low": 0.55 * PITCH, "left": 1.0 * YAW, "right": -1.0 * YAW}


def aim_arms(features: Array, aim: str, share: Array) -> Array:
    """`share` is how much of the aim each frame takes."""
    posed = body.in_place(features)
    turns = np.outer(share, AIM_TURNS[aim])
    carried = {"high": 0.25, "low": 0.5}.get(aim, 0.8)
    if aim == "low":
        ankles = posed.positions()[:, body.FEET]
        posed.hips[:, 1] -= share * 0.16 * (posed.hips[:, 1] - 0.5).clip(0, 0.4) / 0.4
        place_feet(posed, ankles)
    points = posed.positions()
    # An arm that is tucked in stays with the chest.
    reach = np.linalg.norm((points[:, body.HANDS] - points[:, body.SHOULDERS]) * [1, 0, 1], axis=-1)
    turn_upper_body(posed, carried * turns, (0.9 - carried) * turns)
    for hand in (0, 1):
        bend(posed, body.SHOULDERS[hand], (1 - carried) * turns * np.clip(reach[:, hand, None] / 0.3 - 0.4, 0, 1))
    return body.with_pose(features, posed)


def aim_kick(features: Array, aim: str) -> Array:
    """Swings the right leg further from hanging, or less far, while the trunk leans away to balance it."""
    posed = body.in_place(features)
    points = posed.positions()
    leg = body.unit(points[:, body.KNEES[1]] - points[:, body.THIGHS[1]])
    lifted = body.smooth(np.clip((points[:, body.FEET[1], 1:2] - 0.15) / 0.45, 0, 1), 1)
    raised = body.swing(-YAW, leg)
    peak = np.linalg.norm(raised, axis=-1).max()
    turns = lifted * raised * ({"high": max(2.05, peak), "low": min(0.95, peak)}[aim] / peak - 1)
    bend(posed, body.THIGHS[1], turns)
    bend(posed, body.SPINE, 0.35 * turns)
    return body.with_pose(features, posed)


def aim_jump(features: Array, aim: str) -> Array:
    """A flight that lasts `longer` times as long goes up by its square, so that gravity stays as it is."""
    longer = {"high": 1.25, "low": 0.72}[aim]
    posed = body.in_place(features)
    clearance = np.maximum(posed.soles()[..., 1].min((1, 2)), 0) * ~posed.contacts.any(1)
    rise = np.minimum(clearance, np.maximum(posed.hips[:, 1] - body.HIPS_HEIGHT - 0.05, 0))
    edited = features.copy()
    edited[:, body.HIPS_HEIGHT_FEATURE] += (longer**2 - 1) * rise
    durations = np.cumsum(body.smooth(np.where(clearance > 0.02, longer, 1.0), 1))
    times = np.interp(np.arange(len(features)) + durations[0], durations, np.arange(len(features)))
    return body.retime(edited, times)


def on_stance(features: Array, held: Array) -> Array:
    """The upper body of a standing action on the legs of `held`."""
    posed, performed = body.in_place(held), body.in_place(features)
    upper_body = slice(body.CHEST, body.THIGHS[0])
    posed.rotations[:, upper_body] = performed.rotations[:, upper_body]
    between = posed.rotations[:, body.HIPS] + posed.rotations[:, body.CHEST]
    posed.rotations[:, body.SPINE] = body.rotations_from_axes(between[..., 0], between[..., 1])
    posed.hands = performed.hands
    return body.with_pose(held, posed)
