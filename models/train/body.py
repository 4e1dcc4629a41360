"""The model's skeleton, and the features that describe its motion.

`models/builtin/features.rs` does the same arithmetic, and a test compares the two.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

Array = NDArray[Any]

FPS = 30
THIGH, SHIN, ANKLE_HEIGHT, BALL_AHEAD = 0.43, 0.43, 0.08, 0.14
UPPER_ARM, FOREARM = 0.28, 0.26
HIPS_HEIGHT = THIGH + SHIN + ANKLE_HEIGHT

# A T-pose with every joint's axes parallel to the world's. The hips lie midway between the hip joints.
JOINTS: list[tuple[str, int, tuple[float, float, float]]] = [
    ("hips", -1, (0, HIPS_HEIGHT, 0)),
    ("spine", 0, (0, 0.16, 0)),
    ("chest", 1, (0, 0.15, 0)),
    ("neck", 2, (0, 0.26, -0.02)),
    ("head", 3, (0, 0.10, 0.01)),
    ("left_collar", 2, (0.03, 0.21, -0.01)),
    ("left_upper_arm", 5, (0.15, -0.01, -0.01)),
    ("left_lower_arm", 6, (0.28, 0, 0)),
    ("left_hand", 7, (0.26, 0, 0)),
    ("right_collar", 2, (-0.03, 0.21, -0.01)),
    ("right_upper_arm", 9, (-0.15, -0.01, -0.01)),
    ("right_lower_arm", 10, (-0.28, 0, 0)),
    ("right_hand", 11, (-0.26, 0, 0)),
    ("left_upper_leg", 0, (0.09, 0, 0)),
    ("left_lower_leg", 13, (0, -THIGH, 0)),
    ("left_foot", 14, (0, -SHIN, 0)),
    ("right_upper_leg", 0, (-0.09, 0, 0)),
    ("right_lower_leg", 16, (0, -THIGH, 0)),
    ("right_foot", 17, (0, -SHIN, 0)),
]
PARENTS = [parent for _, parent, _ in JOINTS]
OFFSETS = np.array([offset for _, _, offset in JOINTS], np.float32)
HIPS, SPINE, CHEST, NECK, HEAD = range(5)
COLLARS, SHOULDERS, ELBOWS, HANDS = [5, 9], [6, 10], [7, 11], [8, 12]
THIGHS, KNEES, FEET = [13, 16], [14, 17], [15, 18]
LEFT_ARM, RIGHT_ARM = range(5, 9), range(9, 13)
# The joints that a Reach can place, and where they are when standing.
REACHING = [*HANDS, *FEET, HIPS]
USUAL_REACHES = np.array([(0.2, 0.9, 0), (-0.2, 0.9, 0), (0.1, 0.1, 0), (-0.1, 0.1, 0), (0, 0.9, 0)], np.float32)
MIRRORED_JOINTS = [0, 1, 2, 3, 4, 9, 10, 11, 12, 5, 6, 7, 8, 16, 17, 18, 13, 14, 15]
HEEL_AND_BALL = np.array([(0, -ANKLE_HEIGHT, 0), (0, -ANKLE_HEIGHT, BALL_AHEAD)], np.float32)

# Everything is relative to a smoothed root on the ground, so no feature knows where the clip is.
TRAJECTORY = slice(0, 3)  # sideways and forward m/s, and rad/s, from the frame before
HIPS_OFFSET = slice(3, 6)
HIPS_HEIGHT_FEATURE = 4
ROTATIONS = slice(6, 120)  # each joint's X and Y axes, but for a hand its six numbers below
CONTACTS = slice(120, 124)  # left heel, left ball, right heel, right ball
FEATURES = 124
STANCE = [*range(HIPS_OFFSET.stop), *range(CONTACTS.start, FEATURES)]
ROOT_SMOOTHING_FRAMES = 4.0

# A hand is the same six numbers on either side. The wrist is in radians from a handshake: the twist turns the palm
# down, the flex bends it towards the palm, and the deviation towards the thumb. A curl goes from 0 (open) to 1.
TWIST, FLEX, DEVIATION, THUMB, INDEX, OTHER_FINGERS = range(6)
WRIST, CURLS = slice(0, 3), slice(3, 6)
RELAXED_HAND = np.array([0.1, 0.05, -0.05, 0.35, 0.2, 0.28], np.float32)
LEAST_HAND = np.array([-1.7, -1.3, -0.6, 0, 0, 0], np.float32)
MAX_HAND = np.array([1.7, 1.2, 0.4, 1, 1, 1], np.float32)
OUTWARD = np.array([1, -1], np.float32)  # along X, for the left arm and the right


@dataclass
class Motion:
    """A clip on the model's skeleton, in world space."""

    hips: Array  # [frames, 3]
    rotations: Array  # [frames, joints, 3, 3]. A hand's own is its forearm's: `palms` adds the wrist
    contacts: Array  # [frames, 4]
    hands: Array = field(default_factory=lambda: RELAXED_HAND)  # [frames, 2, 6]

    def __post_init__(self) -> None:
        self.hands = np.broadcast_to(self.hands, (len(self.hips), 2, 6)).copy()

    def palms(self) -> Array:
        """[frames, hand, 3, 3]"""
        twist, flex, deviation = np.moveaxis(self.hands[..., WRIST], -1, 0)
        zero = np.zeros_like(twist)
        bend = np.stack([zero, -OUTWARD * deviation, -OUTWARD * flex], -1)
        return np.asarray(self.rotations[:, ELBOWS] @ turn(np.stack([twist, zero, zero], -1)) @ turn(bend))

    def positions(self) -> Array:
        return forward_kinematics(self.hips, self.rotations, OFFSETS, PARENTS)

    def soles(self) -> Array:
        """[frames, foot, heel or ball, 3]"""
        offsets = np.einsum("tfij,pj->tfpi", self.rotations[:, FEET], HEEL_AND_BALL)
        return np.asarray(self.positions()[:, FEET, None] + offsets)


