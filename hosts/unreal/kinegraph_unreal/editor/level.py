"""The level's actors, and their meshes and splines."""

from collections.abc import Sequence

import unreal

from ..records import Bone, Transform, Vector
from .common import Actor, AnyObject, Component, Mesh, to_transform, to_vector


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


def _components(actor: Actor, kind: type[AnyObject]) -> list[AnyObject]:
    return [component for component in actor.get_components_by_class(kind) if isinstance(component, kind)]


def skeletal_components(actor: Actor) -> list[Component]:
    return [each for each in _components(actor, unreal.SkeletalMeshComponent) if each.get_skeletal_mesh_asset()]


def mesh_of(component: Component) -> Mesh:
    return component.get_skeletal_mesh_asset()


def owner_of(component: Component) -> Actor:
    return component.get_owner()


def placement_of(thing: Actor | Component) -> Transform:
    return to_transform(thing.get_actor_transform() if isinstance(thing, unreal.Actor) else thing.get_world_transform())


def visible_pose(component: Component, bones: Sequence[Bone]) -> list[Transform]:
    space = unreal.RelativeTransformSpace.RTS_PARENT_BONE_SPACE
    return [to_transform(component.get_socket_transform(bone.name, space)) for bone in bones]


def static_meshes(actor: Actor) -> list[tuple[unreal.StaticMesh, Transform]]:
    """Each mesh that the actor shows, with its place in the world."""
    found = []
    for component in _components(actor, unreal.StaticMeshComponent):
        places: list[unreal.Transform | None] = [component.get_world_transform()]
        if isinstance(component, unreal.InstancedStaticMeshComponent):
            places = [component.get_instance_transform(i, True) for i in range(component.get_instance_count())]
        found += [(component.static_mesh, to_transform(p)) for p in places if p is not None and component.static_mesh]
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
            points = [to_vector(source.get_vertex_position(unreal.VertexID(vertex))) for vertex in used]
            return points, [[used[vertex] for vertex in triangle] for triangle in triangles]
    return None


def read_spline(actor: Actor, spacing: float) -> list[Vector]:
    """Points in the world about `spacing` apart, or none if the actor has no spline."""
    for spline in _components(actor, unreal.SplineComponent):
        length, world = spline.get_spline_length(), unreal.SplineCoordinateSpace.WORLD
        steps = max(2, round(length / spacing))
        return [
            to_vector(spline.get_location_at_distance_along_spline(length * i / steps, world)) for i in range(steps + 1)
        ]
    return []
