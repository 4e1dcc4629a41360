"""The plain data that passes to and from `editor`. Lengths and rotations here are in Unreal's space."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]


class Refused(Exception):
    """Something cannot be done. The message is for the animator, and says what to do instead."""


class Transform(NamedTuple):
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)


class Bone(NamedTuple):
    name: str
    parent: int | None
    rest: Transform


@dataclass
class Keys:
    """What an AnimSequence holds. n frames have n + 1 keys."""

    fps: int
    tracks: dict[str, list[Transform]]
    root_motion: bool = False
    curves: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    markers: list[tuple[str, float]] = field(default_factory=list)
    notifies: list[tuple[str, float]] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(next(iter(self.tracks.values())))

    @property
    def seconds(self) -> float:
        return (self.count - 1) / self.fps


class Span(NamedTuple):
    """Where a section lies in its sequence, and how far into its animation it starts. All in seconds."""

    start: float
    end: float
    offset: float = 0.0


Kind = Literal["bool", "int", "float", "text", "choice", "file", "folder", "vector", "actor", "mesh", "rig", "group"]
Values = dict[str, Any]


@dataclass(frozen=True)
class Field:
    """One row of a form. A `group` has `fields` of its own, and `many` makes any kind a list."""

    key: str
    label: str
    kind: Kind
    default: object = None
    help: str = ""
    least: float | None = None
    most: float | None = None
    choices: tuple[str, ...] = ()
    fields: tuple["Field", ...] = ()
    many: bool = False


class Key(NamedTuple):
    """Of a smooth curve. `slope` is the change a frame."""

    frame: int
    value: float
    slope: float
