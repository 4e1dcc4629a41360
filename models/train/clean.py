"""Smooths a take, stands it on the floor, labels its contacts, plants its feet and brings its arms to life."""

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import grey_opening, median_filter
from scipy.spatial.transform import Rotation

from . import arms, body, limbs
from .body import FEET, FPS, Array, Motion, smooth, unit
from .corpus import Take

LONGEST_FLIGHT_FRAMES = 31
# How far the skin is from each joint that can rest on the floor.
RADII = {body.HIPS: 0.10, body.CHEST: 0.11, body.HEAD: 0.09, 7: 0.04, 11: 0.04, 8: 0.03, 12: 0.03, 14: 0.05, 17: 0.05}


def clean(take: Take) -> Motion:
    # Only the oldest capture is noisy enough to be worth a slower punch.
    blur = 0.8 if take.id.startswith("cmu") else 0.55
    axes = smooth(take.motion.rotations, blur)
    rotations = body.rotations_from_axes(axes[..., 0], axes[..., 1])
    motion = Motion(smooth(take.motion.hips, blur), rotations, np.empty(0), smooth(take.motion.hands, 1))
    arms.hinge_elbows(motion)
    if take.id.startswith("cmu"):
        # One marker a hand, placed differently on each performer.
        motion.hands[..., 1:3] += body.RELAXED_HAND[1:3] - np.median(motion.hands[..., 1:3], 0)
    limbs.limit_speed(motion)
    limbs.reach_ankles(motion, smooth(take.ankles, blur))
    _level_feet(motion)
    motion.hips[:, 1] -= floor_heights(lowest_point(motion))
    soles = motion.soles()
    planted = label_contacts(soles, motion.hips)
    ankles = motion.positions()[:, FEET] + foot_corrections(soles, planted)
    motion.hips[:, 1] += _slouch(motion, ankles, np.asarray(planted.any(2)))
    limbs.reach_ankles(motion, ankles)
    motion.contacts = planted.reshape(-1, 4)
    arms.enliven(motion, take.has_wrists)
    return motion


def floor_heights(lowest: Array) -> Array:
    return smooth(grey_opening(lowest, LONGEST_FLIGHT_FRAMES, mode="nearest"), 3)


def lowest_point(motion: Motion) -> Array:
    skin = motion.positions()[:, list(RADII), 1] - np.array(list(RADII.values()), np.float32)
    return np.asarray(np.minimum(skin.min(1), motion.soles()[..., 1].min((1, 2))))


def _slouch(motion: Motion, ankles: Array, is_planted: Array) -> float:
    """Fitted to one shared body, some performers never straighten a knee. A real crouch is far deeper."""
    extensions = np.linalg.norm(ankles - motion.positions()[:, body.THIGHS], axis=-1)[is_planted]
    slack = body.THIGH + body.SHIN - 0.003 - np.percentile(extensions, 88) if len(extensions) else 0
    return float(slack) if 0 < slack < 0.035 else 0.0


def _speed(points: Array) -> Array:
    return np.asarray(np.linalg.norm(np.gradient(points, axis=0), axis=-1) * FPS)


def _level_feet(motion: Motion) -> None:
    """Marker placement tilts each performer's feet by a constant, seen whenever they stand still on one."""
    ankles = motion.positions()[:, FEET]
    is_lower = ankles[..., 1] < ankles[..., 1].min(1, keepdims=True) + 0.02
    for foot, joint in enumerate(FEET):
        up_in_foot = motion.rotations[:, joint, 1]
        is_upright = motion.rotations[:, body.KNEES[foot], 1, 1] > 0.9
        standing = (_speed(ankles[:, foot]) < 0.4) & is_lower[:, foot] & is_upright & (up_in_foot[:, 1] > 0.9)
        if standing.sum() >= 4:
            tilt, _ = Rotation.align_vectors(unit(np.median(up_in_foot[standing], 0)), [0, 1, 0])
            motion.rotations[:, joint] = motion.rotations[:, joint] @ tilt.as_matrix()


def label_contacts(soles: Array, hips: Array) -> Array:
    # A runner's planted foot rolls and blurs far more than a walker's.
    limit = 0.25 + 0.25 * _speed(smooth(hips, 3))[:, None, None]
    heights = soles[..., 1]
    is_down = (heights < 0.06) & (heights < heights.min(2, keepdims=True) + 0.03)
    return np.asarray(median_filter((is_down & (_speed(soles) < limit)).astype(np.uint8), (3, 1, 1)) > 0)


def foot_corrections(soles: Array, planted: Array) -> Array:
    return np.stack([_foot_correction(soles[:, foot], planted[:, foot]) for foot in (0, 1)], 1)


def _foot_correction(sole: Array, planted: Array) -> Array:
    """The smallest smooth shift of one foot that holds its planted points still and on the floor."""
    held = planted[1:] & planted[:-1]
    slip = (np.diff(sole, axis=0) * held[..., None]).sum(1) / np.maximum(held.sum(1), 1)[:, None]
    height = sole[..., 1].min(1)
    no_pins, no_slip = np.zeros(len(sole)), np.zeros(len(slip))
    x, z = (_smooth_solve(no_pins, no_pins, 3000 * held.any(1).astype(float), -slip[:, axis]) for axis in (0, 2))
    y = _smooth_solve(100.0 * (planted.any(1) | (height < 0)), -height, no_slip, no_slip)
    return np.stack([x, y, z], -1).astype(np.float32)


def _smooth_solve(pin_weight: Array, pin: Array, step_weight: Array, step: Array) -> Array:
    """Least squares on values and on steps, with a pull to zero and a penalty on curvature."""
    stiffness = 20.0
    bands = np.zeros((3, len(pin)))
    bands[0] = 1 + pin_weight + stiffness * np.convolve(np.ones(len(pin) - 2), [1, 4, 1])
    bands[0] += np.convolve(step_weight + 4, [1, 1])
    bands[1, :-1] = -(step_weight + 4) - stiffness * np.convolve(np.ones(len(pin) - 2), [2, 2])
    bands[2, :-2] = stiffness
    return np.asarray(solveh_banded(bands, pin_weight * pin + np.convolve(step_weight * step, [-1, 1]), lower=True))
