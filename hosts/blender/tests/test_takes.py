"""Takes are new muted tracks, and nothing that the animator made is lost."""

import bpy
import rigs
from rigs import bone
from support import Case, curves, generate_exactly, keys, ops, shot, track, worst

HAND = [bone("LeftHand")]


class Takes(Case):
    def setUp(self):
        super().setUp()
        self.hero = rigs.mixamo()

    def takes(self):
        return [each.strips[0].action for each in bpy.data.objects["Hero"].animation_data.nla_tracks]

    def test_regenerating_touches_no_take_and_no_action_of_the_animator(self):
        self.hero.pose.bones[bone("Head")].keyframe_insert("rotation_quaternion", frame=3)
        self.hero.animation_data.action.name, mine = "Mine", keys(self.hero.animation_data.action)
        ops.generate(prompt="walk", seconds=2)
        curves(self.takes()[0])[0].keyframe_points[0].co.y += 0.25
        take, result = keys(self.takes()[0]), self.hero.animation_data.action
        curves(result)[1].keyframe_points[0].co.y += 0.25
        edited = keys(result)
        ops.generate(prompt="jump")
        count = len(bpy.data.actions)
        ops.generate()
        self.assertEqual((len(bpy.data.actions), len(self.takes())), (count, 2))
        hero = self.reopen()
        self.assertEqual((keys(bpy.data.actions["Mine"]), keys(self.takes()[0])), (mine, take))
        self.assertIn(edited, [keys(action) for action in bpy.data.actions])
        self.assertTrue(all(each.mute for each in hero.animation_data.nla_tracks))
        hero.animation_data.action.name = "Renamed"
        ops.show_take(track=hero.animation_data.nla_tracks[0].name)
        ops.generate(prompt="walk")
        self.assertEqual((keys(self.takes()[0]), bpy.data.actions["Renamed"].users), (take, 1))

    def test_auto_bake_is_on_for_new_shots_and_remembered_for_each(self):
        ops.add_beat(prompt="walk", seconds=2)
        self.assertTrue(shot().auto_bake)
        shot().auto_bake = False
        ops.generate()
        self.assertEqual(self.takes(), [])
        ops.new_shot(name="Other")
        self.reopen()
        self.assertTrue(shot().auto_bake)
        ops.select_shot(name="Shot 1")
        self.assertFalse(shot().auto_bake)

    def test_manual_bake_of_all_beats_or_one_never_generates(self):
        ops.add_beat(prompt="walk", seconds=2)
        ops.add_beat(prompt="jump", seconds=1)
        shot().auto_bake, shot().frame_start, shot().beats[1].seed = False, 101, 4321
        with self.refused("Generate it first"):
            ops.bake()
        generate_exactly()
        result = track(self.hero, HAND, range(150, 170))
        self.hero = self.reopen()
        ops.bake()
        ops.bake(index=1)
        whole, one = self.hero.animation_data.nla_tracks
        self.assertEqual([(each.mute, each.strips[0].frame_start) for each in (whole, one)], [(True, 101), (True, 149)])
        self.hero.animation_data.action, one.mute = None, False
        self.assertLess(worst(result, track(self.hero, HAND, range(150, 170))), 0.002)

    def test_keys_are_few_unless_every_frame_is_asked_for(self):
        ops.generate(prompt="walk", seconds=2)
        few = sum(map(len, keys(self.hero.animation_data.action).values()))
        shot().every_frame = True
        ops.generate()
        every = keys(self.hero.animation_data.action)
        self.assertEqual(max(map(len, every.values())), 48)
        self.assertLess(few, sum(map(len, every.values())))

    def test_generating_is_one_undo_step(self):
        bpy.ops.ed.undo_push(message="Start")
        ops.generate("EXEC_DEFAULT", True, prompt="walk", seconds=2)
        ops.generate("EXEC_DEFAULT", True, prompt="jump")
        bpy.ops.ed.undo()
        self.assertEqual((shot().beats[0].text, len(self.takes())), ("walk", 1))
        bpy.ops.ed.undo()
        self.assertEqual((shot(), len(bpy.data.actions), len(bpy.context.scene.timeline_markers)), (None, 0, 0))
        bpy.ops.ed.redo()
        ops.bake()
        self.assertEqual(len(self.takes()), 2)
