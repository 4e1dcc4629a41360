"""Small edits of a motion whose root is at the origin, which the other edits are made of."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from .. import body, limbs
from ..body import Array, Motion

PITCH, YAW, ROLL = np.eye(3, dtype=np.float32)  # forwards, to the left, and to the right
_CARRIED = {
    body.HIPS: slice(0, 13), body.SPINE: slice(1, 13), body.CHEST: slice(2, 13), body.NECK: slice(3, 5),
    body.HEAD: slice(4, 5), 5: slice(5, 6), 6: slice(6, 9), 7: slice(7, 9), 9: slice(9, 10), 10: slice(10, 13),
    11: slice(11, 13), 13: slice(13, 16), 16: slice(16, 19),
}  # fmt: skip


def bend(posed: Motion, joint: int, vectors: Array) -> None:
    """Turns a joint and all that it carries, in the root's axes. The hips leave the legs, and a collar its arm."""
    carried = posed.rotations[:, _CARRIED[joint]]
    carried[:] = body.turn(vectors)[..., None, :, :] @ carried


def bend_trunk(posed: Motion, vectors: Array, gaze: float = 1) -> None:
    """Shares a turn along the spine. `gaze` is how much of it the head keeps."""
    for joint, share in ((body.HIPS, 0.3), (body.SPINE, 0.35), (body.CHEST, 0.35), (body.NECK, gaze - 1)):
        bend(posed, joint, share * vectors)


def scale_swing(posed: Motion, joints: list[int], scale: float) -> None:
    """Scales how far joints move about their mean pose."""
    local = body.local_rotations(posed.rotations)
    mean = local[:, joints].mean(0)
    mean = body.rotations_from_axes(mean[..., 0], mean[..., 1])
    local[:, joints] = mean @ body.turn(scale * body.turn_vectors(mean.swapaxes(-1, -2) @ local[:, joints]))
    posed.rotations = body.world_rotations(local)


def place_feet(posed: Motion, ankles: Array) -> None:
    """Leg IK, with the hips let down as far as a planted foot needs."""
    legs = ankles - posed.positions()[:, body.THIGHS]
    reach = np.sqrt(np.maximum((body.THIGH + body.SHIN - 0.002) ** 2 - legs[..., 0] ** 2 - legs[..., 2] ** 2, 0.1))
    short = (np.maximum(-legs[..., 1] - reach, 0) * posed.contacts.reshape(-1, 2, 2).any(2)).max(1)
    posed.hips[:, 1] -= body.smooth(maximum_filter1d(short, 5), 1.5)
    limbs.reach_ankles(posed, ankles)


def wander(random: np.random.Generator, frames: int, hertz: float, width: int = 3) -> Array:
    """Smooth noise of about unit size, [frames, width]."""
    phases = 2 * np.pi * (np.arange(frames)[:, None, None] / body.FPS * hertz * random.uniform(0.6, 1.4, (width, 2)))
    return np.asarray(np.sin(phases + random.uniform(0, 2 * np.pi, (width, 2))).mean(-1), np.float32)
