"""Level Sequences, with their playhead, marks and bindings. Times are in seconds."""

from fractions import Fraction

import unreal

from .assets import create_asset
from .common import Actor, Binding, Component, LevelSequence, Object, to_rate

_Sequencer = unreal.LevelSequenceEditorBlueprintLibrary


def create_sequence(path: str, fps: int, end_frame: int) -> LevelSequence:
    sequence = create_asset(path, unreal.LevelSequence, unreal.LevelSequenceFactoryNew())
    sequence.set_display_rate(unreal.FrameRate(fps, 1))
    sequence.set_playback_end(end_frame)
    sequence.set_playback_start(0)
    return sequence


def open_sequence() -> LevelSequence | None:
    """The one being edited, which may be a shot inside the one that was opened."""
    return _Sequencer.get_focused_level_sequence()


def root_sequence() -> LevelSequence | None:
    return _Sequencer.get_current_level_sequence()


def show_sequence(sequence: LevelSequence) -> bool:
    return _Sequencer.open_level_sequence(sequence)


def close_sequence() -> None:
    _Sequencer.close_level_sequence()


def refresh_sequencer() -> None:
    _Sequencer.refresh_current_level_sequence()


def is_read_only(sequence: LevelSequence) -> bool:
    return sequence.is_read_only() or (sequence == root_sequence() and _Sequencer.is_level_sequence_locked())


def display_rate(sequence: LevelSequence) -> Fraction:
    return to_rate(sequence.get_display_rate())


def playback_start(sequence: LevelSequence) -> float:
    return float(sequence.get_playback_start() / display_rate(sequence))


def set_playback_start(sequence: LevelSequence, frame: int) -> None:
    sequence.set_playback_start(frame)


def playback_end(sequence: LevelSequence) -> float:
    return float(sequence.get_playback_end() / display_rate(sequence))


def playhead() -> int:
    """In display frames of the root sequence."""
    if hasattr(unreal.LevelSequenceEditorBlueprintLibrary, "get_global_position"):
        return _Sequencer.get_global_position().frame.frame_number.value
    return _Sequencer.get_current_time()


def local_playhead() -> int:
    """In display frames of the sequence being edited."""
    if hasattr(unreal.LevelSequenceEditorBlueprintLibrary, "get_local_position"):
        return _Sequencer.get_local_position().frame.frame_number.value
    return _Sequencer.get_current_local_time()


def move_playhead(frame: int) -> None:
    if hasattr(unreal.LevelSequenceEditorBlueprintLibrary, "set_global_position"):
        time, jump = unreal.FrameTime(unreal.FrameNumber(frame)), unreal.UpdatePositionMethod.JUMP
        _Sequencer.set_global_position(unreal.MovieSceneSequencePlaybackParams(frame=time, update_method=jump))
    else:
        _Sequencer.set_current_time(frame)


def read_marks(sequence: LevelSequence) -> list[tuple[float, str]]:
    if hasattr(unreal.MovieSceneSequence, "get_marked_frames_from_sequence"):
        marks = sequence.get_marked_frames_from_sequence(unreal.MovieSceneTimeUnit.TICK_RESOLUTION)
    else:
        marks = sequence.get_marked_frames()
    return sorted(
        (float(mark.frame_number.value / to_rate(sequence.get_tick_resolution())), mark.label) for mark in marks
    )


def to_ticks(sequence: LevelSequence, seconds: float) -> unreal.FrameNumber:
    return unreal.FrameNumber(round(seconds * to_rate(sequence.get_tick_resolution())))


def add_mark(sequence: LevelSequence, seconds: float, label: str) -> None:
    mark = unreal.MovieSceneMarkedFrame(to_ticks(sequence, seconds), label)
    if hasattr(unreal.MovieSceneSequence, "add_marked_frame_to_sequence"):
        sequence.add_marked_frame_to_sequence(mark, unreal.MovieSceneTimeUnit.TICK_RESOLUTION)
    else:
        sequence.add_marked_frame(mark)


def bindings(sequence: LevelSequence) -> list[Binding]:
    return list(sequence.get_bindings())


def selected_bindings() -> list[Binding]:
    return list(_Sequencer.get_selected_bindings())


def binding_id(binding: Binding) -> str:
    return binding.binding_id.to_string()


def binding_name(binding: Binding) -> str:
    return str(binding.get_display_name())


def parent_binding(binding: Binding) -> Binding | None:
    parent = binding.get_parent()
    return parent if parent.is_valid() else None


def is_spawnable(binding: Binding) -> bool:
    return bool(binding.get_object_template())


def bound_objects(binding: Binding) -> list[Object]:
    """The binding's sequence must be the one being edited."""
    return list(_Sequencer.get_bound_objects(binding.sequence.get_binding_id(binding)))


def bind(sequence: LevelSequence, thing: Actor | Component) -> Binding:
    sequence.modify()
    return sequence.add_possessable(thing)
