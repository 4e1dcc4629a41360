//! Writing BVH in centimetres, with the rest pose as the zero pose.

use std::fmt::Write;

use glam::DVec3;
use kinegraph_motion::{Clip, Transform};

use super::CENTIMETERS;
use crate::Delivery;
use crate::error::Result;
use crate::euler::EulerTrack;
use crate::raw::UniqueNames;
use crate::write::translating;

/// A joint that has channels.
struct Columns {
    joint: usize,
    has_position: bool,
    rotations: EulerTrack,
}

pub(crate) fn write(delivery: &Delivery, _: &mut Vec<String>) -> Result<Vec<u8>> {
    let clip = delivery.first();
    let skeleton = &clip.character.skeleton;
    let rest_world = clip.character.skeleton.rest_world();
    // BVH joints have no axes of their own, so each local transform is restated in the world's axes at rest.
    let restate = |joint: usize, local: Transform| {
        let parent = skeleton.joints[joint]
            .parent
            .map(|parent| rest_world[parent].rotation)
            .unwrap_or_default();
        let centimeters = (parent * local.translation).as_dvec3() * CENTIMETERS;
        (
            centimeters,
            parent * local.rotation * rest_world[joint].rotation.conjugate(),
        )
    };
    let mut text = String::from("HIERARCHY\n");
    let mut columns = write_hierarchy(&mut text, clip, |joint| restate(joint, skeleton.joints[joint].rest).0);
    let _ = writeln!(
        text,
        "MOTION\nFrames: {}\nFrame Time: {:.9}",
        clip.frame_count(),
        1.0 / clip.fps
    );
    for pose in clip.poses() {
        for Columns {
            joint,
            has_position,
            rotations,
        } in &mut columns
        {
            let (position, rotation) = restate(*joint, pose[*joint]);
            if *has_position {
                push_numbers(&mut text, position.to_array());
            }
            let degrees = rotations.next_degrees(rotation);
            push_numbers(&mut text, [degrees.z, degrees.y, degrees.x]);
        }
        end_line(&mut text);
    }
    Ok(text.into_bytes())
}

fn write_hierarchy(text: &mut String, clip: &Clip, offset: impl Fn(usize) -> DVec3) -> Vec<Columns> {
    let skeleton = &clip.character.skeleton;
    let mut children = vec![Vec::new(); skeleton.joints.len()];
    let mut pending = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate().rev() {
        joint
            .parent
            .map_or(&mut pending, |parent| &mut children[parent])
            .push(Some(index));
    }
    let mut columns = Vec::new();
    let mut names = UniqueNames::default();
    let mut depth = 0_usize;
    let translating = translating(clip);
    // `None` closes the joint that is open.
    while let Some(next) = pending.pop() {
        depth -= usize::from(next.is_none());
        let indent = "\t".repeat(depth.min(64));
        let Some(joint) = next else {
            let _ = writeln!(text, "{indent}}}");
            continue;
        };
        let name = &skeleton.joints[joint].name;
        let parent = skeleton.joints[joint].parent;
        let has_position = parent.is_none() || translating[joint];
        let is_lone_tip =
            |parent: usize| children[parent].len() == 1 && *name == super::end_site_name(skeleton, parent);
        if children[joint].is_empty() && !has_position && parent.is_some_and(is_lone_tip) {
            write_end_site(text, &indent, offset(joint));
            continue;
        }
        // Most readers split names at spaces.
        let name = names.claim(&name.replace(|c: char| c.is_whitespace() || c.is_control() || "{}".contains(c), "_"));
        let keyword = if parent.is_none() { "ROOT" } else { "JOINT" };
        let _ = write!(text, "{indent}{keyword} {name}\n{indent}{{\n{indent}\tOFFSET ");
        push_numbers(text, offset(joint).to_array());
        end_line(text);
        let positions = if has_position {
            "6 Xposition Yposition Zposition"
        } else {
            "3"
        };
        let _ = writeln!(text, "{indent}\tCHANNELS {positions} Zrotation Yrotation Xrotation");
        if children[joint].is_empty() {
            write_end_site(text, &format!("{indent}\t"), DVec3::ZERO);
        }
        columns.push(Columns {
            joint,
            has_position,
            rotations: EulerTrack::default(),
        });
        pending.push(None);
        pending.extend(&children[joint]);
        depth += 1;
    }
    columns
}

fn write_end_site(text: &mut String, indent: &str, offset: DVec3) {
    let _ = write!(text, "{indent}End Site\n{indent}{{\n{indent}\tOFFSET ");
    push_numbers(text, offset.to_array());
    end_line(text);
    let _ = writeln!(text, "{indent}}}");
}

/// Four decimals and a space each. Going through integers is quicker than `{:.4}` and never gives `-0.0000`.
fn push_numbers(text: &mut String, numbers: [f64; 3]) {
    for number in numbers {
        let scaled = (number * 1e4).round() as i64;
        let whole = scaled.unsigned_abs() / 10_000;
        let decimals = scaled.unsigned_abs() % 10_000;
        let digit = |value: u64| char::from(b'0' + (value % 10) as u8);
        text.extend((scaled < 0).then_some('-'));
        match whole {
            ..10 => text.push(digit(whole)),
            10..100 => text.extend([digit(whole / 10), digit(whole)]),
            _ => _ = write!(text, "{whole}"),
        }
        text.extend([
            '.',
            digit(decimals / 1000),
            digit(decimals / 100),
            digit(decimals / 10),
            digit(decimals),
            ' ',
        ]);
    }
}

fn end_line(text: &mut String) {
    text.pop();
    text.push('\n');
}
