"""Level actors as props, paths and reach targets. They are read again for each generation, so moving one counts."""

from kinegraph import PathGuide, Prop, ReachGuide, Shot

from . import editor, space
from .body import Body
from .records import Refused, Transform, Vector
from .shot_file import ShotFile, plain_name

MAX_TRIANGLES = 100_000
_PATH_SPACING_CM = 25.0


def is_prop(actor: editor.Actor) -> bool:
    return bool(editor.static_meshes(actor)) and not editor.skeletal_components(actor) and not is_path(actor)


def is_path(actor: editor.Actor) -> bool:
    return bool(editor.read_spline(actor, float("inf")))


def actor_of(file: ShotFile, node: str | None) -> editor.Actor | None:
    return editor.find_actor(file.actors.get(node or "", ""))


def prop_node(file: ShotFile, actor: editor.Actor) -> str:
    """The name of the actor's Prop node, which `refresh` makes."""
    identity = editor.actor_id(actor)
    known = (node for node in prop_nodes(file) if file.actors[node] == identity)
    node = next(known, None) or "prop_" + plain_name(editor.label_of(actor))
    while file.actors.setdefault(node, identity) != identity:
        node += "_"
    return node


def prop_nodes(file: ShotFile) -> list[str]:
    return [node for node in file.actors if node.startswith("prop_")]


class Scenery:
    """`origin` is where the character's mesh stands in the world. `homes` are the places of moving props."""

    def __init__(
        self, file: ShotFile, body: Body, origin: Transform, homes: dict[str, Transform] | None = None
    ) -> None:
        self.file, self.home, self.origin, self.homes = file, body.home, origin, homes or {}

    def moved(self, place: Transform, move: Transform) -> Transform:
        """A place in the world, after a move in the shot."""
        stage = space.compose(self.origin, self.home)
        turned = Transform(rotation=stage.rotation)
        rotation = space.compose(space.compose(space.compose(turned, move), space.inverse(turned)), place).rotation
        return Transform(
            space.apply(stage, space.apply(move, space.unapply(stage, place.translation))), rotation, place.scale
        )

    def refresh(self, shot: Shot) -> None:
        guides = [guide for beat in shot.beats for guide in beat.guides if isinstance(guide, PathGuide | ReachGuide)]
        in_use = {*prop_nodes(self.file), *(guide.id for guide in guides)}
        self.file.actors = {node: actor for node, actor in self.file.actors.items() if node in in_use}
        for node in prop_nodes(self.file):
            shot.props[node] = self._prop(self._actor(node), self.homes.get(node))
        for guide in (guide for guide in guides if guide.id in self.file.actors):
            actor = self._actor(guide.id)
            if isinstance(guide, ReachGuide):
                guide.position = self._rounded(editor.placement_of(actor).translation)
            elif points := editor.read_spline(actor, _PATH_SPACING_CM):
                guide.points = [self._rounded(point) for point in points]
            else:
                raise Refused(f"{editor.label_of(actor)} has no spline component, so it cannot be a path.")

    def _actor(self, node: str) -> editor.Actor:
        if actor := actor_of(self.file, node):
            return actor
        raise Refused(
            f"`{node}` comes from {self.file.actors[node]}, which is not in the open level. "
            "Open that level, or take the actor out of the shot with Edit Shot or Edit Beat."
        )

    def _point(self, world: Vector) -> Vector:
        return space.point_to_engine(space.unapply(self.home, space.unapply(self.origin, world)))

    def _rounded(self, world: Vector) -> list[float]:
        return [round(part, 5) + 0.0 for part in self._point(world)]

    def _prop(self, actor: editor.Actor, home: Transform | None = None) -> Prop:
        now = editor.placement_of(actor)
        points: list[Vector] = []
        triangles: list[list[int]] = []
        for mesh, placement in editor.static_meshes(actor):
            geometry = editor.read_triangles(mesh, MAX_TRIANGLES - len(triangles))
            if geometry is None:
                raise Refused(
                    f"{editor.label_of(actor)} has no triangles, or over {MAX_TRIANGLES:,}. "
                    "Use a simple shape in its place."
                )
            # The change of handedness turns Unreal's winding into ours. A mirroring scale undoes that.
            x, y, z = space.times(placement.scale, self.origin.scale)
            order = -1 if x * y * z < 0 else 1
            triangles += [[len(points) + vertex for vertex in triangle[::order]] for triangle in geometry[1]]
            world = [space.apply(placement, point) for point in geometry[0]]
            points += [self._point(space.apply(home, space.unapply(now, point)) if home else point) for point in world]
        if not triangles:
            raise Refused(f"{editor.label_of(actor)} has no static mesh, so it cannot be a prop.")
        return Prop(points, triangles).named(editor.label_of(actor))
