"""Ways of getting about, whichever way they go, and the amounts and routes of their travel."""

from collections.abc import Callable

import numpy as np

from ..performance import (
    FPS,
    LEFT,
    OUTWARD,
    RIGHT,
    SIDES,
    Array,
    Performance,
    azimuth,
    between,
    length,
    level,
    rate,
    smooth,
    spans,
    swings,
    within,
)

Judge = Callable[[Performance], object]

AMOUNT_TOLERANCE = 0.03
# In m/s, when the prompt says nothing that would change it. Only speed tells a jog, a run and a sprint apart.
USUAL_SPEEDS = {"walk": (0.6, 2.0), "jog": (1.6, 3.6), "run": (2.6, 6.0), "sprint": (4.0, 12.0)}


def stride_signal(p: Performance) -> Array:
    """From the right ankle to the left, along the line in which that varies most. It repeats with each stride."""
    apart = p.feet[:, LEFT] - p.feet[:, RIGHT]
    apart = apart - apart.mean(0)
    return np.asarray(apart @ np.linalg.eigh(apart.T @ apart).eigenvectors[:, -1])


def steps(p: Performance) -> bool:
    return swings(stride_signal(p), 0.12) >= 2


def _cadence(p: Performance, size: float = 0.12) -> float:
    """Steps a second."""
    return swings(stride_signal(p), size) * FPS / len(p)


def _flight_share(p: Performance) -> float:
    return float((p.clearance > 0.025).mean())


def runs(p: Performance) -> bool:
    """A walker vaults over the standing leg, so is highest with the feet together. A runner sinks onto it."""
    apart = length(level(p.across("ankle")))
    bounce = p.hips - smooth(p.hips, 8)
    sinks = np.cov(apart, bounce)[0, 1] > 0.3 * apart.std() * bounce.std()
    flight = _flight_share(p)
    cadence = _cadence(p)
    # Sideways, a runner gallops: the feet meet once a stride.
    gallops = flight > 0.3 and between(abs(p.bearing), 50, 130)
    is_slow_jog = cadence > 2.3 and (flight > 0.05 or (sinks and p.hips.mean() > 0.8))
    return bool(gallops or is_slow_jog or (cadence > 2 and (flight > 0.3 or p.speed > 2.3)))


def _on_foot(p: Performance) -> bool:
    return steps(p) and p.hips.min() > 0.45 and np.median(p.lean) < 80


def _walks(p: Performance) -> bool:
    return _on_foot(p) and _flight_share(p) < 0.3 and not runs(p)


def _is_uneven(p: Performance) -> bool:
    """One leg lifts less, bends less or spends less time swinging than the other."""
    legs = length(p.points["ankle"] - p.points["hip"])
    measures = [
        np.ptp(p.height("ankle"), axis=0),
        np.ptp(legs, axis=0),
        (p.foot_speed > 0.25 * p.foot_speed.max()).mean(0),
    ]
    return any(measure.min() < 0.75 * measure.max() for measure in measures)


def _sideways(p: Performance) -> Array:
    return within(p.facing, rate(p.points["head"]))[:, 0]


def sway(p: Performance) -> float:
    """How much the head rocks from side to side, in m/s."""
    return float(smooth(_sideways(p), 3).std())


def _lurches(p: Performance) -> bool:
    """It rocks far more than a walker, or veers over a whole stride, in which a walker's rocking cancels."""
    veering = np.convolve(_sideways(p), np.full(FPS, 1 / FPS), "valid")
    return sway(p) > 0.2 or bool(np.ptp(veering) > 0.25)


def _marches(p: Performance) -> bool:
    knees = (p.height("knee") - p.height("hip")).max(0)
    return bool(_on_foot(p) and knees.min() > -0.27 and np.percentile(p.clearance, 90) < 0.07 and p.speed < 2)


def _skips(p: Performance) -> bool:
    """A hop on each foot, so the feet change places more slowly than a runner's."""
    return _on_foot(p) and _flight_share(p) > 0.15 and np.ptp(p.hips) > 0.1 and 0.8 < _cadence(p, 0.3) < 2.2


def _crawls(p: Performance, lowest: float, highest: float) -> bool:
    is_down = between(np.median(p.hips), lowest, highest) and np.median(p.lean) > 55
    return bool(is_down and np.median(p.height("wrist").min(1)) < 0.2 and p.speed > 0.08)


