//! Running a rig forwards, from channels to joints, and backwards.

use glam::{Quat, Vec3, Vec4};
use kinegraph_motion::rotation::arc;
use kinegraph_motion::{Character, Clip, Transform};

use super::bind::{Bound, Limb};
use super::limb::Chain;
use super::order::{Section, Step};
use super::{Rig, Role};
use crate::fields::rounded;
use crate::{Error, Result};

/// Every control and joint of one pose, in world space.
#[derive(Clone)]
pub(crate) struct Solved {
    pub controls: Vec<Transform>,
    pub joints: Vec<Transform>,
}

impl Bound {
    pub fn at_rest(&self) -> Solved {
        Solved {
            controls: self.controls.iter().map(|control| control.rest).collect(),
            joints: self.rest.clone(),
        }
    }

    /// Places the steps in FK. `channels` is given a control and where it would be at rest on its parent.
    fn walk(&self, steps: &[Step], solved: &mut Solved, mut channels: impl FnMut(usize, Transform) -> Transform) {
        for &step in steps {
            match step {
                Step::Control(index) => {
                    let space = self.space(index, solved);
                    solved.controls[index] = space * channels(index, space);
                }
                Step::Joint(joint) => {
                    solved.joints[joint] = match self.drivers[joint] {
                        Some(driver) => solved.controls[driver] * self.controls[driver].to_joint,
                        None => self.carried(&solved.joints, joint),
                    };
                }
            }
        }
    }

    /// Where a control would be with its channels at rest.
    fn space(&self, index: usize, solved: &Solved) -> Transform {
        let control = &self.controls[index];
        let weight = self.rig.controls[index].orient_weight;
        let mut space = match control.parent {
            Some(Step::Control(parent)) => solved.controls[parent] * control.from_parent,
            Some(Step::Joint(parent)) => solved.joints[parent] * control.from_parent,
            None => control.from_parent,
        };
        if weight > 0.0 {
            let turn = |other: usize| solved.controls[other].rotation * self.controls[other].rest.rotation.conjugate();
            let oriented = control.orient.map_or(Quat::IDENTITY, turn) * control.rest.rotation;
            space.rotation = space.rotation.slerp(oriented, weight).normalize();
        }
        if let Some(joint) = control.aim {
            let at_rest = control.rest.inverse().transform_point(self.rest[joint].translation);
            let swing = arc(
                space.rotation * at_rest,
                solved.joints[joint].translation - space.translation,
            );
            space.rotation = swing * space.rotation;
        }
        space
    }

    /// Where a joint is when it rests on its carrier.
    pub fn carried(&self, pose_world: &[Transform], joint: usize) -> Transform {
        let rest = self.rest_carried[joint];
        self.anatomy.carriers[joint].map_or(rest, |carrier| pose_world[carrier] * rest)
    }

    /// Places everything by its channels, with each limb in FK if it can be.
    pub fn forward(&self, channels: &[Transform], solved: &mut Solved) {
        self.walk(&self.steps, solved, |index, _| channels[index]);
        self.limbs
            .iter()
            .filter(|limb| !limb.has_fk)
            .for_each(|limb| self.reach(limb, 1.0, solved));
    }

    /// Leaves a section's joints in `solved` as IK has them, and lists them in `in_fk` as [`Bound::forward`] has them.
    pub fn both_ways(
        &self,
        section: &Section,
        channels: &[Transform],
        solved: &mut Solved,
        in_fk: &mut Vec<Transform>,
    ) {
        let limbs = |has_fk: bool| {
            section
                .limbs
                .iter()
                .map(|&it| &self.limbs[it])
                .filter(move |it| it.has_fk == has_fk)
        };
        self.walk(&section.steps, solved, |index, _| channels[index]);
        limbs(false).for_each(|limb| self.reach(limb, 1.0, solved));
        in_fk.clear();
        in_fk.extend(section.joints.iter().map(|&joint| solved.joints[joint]));
        limbs(true).for_each(|limb| self.reach(limb, 1.0, solved));
    }

    /// Where the IK control puts the end of its limb.
    pub fn target(&self, limb: &Limb, solved: &Solved) -> Transform {
        solved.controls[limb.goal] * self.controls[limb.goal].to_joint
    }

    /// Takes a limb `weight` of the way from its FK pose to its IK pose.
    pub fn reach(&self, limb: &Limb, weight: f32, solved: &mut Solved) {
        let before = limb.joints.map(|joint| solved.joints[joint]);
        let mut chain = chain(limb, &solved.joints);
        if self.drivers[limb.joints[2]] == Some(limb.goal) {
            chain.joints[2] = self.carried(&solved.joints, limb.joints[2]).translation;
        }
        let target = self.target(limb, solved);
        let target = if weight < 1.0 {
            before[2].lerp(target, weight)
        } else {
            target
        };
        let pole = limb
            .pole
            .map(|(pole, angle)| (solved.controls[pole].translation, angle));
        let [upper, lower] = chain.solve(target.translation, pole, weight);
        let [root, middle, end] = chain.joints;
        let knee = root + upper * (middle - root);
        let end_turn = target.rotation * before[2].rotation.conjugate();
        let after = [(root, upper), (knee, lower), (knee + lower * (end - middle), end_turn)];
        for &(joint, carrier) in &limb.carried {
            let (pivot, turn) = after[carrier];
            let world = &mut solved.joints[joint];
            let position = pivot + turn * (world.translation - before[carrier].translation);
            *world = Transform::new(position, turn * world.rotation);
        }
    }

