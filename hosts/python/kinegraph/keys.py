"""Smooth curves for a rig that an editor has solved by itself, with a key on every frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ._library import DOUBLE, TEXT, bind_json, to_json

_smooth = bind_json("kg_keys_smooth", TEXT, DOUBLE)


@dataclass(frozen=True)
class KeyedControl:
    """`keys` has, for each frame, a location in metres and then degrees about X, Y and Z, in that order of turning.

    They count from `rest`, which is seven floats on `parent`, an earlier control. `reach` is the metres to the farthest
    thing that it moves, other than controls. One that `plants` keeps to a millimetre while it is still.
    """

    keys: Sequence[Sequence[float]]
    parent: int | None = None
    rest: Sequence[float] = (0, 0, 0, 0, 0, 0, 1)
    reach: float | None = None
    plants: bool = False


class SmoothKey(NamedTuple):
    """Three values, and the change a frame of each."""

    frame: int
    values: Sequence[float]
    slopes: Sequence[float]


def smooth_keys(controls: Iterable[KeyedControl], tolerance: float = 0.005) -> list[list[list[SmoothKey]]]:
    """The keys of each control's location and of its rotation. No control strays by more than `tolerance` metres."""
    fitted = _smooth(to_json([vars(control) for control in controls]), tolerance)
    return [[[SmoothKey(*key) for key in curve] for curve in control] for control in fitted]
