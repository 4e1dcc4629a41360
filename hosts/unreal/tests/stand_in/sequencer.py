"""Level Sequences. As in the editor, a script's edits are not refused on a read-only sequence."""

import uuid
from fractions import Fraction

from .state import state
from .strict import model, unreal

TICKS = 24000


@model
class LevelSequenceFactoryNew:
    def _make(self):
        return unreal.LevelSequence()


@model
class MovieSceneSequence:
    def _setup(self):
        self._rate, self._start, self._end, self._read_only = Fraction(30), 0, 5 * TICKS, False
        self._marks, self._bindings, self._tracks = [], [], []

    def _ticks(self, frame, time_unit=None):
        return frame if time_unit is unreal.MovieSceneTimeUnit.TICK_RESOLUTION else round(frame * TICKS / self._rate)

    def is_read_only(self):
        return self._read_only

    def get_display_rate(self):
        return unreal.FrameRate(self._rate.numerator, self._rate.denominator)

    def set_display_rate(self, display_rate):
        self._rate = Fraction(display_rate.numerator, display_rate.denominator)

    def get_tick_resolution(self):
        return unreal.FrameRate(TICKS, 1)

    def set_playback_start(self, start_frame):
        self._start = self._ticks(start_frame)

    def set_playback_end(self, end_frame):
        self._end = self._ticks(end_frame)

    def get_playback_start(self):
        return int(self._start * self._rate / TICKS)

    def get_playback_end(self):
        return int(self._end * self._rate / TICKS)

    def _marked(self, scale):
        return [unreal.MovieSceneMarkedFrame(unreal.FrameNumber(int(at * scale)), label) for at, label in self._marks]

    def get_marked_frames_from_sequence(self, time_unit):
        return self._marked(1 if time_unit is unreal.MovieSceneTimeUnit.TICK_RESOLUTION else self._rate / TICKS)

    def get_marked_frames(self):
        return self._marked(1)

    def add_marked_frame_to_sequence(self, marked_frame, time_unit):
        self._marks.append((self._ticks(marked_frame.frame_number.value, time_unit), marked_frame.label))
        return len(self._marks) - 1

    def add_marked_frame(self, marked_frame):
        self._marks.append((marked_frame.frame_number.value, marked_frame.label))
        return len(self._marks) - 1

    def get_bindings(self):
        return self._bindings

    def get_binding_id(self, binding):
        identity = unreal.MovieSceneObjectBindingID()
        identity._binding = binding
        return identity

    def add_possessable(self, object_to_possess):
        if existing := next((each for each in self._bindings if each._object is object_to_possess), None):
            return existing
        is_actor = isinstance(object_to_possess, unreal.Actor)
        parent = None if is_actor else self.add_possessable(object_to_possess._owner)
        guid = unreal.Guid()
        guid._text = uuid.uuid4().hex.upper()
        binding = unreal.MovieSceneBindingProxy(guid, self)
        binding._object, binding._parent, binding._tracks, binding._template = object_to_possess, parent, [], []
        self._bindings.append(binding)
        return binding

    def add_track(self, track_type):
        self._tracks.append(track_type())
        return self._tracks[-1]

    def find_tracks_by_exact_type(self, track_type):
        return [track for track in self._tracks if type(track) is track_type]


@model
class Guid:
    def to_string(self):
        return self._text


@model
class MovieSceneBindingProxy:
    def _component(self):
        """What its animation drives. On an actor, that is the first skeletal mesh."""
        candidates = getattr(self._object, "_components", [self._object])
        return next((each for each in candidates if isinstance(each, unreal.SkeletalMeshComponent)), None)

    def is_valid(self):
        return hasattr(self, "_object")

    def get_parent(self):
        return self._parent or unreal.MovieSceneBindingProxy()

    def get_display_name(self):
        return getattr(self._object, "_label", None) or self._object.get_name()

    def get_object_template(self):
        return next(iter(self._template), None)

    def add_track(self, track_type):
        self._tracks.append(track_type())
        return self._tracks[-1]

    def remove_track(self, track_to_remove):
        self._tracks.remove(track_to_remove)

    def find_tracks_by_type(self, track_type):
        return [track for track in self._tracks if isinstance(track, track_type)]


