//! The rig that any body gets.

use glam::Quat;
use kinegraph_motion::humanoid::joint_labels;
use kinegraph_motion::rotation::log;
use kinegraph_motion::{Anatomy, Character, Clip, Transform};

use super::{Control, Parent, Rig, Role, RotationMode};
use crate::Result;

const ROOT: &str = "root";
/// Less than this, in metres or radians, is rounding and not animation.
const STILL: f32 = 5e-5;
/// A control that comes nearer to gimbal lock in every order, about 20°, is keyed as a quaternion.
const LEAST_CLEARANCE: f32 = 0.35;

/// What a joint does in a clip, apart from being carried.
#[derive(Clone, Copy, Default)]
struct Activity {
    turns: bool,
    slides: bool,
}

impl Rig {
    /// A root, the hips, an FK control for each body joint, and an IK control and a pole for each limb of a humanoid.
    pub fn generate(character: &Character) -> Result<Self> {
        build(
            character,
            &Anatomy::new(character)?,
            &vec![Activity::default(); character.skeleton.joints.len()],
        )
    }

    /// The generated rig, with a control for whatever else the clip moves, and Euler orders that avoid gimbal lock.
    pub fn for_clip(clip: &Clip) -> Result<Self> {
        let anatomy = Anatomy::new(&clip.character)?;
        let mut rig = build(&clip.character, &anatomy, &activity(clip, &anatomy))?;
        let bound = rig.bind(&clip.character)?;
        let mut values = bound.rest_values();
        let mut solved = bound.at_rest();
        let mut clearances = vec![[1.0_f32; 6]; rig.controls.len()];
        for frame in 0..clip.frame_count() {
            bound.backward(&clip.pose_world(frame), &mut values, &mut solved);
            for (least, [_, rotation]) in clearances.iter_mut().zip(&values) {
                for (least, mode) in least.iter_mut().zip(RotationMode::EULERS) {
                    *least = least.min(mode.clearance(Quat::from_vec4(*rotation)));
                }
            }
        }
        for (control, least) in rig
            .controls
            .iter_mut()
            .zip(clearances)
            .filter(|(control, _)| control.turns())
        {
            // XYZ is what people expect, so it is kept while it is safe.
            let best = if least[0] > 0.7 {
                0
            } else {
                (0..6).max_by(|&a, &b| least[a].total_cmp(&least[b])).unwrap_or(0)
            };
            if least[best] >= LEAST_CLEARANCE {
                control.rotation_mode = RotationMode::EULERS[best];
            }
        }
        Ok(rig)
    }
}

fn activity(clip: &Clip, anatomy: &Anatomy) -> Vec<Activity> {
    let skeleton = &clip.character.skeleton;
    let carried = |pose_local: &[Transform]| -> Vec<Transform> {
        let world = skeleton.to_world(pose_local);
        let one = |(joint, &carrier): (usize, &Option<usize>)| match carrier == skeleton.joints[joint].parent {
            true => pose_local[joint],
            false => carrier.map_or(world[joint], |carrier| world[carrier].inverse() * world[joint]),
        };
        anatomy.carriers.iter().enumerate().map(one).collect()
    };
    let rest = carried(&skeleton.rest_local());
    let mut found = vec![Activity::default(); rest.len()];
    for pose in clip.poses() {
        for ((activity, now), rest) in found.iter_mut().zip(carried(pose)).zip(&rest) {
            activity.slides |= now.translation.distance(rest.translation) > STILL;
            activity.turns |= log(now.rotation * rest.rotation.conjugate()).length() > STILL;
        }
    }
    found
}

fn build(character: &Character, anatomy: &Anatomy, activity: &[Activity]) -> Result<Rig> {
    let plan = character.body_plan()?;
    let labels = joint_labels(&character.skeleton);
    let is_limb = |joint: usize| plan.segments.iter().any(|&(start, end)| joint == start || joint == end);
    let is_body = |joint: usize| joint == plan.hips || plan.links.iter().any(|link| link.0 == joint);
    let mut names: Vec<Option<String>> = vec![None; labels.len()];
    for (part, joint) in character.roles().into_iter().filter(|role| is_body(role.1)) {
        names[joint] = Some(if is_limb(joint) { format!("{part}_fk") } else { part });
    }
    if let Some(root) = plan.root {
        names[root] = Some("root_motion".into());
    }
    let under_root = |control: Control| Control {
        parent: Parent::Control(ROOT.into()),
        ..control
    };
    let mut controls = vec![Control::new(ROOT, Role::Root, None)];
    for (side, (arm, leg)) in ["left", "right"]
        .into_iter()
        .zip(character.humanoid.iter().flat_map(|it| it.arms.iter().zip(&it.legs)))
    {
        let parts = [
            ("hand_ik", arm.hand),
            ("elbow_pole", arm.lower),
            ("foot_ik", leg.foot),
            ("knee_pole", leg.lower),
        ];
        for ((part, joint), role) in parts.into_iter().zip([Role::Ik, Role::Pole, Role::Ik, Role::Pole]) {
            controls.push(under_root(Control::new(
                &format!("{side}_{part}"),
                role,
                Some(&labels[joint]),
            )));
        }
    }
    for &joint in &anatomy.order {
        let Activity { turns, slides } = activity[joint];
        let carrier = anatomy.carriers[joint];
        let is_top = carrier.is_none() || plan.root == Some(joint);
        // A joint with no carrier would be left behind when the root control moves.
        if names[joint].is_none() && (turns || slides || carrier.is_none()) {
            let mut name = labels[joint].clone();
            while controls.iter().any(|control| control.name == name) || names.contains(&Some(name.clone())) {
                name += "_joint";
            }
            names[joint] = Some(name);
        }
        let Some(name) = &names[joint] else { continue };
        let mut above = std::iter::successors(carrier, |&joint| anatomy.carriers[joint]);
        let parent = Parent::Control(above.find_map(|joint| names[joint].clone()).unwrap_or(ROOT.into()));
        controls.push(Control {
            parent,
            moves: slides || is_top,
            ..Control::new(name, Role::Fk, Some(&labels[joint]))
        });
    }
    Ok(Rig { controls })
}
