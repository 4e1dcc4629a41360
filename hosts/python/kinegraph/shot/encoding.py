"""A shot as the JSON of `kg_shot_read` and `kg_shot_write`."""

import os
from dataclasses import is_dataclass
from typing import Any

from .._library import Handle
from .parts import Beat, Custom, Existing, Guide, PathGuide, PoseGuide, ReachGuide, Tweak

_GUIDES: dict[str, type[PathGuide | ReachGuide | PoseGuide]] = {
    "path": PathGuide,
    "reach": ReachGuide,
    "pose": PoseGuide,
}
_TAGS = {kind: tag for tag, kind in _GUIDES.items()}
# What writing fills in.
_NAMES = ("id", "seed", "locked", "result", "check_node", "character_node")


def encode(part: Any) -> Any:
    if isinstance(part, Existing):
        return {"node": part.node}
    if isinstance(part, list | tuple):
        return [encode(item) for item in part]
    if not is_dataclass(part):
        return part
    fields = {key: _source(it) if key in ("clip", "character") else encode(it) for key, it in vars(part).items()}
    if "props" in fields:
        fields["props"] = {name: _source(prop) for name, prop in fields["props"].items()}
    return {_TAGS[type(part)]: fields} if isinstance(part, PathGuide | ReachGuide | PoseGuide) else fields


def _source(value: Any) -> Any:
    if isinstance(value, Handle):
        return {"value": value._number}
    return {"path": value} if isinstance(value, str | os.PathLike) else encode(value)


def decode_shot(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {
        "beats": [_beat(beat) for beat in fields["beats"]],
        "character": _existing(fields["character"]),
        "tweaks": [Tweak(**tweak) for tweak in fields["tweaks"]],
        "custom": [Custom(**custom) for custom in fields["custom"]],
        "props": {name: _existing(prop) for name, prop in fields["props"].items()},
    }


def _existing(source: dict[str, str] | None) -> Existing | None:
    return Existing(source["node"]) if source else None


def _beat(fields: dict[str, Any]) -> Beat:
    beat = Beat(**fields)
    beat.clip = _existing(fields["clip"])
    beat.guides = [_guide(*next(iter(guide.items()))) for guide in fields["guides"]]
    beat.tweaks = [Tweak(**tweak) for tweak in fields["tweaks"]]
    return beat


def _guide(tag: str, fields: Any) -> Guide:
    if tag == "node":
        return Existing(fields)
    return _GUIDES[tag](**fields | ({"clip": _existing(fields["clip"])} if tag == "pose" else {}))


def take_names(part: Any, written: dict[str, Any]) -> None:
    """Copies what writing filled in to the caller's own objects."""
    if isinstance(part, Existing):
        return
    fields = written[_TAGS[type(part)]] if type(part) in _TAGS else written
    vars(part).update({key: fields[key] for key in _NAMES if key in fields})
    for key in ("beats", "guides", "tweaks", "custom"):
        for item, its_fields in zip(getattr(part, key, None) or (), fields.get(key) or (), strict=True):
            take_names(item, its_fields)
