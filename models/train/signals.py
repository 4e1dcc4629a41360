"""Per-frame measurements of a motion, in which actions are described."""

from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from . import body
from .body import FPS, Array
from .clean import lowest_point

LEFT, RIGHT = 0, 1


def mean(signal: Array, frames: int = 21) -> Array:
    return np.asarray(uniform_filter1d(signal.astype(np.float32), frames, axis=0, mode="nearest"))


def most(signal: Array, frames: int) -> Array:
    return np.asarray(maximum_filter1d(signal, frames, axis=0, mode="nearest"))


def least(signal: Array, frames: int) -> Array:
    return np.asarray(minimum_filter1d(signal, frames, axis=0, mode="nearest"))


def between(signal: Array, low: float, high: float) -> Array:
    return (signal > low) & (signal < high)


def rate(signal: Array) -> Array:
    return np.asarray(np.gradient(signal, axis=0) * FPS)


def length(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def later(signal: Array, frames: int) -> Array:
    return np.asarray(signal[np.clip(np.arange(len(signal)) + frames, 0, len(signal) - 1)])


def falls(signal: Array, high: float, low: float) -> Array:
    """The frames from the last one above `high` to the first one below `low`."""
    falling = np.zeros(len(signal), bool)
    last_high = None
    for frame, value in enumerate(signal.tolist()):
        if value > high:
            last_high = frame
        elif value < low and last_high is not None:
            falling[last_high : frame + 1] = frame - last_high < 240
            last_high = None
    return falling


def rises(signal: Array, low: float, high: float) -> Array:
    return falls(signal[::-1], high, low)[::-1]


def span(passes: Array) -> Array:
    """From the first frame that passes to the last."""
    return np.asarray(np.maximum.accumulate(passes) & np.maximum.accumulate(passes[::-1])[::-1])


class Signals:
    """Metres, seconds and radians. Points are relative to the root: X left, Y up from the floor, Z ahead."""

    def __init__(self, features: Array) -> None:
        motion = body.in_place(features)
        self.rotations = motion.rotations
        self.points = motion.positions()
        self.flight = lowest_point(motion)
        self.leftward, self.forward, self.turn = mean(features[:, body.TRAJECTORY], 13).T
        self.speed = np.hypot(self.leftward, self.forward)
        self.hips = self.points[:, body.HIPS, 1]
        self.head = self.points[:, body.HEAD]
        self.trunk = body.unit(self.points[:, body.NECK] - self.points[:, body.HIPS])
        self.upright = self.trunk[:, 1]
        self.hands = self.points[:, body.HANDS]
        self.feet = self.points[:, body.FEET]
        self.arms = self.hands - self.points[:, body.SHOULDERS]
        self.always = np.ones(len(features), bool)

    @cached_property
    def hand_speed(self) -> Array:
        return length(rate(self.arms))

    @cached_property
    def busy_hands(self) -> Array:
        return mean(self.hand_speed.max(1))

    @cached_property
    def hands_apart(self) -> Array:
        return length(self.hands[:, LEFT] - self.hands[:, RIGHT])

    @cached_property
    def gaze(self) -> Array:
        return self.rotations[:, body.HEAD, :, 2]

    @cached_property
    def standing(self) -> Array:
        return np.asarray((self.hips > 0.8) & (self.upright > 0.88) & (self.speed < 0.3))

    @cached_property
    def straight(self) -> Array:
        return np.asarray((abs(mean(self.turn)) < 0.3) & (abs(self.leftward) < 0.15 + 0.15 * abs(self.forward)))

    @cached_property
    def arms_down(self) -> Array:
        return np.asarray(self.arms[..., 1] < -0.35)

    @cached_property
    def inverted(self) -> Array:
        return self.upright < -0.2

    def turned(self, frames: int) -> Array:
        """The turn to the left over so many frames around each."""
        return np.asarray(np.convolve(np.pad(self.turn, frames // 2), np.ones(frames), "valid") / FPS)

    def towards(self, degrees: float) -> Array:
        """The speed along a direction from the facing, or zero where travel is more than 20 degrees off it."""
        angle = np.radians(degrees)
        along = self.forward * np.cos(angle) + self.leftward * np.sin(angle)
        return np.asarray(along * (along > 0.94 * self.speed))

    def goes_down(self, low: float) -> Array:
        """From just before the hips leave standing height until they are below `low`."""
        return falls(self.hips, 0.82, low)

    def comes_up(self, low: float) -> Array:
        return rises(self.hips, low, 0.85)
