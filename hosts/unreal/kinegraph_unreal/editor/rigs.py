"""Control Rig. None stands for Unreal's FK rig."""

from collections.abc import Sequence

import unreal

from ..records import Key
from .common import Animation, Binding, Channel, Component, LevelSequence, Mesh, Rig, Section, editor_world, to_rate

_Rigs = unreal.ControlRigSequencerLibrary


def default_rig(mesh: Mesh) -> Rig | None:
    rig = mesh.default_animating_rig
    return rig if isinstance(rig, unreal.ControlRigBlueprint) else None


def solves_backwards(rig: Rig | None) -> bool:
    if rig is None:
        return True
    instance = rig.create_control_rig()
    return bool(instance) and instance.supports_backwards_solve()


def add_rig_section(take: LevelSequence, binding: Binding, rig: Rig | None) -> Section | None:
    """Only for a binding with no rig track: Unreal would hand back one that is there."""
    rig_class = rig.generated_class() if rig else unreal.FKControlRig.static_class()
    track = _Rigs.find_or_create_control_rig_track(editor_world(), take, rig_class, binding)
    return next(iter(track.get_sections()), None) if track else None


def solve_backwards(section: Section, animation: Animation, component: Component, first: int, last: int) -> bool:
    """Keys the rig on every frame, with the animation's frame n on frame n.

    Frames count at the animation's target rate. Older versions key all of it, not only the range.
    """
    if hasattr(unreal.ControlRigSequencerLibrary, "load_anim_sequence_into_control_rig_section_with_range"):
        start, end = unreal.FrameNumber(first), unreal.FrameNumber(last)
        load_range = _Rigs.load_anim_sequence_into_control_rig_section_with_range
        return load_range(section, animation, component, start, True, start, end, key_reduce=False)
    load = _Rigs.load_anim_sequence_into_control_rig_section
    return load(section, animation, component, unreal.FrameNumber(0), key_reduce=False)


def keyed_channels(section: Section) -> list[tuple[str, Channel]]:
    """Those that hold numbers, each with its name, such as `pelvis_CONTROL.Location.X`."""
    numeric = (it for it in section.get_all_channels() if isinstance(it, unreal.MovieSceneScriptingFloatChannel))
    return [(str(channel.channel_name), channel) for channel in numeric if channel.get_num_keys() > 0]


def read_keys(channel: Channel) -> dict[int, float]:
    """By frame."""
    keys = map(unreal.MovieSceneScriptingFloatKey.cast, channel.get_keys())
    return {round((time := key.get_time()).frame_number.value + time.sub_frame): key.get_value() for key in keys}


def write_curve(take: LevelSequence, channel: Channel, keys: Sequence[Key]) -> None:
    """In place of the channel's keys."""
    for old in reversed(list(channel.get_keys())):
        channel.remove_key(old)
    # Unreal's tangents are the change a tick.
    ticks = float(to_rate(take.get_tick_resolution()) / to_rate(take.get_display_rate()))
    for frame, value, slope in keys:
        key = channel.add_key(unreal.FrameNumber(frame), value, interpolation=unreal.MovieSceneKeyInterpolation.USER)
        key.set_arrive_tangent(slope / ticks)
        key.set_leave_tangent(slope / ticks)
