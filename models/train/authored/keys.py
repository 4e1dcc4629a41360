"""Turns sparse key poses into motion, as an animator's IK rig would.

Places are metres and angles are degrees of pitch (forward), yaw (left) and roll (right). A channel is
interpolated between its own keys, and starts from `STANDING` unless frame 0 sets it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from .. import arms, body, clean, limbs
from ..body import Array, Motion

Pose = Mapping[str, Sequence[float]]
Keys = Sequence[tuple[float, Pose]]

SIDES = ("left", "right")
STANDING: Pose = {
    "hips": (0, 0.933, 0),
    "pelvis": (2, 0, 0),
    "chest": (0, 0, 0),  # from the pelvis
    "head": (0, 0, 0),  # from the chest
    "left_foot": (0.13, 0, 0.12, 0, 8, 0),  # the ball's place, then angles
    "right_foot": (-0.13, 0, 0.12, 0, -8, 0),
    "left_hand": (0.23, -0.335, 0.04),  # the wrist, in the chest's space
    "right_hand": (-0.23, -0.335, 0.04),
    "left_pin": (0, 0, 0, 0),  # a place in the world, and how much of the wrist it takes
    "right_pin": (0, 0, 0, 0),
    "left_elbow": (0.35, -0.3, -1),  # where it points, in the chest's space
    "right_elbow": (-0.35, -0.3, -1),
    "curls": (0.35, 0.2, 0.28),
}
# What hangs from the trunk arrives after it.
_LAG_FRAMES = {"chest": 0.6, "head": 1.5, "left_hand": 1.0, "right_hand": 1.3}
_SPREAD = {"pelvis": 1.5, "chest": 2.5, "head": 3.0, "left_hand": 0.02, "right_hand": 0.02}


def animate(keys: Keys, random: np.random.Generator) -> Motion:
    """One performance of the keys, with a tempo and small differences of its own."""
    times = np.arange(0, max(frame for frame, _ in keys) + 4, random.uniform(0.86, 1.12))
    tracks = {channel: _track(keys, channel, times, random) for channel in STANDING}
    motion = _trunk(tracks)
    _place_feet(motion, np.stack([tracks[f"{side}_foot"] for side in SIDES], 1))
    chest, origin = motion.rotations[:, body.CHEST], motion.positions()[:, body.CHEST]
    for hand, side in enumerate(SIDES):
        free = origin + np.einsum("tij,tj->ti", chest, tracks[f"{side}_hand"])
        pin = tracks[f"{side}_pin"]
        wrist = free + pin[:, 3:] * (pin[:, :3] - free)
        wrist[:, 1] = wrist[:, 1].clip(min=0.04)
        limbs.reach_wrist(motion, hand, wrist, np.einsum("tij,tj->ti", chest, tracks[f"{side}_elbow"]))
    arms.enliven(motion, has_wrists=False)
    motion.hands[..., body.CURLS] = tracks["curls"][:, None]
    limbs.limit_speed(motion)
    motion.contacts = clean.label_contacts(motion.soles(), motion.hips).reshape(len(times), -1)
    return motion


def _track(keys: Keys, channel: str, times: Array, random: np.random.Generator) -> Array:
    own = {0.0: STANDING[channel]} | {float(frame): pose[channel] for frame, pose in keys if channel in pose}
    frames = sorted(own)
    values = np.array([own[frame] for frame in frames], float)
    values += random.normal(0, _SPREAD.get(channel, 0), values.shape)
    # A level key at each end eases the channel in and out, unless the move starts under way.
    before = values[0] - (values[1] - values[0]) / frames[1] if _is_under_way(keys) and len(own) > 1 else values[0]
    curve = PchipInterpolator([-1, *frames, frames[-1] + 1], [before, *values, values[-1]])
    lagged = np.clip(times - _LAG_FRAMES.get(channel, 0), 0, frames[-1])
    # Feet are left sharp, so that they land and lift on their keys.
    return np.asarray(curve(lagged) if channel.endswith("_foot") else body.smooth(curve(lagged), 0.8))


def _is_under_way(keys: Keys) -> bool:
    return keys[0][0] == 0 and keys[0][1].get("hips", (0, 0))[1] > 0.8


def _rotations(angles: Array) -> Array:
    matrices: Array = Rotation.from_euler("YXZ", angles.reshape(-1, 3)[:, [1, 0, 2]], degrees=True).as_matrix()
    return matrices.reshape(*angles.shape, 3)


def _trunk(tracks: Mapping[str, Array]) -> Motion:
    frames = len(tracks["hips"])
    local = np.tile(np.eye(3), (frames, len(body.JOINTS), 1, 1))
    local[:, body.HIPS] = _rotations(tracks["pelvis"])
    local[:, [body.SPINE, body.CHEST]] = _rotations(tracks["chest"] / 2)[:, None]
    local[:, [body.NECK, body.HEAD]] = _rotations(tracks["head"] / 2)[:, None]
    motion = Motion(tracks["hips"], body.world_rotations(local), np.zeros((frames, 4), bool))
    lowest = motion.positions()[:, : body.HEAD + 1, 1].min(1) - 0.1
    motion.hips[:, 1] += body.smooth(np.maximum(-lowest, 0), 1)
    return motion


def _place_feet(motion: Motion, feet: Array) -> None:
    rotations = _rotations(feet[..., 3:])
    ankles = feet[..., :3] - rotations @ body.HEEL_AND_BALL[1]
    heels = ankles + rotations @ body.HEEL_AND_BALL[0]
    ankles[..., 1] -= heels[..., 1].clip(max=0)
    # A knee points between its foot and the pelvis.
    motion.rotations[:, body.KNEES] = motion.rotations[:, body.FEET] = rotations
    limbs.reach_ankles(motion, ankles)
