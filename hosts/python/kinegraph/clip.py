"""Evenly sampled poses of one character, with contact labels and beat markers."""

import functools
from array import array
from enum import IntFlag
from typing import Any, Literal, NamedTuple, Self

from ._library import ARRAY, BOOL, DOUBLE, HANDLE, INT, SIZE, TEXT, Immutable, bind, bind_json
from .buffers import TRANSFORM, FloatArray, Floats, Space, pack, space_code, zeros
from .character import Character

_new = bind("kg_clip_new", HANDLE, DOUBLE, ARRAY, SIZE, INT, TEXT, result=HANDLE)
_describe = bind_json("kg_clip_describe", HANDLE)
_character = bind("kg_clip_character", HANDLE, result=HANDLE)
_transforms = bind("kg_clip_transforms", HANDLE, INT, ARRAY, SIZE)
_contacts = bind("kg_clip_contacts", HANDLE, ARRAY, SIZE)
_root_motion = bind("kg_clip_root_motion", HANDLE, ARRAY, SIZE)
_prop_track = bind("kg_clip_prop_track", HANDLE, TEXT, TEXT, ARRAY, SIZE)
_footfalls = bind_json("kg_clip_footfalls", HANDLE)
_resample = bind("kg_clip_resample", HANDLE, DOUBLE, result=HANDLE)
_cut = bind("kg_clip_cut", HANDLE, SIZE, SIZE, BOOL, result=HANDLE)
_move = bind("kg_clip_move", HANDLE, ARRAY, result=HANDLE)


class Planted(IntFlag):
    """The bits of one frame of `Clip.contacts`."""

    LEFT_HEEL = 1
    RIGHT_HEEL = 2
    LEFT_TOE = 4
    RIGHT_TOE = 8


class Marker(NamedTuple):
    """The frames of one beat. `end` is one past its last."""

    name: str
    start: int
    end: int


class Footfall(NamedTuple):
    """The frame in which a foot lands."""

    side: Literal["left", "right"]
    frame: int


class Clip(Immutable):
    """An animation of at least one frame. Frame `i` is at `i / fps` seconds. It never changes."""

    def __init__(
        self, character: Character, fps: float, transforms: Floats, *, space: Space = "local", name: str = "clip"
    ) -> None:
        """`transforms` holds every joint of frame 0, then of frame 1, and so on. `name` is its beat marker's."""
        pose = len(character.names) * TRANSFORM
        floats = pack("f", transforms, "transforms", pose)
        self._own(_new(character, fps, floats, len(floats) // pose, space_code(space), name))

    @functools.cached_property
    def _description(self) -> Any:
        return _describe(self)

    @functools.cached_property
    def character(self) -> Character:
        """What it plays on. After RootMotion, a rig that had no root has one more joint, at the front."""
        return Character._adopt(_character(self))

    @property
    def fps(self) -> float:
        """Frames a second."""
        return float(self._description["fps"])

    @property
    def frame_count(self) -> int:
        """The number of poses."""
        return int(self._description["frames"])

    @property
    def beats(self) -> list[Marker]:
        """In order of time."""
        return [Marker(beat["name"], beat["start"], beat["end"]) for beat in self._description["beats"]]

    @property
    def events(self) -> list[tuple[str, float]]:
        """Each Event's name and time in seconds."""
        return [(event["name"], event["at"]) for event in self._description["events"]]

    def transforms(self, space: Space = "local") -> FloatArray:
        """Frames x joints x 7 floats. `numpy.frombuffer(it, "f")` takes them without a copy."""
        floats = zeros(self.frame_count * self._description["joints"] * TRANSFORM)
        _transforms(self, space_code(space), floats, len(floats))
        return floats

    def contacts(self) -> bytes:
        """`Planted` bits, one byte a frame. A clip without labels has them detected."""
        flags = array("B", bytes(self.frame_count))
        _contacts(self, flags, len(flags))
        return flags.tobytes()

    def footfalls(self) -> list[Footfall]:
        """Each landing after the first frame, in order of time: the places for sync markers."""
        return [Footfall(step["side"], step["frame"]) for step in _footfalls(self)]

    def root_motion(self) -> FloatArray:
        """One transform a frame: the body's smooth path over the ground, and its heading."""
        floats = zeros(self.frame_count * TRANSFORM)
        _root_motion(self, floats, len(floats))
        return floats

    def prop_track(self, name: str, attach: str | None = None) -> FloatArray:
        """One transform a frame: how far a prop that is picked up has moved from where it would otherwise be."""
        floats = zeros(self.frame_count * TRANSFORM)
        _prop_track(self, name, attach, floats, len(floats))
        return floats

    def resampled(self, fps: float) -> Self:
        """At another frame rate, with its feet kept planted and its markers moved."""
        return self._adopt(_resample(self, fps))

    def cut(self, start: int, end: int, *, rebase: bool = False) -> Self:
        """The frames from `start` to just before `end`. With `rebase`, it starts at the origin, facing +Z."""
        return self._adopt(_cut(self, start, end, rebase))

    def beat(self, index: int, *, rebase: bool = False) -> Self:
        """One of `beats`, and the first frame of the next, so that the pieces play back to back with no gap."""
        marker = self.beats[index]
        return self.cut(marker.start, min(marker.end + 1, self.frame_count), rebase=rebase)

    def moved(self, transform: Floats) -> Self:
        """With one transform applied to every frame, in world space."""
        return self._adopt(_move(self, pack("f", transform, "transform", TRANSFORM, 1)))
