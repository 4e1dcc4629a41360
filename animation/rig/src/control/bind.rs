//! Resolving a rig's names against one character.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use kinegraph_motion::humanoid::joint_labels;
use kinegraph_motion::{Anatomy, Character, Humanoid, Transform};

use super::limb::Chain;
use super::order::Step;
use super::{Control, Parent, Rig, Role};
use crate::error::nearest;

pub(crate) struct BoundControl {
    pub joint: Option<usize>,
    /// In shot space.
    pub rest: Transform,
    pub(super) parent: Option<Step>,
    /// The rest pose relative to the parent's.
    pub(super) from_parent: Transform,
    /// The joint's rest pose relative to the control's.
    pub(super) to_joint: Transform,
    pub(super) orient: Option<usize>,
    pub(super) aim: Option<usize>,
}

/// An arm or a leg that has an IK control.
pub(crate) struct Limb {
    pub joints: [usize; 3],
    pub goal: usize,
    /// The pole control, and its angle in radians.
    pub pole: Option<(usize, f32)>,
    pub is_leg: bool,
    pub side: usize,
    /// Whether all three joints have FK controls. Without them the limb is always in IK.
    pub has_fk: bool,
    /// In the upper joint's own axes.
    pub(super) hinge: Vec3,
    /// Every joint that the limb moves, with which of its three carries it.
    pub(super) carried: Vec<(usize, usize)>,
}

/// A rig on one character.
pub(crate) struct Bound {
    pub rig: Rig,
    pub controls: Vec<BoundControl>,
    pub limbs: Vec<Limb>,
    /// The FK control that drives each joint.
    pub drivers: Vec<Option<usize>>,
    pub labels: Vec<String>,
    pub rest: Vec<Transform>,
    pub anatomy: Anatomy,
    /// Each joint at rest, relative to its carrier.
    pub(super) rest_carried: Vec<Transform>,
    /// Each step after all that it depends on.
    pub(super) steps: Vec<Step>,
}

impl Bound {
    /// The error says what is wrong with the rig.
    pub fn new(rig: Rig, character: &Character) -> Result<Self, String> {
        let anatomy = Anatomy::new(character).map_err(|error| error.about("the character").to_string())?;
        let labels = joint_labels(&character.skeleton);
        let rest = character.skeleton.rest_world();
        let carried = |joint: usize| anatomy.carriers[joint].map_or(rest[joint], |up| rest[up].inverse() * rest[joint]);
        let rest_carried = (0..rest.len()).map(carried).collect();
        let controls = Vec::new();
        let limbs = Vec::new();
        let steps = Vec::new();
        let drivers = vec![None; rest.len()];
        let mut bound = Self {
            rig,
            controls,
            limbs,
            drivers,
            labels,
            rest,
            anatomy,
            rest_carried,
            steps,
        };
        bound.resolve(character)?;
        bound.find_limbs(character.humanoid.as_ref())?;
        bound.check_coverage(character)?;
        bound.relate();
        bound.order()?;
        Ok(bound)
    }

