//! Upper arms, forearms, thighs, shins and feet.

use glam::{Quat, Vec3};

use super::Turns;
use crate::body::Body;
use crate::rotation::{arc, basis};
use crate::{Side, Transform};

/// One bone of a limb.
struct Bone {
    joint: usize,
    /// The source joint whose turn it takes.
    from: usize,
    /// The source joints at its two ends, if it must point from one to the other.
    ends: Option<(usize, usize)>,
    /// Turns the target's rest pose into the source's.
    alignment: Quat,
}

pub(super) struct Limb {
    bones: Vec<Bone>,
}

impl Limb {
    pub fn arm_and_leg(source: &Body, target: &Body, side: Side) -> [Self; 2] {
        let bodies = [source, target];
        let index = side as usize;
        let arms = bodies.map(|body| body.humanoid.arms[index].joints());
        let [from, to] = bodies.map(|body| &body.humanoid.legs[index]);
        let mut leg = Self::new(
            bodies,
            [from.joints(), to.joints()],
            bodies.map(|body| body.knee_hinge(side)),
        );
        // Both rest poses have flat feet, so only the way that they point is aligned.
        let alignment = Quat::from_rotation_y(source.soles[index].yaw - target.soles[index].yaw);
        let from_toes = from.toes.filter(|_| source.soles[index].bends).unwrap_or(from.foot);
        leg.bones.push(Bone {
            joint: to.foot,
            from: from.foot,
            ends: None,
            alignment,
        });
        leg.bones.extend(to.toes.map(|joint| Bone {
            joint,
            from: from_toes,
            ends: None,
            alignment,
        }));
        [Self::new(bodies, arms, bodies.map(|body| body.elbow_hinge(side))), leg]
    }

    /// Each array holds the source's, then the target's.
    fn new(bodies: [&Body; 2], joints: [[usize; 3]; 2], hinges: [Vec3; 2]) -> Self {
        let bone = |at: usize| {
            let [from, to] =
                [0, 1].map(|rig| basis(bodies[rig].bone(joints[rig][at], joints[rig][at + 1]), hinges[rig]));
            // Where twist bones are links of an upper bone, only the last has the whole of its roll.
            let last_link = bodies[0].carriers.of[joints[0][1]].filter(|_| at == 0);
            let ends = Some((joints[0][at], joints[0][at + 1]));
            Bone {
                joint: joints[1][at],
                from: last_link.unwrap_or(joints[0][at]),
                ends,
                alignment: from * to.conjugate(),
            }
        };
        Self {
            bones: vec![bone(0), bone(1)],
        }
    }

    pub fn apply(&self, source: &Body, source_world: &[Transform], turns: &mut Turns) {
        for bone in &self.bones {
            let turn = source.turn(source_world, bone.from);
            // Animated translations and joints in between can point a bone away from where its rotation says.
            let aim = bone.ends.map_or(Quat::IDENTITY, |(start, end)| {
                arc(
                    turn * source.bone(start, end),
                    source_world[end].translation - source_world[start].translation,
                )
            });
            turns[bone.joint] = Some(aim * turn * bone.alignment);
        }
    }
}
