"""AnimSequences, their controller, and montages."""

from fractions import Fraction

from .level import to_struct
from .state import Crash, state
from .strict import model, model_function, unreal
from .values import blend, single


class DefaultRate(unreal.FrameRate):
    """A struct that is read from an object is a view into it, and follows later changes."""

    _numerator = property(lambda self: state.default_rate.numerator)
    _denominator = property(lambda self: state.default_rate.denominator)


@model
class AnimationSettings:
    def get_editor_property(self, name):
        assert name == "default_frame_rate"
        return object.__new__(DefaultRate)

    def set_editor_property(self, name, value, notify_mode):
        assert name == "default_frame_rate"
        state.default_rate = Fraction(value.numerator, value.denominator)
        state.settings_saved |= notify_mode is not unreal.PropertyAccessChangeNotifyMode.NEVER


@model_function
def get_default_object(type):
    return type()


@model
class PerPlatformFrameRate:
    def get_editor_property(self, name):
        assert name == "default"
        return unreal.FrameRate(self._rate.numerator, self._rate.denominator)


@model
class AnimSequenceFactory:
    def _make(self):
        if state.baked_this_tick:
            raise Crash("an AnimSequence was created in the same tick as a bake")
        animation = unreal.AnimSequence()
        animation._skeleton = self._target_skeleton
        return animation


@model
class AnimMontageFactory:
    def _make(self):
        montage = unreal.AnimMontage()
        # Its segment keeps the length that the animation had.
        montage._source, montage._length = self._source_animation, self._source_animation.get_play_length()
        return montage


@model
class AnimMontage:
    def get_play_length(self):
        return self._length


@model
class AnimSequence:
    def _setup(self):
        self._rate, self._frames, self._brackets, self._writes = state.default_rate, 1, 0, 0
        # The rate that it is compressed at. Nothing changes it afterwards.
        self._platform_target_frame_rate = unreal.PerPlatformFrameRate()
        self._platform_target_frame_rate._rate = state.default_rate
        self._tracks, self._curves, self._notify_tracks = {}, {}, {}
        self._notifies = []
        self._enable_root_motion, self._retarget_source_asset = False, None
        self._controller, self._data_model_interface = unreal.AnimationDataController(), unreal.AnimationDataModel()
        self._controller._of = self._data_model_interface._of = self

    def _pose(self, seconds, bones):
        key = min(max(seconds * self._rate, 0), self._frames)
        before = min(int(key), self._frames - 1)
        tracks = self._tracks
        return {
            name: blend(tracks[name][before], tracks[name][before + 1], key - before) if tracks.get(name) else rest
            for name, (_, rest) in bones.items()
        }

    def _target_rate(self):
        return self._platform_target_frame_rate._rate

    def _compress(self):
        frames = self._frames / self._rate * self._target_rate()
        if frames.denominator != 1:
            raise Crash(f"compression asserts: the length is {float(frames):g} frames at the target rate")

    def _compressed_pose(self, seconds, bones):
        """Keys between the target rate's frames are lost."""
        frame, share = divmod(seconds * self._target_rate(), 1)
        before, after = (self._pose(each / self._target_rate(), bones) for each in (frame, frame + 1))
        return {name: blend(before[name], after[name], share) for name in bones}

    def get_play_length(self):
        return single(self._frames / self._rate)

    def get_retarget_source_asset(self):
        return self._retarget_source_asset

    def set_retarget_source_asset(self, retarget_source_asset):
        self._retarget_source_asset = retarget_source_asset


@model
class AnimationDataController:
    def open_bracket(self, title, should_transact):
        self._of._brackets += 1
        self._of._writes += 1
        self._transacts = should_transact

    def _edit(self, should_transact):
        if not self._of._brackets or should_transact != self._transacts:
            raise Crash("an edit outside a bracket, or with another `should_transact`")
        return self._of

    def close_bracket(self, should_transact):
        self._edit(should_transact)._brackets -= 1
        if not self._of._brackets:
            self._of._compress()

    def set_frame_rate(self, frame_rate, should_transact):
        animation, rate = self._edit(should_transact), Fraction(frame_rate.numerator, frame_rate.denominator)
        ratio = rate / animation._rate
        if 1 not in (ratio.numerator, ratio.denominator):
            state.errors.append(f"Incompatible frame rate {rate}: not a multiple or factor of {animation._rate}")
            return
        animation._rate, animation._frames = rate, max(1, round(animation._frames * ratio))

    def set_number_of_frames(self, new_length_in_frames, should_transact):
        if new_length_in_frames.value < 1:
            state.errors.append("Invalid play length")
            return
        self._edit(should_transact)._frames = new_length_in_frames.value

    def remove_all_bone_tracks(self, should_transact):
        self._edit(should_transact)._tracks = {}

    def add_bone_curve(self, bone_name, should_transact):
        animation = self._edit(should_transact)
        if bone_name in animation._tracks or bone_name not in animation._skeleton._bones:
            return False
        animation._tracks[bone_name] = []
        return True

    def set_bone_track_keys(self, bone_name, positional_keys, rotational_keys, scaling_keys, should_transact):
        animation = self._edit(should_transact)
        if not len(positional_keys) == len(rotational_keys) == len(scaling_keys) > 0:
            return False
        if len(positional_keys) != animation._frames + 1:
            raise Crash(f"{len(positional_keys)} keys for {animation._frames} frames")
        # With no track, it still reports success.
        if bone_name in animation._tracks:
            channels = (positional_keys, rotational_keys, scaling_keys)
            stored = {key: tuple(map(single, vars(key).values())) for keys in channels for key in set(keys)}
            animation._tracks[bone_name] = list(zip(*(map(stored.get, keys) for keys in channels), strict=True))
        return True


