//! Writing a humanoid map as a TOML file that people edit.

use super::parts::{FINGER_NAMES, SIDE_NAMES};
use super::{Follower, Humanoid};
use crate::Skeleton;

/// The version of the bone map format.
pub(crate) const FORMAT: i64 = 1;

pub(crate) const HEADER: &str = "# Kinegraph bone map: which joint of a character is which part of the body.
# \"\" or [] means that the rig has no such part. Chains run from the hips outwards.
# Joints that are not named here stay at rest.";

/// What a map calls each joint: its name, with `#2`, `#3` and so on after a repeated one.
pub fn joint_labels(skeleton: &Skeleton) -> Vec<String> {
    let mut seen = std::collections::HashMap::new();
    let label = |joint: &crate::Joint| {
        let count = seen
            .entry(joint.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *count == 1 && !joint.name.is_empty() {
            joint.name.clone()
        } else {
            format!("{}#{count}", joint.name)
        }
    };
    skeleton.joints.iter().map(label).collect()
}

/// A TOML string on one line, so that it can also be a key or stand in a comment.
pub(crate) fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// The map as text for [`super::parse_map`]. With no map, a blank one to fill in. Unmapped joints are listed last.
pub fn write_map(skeleton: &Skeleton, humanoid: Option<&Humanoid>) -> String {
    let labels: Vec<String> = joint_labels(skeleton).iter().map(|label| quoted(label)).collect();
    let blank = Humanoid::default();
    let map = humanoid.unwrap_or(&blank);
    let one =
        |key: &str, joint: Option<usize>| format!("{key} = {}", humanoid.and(joint).map_or("\"\"", |j| &labels[j]));
    let list = |key: &str, joints: &[usize]| {
        format!(
            "{key} = [{}]",
            joints
                .iter()
                .map(|&joint| &labels[joint][..])
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    let mut lines = vec![
        HEADER.to_owned(),
        format!("format = {FORMAT}\n"),
        one("root", map.root),
        one("hips", Some(map.hips)),
    ];
    lines.extend([
        list("spine", &map.spine),
        list("neck", &map.neck),
        one("head", Some(map.head)),
    ]);
    lines.extend(humanoid.map(|map| list("twist", &map.twists)));
    for (side, name) in SIDE_NAMES.iter().enumerate() {
        lines.push(format!("\n[{name}]"));
        let is_shown = |(part, joint): &(&str, Option<usize>)| joint.is_some() || !part.ends_with("metacarpal");
        lines.extend(
            map.side_parts(side)
                .into_iter()
                .filter(is_shown)
                .map(|(part, joint)| one(part, joint)),
        );
        lines.extend(
            FINGER_NAMES
                .iter()
                .zip(&map.arms[side].fingers)
                .map(|(finger, joints)| list(finger, joints)),
        );
    }
    let tables = [
        ("ik", "copies the world transform of", &map.ik),
        ("attached", "keeps its rest offset from", &map.attached),
    ];
    for (table, meaning, followers) in tables.into_iter().filter(|_| humanoid.is_some()) {
        lines.push(format!(
            "\n[{table}] # each joint on the left {meaning} the one on the right"
        ));
        lines.extend(
            followers
                .iter()
                .map(|&Follower { joint, leader }| one(&labels[joint], Some(leader))),
        );
    }
    let unmapped = humanoid.map_or_else(|| (0..labels.len()).collect(), |map| map.unmapped(skeleton));
    lines.extend((!unmapped.is_empty()).then(|| "\n# Unmapped:".to_owned()));
    lines.extend(unmapped.into_iter().map(|joint| format!("#   {}", labels[joint])));
    lines.join("\n") + "\n"
}
