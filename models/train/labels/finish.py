"""Gives each segment the length and the hands that its action calls for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import body, joins
from ..body import Array
from ..library import Segment
from ..vocabulary import ACTIONS

ONGOING_FRAMES = 240
HELD_FRAMES = 150
FIST, GRIP = (0.9, 0.97, 0.97), (0.75, 0.7, 0.8)
FISTED = {
    "guard", "boxing", "punch", "hook", "uppercut", "block", "kick", "round_kick", "side_kick", "spin_kick",
    "jump_kick", "sprint",
}  # fmt: skip
GRIPPING = {"golf", "bat", "sweep", "dig", "hammer", "saw", "stir", "drum", "drive", "archery", "pull"}


def close_hands(segment: Segment) -> Segment:
    """Most capture has no fingers."""
    is_fisted = segment.step.action in FISTED or segment.step.right_arm == "guard"
    posed = body.in_place(segment.features)
    if not (is_fisted or segment.step.action in GRIPPING) or np.ptp(posed.hands[..., body.CURLS], 0).max() > 1e-3:
        return segment
    posed.hands[..., body.CURLS] = FIST if is_fisted else GRIP
    if is_fisted:
        # A fist is held firm, and turns palm down as the arm straightens.
        points = posed.positions()
        ahead = (points[:, body.HANDS] - points[:, body.SHOULDERS])[..., 2]
        posed.hands[..., body.TWIST] = 0.3 + body.smooth(np.clip((ahead - 0.3) / 0.2, 0, 1), 1)
        posed.hands[..., [body.FLEX, body.DEVIATION]] *= 0.4
    return replace(segment, features=body.with_pose(segment.features, posed))


def lengthen(segment: Segment, random: np.random.Generator) -> Segment:
    """An action that goes on is looped, and a pose is held."""
    kind = ACTIONS[segment.step.action].kind
    features = segment.features
    if kind == "event" or segment.step.action == "other":
        return segment
    if kind == "pose":
        held = joins.still(features[-1], HELD_FRAMES)
        return replace(
            segment, features=joins.join(features, held if segment.step.action == "die" else _breathe(held, random))
        )
    start = segment.core[0]
    if len(features) - start < ONGOING_FRAMES:
        is_symmetric = features[start:, 1].mean() > 1.5 and segment.step == segment.step.mirrored()
        features = np.concatenate([features[:start], joins.loop(features[start:], ONGOING_FRAMES, is_symmetric)])
    return replace(segment, features=features, core=(start, len(features)))


def run_on(opening: Segment, gaits: Sequence[Segment]) -> Segment:
    """A start or a turn, and then whichever moment of a steady gait follows it best."""
    moments = 40
    candidates = np.concatenate([joins.signature(gait.features[:moments]) for gait in gaits])
    ending = joins.signature(opening.features[-2:])[1:]
    gait, frame = divmod(int(joins.distances(ending, candidates).argmin()), moments)
    features = joins.join(opening.features, gaits[gait].features[frame:][:ONGOING_FRAMES])
    is_start = np.hypot(*features[0, :2]) < 0.2
    return replace(opening, features=features, core=(opening.core[1] if is_start else 0, len(features)))


def _breathe(held: Array, random: np.random.Generator) -> Array:
    frames = len(held)
    posed = body.in_place(held)
    breath = np.sin(np.arange(frames) * 2 * np.pi / random.uniform(85, 120))
    drift = body.smooth(random.normal(size=(frames, 3, 3)), 14)
    local = body.local_rotations(posed.rotations)
    for index, (joint, pitch, wander) in enumerate(
        ((body.SPINE, 0.008, 0.04), (body.CHEST, -0.022, 0.04), (body.HEAD, 0.012, 0.16))
    ):
        turns = np.outer(breath, [pitch, 0, 0]) + wander * drift[:, index] * body.ease(frames, 0, 30)[:, None]
        local[:, joint] = local[:, joint] @ body.turn(turns)
    for outward, collar in zip(body.OUTWARD, body.COLLARS, strict=True):
        local[:, collar] = local[:, collar] @ body.turn(np.outer(breath, [0, 0, 0.015 * outward]))
    posed.rotations = body.world_rotations(local)
    return body.with_pose(held, posed)
