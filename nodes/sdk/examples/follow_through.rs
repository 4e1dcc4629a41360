//! Secondary motion: chosen bones lag behind the body, overshoot and settle. For hands, heads, tails and hair.
//!
//! The tip of each bone is a mass on a damped spring, and the bone turns to point at it. Only acceleration excites the
//! spring, so steady travel causes no drag.

use std::f32::consts::TAU;

use kinegraph_sdk::{Call, Character, Clip, Node, Param, Port, Quat, Result, Transform, Vec3};

kinegraph_sdk::plugin!(declare);

/// A bone that is shorter swings as if it were this long, in metres, and not wildly.
const SHORTEST_BONE: f32 = 0.15;

fn declare() -> Node {
    let joints = "Body parts or joint names, with commas. Joints below them that are no body part swing too.";
    Node::new("example.FollowThrough", "Lets bones lag, overshoot and settle.", run)
        .input(Port::clip("clip", "The primary motion."))
        .param(Param::text("joints", joints).default_text("head, left_hand, right_hand"))
        .param(
            Param::number("frequency", "Lower is looser.")
                .unit("Hz")
                .range(0.2, 20.0)
                .default(3.0),
        )
        .param(
            Param::number("damping", "At 1 it settles without overshoot.")
                .range(0.05, 2.0)
                .default(0.4),
        )
        .param(
            Param::number("limit", "The most that a bone turns.")
                .unit("degrees")
                .range(0.0, 90.0)
                .default(25.0),
        )
        .output(Port::clip("clip", "With the secondary motion."))
}

fn run(call: &Call) -> Result<()> {
    let mut clip = call.clip("clip")?;
    let spring = Spring {
        rate: TAU * call.number("frequency")? as f32,
        damping: call.number("damping")? as f32,
    };
    let limit = (call.number("limit")? as f32).to_radians();
    let joints = swinging(&clip.character, &call.text("joints")?)?;
    // Parents come first, so each link of a chain follows one that already swings.
    for (done, &joint) in joints.iter().enumerate() {
        call.progress(done, joints.len())?;
        swing(&mut clip, joint, &spring, limit);
    }
    call.output_clip("clip", &clip)
}

fn swinging(character: &Character, names: &str) -> Result<Vec<usize>> {
    let mut chosen = vec![false; character.joints.len()];
    for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        chosen[character
            .find(name)
            .ok_or_else(|| format!("the character has no part or joint `{name}`"))?] = true;
    }
    for (index, joint) in character.joints.iter().enumerate() {
        chosen[index] |= joint.part.is_empty() && joint.parent.is_some_and(|parent| chosen[parent]);
    }
    Ok((0..chosen.len()).filter(|&joint| chosen[joint]).collect())
}

fn swing(clip: &mut Clip, joint: usize, spring: &Spring, limit: f32) {
    let tip = tip(&clip.character, joint);
    let world = |frame| clip.character.to_world(&clip.pose(frame)[..=joint])[joint];
    let bones: Vec<Transform> = (0..clip.frame_count()).map(world).collect();
    let tips: Vec<Vec3> = bones.iter().map(|&bone| bone * tip).collect();
    let lags = spring.lags(&tips, clip.fps.recip() as f32);
    for ((pose, bone), lag) in clip.poses_mut().zip(bones).zip(lags) {
        let target = tip + bone.rotation.inverse() * lag;
        let axis = tip.cross(target);
        let angle = axis.length().atan2(tip.dot(target));
        // The limit is approached softly, since a hard stop shows as a jolt.
        let eased = if limit > 0.0 {
            limit * (angle / limit).tanh()
        } else {
            0.0
        };
        pose[joint].rotation = pose[joint].rotation * Quat::from_axis_angle(axis, eased);
    }
}

/// In the joint's own space: towards its children or, if it has none, away from its parent.
fn tip(character: &Character, joint: usize) -> Vec3 {
    let children: Vec<Vec3> = character
        .joints
        .iter()
        .filter(|it| it.parent == Some(joint))
        .map(|it| it.rest.translation)
        .collect();
    let rest = character.joints[joint].rest;
    let mean = children.iter().fold(Vec3::default(), |sum, &child| {
        sum + child * (children.len() as f32).recip()
    });
    let tip = if mean.length() > 1e-3 {
        mean
    } else {
        rest.rotation.inverse() * rest.translation
    };
    tip.normalize_or_zero() * tip.length().max(SHORTEST_BONE)
}

struct Spring {
    /// Radians a second.
    rate: f32,
    damping: f32,
}

impl Spring {
    /// How far a mass is from an anchor that passes through `path`.
    fn lags(&self, path: &[Vec3], frame_seconds: f32) -> Vec<Vec3> {
        let steps = (frame_seconds * self.rate * 8.0).ceil();
        let step = frame_seconds / steps;
        let mut lags = vec![Vec3::default(); 2];
        let mut lag = Vec3::default();
        let mut velocity = Vec3::default();
        for three in path.windows(3) {
            velocity += (three[1] - three[0] - (three[2] - three[1])) * frame_seconds.recip();
            for _ in 0..steps as usize {
                velocity += (lag * self.rate + velocity * (2.0 * self.damping)) * (-self.rate * step);
                lag += velocity * step;
            }
            lags.push(lag);
        }
        lags
    }
}
