//! Generate, bake, edit a key, pin that pose and generate again.

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::heading::ground_frame;

use super::{exported, takes};
use crate::edit::fixtures::at;
use crate::generate::encoded;
use crate::support::Project;

const GRAPH: &str = "format = 1\n[nodes]
    text = { type = 'Prompt', text = 'walk forward', seconds = 2, name = 'walk' }
    beat = { type = 'Diffuse', prompt = 'text', seed = 3 }
    bake = { type = 'RigBake', clip = 'beat', folder = 'takes' }
    out = { type = 'Export', clip = 'beat', path = 'out.glb', mesh = false }
";
const PIN: &str = "
    hero = { type = 'Character' }
    take = { type = 'Take', character = 'hero', path = 'takes/walk-001.take.toml' }
    edited = { type = 'Export', clip = 'take', path = 'edited.glb', mesh = false }
    pose = { type = 'Pose', clip = 'take', from = 1, at = 1 }
";

/// As a person would in a text editor: puts a key at frame 30 that holds the left arm up.
fn raise_arm(take: &str) -> String {
    let table = take.find("[controls.left_upper_arm_fk]").unwrap();
    let keys = table + take[table..].find("rotation = [\n").unwrap() + "rotation = [\n".len();
    let end = keys + take[keys..].find("\n]").unwrap() + 1;
    let others: String = take[keys..end]
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("  [30,"))
        .collect();
    format!("{}{others}  [30, 0, 0, 50],\n{}", &take[..keys], &take[end..])
}

/// From the hips, as the body faces. Pose stands a pose on the ground, so its height may change.
fn from_hips(clip: &Clip, name: &str) -> Vec3 {
    ground_frame(&clip.character, &clip.pose_world(30)).rotation.inverse()
        * (at(clip, 30, name) - at(clip, 30, "pelvis"))
}

#[test]
fn an_edited_pose_guides_the_next_generation_and_the_edit_stays() {
    let Some(_) = encoded("walk forward") else { return };
    let project = Project::new();
    project.run_graph(GRAPH).ok();
    let first = exported(&project, "out.glb");
    let edited = raise_arm(&takes(&project)["walk-001.take.toml"]);
    project.write("takes/walk-001.take.toml", &edited);

    project
        .run_graph(&(GRAPH.replace("seed = 3", "seed = 4, guides = ['pose']") + PIN))
        .ok();
    let pinned = exported(&project, "edited.glb");
    let second = exported(&project, "out.glb");
    assert!(from_hips(&pinned, "hand_l").y > from_hips(&first, "hand_l").y + 0.5);
    for joint in ["hand_l", "lowerarm_l", "hand_r", "head", "foot_l", "foot_r"] {
        let apart = from_hips(&second, joint).distance(from_hips(&pinned, joint));
        assert!(apart < 0.01, "{joint}: {apart}");
    }
    let after = takes(&project);
    assert!(after.len() == 2 && after["walk-001.take.toml"] == edited);
}
