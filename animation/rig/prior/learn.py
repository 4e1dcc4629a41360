"""Learns how the joints of a standing body move together, and writes `covariance.txt`.

From the root of the repository: `PYTHONPATH=models python animation/rig/prior/learn.py CORPUS_FOLDER`.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from train import body
from train.body import Array, Motion
from train.corpus import read_takes

CAPTURED = ("cmu", "cmu_amc", "accad")
# A drag is like what a body does in this many frames.
GAP = 24
# Pairs of poses count while neither ankle has gone farther than this, in metres.
PLANTED = 0.12
# So that no long take outweighs the rest.
MAX_PAIRS = 40
# The least deviation in radians. Most of the corpus has no collar or wrist motion.
FLOOR = 0.06
# How much of each correlation is kept.
SHRINKAGE = 0.8
ARMS = [*body.LEFT_ARM, *body.RIGHT_ARM]
HINGES = {body.ELBOWS[0]: (0, -1, 0), body.ELBOWS[1]: (0, 1, 0), body.KNEES[0]: (1, 0, 0), body.KNEES[1]: (1, 0, 0)}


def swing_twist(matrices: Array, axis: int) -> Array:
    """The swing's rotation vector, with the twist angle in the place of `axis`. `posing/model.rs` does the same."""
    rotations, along = Rotation.from_matrix(matrices), np.eye(3)[axis]
    quaternions = rotations.as_quat(canonical=True)
    twist = 2 * np.arctan2(quaternions[:, axis : axis + 1], quaternions[:, 3:]) * along
    return np.asarray((rotations * Rotation.from_rotvec(-twist)).as_rotvec() + twist)


def angles(rotations: Array) -> Array:
    """Three for each joint below the hips, but one for an elbow or a knee."""
    columns = []
    for joint, parent in enumerate(body.PARENTS[1:], 1):
        local = rotations[:, parent].swapaxes(1, 2) @ rotations[:, joint]
        if joint in HINGES:
            bone = body.unit(body.OFFSETS[joint])
            columns.append(np.arctan2(np.cross(bone, local @ bone) @ HINGES[joint], local @ bone @ bone)[:, None])
        else:
            columns.append(swing_twist(local, 0 if joint in ARMS else 1))
    return np.concatenate(columns, 1)


def changes(motion: Motion, starts: Array) -> Array:
    """The hips' travel and turn as the first pose faces, then the change of every angle."""
    before, after = motion.rotations[starts], motion.rotations[starts + GAP]
    hips = before[:, body.HIPS]
    facing = body.yaw(np.arctan2(hips[:, 0, 2] - hips[:, 2, 0], hips[:, 0, 0] + hips[:, 2, 2]))
    travel = np.einsum("tji,tj->ti", facing, motion.hips[starts + GAP] - motion.hips[starts])
    turn = facing.swapaxes(1, 2) @ after[:, body.HIPS] @ hips.swapaxes(1, 2) @ facing
    return np.concatenate([travel, swing_twist(turn, 1), angles(after) - angles(before)], 1)


def mirrored(motion: Motion) -> Motion:
    flip = np.array([-1, 1, 1], np.float32)
    return Motion(motion.hips * flip, motion.rotations[:, body.MIRRORED_JOINTS] * np.outer(flip, flip), motion.contacts)


def learn(corpus: Path) -> tuple[Array, int]:
    samples = []
    for take in read_takes(corpus):
        strides = np.linalg.norm(take.ankles[GAP:] - take.ankles[:-GAP], axis=-1)
        starts = np.flatnonzero((strides < PLANTED).all(-1))[::6]
        if take.id.split("/")[0] in CAPTURED and len(starts):
            starts = starts[:: -(-len(starts) // MAX_PAIRS)]
            samples += [changes(motion, starts) for motion in (take.motion, mirrored(take.motion))]
    rows = np.concatenate(samples)
    # Larger changes are marker swaps, or twists that wrapped round.
    rows = rows[np.abs(rows).max(1) < 2.5]
    covariance = rows.T @ rows / len(rows)
    variances = np.diag(covariance)
    floors = np.where(np.arange(len(variances)) < 3, 0, FLOOR**2)
    return SHRINKAGE * covariance + np.diag(np.maximum(variances, floors) - SHRINKAGE * variances), len(rows)


if __name__ == "__main__":
    learned, pairs = learn(Path(sys.argv[1]))
    header = f"Made by learn.py from {pairs} pairs of poses. README.md gives the order and the credits."
    np.savetxt(Path(__file__).with_name("covariance.txt"), np.round(learned, 6) + 0.0, "%.6f", header=header)
