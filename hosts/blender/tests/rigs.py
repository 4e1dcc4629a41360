"""Armatures for the tests, made here."""

import math
import os

import bpy
from mathutils import Vector

SPINE = [("Hips", 100), ("Spine", 110), ("Spine1", 122), ("Spine2", 135), ("Neck", 150), ("Head", 160)]
ARM = [("Shoulder", 6, 144, 0), ("Arm", 18, 144, 0), ("ForeArm", 45, 144, -1.5), ("Hand", 72, 144, 0)]
LEG = [("UpLeg", 9, 94, 0), ("Leg", 9, 52, 1.5), ("Foot", 9, 9, -2), ("ToeBase", 9, 1, 11), ("Toe_End", 9, 1, 19)]
FINGERS = {"Thumb": (75, 4), "Index": (81, 3), "Middle": (81.5, 1), "Ring": (81, -1), "Pinky": (80, -3)}


def bone(name):
    return f"mixamorig:{name}"


def joints():
    """Name, parent and position in centimetres with Y up: the 65 bones of a Mixamo character."""
    column = [(name, 0, height, 0) for name, height in [*SPINE, ("HeadTop_End", 180)]]
    chains = [(None, column)]
    for side, sign in (("Left", 1), ("Right", -1)):
        sided = [("Spine2", ARM), ("Hips", LEG)]
        for finger, (x, z) in FINGERS.items():
            spread = 2 if finger == "Thumb" else 0
            sided.append((f"{side}Hand", [(f"Hand{finger}{n + 1}", x + 3 * n, 144, z + spread * n) for n in range(4)]))
        chains += [(top, [(side + name, sign * x, y, z) for name, x, y, z in chain]) for top, chain in sided]
    for parent, chain in chains:
        for name, *position in chain:
            yield name, parent, Vector(position)
            parent = name


def activate(armature):
    bpy.context.view_layer.objects.active = armature
    armature.select_set(True)
    bpy.context.view_layer.update()
    return armature


def mixamo(name="Hero", root=False, rename=bone):
    """As the FBX importer leaves one: Y-up centimetres, in an object that is scaled by 0.01 and turned upright."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    armature.scale, armature.rotation_euler = (0.01,) * 3, (math.pi / 2, 0, 0)
    activate(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    bones, table = armature.data.edit_bones, list(joints())
    if root:
        bones.new("root").tail = table[0][2]
    for number, (joint, parent, head) in enumerate(table):
        made = bones.new(rename(joint))
        made.head, made.parent = head, bones[rename(parent)] if parent else bones.get("root")
        onward = (head - made.parent.head).normalized() * 4 if parent else None
        made.tail = next((place for _, above, place in table if above == joint), None) or head + onward
        made.roll = 0.37 * number
    bpy.ops.object.mode_set(mode="OBJECT")
    return activate(armature)


def edit_rest(armature, change):
    """Gives `change` each edit bone's name and matrix, for the matrix that it is to have."""
    bpy.ops.object.mode_set(mode="EDIT")
    for each in armature.data.edit_bones:
        each.matrix = change(each.name, each.matrix)
    bpy.ops.object.mode_set(mode="OBJECT")
    return activate(armature)


def skin(armature):
    """A rounded block on each bone."""
    vertices, faces, groups = [], [], []
    for each in armature.data.bones:
        if each.children and each.name != "root":
            is_trunk = "Spine" in each.name or each.name.endswith("Hips")
            width = 12 if is_trunk else 8 if each.name.endswith("Head") else min(5, each.length / 3)
            width, first = min(width, each.head_local.y), len(vertices)
            ring = [(width * math.cos(n * math.pi / 4), width * math.sin(n * math.pi / 4)) for n in range(8)]
            points = [
                each.matrix_local @ Vector((x, y, z))
                for y in (-9 * each.name.endswith("Hips"), each.length)
                for x, z in ring
            ]
            vertices += [(point.x, max(point.y, 0), point.z) for point in points]
            faces += [[first + k for k in (n, n + 8, (n + 1) % 8 + 8, (n + 1) % 8)] for n in range(8)]
            faces += [list(range(first, first + 8)), list(range(first + 15, first + 7, -1))]
            groups.append((each.name, list(range(first, len(vertices)))))
    mesh = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    mesh.data.from_pydata(vertices, [], faces)
    for name, members in groups:
        mesh.vertex_groups.new(name=name).add(members, 1, "REPLACE")
    mesh.parent, mesh.modifiers.new("Armature", "ARMATURE").object = armature, armature
    bpy.context.scene.collection.objects.link(mesh)
    bpy.context.view_layer.update()
    return mesh


def rigify():
    """The stock human, in an otherwise empty file. Generating it is slow, so it is kept."""
    path = os.environ["RIGIFY_FIXTURE"]
    if not os.path.exists(path):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(bpy.data.objects["metarig"])
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    bpy.ops.wm.open_mainfile(filepath=path, use_scripts=False)
    return activate(bpy.data.objects["rig"])


def set_rigify_fk(rig, is_fk):
    for limb in ("upper_arm", "thigh"):
        for side in "LR":
            rig.pose.bones[f"{limb}_parent.{side}"]["IK_FK"] = float(is_fk)
    rig.update_tag()
    bpy.context.view_layer.update()
