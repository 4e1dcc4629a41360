//! How beats join: `after`, `before`, and the Stitch.
//!
//! A link is only rewritten when what it should be has changed, so one that a person set by hand stays.

use kinegraph_engine::{GraphFile, Registry, Result};
use serde_json::json;

use crate::Beat;
use crate::document::{self, Node};
use crate::editor::{Editor, fields};
use crate::outline::{Chain, FIRST_ON_CHARACTER, LEAD_IN, Outline};

/// The beats in order, each with its nodes.
pub(crate) type Row = [(Beat, Chain)];

/// `changed` are the beats whose own settings were edited.
pub(crate) fn join_beats(
    editor: &mut Editor,
    [old, new]: [&Row; 2],
    changed: &[String],
    blend_seconds: Option<f64>,
) -> Result<()> {
    let nodes = editor.old;
    let mut regenerates = false;
    for (index, (beat, _)) in new.iter().enumerate() {
        let id = &beat.id;
        if beat.clip.is_some() || new[..index].iter().any(|(other, _)| other.id == *id) {
            regenerates = changed.contains(id);
            continue;
        }
        let was_at = old
            .iter()
            .rposition(|(other, _)| other.id == *id)
            .filter(|_| !editor.is_new(id));
        let leading = lead_in(new, index);
        let follows_other = was_at.is_none_or(|at| lead_in(old, at) != leading);
        let joined = format!("{id}{LEAD_IN}");
        if leading.len() > 1 && (follows_other || nodes.contains_key(&joined)) {
            let given = json!({ "clips": leading, "blend_seconds": blend_seconds });
            editor.ensure(&joined, "Stitch", &fields(given))?;
            editor.link(id, "after", Some(&joined))?;
        } else if follows_other {
            editor.link(id, "after", leading.first().copied())?;
        }
        regenerates = !beat.locked && (regenerates || changed.contains(id) || follows_other);

        // Arriving at the next beat changes this one. So locking that beat does not ask for it; the next edit here does.
        let following = next_tail(new, index);
        let ahead = new.get(index + 1).map(|(ahead, _)| ahead);
        let is_fixed = ahead.is_some_and(|ahead| ahead.locked || ahead.clip.is_some());
        let before = nodes
            .get(id)
            .filter(|_| !editor.is_new(id))
            .and_then(|node| node.source("before"));
        if following != was_at.and_then(|at| next_tail(old, at)) {
            let arrives = is_fixed && (before.is_some() || !beat.locked);
            editor.link(id, "before", following.filter(|_| arrives))?;
        } else if ahead.is_some_and(|ahead| ahead.locked) && regenerates && before.is_none() {
            editor.link(id, "before", following)?;
        } else if before.is_some() && before == following && !is_fixed && !beat.locked {
            editor.link(id, "before", None)?;
        }
    }
    Ok(())
}

/// The Stitch's clips. It works on its first clip's rig, and a supplied clip must not pass through the mannequin.
pub(crate) fn stitched(
    editor: &mut Editor,
    [old, new]: [&Row; 2],
    had_character: bool,
    character: Option<&str>,
) -> Result<Vec<String>> {
    let mut tails: Vec<String> = new.iter().map(|(_, chain)| chain.tail().into()).collect();
    editor.discard(FIRST_ON_CHARACTER);
    let was_left_out = had_character && starts_on_mannequin(old) && !editor.old.contains_key(FIRST_ON_CHARACTER);
    if character.is_some() && starts_on_mannequin(new) && !was_left_out {
        let given = json!({ "clip": tails[0], "character": character });
        editor.ensure(FIRST_ON_CHARACTER, "Retarget", &fields(given))?;
        tails[0] = FIRST_ON_CHARACTER.into();
    }
    Ok(tails)
}

/// Removes each `before` that would make two beats from each other once `beat` is unlocked.
pub fn release_bridges(file: &mut GraphFile, registry: &Registry, beat: &str) -> Result<()> {
    let nodes = document::nodes(file, registry)?;
    let outline = Outline::find(&nodes);
    let is_free = |name: &str| {
        let is_unlocked = |node: &Node| node.node_type == "Diffuse" && (name == beat || !node.is_locked());
        nodes.get(name).is_some_and(is_unlocked)
    };
    for (name, node) in nodes.iter().filter(|(name, _)| is_free(name)) {
        let Some(link) = node.source("before") else { continue };
        let has_it = |chain: &&Chain| chain.head == link || chain.stages.iter().any(|stage| stage == link);
        let ahead = outline.beats.iter().find(has_it).map(|chain| &*chain.head);
        if ahead.is_some_and(|ahead| is_free(ahead) && (name == beat || ahead == beat)) {
            file.unset(name, "before")?;
        }
    }
    Ok(())
}

fn starts_on_mannequin(row: &Row) -> bool {
    row.iter().any(|(beat, _)| beat.clip.is_some()) && row[0].0.clip.is_none()
}

fn next_tail(row: &Row, index: usize) -> Option<&str> {
    row.get(index + 1).map(|(_, chain)| chain.tail())
}

/// The clips that a beat goes on from.
///
/// Stitch never moves a guided beat. If it moves an earlier one, this beat must start from the stitched result.
fn lead_in(row: &Row, index: usize) -> Vec<&str> {
    let is_moved = |(beat, _): &(Beat, Chain)| beat.clip.is_some() || beat.mirror || beat.trim_start > 0.0;
    let needs_all = !row[index].0.guides.is_empty() && row[..index].iter().skip(1).any(is_moved);
    let first = if needs_all { 0 } else { index.saturating_sub(1) };
    row[first..index].iter().map(|(_, chain)| chain.tail()).collect()
}
