//! Kernels share their frames between cores, which must not show in a result.

use kinegraph_formats::{Format, ReadOptions, WriteOptions, read_clip, write_clip};
use kinegraph_motion::contact::plant;
use kinegraph_motion::edit::mirror;
use kinegraph_motion::{Clip, resample, retarget};

use super::gait::{unlabelled, walk};
use super::rigs::{self, CARTOON};

fn bytes(clip: &Clip, format: Format) -> Vec<u8> {
    write_clip(clip, format, &WriteOptions::default()).unwrap().bytes
}

#[test]
fn a_shot_has_the_same_bytes_on_any_number_of_threads() {
    let take = bytes(&unlabelled(&walk(120.0, 700)), Format::Bvh);
    let hero = rigs::UE5.character(CARTOON);
    let shot = || {
        let no_siblings = &mut |_: &str| Err(std::io::ErrorKind::NotFound.into());
        let (clip, _) = read_clip("take.bvh", &take, &ReadOptions::default(), no_siblings).unwrap();
        let planted = plant(&retarget(&mirror(&clip).unwrap(), &hero).unwrap()).unwrap().clip;
        [Format::Gltf, Format::Fbx].map(|format| bytes(&resample(&planted, 100.0), format))
    };
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let [alone, shared] = [1, 4].map(|threads| pool(threads).install(shot));
    assert!(alone == shared);
}
