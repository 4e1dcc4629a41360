"""Skeletons, AnimSequences and montages."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import unreal

from ..records import Bone, Keys, Refused, Transform
from .assets import create_asset, path_of
from .common import OWNER, Animation, Mesh, Montage, to_rate, to_transform

_Animations = unreal.AnimationLibrary
# Not the track of the sync markers, where an animator may have put notifies.
_EVENT_TRACK = f"{OWNER} Events"


def _settings() -> unreal.AnimationSettings:
    return unreal.AnimationSettings.cast(unreal.get_default_object(unreal.AnimationSettings))


def default_rate() -> Fraction:
    """The project's, for new AnimSequences. Unreal gives a view into the settings, so the numbers are copied."""
    return to_rate(_settings().get_editor_property("default_frame_rate"))


def _set_default_rate(rate: Fraction) -> None:
    # Unannounced, so that nothing writes it to the project's configuration.
    never = unreal.PropertyAccessChangeNotifyMode.NEVER
    _settings().set_editor_property("default_frame_rate", unreal.FrameRate(rate.numerator, rate.denominator), never)


def create_animation(path: str, mesh: Mesh, fps: int) -> Animation:
    """An asset takes its target rate from the project's default, once, so that is changed for the moment."""
    factory = unreal.AnimSequenceFactory()
    factory.target_skeleton = mesh.skeleton
    factory.preview_skeletal_mesh = mesh
    before = default_rate()
    _set_default_rate(Fraction(fps))
    try:
        return create_asset(path, unreal.AnimSequence, factory)
    finally:
        _set_default_rate(before)


def create_montage(path: str, animation: Animation, mesh: Mesh) -> Montage:
    factory = unreal.AnimMontageFactory()
    factory.target_skeleton = mesh.skeleton
    factory.source_animation = animation
    return create_asset(path, unreal.AnimMontage, factory)


def read_skeleton(mesh: Mesh) -> list[Bone]:
    """The mesh's own reference pose, which can differ from its Skeleton asset's."""
    component = unreal.SkeletalMeshComponent()
    component.set_skeletal_mesh_asset(mesh)
    names = [str(component.get_bone_name(index)) for index in range(component.get_num_bones())]
    indices = {name: index for index, name in enumerate(names)}
    return [
        Bone(name, indices.get(str(component.get_parent_bone(name))), to_transform(component.get_ref_pose_transform(i)))
        for i, name in enumerate(names)
    ]


def plays_on(animation: Animation, mesh: Mesh) -> bool:
    return animation.get_editor_property("skeleton") == mesh.skeleton


def source_mesh(animation: Animation) -> Mesh | None:
    if hasattr(unreal.AnimSequence, "get_retarget_source_asset"):
        return animation.get_retarget_source_asset()
    return animation.get_editor_property("retarget_source_asset")


def length_of(asset: Animation | Montage) -> float:
    return asset.get_play_length()


def rate_of(animation: Animation) -> Fraction:
    return to_rate(animation.data_model_interface.get_frame_rate())


def target_rate(animation: Animation) -> Fraction:
    """The rate that it is compressed at, whatever the rate of its keys. It is fixed when the asset is created."""
    rates: unreal.PerPlatformFrameRate = animation.get_editor_property("platform_target_frame_rate")
    return to_rate(rates.get_editor_property("default"))


def key_count(animation: Animation) -> int:
    return animation.data_model_interface.get_number_of_keys()


def track_names(animation: Animation) -> list[str]:
    return [str(name) for name in animation.data_model_interface.get_bone_track_names()]


def read_pose(animation: Animation, key: int, mesh: Mesh, bones: Sequence[Bone]) -> list[Transform]:
    """Each bone relative to its parent, with the travel left in."""
    options = unreal.AnimPoseEvaluationOptions(
        evaluation_type=unreal.AnimDataEvalType.RAW,
        should_retarget=True,
        extract_root_motion=False,
        incorporate_root_motion_into_pose=True,
        optional_skeletal_mesh=mesh,
        retrieve_additive_as_full_pose=True,
    )
    pose = unreal.AnimPoseExtensions.get_anim_pose_at_frame(animation, key, options)
    known = {str(name).lower() for name in unreal.AnimPoseExtensions.get_bone_names(pose)}
    read, local = unreal.AnimPoseExtensions.get_bone_pose, unreal.AnimPoseSpaces.LOCAL
    return [to_transform(read(pose, name, local)) if name.lower() in known else rest for name, _, rest in bones]


