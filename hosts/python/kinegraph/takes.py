"""Control rigs, and takes: a clip solved backwards onto a rig, as keys that an animator can edit."""

import functools
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from ._library import ARRAY, DOUBLE, HANDLE, INT, INT64, SIZE, TEXT, Immutable, StrPath, bind, bind_json, to_json
from .buffers import TRANSFORM, FloatArray, zeros
from .character import Character
from .clip import Clip
from .errors import ArgumentError
from .graph import Graph

_rig_new = bind("kg_rig_new", TEXT, result=HANDLE)
_rig_read = bind("kg_rig_read", TEXT, result=HANDLE)
_rig_generate = bind("kg_rig_generate", HANDLE, result=HANDLE)
_rig_text = bind("kg_rig_text", HANDLE, result=TEXT)
_rig_describe = bind_json("kg_rig_describe", HANDLE)
_rig_place = bind("kg_rig_place", HANDLE, HANDLE, ARRAY, SIZE)
_bake = bind("kg_take_bake", HANDLE, HANDLE, DOUBLE, TEXT, INT64, result=HANDLE)
_bake_smooth = bind("kg_take_bake_smooth", HANDLE, HANDLE, DOUBLE, TEXT, INT64, result=HANDLE)
_ease_pose = bind("kg_clip_ease_pose", HANDLE, SIZE, HANDLE, DOUBLE, result=HANDLE)
_slopes = bind("kg_take_slopes", HANDLE, ARRAY, SIZE)
_read = bind("kg_take_read", TEXT, result=HANDLE)
_describe = bind_json("kg_take_describe", HANDLE)
_rig = bind("kg_take_rig", HANDLE, result=HANDLE)
_keys = bind("kg_take_keys", HANDLE, ARRAY, SIZE)
_play = bind("kg_take_play", HANDLE, HANDLE, INT, result=HANDLE)
_save = bind_json("kg_take_save", HANDLE, TEXT)
_relabel = bind("kg_take_relabel", TEXT, TEXT, INT)
_list = bind_json("kg_takes_list", TEXT)
_unique_beats = bind_json("kg_clip_unique_beats", HANDLE)
_bake_graph = bind_json("kg_graph_bake", HANDLE, TEXT)

Role = Literal["root", "fk", "ik", "pole"]
# Which controls move the arms and legs: as each limb's `ik` curve says, all FK, or all IK.
Limbs = Literal["keyed", "fk", "ik"]


@dataclass(frozen=True)
class Control:
    """One thing to key, with the fields of a rig file. None leaves a field at its default.

    Its channels are relative to its rest pose, in its own axes, as carried by its parent: Blender's `matrix_basis`.
    """

    name: str
    role: Role = "fk"
    joint: str | None = None
    parent: str | None = None
    parent_joint: str | None = None
    orient: str | None = None
    orient_weight: float | None = None
    aim: str | None = None
    rest_position: Sequence[float] | None = None
    rest_rotation: Sequence[float] | None = None
    rotation_mode: str = "quaternion"
    moves: bool | None = None
    pole_angle: float | None = None


def _toml(value: object) -> str:
    # JSON's strings, numbers and lists are TOML's, except for surrogate pairs and one control character.
    return json.dumps(json.loads(to_json(value)), ensure_ascii=False).replace("\x7f", "\\u007f")


class Rig(Immutable):
    """A control rig. Its joint names are checked against a character only when it is used."""

    def __init__(self, controls: Iterable[Control]) -> None:
        lines = ["format = 1"]
        for control in controls:
            lines.append(f"[controls.{_toml(control.name)}]")
            values = ((field.name, getattr(control, field.name)) for field in fields(Control)[1:])
            lines += [f"{key} = {_toml(value)}" for key, value in values if value is not None]
        self._own(_rig_new("\n".join(lines)))

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """From a rig file."""
        return cls._adopt(_rig_read(path))

    @classmethod
    def generate(cls, character: Character) -> Self:
        """A root, the hips, an FK control for each body joint, and an IK control and a pole for each limb."""
        return cls._adopt(_rig_generate(character))

    @functools.cached_property
    def controls(self) -> tuple[Control, ...]:
        """In the order given."""
        return tuple(Control(**control) for control in _rig_describe(self))

    @property
    def text(self) -> str:
        """Its rig file, for a RigBake node's `rig`."""
        return str(_rig_text(self))

    def place(self, clip: Clip) -> FloatArray:
        """Frames x controls x 7 floats: each control in world space, for a host that works out its own channels."""
        floats = zeros(clip.frame_count * len(self.controls) * TRANSFORM)
        _rig_place(self, clip, floats, len(floats))
        return floats


@dataclass(frozen=True)
class Curve:
    """The keys of one property. `values` has `width` numbers for each of `frames`.

    A location is in metres. A rotation is a quaternion's x, y, z, w, or degrees about X, Y and Z whatever their
    order. `ik` is 0 while a limb is in FK, and 1 while it is in IK. Frames count from `Take.start`.

    A smooth curve has `slopes`: the change a frame of each value. With none, straight lines join the keys.
    """

    control: str
    channel: Literal["location", "rotation", "ik"]
    width: int
    frames: FloatArray
    values: FloatArray
    slopes: FloatArray | None = None


