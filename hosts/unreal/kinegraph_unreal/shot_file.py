"""What ties a shot to Unreal's assets and actors: `Kinegraph/NAME/unreal.json` in the project, beside its graph."""

import itertools
import json
import os
import re
from dataclasses import asdict, dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any, Self

from . import editor
from .records import Refused

FORMAT = 1
LONGEST_NAME = 40
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass
class Block:
    """A beat's keys in the full sequence. `last` is also the next beat's first. `digest` is of its motion."""

    beat: str
    label: str
    first: int
    last: int
    digest: str


@dataclass
class Take:
    path: str
    digest: str
    rig: str


@dataclass
class Pin:
    """A captured pose that waits for the next generation: each bone's local transform, in Unreal's space."""

    beat: str
    at: float
    pose: dict[str, list[list[float]]]


@dataclass
class ShotFile:
    name: str
    mesh: str
    folder: str = "/Game/Kinegraph"
    # A graph file that is only run. Otherwise the shot has its own.
    source: str = ""
    fps: int = 30
    root_motion: str = "world"
    # The actor whose place is the origin, unless there is a binding.
    actor: str = ""
    sequence: str = ""
    binding: str = ""
    # Whether the sequence's marked frames are the beats.
    marked: bool = False
    start: float = 0.0
    auto_bake: bool = True
    # Whether a take keeps a key on every frame.
    exact_takes: bool = False
    rig: str = ""
    # By node: the actor that a prop, path or reach comes from, and the length of a supplied clip.
    actors: dict[str, str] = field(default_factory=dict)
    clip_seconds: dict[str, float] = field(default_factory=dict)
    # By node: the translation, rotation and scale of a prop before the shot's track moved it.
    prop_homes: dict[str, list[list[float]]] = field(default_factory=dict)
    # By part: the asset that was written for it.
    assets: dict[str, str] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    takes: list[Take] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)

    @property
    def path(self) -> Path:
        return _path(self.name)

    @property
    def graph_path(self) -> Path:
        return editor.project_folder() / self.source if self.source else self.path.with_name("shot.toml")

    @classmethod
    def load(cls, name: str) -> Self:
        path = _path(name)
        stored = read_json(path)
        try:
            lists = {"blocks": Block, "takes": Take, "pins": Pin}
            stored |= {key: [kind(**item) for item in stored.get(key, [])] for key, kind in lists.items()}
            loaded = cls(name, **stored)
            for key, example in vars(cls(name, "")).items():
                if not isinstance(getattr(loaded, key), (int, float) if key == "start" else type(example)):
                    raise TypeError(f"`{key}` has the wrong type")
            if (
                loaded.fps not in (30, 60)
                or loaded.root_motion not in ("world", "in-place")
                or not isfinite(loaded.start)
            ):
                raise TypeError("`fps` must be 30 or 60, `root_motion` world or in-place, and `start` a number")
        except TypeError as error:
            raise Refused(f"{path} is damaged: {error}. Restore it from version control.") from None
        return loaded

    def save(self) -> None:
        write_json(self.path, {key: value for key, value in asdict(self).items() if key != "name"})


def read_json(path: Path) -> dict[str, Any]:
    """One of our files, less its format number."""
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}. Restore it from version control.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is damaged: {error}. Restore it from version control.") from None
    if not isinstance(stored, dict) or not isinstance(version := stored.pop("format", None), int):
        raise Refused(f"{path} has no `format`, so it is not Kinegraph's. Move it away.")
    if version > FORMAT:
        raise Refused(f"{path} has format {version}, and this plugin reads up to {FORMAT}. Update the plugin.")
    return stored


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False) + "\n"
    partial = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # One that came with the project may be a link to another file.
        partial.unlink(missing_ok=True)
        with partial.open("x", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}. Check it out, or make it writable.") from None


def _path(name: str) -> Path:
    return editor.project_folder() / "Kinegraph" / name / "unreal.json"


def names() -> list[str]:
    return sorted(path.parent.name for path in (editor.project_folder() / "Kinegraph").glob("*/unreal.json"))


def every_shot() -> list[ShotFile]:
    """One that cannot be read does not stop work on the others."""
    shots = []
    for name in names():
        try:
            shots.append(ShotFile.load(name))
        except Refused as error:
            editor.log_warning(str(error))
    return shots


def plain_name(text: str) -> str:
    """Safe as the name of an asset and of a folder."""
    name = re.sub(r"\W+", "_", text)[:LONGEST_NAME].strip("_") or "Shot"
    return name + "_" if _WINDOWS_DEVICES.fullmatch(name) else name


def free_name(text: str) -> str:
    taken = {path.name.casefold() for path in (editor.project_folder() / "Kinegraph").glob("*")}
    name = plain_name(text)
    numbered = (f"{name[: LONGEST_NAME - 4]}_{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each.casefold() not in taken)
