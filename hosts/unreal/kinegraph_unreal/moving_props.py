"""A prop that is picked up gets a transform track in the shot's sequence."""

import math

from kinegraph import Clip

from . import editor, space
from .records import Transform, Vector
from .scenery import Scenery, actor_of, prop_nodes
from .shot_file import ShotFile

_STILL = 1e-5


def track_name(file: ShotFile) -> str:
    return f"Kinegraph: {file.name}"


def homes(file: ShotFile, sequence: editor.LevelSequence) -> dict[str, Transform]:
    """Where each prop that has our track stood before it. The actor itself is wherever the playhead has put it."""
    found = {}
    for node in prop_nodes(file):
        actor = actor_of(file, node)
        if node in file.prop_homes and actor and _our_track(file, sequence, actor):
            (x, y, z), (a, b, c, d), (wide, deep, high) = file.prop_homes[node]
            found[node] = Transform((x, y, z), (a, b, c, d), (wide, deep, high))
    return found


def key(file: ShotFile, sequence: editor.LevelSequence, scenery: Scenery, clip: Clip) -> None:
    file.prop_homes = {}
    if not prop_nodes(file):
        return
    with editor.undo_step(f"Kinegraph: move the props of {file.name}"):
        for node in prop_nodes(file):
            if (actor := actor_of(file, node)) is None:
                continue
            home = scenery.homes.get(node) or editor.placement_of(actor)
            if old := _our_track(file, sequence, actor):
                editor.remove_track(*old)
            floats = clip.prop_track(editor.label_of(actor))
            moves = [floats[start : start + 7] for start in range(0, len(floats), 7)]
            if any(abs(part) > _STILL for move in moves for part in move[:6]):
                file.prop_homes[node] = [list(part) for part in home]
                places = [scenery.moved(home, space.to_unreal(move)) for move in moves]
                times = [file.start + frame / clip.fps for frame in range(len(moves))]
                editor.add_transform_track(
                    sequence, editor.bind(sequence, actor), track_name(file), times, _rows(places)
                )
    file.save()


def _our_track(
    file: ShotFile, sequence: editor.LevelSequence, actor: editor.Actor
) -> tuple[editor.Binding, editor.Track] | None:
    bindings = (each for each in editor.bindings(sequence) if actor in editor.bound_objects(each))
    tracks = ((each, track) for each in bindings for track in editor.transform_tracks(each))
    return next((each for each in tracks if editor.track_name(each[1]) == track_name(file)), None)


def _rows(places: list[Transform]) -> list[tuple[float, ...]]:
    """Location, roll, pitch, yaw and scale, with no jumps of a whole turn."""
    rows: list[tuple[float, ...]] = []
    for place in places:
        angles = _rotator(place)
        before = rows[-1][3:6] if rows else angles
        nearest = (angle + 360 * round((last - angle) / 360) for angle, last in zip(angles, before, strict=True))
        rows.append((*place.translation, *nearest, *place.scale))
    return rows


def _rotator(place: Transform) -> Vector:
    """Unreal yaws X towards Y, pitches it towards Z, and rolls Z towards Y."""
    forward, right, up = (space.rotate(place.rotation, axis) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    roll, yaw = math.atan2(-right[2], up[2]), math.atan2(forward[1], forward[0])
    pitch = math.atan2(forward[2], math.hypot(forward[0], forward[1]))
    return math.degrees(roll), math.degrees(pitch), math.degrees(yaw)
