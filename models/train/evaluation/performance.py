"""A motion as the judges see it: joint positions and rotations, and no label.

Metres, seconds and degrees, on a body with the mannequin's legs. A paired joint has an axis for the side, left first.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

Array = NDArray[Any]

FPS = 30
LEFT, RIGHT = SIDES = (0, 1)
LEG_LENGTH = 0.86
FINGERS = ("thumb", "index", "middle", "ring", "pinky")
# Multiplying a paired vector by this makes X point away from the body on both sides.
OUTWARD = np.array([(1, 1, 1), (-1, 1, 1)])
# From the ankle, with the foot flat.
HEEL_AND_BALL = np.array([(0, -0.08, 0), (0, -0.08, 0.14)])

# A rig's name for each joint. `{side}`, `{finger}` and `{number}` each add an axis, in that order.
MANNEQUIN = {
    "pelvis": "pelvis", "chest": "spine_05", "neck": "neck_01", "head": "head",
    "collar": "clavicle_{side}", "shoulder": "upperarm_{side}", "elbow": "lowerarm_{side}", "wrist": "hand_{side}",
    "hip": "thigh_{side}", "knee": "calf_{side}", "ankle": "foot_{side}", "finger": "{finger}_0{number}_{side}",
}  # fmt: skip


def length(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(length(vectors), 1e-9)[..., None])


def level(vectors: Array) -> Array:
    return np.asarray(vectors * [1, 0, 1])


def rate(signal: Array) -> Array:
    return np.asarray(np.gradient(signal, axis=0) * FPS)


def smooth(signal: Array, frames: float) -> Array:
    return np.asarray(gaussian_filter1d(signal, frames, axis=0, mode="nearest"))


def between(signal: Array | float, low: float, high: float) -> Array:
    return np.asarray((signal > low) & (signal < high))


def azimuth(vectors: Array) -> Array:
    """From +Z towards +X, which is to the left."""
    return np.asarray(np.degrees(np.arctan2(vectors[..., 0], vectors[..., 2])))


def elevation(vectors: Array) -> Array:
    return np.asarray(np.degrees(np.arcsin(np.clip(unit(vectors)[..., 1], -1, 1))))


def wrapped(degrees: Array | float) -> Array:
    return np.asarray((degrees + 180) % 360 - 180)


def within(frames: Array, vectors: Array) -> Array:
    """World vectors `[frames, ..., 3]` along the axes of one rotation a frame."""
    return np.asarray(np.einsum("tij,t...i->t...j", frames, vectors))


def swings(signal: Array, size: float) -> int:
    """How often the signal reverses after moving by `size`, its first such move included."""
    count = 0
    direction = 0
    low = high = float(signal[0]) if len(signal) else 0.0
    for value in signal.tolist():
        low = min(low, value)
        high = max(high, value)
        moved = 1 if value - low >= size else -1 if high - value >= size else 0
        if moved:
            count += moved != direction
            direction = moved
            low = high = value
    return count


def spans(mask: Array, shortest: int = 1) -> list[slice]:
    """The runs of frames in which the mask holds."""
    edges = np.flatnonzero(np.diff(mask.astype(int), prepend=0, append=0)).reshape(-1, 2)
    return [slice(start, end) for start, end in edges.tolist() if end - start >= shortest]


@dataclass(frozen=True)
class Performance:
    """`rotations` are in world space, away from a T-pose that faces +Z with the palms down."""

    points: dict[str, Array]
    rotations: dict[str, Array]

    def __len__(self) -> int:
        return len(self.points["head"])

    def __getitem__(self, frames: slice) -> "Performance":
        return Performance(
            {name: track[frames] for name, track in self.points.items()},
            {name: track[frames] for name, track in self.rotations.items()},
        )

    @cached_property
    def steady(self) -> "Performance":
        """What follows the start, when any earlier momentum is spent."""
        return self[min(len(self) // 3, FPS) :]

    def height(self, joint: str) -> Array:
        return self.points[joint][..., 1]

    @cached_property
    def centre(self) -> Array:
        """Midway between the hip joints."""
        return np.asarray(self.points["hip"].mean(1))

    @cached_property
    def hips(self) -> Array:
        """The height of `centre`: 0.94 when standing straight."""
        return self.centre[:, 1]

    def across(self, joint: str) -> Array:
        return np.asarray(self.points[joint][:, LEFT] - self.points[joint][:, RIGHT])

    @cached_property
    def facing(self) -> Array:
        """One upright rotation a frame: X to the left of the hips and shoulders, and Z ahead."""
        left = unit(level(unit(self.across("hip")) + unit(self.across("shoulder"))))
        up = np.broadcast_to([0.0, 1.0, 0.0], left.shape)
        return np.stack([left, up, np.cross(left, up)], -1)

    @cached_property
    def heading(self) -> Array:
        return np.asarray(np.unwrap(azimuth(self.facing[..., 2]), period=360))

    @cached_property
    def opening_heading(self) -> float:
        """The way that it faces at first. The gaze counts, since a fighter stands side on to the target."""
        return float(azimuth((self.facing[:3, :, 2] + level(self.gaze[:3])).mean(0)))

    @property
    def turn(self) -> float:
        """To the left, from the first frame to the last."""
        return float(self.heading[-1] - self.heading[0])

    @cached_property
    def velocity(self) -> Array:
        """Over the ground, in world space, without the sway of single steps."""
        return smooth(rate(level(self.centre)), 4)

    @cached_property
    def speed(self) -> float:
        return float(length(within(self.facing, self.velocity).mean(0)))

    @cached_property
    def bearing(self) -> float:
        """The mean direction of travel, from the way that the shoulders face."""
        from_shoulders = np.radians(azimuth(self.velocity) - azimuth(self.across("shoulder")) + 90)
        return float(np.degrees(np.angle((length(self.velocity) * np.exp(1j * from_shoulders)).sum())))

    @cached_property
    def travel(self) -> Array:
        return level(self.centre - self.centre[0])

    @property
    def stays(self) -> bool:
        return bool(length(self.steady.travel[-1]) < 0.3 * len(self.steady) / FPS)

    @cached_property
    def trunk(self) -> Array:
        return within(self.facing, unit(self.points["neck"] - self.centre))

    @cached_property
    def lean(self) -> Array:
        """The trunk's angle from upright."""
        return 90 - elevation(self.trunk)

    @cached_property
    def gaze(self) -> Array:
        return self.rotations["head"][..., 2]

    @cached_property
    def soles(self) -> Array:
        """[frames, side, heel or ball, 3]"""
        offsets = np.einsum("tsij,pj->tspi", self.rotations["ankle"], HEEL_AND_BALL)
        return np.asarray(self.points["ankle"][:, :, None] + offsets)

    @cached_property
    def lift(self) -> Array:
        """Each foot's height above the floor."""
        return np.asarray(self.soles[..., 1].min(2))

    @cached_property
    def clearance(self) -> Array:
        return np.asarray(self.lift.min(1))

    @cached_property
    def feet(self) -> Array:
        """The ankles, from the ground below the hips, along `facing`."""
        return within(self.facing, self.points["ankle"] - level(self.centre)[:, None])

    @cached_property
    def foot_speed(self) -> Array:
        return length(rate(self.points["ankle"]))

    @cached_property
    def arms(self) -> Array:
        """From each shoulder to its wrist, along `facing`. A straight arm is 0.54 long."""
        return within(self.facing, self.points["wrist"] - self.points["shoulder"])

    @cached_property
    def hand_velocity(self) -> Array:
        """In world space, less that of the hips."""
        return rate(self.points["wrist"] - self.centre[:, None])

    @cached_property
    def hand_speed(self) -> Array:
        return length(self.hand_velocity)

    @cached_property
    def hand_axes(self) -> Array:
        """The way that each hand points, in world space."""
        return np.asarray(self.rotations["wrist"][..., 0] * OUTWARD[:, :1])

    @cached_property
    def palms(self) -> Array:
        return np.asarray(self.points["wrist"] + 0.08 * self.hand_axes)

    @cached_property
    def hands_apart(self) -> Array:
        return length(self.palms[:, LEFT] - self.palms[:, RIGHT])

    @cached_property
    def energy(self) -> float:
        """The mean speed of the hands, feet and head about the hips."""
        ends = np.concatenate([self.points["wrist"], self.points["ankle"], self.points["head"][:, None]], 1)
        return float(length(rate(ends - self.centre[:, None])).mean())


