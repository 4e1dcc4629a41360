//! The default bake: few keys, and the same motion.

use std::collections::BTreeSet;

use kinegraph_rig::{Curve, Take};

use super::{exported, gap, takes};
use crate::edit::fixtures::{at, last};
use crate::runner::succeeded_or_skipped;
use crate::support::Project;

const SHOT: &str = "format = 1\n[nodes]
    said = { type = 'Prompt', text = 'walk forward, then wave', seconds = 5 }
    beat = { type = 'Diffuse', prompt = 'said' }
    planted = { type = 'Contact', clip = 'beat' }
    out = { type = 'Export', clip = 'planted', path = 'out.glb' }
    bake = { type = 'RigBake', clip = 'planted' }\n";

#[test]
fn a_third_of_the_frames_hold_the_body_to_5_mm_and_planted_feet_to_1() {
    let project = Project::new();
    if !succeeded_or_skipped(&project.run_graph(SHOT)) {
        return;
    }
    let (name, text) = takes(&project).pop_first().unwrap();
    let clip = exported(&project, "out.glb");
    let frames = |curve: &Curve| BTreeSet::from_iter(curve.keys.iter().map(|key| key.0 as usize));
    let mut counts = Vec::new();
    for track in Take::read(text.as_bytes()).unwrap().tracks {
        let moving = [frames(&track.location), frames(&track.rotation)];
        let moving = Vec::from_iter(moving.into_iter().filter(|it| it.len() > 1));
        assert!(moving.windows(2).all(|pair| pair[0] == pair[1]));
        counts.extend(moving.first().map(BTreeSet::len));
    }
    assert!(
        3 * counts.iter().sum::<usize>() <= counts.len() * clip.frame_count(),
        "{counts:?}"
    );

    let nodes = format!(
        "hero = {{ type = 'Character', path = 'out.glb' }}
        take = {{ type = 'Take', character = 'hero', path = 'takes/{name}' }}
        again = {{ type = 'Export', clip = 'take', path = 'again.glb' }}"
    );
    project.run_graph(&format!("format = 1\n[nodes]\n{nodes}")).ok();
    let again = exported(&project, "again.glb");
    assert!(gap(&clip, &again) < 0.005);
    let still = |frame: &usize| at(&clip, *frame - 1, "foot_l").distance(at(&clip, *frame + 1, "foot_l")) < 1e-5;
    let planted = Vec::from_iter((1..last(&clip)).filter(still));
    assert!(planted.len() > 20);
    for frame in planted {
        assert!(at(&clip, frame, "foot_l").distance(at(&again, frame, "foot_l")) < 0.001);
    }
}