    /// Where a control must be for the joints to have this pose.
    fn wanted(&self, index: usize, pose_world: &[Transform]) -> Option<Transform> {
        let control = &self.controls[index];
        let pole = self
            .limbs
            .iter()
            .find_map(|limb| limb.pole.filter(|it| it.0 == index).map(|it| (limb, it.1)));
        match pole {
            Some((limb, angle)) => Some(Transform::new(
                chain(limb, pose_world).pole(angle),
                control.rest.rotation,
            )),
            None => control.joint.map(|joint| {
                // An aiming control steers a host's IK, whose knee is a pure hinge.
                let steered = self
                    .limbs
                    .iter()
                    .find(|limb| control.aim.is_some() && limb.joints[0] == joint);
                let roll = steered.map_or(Quat::IDENTITY, |limb| chain(limb, pose_world).roll());
                let world = pose_world[joint];
                Transform::new(world.translation, roll * world.rotation) * control.to_joint.inverse()
            }),
        }
    }

    /// Each control's location and rotation at rest, as they are keyed.
    pub fn rest_values(&self) -> Vec<[Vec4; 2]> {
        self.rig
            .controls
            .iter()
            .map(|control| [Vec4::ZERO, control.rotation_mode.rest()])
            .collect()
    }

    pub fn channels(&self, index: usize, [location, rotation]: [Vec4; 2]) -> Transform {
        Transform::new(
            location.truncate(),
            self.rig.controls[index].rotation_mode.rotation(rotation),
        )
    }

    /// Replaces the `values` of the frame before with those that give this pose, rounded as a file holds them.
    pub fn backward(&self, pose_world: &[Transform], values: &mut [[Vec4; 2]], solved: &mut Solved) {
        self.walk(&self.steps, solved, |index, space| {
            let control = &self.rig.controls[index];
            let [location, rotation] = &mut values[index];
            if let Some(relative) = self.wanted(index, pose_world).map(|wanted| space.inverse() * wanted) {
                let mode = control.rotation_mode;
                if control.moves {
                    *location = relative.translation.extend(0.0).map(|metres| rounded(metres, 6));
                }
                if control.turns() {
                    *rotation = mode
                        .value(relative.rotation, *rotation)
                        .map(|it| rounded(it, mode.decimals()));
                }
            }
            self.channels(index, values[index])
        });
    }

    /// The rig with every rest position and joint name spelt out, so that it no longer depends on a bone map.
    pub fn explicit(&self) -> Rig {
        let mut rig = self.rig.clone();
        for (control, bound) in rig.controls.iter_mut().zip(&self.controls) {
            control.joint = bound.joint.map(|joint| self.labels[joint].clone());
            control.aim = bound.aim.map(|joint| self.labels[joint].clone());
            if let Some(Step::Joint(parent)) = bound.parent {
                control.parent = super::Parent::Joint(self.labels[parent].clone());
            }
            if control.role == Role::Pole {
                control.rest_position = Some(bound.rest.translation.map(|metres| rounded(metres, 6)));
            }
        }
        rig
    }
}

fn chain(limb: &Limb, pose_world: &[Transform]) -> Chain {
    let joints: [Vec3; 3] = limb.joints.map(|joint| pose_world[joint].translation);
    Chain {
        joints,
        hinge: pose_world[limb.joints[0]].rotation * limb.hinge,
    }
}

impl Rig {
    /// Every control in world space in frame 0, then frame 1, and so on, whatever their parents and locks.
    pub fn place(&self, clip: &Clip) -> Result<Vec<Transform>> {
        let bound = self.bind(&clip.character)?;
        let frame = |frame: usize| {
            let bound = &bound;
            let pose_world = clip.pose_world(frame);
            (0..self.controls.len()).map(move |it| bound.wanted(it, &pose_world).unwrap_or(bound.controls[it].rest))
        };
        Ok((0..clip.frame_count()).flat_map(frame).collect())
    }

    pub(crate) fn bind(&self, character: &Character) -> Result<Bound> {
        character.body_plan()?;
        let is_sound = |rotation: Quat| rotation.length().is_normal();
        match self.controls.iter().find(|control| !is_sound(control.rest_rotation)) {
            Some(control) => Err(Error::Unsolvable(format!(
                "control `{}` has no valid rest rotation",
                control.name
            ))),
            None => Bound::new(self.clone(), character).map_err(Error::Unsolvable),
        }
    }
}
