//! FBX's transform rules, on small ASCII files, and our FBX as ufbx sees it.

use glam::Vec3;
use kinegraph_formats::{Format, ReadOptions};

use super::fixtures::*;

const SECOND: i64 = 46_186_158_000;

/// The chain `a > b > c`, with 100 units between joints along Y and more properties on each.
fn chain(settings: &str, properties: [&str; 3], objects: &str, links: &str) -> String {
    let mut models = String::new();
    for (id, (name, more)) in (1..).zip(["a", "b", "c"].into_iter().zip(properties)) {
        let place = property("Lcl Translation", if id == 1 { "0,0,0" } else { "0,100,0" });
        models += &format!("NodeAttribute: 1{id}, \"NodeAttribute::\", \"LimbNode\" {{\n}}\n");
        models += &format!("Model: {id}, \"Model::{name}\", \"LimbNode\" {{\nProperties70: {{\n");
        models += &format!("{}{place}{more}}}\n}}\n", property("RotationActive", "1"));
    }
    let tree: String = (1..4)
        .map(|id| format!("C: \"OO\",{id},{}\nC: \"OO\",1{id},{id}\n", id - 1))
        .collect();
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
         GlobalSettings: {{\nProperties70: {{\n{}{settings}}}\n}}\n\
         Objects: {{\n{models}{objects}}}\nConnections: {{\n{tree}{links}}}\n",
        property("TimeMode", "6")
    )
}

fn property(name: &str, value: &str) -> String {
    format!("P: \"{name}\", \"\", \"\", \"A\",{value}\n")
}

/// The objects and links of a take in which Z of one property of `a` goes from zero to `end` in a second.
fn take(id: u32, name: &str, property: &str, end: f32) -> (String, String) {
    let [stack, layer, node, curve] = [0, 1, 2, 3].map(|part| 100 * id + part);
    let objects = format!(
        "AnimationStack: {stack}, \"AnimStack::{name}\", \"\" {{\n}}\nAnimationLayer: {layer}, \"AnimLayer::\", \"\" {{\n}}\n\
         AnimationCurveNode: {node}, \"AnimCurveNode::\", \"\" {{\n}}\nAnimationCurve: {curve}, \"AnimCurve::\", \"\" {{\n\
         KeyTime: *2 {{\na: 0,{SECOND}\n}}\nKeyValueFloat: *2 {{\na: 0,{end}\n}}\nKeyAttrFlags: *1 {{\na: 260\n}}\n\
         KeyAttrDataFloat: *4 {{\na: 0,0,0,0\n}}\nKeyAttrRefCount: *1 {{\na: 2\n}}\n}}\n"
    );
    let links = format!(
        "C: \"OO\",{layer},{stack}\nC: \"OO\",{node},{layer}\nC: \"OP\",{node},1, \"{property}\"\nC: \"OP\",{curve},{node}, \"d|Z\"\n"
    );
    (objects, links)
}

pub fn animated(settings: &str, property: &str, end: f32) -> String {
    let (objects, links) = take(1, "move", property, end);
    chain(settings, [""; 3], &objects, &links)
}

fn tip_at_rest(properties: [&[(&str, &str)]; 3]) -> Vec3 {
    let texts = properties.map(|list| {
        list.iter()
            .map(|(name, value)| property(name, value))
            .collect::<String>()
    });
    let character = read("chain.fbx", chain("", texts.each_ref().map(String::as_str), "", "")).character;
    assert_eq!(
        character
            .skeleton
            .joints
            .iter()
            .map(|joint| &*joint.name)
            .collect::<Vec<_>>(),
        ["a", "b", "c"]
    );
    character.skeleton.rest_world()[2].translation
}

#[test]
fn rotation_order_is_honoured_but_pre_and_post_rotations_are_always_xyz() {
    let zyx = ("RotationOrder", "5");
    assert_near(tip_at_rest([&[("Lcl Rotation", "90,0,90")], &[], &[]]), Vec3::Z * 2.0);
    assert_near(
        tip_at_rest([&[("Lcl Rotation", "90,0,90"), zyx], &[], &[]]),
        Vec3::X * -2.0,
    );
    assert_near(
        tip_at_rest([&[("PreRotation", "90,0,90"), zyx], &[], &[]]),
        Vec3::Z * 2.0,
    );
    assert_near(
        tip_at_rest([&[("PostRotation", "90,0,90"), zyx], &[], &[]]),
        Vec3::X * 2.0,
    );
}

#[test]
fn pivots_and_scale_inheritance_are_evaluated_without_inventing_joints() {
    let pivoted = [("RotationPivot", "0,100,0"), ("Lcl Rotation", "0,0,90")];
    assert_near(tip_at_rest([&pivoted, &[], &[]]), Vec3::new(-1.0, 1.0, 0.0));
    assert_near(
        tip_at_rest([&[("Lcl Scaling", "2,2,2")], &[("InheritType", "1")], &[]]),
        Vec3::Y * 4.0,
    );
    assert_near(
        tip_at_rest([&[("Lcl Scaling", "2,2,2")], &[("InheritType", "2")], &[]]),
        Vec3::Y * 3.0,
    );
}