def _stair_steps(p: Performance, direction: int) -> bool:
    """The ground may be left level, in which case a climber's foot is set down high and ahead, then sinks."""
    rise = (p.hips[-1] - p.hips[0]) * direction
    leading = (p.feet[..., 2] > 0.1) & (np.diff(p.feet[..., 1], axis=1) * [-1, 1] * direction > 0.1)
    return _walks(p) and bool(rise > 0.3 or len(spans(leading.any(1), 3)) >= 2)


# Each is given the steady part.
GAIT_JUDGES: dict[str, Judge] = {
    "walk": _walks,
    "jog": lambda p: _on_foot(p) and runs(p),
    "run": lambda p: _on_foot(p) and runs(p),
    "sprint": lambda p: _on_foot(p) and runs(p),
    "march": _marches,
    "sneak": lambda p: _on_foot(p) and _flight_share(p) < 0.15 and np.median(p.height("head")) < 1.48,
    "tiptoe": lambda p: _walks(p) and np.percentile(p.soles[:, :, 0, 1].min(1), 25) > 0.025,
    "limp": lambda p: _on_foot(p) and _is_uneven(p),
    "stagger": lambda p: _walks(p) and _lurches(p),
    "skip": _skips,
    "balance_walk": lambda p: _walks(p) and np.median(p.hands_apart) > 0.9,
    "crawl": lambda p: _crawls(p, 0.3, 0.7),
    "crawl_prone": lambda p: _crawls(p, 0, 0.33),
    "push": lambda p: _walks(p) and np.median(p.arms[..., 2].min(1)) > 0.08 and np.median(p.trunk[:, 2]) > 0.2,
    "pull": lambda p: _walks(p) and np.percentile(p.arms[..., 2], 20, axis=0).max() > 0.1,
    "moonwalk": lambda p: _walks(p) and p.lift.max() < 0.06 and p.soles[..., 0, 1].max() > 0.1,
    "climb_stairs": lambda p: _stair_steps(p, 1),
}


def holds_speed(p: Performance, speed: float) -> bool:
    """Over every whole stride, wherever that begins."""
    signal = stride_signal(p)
    lags = range(FPS // 2, min(len(p) - 5, int(2.5 * FPS)))
    if not lags:
        return False
    gaps = np.array([np.mean((signal[lag:] - signal[:-lag]) ** 2) for lag in lags])
    # Two strides repeat as well as one, and would hide more.
    dip = spans(gaps <= gaps.min() + 0.15 * np.ptp(gaps))[0]
    stride = lags[dip.start + int(gaps[dip].argmin())]
    speeds = length(level(p.centre[stride:] - p.centre[:-stride])) * FPS / stride
    return bool((abs(speeds / speed - 1) <= AMOUNT_TOLERANCE).all())


def covers(p: Performance, distance: float) -> bool:
    """At its first halt or at its very end, since the next action may shift the hips or come with no halt."""
    speed = length(p.velocity)
    is_halted = (np.arange(len(p)) > speed.argmax()) & (speed < 0.3) & (rate(speed) > -0.1)
    ends = [*np.flatnonzero(is_halted)[:1], len(p) - 1]
    return bool((abs(length(p.travel[ends]) / distance - 1) <= AMOUNT_TOLERANCE).any())


def count_steps(p: Performance) -> int:
    """Swings that put a foot ahead of the other. Closing the feet at the end is no step."""
    along = p.travel[-1] / max(length(p.travel[-1]), 1e-6)
    lead = p.across("ankle") @ along
    return sum(
        bool(lead[swing.stop - 1] * OUTWARD[side, 0] > 0.15)
        for side in SIDES
        for swing in spans(smooth(p.foot_speed[:, side], 1.5) > 0.4, 4)
    )


def follows(p: Performance, route: str) -> bool:
    velocity = smooth(p.velocity, 6)
    course = np.unwrap(azimuth(velocity[length(velocity) > 0.3]), period=360)
    if len(course) < FPS:
        return False
    turn = course[-1] - course[0]
    farthest = length(p.travel).argmax()
    came_back = length(p.travel[farthest]) - length(p.travel[farthest:]).min()
    seen = {
        "turn_left": 60 < turn < 135,
        "turn_right": 60 < -turn < 135,
        "circle_left": turn > 250 and swings(course, 25) == 1,
        "circle_right": -turn > 250 and swings(course, 25) == 1,
        "back_and_forth": came_back > 1 and length(velocity).min() < 0.7 * np.median(length(velocity)),
        "zigzag": swings(course, 30) >= 3 and np.ptp(course) < 170,
    }
    return bool(seen[route])