@model
class AnimationDataModel:
    def get_frame_rate(self):
        return unreal.FrameRate(self._of._rate.numerator, self._of._rate.denominator)

    def get_number_of_keys(self):
        return self._of._frames + 1

    def get_bone_track_names(self):
        return list(self._of._tracks)


@model
class AnimPoseExtensions:
    def get_anim_pose_at_frame(cls, animation_sequence_base, frame_index, evaluation_options):
        animation, options = animation_sequence_base, evaluation_options
        bones = (options.optional_skeletal_mesh or animation._skeleton)._bones
        pose = unreal.AnimPose()
        pose._bones = animation._pose(frame_index / animation._rate, bones)
        if animation._enable_root_motion and not options.incorporate_root_motion_into_pose:
            root = next(iter(bones))
            pose._bones[root] = bones[root][1]
        return pose

    def get_bone_names(cls, pose):
        return list(pose._bones)

    def get_bone_pose(cls, pose, bone_name, space):
        assert space is unreal.AnimPoseSpaces.LOCAL
        return to_struct(pose._bones[bone_name])


@model
class AnimNotify_PlayMontageNotify:
    def _setup(self):
        self._notify_name = unreal.Name()


@model
class AnimationLibrary:
    def set_root_motion_enabled(cls, animation_sequence, enabled):
        animation_sequence._enable_root_motion = enabled

    def set_root_motion_lock_type(cls, animation_sequence, root_motion_lock_type):
        animation_sequence._root_motion_root_lock = root_motion_lock_type

    def does_curve_exist(cls, animation_sequence_base, curve_name, curve_type):
        return curve_name in animation_sequence_base._curves

    def get_animation_curve_names(cls, animation_sequence_base, curve_type):
        return list(animation_sequence_base._curves)

    def remove_curve(cls, animation_sequence_base, curve_name, remove_name_from_skeleton):
        del animation_sequence_base._curves[curve_name]

    def add_curve(cls, animation_sequence_base, curve_name, curve_type, meta_data_curve):
        animation_sequence_base._curves.setdefault(curve_name, [])

    def add_float_curve_keys(cls, animation_sequence_base, curve_name, times, values):
        animation_sequence_base._curves[curve_name] += zip(times, values, strict=True)

    def is_valid_anim_notify_track_name(cls, animation_sequence_base, notify_track_name):
        return notify_track_name in animation_sequence_base._notify_tracks

    def add_animation_notify_track(cls, animation_sequence_base, notify_track_name, track_color):
        animation_sequence_base._notify_tracks.setdefault(notify_track_name, [])

    def remove_animation_sync_markers_by_track(cls, animation_sequence, notify_track_name):
        removed, animation_sequence._notify_tracks[notify_track_name] = (
            animation_sequence._notify_tracks[notify_track_name],
            [],
        )
        return len(removed)

    def add_animation_sync_marker(cls, animation_sequence, marker_name, time, notify_track_name):
        if (
            notify_track_name not in animation_sequence._notify_tracks
            or not 0 <= single(time) <= animation_sequence.get_play_length()
        ):
            state.errors.append(f"Invalid track or time for the sync marker {marker_name}")
            return
        animation_sequence._notify_tracks[notify_track_name].append(unreal.AnimSyncMarker(marker_name, single(time)))

    def add_animation_notify_event_object(cls, animation_sequence_base, start_time, notify, notify_track_name):
        animation, time = animation_sequence_base, single(start_time)
        if notify_track_name not in animation._notify_tracks or not 0 <= time <= animation.get_play_length():
            state.errors.append(f"Invalid track or time for the notify {notify._notify_name}")
        elif notify._outer is not animation:
            state.errors.append(f"The notify {notify._notify_name} does not belong to the animation")
        else:
            # The name is copied now, and does not follow the notify's.
            event = unreal.AnimNotifyEvent(notify_name=notify._notify_name, notify=notify)
            event._time, event._track = time, notify_track_name
            animation._notifies = sorted([*animation._notifies, event], key=lambda each: each._time)

    def remove_animation_notify_events_by_track(cls, animation_sequence_base, notify_track_name):
        before = animation_sequence_base._notifies
        animation_sequence_base._notifies = [event for event in before if event._track != notify_track_name]
        return len(before) - len(animation_sequence_base._notifies)

    def get_animation_notify_events(cls, animation_sequence_base):
        return animation_sequence_base._notifies

    def get_anim_notify_event_trigger_time(cls, notify_event):
        return notify_event._time

    def get_animation_sync_markers(cls, animation_sequence):
        return [marker for track in animation_sequence._notify_tracks.values() for marker in track]
