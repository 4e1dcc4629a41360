"""The result is right on the animator's own rig."""

import math
import os

import bpy
import rigs
from mathutils import Matrix, Vector
from rigs import bone
from support import ROOT, Case, curves, generate_exactly, import_file, module, ops, place, shot, track, worst

ENDS = [f"DEF-{part}.{side}" for part in ("hand", "foot", "toe") for side in "LR"]
BENDS = [f"DEF-{part}.{side}" for part in ("forearm", "shin") for side in "LR"]


class Rigs(Case):
    def assert_matches_headless(self, armature, frames, limit=0.001):
        names = armature.pose.bones.keys()
        error = worst(track(armature, names, frames), self.headless(names, frames))
        print(f"{1000 * error:.2f} mm from the headless result", end=" ", flush=True)
        self.assertLess(error, limit)

    def test_mixamo_rig_walks_as_it_does_headless(self):
        hero = rigs.mixamo()
        rigs.skin(hero)
        rest = [each.matrix_local.copy() for each in hero.data.bones], hero.matrix_world.copy()
        self.assertEqual(generate_exactly(prompt="walk", seconds=3), {"FINISHED"})
        hips = track(hero, [bone("Hips")], (1, 72))
        self.assertGreater(hips[1, bone("Hips")].y - hips[72, bone("Hips")].y, 1.0)
        self.assert_matches_headless(hero, range(1, 73))
        self.assertEqual(rest, ([each.matrix_local for each in hero.data.bones], hero.matrix_world))

    def test_rotation_modes_bone_flags_and_frame_rate_are_respected(self):
        hero = rigs.mixamo(root=True)
        bpy.ops.object.mode_set(mode="EDIT")
        for each in hero.data.edit_bones:
            each.use_connect = bool(each.parent) and (each.parent.tail - each.head).length < 1e-4
        hero.data.edit_bones[bone("Head")].use_inherit_rotation = False
        hero.data.edit_bones["root"].use_local_location = False
        hero.data.edit_bones["root"].roll = 1
        bpy.ops.object.mode_set(mode="OBJECT")
        modes = ["XYZ", "QUATERNION", "ZXY", "AXIS_ANGLE", "YZX", "XZY", "YXZ", "ZYX"]
        for number, each in enumerate(hero.pose.bones):
            each.rotation_mode = modes[number % len(modes)]
        bpy.context.scene.render.fps = 60
        ops.generate(prompt="spin around", seconds=2)
        self.assertEqual([each.rotation_mode for each in hero.pose.bones][:8], modes)
        self.assertAlmostEqual(hero.animation_data.action.frame_range[1], 120, delta=1)
        for curve in curves(hero.animation_data.action):
            if "euler" in curve.data_path or "quaternion" in curve.data_path:
                steps = (abs(curve.evaluate(frame + 1) - curve.evaluate(frame)) for frame in range(1, 119))
                self.assertLess(max(steps), 0.5 if "quaternion" in curve.data_path else 2.5, curve.data_path)
        names = [name for name in hero.pose.bones.keys() if name != "root"]  # noqa: SIM118
        self.assertLess(worst(track(hero, names, range(1, 119)), self.headless(names, range(1, 119))), 0.001)

    def test_a_shot_starts_where_the_character_stands_and_goes_where_it_faces(self):
        hero = rigs.mixamo()
        ops.generate(prompt="walk", seconds=2)
        at_origin, before = track(hero, [bone("LeftFoot")], (1, 40)), hero.matrix_world.copy()
        hero.location, hero.rotation_euler.z = (5, 2, 1), math.radians(70)
        ops.generate()
        move = hero.matrix_world @ before.inverted()
        expected = {key: move @ position for key, position in at_origin.items()}
        self.assertLess(worst(track(hero, [bone("LeftFoot")], (1, 40)), expected), 0.002)

    def assert_walks_upright_on(self, floor, hero):
        generate_exactly(prompt="walk", seconds=3)
        frames, toes = range(1, 72, 5), [bone("LeftToeBase"), bone("RightToeBase")]
        found = track(hero, [bone("Hips"), bone("Head"), *toes], frames)
        for frame in frames:
            self.assertAlmostEqual(min(found[frame, toe].z for toe in toes), floor, delta=0.06)
            self.assertGreater((found[frame, bone("Head")] - found[frame, bone("Hips")]).normalized().z, 0.97)

    def test_a_rest_pose_that_does_not_stand(self):
        hero = rigs.mixamo()
        folded = {each.name for each in hero.data.bones[bone("Spine")].children_recursive}
        waist = Matrix.Translation((0, 122, 0))
        fold = waist @ Matrix.Rotation(math.pi / 2, 4, "Z") @ waist.inverted()
        rigs.edit_rest(hero, lambda name, matrix: fold @ matrix if name in folded else matrix)
        for each in hero.pose.bones:
            each.rotation_mode = "ZXY"
        self.assert_walks_upright_on(0, hero)
        self.assert_matches_headless(hero, range(1, 72, 3))

    def test_a_rig_whose_origin_is_in_its_hips_finds_the_floor(self):
        cases = ((False, 0, 0), (False, 1, 0), (False, 3, 3), (True, 0, 0), (True, 1, 0), (True, 3, 2))
        for has_skin, height, floor in cases:
            with self.subTest(has_skin=has_skin, height=height):
                bpy.ops.wm.read_homefile(use_empty=True)
                hero, down = rigs.mixamo(), Matrix.Translation(Vector((0, -100, 0)))
                if has_skin:
                    rigs.skin(hero).data.transform(down)
                rigs.edit_rest(hero, lambda _, matrix, down=down: down @ matrix).location.z = height
                self.assert_walks_upright_on(floor, hero)

    def test_root_motion_with_no_root_bone_stays_on_the_hips(self):
        hero = rigs.mixamo()
        generate_exactly(prompt="walk", seconds=3)
        before, shot().switches.root_motion = track(hero, [bone("LeftHand")], (1, 70)), "WORLD"
        ops.generate()
        self.assertLess(worst(before, track(hero, [bone("LeftHand")], (1, 70))), 0.002)
        warnings = module("shot.document").view(shot()).warnings
        self.assertEqual(warnings, ["'Hero' has no root bone, so its hips carry the travel"])

    def test_rigify_in_ik_and_in_fk(self):
        rig = rigs.rigify()
        rig.pose.bones["chest"].rotation_quaternion = (0.9, 0.3, 0, 0)
        rig.pose.bones["foot_heel_ik.L"].rotation_euler.x = 0.5
        ops.generate(prompt="crouch down and turn around", seconds=2)
        paths = {curve.data_path for curve in curves(rig.animation_data.action)}
        self.assertFalse([path for path in paths if any(f'["{kind}-' in path for kind in ("DEF", "ORG", "MCH"))])
        frames, body = range(1, 48, 3), [*ENDS, "DEF-spine", "DEF-spine.006", "DEF-f_index.03.L"]
        expected = self.headless(body + BENDS, frames)
        for mode in ("IK", "poles", "FK"):
            for name in ("thigh_parent.L", "thigh_parent.R", "upper_arm_parent.L", "upper_arm_parent.R"):
                rig.pose.bones[name]["pole_vector"] = mode == "poles"
            rigs.set_rigify_fk(rig, mode == "FK")
            found = track(rig, body + BENDS, frames)
            ends, bends = (
                worst(
                    {k: v for k, v in found.items() if k[1] in names},
                    {k: v for k, v in expected.items() if k[1] in names},
                )
                for names in (body, BENDS)
            )
            print(f"{mode}: {1000 * ends:.2f} mm, knees and elbows {1000 * bends:.1f} mm;", end=" ", flush=True)
            with self.subTest(mode):
                self.assertLess(ends, 0.005)
                # The knees are right for the poles as they were, which was off.
                self.assertLess(bends, 0.012 if mode == "poles" else 0.005)

    def test_imported_characters(self):
        samples = ROOT.parent / "shared" / "samples"
        if not samples.is_dir():
            self.skipTest("there is no ../shared")
        skinned = ("gltf/ue_named_zombie.glb", "gltf/CesiumMan.glb", "fbx/pab_arnaud_binary75.fbx")
        for name in (*skinned, "bvh/accad_male1_walk.bvh", "bvh/cmu_02_01_walk.bvh", "fbx/pab_walk_binary74.fbx"):
            with self.subTest(name):
                bpy.ops.wm.read_homefile(use_empty=True)
                import_file(samples / name)
                hero = rigs.activate(next(each for each in bpy.data.objects if each.type == "ARMATURE"))
                generate_exactly(prompt="walk", seconds=3)
                parts = bpy.context.scene.kinegraph.rig.parts
                names = [row.bone for row in parts if row.bone]
                ours, theirs = track(hero, names, range(1, 72, 5)), self.headless(names, range(1, 72, 5))
                # The shot starts where the character stands, so shapes are compared.
                metres = module("shot.shots").body_of(hero).stage.from_world.median_scale
                gap = max(
                    abs(metres * (a - ours[1, names[0]]).length - (theirs[key] - theirs[1, names[0]]).length)
                    for key, a in ours.items()
                )
                self.assertLess(gap, 0.001)
                self.assertAlmostEqual(metres * min(each.z for each in ours.values()), 0.05, delta=0.12)
                self.assertTrue(all(ours[f, parts["head"].bone].z > ours[f, parts["hips"].bone].z for f in (1, 71)))

    def test_the_map_is_shown_and_can_be_corrected(self):
        hero = rigs.mixamo()
        ops.detect_rig()
        parts = bpy.context.scene.kinegraph.rig.parts
        self.assertEqual((parts["left_shin"].bone, parts["head"].bone), (bone("LeftLeg"), bone("Head")))
        ops.map_bone(part="left_toes", bone="")
        hero = self.reopen()
        generate_exactly(prompt="walk", seconds=3)
        paths = {curve.data_path for curve in curves(hero.animation_data.action) if len(curve.keyframe_points) > 1}
        self.assertEqual([any(f"{side}ToeBase" in path for path in paths) for side in ("Left", "Right")], [False, True])
        self.assert_matches_headless(hero, range(1, 72, 9))
        ops.map_bone(part="left_hand", bone=bone("LeftFoot"))
        with self.refused("LeftFoot"):
            ops.generate()
        ops.detect_rig()
        ops.generate()

    def test_linked_rigs(self):
        rigs.mixamo()
        library = str(self.folder / "library.blend")
        bpy.ops.wm.save_as_mainfile(filepath=library)
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(library, link=True) as (_, linked):
            linked.objects = ["Hero"]
        bpy.context.scene.collection.objects.link(linked.objects[0])
        rigs.activate(linked.objects[0])
        with self.refused("Library Override"):
            ops.generate(prompt="walk")
        hero = linked.objects[0].override_hierarchy_create(
            bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
        )
        rigs.activate(hero)
        ops.generate(prompt="walk", seconds=3)
        before = track(hero, [bone("LeftHand")], (1, 60))
        self.assertGreater((before[1, bone("LeftHand")] - before[60, bone("LeftHand")]).length, 0.5)
        hero = self.reopen()
        self.assertLess(worst(before, track(hero, [bone("LeftHand")], (1, 60))), 1e-6)
        self.assertEqual((len(hero.animation_data.nla_tracks), shot().beats[0].text), (1, "walk"))

    def test_a_linked_rigify_rig(self):
        rigs.rigify()
        ops.generate(prompt="walk", seconds=3)
        local = track(bpy.context.object, ENDS + BENDS, (1, 30))
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(os.environ["RIGIFY_FIXTURE"], link=True) as (_, linked):
            linked.objects = ["rig"]
        scene = bpy.context.scene
        scene.collection.objects.link(linked.objects[0])
        rig = linked.objects[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
        before = rigs.activate(rig), len(bpy.data.objects)
        ops.generate(prompt="walk", seconds=3)
        self.assertEqual((bpy.context.object, len(bpy.data.objects), len(bpy.data.scenes)), (*before, 1))
        self.assertLess(worst(local, track(self.reopen(), ENDS + BENDS, (1, 30))), 0.001)

    def test_what_cannot_be_animated_is_named(self):
        with self.refused("Select the armature"):
            ops.generate(prompt="walk")
        bpy.ops.object.armature_add()
        with self.refused("'Armature' is no humanoid"):
            ops.generate(prompt="walk")
        hero = rigs.mixamo()
        with self.refused("no shot yet"):
            ops.generate()
        with self.refused("seconds"):
            ops.generate(prompt="walk", seconds=500)
        hero.scale.x *= 2
        with self.refused("scale"):
            ops.generate(prompt="walk", seconds=3)
        self.assertIsNone(hero.animation_data)
        self.assertGreater(place(hero, bone("Head")).z, 1.5)
