//! Contact labels follow a custom node's edit, though the plugin knows nothing of them.

use glam::{Quat, Vec3};
use kinegraph_motion::{Clip, Transform};
use kinegraph_standard::stored::write_clip;

use super::{exported, library, probe, run_with};
use crate::edit::fixtures::{at, edit_world, joint, move_body, walk_with};
use crate::support::Project;

const GRAPH: &str = "format = 1
[nodes]
stand = { type = 'Import', path = 'stand.kgv' }
edit = { type = 'Import', path = 'edit.kgv' }
custom = { type = 'probe.Probe', clip = 'stand', others = ['edit'] }
planted = { type = 'Contact', clip = 'custom' }
out = { type = 'Export', clip = 'planted', path = 'out.glb', mesh = false }";

/// From nothing at frames 15 and 45 to 30 cm at frame 30.
fn rise(frame: usize) -> Vec3 {
    Vec3::Y * 0.02 * 15_usize.saturating_sub(frame.abs_diff(30)) as f32
}

#[test]
fn contact_leaves_up_what_a_custom_node_lifted() {
    let stand = walk_with(2.0, |_| 0.04);
    let foot = ["foot_l", "ball_l"].map(|name| joint(&stand, name));
    let kick = edit_world(&stand, |frame, joint, world| {
        let lift = if foot.contains(&joint) { rise(frame) } else { Vec3::ZERO };
        Transform::new(world.translation + lift, world.rotation)
    });
    let hop = move_body(&stand, |frame| Transform::new(rise(frame), Quat::IDENTITY));
    let project = Project::new();
    project.write(&library("plugins", "probe"), probe(&["-DQUIET"]));
    project.write("graph.toml", GRAPH);
    project.write("stand.kgv", write_clip(&stand).unwrap());
    for (edit, heels_down) in [(kick, [false, true]), (hop, [false, false])] {
        project.write("edit.kgv", write_clip(&edit).unwrap());
        for way in ["custom.fault=moves", "custom.fault=anew"] {
            run_with(&project, "plugins", &["--set", way]).ok();
            let result = exported(&project, "out.glb");
            let height = |clip: &Clip| at(clip, 30, "foot_l").y;
            let lift = height(&result) - height(&stand);
            assert!((lift - 0.3).abs() < 0.01, "{way}: {lift} m");
            let labels = result.contacts.unwrap();
            assert_eq!([labels[5].heel, labels[30].heel], [[true; 2], heels_down], "{way}");
        }
    }
}
