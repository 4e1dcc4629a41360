"""Meshes and curves as the engine's flat buffers, in shot space."""

from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix, Vector, geometry
from numpy.typing import NDArray

from ..engine import Refused, kg

# Skin only tells the engine where the soles and the body's outline are, and Python reads weights slowly.
_MAX_SKIN_VERTICES = 30_000
_POINTS_PER_SEGMENT = 8


def _positions(mesh: Mesh, to_shot: Matrix) -> NDArray[np.float32]:
    local = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", local.ravel())
    matrix = np.array(to_shot, np.float32)
    moved: NDArray[np.float32] = local @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def _triangles(mesh: Mesh, to_shot: Matrix) -> NDArray[np.uint32]:
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    return (corners[:, ::-1] if to_shot.is_negative else corners).astype(np.uint32)


def read_prop(source: Object, matrix: Matrix, attach: str | None) -> kg.Prop:
    """The object as it is shown, with its modifiers. `matrix` takes its own space to the engine's."""
    evaluated = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    try:
        if not mesh or not mesh.polygons:
            raise Refused(f"'{source.name}' has no faces, so it cannot be a prop")
        return kg.Prop(_positions(mesh, matrix), _triangles(mesh, matrix), attach=attach).named(source.name)
    finally:
        evaluated.to_mesh_clear()


def skinned_meshes(armature: Object) -> list[Object]:
    return [
        each
        for each in bpy.context.scene.objects
        if each.type == "MESH" and not each.hide_render and each.find_armature() == armature and each.vertex_groups
    ]


def read_skin(armature: Object, to_shot: Matrix, joint_of_bone: Mapping[str, int]) -> kg.Skin | None:
    """The visible meshes that the armature deforms, at rest."""
    skinned = skinned_meshes(armature)
    stride = 1 + sum(len(each.data.vertices) for each in skinned) // _MAX_SKIN_VERTICES
    positions, triangles = [], []
    influences: list[list[tuple[float, int]]] = []
    for each in skinned:
        matrix, mesh = to_shot @ each.matrix_world, each.data
        points = _positions(mesh, matrix)
        joints = {group.index: joint_of_bone[group.name] for group in each.vertex_groups if group.name in joint_of_bone}
        numbers = np.full(len(points), -1)
        for index in range(0, len(points), stride):
            found = [(g.weight, joints[g.group]) for g in mesh.vertices[index].groups if g.weight and g.group in joints]
            if found:
                numbers[index] = len(influences)
                influences.append((sorted(found, reverse=True) + [(0.0, 0)] * 3)[:4])
        positions.append(points[numbers >= 0])
        corners = numbers[_triangles(mesh, matrix)]
        triangles.append(corners[(corners >= 0).all(axis=1)])
    if not influences:
        return None
    table = np.array(influences, np.float32)
    faces = np.concatenate(triangles).astype(np.uint32)
    return kg.Skin(np.concatenate(positions), faces, table[..., 1].astype(np.uint32), table[..., 0].copy())


def read_curve(source: Object) -> list[Vector]:
    """World points along the object's one spline, close enough that the engine's curve through them follows it."""
    splines = source.data.splines
    if len(splines) != 1:
        raise Refused(f"'{source.name}' has {len(splines)} splines. A path needs exactly one")
    spline = splines[0]
    if spline.type == "BEZIER":
        knots = list(spline.bezier_points)
        knots += knots[:1] if spline.use_cyclic_u else []
        points = [knots[0].co]
        for a, b in zip(knots, knots[1:], strict=False):
            points += geometry.interpolate_bezier(a.co, a.handle_right, b.handle_left, b.co, _POINTS_PER_SEGMENT + 1)[
                1:
            ]
    else:
        points = [point.co.xyz for point in spline.points] if spline.type == "POLY" else _tessellate(source)
        points += points[:1] if spline.use_cyclic_u else []
    return [source.matrix_world @ point for point in points]


def _tessellate(source: Object) -> list[Vector]:
    """A NURBS curve's centre line. A copy is used, since a bevel or a fill would give a surface."""
    curve = source.data.copy()
    curve.dimensions, curve.bevel_object, curve.bevel_depth, curve.extrude = "3D", None, 0, 0
    curve.splines[0].resolution_u = _POINTS_PER_SEGMENT // 2
    bare = bpy.data.objects.new("Kinegraph path", curve)
    try:
        return [vertex.co.copy() for vertex in bare.to_mesh().vertices]
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(curve)