def forward_kinematics(hips: Array, rotations: Array, offsets: Array, parents: list[int]) -> Array:
    positions = [hips]
    for joint, parent in enumerate(parents[1:], 1):
        positions.append(positions[parent] + rotations[:, parent] @ offsets[joint])
    return np.stack(positions, 1)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-8))


def yaw(angles: Array) -> Array:
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
    entries: Array = np.stack([cos, zero, sin, zero, zero + 1, zero, -sin, zero, cos], -1)
    return entries.reshape(*angles.shape, 3, 3)


def turn(vectors: Array) -> Array:
    """The rotation matrices of rotation vectors, in any shape."""
    matrices: Array = Rotation.from_rotvec(np.reshape(vectors, (-1, 3)).astype(float)).as_matrix()
    return matrices.reshape(*np.shape(vectors), 3).astype(np.float32)


def turn_vectors(rotations: Array) -> Array:
    vectors: Array = Rotation.from_matrix(rotations.reshape(-1, 3, 3)).as_rotvec()
    return vectors.reshape(rotations.shape[:-1]).astype(np.float32)


def swing(start: Array, end: Array) -> Array:
    """The rotation vectors that take unit vectors the short way to others."""
    across = np.cross(start, end)
    angle = np.arctan2(np.linalg.norm(across, axis=-1), (start * end).sum(-1))
    return np.asarray(unit(across) * angle[..., None])


def local_rotations(rotations: Array) -> Array:
    local = rotations.copy()
    local[:, 1:] = rotations[:, PARENTS[1:]].swapaxes(-1, -2) @ rotations[:, 1:]
    return local


def world_rotations(local: Array, parents: list[int] = PARENTS) -> Array:
    rotations = local.copy()
    for joint, parent in enumerate(parents[1:], 1):
        rotations[:, joint] = rotations[:, parent] @ local[:, joint]
    return rotations


def wrist_angles(forearms: Array, palms: Array) -> Array:
    """The inverse of `Motion.palms`, for [frames, hand, 3, 3]. The twist is not yet within limits."""
    local = forearms.swapaxes(-1, -2) @ palms
    twist = np.arctan2(local[..., 2, 1] - local[..., 1, 2], local[..., 1, 1] + local[..., 2, 2])
    along = np.einsum("thji,thj->thi", turn(twist[..., None] * [1, 0, 0]), local[..., 0])
    bend = swing(np.array([1.0, 0, 0]), along)
    return np.stack([twist, -OUTWARD * bend[..., 2], -OUTWARD * bend[..., 1]], -1)


def ease(frames: int, start: float, end: float) -> Array:
    """From 0 at frame `start` to 1 at frame `end`, with the least jerk."""
    progress = np.clip((np.arange(frames, dtype=np.float32) - start) / (end - start), 0, 1)
    return np.asarray(progress**3 * (10 - 15 * progress + 6 * progress**2))


def smooth(track: Array, frames: float) -> Array:
    """A Gaussian blur that keeps the value and the slope at both ends."""
    reach = int(3 * frames + 0.5)
    padded = np.pad(track, [(reach, reach)] + [(0, 0)] * (track.ndim - 1), "reflect", reflect_type="odd")
    return np.asarray(gaussian_filter1d(padded, frames, axis=0, radius=reach)[reach:-reach])


def rotations_from_axes(x: Array, y: Array) -> Array:
    """The nearest rotations to two rough axes, favouring neither."""
    x, y = unit(x), unit(y)
    between, across = unit(x + y), unit(x - y)
    x, y = (between + across) * 0.5**0.5, (between - across) * 0.5**0.5
    return np.stack([x, y, np.cross(x, y)], -1)


