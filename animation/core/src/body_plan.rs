//! What humanoids and creatures have in common, for the edits that need no more.

use glam::Vec3;

use crate::body::{Carriers, has_root_motion};
use crate::humanoid::Follower;
use crate::{Clip, Creature, Humanoid, Skeleton, Transform};

const ADULT_LEG_LENGTH: f32 = 0.85;

/// The parts of any body.
#[derive(Clone, Debug)]
pub struct BodyPlan {
    /// The bone above the hips that game engines read root motion from.
    pub root: Option<usize>,
    /// The joint that carries the rest of the body.
    pub hips: usize,
    /// The last joint of the spine.
    pub chest: usize,
    /// The skull.
    pub head: usize,
    /// The hips and every other mapped joint, but for fingers.
    pub joints: Vec<usize>,
    /// Each body joint but the hips, with the one that it hangs from.
    pub links: Vec<(usize, usize)>,
    /// Each from its hip to its foot: a left one, then its right one.
    pub legs: Vec<Vec<usize>>,
    /// Joints at the balls of the feet.
    pub toes: Vec<usize>,
    /// The first three joints of each arm, wing and leg.
    pub limbs: Vec<[usize; 3]>,
    /// The two ends of each bone that must keep its length.
    pub segments: Vec<(usize, usize)>,
    /// Each left joint with its right one, and each on the midline with itself.
    pub pairs: Vec<(usize, usize)>,
    /// The hips, and a few other joints whose places tell one pose from another.
    pub landmarks: Vec<usize>,
    /// As in [`Humanoid`].
    pub twists: Vec<usize>,
    /// As in [`Humanoid`].
    pub attached: Vec<Follower>,
    /// Metres at rest, the unit of every distance threshold.
    pub leg_length: f32,
}

impl BodyPlan {
    pub(crate) fn of_humanoid(humanoid: &Humanoid, skeleton: &Skeleton) -> Self {
        let Humanoid { arms, legs, .. } = humanoid;
        let mut joints = [&[humanoid.hips], &humanoid.spine[..], &humanoid.neck, &[humanoid.head]].concat();
        let midline = [&[humanoid.hips, humanoid.head], &humanoid.spine[..], &humanoid.neck].concat();
        let mut landmarks = vec![humanoid.hips, humanoid.head];
        for (arm, leg) in arms.iter().zip(legs) {
            joints.extend([arm.collar.as_slice(), &arm.joints(), &leg.joints(), leg.toes.as_slice()].concat());
            landmarks.extend([arm.joints(), [leg.lower, leg.foot, leg.toes.unwrap_or(leg.foot)]].concat());
        }
        let mut pairs = Vec::from_iter(midline.into_iter().map(|it| (it, it)));
        let [left, right] = arms;
        pairs.extend(std::iter::zip(left.joints(), right.joints()).chain(left.collar.zip(right.collar)));
        pairs.extend(std::iter::zip(legs[0].joints(), legs[1].joints()).chain(legs[0].toes.zip(legs[1].toes)));
        for finger in 0..5 {
            pairs.extend(left.metacarpals[finger].zip(right.metacarpals[finger]));
            pairs.extend(std::iter::zip(&left.fingers[finger], &right.fingers[finger]).map(|(&a, &b)| (a, b)));
        }
        Self {
            root: humanoid.root,
            hips: humanoid.hips,
            chest: humanoid.chest(),
            head: humanoid.head,
            joints,
            links: humanoid.links(),
            legs: legs.iter().map(|leg| leg.joints().to_vec()).collect(),
            toes: legs.iter().filter_map(|leg| leg.toes).collect(),
            limbs: vec![left.joints(), right.joints(), legs[0].joints(), legs[1].joints()],
            segments: humanoid.segments(),
            pairs,
            landmarks,
            twists: humanoid.twists.clone(),
            attached: humanoid.attached.clone(),
            leg_length: humanoid.leg_length(&skeleton.rest_world()).max(1e-6),
        }
    }

    pub(crate) fn of_creature(creature: &Creature, skeleton: &Skeleton) -> Self {
        let links = creature.links(skeleton);
        let limbs = || creature.legs.iter().chain(&creature.wings);
        let midline = [&[creature.hips, creature.head], &creature.spine[..], &creature.tail].concat();
        let sided = limbs().flat_map(|[left, right]| std::iter::zip(left, right).map(|(&a, &b)| (a, b)));
        let middle_and_end = |chain: &Vec<usize>| [chain[(chain.len() - 1) / 2], chain[chain.len() - 1]];
        let mut landmarks = vec![creature.hips, creature.head];
        landmarks.extend(limbs().flatten().flat_map(middle_and_end));
        landmarks.extend(creature.tail.get(creature.tail.len() / 2));
        let is_own = |&(start, end): &(usize, usize)| skeleton.ancestors(end).any(|above| above == start);
        let bones = creature.legs.iter().flatten().flat_map(|leg| leg.windows(2));
        Self {
            root: creature.root,
            hips: creature.hips,
            chest: creature.spine.last().copied().unwrap_or(creature.hips),
            head: creature.head,
            joints: [creature.hips].into_iter().chain(links.iter().map(|it| it.0)).collect(),
            links,
            legs: creature.legs.concat(),
            toes: Vec::new(),
            limbs: limbs().flatten().filter_map(|it| it.first_chunk().copied()).collect(),
            segments: bones.map(|bone| (bone[0], bone[1])).filter(is_own).collect(),
            pairs: midline.into_iter().map(|it| (it, it)).chain(sided).collect(),
            landmarks,
            twists: Vec::new(),
            attached: Vec::new(),
            leg_length: creature.leg_length(&skeleton.rest_world()).max(1e-6),
        }
    }

    /// How much larger this body is than an adult's. Thresholds in metres are multiplied by it.
    pub fn size(&self) -> f32 {
        self.leg_length / ADULT_LEG_LENGTH
    }

    /// The last joint of each leg.
    pub fn feet(&self) -> impl Iterator<Item = usize> {
        self.legs.iter().filter_map(|leg| leg.last().copied())
    }

    /// The hips joint in every frame.
    pub fn hips_track(&self, clip: &Clip) -> Vec<Vec3> {
        clip.poses()
            .map(|pose| clip.character.skeleton.joint_world(pose, self.hips).translation)
            .collect()
    }

    /// Moves the whole body in each frame, and the root bone with it if that carries travel.
    pub fn displace(&self, clip: &mut Clip, by: impl Fn(usize) -> Transform) {
        let character = clip.character.clone();
        let carriers = Carriers::new(&character);
        let top = |root: usize| character.skeleton.ancestors(root).last().unwrap_or(root);
        let root = self.root.filter(|_| has_root_motion(clip)).map(top);
        for (frame, pose) in clip.poses_mut().enumerate() {
            let by = by(frame);
            carriers.carry(pose);
            for joint in root.into_iter().chain([self.hips]) {
                pose[joint] = by * pose[joint];
            }
            carriers.release(pose);
        }
    }
}
