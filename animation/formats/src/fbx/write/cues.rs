//! Footsteps and events as animated attributes of the top bone, which Unreal and Unity import as curves.

use std::collections::BTreeMap;

use kinegraph_motion::{Clip, Side};

/// Each attribute's value in every frame: 1 while a foot is down, and 1 on the frame of an event.
pub(super) fn cues(clip: &Clip) -> BTreeMap<String, Vec<f32>> {
    let mut curves = BTreeMap::new();
    for (contacts, side) in clip.contacts.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
        let is_down = contacts
            .iter()
            .map(|it| it.heel[side as usize] || it.toe[side as usize]);
        curves.insert(format!("foot_{}_down", side.name()), is_down.map(f32::from).collect());
    }
    for event in &clip.marks.events {
        let name = event.name.replace(|it: char| !it.is_alphanumeric(), "_");
        let curve = curves
            .entry(format!("event_{name}"))
            .or_insert_with(|| vec![0.0; clip.frame_count()]);
        curve[((event.at * clip.fps).round() as usize).min(clip.frame_count() - 1)] = 1.0;
    }
    curves
}
