//! Listing the joints of a map.

use super::{Arm, Follower, Humanoid, Leg};
use crate::Skeleton;

pub(super) const SIDE_NAMES: [&str; 2] = ["left", "right"];
pub(super) const FINGER_NAMES: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];

impl Arm {
    /// Shoulder, elbow and wrist.
    pub fn joints(&self) -> [usize; 3] {
        [self.upper, self.lower, self.hand]
    }
}

impl Leg {
    /// Hip, knee and ankle.
    pub fn joints(&self) -> [usize; 3] {
        [self.upper, self.lower, self.foot]
    }
}

impl Humanoid {
    /// The joints at the two ends of each upper arm, forearm, thigh and shin.
    pub fn segments(&self) -> Vec<(usize, usize)> {
        let limbs = self
            .arms
            .iter()
            .map(Arm::joints)
            .chain(self.legs.iter().map(Leg::joints));
        limbs
            .flat_map(|[upper, lower, end]| [(upper, lower), (lower, end)])
            .collect()
    }

    /// Each body joint but the hips, with the one that it hangs from in a human body. Parents come first.
    pub fn links(&self) -> Vec<(usize, usize)> {
        let mut chains = vec![[&[self.hips], &self.spine[..], &self.neck[..], &[self.head]].concat()];
        for (arm, leg) in self.arms.iter().zip(&self.legs) {
            chains.push([&[self.chest()], arm.collar.as_slice(), &arm.joints()].concat());
            chains.push([&[self.hips], &leg.joints()[..], leg.toes.as_slice()].concat());
            for (finger, metacarpal) in arm.fingers.iter().zip(&arm.metacarpals) {
                chains.push([&[arm.hand], metacarpal.as_slice(), finger].concat());
            }
        }
        chains
            .iter()
            .flat_map(|chain| chain.windows(2).map(|pair| (pair[1], pair[0])))
            .collect()
    }

    /// Every mapped joint with the name of its part, such as `left_forearm` or `spine_2`.
    pub fn roles(&self) -> Vec<(String, usize)> {
        fn numbered(part: &str, joints: &[usize]) -> Vec<(String, usize)> {
            (1..)
                .zip(joints)
                .map(|(number, &joint)| (format!("{part}_{number}"), joint))
                .collect()
        }
        let mut roles = Vec::from_iter(self.root.map(|root| ("root".to_owned(), root)));
        roles.push(("hips".into(), self.hips));
        roles.extend([numbered("spine", &self.spine), numbered("neck", &self.neck)].concat());
        roles.push(("head".into(), self.head));
        for (index, side) in SIDE_NAMES.iter().enumerate() {
            let single = self.side_parts(index).into_iter();
            roles.extend(single.filter_map(|(part, joint)| Some((format!("{side}_{part}"), joint?))));
            for (finger, joints) in FINGER_NAMES.iter().zip(&self.arms[index].fingers) {
                roles.extend(numbered(&format!("{side}_{finger}"), joints));
            }
        }
        let driven = |followers: &[Follower]| followers.iter().map(|follower| follower.joint).collect::<Vec<_>>();
        roles.extend(numbered("twist", &self.twists));
        roles.extend(
            [
                numbered("ik", &driven(&self.ik)),
                numbered("attached", &driven(&self.attached)),
            ]
            .concat(),
        );
        roles
    }

