"""Control Rig, and what Sequencer shows."""

from .controls import key_pose, pose_at
from .sequencer import TICKS
from .state import Crash, state
from .strict import model, unreal


def rig_blueprint(solves_backwards=True, gives_keys=True):
    blueprint = unreal.ControlRigBlueprint()
    blueprint._class = type("Rig_C", (unreal.ControlRig,), {"_backwards": solves_backwards, "_keys": gives_keys})
    return blueprint


@model
class ControlRigBlueprint:
    def get_control_rig_class(self):
        raise Crash("get_control_rig_class is deprecated in 5.8")

    def generated_class(self):
        return self._class

    def create_control_rig(self):
        return self._class()


@model
class ControlRig:
    def supports_backwards_solve(self):
        return getattr(self, "_backwards", False)


def load(section, animation, component, start_frame, first, last):
    state.baked_this_tick = True
    if not getattr(section._rig, "_backwards", True) or section._evaluations_needed:
        return False
    # It reports success with no keys when its sequence is not the open one, or its controls are hidden.
    if section._sequence is state.opened and getattr(section._rig, "_keys", True):
        start = section._sequence._start + section._sequence._ticks(start_frame.value)
        # The range counts frames at the target rate, and not keys.
        rate = animation._target_rate()
        for frame in range(first, last + 1):
            tick = start + round((frame - first) * TICKS / rate)
            key_pose(section, tick, animation._pose(frame / rate, component._mesh._bones), component._mesh._bones)
    return True


def whole_range(animation):
    return 0, round(animation._frames / animation._rate * animation._target_rate())


def rig_tracks(binding):
    return binding.find_tracks_by_type(unreal.MovieSceneControlRigParameterTrack)


@model
class ControlRigSequencerLibrary:
    def find_or_create_control_rig_track(
        cls, world, level_sequence, control_rig_class, binding, is_layered_control_rig
    ):
        """It hands back a track that is already there, whoever made it."""
        for track in rig_tracks(binding):
            if track._sections[0]._rig is control_rig_class:
                return track
        track = binding.add_track(unreal.MovieSceneControlRigParameterTrack)
        section = track.add_section()
        section._rig, section._sequence = control_rig_class, level_sequence
        # The FK rig makes its controls once a mesh is bound, which waits for Sequencer to evaluate.
        section._evaluations_needed = state.evaluations_to_bind if control_rig_class is unreal.FKControlRig else 0
        return track

    def bake_to_control_rig(
        cls, world, level_sequence, control_rig_class, export_options, reduce_keys, tolerance, binding, reset_controls
    ):
        """It deactivates everything on the binding, and replaces the last rig track."""
        for track in binding._tracks:
            for section in track._sections:
                section._active = False
        if tracks := rig_tracks(binding):
            binding._tracks.remove(tracks[-1])
        if not getattr(control_rig_class, "_backwards", True):
            return False
        return bool(cls.find_or_create_control_rig_track(world, level_sequence, control_rig_class, binding))

    def load_anim_sequence_into_control_rig_section_with_range(
        cls,
        movie_scene_section,
        anim_sequence,
        skel_mesh_comp,
        start_frame,
        use_custom_anim_range,
        anim_start_range,
        anim_end_range,
        time_unit,
        key_reduce,
        tolerance,
        interpolation,
        reset_controls,
        onto_selected_controls,
    ):
        frames = (anim_start_range.value, anim_end_range.value) if use_custom_anim_range else whole_range(anim_sequence)
        return load(movie_scene_section, anim_sequence, skel_mesh_comp, start_frame, *frames)

    def load_anim_sequence_into_control_rig_section(
        cls,
        movie_scene_section,
        anim_sequence,
        skel_mesh_comp,
        start_frame,
        time_unit,
        key_reduce,
        tolerance,
        interpolation,
        reset_controls,
    ):
        return load(movie_scene_section, anim_sequence, skel_mesh_comp, start_frame, *whole_range(anim_sequence))


def layers(sequence, tick):
    """Each active pose at this tick, with its component and its priority: a rig overrides a clip."""
    for binding in sequence._bindings:
        for section in (section for track in binding._tracks for section in track._sections if section._active):
            component = binding._component()
            if section._controls:
                yield 1, component, pose_at(section, tick, component._mesh._bones)
            elif (animation := section._params.animation) and section._start <= tick < section._end:
                seconds = (tick - section._start + section._params.start_frame_offset.value) / TICKS
                # A section that outlasts its clip loops it.
                looped = seconds % animation.get_play_length()
                yield 0, component, animation._compressed_pose(looped, component._mesh._bones)
    for section in (section for track in sequence._tracks for section in track._sections if section._active):
        if section._start <= tick < section._end:
            yield from layers(section._inner, tick - section._start + section._inner._start)


def evaluate():
    for component in (component for actor in state.actors for component in actor._components):
        component._shown = None
    if state.opened:
        for track in (track for binding in state.opened._bindings for track in rig_tracks(binding)):
            for section in track._sections:
                section._evaluations_needed = max(0, section._evaluations_needed - 1)
        for _, component, pose in sorted(layers(state.opened, state.opened._ticks(state.playhead)), key=lambda x: x[0]):
            component._shown = pose