def joint_columns(rig: dict[str, str], names: list[str], sides: tuple[str, str]) -> dict[str, Array]:
    """Where each joint is among `names`, whatever the letter case. Fingers are left out if the rig has none."""
    column = {name.lower(): index for index, name in enumerate(names)}
    axes = {"{side}": sides, "{finger}": FINGERS, "{number}": ("1", "2", "3")}

    def expand(pattern: str) -> Any:
        for field, values in axes.items():
            if field in pattern:
                return [expand(pattern.replace(field, value)) for value in values]
        return column[pattern.lower()]

    has_fingers = any("index" in name for name in column)
    return {joint: np.array(expand(name)) for joint, name in rig.items() if has_fingers or joint != "finger"}


def performance_of(points: Array, rotations: Array, columns: dict[str, Array]) -> Performance:
    """From every joint of a rig, scaled to the mannequin's legs."""
    leg = points[0, [columns[joint][LEFT] for joint in ("hip", "knee", "ankle")]]
    scale = LEG_LENGTH / length(np.diff(leg, axis=0)).sum()
    return Performance(
        {joint: points[:, column] * scale for joint, column in columns.items()},
        {joint: rotations[:, column] for joint, column in columns.items()},
    )


def read_export(path: Path) -> Performance:
    """An NPZ of the mannequin, read by NumPy. Its contact labels and beats are left unread."""
    with np.load(path) as archive:
        columns = joint_columns(MANNEQUIN, archive["joint_names"].tolist(), ("l", "r"))
        return performance_of(archive["posed_joints"], archive["global_rot_mats"], columns)
