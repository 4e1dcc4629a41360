"""What each arm and the head are doing, frame by frame."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from ..performance import (
    FPS,
    OUTWARD,
    SIDES,
    Array,
    Performance,
    azimuth,
    between,
    elevation,
    length,
    rate,
    smooth,
    swings,
    unit,
    within,
    wrapped,
)
from .hands import has_shape, thumb_directions

# Gestures that come and go. The rest must be held.
PASSING = {
    "thumbs_up",
    "fist_pump",
    "drink",
    "watch",
    "shrug",
    "yawn",
    "cough",
    "eat",
    "reload_pistol",
    "reload_rifle",
    "cheer",
}
PASSING_SHARE, HELD_SHARE = 0.15, 0.5
# Of these a judge sees where the hands are and whether they move, which other gestures share.
ROUGH_GESTURES = {
    "sword", "cup", "reload_pistol", "reload_rifle", "texting", "talk", "argue", "laugh", "cry", "eat", "yawn", "cough",
}  # fmt: skip


class Arms:
    """Arrays of [frames, side], or of points whose X is outward, Y up and Z forward."""

    def __init__(self, p: Performance) -> None:
        def seen_from(origin: Array, axes: Array, points: Array) -> Array:
            return np.asarray(within(axes, points - origin[:, None]) * OUTWARD)

        chest = (p.points["shoulder"].mean(1), p.rotations["chest"])
        self.p = p
        self.palm = seen_from(*chest, p.palms)
        self.out, self.up, self.ahead = self.palm.transpose(2, 0, 1)
        self.elbow = seen_from(*chest, p.points["elbow"])
        self.on_head = seen_from(p.points["head"], p.rotations["head"], p.palms)
        self.on_pelvis = seen_from(p.centre, p.rotations["pelvis"], p.palms)
        self.is_straight = length(p.arms) > 0.42
        self.pitch = elevation(p.arms)
        self.yaw = azimuth(p.arms)
        self.apart = p.hands_apart[:, None]
        self.speed = length(rate(self.palm))
        self.hangs = (p.arms[..., 1] < -0.36) & (self.out > 0.1)

    def shaped(self, shape: str) -> Array:
        return has_shape(self.p, shape)

    def at_head(self, place: tuple[float, float, float], radius: float) -> Array:
        return length(self.on_head - place) < radius

    def aims(self, yaw: float) -> Array:
        """The arm is held out level, within 35 degrees of this turn to the left."""
        return np.asarray(self.is_straight & (abs(self.pitch) < 30) & (abs(self.yaw - yaw) < 35))

    def in_front(self, low: float, high: float, ahead: float = 0.18) -> Array:
        return np.asarray(between(self.up, low, high) & (self.ahead > ahead))

    def busy(self, speed: float) -> Array:
        return np.asarray(uniform_filter1d(self.speed, FPS, axis=0, mode="nearest") > speed)

    def recoils(self) -> Array:
        return np.asarray(maximum_filter1d(length(rate(self.p.hand_axes)), 2 * FPS, axis=0) > 1)


def _both(mask: Array) -> Array:
    return np.asarray(mask.all(1, keepdims=True).repeat(2, 1))


def _either(mask: Array) -> Array:
    return np.asarray(mask.any(1, keepdims=True).repeat(2, 1))


def _swinging(mask: Array, signal: Array, size: float, count: int = 3) -> Array:
    """The mask, on each side whose signal goes to and fro while the mask holds."""
    signal = np.broadcast_to(signal, mask.shape)
    return np.asarray(mask & [swings(signal[mask[:, side], side], size) >= count for side in SIDES])


def _pistol(a: Arms) -> Array:
    return _either((length(a.p.arms) > 0.34) & (abs(a.pitch) < 40) & (a.ahead > 0.15)) & (a.apart < 0.25)


def _rifle(a: Arms) -> Array:
    front_hand = _either(length(a.palm) > 0.38)
    return _both(between(a.p.arms[..., 1], -0.25, 0.2) & (a.ahead > 0.08)) & front_hand & between(a.apart, 0.12, 0.55)


def _shrugs(a: Arms) -> Array:
    collars = within(a.p.rotations["chest"], unit(a.p.points["shoulder"] - a.p.points["collar"]))
    rise = elevation(collars) - minimum_filter1d(elevation(collars), 3 * FPS, axis=0)
    return _both(((rise > 5) | (a.in_front(-0.42, 0) & (a.out > 0.25))) & (a.up < 0.1))


def _looks_down(a: Arms) -> Array:
    return elevation(a.p.gaze)[:, None] < -10


def _heaves(a: Arms) -> bool:
    return swings(smooth(elevation(a.p.gaze), 1), 3) >= 3


def _thumbs_up(a: Arms) -> Array:
    is_upright = thumb_directions(a.p)[..., 1] > 0.5 if "finger" in a.p.points else True
    return np.asarray(a.in_front(-0.35, 0.3, 0.12) & a.shaped("thumbs_up") & is_upright)


MOUTH, BROW, EAR = (0, 0.01, 0.13), (0.04, 0.12, 0.13), (0.11, 0.04, 0.02)
ARM_JUDGES: dict[str, Callable[[Arms], Array]] = {
    "wave": lambda a: _swinging((a.up > -0.05) & (a.out > 0.05) & a.shaped("not_closed"), a.out, 0.07),
    "raised": lambda a: (a.up > 0.3) & ~a.at_head((0, 0.1, 0), 0.22),
    "out": lambda a: a.is_straight & (abs(a.pitch) < 30) & (a.out > 0.55),
    "forward": lambda a: a.aims(0),
    "on_hip": lambda a: (length(a.on_pelvis - (0.17, 0.12, 0.02)) < 0.14) & (a.elbow[..., 0] > 0.29),
    "behind_back": lambda a: (a.on_pelvis[..., 2] < -0.08) & (a.on_pelvis[..., 0] < 0.15) & (a.up < -0.2),
    "in_pocket": lambda a: (length(a.on_pelvis - (0.15, -0.02, 0.07)) < 0.09) & (length(a.p.arms) < 0.51),
    "on_chest": lambda a: length(a.palm - (-0.02, -0.1, 0.14)) < 0.13,
    "on_head": lambda a: a.at_head((0.03, 0.15, 0.03), 0.16),
    "on_chin": lambda a: a.at_head((0, -0.07, 0.13), 0.14),
    "on_wound": lambda a: length(a.on_pelvis - (0, 0.17, 0.14)) < 0.15,
    "on_shoulder": lambda a: length(a.palm - (-0.16, -0.02, 0.08)) < 0.14,
    "over_mouth": lambda a: a.at_head(MOUTH, 0.11),
    "over_ear": lambda a: a.at_head(EAR, 0.1),
    "shading_eyes": lambda a: a.at_head(BROW, 0.12),
    "salute": lambda a: a.at_head((0.13, 0.09, 0.09), 0.13) & (a.elbow[..., 1] > -0.15) & a.shaped("not_closed"),
    "point": lambda a: a.aims(0) & a.shaped("point"),
    "point_up": lambda a: a.is_straight & (a.pitch > 40) & a.shaped("point"),
    "point_down": lambda a: between(a.pitch, -70, -25) & (a.ahead > 0.2) & a.shaped("point"),
    "point_left": lambda a: a.aims(75) & a.shaped("point"),
    "point_right": lambda a: a.aims(-75) & a.shaped("point"),
    "thumbs_up": _thumbs_up,
    "fist_pump": lambda a: _swinging((a.up > -0.15) & a.shaped("fist"), a.up, 0.1, 2),
    "beckon": lambda a: _swinging(a.in_front(-0.35, 0.3, 0.12), a.ahead, 0.06),
    "halt": lambda a: a.in_front(-0.2, 0.35, 0.3) & (a.p.hand_axes[..., 1] > 0.6) & a.shaped("not_closed"),
    "phone": lambda a: a.at_head((0.13, 0.02, 0.07), 0.15),
    "watch": lambda a: a.in_front(-0.3, 0.05) & (a.out < 0.1) & (a.speed < 0.5) & _looks_down(a),
    "drink": lambda a: a.at_head((0.05, -0.03, 0.17), 0.17),
    "cup": lambda a: a.in_front(-0.4, -0.08) & ~a.is_straight & a.shaped("grip"),
    "torch": lambda a: (a.up > -0.05) & (a.ahead > 0.1) & ~a.at_head((0, 0.08, 0), 0.25) & ~a.shaped("not_closed"),
    "tray": lambda a: between(a.up, -0.35, 0.2) & (a.p.rotations["wrist"][..., 1, 1] < -0.6),
    "shouldering": lambda a: length(a.palm - (0.2, 0.08, 0.12)) < 0.2,
    "scratch_head": lambda a: a.at_head((0.05, 0.12, -0.02), 0.19) & a.busy(0.04),
    "sword": lambda a: (a.ahead > 0.1) & (a.up < 0.1) & ~a.shaped("not_closed"),
    "shield": lambda a: a.in_front(-0.3, 0.2, 0.2) & (a.out < a.elbow[..., 0] - 0.1),
    "folded": lambda a: _both(a.in_front(-0.35, 0.02, 0.03) & (a.out < -0.02) & (a.ahead < 0.32)),
    "behind_head": lambda a: _both(a.at_head((0.03, 0.05, -0.12), 0.16)),
    "surrender": lambda a: _both((a.up > 0.1) & (a.out > 0.17) & ~a.at_head((0, 0.08, 0), 0.22)),
    "over_face": lambda a: _both(a.at_head((0.04, 0.05, 0.13), 0.12)),
    "praying": lambda a: _both(a.in_front(-0.3, 0.2, 0.1) & (a.p.hand_axes[..., 1] > 0.3)) & (a.apart < 0.12),
    "hugging": lambda a: _both(a.in_front(-0.3, 0.08, 0) & (a.out < -0.08)),
    "carry": lambda a: _both(a.in_front(-0.5, -0.05) & ~a.busy(1)) & between(a.apart, 0.15, 0.7),
    "guard": lambda a: _both(a.in_front(-0.3, 0.25, 0.1) & ~a.is_straight & a.shaped("fist")),
    "pistol": _pistol,
    "fire_pistol": lambda a: _pistol(a) & _either(a.recoils()),
    "reload_pistol": lambda a: _either(a.in_front(-0.4, 0.2)) & _either(a.busy(0.25)) & (a.apart < 0.25),
    "rifle": _rifle,
    "fire_rifle": lambda a: _rifle(a) & _either(_swinging(_rifle(a), length(a.palm), 0.008)),
    "reload_rifle": lambda a: _either(a.in_front(-0.4, 0.2)) & _either(a.busy(0.25)) & (a.apart < 0.45),
    "rifle_low": lambda a: _both(a.in_front(-0.55, -0.05, 0.08)) & between(a.apart, 0.15, 0.55),
    "texting": lambda a: _both(a.in_front(-0.4, 0)) & (a.apart < 0.2) & _looks_down(a),
    "photo": lambda a: _both(a.in_front(-0.05, 0.35)) & (a.apart < 0.3),
    "clap": lambda a: _swinging(_both(a.in_front(-0.45, 0.3, 0.1)), a.apart, 0.04, 5) & (a.apart.min() < 0.12),
    "cheer": lambda a: _either((a.up > 0.15) & a.busy(0.3)) & _both(~a.hangs),
    "talk": lambda a: _either(a.in_front(-0.5, 0.1, 0.12) & a.busy(0.12)),
    "argue": lambda a: _either(a.in_front(-0.5, 0.3, 0.12) & a.busy(0.3)),
    "shrug": _shrugs,
    "laugh": lambda a: _both(a.up < 0.3) & _heaves(a),
    "cry": lambda a: _either(a.at_head((0.03, 0.05, 0.13), 0.21)) & (elevation(a.p.gaze)[:, None] < 0),
    "eat": lambda a: _either(a.at_head(MOUTH, 0.2) & a.busy(0.08)),
    "yawn": lambda a: _either(a.at_head(MOUTH, 0.15) | (a.up > 0.15)),
    "cough": lambda a: _either(a.at_head(MOUTH, 0.2)) & _heaves(a),
    "flex": lambda a: _both((a.elbow[..., 1] > -0.15) & (a.palm[..., 1] > a.elbow[..., 1] + 0.12) & ~a.is_straight),
}


def gesturing_arms(p: Performance, gesture: str) -> Array:
    """[side]: which arms make the gesture for long enough."""
    if gesture in PASSING:
        return np.asarray(ARM_JUDGES[gesture](Arms(p)).mean(0) > PASSING_SHARE)
    return np.asarray(ARM_JUDGES[gesture](Arms(p.steady)).mean(0) > HELD_SHARE)


def moves_head(p: Performance, gesture: str) -> bool:
    """The gaze is measured from the pelvis, since a long look turns the chest too."""
    pelvis = smooth(np.unwrap(azimuth(p.across("hip")), period=360), 6) - 90
    yaw = wrapped(azimuth(p.gaze) - pelvis)
    pitch = elevation(p.gaze)
    shaking, nodding = (angle - smooth(angle, 10) for angle in (np.unwrap(azimuth(p.gaze), period=360), pitch))
    held = {
        "look_left": between(yaw, 30, 105),
        "look_right": between(-yaw, 30, 105),
        "look_up": pitch > 18,
        "look_down": pitch < -25,
    }
    seen = {name: mask[-len(p.steady) :].mean() > HELD_SHARE for name, mask in held.items()} | {
        "look_back_left": (yaw > 95).mean() > PASSING_SHARE,
        "look_back_right": (yaw < -95).mean() > PASSING_SHARE,
        "look_around": np.ptp(yaw) > 50 and swings(yaw, 30) >= 2,
        "nod": swings(nodding, 8) >= 4 and nodding.std() > shaking.std(),
        "shake": swings(shaking, 12) >= 4 and shaking.std() > nodding.std(),
    }
    return bool(seen[gesture])
