//! Nothing is guessed about a file that Kinegraph wrote.

use std::sync::Arc;

use glam::Vec3;
use kinegraph_formats::{Format, ReadOptions, stamp};
use kinegraph_motion::Clip;

use super::fixtures::{FORMATS, assert_same_motion, position, read, stride, try_read, write};

/// Reads a GLB with these options, and exports it in each format. Only BVH needs its stamp to be known.
fn exports(clip: &Clip, options: &ReadOptions) -> [(&'static str, Vec<u8>); 4] {
    let imported = try_read("in.glb", write(clip, Format::Gltf), options).unwrap();
    let clip = imported.clip.unwrap();
    FORMATS.map(|(format, name)| match format {
        Format::Bvh => (name, stamp::apply(write(&clip, format), stamp::Role::MAIN).unwrap()),
        _ => (name, write(&clip, format)),
    })
}

#[test]
fn a_giant_and_a_doll_come_back_at_their_size() {
    for scale in [0.02_f32, 0.4, 11.0, 100.0] {
        let options = ReadOptions {
            meters_per_unit: Some(f64::from(scale)),
            ..ReadOptions::default()
        };
        for (name, bytes) in exports(&stride(), &options) {
            let contents = read(name, bytes);
            assert_eq!(contents.report.warnings, [""; 0], "{name}");
            let head = position(&contents.clip.unwrap(), 9, "head") / scale;
            assert!(head.distance(position(&stride(), 9, "head")) < 1e-3, "{name}: {head}");
        }
    }
}

#[test]
fn a_first_frame_in_a_t_pose_and_hips_at_floor_level_are_kept() {
    let walk = stride();
    let skeleton = &walk.character.skeleton;
    let hips = walk.character.humanoid.as_ref().unwrap().hips;
    let mut locals = [skeleton.rest_local(), walk.locals.clone()].concat();
    for pose in locals.chunks_mut(walk.joint_count()) {
        pose[hips].translation *= Vec3::new(1.0, 0.0, 1.0);
    }
    let clip = Clip::new(Arc::clone(&walk.character), walk.fps, locals);
    for (name, bytes) in exports(&clip, &ReadOptions::default()) {
        assert_same_motion(&read(name, bytes).clip.unwrap(), &clip);
    }
}
