"""Turns the key on every frame that Unreal's Backwards Solve leaves into curves that an animator can edit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kinegraph import KeyedControl, SmoothKey, smooth_keys

from . import editor, space
from .body import Body
from .records import Key

_CHANNEL = re.compile(r"(.+)\.(Location|Rotation)\.([XYZ])(?:_\d+)?")
_FK_SUFFIX = "_CONTROL"
# Unreal's roll and pitch turn the other way from the engine's angles about X and Y.
_TURNS = (-1.0, -1.0, 1.0)
# Nothing says what a custom rig's control moves, so each is taken to reach these metres.
_UNKNOWN_REACH = 1.0
# A weight, a scale or any other lone number counts as a location of these metres a unit.
_LONE_NUMBER = 0.5


@dataclass
class _Control:
    """`channels` are by their place in a key: location, then rotation. `units` turn them into the engine's."""

    units: Sequence[float] = (0.01, 0.01, 0.01, *_TURNS)
    channels: dict[int, editor.Channel] = field(default_factory=dict)

    def keys(self, dense: Mapping[editor.Channel, Mapping[int, float]], frames: range) -> list[list[float]]:
        columns = [[0.0] * len(frames)] * len(self.units)
        for place, channel in self.channels.items():
            held = dense[channel][min(dense[channel])]
            columns[place] = [(held := dense[channel].get(frame, held)) * self.units[place] for frame in frames]
        return [list(key) for key in zip(*columns, strict=True)]

    def write(self, take: editor.LevelSequence, curves: Sequence[Sequence[SmoothKey]], first: int) -> None:
        for place, channel in self.channels.items():
            (kind, axis), unit = divmod(place, 3), self.units[place]
            keys = [Key(first + it.frame, it.values[axis] / unit, it.slopes[axis] / unit) for it in curves[kind]]
            editor.write_curve(take, channel, keys)


def smooth(take: editor.LevelSequence, section: editor.Section, body: Body) -> None:
    """On the FK rig, joints stay within 5 mm and planted feet within 1 mm. On any other, each control does."""
    channels = editor.keyed_channels(section)
    dense = {channel: editor.read_keys(channel) for _, channel in channels}
    frames = range(min(map(min, dense.values())), max(map(max, dense.values())) + 1)
    named = _controls(channels)
    bones = [named.pop(bone.name + _FK_SUFFIX, _Control()) for bone in body.bones]
    feet = {name for role, name in body.character.roles.items() if role.endswith(("_foot", "_toes"))}
    keyed = []
    for control, bone, (rest, scale) in zip(bones, body.bones, body.rigid_rest(), strict=True):
        control.units = (*(0.01 * (part or 1.0) for part in scale), *_TURNS)
        offset = (*space.times(rest.translation, (0.01, 0.01, 0.01)), *rest.rotation)
        keyed.append(KeyedControl(control.keys(dense, frames), bone.parent, offset, plants=bone.name in feet))
    for control in named.values():
        keyed.append(KeyedControl(control.keys(dense, frames), reach=_UNKNOWN_REACH, plants=len(control.channels) > 1))
    for control, curves in zip([*bones, *named.values()], smooth_keys(keyed), strict=True):
        control.write(take, curves, frames.start)


def _controls(channels: Sequence[tuple[str, editor.Channel]]) -> dict[str, _Control]:
    controls: dict[str, _Control] = {}
    for number, (name, channel) in enumerate(channels):
        if found := _CHANNEL.fullmatch(name):
            place = 3 * (found[2] == "Rotation") + "XYZ".index(found[3])
            controls.setdefault(found[1], _Control()).channels[place] = channel
        else:
            controls[f"{name} {number}"] = _Control((_LONE_NUMBER,) * 6, {0: channel})
    return controls
