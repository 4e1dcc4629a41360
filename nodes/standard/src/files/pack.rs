//! Making clips and props ready to share one file.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use kinegraph_engine::Result;
use kinegraph_formats::{Animation, Attachment};
use kinegraph_motion::edit::{is_loop, with_new_root};
use kinegraph_motion::guide::{Part, Parts, Prop};
use kinegraph_motion::{Character, Clip, Joint};

/// Gives every clip the root joint that RootMotion has added to some of them.
pub(super) fn share_added_root(clips: &mut [Arc<Clip>]) {
    let Some(fullest) = clips.iter().max_by_key(|clip| clip.joint_count()).cloned() else {
        return;
    };
    for clip in clips
        .iter_mut()
        .filter(|clip| clip.joint_count() + 1 == fullest.joint_count())
    {
        *clip = with_new_root(clip).into();
    }
}

/// Each clip under its name, or with no names under its beat's. Godot loops an animation whose name ends in `-loop`.
pub(super) fn named<'a>(
    clips: &'a [Arc<Clip>],
    names: Option<&[String]>,
    marks_loops: bool,
) -> Result<Vec<Animation<'a>>> {
    if let Some(names) = names.filter(|names| names.len() != clips.len()) {
        return Err(format!(
            "there are {} `names` for {} clips; give one for each",
            names.len(),
            clips.len()
        )
        .into());
    }
    let mut taken = HashSet::new();
    let mut animations = Vec::new();
    for (index, clip) in clips.iter().enumerate() {
        let own = names.map_or_else(|| Animation::from(&**clip).name, |names| names[index].clone());
        let is_marked = ["loop", "cycle"].iter().any(|mark| own.to_lowercase().ends_with(mark));
        let mark = if marks_loops && !is_marked && is_loop(clip) {
            "-loop"
        } else {
            ""
        };
        let copies = (2..).map(|copy| format!("{own}_{copy}{mark}"));
        let name = [format!("{own}{mark}")]
            .into_iter()
            .chain(copies)
            .find(|name| taken.insert(name.to_lowercase()));
        animations.push(Animation {
            name: name.unwrap_or_default(),
            clip,
        });
    }
    Ok(animations)
}

/// Gives each prop that changes hands in any of the clips a joint of its own, which every clip then keys.
pub(super) fn add_prop_joints(clips: &mut [Arc<Clip>], props: &[&Prop]) -> Result<()> {
    let is_handled = |prop: &&&Prop| {
        clips
            .iter()
            .flat_map(|clip| &clip.marks.handovers)
            .any(|it| it.prop == prop.name)
    };
    let handled: Vec<&Prop> = props.iter().filter(is_handled).copied().collect();
    for clip in clips.iter_mut().filter(|_| !handled.is_empty()) {
        let parts = Parts::of_clip(clip)?;
        let mut character = Character::clone(&clip.character);
        let rest = character.skeleton.rest_world();
        character.skeleton.joints.extend(handled.iter().map(|prop| Joint {
            name: joint_name(prop),
            parent: Some(0),
            rest: rest[0].inverse() * parts.carrying(prop.attach, &rest),
        }));
        let mut locals = Vec::new();
        for frame in 0..clip.frame_count() {
            let world = clip.pose_world(frame);
            let place = |prop: &&Prop| {
                parts.placement(
                    &prop.name,
                    prop.attach,
                    &clip.marks.handovers,
                    frame as f64 / clip.fps,
                    &world,
                )
            };
            locals.extend(
                clip.pose(frame)
                    .iter()
                    .copied()
                    .chain(handled.iter().map(|prop| world[0].inverse() * place(prop))),
            );
        }
        *clip = Arc::new(Clip {
            character: character.into(),
            locals,
            approved: Vec::new(),
            ..Clip::clone(clip)
        });
    }
    Ok(())
}

fn joint_name(prop: &Prop) -> String {
    format!("prop_{}", prop.name.replace(|it: char| !it.is_alphanumeric(), "_"))
}

/// Each prop where it is while the clip's character is at rest.
pub(super) fn attachments(clip: &Clip, props: &[&Prop]) -> Result<Vec<Attachment>> {
    let attachment = |(number, prop): (usize, &&Prop)| {
        if let Some(joint) = clip.character.skeleton.find(&joint_name(prop)) {
            let place = clip.character.skeleton.rest_world()[joint];
            let appearance = Prop::clone(prop).placed(Vec3::ONE, place).appearance;
            return Ok(Attachment {
                name: format!("prop_{number}"),
                joint: Some(joint),
                appearance,
            });
        }
        let Some(part) = prop.attach else {
            return Ok(Attachment {
                name: format!("prop_{number}"),
                joint: None,
                appearance: prop.appearance.clone(),
            });
        };
        let humanoid = clip.character.require_humanoid()?;
        let place = Parts::of_clip(clip)?.carrying(Some(part), &clip.character.skeleton.rest_world());
        Ok(Attachment {
            name: format!("prop_{number}_{}", part.name()),
            joint: Some(match part {
                Part::Hand(side) => humanoid.arms[side as usize].hand,
                Part::Foot(side) => humanoid.legs[side as usize].foot,
                Part::Hips => humanoid.hips,
            }),
            appearance: Prop::clone(prop).placed(Vec3::ONE, place).appearance,
        })
    };
    (1..).zip(props).map(attachment).collect()
}
