"""Control Rig. None stands for Unreal's FK rig."""

import unreal

from .common import Animation, Binding, Component, LevelSequence, Mesh, Rig, Section, editor_world

_Rigs = unreal.ControlRigSequencerLibrary
# Centimetres or degrees by which Unreal may move a channel when it drops keys. Errors add up along an FK leg.
_TOLERANCE = 0.05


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
    """Keys the rig so that the animation's frame n is on frame n. Frames count at the animation's target rate.

    Older versions key all of it, not only the range.
    """
    if hasattr(unreal.ControlRigSequencerLibrary, "load_anim_sequence_into_control_rig_section_with_range"):
        start, end = unreal.FrameNumber(first), unreal.FrameNumber(last)
        load_range = _Rigs.load_anim_sequence_into_control_rig_section_with_range
        return load_range(section, animation, component, start, True, start, end, key_reduce=True, tolerance=_TOLERANCE)
    load = _Rigs.load_anim_sequence_into_control_rig_section
    return load(section, animation, component, unreal.FrameNumber(0), key_reduce=True, tolerance=_TOLERANCE)


def has_keys(section: Section) -> bool:
    numeric = (unreal.MovieSceneScriptingFloatChannel, unreal.MovieSceneScriptingDoubleChannel)
    return any(isinstance(channel, numeric) and channel.get_num_keys() > 0 for channel in section.get_all_channels())