@model
class MovieSceneTrack:
    def _setup(self):
        self._sections, self._name = [], type(self).__name__

    def set_display_name(self, name):
        self._name = str(name)

    def get_display_name(self):
        return self._name

    def get_sections(self):
        return self._sections

    def add_section(self):
        self._sections.append(getattr(unreal, type(self).__name__.replace("Track", "Section"))())
        return self._sections[-1]

    def remove_section(self, section):
        self._sections.remove(section)


@model
class MovieSceneSection:
    def _setup(self):
        self._start, self._end, self._row, self._active, self._locked, self._keeps = 0, 0, 0, True, False, False
        self._params, self._inner, self._controls = unreal.MovieSceneSkeletalAnimationParams(), None, {}
        self._evaluations_needed = 0

    def set_range_seconds(self, start_time, end_time):
        if start_time > end_time:
            state.errors.append("Invalid range specified")
        self._start, self._end = round(start_time * TICKS), round(end_time * TICKS)

    def has_start_frame(self):
        return not isinstance(self, unreal.MovieSceneControlRigParameterSection)

    def has_end_frame(self):
        return self.has_start_frame()

    def get_start_frame_seconds(self):
        return self._start / TICKS

    def get_end_frame_seconds(self):
        return self._end / TICKS

    def set_start_frame_bounded(self, is_bounded):
        self._start = self._start if is_bounded else -(2**31)

    def set_end_frame_bounded(self, is_bounded):
        self._end = self._end if is_bounded else 2**31

    def set_is_active(self, is_active):
        self._active = is_active

    def is_active(self):
        return self._active

    def is_locked(self):
        return self._locked

    def set_row_index(self, new_row_index):
        self._row = new_row_index

    def get_row_index(self):
        return self._row

    def set_completion_mode(self, completion_mode):
        self._keeps = completion_mode is unreal.MovieSceneCompletionMode.KEEP_STATE


@model
class MovieScene3DTransformSection:
    def get_all_channels(self):
        """Location, rotation, scale, and last a weight."""
        if not hasattr(self, "_channels"):
            self._channels = [unreal.MovieSceneScriptingDoubleChannel() for _ in range(9)]
        return [*self._channels, unreal.MovieSceneScriptingFloatChannel()]


@model
class MovieSceneScriptingDoubleChannel:
    def _setup(self):
        self._keys = {}

    def add_key(self, time, new_value, sub_frame, time_unit, interpolation):
        assert time_unit is unreal.MovieSceneTimeUnit.TICK_RESOLUTION
        self._keys[time.value] = new_value
        return unreal.MovieSceneScriptingDoubleKey()


@model
class MovieSceneSubSection:
    def set_sequence(self, sequence):
        self._inner = sequence

    def get_sequence(self):
        return self._inner


def position(frame):
    return unreal.MovieSceneSequencePlaybackParams(frame=unreal.FrameTime(unreal.FrameNumber(frame)))


@model
class LevelSequenceEditorBlueprintLibrary:
    def get_current_level_sequence(cls):
        return state.opened

    def get_focused_level_sequence(cls):
        return state.focused or state.opened

    def open_level_sequence(cls, level_sequence):
        if level_sequence is not state.opened:
            state.opened, state.focused, state.playhead, state.selected_bindings = level_sequence, None, 0, []
        return True

    def close_level_sequence(cls):
        state.opened, state.focused, state.selected_bindings = None, None, []

    def refresh_current_level_sequence(cls):
        pass

    def is_level_sequence_locked(cls):
        return state.sequencer_locked

    def get_selected_bindings(cls):
        return state.selected_bindings

    def get_bound_objects(cls, object_binding):
        binding = object_binding._binding
        return [binding._object] if binding.sequence is (state.focused or state.opened) else []

    def get_global_position(cls, time_unit):
        return position(state.playhead)

    def get_local_position(cls, time_unit):
        return position(state.playhead)

    def set_global_position(cls, playback_params, time_unit):
        state.playhead = playback_params.frame.frame_number.value

    def get_current_time(cls):
        return state.playhead

    def get_current_local_time(cls):
        return state.playhead

    def set_current_time(cls, new_frame):
        state.playhead = new_frame
