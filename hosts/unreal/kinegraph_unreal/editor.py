"""Every call to Unreal. No other file imports `unreal`, and this one decides nothing.

Call it from the game thread only. Other files hold Unreal's objects under the names below and never look inside them.
Calls that are newer than 5.4 are feature-tested. Unreal returns None for a null object, whatever its stubs say.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import unreal

from .records import Bone, Field, Keys, Refused, Span, Transform, Values, Vector

Actor: TypeAlias = unreal.Actor
Animation: TypeAlias = unreal.AnimSequence
Binding: TypeAlias = unreal.MovieSceneBindingProxy
Component: TypeAlias = unreal.SkeletalMeshComponent
LevelSequence: TypeAlias = unreal.LevelSequence
Mesh: TypeAlias = unreal.SkeletalMesh
Montage: TypeAlias = unreal.AnimMontage
Object: TypeAlias = unreal.Object
Rig: TypeAlias = unreal.ControlRigBlueprint
Section: TypeAlias = unreal.MovieSceneSection
Track: TypeAlias = unreal.MovieSceneTrack

_T = TypeVar("_T", bound=unreal.Object)
_Assets = unreal.EditorAssetLibrary
_Animations = unreal.AnimationLibrary
_Rigs = unreal.ControlRigSequencerLibrary
_Sequencer = unreal.LevelSequenceEditorBlueprintLibrary
_OWNER = "Kinegraph"


def _vector(vector: unreal.Vector) -> Vector:
    return (vector.x, vector.y, vector.z)


def _transform(transform: unreal.Transform) -> Transform:
    turn = transform.rotation
    return Transform(_vector(transform.translation), (turn.x, turn.y, turn.z, turn.w), _vector(transform.scale3d))


def _rate(rate: unreal.FrameRate) -> Fraction:
    return Fraction(rate.numerator, rate.denominator)


# Messages, menus and time


def version() -> str:
    return unreal.SystemLibrary.get_engine_version()


def project_folder() -> Path:
    return Path(unreal.Paths.convert_relative_path_to_full(unreal.Paths.project_dir()))


def saved_folder() -> Path:
    return Path(unreal.Paths.convert_relative_path_to_full(unreal.Paths.project_saved_dir()))


def is_playing() -> bool:
    subsystem = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    return subsystem is not None and subsystem.is_in_play_in_editor()


def log(text: str) -> None:
    unreal.log(f"{_OWNER}: {text}")


def log_warning(text: str) -> None:
    unreal.log_warning(f"{_OWNER}: {text}")


def log_error(text: str) -> None:
    unreal.log_error(f"{_OWNER}: {text}")


def show_status(text: str, seconds: float) -> None:
    """Replaces our line in the viewport."""
    unreal.SystemLibrary.print_string(_world(), f"{_OWNER}: {text}", print_to_log=False, duration=seconds, key=_OWNER)


def show_message(text: str) -> None:
    unreal.EditorDialog.show_message(_OWNER, text, unreal.AppMsgType.OK)


def confirm(question: str) -> bool:
    """An unattended editor answers no."""
    answer = unreal.EditorDialog.show_message(_OWNER, question, unreal.AppMsgType.YES_NO, unreal.AppReturnType.NO)
    return answer == unreal.AppReturnType.YES


@contextmanager
def progress_dialog(title: str) -> Iterator[Callable[[float, str], bool]]:
    """Gives a function that advances the bar by a share of 1, and returns whether Cancel was pressed."""
    with unreal.ScopedSlowTask(1.0, title) as task:
        task.make_dialog(True)

        def advance(share: float, label: str) -> bool:
            task.enter_progress_frame(share, label)
            return task.should_cancel()

        yield advance


@contextmanager
def undo_step(title: str) -> Iterator[None]:
    with unreal.ScopedEditorTransaction(title):
        yield


def add_menu(parent: str, entries: Sequence[tuple[str, str, str, str]]) -> None:
    """Each entry is a section, a label, a tooltip and a line of Python."""
    menus = unreal.ToolMenus.get()
    menu = menus.extend_menu(parent).add_sub_menu(_OWNER, _OWNER, _OWNER, _OWNER)
    for section in dict.fromkeys(entry[0] for entry in entries):
        menu.add_section(section, section)
    for section, label, tooltip, command in entries:
        entry = unreal.ToolMenuEntry(name=label, type=unreal.MultiBlockType.MENU_ENTRY)
        entry.set_label(label)
        entry.set_tool_tip(tooltip)
        entry.set_string_command(unreal.ToolMenuStringCommandType.PYTHON, "", command)
        menu.add_menu_entry(section, entry)
    menus.refresh_all_widgets()


def on_tick(callback: Callable[[float], None]) -> Callable[[], None]:
    """Returns the function that stops the calls."""
    handle = unreal.register_slate_post_tick_callback(callback)
    return lambda: unreal.unregister_slate_post_tick_callback(handle)


def on_shutdown(callback: Callable[[], None]) -> None:
    unreal.register_python_shutdown_callback(callback)


# Forms: a class is generated for each, and shown in a details panel

_PLAIN_KINDS: dict[str, type] = {
    "bool": bool,
    "int": int,
    "float": float,
    "text": str,
    "file": unreal.FilePath,
    "folder": unreal.DirectoryPath,
    "vector": unreal.Vector,
    "actor": unreal.Actor,
    "mesh": unreal.SkeletalMesh,
    "rig": unreal.ControlRigBlueprint,
}
_generated: dict[str, type] = {}


def _generate(base: type, identity: object, members: dict[str, object], register: Callable[[type], None]) -> type:
    # Unreal knows a generated type by its name, so each shape gets its own, once.
    name = _OWNER + hashlib.sha256(repr((base.__name__, identity)).encode()).hexdigest()[:12]
    if name not in _generated:
        generated = type(name, (base,), members)
        register(generated)
        _generated[name] = generated
    return _generated[name]


def _property_type(field: Field) -> type:
    if field.kind == "choice":
        options = {f"OPTION{i}": unreal.uvalue(i, {"DisplayName": text}) for i, text in enumerate(field.choices)}
        return _generate(unreal.EnumBase, field.choices, options, unreal.generate_enum)
    if field.kind == "group":

        def set_defaults(self: unreal.StructBase) -> None:
            _fill(self, field.fields, {})

        members = _properties(field.fields, field.label) | {"_post_init": set_defaults}
        return _generate(unreal.StructBase, field.fields, members, unreal.generate_struct)
    return _PLAIN_KINDS[field.kind]


def _properties(fields: Sequence[Field], category: str) -> dict[str, object]:
    members: dict[str, object] = {}
    for index, field in enumerate(fields):
        meta = {"DisplayName": field.label, "ToolTip": field.help, "Category": category}
        # Otherwise a generated type lists its properties last first.
        meta["DisplayPriority"] = str(index + 1)
        meta |= {k: str(v) for k, v in (("ClampMin", field.least), ("ClampMax", field.most)) if v is not None}
        kind = _property_type(field)
        members[f"field{index}"] = unreal.uproperty(unreal.Array(kind) if field.many else kind, meta)
    return members


def _to_property(field: Field, value: Any) -> object:
    match field.kind:
        case "choice":
            return getattr(_property_type(field), f"OPTION{field.choices.index(value)}")
        case "group":
            return _fill(_property_type(field)(), field.fields, value)
        case "file" | "folder":
            return _PLAIN_KINDS[field.kind](value)
        case "vector":
            return unreal.Vector(*value)
    return value


def _from_property(field: Field, value: Any) -> object:
    match field.kind:
        case "choice":
            return next(choice for choice in field.choices if _to_property(field, choice) == value)
        case "group":
            return _read(value, field.fields)
        case "file":
            path = unreal.FilePath.cast(value).file_path
            return path and unreal.Paths.convert_relative_path_to_full(path)
        case "folder":
            path = unreal.DirectoryPath.cast(value).path
            return path and unreal.Paths.convert_relative_path_to_full(path)
        case "vector":
            return tuple(float(f"{part:.7g}") for part in _vector(value))
        case "float":
            # A property has single precision, and 0.35 must not come back as another number.
            return float(f"{value:.7g}")
    return value


def _fill(form: object, fields: Sequence[Field], values: Values) -> object:
    for index, field in enumerate(fields):
        value = values.get(field.key, field.default)
        if value is not None:
            held = [_to_property(field, item) for item in value] if field.many else _to_property(field, value)
            setattr(form, f"field{index}", held)
    return form


def _read(form: object, fields: Sequence[Field]) -> Values:
    held = [getattr(form, f"field{index}") for index in range(len(fields))]
    return {
        field.key: [_from_property(field, item) for item in value] if field.many else _from_property(field, value)
        for field, value in zip(fields, held, strict=True)
    }


def ask(title: str, fields: Sequence[Field], values: Values, *, show: bool = True) -> Values | None:
    """Returns None if the form is cancelled. The self-test passes values through one without showing it."""
    form = _generate(unreal.Object, fields, _properties(fields, _OWNER), unreal.generate_class)()
    _fill(form, fields, values)
    options = unreal.EditorDialogLibraryObjectDetailsViewOptions()
    # Older versions have fewer of these.
    with suppress(AttributeError):
        options.min_width, options.min_height, options.value_column_width_ratio = 640, 560, 0.6
        options.allow_resizing = True
    if show and not unreal.EditorDialog.show_object_details_view(title, form, options):
        return None
    return _read(form, fields)


# Assets


def selected_assets(kind: type[_T]) -> list[_T]:
    return [asset for asset in unreal.EditorUtilityLibrary.get_selected_assets() if isinstance(asset, kind)]


def name_of(thing: Object) -> str:
    return thing.get_name()


def path_of(asset: Object) -> str:
    """Such as `/Game/Characters/SKM_Manny`."""
    return asset.get_path_name().partition(".")[0]


def load(path: str, kind: type[_T]) -> _T | None:
    asset = _Assets.load_asset(path) if path and _Assets.does_asset_exist(path) else None
    return asset if isinstance(asset, kind) else None


def tag(asset: Object, name: str) -> str:
    return _Assets.get_metadata_tag(asset, name)


def set_tag(asset: Object, name: str, value: str) -> None:
    _Assets.set_metadata_tag(asset, name, value)


def save(asset: Object) -> bool:
    return _Assets.save_loaded_asset(asset, only_if_is_dirty=False)


def _create(path: str, kind: type[_T], factory: unreal.Factory) -> _T:
    """Makes an asset at `path`, or at the next free name. It never replaces one."""
    tools = unreal.AssetToolsHelpers.get_asset_tools()
    package, name = tools.create_unique_asset_name(path, "")
    asset = tools.create_asset(name, package.rpartition("/")[0], kind, factory)
    if not isinstance(asset, kind):
        raise Refused(f"Unreal could not create {package}. Choose a folder in the project's content.")
    return asset


def _settings() -> unreal.AnimationSettings:
    return unreal.AnimationSettings.cast(unreal.get_default_object(unreal.AnimationSettings))


def default_rate() -> Fraction:
    """The project's, for new AnimSequences. Unreal gives a view into the settings, so the numbers are copied."""
    return _rate(_settings().get_editor_property("default_frame_rate"))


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
        return _create(path, unreal.AnimSequence, factory)
    finally:
        _set_default_rate(before)


