"""The shape of each hand, frame by frame."""

import numpy as np

from ..performance import OUTWARD, Array, Performance, between, length, unit

THUMB, INDEX = 0, 1


def curls(p: Performance) -> Array:
    """[frames, side, finger]: the sum of the three bends of each finger but the thumb. A fist has about 250."""
    joints = p.rotations["finger"][:, :, INDEX:]
    palms = np.broadcast_to(p.rotations["wrist"][:, :, None, None], joints[:, :, :, :1].shape)
    parents = np.concatenate([palms, joints[:, :, :, :2]], 3)
    bones = np.einsum("...ij,...i->...j", parents, joints[..., 0])
    towards_palm = -bones[..., 1] * OUTWARD[:, 0, None, None]
    return np.asarray(np.degrees(np.arctan2(towards_palm, bones[..., 0])).sum(-1))


def _tips(p: Performance) -> Array:
    """[frames, side, finger, 3]. The last bone is taken to continue the one before it at rest."""
    points = p.points["finger"]
    rotations = p.rotations["finger"]
    bend = rotations[:, :, :, 2] @ rotations[:, :, :, 1].swapaxes(-1, -2)
    middle_bones = points[:, :, :, 2] - points[:, :, :, 1]
    return np.asarray(points[:, :, :, 2] + 0.9 * np.einsum("...ij,...j->...i", bend, middle_bones))


def thumb_directions(p: Performance) -> Array:
    return unit(_tips(p)[:, :, THUMB] - p.points["finger"][:, :, THUMB, 1])


def has_shape(p: Performance, shape: str) -> Array:
    """[frames, side]. A recording without fingers contradicts no shape."""
    if "finger" not in p.points:
        return np.ones((len(p), 2), bool)
    curl = curls(p)
    index = curl[..., 0]
    others = curl[..., 1:].mean(-1)
    tips = _tips(p)
    thumb_out = (thumb_directions(p) * p.rotations["wrist"][..., 2]).sum(-1)
    shapes = {
        "open": curl.mean(-1) < 45,
        "not_closed": curl.mean(-1) < 90,
        "relaxed": between(curl.mean(-1), 25, 130),
        "grip": between(curl.mean(-1), 110, 240),
        "fist": (curl.min(-1) > 170) & (thumb_out < 0.4),
        "point": (index < 60) & (others > 130),
        "thumbs_up": (curl.min(-1) > 150) & (thumb_out > 0.6),
        "pinch": (length(tips[:, :, THUMB] - tips[:, :, INDEX]) < 0.03) & (index < 170),
    }
    return np.asarray(shapes[shape])