    fn resolve(&mut self, character: &Character) -> Result<(), String> {
        // A joint's own name comes later, and so wins over a body part's.
        let joints: HashMap<String, usize> = character
            .roles()
            .into_iter()
            .chain(self.labels.iter().cloned().zip(0..))
            .collect();
        let controls: HashMap<String, usize> = self.rig.controls.iter().map(|it| it.name.clone()).zip(0..).collect();
        for (index, control) in self.rig.controls.iter().enumerate() {
            let name = &control.name;
            if controls[name] != index {
                return Err(format!("two controls are named `{name}`"));
            }
            let find = |names: &HashMap<String, usize>, wanted: &str, lacks: &str| {
                names.get(wanted).copied().ok_or_else(|| {
                    let mut known: Vec<&str> = names.keys().map(String::as_str).collect();
                    known.sort_unstable();
                    let hint =
                        nearest(wanted, known).map_or(String::new(), |name| format!(" (the nearest is `{name}`)"));
                    format!("control `{name}` names `{wanted}`, but {lacks}{hint}")
                })
            };
            let joint_named = |wanted: &str| find(&joints, wanted, "the character has no such joint");
            let control_named = |wanted: &str| find(&controls, wanted, "the rig has no such control");
            let joint = control.joint.as_deref().map(joint_named).transpose()?;
            if joint.is_none() != (control.role == Role::Root) {
                return Err(format!(
                    "control `{name}` must have a `joint`, or the role `root`, and not both"
                ));
            }
            let parent = match &control.parent {
                Parent::World => None,
                Parent::Control(parent) => Some(Step::Control(control_named(parent)?)),
                Parent::Joint(parent) => Some(Step::Joint(joint_named(parent)?)),
            };
            let orient = control.orient.as_deref().map(control_named).transpose()?;
            let aim = control.aim.as_deref().map(joint_named).transpose()?;
            let position = control
                .rest_position
                .or(joint.map(|joint| self.rest[joint].translation));
            let rest = Transform::new(position.unwrap_or_default(), control.rest_rotation.normalize());
            let from_parent = Transform::IDENTITY;
            let to_joint = Transform::IDENTITY;
            self.controls.push(BoundControl {
                joint,
                rest,
                parent,
                from_parent,
                to_joint,
                orient,
                aim,
            });
            if let (Role::Fk, Some(joint), None) = (control.role, joint, aim) {
                self.drivers[joint] = Some(index);
            }
        }
        Ok(())
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = (usize, &Control)> {
        self.rig
            .controls
            .iter()
            .enumerate()
            .filter(move |(_, control)| control.role == role)
    }

    fn find_limbs(&mut self, humanoid: Option<&Humanoid>) -> Result<(), String> {
        for (is_leg, side) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
            let Some(humanoid) = humanoid else { break };
            let (joints, mut hinge) = match is_leg {
                true => (humanoid.legs[side].joints(), self.anatomy.knee_hinges[side]),
                false => (humanoid.arms[side].joints(), self.anatomy.elbow_hinges[side]),
            };
            let on = |role, joint| {
                self.with_role(role)
                    .find(|(index, _)| self.controls[*index].joint == Some(joint))
            };
            let Some((goal, _)) = on(Role::Ik, joints[2]) else {
                continue;
            };
            let pole = on(Role::Pole, joints[1]).map(|(index, control)| (index, control.pole_angle.to_radians()));
            if let Some((index, angle)) = pole {
                let chain = Chain {
                    joints: joints.map(|joint| self.rest[joint].translation),
                    hinge,
                };
                match self.rig.controls[index].rest_position {
                    // The rigger's pole knows better than a guess which way the limb bends.
                    Some(position) => {
                        let pointing = Quat::from_axis_angle(chain.axis(), -angle) * (position - chain.joints[0]);
                        hinge = pointing.cross(chain.axis()).normalize_or(hinge);
                    }
                    None => self.controls[index].rest.translation = chain.pole(angle),
                }
            }
            let carrier = |joint: usize| {
                let mut upwards = std::iter::successors(Some(joint), |&joint| self.anatomy.carriers[joint]);
                Some((
                    joint,
                    upwards.find_map(|above| joints.iter().position(|&own| own == above))?,
                ))
            };
            let carried = (0..self.rest.len()).filter_map(carrier).collect();
            let has_fk = joints.iter().all(|&joint| self.drivers[joint].is_some());
            let hinge = self.rest[joints[0]].rotation.conjugate() * hinge;
            self.limbs.push(Limb {
                joints,
                goal,
                pole,
                is_leg,
                side,
                has_fk,
                hinge,
                carried,
            });
            if !has_fk && self.drivers[joints[2]].is_none() {
                self.drivers[joints[2]] = Some(goal);
            }
        }
        let is_used = |index: usize| {
            self.limbs
                .iter()
                .any(|it| it.goal == index || it.pole.is_some_and(|it| it.0 == index))
        };
        let stray = |role| {
            self.with_role(role)
                .find(|(index, _)| !is_used(*index))
                .map(|(_, control)| &control.name)
        };
        match (stray(Role::Ik), stray(Role::Pole)) {
            (Some(name), _) => Err(format!("`{name}` must be the only IK control of a hand or a foot")),
            (_, Some(name)) => Err(format!(
                "`{name}` must be the only pole of a forearm or a shin whose limb has IK"
            )),
            _ => Ok(()),
        }
    }

    fn check_coverage(&self, character: &Character) -> Result<(), String> {
        let plan = character.body_plan().map_err(|error| error.to_string())?;
        let limbs = plan.limbs.iter().copied();
        let without_ik = limbs.filter(|joints| self.limbs.iter().all(|limb| limb.joints != *joints));
        let needed = without_ik.flat_map(|[upper, lower, _]| [upper, lower]);
        let missing = [plan.hips]
            .into_iter()
            .chain(needed)
            .filter(|&joint| self.drivers[joint].is_none());
        let names: Vec<String> = missing.map(|joint| format!("`{}`", self.labels[joint])).collect();
        if names.is_empty() {
            Ok(())
        } else {
            Err(format!("no control moves {}", names.join(", ")))
        }
    }

    fn relate(&mut self) {
        for index in 0..self.controls.len() {
            let parent = self.controls[index]
                .parent
                .map_or(Transform::IDENTITY, |parent| match parent {
                    Step::Control(control) => self.controls[control].rest,
                    Step::Joint(joint) => self.rest[joint],
                });
            let control = &mut self.controls[index];
            control.from_parent = parent.inverse() * control.rest;
            control.to_joint = control
                .joint
                .map_or(Transform::IDENTITY, |it| control.rest.inverse() * self.rest[it]);
        }
    }
}
