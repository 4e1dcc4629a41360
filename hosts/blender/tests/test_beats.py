"""The list of beats, their guides and the switches."""

import shutil

import bpy
import rigs
from mathutils import Matrix
from rigs import bone
from support import Case, add_box, add_object, bases, generate_exactly, keys, nodes, ops, place, shot, track, worst

HIPS, HAND = bone("Hips"), bone("RightHand")
LIMBS = [HIPS, HAND, bone("LeftFoot"), bone("Head")]


def markers():
    return sorted((marker.frame, marker.name) for marker in bpy.context.scene.timeline_markers)


class Beats(Case):
    def setUp(self):
        super().setUp()
        self.hero = rigs.mixamo()
        bpy.context.scene.render.fps = 30

    def test_fields_edit_the_graph_and_beats_are_marked(self):
        bpy.context.scene.timeline_markers.new("mine", frame=5)
        ops.add_beat(prompt="walk", seconds=2)
        ops.add_beat(prompt="jump", seconds=1)
        row = shot().beats[0]
        row.seed, row.guidance, row.recipe, row.trim_start, row.trim_end = 7, 2.1, "locomotion", 0.5, 1.5
        graph = nodes()
        self.assertEqual((graph[row.name]["seed"], graph[row.name]["guidance"]), (7, 2.1))
        self.assertEqual(graph[graph[row.name]["prompt"]]["recipe"], "locomotion")
        ops.generate()
        self.assertEqual(markers(), [(1, "walk"), (5, "mine"), (32, "jump")])
        ops.move_beat(index=1, by=-1)
        ops.generate()
        self.assertEqual(markers(), [(1, "jump"), (5, "mine"), (31, "walk")])
        ops.remove_beat(index=0)
        self.assertEqual([row.text for row in shot().beats], ["walk"])
        with self.refused("none at index 3"):
            ops.remove_beat(index=3)
        ops.remove_shot()
        self.assertEqual((markers(), len(bpy.data.node_groups)), ([(5, "mine")], 0))

    def test_an_existing_action_is_a_beat(self):
        ops.generate(prompt="wave the right hand", seconds=2)
        mine = self.hero.animation_data.action.copy()
        mine.name, written, played = "Wave", keys(mine), track(self.hero, LIMBS, range(1, 60, 7))
        ops.new_shot()
        ops.add_action(action="Wave")
        ops.add_beat(prompt="walk", seconds=2)
        shot().switches.foot_lock, shot().exact = False, True
        counts = len(bpy.data.objects), len(bpy.data.scenes)
        ops.generate()
        self.assertLess(worst(played, track(self.hero, LIMBS, range(1, 60, 7))), 0.003)
        self.assertAlmostEqual(self.hero.animation_data.action.frame_range[1], 120, delta=1)
        self.assertEqual((keys(mine), (len(bpy.data.objects), len(bpy.data.scenes))), (written, counts))
        self.assertLess(worst(track(self.hero, LIMBS, range(1, 120, 7)), self.headless(LIMBS, range(1, 120, 7))), 0.001)
        shot().sources[0].action = bpy.data.actions.new("Blank")
        with self.refused("'Blank' moves no bone"):
            ops.generate()

    def test_a_locked_beat_survives_rerolls_and_moving_the_project(self):
        for prompt in ("walk", "wave"):
            ops.add_beat(prompt=prompt, seconds=2)
        shot().switches.foot_lock = False
        generate_exactly()
        first, second = (track(self.hero, LIMBS, frames) for frames in (range(1, 55, 9), range(90, 120, 9)))
        ops.lock(index=0)
        with self.refused("locked"):
            ops.reroll(index=0)
        ops.reroll(index=1)
        self.assertGreater(worst(second, track(self.hero, LIMBS, range(90, 120, 9))), 0.02)
        shot().beats[0].seed = 99
        (self.folder / "here").mkdir()
        self.reopen("here/scene.blend")
        shutil.move(self.folder / "here", self.folder / "there")
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "there" / "scene.blend"))
        self.assertTrue(shot().path.startswith(str(self.folder / "there")))
        ops.generate()
        self.assertLess(worst(first, track(bpy.context.object, LIMBS, range(1, 55, 9))), 0.002)
        ops.unlock(index=0)
        ops.generate()
        self.assertGreater(worst(first, track(bpy.context.object, LIMBS, range(1, 55, 9))), 0.02)

    def test_a_curve_is_a_path(self):
        self.hero.location = (4, 1, 0)
        curve = add_object("Route", bpy.data.curves.new("Route", "CURVE"), (4, 1, 0))
        points = curve.data.splines.new("BEZIER").bezier_points
        points.add(2)
        for point, position in zip(points, ((0, 0, 0), (0.3, -1.5, 0), (1.5, -2.5, 0)), strict=True):
            point.co, point.handle_left_type, point.handle_right_type = position, "AUTO", "AUTO"
        ops.add_beat(prompt="walk", seconds=3)
        ops.add_guide(object="Route")
        for end in ((1.5, -2.5, 0), (-1, -2.5, 0)):
            points[2].co = end
            ops.generate()
            arrived = track(self.hero, [HIPS], [90])[90, HIPS]
            self.assertLess((arrived - curve.matrix_world @ points[2].co).xy.length, 0.08)
        bpy.data.objects.remove(curve)
        with self.refused("was deleted"):
            ops.generate()
        ops.remove_guide(node=shot().sources[0].name)
        ops.generate()

    def test_an_empty_is_reached_on_a_mesh_prop(self):
        add_box("Table", (-0.6, -0.8, 0), (0.1, -0.3, 1))
        target = add_object("Spot", location=(-0.25, -0.4, 1.1))
        ops.add_beat(prompt="stand and reach forward with the right hand", seconds=3)
        ops.add_guide(object="Spot", part="right_hand", start=1.5, end=2.5, prop="Table")
        generate_exactly()
        held = track(self.hero, [HAND], (50, 70))
        self.assertLess((held[50, HAND] - target.location).xy.length, 0.12)
        self.assertTrue(1 < held[50, HAND].z < 1.08, held)
        self.assertLess((held[50, HAND] - held[70, HAND]).length, 0.02)
        self.assertLess(worst(track(self.hero, LIMBS, (1, 60)), self.headless(LIMBS, (1, 60))), 0.001)

    def test_a_mesh_on_a_bone_is_carried(self):
        holster, grip = add_box("Holster", (-0.24, -0.06, 0.8), (-0.17, 0.06, 1)), add_object("Grip")
        grip.parent, grip.location = holster, (-0.25, 0, 0.95)
        holster.parent, holster.parent_type, holster.parent_bone = self.hero, "BONE", HIPS
        bpy.context.view_layer.update()
        holster.matrix_world = Matrix()
        ops.add_beat(prompt="walk", seconds=3)
        ops.add_guide(object="Grip", part="right_hand", start=2, end=2.8, prop="Holster")
        ops.generate()
        bpy.context.scene.frame_set(75)
        self.assertLess(grip.matrix_world.translation.y, -1)
        self.assertLess((place(self.hero, HAND) - grip.matrix_world.translation).length, 0.12)
        ops.bake()

    def test_the_current_pose_is_pinned(self):
        ops.generate(prompt="raise both arms above the head", seconds=2)
        bpy.context.scene.frame_set(45)
        reach = (place(self.hero, HAND) - place(self.hero, bone("RightUpLeg"))).length
        height, posed = place(self.hero, HAND).z, bases(self.hero)
        ops.pin_pose()
        self.assertEqual(bases(self.hero), posed)
        hero = self.reopen()
        ops.generate(prompt="stand still")
        bpy.context.scene.frame_set(45)
        self.assertAlmostEqual(place(hero, HAND).z, height, delta=0.015)
        self.assertAlmostEqual((place(hero, HAND) - place(hero, bone("RightUpLeg"))).length, reach, delta=0.015)

    def test_switches(self):
        bpy.data.objects.remove(self.hero)
        hero = rigs.mixamo(root=True)
        ops.generate(prompt="walk", seconds=3)
        plain = track(hero, [HAND, HIPS, "root"], [80])
        self.assertLess(plain[80, "root"].length, 1e-4)
        shot().switches.mirror = True
        ops.generate()
        left = track(hero, [bone("LeftHand")], [80])[80, bone("LeftHand")]
        left.x *= -1
        self.assertLess((left - plain[80, HAND]).length, 0.01)
        shot().switches.mirror, shot().switches.root_motion = False, "WORLD"
        ops.generate()
        rooted = track(hero, [HIPS, "root"], [80])
        self.assertLess((rooted[80, HIPS] - plain[80, HIPS]).length, 0.002)
        self.assertLess((rooted[80, HIPS] - rooted[80, "root"]).xy.length, 0.2)
        shot().switches.root_motion = "IN_PLACE"
        ops.generate()
        self.assertLess(track(hero, [HIPS], [80])[80, HIPS].xy.length, 0.2)
        self.assertIn("Contact", [node["type"] for node in nodes().values()])
        shot().switches.foot_lock = False
        self.assertNotIn("Contact", [node["type"] for node in nodes().values()])