class Saved(NamedTuple):
    """A take in a folder. `is_new` is true only for one that the call has just written."""

    path: Path
    id: str
    name: str
    source: str
    active: bool
    is_new: bool = False


def _saved(entry: Any) -> Saved:
    return Saved(**{**entry, "path": Path(entry["path"])})


class Take(Immutable):
    """One bake, in memory. It holds its rig."""

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """From a take file, with the user's edits."""
        return cls._adopt(_read(path))

    @functools.cached_property
    def _description(self) -> Any:
        return _describe(self)

    @property
    def id(self) -> str:
        """Its identity, which survives renaming and editing. Saving gives the file one of its own."""
        return str(self._description["id"])

    @property
    def name(self) -> str:
        """The user's to change."""
        return str(self._description["name"])

    @property
    def source(self) -> str:
        """The hash of the clip, rig and tolerance. Two takes that share it are duplicates."""
        return str(self._description["source"])

    @property
    def active(self) -> bool:
        """False for every new take."""
        return bool(self._description["active"])

    @property
    def fps(self) -> float:
        """Frames a second."""
        return float(self._description["fps"])

    @property
    def start(self) -> int:
        """The frame of the shot at which its frame 0 belongs."""
        return int(self._description["start"])

    @property
    def frame_count(self) -> int:
        """Its length."""
        return int(self._description["frames"])

    @property
    def warnings(self) -> list[str]:
        """What the rig could not follow, when it was baked."""
        return list(self._description["warnings"])

    @functools.cached_property
    def rig(self) -> Rig:
        """Its controls."""
        return Rig._adopt(_rig(self))

    def curves(self) -> list[Curve]:
        """Every curve that has keys. One that never changes has a single key."""
        listed = self._description["curves"]
        floats = zeros(sum(curve["keys"] * (1 + curve["width"]) for curve in listed))
        _keys(self, floats, len(floats))
        slopes = zeros(sum(curve["slopes"] * curve["width"] for curve in listed))
        _slopes(self, slopes, len(slopes))
        curves, end, sloped = [], 0, 0
        for curve in listed:
            start, middle, end = end, end + curve["keys"], end + curve["keys"] * (1 + curve["width"])
            frames, values = floats[start:middle], floats[middle:end]
            own = slopes[sloped : (sloped := sloped + curve["slopes"] * curve["width"])]
            curves.append(Curve(curve["control"], curve["channel"], curve["width"], frames, values, own or None))
        return curves

    def play(self, character: Character, limbs: Limbs = "keyed") -> Clip:
        """The rig run forwards, on the character that the take was baked for."""
        if limbs not in ("keyed", "fk", "ik"):
            raise ArgumentError(f"`limbs` must be 'keyed', 'fk' or 'ik', not {limbs!r}")
        return Clip._adopt(_play(self, character, ("keyed", "fk", "ik").index(limbs)))

    def save(self, folder: StrPath) -> Saved:
        """Adds a new, inactive file, unless the folder has a take of the same source. No file is ever replaced."""
        return _saved(_save(self, folder))


def bake(
    clip: Clip,
    rig: Rig | None = None,
    *,
    tolerance: float | None = None,
    smooth: bool = False,
    name: str | None = None,
    start: int = 0,
) -> Take:
    """Solves a clip backwards onto `rig`, or a generated one. Joints stay within `tolerance` metres of the clip's.

    That is 0.001 by default. With `smooth` it is 0.005 but for planted feet, and the curves have few keys, with slopes.
    """
    solve, usual = (_bake_smooth, 0.005) if smooth else (_bake, 0.001)
    return Take._adopt(solve(clip, rig, usual if tolerance is None else tolerance, name, start))


def ease_pose(clip: Clip, frame: int, pose: Clip, frames: float) -> Clip:
    """The clip with `pose`'s first frame at `frame`, eased in and out over `frames` on each side. Planted feet stay."""
    return Clip._adopt(_ease_pose(clip, frame, pose, frames))


def unique_beats(clip: Clip) -> list[int]:
    """The indices into `clip.beats` that are worth baking: a repeated beat comes once."""
    return list(_unique_beats(clip))


def bake_graph(graph: Graph, node: str | None = None) -> list[Saved]:
    """What `kinegraph bake` does: bakes the results that exist, for all beats or one, and never generates.

    Raises `RefusedError` when there is no result yet, a generation is running, or the folder is read-only.
    """
    return [_saved(entry) for entry in _bake_graph(graph, node)]


def list_takes(folder: StrPath) -> list[Saved]:
    """The takes in a folder. Files that are not takes are left out."""
    return [_saved(entry) for entry in _list(folder)]


def relabel(path: StrPath, *, name: str | None = None, active: bool | None = None) -> None:
    """Renames, activates or deactivates a take on disk. Its identity and its keys stay."""
    _relabel(path, name, -1 if active is None else int(active))
