"""Conversion between Blender's world and the engine's shot space: metres, Y up, facing +Z, from the origin."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Quaternion, Vector
from numpy.typing import NDArray

from ..engine import Refused, kg

_Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
# Metres. An origin this far above the ankles is in the body, and soles this near z = 0 were stood there on purpose.
_IN_THE_BODY, _ON_THE_GRID = 0.25, 0.1


def rigid(matrix: Matrix) -> Matrix:
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(location, rotation, None)


def flatten(transforms: Iterable[Matrix]) -> list[float]:
    """The engine's seven numbers for each: the translation, then the rotation as x, y, z, w."""
    numbers: list[float] = []
    for transform in transforms:
        location, (w, x, y, z), _ = transform.decompose()
        numbers += (*location, x, y, z, w)
    return numbers


def unflatten(numbers: Sequence[float]) -> list[Matrix]:
    rows = (numbers[start : start + 7] for start in range(0, len(numbers), 7))
    return [Matrix.LocRotScale(row[:3], Quaternion((row[6], *row[3:6])), None) for row in map(tuple, rows)]


def world_poses(clip: kg.Clip) -> NDArray[np.float32]:
    """Those seven numbers, by frame and joint."""
    return np.frombuffer(clip.transforms("world"), np.float32).reshape(clip.frame_count, -1, 7)


def rounded(point: Vector) -> tuple[float, float, float]:
    """So that the graph file is readable."""
    x, y, z = (round(value, 5) + 0.0 for value in point)
    return x, y, z


@dataclass(frozen=True)
class Stage:
    """Shot space is tied to the armature, so that a shot starts where the character stands and goes where it faces."""

    from_armature: Matrix
    from_world: Matrix

    @property
    def metres_per_unit(self) -> float:
        """Of the armature's own space, in which bone locations are keyed."""
        return float(self.from_armature.median_scale)

    def transform(self, bone_matrix: Matrix) -> Matrix:
        """A bone keeps its own axes, so its rotation channels mean the same on both sides."""
        return rigid(self.from_armature @ bone_matrix)

    def bone_matrix(self, transform: Matrix) -> Matrix:
        return rigid(self.from_armature.inverted() @ transform)

    def at_home(self, home: Sequence[float]) -> "Stage":
        """Allows for the engine having stood the rest pose upright on its floor."""
        back = unflatten(home)[0].inverted()
        return Stage(back @ self.from_armature, back @ self.from_world)

    def on_floor(self, armature: Object, ankle: float, *, is_bare: bool) -> "Stage":
        """Finds the floor of a rig whose origin is in its body. `ankle` is the world height of its lower one at rest.

        A capture's rest pose has its legs below its origin, and its motion above.
        """
        ground, origin = self.from_world.inverted().translation.z, armature.matrix_world.translation.z
        metres = self.from_world.median_scale
        if (origin - ankle) * metres < _IN_THE_BODY:
            return self
        if ground > ankle:
            # The engine knows no floor for a rest pose that does not stand.
            floor = 0 if 0 < ankle * metres < _IN_THE_BODY else origin
        elif abs(ground) * metres < _ON_THE_GRID:
            floor = ground
        else:
            # A character with a skin stays where it is seen to stand, unless that is underground.
            floor = origin if is_bare else max(ground, min(origin, 0))
        down = Matrix.Translation(self.from_world.to_3x3() @ Vector((0, 0, ground - floor)))
        return Stage(down @ self.from_armature, down @ self.from_world)


def find_stage(armature: Object) -> Stage:
    placement = armature.matrix_world
    sizes = placement.to_scale()
    if placement.is_negative or min(sizes) < 1e-9 or max(sizes) > 1.001 * min(sizes):
        shown = ", ".join(f"{size:.4g}" for size in sizes)
        raise Refused(f"'{armature.name}' has the scale ({shown}). Give it one positive scale on all three axes")
    linear = placement.to_3x3().to_4x4()
    bones = [bone for bone in armature.data.bones if bone.use_deform] or armature.data.bones
    size = max(max(axis) - min(axis) for axis in zip(*(linear @ bone.head_local for bone in bones), strict=True))
    # A rig modelled in centimetres or millimetres is still a person.
    scale = 1.0 if 0.2 < size < 6 or size < 1e-9 else 10.0 ** round(math.log10(1.6 / size))
    upright = _Y_UP @ Matrix.Scale(scale, 4)
    return Stage(upright @ linear, upright @ Matrix.Translation(-placement.translation))
