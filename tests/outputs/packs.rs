//! Several animations, props and events in one file, and VRM Animation.

use glam::Vec3;
use kinegraph_formats::{Format, ReadOptions};
use kinegraph_motion::contact::label;
use kinegraph_motion::{Clip, Contacts};
use serde_json::json;

use crate::edit::fixtures::{at, walk, with_character, without_root};
use crate::edit::nodes::project_with_walk;
use crate::formats::fixtures::{
    Glb, assert_same_motion, assert_same_skin, assert_warns, clip_of, read, skin, try_read, write,
};
use crate::motion::judge::limb_error;
use crate::runner::succeeded_or_skipped;
use crate::support::{Project, repository, shared};

fn take(project: &Project, file: &str, name: &str) -> Clip {
    let options = ReadOptions {
        take: Some(name),
        ..ReadOptions::default()
    };
    try_read(file, project.read(file), &options).unwrap().clip.unwrap()
}

const TWO_CLIPS: &str = "cycle = { type = 'Loop', clip = 'walk', foot = 'left' }\n\
    hit = { type = 'Event', clip = 'walk', name = 'hit!', at = 0.5 }\n";

#[test]
fn one_file_holds_several_named_animations_and_the_mesh_once() {
    let (project, start) = project_with_walk();
    for file in ["pack.glb", "pack.fbx"] {
        let export = format!(
            "out = {{ type = 'Export', clips = ['cycle', 'hit'], names = ['Walk', 'Swing'], path = '{file}' }}"
        );
        project.run_graph(&format!("{start}{TWO_CLIPS}{export}")).ok();
        let swing = take(&project, file, "Swing");
        assert_same_motion(&swing, &walk(2.4));
        assert_eq!((&*swing.marks.events[0].name, swing.marks.events[0].at), ("hit!", 0.5));
        assert_eq!(take(&project, file, "Walk").frame_count(), 31);
        assert_eq!(
            skin(&swing, 0).len(),
            skin(&clip_of(file, write(&walk(0.1), Format::for_writing(file).unwrap())), 0).len()
        );
    }
    let animations = &Glb::parse(&project.read("pack.glb")).json["animations"];
    assert_eq!([&animations[0]["name"], &animations[1]["name"]], ["Walk-loop", "Swing"]);
    let labels = &animations[0]["extras"]["kinegraph"];
    assert_eq!(labels["loop"], true);
    assert_eq!(
        labels["footsteps"],
        json!([{"foot": "left", "at": 0.0}, {"foot": "right", "at": 0.5}])
    );
    let fbx = project.read("pack.fbx");
    let scene = ufbx::load_memory(&fbx, ufbx::LoadOpts::default()).unwrap();
    let root = scene.find_node("root").unwrap();
    let event = |time| {
        ufbx::evaluate_prop(&scene.anim_stacks[1].anim, &root.element, "event_hit_", time)
            .value_vec4
            .x
    };
    assert_eq!([event(0.4), event(0.5)], [0.0, 1.0]);
}

#[test]
fn what_cannot_share_a_file_is_refused() {
    let (project, start) = project_with_walk();
    for (settings, words) in [
        ("path = 'a.glb'", "needs the input `clip`"),
        ("clip = 'walk', clips = ['hit'], path = 'a.glb'", "not both"),
        ("clips = ['hit', 'cycle'], path = 'a.bvh'", "holds one animation"),
        (
            "clips = ['hit', 'cycle'], names = ['a'], path = 'a.glb'",
            "1 `names` for 2 clips",
        ),
        ("clips = ['hit', 'cycle'], names = ['a', 'A'], path = 'a.glb'", "twice"),
    ] {
        project
            .run_graph(&format!("{start}{TWO_CLIPS}out = {{ type = 'Export', {settings} }}"))
            .says(words);
        assert!(!project.path("a.glb").exists() && !project.path("a.bvh").exists());
    }
}

#[test]
fn clips_with_and_without_an_added_root_share_a_file() {
    let project = Project::new();
    project.write("walk.glb", write(&without_root(&walk(1.0)), Format::Gltf));
    let graph = "format = 1\n[nodes]\nwalk = { type = 'Import', path = 'walk.glb' }\n\
        rooted = { type = 'RootMotion', clip = 'walk' }\n\
        out = { type = 'Export', clips = ['walk', 'rooted'], path = 'pack.glb' }";
    project.run_graph(graph).ok();
    let [plain, rooted] = ["1", "2"].map(|number| take(&project, "pack.glb", number));
    assert!(at(&plain, 30, "hand_l").distance(at(&rooted, 30, "hand_l")) < 1e-4);
    assert!(at(&plain, 30, "root").z == 0.0 && at(&rooted, 30, "root").z > 0.9);
}