#[test]
fn units_and_axes_are_converted_once_for_offsets_and_keys_alike() {
    let inches = clip_of(
        "chain.fbx",
        animated(&property("UnitScaleFactor", "2.54"), "Lcl Translation", 100.0),
    );
    assert_near(position(&inches, 30, "c"), Vec3::new(0.0, 5.08, 2.54));
    let z_up =
        [("UpAxis", "2"), ("FrontAxis", "1"), ("FrontAxisSign", "-1")].map(|(name, value)| property(name, value));
    let z_up = clip_of("chain.fbx", animated(&z_up.concat(), "Lcl Translation", 100.0));
    assert_near(position(&z_up, 30, "c"), Vec3::new(0.0, 1.0, -2.0));
}

#[test]
fn a_spin_past_half_a_turn_survives_reading_and_writing() {
    let clip = clip_of("spin.fbx", animated("", "Lcl Rotation", 720.0));
    assert_near(
        position(&clip, 10, "b"),
        glam::Quat::from_rotation_z(240_f32.to_radians()) * Vec3::Y,
    );
    let scene = ufbx::load_memory(&write(&clip, Format::Fbx), ufbx::LoadOpts::default()).unwrap();
    let most = scene
        .anim_curves
        .into_iter()
        .map(|curve| curve.max_value)
        .fold(0.0, f64::max);
    assert!((most - 720.0).abs() < 0.01, "{most}");
}

#[test]
fn takes_are_listed_and_chosen_and_an_empty_one_is_passed_over() {
    let [walk, run] =
        [(1, "walk", 100.0), (2, "run", 300.0)].map(|(id, name, end)| take(id, name, "Lcl Translation", end));
    let objects = format!(
        "AnimationStack: 900, \"AnimStack::Take 001\", \"\" {{\n}}\n{}{}",
        walk.0, run.0
    );
    let text = chain("", [""; 3], &objects, &(walk.1 + &run.1));
    for (take, meters) in [(None, 1.0), (Some("run"), 3.0)] {
        let contents = try_read(
            "two.fbx",
            &text,
            &ReadOptions {
                take,
                ..ReadOptions::default()
            },
        )
        .unwrap();
        assert_eq!(contents.report.takes.len(), 2);
        assert_near(position(&contents.clip.unwrap(), 30, "a"), Vec3::Z * meters);
    }
}

#[test]
fn the_bind_pose_wins_over_the_default_pose_and_the_report_says_so() {
    let node = |id: i32| {
        format!(
            "PoseNode: {{\nNode: {id}\nMatrix: *16 {{\na: 1,0,0,0,0,1,0,0,0,0,1,0,0,{},0,1\n}}\n}}\n",
            100 * id - 100
        )
    };
    let pose = format!(
        "Pose: 50, \"Pose::\", \"BindPose\" {{\nType: \"BindPose\"\n{}}}\n",
        [1, 2, 3].map(node).concat()
    );
    let bent = property("Lcl Rotation", "0,0,90");
    for (objects, used, tip) in [
        (&*pose, "bind pose", Vec3::Y * 2.0),
        ("", "default pose", Vec3::new(-1.0, 1.0, 0.0)),
    ] {
        let contents = read("chain.fbx", chain("", ["", &bent, ""], objects, ""));
        assert_eq!(contents.report.rest_pose.value, used);
        assert_near(contents.character.skeleton.rest_world()[2].translation, tip);
    }
}

#[test]
fn ufbx_sees_centimetres_the_exact_hierarchy_one_unscaled_root_and_the_skin() {
    let clip = stride();
    let scene = ufbx::load_memory(&write(&clip, Format::Fbx), ufbx::LoadOpts::default()).unwrap();
    assert_eq!(
        (scene.settings.unit_meters, scene.settings.frames_per_second),
        (0.01, 30.0)
    );
    assert!(scene.metadata.warnings.is_empty() && (scene.anim_stacks[0].time_end * 30.0 - 39.0).abs() < 1e-9);
    let options = ufbx::EvaluateOpts {
        evaluate_skinning: true,
        ..Default::default()
    };
    let posed = ufbx::evaluate_scene(&scene, &scene.anim, 20.0 / 30.0, options).unwrap();
    let meters = |x: f64, y: f64, z: f64| Vec3::new(x as f32, y as f32, z as f32) / 100.0;

    let joints = &clip.character.skeleton.joints;
    assert_eq!(posed.bones.len(), joints.len());
    for joint in joints {
        let node = ufbx::find_node(&posed, &joint.name).unwrap();
        let world = &node.node_to_world;
        let scale = node.local_transform.scale;
        assert_eq!(
            &*node.parent.as_ref().unwrap().element.name,
            joint.parent.map_or("", |parent| &joints[parent].name)
        );
        assert_eq!([scale.x, scale.y, scale.z], [1.0; 3]);
        assert_near(
            meters(world.m03, world.m13, world.m23),
            position(&clip, 20, &joint.name),
        );
    }
    let vertices: Vec<_> = posed
        .meshes
        .into_iter()
        .flat_map(|mesh| &mesh.skinned_position.values)
        .collect();
    assert_eq!(vertices.len(), skin(&clip, 20).len());
    vertices
        .iter()
        .zip(skin(&clip, 20))
        .for_each(|(found, wanted)| assert_near(meters(found.x, found.y, found.z), wanted));
}
