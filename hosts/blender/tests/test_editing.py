"""A take has few, smooth keys, and a pose that is keyed on it eases in."""

import bpy
import rigs
from mathutils import Euler, Vector
from rigs import bone
from support import Case, add_box, add_object, curves, module, nodes, ops, place, shot, track, worst

FEET = [bone("LeftFoot"), bone("RightFoot")]
HAND = bone("LeftHand")
FRAMES = range(1, 73)


def planted(found):
    """The frames and bones at which a foot does not move."""
    return [
        (at, name)
        for at, name in found
        if (at + 1, name) in found and (found[at, name] - found[at + 1, name]).length < 1e-4
    ]


class Editing(Case):
    def setUp(self):
        super().setUp()
        self.hero = rigs.mixamo()

    def test_a_third_of_the_frames_are_keyed_and_the_body_stays_within_five_millimetres(self):
        names = [each.name for each in self.hero.pose.bones]
        ops.add_beat(prompt="walk forward", seconds=3)
        shot().every_frame = True
        ops.generate()
        exact, feet = track(self.hero, names, FRAMES), track(self.hero, FEET, FRAMES)
        shot().every_frame = False
        ops.generate()
        moving = [curve for curve in curves(self.hero.animation_data.action) if len(curve.keyframe_points) > 1]
        share = sum(len(curve.keyframe_points) for curve in moving) / (len(moving) * len(FRAMES))
        print(f"keyed: {share:.0%}")
        self.assertLess(share, 1 / 3)
        self.assertEqual({key.interpolation for curve in moving for key in curve.keyframe_points}, {"BEZIER"})
        smooth = track(self.hero, names, FRAMES)
        self.assertLess(worst(exact, smooth), 0.005)
        self.assertLess(max((exact[key] - smooth[key]).length for key in planted(feet)), 0.001)

    def test_a_keyed_pose_eases_over_its_range_and_leaves_planted_feet_planted(self):
        ops.add_beat(prompt="walk forward", seconds=3)
        shot().exact = True
        ops.generate()
        feet = planted(track(self.hero, FEET, FRAMES))
        shot().exact = False
        ops.generate()
        before = track(self.hero, [HAND, *FEET], FRAMES)
        bpy.context.scene.frame_set(36)
        bpy.context.scene.kinegraph.ease_frames = 10
        ops.start_posing()
        ops.drag(handle="hips", location=place(self.hero, bone("Hips")) - Vector((0, 0, 0.08)))
        ops.drag(handle="left_hand", location=place(self.hero, HAND) + Vector((0, -0.1, 0.5)))
        wanted = place(self.hero, HAND)
        ops.insert_keys()
        after = track(self.hero, [HAND, *FEET], FRAMES)
        moved = [(after[at, HAND] - before[at, HAND]).length for at in FRAMES]
        self.assertLess((after[36, HAND] - wanted).length, 0.001)
        self.assertLess(max(moved[:26] + moved[45:]), 0.001)
        self.assertLess(max(abs(a - b) for a, b in zip(moved, moved[1:], strict=False)), 0.25 * max(moved))
        self.assertLess(max((after[key] - before[key]).length for key in feet), 0.003)

    def key(self, frame, ease, **moves):
        """Drags handles by these offsets, and keys that."""
        bpy.context.scene.frame_set(frame)
        bpy.context.scene.kinegraph.ease_frames = ease
        ops.start_posing()
        for handle, offset in moves.items():
            name = HAND if handle == "left_hand" else bone("Hips")
            ops.drag(handle=handle, location=place(self.hero, name) + Vector(offset))
        ops.insert_keys()

    def test_keyed_poses_change_nothing_outside_their_ranges_or_at_each_other(self):
        ops.generate(prompt="stand still", seconds=3)
        before = track(self.hero, [HAND], FRAMES)
        self.key(30, 8, left_hand=(0, -0.2, 0.5))
        first = track(self.hero, [HAND], FRAMES)
        self.assertLess(max((first[at, HAND] - before[at, HAND]).length for at in FRAMES if abs(at - 30) >= 8), 0.001)
        self.key(36, 12, left_hand=(0.2, -0.1, 0.2))
        second = track(self.hero, [HAND], FRAMES)
        self.assertLess(max((second[at, HAND] - first[at, HAND]).length for at in FRAMES if not 30 < at < 48), 0.001)

    def test_feet_stay_planted_when_an_ease_runs_past_an_end(self):
        ops.generate(prompt="stand still", seconds=3)
        before = track(self.hero, FEET, FRAMES)
        for frame in (3, 70):
            self.key(frame, 12, hips=(0, 0, -0.08))
        self.assertLess(worst(before, track(self.hero, FEET, FRAMES)), 0.003)

    def test_a_property_that_had_no_keys_eases_like_any_other(self):
        ops.generate(prompt="stand still", seconds=3)
        names = [HAND, bone("Head")]
        before = track(self.hero, names, FRAMES)
        bpy.context.scene.frame_set(36)
        bones = self.hero.pose.bones
        bones[bone("Head")].scale = (1.3,) * 3
        bones[bone("Spine1")].location.x += 5
        ops.ease_pose()
        self.assertAlmostEqual(bones[bone("Head")].scale.x, 1.3, 3)
        after = track(self.hero, names, FRAMES)
        self.assertLess(max((after[key] - before[key]).length for key in before if abs(key[0] - 36) >= 12), 0.001)
        bpy.context.scene.frame_set(50)
        self.assertAlmostEqual(bones[bone("Head")].scale.x, 1, 3)

    def test_baking_an_edited_result_keeps_the_edits(self):
        ops.generate(prompt="stand still", seconds=3)
        self.key(30, 8, left_hand=(0, -0.2, 0.5))
        edited = track(self.hero, [HAND], FRAMES)
        ops.stop_posing()
        ops.bake()
        ops.show_take(track=self.hero.animation_data.nla_tracks[-1].name)
        self.assertIn("Take 2", self.hero.animation_data.action.name)
        self.assertLess(worst(edited, track(self.hero, [HAND], FRAMES)), 1e-5)

    def test_a_handle_turns(self):
        ops.start_posing()
        before = (self.hero.matrix_world @ self.hero.pose.bones[HAND].matrix).to_quaternion()
        ops.drag(handle="left_hand", location=place(self.hero, HAND), rotation=(0.6, 0, 0))
        after = (self.hero.matrix_world @ self.hero.pose.bones[HAND].matrix).to_quaternion()
        self.assertLess(after.rotation_difference(Euler((0.6, 0, 0)).to_quaternion() @ before).angle, 0.02)

    def test_pinning_a_pose_warns_of_nothing(self):
        ops.generate(prompt="walk forward", seconds=3)
        for frame, lift in ((20, 0), (40, 0.5), (60, 0.9)):
            bpy.context.scene.frame_set(frame)
            ops.start_posing()
            ops.drag(handle="left_hand", location=place(self.hero, HAND) + Vector((0, -0.2, lift)))
            ops.pin_pose()
            ops.generate()
            self.assertEqual(module("shot.document").view(shot()).warnings, [])

    def test_actions_are_a_library_and_the_reading_is_shown(self):
        ops.generate(prompt="walk like a zombie", seconds=4)
        self.hero.animation_data.action.name = "Shamble"
        ops.new_shot()
        ops.use_library_actions(action="Shamble")
        ops.generate(prompt="shamble", seconds=6)
        self.assertIn('from "shamble"', module("shot.document").view(shot()).readings["beat1"])
        ops.remove_library()
        self.assertNotIn("library", shot().text)

    def test_a_prompt_names_a_selected_mesh(self):
        add_box("Bench", (-0.6, -2.4, 0), (0.6, -2.0, 0.45))
        ops.add_beat(prompt="sit on the bench", seconds=6)
        ops.add_guide(object="Bench")
        ops.generate()
        hips = track(self.hero, [bone("Hips")], [140])[140, bone("Hips")]
        self.assertTrue(-2.4 < hips.y < -1.9 and 0.45 < hips.z < 0.7, hips)

    def test_the_head_looks_at_an_object_and_a_hand_takes_a_shape(self):
        ops.generate(prompt="stand still", seconds=2)
        bpy.context.scene.frame_set(24)
        before = self.hero.pose.bones[bone("Head")].matrix.to_quaternion()
        add_object("Bird", location=(2, -1, 1.7))
        ops.add_edit(type="LookAt", object="Bird")
        ops.add_edit(type="Hands")
        ops.generate()
        self.assertGreater(
            before.rotation_difference(self.hero.pose.bones[bone("Head")].matrix.to_quaternion()).angle, 0.7
        )
        ops.remove_guide(node="lookat")
        self.assertEqual([it["type"] for it in nodes().values() if it["type"] in ("LookAt", "Hands")], ["Hands"])

    def test_a_prop_that_is_picked_up_goes_with_the_hand_and_is_found_at_home_again(self):
        parcel = add_box("Parcel", (-0.07, -1.57, 0), (0.07, -1.43, 0.18))
        ops.add_beat(prompt="pick up the parcel", seconds=5)
        ops.add_guide(object="Parcel")
        for _ in range(2):
            ops.generate()
            bpy.context.scene.frame_set(1)
            self.assertLess(parcel.matrix_world.translation.length, 1e-4)
            bpy.context.scene.frame_set(118)
            middle = parcel.matrix_world @ Vector((0, -1.5, 0.09))
            self.assertLess((middle - place(self.hero, bone("RightHand"))).length, 0.3)
            self.assertGreater(middle.z, 0.5)
        self.assertEqual((len(parcel.constraints), len(self.hero.animation_data.nla_tracks)), (1, 1))
