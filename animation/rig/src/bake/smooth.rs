//! Baking to smooth curves, judged at the joints with the whole rig running in FK and in IK.

use kinegraph_motion::guide::{Kind, Part, Reach};
use kinegraph_motion::{Clip, Transform, contact};

use super::BakeOptions;
use super::channel::{Channel, channels};
use super::dense::{Dense, gap};
use super::fit::{Judge, PLANTED, Samples, fit};
use crate::control::{Bound, Section, Solved};
use crate::{Result, Track};

struct Joints<'a> {
    bound: &'a Bound,
    dense: &'a Dense,
    allowance: f32,
    /// By frame, the joints that must hold to [`PLANTED`], and whether they do so in IK.
    planted: Vec<Vec<(usize, bool)>>,
    /// What each control moves.
    sections: Vec<Section>,
    solved: Solved,
    in_fk: Vec<Transform>,
}

pub(super) fn reduce(bound: &Bound, clip: &Clip, dense: &Dense, options: &BakeOptions) -> Result<Vec<Track>> {
    let allowance = dense.allowance(options.tolerance);
    let joints = Joints {
        bound,
        dense,
        allowance,
        planted: planted(bound, clip),
        sections: (0..bound.controls.len())
            .map(|it| bound.section(&bound.influence(it)))
            .collect(),
        solved: bound.at_rest(),
        in_fk: Vec::new(),
    };
    let samples = Samples {
        values: &dense.values,
        modes: &Vec::from_iter(bound.rig.controls.iter().map(|it| it.rotation_mode)),
        allowance,
    };
    fit(&samples, channels(bound, clip), joints, options.is_cancelled)
}

/// Labels speak of two feet, so any other is planted while it is still.
fn planted(bound: &Bound, clip: &Clip) -> Vec<Vec<(usize, bool)>> {
    let (Ok(plan), Ok(labels)) = (clip.character.body_plan(), contact::label(clip)) else {
        return vec![Vec::new(); clip.frame_count()];
    };
    let skeleton = &clip.character.skeleton;
    let of_frame = |frame: usize| {
        let mut joints = Vec::new();
        for (leg, foot) in plan.feet().enumerate() {
            let at = |frame: usize| skeleton.joint_world(clip.pose(frame), foot).translation;
            let is_still = |other: usize| other < labels.len() && at(other).distance(at(frame)) < 0.5 * PLANTED;
            let side = (leg + 2).checked_sub(plan.legs.len());
            let is_labelled = side.is_some_and(|side| labels[frame].heel[side] || labels[frame].toe[side]);
            if is_labelled || is_still(frame + 1) || is_still(frame.wrapping_sub(1)) {
                let in_ik = bound.limbs.iter().any(|limb| limb.joints[2] == foot);
                joints.extend([foot].iter().chain(plan.toes.get(leg)).map(|&joint| (joint, in_ik)));
            }
        }
        joints.extend(held_hands(clip, frame as f64 / clip.fps).map(|hand| (hand, false)));
        joints
    };
    (0..clip.frame_count()).map(of_frame).collect()
}

/// The hands that a Reach has in place.
fn held_hands(clip: &Clip, seconds: f64) -> impl Iterator<Item = usize> {
    clip.guides.iter().filter_map(move |guide| match &guide.kind {
        Kind::Reach(Reach {
            part: Part::Hand(side),
            start,
            end,
            ..
        }) if (*start..=*end).contains(&seconds) => Some(clip.character.humanoid.as_ref()?.arms[*side as usize].hand),
        _ => None,
    })
}

impl Judge for Joints<'_> {
    fn holds(&mut self, control: usize, frame: usize, channels: &[Transform]) -> bool {
        let section = &self.sections[control];
        self.bound
            .both_ways(section, channels, &mut self.solved, &mut self.in_fk);
        let (wanted_fk, wanted_ik) = self.dense.joints[frame].split_at(self.bound.rest.len());
        section.joints.iter().zip(&self.in_fk).all(|(&joint, &fk)| {
            let errors = [
                gap(fk, wanted_fk[joint]),
                gap(self.solved.joints[joint], wanted_ik[joint]),
            ];
            let planted = self.planted[frame].iter().find(|it| it.0 == joint);
            errors[0].max(errors[1]) <= self.allowance && planted.is_none_or(|it| errors[usize::from(it.1)] <= PLANTED)
        })
    }

    fn is_firm(&self, channel: &Channel, frame: usize) -> bool {
        self.planted[frame].iter().any(|it| channel.influence[it.0]) && !channel.fixed.is_empty()
    }
}
