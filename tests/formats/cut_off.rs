//! A file that was cut off never passes for a whole one.

use std::fs;

use kinegraph_formats::{Format, ReadOptions};

use super::fixtures::{FORMATS, assert_same_motion, clip_of, stride, try_read, tube, write};
use crate::support::{Project, repository};

#[test]
fn a_cut_off_bvh_fails_its_node_and_the_advice_reads_what_is_there() {
    let whole = String::from_utf8(write(&stride(), Format::Bvh)).unwrap();
    let end_of_row = |row: usize| whole.match_indices('\n').nth_back(40 - row).unwrap().0;
    let cut = &whole[..end_of_row(12) + 50];
    let project = Project::new();
    let graph = "format = 1
        nodes.rig = { type = 'Character', path = 'walk.bvh' }
        nodes.take = { type = 'Import', path = 'walk.bvh' }
        nodes.out = { type = 'Export', clip = 'take', path = 'walk.glb' }";
    project.write("walk.bvh", cut);
    let run = project.run_graph(graph).exits(1).says("set `Frames` to 12");
    assert_eq!([run.status("rig"), run.status("take")], ["ran", "failed"]);
    assert!(!project.path("walk.glb").exists());

    project.write("walk.bvh", cut.replace("Frames: 40", "Frames: 12"));
    project.run_graph(graph).ok();
    assert_eq!(clip_of("walk.glb", project.read("walk.glb")).frame_count(), 12);
}

#[test]
fn wherever_any_other_format_is_cut_it_is_refused_or_has_lost_nothing() {
    let ascii = fs::read(repository().join("tests/damage/samples/skinned.fbx")).unwrap();
    let written = FORMATS.map(|(format, name)| (name, write(&tube(), format)));
    let files = written.into_iter().chain([("ascii.fbx", ascii)]);
    for (name, bytes) in files.filter(|(name, _)| !name.ends_with("bvh")) {
        let whole = clip_of(name, &bytes);
        for length in 0..bytes.len() {
            if let Ok(contents) = try_read(name, &bytes[..length], &ReadOptions::default()) {
                let clip = contents.clip.unwrap_or_else(|| panic!("{name} cut to {length} bytes"));
                assert_same_motion(&clip, &whole);
            }
        }
    }
}