def create_montage(path: str, animation: Animation, mesh: Mesh) -> Montage:
    factory = unreal.AnimMontageFactory()
    factory.target_skeleton = mesh.skeleton
    factory.source_animation = animation
    return _create(path, unreal.AnimMontage, factory)


def create_sequence(path: str, fps: int, end_frame: int) -> LevelSequence:
    sequence = _create(path, unreal.LevelSequence, unreal.LevelSequenceFactoryNew())
    sequence.set_display_rate(unreal.FrameRate(fps, 1))
    sequence.set_playback_end(end_frame)
    sequence.set_playback_start(0)
    return sequence


# Skeletons and animation


def read_skeleton(mesh: Mesh) -> list[Bone]:
    """The mesh's own reference pose, which can differ from its Skeleton asset's."""
    component = unreal.SkeletalMeshComponent()
    component.set_skeletal_mesh_asset(mesh)
    names = [str(component.get_bone_name(index)) for index in range(component.get_num_bones())]
    indices = {name: index for index, name in enumerate(names)}
    return [
        Bone(name, indices.get(str(component.get_parent_bone(name))), _transform(component.get_ref_pose_transform(i)))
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
    return _rate(animation.data_model_interface.get_frame_rate())


def target_rate(animation: Animation) -> Fraction:
    """The rate that it is compressed at, whatever the rate of its keys. It is fixed when the asset is created."""
    rates: unreal.PerPlatformFrameRate = animation.get_editor_property("platform_target_frame_rate")
    return _rate(rates.get_editor_property("default"))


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
    return [_transform(read(pose, name, local)) if name.lower() in known else rest for name, _, rest in bones]


def write_bones(animation: Animation, mesh: Mesh, keys: Keys, rates: Sequence[Fraction]) -> None:
    """Goes through each of `rates` to the final one. Saving an asset cannot be undone, so nothing is transacted."""
    if hasattr(unreal.AnimSequence, "set_retarget_source_asset"):
        animation.set_retarget_source_asset(mesh)
    else:
        animation.set_editor_property("retarget_source_asset", mesh)
    controller = animation.controller
    controller.open_bracket(_OWNER, False)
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
    if _Animations.is_valid_anim_notify_track_name(animation, _OWNER):
        _Animations.remove_animation_sync_markers_by_track(animation, _OWNER)
    else:
        _Animations.add_animation_notify_track(animation, _OWNER)
    for name, time in keys.markers:
        _Animations.add_animation_sync_marker(animation, name, time, _OWNER)


def read_markers(animation: Animation) -> list[tuple[str, float]]:
    return [(str(marker.marker_name), marker.time) for marker in _Animations.get_animation_sync_markers(animation)]


def curve_names(animation: Animation) -> list[str]:
    return [str(name) for name in _Animations.get_animation_curve_names(animation, unreal.RawCurveTrackTypes.RCT_FLOAT)]


# The level


def _world() -> unreal.World:
    subsystem = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    assert subsystem
    return subsystem.get_editor_world()


def _actors() -> unreal.EditorActorSubsystem:
    subsystem = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    assert subsystem
    return subsystem


def selected_actors() -> list[Actor]:
    return list(_actors().get_selected_level_actors())


def actor_id(actor: Actor) -> str:
    return actor.get_path_name()


def find_actor(identity: str) -> Actor | None:
    return next((actor for actor in _actors().get_all_level_actors() if actor_id(actor) == identity), None)


def label_of(actor: Actor) -> str:
    return actor.get_actor_label()


def spawn(mesh: Mesh) -> Actor:
    return _actors().spawn_actor_from_object(mesh, unreal.Vector())


def destroy(actor: Actor) -> None:
    _actors().destroy_actor(actor)


def _components(actor: Actor, kind: type[_T]) -> list[_T]:
    return [component for component in actor.get_components_by_class(kind) if isinstance(component, kind)]


def skeletal_components(actor: Actor) -> list[Component]:
    return [each for each in _components(actor, unreal.SkeletalMeshComponent) if each.get_skeletal_mesh_asset()]


def mesh_of(component: Component) -> Mesh:
    return component.get_skeletal_mesh_asset()


def owner_of(component: Component) -> Actor:
    return component.get_owner()


def placement_of(thing: Actor | Component) -> Transform:
    return _transform(thing.get_actor_transform() if isinstance(thing, unreal.Actor) else thing.get_world_transform())


def visible_pose(component: Component, bones: Sequence[Bone]) -> list[Transform]:
    space = unreal.RelativeTransformSpace.RTS_PARENT_BONE_SPACE
    return [_transform(component.get_socket_transform(bone.name, space)) for bone in bones]


def static_meshes(actor: Actor) -> list[tuple[unreal.StaticMesh, Transform]]:
    """Each mesh that the actor shows, with its place in the world."""
    found = []
    for component in _components(actor, unreal.StaticMeshComponent):
        places: list[unreal.Transform | None] = [component.get_world_transform()]
        if isinstance(component, unreal.InstancedStaticMeshComponent):
            places = [component.get_instance_transform(i, True) for i in range(component.get_instance_count())]
        found += [(component.static_mesh, _transform(p)) for p in places if p is not None and component.static_mesh]
    return found


def read_triangles(mesh: unreal.StaticMesh, most: int) -> tuple[list[Vector], list[list[int]]] | None:
    """The finest level of detail that has source triangles, and at most `most` of them."""
    for level in range(mesh.get_num_lods()):
        source = mesh.get_static_mesh_description(level)
        if source and 0 < (count := source.get_triangle_count()) <= most:
            triangles: list[list[int]] = []
            # An edited mesh has gaps among its IDs.
            for identity in map(unreal.TriangleID, range(16 * most)):
                if source.is_triangle_valid(identity):
                    # Unreal 5 puts three uninitialised IDs in front of the real ones.
                    triangles.append([vertex.id_value for vertex in source.get_triangle_vertices(identity)][-3:])
                if len(triangles) == count:
                    break
            used = {vertex: index for index, vertex in enumerate(sorted({v for each in triangles for v in each}))}
            points = [_vector(source.get_vertex_position(unreal.VertexID(vertex))) for vertex in used]
            return points, [[used[vertex] for vertex in triangle] for triangle in triangles]
    return None


def read_spline(actor: Actor, spacing: float) -> list[Vector]:
    """Points in the world about `spacing` apart, or none if the actor has no spline."""
    for spline in _components(actor, unreal.SplineComponent):
        length, world = spline.get_spline_length(), unreal.SplineCoordinateSpace.WORLD
        steps = max(2, round(length / spacing))
        return [
            _vector(spline.get_location_at_distance_along_spline(length * i / steps, world)) for i in range(steps + 1)
        ]
    return []


# Sequencer. Times are in seconds.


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
    return _rate(sequence.get_display_rate())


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
        (float(mark.frame_number.value / _rate(sequence.get_tick_resolution())), mark.label) for mark in marks
    )


