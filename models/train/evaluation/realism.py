"""Figures of the body that can be taken alike from samples and from real takes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .cases import Ask
from .judges.hands import curls
from .performance import FPS, Array, Performance, length, level
from .recorded import read_takes

# In one frame. Both are just above the briskest real cheer; `recorded_snaps` measures the real gestures.
SNAP_DEGREES, SNAP_METRES = 50, 0.25


@dataclass(frozen=True)
class Kind:
    names: tuple[str, ...]  # the actions or gestures of the samples
    takes: str  # a pattern for the titles of real takes of the same


KINDS = {
    "Standing": Kind(("idle",), r"^rocketbox\S+ idle (neutral|breathe)"),
    "Walking": Kind(("walk",), r"^(rocketbox\S+ walk (neutral|slow|fast)|(accad|o3de|cmu_amc)\S+ walk$)"),
    "Running": Kind(("jog", "run"), r"^(rocketbox\S+ run (neutral|slow|fast)|(accad|o3de|cmu_amc)\S+ (run|jog)$)"),
    "Gestures": Kind(
        ("wave", "clap", "cheer", "shrug", "drink", "yawn", "cough", "scratch_head", "photo", "laugh"),
        r"^rocketbox\S+ (wave|clap|cheer|gesture (shrug|laugh)|drink|idle (yawn|cough|scratch)|take picture)",
    ),
    "Punches": Kind(("punch", "hook", "uppercut", "boxing"), r"^(accad|cmu_amc)\S+ .*(punch|boxing)"),
}


def _widest_angle(directions: Array) -> float:
    """Between any two frames, on the side that moves more."""
    return float(np.degrees(np.arccos(np.clip(np.einsum("tsi,usi->stu", directions, directions).min(), -1, 1))))


def wrist_range(p: Performance) -> float:
    """Bending only. Rigs differ in which joint takes the forearm's twist."""
    return _widest_angle(np.einsum("tsij,tsi->tsj", p.rotations["elbow"], p.rotations["wrist"][..., 0]))


def collarbone_range(p: Performance) -> float:
    return _widest_angle(np.einsum("tij,tsi->tsj", p.rotations["chest"], p.rotations["collar"][..., 0]))


def finger_range(p: Performance) -> float:
    return float(np.ptp(curls(p).mean(-1), axis=0).max())


def peak_hand_speed(p: Performance) -> float:
    return float(length(np.diff(p.points["wrist"], axis=0)).max() * FPS)


def skate(p: Performance) -> float:
    """The mean speed of the stillest heel or ball, in cm/s, while a foot is on the floor. It needs no label."""
    speeds = length(level(np.diff(p.soles, axis=0))).min((1, 2)) * FPS
    lowest = np.maximum(p.clearance[1:], p.clearance[:-1])
    return float(speeds[lowest <= np.percentile(lowest, 25) + 0.015].mean() * 100)


def jerk(p: Performance) -> float:
    """The mean size of the third derivative of the head and the limbs' twelve joints."""
    limbs = [p.points[joint] for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")]
    return float(length(np.diff(np.concatenate([*limbs, p.points["head"][:, None]], 1), 3, axis=0)).mean() * FPS**3)


@dataclass(frozen=True)
class Figure:
    measure: Callable[[Performance], float]
    sources: tuple[str, ...] = ("rocketbox", "accad", "o3de", "cmu_amc")  # those that record it


FIGURES = {
    "Wrist range, °": Figure(wrist_range, ("rocketbox", "o3de", "cmu_amc")),
    "Collarbone range, °": Figure(collarbone_range, ("rocketbox", "accad", "o3de")),
    "Finger range, °": Figure(finger_range, ("rocketbox",)),
    "Peak hand speed, m/s": Figure(peak_hand_speed),
    "Skate, cm/s": Figure(skate),
    "Jerk, m/s³": Figure(jerk),
}
Measured = dict[tuple[str, str], list[float]]


def sample_figures(ask: Ask, raw: Performance) -> Iterator[tuple[tuple[str, str], float]]:
    """By kind and figure. There are none unless the sample is of one of `KINDS`."""
    name = next(iter(ask.slots.values()), ask.action)
    for kind in (kind for kind in KINDS if name in KINDS[kind].names):
        part = raw.steady if kind in ("Walking", "Running") else raw
        yield from (((kind, title), figure.measure(part)) for title, figure in FIGURES.items())


def recorded_figures(corpus: Path) -> Measured:
    """One value a take: the median over its windows."""
    measured: Measured = defaultdict(list)
    for kind in KINDS:
        for take in read_takes(corpus, KINDS[kind].takes):
            for title, figure in FIGURES.items():
                if take.source in figure.sources:
                    measured[kind, title].append(float(np.median([figure.measure(it) for it in take.windows()])))
    return measured


def largest_step(p: Performance) -> tuple[float, float]:
    """The most that an arm bone or the head turns in one frame, and that a wrist moves about the hips."""
    bones = np.concatenate([p.rotations[joint] for joint in ("shoulder", "elbow", "wrist")], 1)
    bones = np.concatenate([bones, p.rotations["head"][:, None]], 1)
    cosine = ((bones[1:] * bones[:-1]).sum((-1, -2)).min() - 1) / 2
    moved = length(np.diff(p.points["wrist"] - p.centre[:, None], axis=0)).max()
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1)))), float(moved)


def recorded_snaps(corpus: Path) -> list[tuple[float, float]]:
    return [largest_step(take.performance) for take in read_takes(corpus, KINDS["Gestures"].takes)]


def is_snap(step: tuple[float, float]) -> bool:
    return step[0] > SNAP_DEGREES or step[1] > SNAP_METRES