#[test]
fn an_attached_prop_is_written_and_goes_with_its_hand() {
    let (project, start) = project_with_walk();
    project.copy(repository().join("graphs/props/sword.obj"), "sword.obj");
    let [glb, fbx] = ["armed.glb", "armed.fbx"].map(|file| {
        let nodes = format!(
            "sword = {{ type = 'Prop', path = 'sword.obj', attach = 'right_hand' }}\n\
             out = {{ type = 'Export', clip = 'walk', props = ['sword'], path = '{file}' }}"
        );
        project.run_graph(&format!("{start}{nodes}")).ok();
        let clip = take(&project, file, "1");
        let mut meshes = clip.character.appearance.meshes.clone();
        meshes.retain(|mesh| mesh.name.contains("right_hand"));
        with_character(&clip, |character| character.appearance.meshes = meshes)
    });
    assert_same_skin(&fbx, &glb, 1e-3);
    let nearest = skin(&glb, 60)
        .into_iter()
        .map(|point| point.distance(at(&glb, 60, "hand_r")));
    assert!(nearest.fold(f32::MAX, f32::min) < 0.15);
}

#[test]
fn a_vrma_has_a_t_pose_and_the_same_motion() {
    let mut glb = Glb::parse(&write(&walk(1.0), Format::Vrma));
    let bones = glb.json["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"].clone();
    let node = |name: &str| &glb.json["nodes"][bones[name]["node"].as_u64().unwrap() as usize];
    let forearm: Vec3 = serde_json::from_value(node("leftHand")["translation"].clone()).unwrap();
    assert!(forearm.normalize().x > 0.98 && node("rightThumbMetacarpal").is_object());
    let channels = glb.json["animations"][0]["channels"].as_array().unwrap();
    let moved: Vec<_> = channels
        .iter()
        .filter(|it| it["target"]["path"] == "translation")
        .collect();
    assert!(moved.len() == 1 && moved[0]["target"]["node"] == bones["hips"]["node"]);
    glb.json["extensions"]["VRMC_vrm_animation"]["expressions"] = json!({"preset": {"blink": {"node": 0}}});
    let contents = read("walk.vrma", glb.bytes());
    assert_warns(&contents, "blink");
    assert!(limb_error(&walk(1.0), &contents.clip.unwrap()) < 0.5);
}

#[test]
fn an_fbx_keeps_its_root_scale_of_100_and_its_size() {
    let clip = with_character(&walk(1.0), |character| {
        character.appearance.joint_scales = character
            .skeleton
            .joints
            .iter()
            .map(|joint| (joint.name.clone(), 100.0))
            .collect();
    });
    let again = write(&clip_of("scaled.fbx", write(&clip, Format::Fbx)), Format::Fbx);
    let scene = ufbx::load_memory(&again, ufbx::LoadOpts::default()).unwrap();
    let scales = ["Armature", "pelvis"].map(|name| scene.find_node(name).unwrap().local_transform.scale.x);
    assert!((scales[0] - 100.0).abs() < 1e-3 && scales[1] == 1.0, "{scales:?}");
    assert_same_motion(&clip_of("again.fbx", &again), &walk(1.0));
    assert_same_skin(&clip_of("again.fbx", &again), &walk(1.0), 1e-3);
}

#[test]
fn neighbouring_cycles_of_the_third_person_pack_are_in_step() {
    let project = Project::new();
    project.copy(repository().join("graphs/third_person.toml"), "graph.toml");
    if !succeeded_or_skipped(&project.kinegraph(&["run", "graph.toml", "--json"])) {
        return;
    }
    let ways = [
        "forward",
        "forward_left",
        "left",
        "back_left",
        "back",
        "back_right",
        "right",
        "forward_right",
        "forward",
    ];
    for gait in ["walk", "run", "crouch"] {
        let cycles = ways.map(|way| take(&project, "out/third_person.glb", &format!("{gait}_{way}")));
        for (pair, way) in cycles.windows(2).zip(ways) {
            let [one, other] = [0, 1].map(|at| label(&pair[at]).unwrap());
            assert_eq!(one.len(), other.len());
            let feet = |it: &Contacts| [0, 1].map(|side| it.heel[side] || it.toe[side]);
            let apart = one.iter().zip(&other).filter(|(a, b)| feet(a) != feet(b)).count();
            assert!(4 * apart < one.len(), "{gait} {way}: {apart} of {} frames", one.len());
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_third_person_pack_passes_check_on_short_legs_stub_feet_and_thick_calves() {
    let project = Project::new();
    project.copy(repository().join("graphs/third_person.toml"), "graph.toml");
    for file in [
        "vrm/cool_loops_vrm0.vrm",
        "vrm/pixiv_uv_test_vrm1.vrm",
        "gltf/ue_named_male.glb",
        "gltf/kaykit_knight.glb",
    ] {
        let character = format!("character.path={}", shared("samples").join(file).display());
        if !succeeded_or_skipped(&project.kinegraph(&["run", "graph.toml", "--json", "--set", &character])) {
            return;
        }
    }
}