def _ticks(sequence: LevelSequence, seconds: float) -> unreal.FrameNumber:
    return unreal.FrameNumber(round(seconds * _rate(sequence.get_tick_resolution())))


def add_mark(sequence: LevelSequence, seconds: float, label: str) -> None:
    mark = unreal.MovieSceneMarkedFrame(_ticks(sequence, seconds), label)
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


def animation_tracks(binding: Binding) -> list[Track]:
    return list(binding.find_tracks_by_type(unreal.MovieSceneSkeletalAnimationTrack))


def rig_tracks(binding: Binding) -> list[Track]:
    return list(binding.find_tracks_by_type(unreal.MovieSceneControlRigParameterTrack))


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
    seconds = float(offset / _rate(sequence.get_tick_resolution()))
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
    params.start_frame_offset = _ticks(sequence, span.offset)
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


# Control Rig. None stands for Unreal's FK rig.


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
    track = _Rigs.find_or_create_control_rig_track(_world(), take, rig_class, binding)
    return next(iter(track.get_sections()), None) if track else None


def solve_backwards(section: Section, animation: Animation, component: Component, first: int, last: int) -> bool:
    """Keys the rig so that the animation's frame n is on frame n. Frames count at the animation's target rate.

    Older versions key all of it, not only the range.
    """
    if hasattr(unreal.ControlRigSequencerLibrary, "load_anim_sequence_into_control_rig_section_with_range"):
        start, end = unreal.FrameNumber(first), unreal.FrameNumber(last)
        load_range = _Rigs.load_anim_sequence_into_control_rig_section_with_range
        return load_range(section, animation, component, start, True, start, end)
    return _Rigs.load_anim_sequence_into_control_rig_section(section, animation, component, unreal.FrameNumber(0))


def has_keys(section: Section) -> bool:
    numeric = (unreal.MovieSceneScriptingFloatChannel, unreal.MovieSceneScriptingDoubleChannel)
    return any(isinstance(channel, numeric) and channel.get_num_keys() > 0 for channel in section.get_all_channels())
