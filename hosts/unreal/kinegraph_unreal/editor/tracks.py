"""The tracks and sections of a Level Sequence. Times are in seconds."""

from collections.abc import Sequence

import unreal

from ..records import Span
from .common import Animation, Binding, LevelSequence, Object, Section, Track, to_rate
from .sequencer import to_ticks


def animation_tracks(binding: Binding) -> list[Track]:
    return list(binding.find_tracks_by_type(unreal.MovieSceneSkeletalAnimationTrack))


def rig_tracks(binding: Binding) -> list[Track]:
    return list(binding.find_tracks_by_type(unreal.MovieSceneControlRigParameterTrack))


def transform_tracks(binding: Binding) -> list[Track]:
    return list(binding.find_tracks_by_type(unreal.MovieScene3DTransformTrack))


def remove_track(binding: Binding, track: Track) -> None:
    binding.remove_track(track)


def add_transform_track(
    sequence: LevelSequence, binding: Binding, name: str, times: Sequence[float], rows: Sequence[Sequence[float]]
) -> None:
    """Each row has a location, a roll, a pitch and a yaw, and a scale."""
    track = binding.add_track(unreal.MovieScene3DTransformTrack)
    track.set_display_name(name)
    section = track.add_section()
    section.set_start_frame_bounded(False)
    section.set_end_frame_bounded(False)
    unit, linear = unreal.MovieSceneTimeUnit.TICK_RESOLUTION, unreal.MovieSceneKeyInterpolation.LINEAR
    for channel, values in zip(section.get_all_channels(), zip(*rows, strict=True), strict=False):
        for time, value in zip(times, values, strict=True):
            unreal.MovieSceneScriptingDoubleChannel.cast(channel).add_key(
                to_ticks(sequence, time), value, 0.0, unit, linear
            )


def sub_tracks(sequence: LevelSequence) -> list[Track]:
    return list(sequence.find_tracks_by_exact_type(unreal.MovieSceneSubTrack))


def add_animation_track(binding: Binding, name: str) -> Track:
    track = binding.add_track(unreal.MovieSceneSkeletalAnimationTrack)
    track.set_display_name(name)
    return track


def add_sub_track(sequence: LevelSequence, name: str) -> Track:
    track = sequence.add_track(unreal.MovieSceneSubTrack)
    track.set_display_name(name)
    return track


def track_name(track: Track) -> str:
    return str(track.get_display_name())


def sections(track: Track) -> list[Section]:
    return list(track.get_sections())


def is_active(section: Section) -> bool:
    return section.is_active()


def set_active(section: Section, active: bool) -> None:
    section.modify()
    section.set_is_active(active)


def is_locked(section: Section) -> bool:
    return section.is_locked()


def overlaps(section: Section, start: float, end: float) -> bool:
    starts_after = section.has_start_frame() and section.get_start_frame_seconds() >= end
    return not starts_after and not (section.has_end_frame() and section.get_end_frame_seconds() <= start)


def played_by(section: Section) -> Object | None:
    if isinstance(section, unreal.MovieSceneSkeletalAnimationSection):
        return section.params.animation
    return section.get_sequence() if isinstance(section, unreal.MovieSceneSubSection) else None


def span_of(sequence: LevelSequence, section: Section) -> Span:
    offset = unreal.MovieSceneSkeletalAnimationSection.cast(section).params.start_frame_offset.value
    seconds = float(offset / to_rate(sequence.get_tick_resolution()))
    return Span(section.get_start_frame_seconds(), section.get_end_frame_seconds(), seconds)


def remove_section(track: Track, section: Section) -> None:
    track.modify()
    track.remove_section(section)


def add_animation_section(sequence: LevelSequence, track: Track, animation: Animation, span: Span, hold: bool) -> None:
    """With `hold`, the last pose stays after the section ends."""
    track.modify()
    section = unreal.MovieSceneSkeletalAnimationSection.cast(track.add_section())
    section.set_range_seconds(span.start, span.end)
    params = section.params
    params.animation = animation
    params.start_frame_offset = to_ticks(sequence, span.offset)
    # Otherwise an Animation Blueprint with no slot hides the clip.
    params.force_custom_mode = True
    section.params = params
    if hold:
        section.set_completion_mode(unreal.MovieSceneCompletionMode.KEEP_STATE)


def add_inactive_sub_section(track: Track, inner: LevelSequence, span: Span) -> None:
    track.modify()
    row = max((section.get_row_index() + 1 for section in track.get_sections()), default=0)
    section = unreal.MovieSceneSubSection.cast(track.add_section())
    section.set_is_active(False)
    section.set_row_index(row)
    section.set_sequence(inner)
    section.set_range_seconds(span.start, span.end)