def heading(rotations: Array) -> Array:
    """The trunk's twist about the vertical, which unlike its forward axis still holds when lying down."""
    trunk = rotations[:, HIPS] + rotations[:, CHEST]
    twist = np.stack([trunk[:, 0, 2] - trunk[:, 2, 0], trunk[:, 0, 0] + trunk[:, 2, 2]], -1)
    # Upside down it means nothing, so the frames before and after decide.
    twist *= np.clip(trunk[:, 1, 1:2] + 0.8, 0, 2) ** 2
    twist = smooth(twist, 1.5) + 0.05 * smooth(twist, 10)
    return smooth(np.unwrap(np.arctan2(twist[:, 0], twist[:, 1])), ROOT_SMOOTHING_FRAMES)


def encode(motion: Motion, facing: Array | None = None) -> Array:
    """`facing` is in radians a frame. A fighter needs it, whose trunk is turned away from the target."""
    angles = heading(motion.rotations) if facing is None else facing
    to_root = yaw(-angles)
    root = smooth(motion.hips, ROOT_SMOOTHING_FRAMES) * np.array([1, 0, 1], np.float32)
    velocity = np.einsum("tij,tj->ti", to_root[1:], np.diff(root, axis=0))
    trajectory = np.stack([velocity[:, 0], velocity[:, 2], np.diff(angles)], -1) * FPS
    offset = np.einsum("tij,tj->ti", to_root, motion.hips - root)
    posed = Motion(offset, to_root[:, None] @ motion.rotations, motion.contacts, motion.hands)
    return with_pose(np.concatenate([trajectory[:1], trajectory]), posed)


def with_pose(features: Array, posed: Motion) -> Array:
    """The inverse of `in_place`: the trajectory of `features`, and all else from `posed`."""
    axes = posed.rotations[..., :2].swapaxes(-1, -2).reshape(len(features), -1, 6).copy()
    axes[:, HANDS] = posed.hands
    parts = [features[:, TRAJECTORY], posed.hips, axes.reshape(len(axes), -1), posed.contacts]
    return np.concatenate(parts, -1, dtype=np.float32)


def roots(features: Array) -> tuple[Array, Array]:
    """Each frame's root, as a place and a rotation. The first is at the origin, facing +Z."""
    steps = features[:, TRAJECTORY] / FPS
    steps[0] = 0
    to_world = yaw(np.cumsum(steps[:, 2]))
    travel = np.stack([steps[:, 0], 0 * steps[:, 0], steps[:, 1]], -1)
    return np.cumsum(np.einsum("tij,tj->ti", to_world, travel), 0), to_world


def decode(features: Array) -> Motion:
    """The motion whose first root is at the origin, facing +Z."""
    root, to_world = roots(features)
    posed = in_place(features)
    hips = root + np.einsum("tij,tj->ti", to_world, posed.hips)
    return Motion(hips, to_world[:, None] @ posed.rotations, posed.contacts, posed.hands)


def in_place(features: Array) -> Motion:
    """The motion with every frame's root at the origin."""
    axes = features[:, ROTATIONS].reshape(len(features), -1, 6)
    rotations = rotations_from_axes(axes[..., :3], axes[..., 3:])
    rotations[:, HANDS] = rotations[:, ELBOWS]
    return Motion(features[:, HIPS_OFFSET].copy(), rotations, features[:, CONTACTS] > 0.5, axes[:, HANDS])


def _reach_matrix() -> Array:
    """With bone axes as features, forward kinematics is a sum. The few centimetres along Z axes are left out."""
    matrix = np.zeros((FEATURES, len(REACHING), 3), np.float32)
    for part, joint in enumerate(REACHING):
        matrix[HIPS_OFFSET, part] = np.eye(3)
        while (parent := PARENTS[joint]) >= 0:
            matrix[columns([parent]), part] = np.kron(OFFSETS[joint, :2, None], np.eye(3))
            joint = parent
    return matrix.reshape(FEATURES, -1)


def reaches(features: Array) -> Array:
    """[frames, part, 3]: where the `REACHING` joints are, relative to the root."""
    return np.asarray(features @ REACH_MATRIX).reshape(len(features), -1, 3)


def columns(joints: Iterable[int]) -> list[int]:
    """Where the rotations of some joints are among the features."""
    return [ROTATIONS.start + 6 * joint + axis for joint in joints for axis in range(6)]


REACH_MATRIX = _reach_matrix()
_MIRROR_ORDER = np.concatenate([np.arange(6), columns(MIRRORED_JOINTS), [122, 123, 120, 121]])
_MIRROR_SIGN = np.array([-1, 1, -1, -1, 1, 1] + [1, -1, -1, -1, 1, 1] * len(JOINTS) + [1] * 4, np.float32)
_MIRROR_SIGN[columns(HANDS)] = 1


def mirror(features: Array) -> Array:
    return np.asarray(features[..., _MIRROR_ORDER] * _MIRROR_SIGN)


def retime(features: Array, times: Array) -> Array:
    """The features at fractional frames `times`, with velocities to match."""
    before = np.clip(times.astype(int), 0, len(features) - 2)
    share = (times - before)[:, None].astype(np.float32)
    result = features[before] * (1 - share) + features[before + 1] * share
    result[:, TRAJECTORY] *= np.gradient(times)[:, None]
    return np.asarray(result)
