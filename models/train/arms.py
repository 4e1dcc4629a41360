"""Brings every source's arms to one convention, and fills in the collars and wrists that some never recorded."""

import numpy as np

from . import body, limbs
from .body import ELBOWS, HANDS, OUTWARD, SHOULDERS, Array, Motion, smooth


def hinge_elbows(motion: Motion) -> None:
    """Rolls each upper arm until the elbow bends about its Y, and moves all other twist into `hands`.

    Sources share the twist between the three joints in different ways, which a network would learn as flips.
    """
    rotations = motion.rotations
    forearm = rotations[:, ELBOWS][..., 0]
    seen = OUTWARD[:, None] * np.einsum("thji,thj->thi", rotations[:, SHOULDERS], forearm)
    # A straight arm shows no hinge, so there the source's own roll stands.
    roll = smooth(np.arctan2(-seen[..., 1], np.maximum(seen[..., 2], -0.05) + 0.15), 1.2)
    upper = rotations[:, SHOULDERS] @ body.turn(roll[..., None] * [1, 0, 0])
    rotations[:, SHOULDERS] = upper
    rotations[:, ELBOWS] = body.turn(body.swing(upper[..., 0], forearm)) @ upper
    angles = body.wrist_angles(rotations[:, ELBOWS], rotations[:, HANDS])
    # Folding a twist back at the limit, rather than clipping it, leaves no jump where it wraps round.
    twist = angles[..., body.TWIST]
    limit = body.MAX_HAND[body.TWIST]
    angles[..., body.TWIST] = np.interp(twist, [-np.pi, -limit, limit, np.pi], [0, -limit, limit, 0])
    motion.hands[..., body.WRIST] = smooth(angles, 1.2)
    rotations[:, HANDS] = rotations[:, ELBOWS]


def enliven(motion: Motion, has_wrists: bool) -> None:
    collars = body.local_rotations(motion.rotations)[:, body.COLLARS]
    if collars.std(0).max() < 0.004:
        for hand in (0, 1):
            limbs.follow_with_collar(motion, hand)
    if not has_wrists:
        motion.hands[..., 1:3] = 0
        motion.hands[..., 1:3] = body.RELAXED_HAND[1:3] + wrist_drag(motion)
    _flatten_on_floor(motion)
    motion.hands = motion.hands.clip(body.LEAST_HAND, body.MAX_HAND)


def wrist_drag(motion: Motion) -> Array:
    """The flex and deviation of a loose hand, which trails the forearm and catches up when it stops."""
    wrists = motion.positions()[:, HANDS] - motion.hips[:, None]
    velocity = smooth(np.gradient(wrists, axis=0), 1.5) * body.FPS
    seen = np.einsum("thji,thj->thi", motion.palms(), velocity)
    return np.asarray(np.tanh(seen[..., 1:] / 1.2) * [0.5, -0.25])


def _flatten_on_floor(motion: Motion) -> None:
    share = smooth(np.clip((0.24 - motion.positions()[:, HANDS, 1]) / 0.12, 0, 1), 1.5)[..., None]
    flat = motion.hands * [1, 0, 0, 0.3, 0.3, 0.3]
    flat[..., body.FLEX] = np.arcsin(np.clip(OUTWARD * motion.rotations[:, ELBOWS, 1, 0], -1, 0))
    motion.hands += share * (flat - motion.hands)
