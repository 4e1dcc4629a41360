//! Takes and recordings.

mod command;
mod frozen;
mod labels;
mod nodes;
mod round_trip;
mod samples;
mod smooth;

use std::collections::BTreeMap;
use std::fs;

use kinegraph_formats::{ReadOptions, read_clip};
use kinegraph_motion::Clip;

use crate::support::Project;

/// Each file in the project's `takes` folder, with its text.
fn takes(project: &Project) -> BTreeMap<String, String> {
    let files = fs::read_dir(project.path("takes"))
        .into_iter()
        .flatten()
        .map(Result::unwrap);
    files
        .map(|it| {
            (
                it.file_name().into_string().unwrap(),
                fs::read_to_string(it.path()).unwrap(),
            )
        })
        .collect()
}

fn exported(project: &Project, name: &str) -> Clip {
    read_clip(name, &project.read(name), &ReadOptions::default(), &mut |name: &str| {
        fs::read(name)
    })
    .unwrap()
    .0
}

/// The most metres by which any joint differs in any frame.
fn gap(a: &Clip, b: &Clip) -> f32 {
    assert_eq!(a.locals.len(), b.locals.len());
    let pairs = (0..a.frame_count()).flat_map(|frame| a.pose_world(frame).into_iter().zip(b.pose_world(frame)));
    pairs
        .map(|(a, b)| a.translation.distance(b.translation))
        .max_by(f32::total_cmp)
        .unwrap()
}