    /// The parts of one side that are a single joint.
    pub(super) fn side_parts(&self, side: usize) -> [(&'static str, Option<usize>); 12] {
        let arm = &self.arms[side];
        let leg = &self.legs[side];
        [
            ("collar", arm.collar),
            ("upper_arm", Some(arm.upper)),
            ("forearm", Some(arm.lower)),
            ("hand", Some(arm.hand)),
            ("thigh", Some(leg.upper)),
            ("shin", Some(leg.lower)),
            ("foot", Some(leg.foot)),
            ("toes", leg.toes),
            ("index_metacarpal", arm.metacarpals[1]),
            ("middle_metacarpal", arm.metacarpals[2]),
            ("ring_metacarpal", arm.metacarpals[3]),
            ("little_metacarpal", arm.metacarpals[4]),
        ]
    }

    /// The joints that have no part, and so stay at rest.
    pub fn unmapped(&self, skeleton: &Skeleton) -> Vec<usize> {
        let roles = self.roles();
        (0..skeleton.joints.len())
            .filter(|&joint| roles.iter().all(|role| role.1 != joint))
            .collect()
    }

    /// The same map for a skeleton whose joints have been renumbered.
    pub fn reindexed(&self, new_index: impl Fn(usize) -> usize) -> Self {
        let all = |joints: &Vec<usize>| joints.iter().map(|&joint| new_index(joint)).collect();
        let followers = |followers: &[Follower]| {
            followers
                .iter()
                .map(|old| Follower {
                    joint: new_index(old.joint),
                    leader: new_index(old.leader),
                })
                .collect()
        };
        let arm = |arm: &Arm| {
            let [upper, lower, hand] = arm.joints().map(&new_index);
            let metacarpals = arm.metacarpals.map(|joint| joint.map(&new_index));
            Arm {
                collar: arm.collar.map(&new_index),
                upper,
                lower,
                hand,
                fingers: arm.fingers.each_ref().map(all),
                metacarpals,
            }
        };
        let leg = |leg: &Leg| {
            let [upper, lower, foot] = leg.joints().map(&new_index);
            Leg {
                upper,
                lower,
                foot,
                toes: leg.toes.map(&new_index),
            }
        };
        Self {
            root: self.root.map(&new_index),
            hips: new_index(self.hips),
            spine: all(&self.spine),
            neck: all(&self.neck),
            head: new_index(self.head),
            arms: self.arms.each_ref().map(arm),
            legs: self.legs.each_ref().map(leg),
            twists: all(&self.twists),
            ik: followers(&self.ik),
            attached: followers(&self.attached),
        }
    }

    /// A joint that makes this map impossible on the skeleton, and why.
    pub fn conflict(&self, skeleton: &Skeleton) -> Option<(usize, String)> {
        let name = |joint: usize| &skeleton.joints[joint].name;
        let is_below = |joint: usize, top: usize| skeleton.ancestors(joint).any(|above| above == top);
        let roles = self.roles();
        let rest = skeleton.rest_world();
        let twice = roles.iter().enumerate().find_map(|(at, (part, joint))| {
            let (other, _) = roles[..at].iter().find(|role| role.1 == *joint)?;
            Some((
                *joint,
                format!(
                    "\"{}\" is both {other} and {part}; a joint can be only one part",
                    name(*joint)
                ),
            ))
        });
        let upside_down = self
            .links()
            .into_iter()
            .find(|&(joint, parent)| is_below(parent, joint))
            .map(|(joint, parent)| {
                (
                    joint,
                    format!(
                        "\"{}\" should hang from \"{}\" but is above it; swap them",
                        name(joint),
                        name(parent)
                    ),
                )
            });
        let has_no_length = |&(start, end): &(usize, usize)| rest[start].translation == rest[end].translation;
        let collapsed = self.segments().into_iter().find(has_no_length).map(|(start, end)| {
            (
                end,
                format!(
                    "\"{}\" and \"{}\" are at the same place; a limb's joints must be apart",
                    name(start),
                    name(end)
                ),
            )
        });
        let stray_root = self.root.filter(|&root| !is_below(self.hips, root)).map(|root| {
            (
                root,
                format!(
                    "the root \"{}\" must be above the hips \"{}\"",
                    name(root),
                    name(self.hips)
                ),
            )
        });
        let in_limb = |joint: usize| self.segments().iter().any(|&(start, _)| is_below(joint, start));
        let stray_twist = self.twists.iter().find(|&&joint| !in_limb(joint)).map(|&joint| {
            (
                joint,
                format!("the twist joint \"{}\" must hang from an arm or a leg", name(joint)),
            )
        });
        let is_bad = |follower: &&Follower| {
            is_below(self.hips, follower.joint)
                || (follower.leader != self.hips && self.links().iter().all(|link| link.0 != follower.leader))
        };
        let bad_follower = self.ik.iter().chain(&self.attached).find(is_bad).map(|follower| {
            let joint = follower.joint;
            (
                joint,
                format!(
                    "\"{}\" must follow a mapped body joint, and cannot be above the hips",
                    name(joint)
                ),
            )
        });
        twice
            .or(upside_down)
            .or(collapsed)
            .or(stray_root)
            .or(stray_twist)
            .or(bad_follower)
    }
}