def write_bones(animation: Animation, mesh: Mesh, keys: Keys, rates: Sequence[Fraction]) -> None:
    """Goes through each of `rates` to the final one. Saving an asset cannot be undone, so nothing is transacted."""
    if hasattr(unreal.AnimSequence, "set_retarget_source_asset"):
        animation.set_retarget_source_asset(mesh)
    else:
        animation.set_editor_property("retarget_source_asset", mesh)
    controller = animation.controller
    controller.open_bracket(OWNER, False)
    try:
        controller.remove_all_bone_tracks(False)
        for rate in rates:
            controller.set_frame_rate(unreal.FrameRate(rate.numerator, rate.denominator), False)
        controller.set_number_of_frames(unreal.FrameNumber(keys.count - 1), False)
        for name, track in keys.tracks.items():
            # Most channels are constant, and making Unreal's structs is the slow part.
            places, turns, scales = zip(*track, strict=True)
            vectors = {value: unreal.Vector(*value) for value in {*places, *scales}}
            quats = {value: unreal.Quat(*value) for value in set(turns)}
            controller.add_bone_curve(name, False)
            if not controller.set_bone_track_keys(
                name, [vectors[v] for v in places], [quats[q] for q in turns], [vectors[v] for v in scales], False
            ):
                raise Refused(f"Unreal refused the keys of bone `{name}` in {path_of(animation)}.")
    finally:
        controller.close_bracket(False)
    _Animations.set_root_motion_enabled(animation, keys.root_motion)
    _Animations.set_root_motion_lock_type(animation, unreal.RootMotionRootLock.REF_POSE)


def write_events(animation: Animation, keys: Keys) -> None:
    """Replaces our curves and our track of sync markers, and leaves all others."""
    for name, points in keys.curves.items():
        if _Animations.does_curve_exist(animation, name, unreal.RawCurveTrackTypes.RCT_FLOAT):
            _Animations.remove_curve(animation, name)
        _Animations.add_curve(animation, name)
        _Animations.add_float_curve_keys(animation, name, [time for time, _ in points], [value for _, value in points])
    if _Animations.is_valid_anim_notify_track_name(animation, OWNER):
        _Animations.remove_animation_sync_markers_by_track(animation, OWNER)
    else:
        _Animations.add_animation_notify_track(animation, OWNER)
    for name, time in keys.markers:
        _Animations.add_animation_sync_marker(animation, name, time, OWNER)


def write_notifies(animation: Animation, keys: Keys) -> None:
    """Replaces our track's. Python cannot name a notify that has no class, so each is a Montage Notify."""
    if _Animations.is_valid_anim_notify_track_name(animation, _EVENT_TRACK):
        _Animations.remove_animation_notify_events_by_track(animation, _EVENT_TRACK)
    elif keys.notifies:
        _Animations.add_animation_notify_track(animation, _EVENT_TRACK)
    for name, time in keys.notifies:
        # The entry on the track copies the notify's name as it is added, so that is set first.
        notify = unreal.AnimNotify_PlayMontageNotify(outer=animation)
        notify.set_editor_property("notify_name", unreal.Name(name))
        _Animations.add_animation_notify_event_object(animation, time, notify, _EVENT_TRACK)


def read_notifies(animation: Animation) -> list[tuple[str, float]]:
    events: Iterable[unreal.AnimNotifyEvent] = _Animations.get_animation_notify_events(animation)
    return [(str(event.notify_name), _Animations.get_anim_notify_event_trigger_time(event)) for event in events]


def read_markers(animation: Animation) -> list[tuple[str, float]]:
    return [(str(marker.marker_name), marker.time) for marker in _Animations.get_animation_sync_markers(animation)]


def curve_names(animation: Animation) -> list[str]:
    return [str(name) for name in _Animations.get_animation_curve_names(animation, unreal.RawCurveTrackTypes.RCT_FLOAT)]
