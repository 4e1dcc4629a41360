"""The peer of `conversion.py`: Blender imports a BVH file and exports it as a GLB, with its default settings."""

import importlib
import os
import sys

bpy = importlib.import_module("bpy")

source, target = sys.argv[-2:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_anim.bvh(filepath=source, update_scene_fps=True, update_scene_duration=True)
bpy.ops.export_scene.gltf(filepath=target)
print(f"\nBlender {bpy.app.version_string}", flush=True)
# Blender 4.5 can hang in an ordinary exit. Leaving it out only makes the peer faster.
os._exit(0)
