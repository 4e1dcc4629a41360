"""What the tests share. They act through operators and judge by Blender's own evaluation."""

import importlib
import os
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

import bpy
import rigs

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = "bl_ext.user_default.kinegraph"
ops = bpy.ops.kinegraph


def install():
    assert os.environ["BLENDER_USER_RESOURCES"], "the user's own Blender must be left alone"
    path = str(ROOT / "dist" / "kinegraph-blender.zip")
    bpy.ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
    assert PACKAGE in bpy.context.preferences.addons


def module(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def generate_exactly(**options):
    """For comparing to a millimetre. The default curves are allowed five."""
    ops.generate(**options)
    shot().exact = True
    return ops.generate()


def shot():
    return bpy.context.scene.kinegraph.shot


def nodes(text=None):
    return tomllib.loads(text or shot().text)["nodes"]


def place(armature, bone):
    return armature.matrix_world @ armature.pose.bones[bone].head


def track(armature, bones, frames):
    """World positions by frame and bone."""
    found = {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found |= {(frame, bone): place(armature, bone) for bone in bones}
    return found


def worst(a, b):
    assert a and a.keys() == b.keys()
    return max((a[key] - b[key]).length for key in a)


def curves(action):
    if not hasattr(action, "layers"):
        return list(action.fcurves)
    return [curve for layer in action.layers for bag in layer.strips[0].channelbags for curve in bag.fcurves]


def keys(action):
    return {(c.data_path, c.array_index): [tuple(key.co) for key in c.keyframe_points] for c in curves(action)}


def bases(armature):
    return {bone.name: bone.matrix_basis.copy() for bone in armature.pose.bones}


def add_object(name, data=None, location=(0, 0, 0)):
    made = bpy.data.objects.new(name, data)
    made.location = location
    bpy.context.scene.collection.objects.link(made)
    return made


def add_box(name, low, high):
    mesh = bpy.data.meshes.new(name)
    corners = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    mesh.from_pydata(corners, [], [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return add_object(name, mesh)


def import_file(path):
    """With Blender's own importer."""
    # In 4.2, reading this leaves the scene as the owner of `bpy.context`. Rigify reads it, a file load then frees that
    # scene, and the glTF importer writes there. Reading it again makes the owner a live one.
    assert bpy.context.layer_collection
    importers = {".glb": bpy.ops.import_scene.gltf, ".fbx": bpy.ops.import_scene.fbx, ".bvh": bpy.ops.import_anim.bvh}
    importers[path.suffix](filepath=str(path))


class Case(unittest.TestCase):
    def setUp(self):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" é")))

    def refused(self, words):
        """A script gets an operator's error report as an exception. A crash would hold a traceback."""
        return self.assertRaisesRegex(RuntimeError, f"(?s)^(?!.*Traceback).*{words}")

    def reopen(self, name="scene.blend"):
        path = str(self.folder / name)
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
        return bpy.context.view_layer.objects.active

    def headless(self, bones, frames):
        """Saves the graph, runs it with the command line, and reads its export with Blender's own importer."""
        graph, ours = self.folder / "headless.toml", bpy.context.view_layer.objects.active
        ops.save_graph(filepath=str(graph), overwrite=True)
        result = module("shot.document").view(shot()).outline.result
        export = graph.with_name("export.toml")
        export.write_text(f'{graph.read_text()}\n[nodes.out]\ntype = "Export"\nclip = "{result}"\npath = "out.glb"\n')
        run = subprocess.run([os.environ["KINEGRAPH"], "run", export], capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        before, first = set(bpy.data.objects), shot().frame_start
        import_file(self.folder / "out.glb")
        added = set(bpy.data.objects) - before
        imported = next(each for each in added if each.type == "ARMATURE")
        found = track(imported, bones, [frame - first for frame in frames])
        bpy.data.batch_remove(added)
        rigs.activate(ours)
        return {(frame + first, bone): position for (frame, bone), position in found.items()}
