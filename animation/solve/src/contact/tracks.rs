//! A clip's feet and labels, laid out by time.

use glam::{Quat, Vec3};

use crate::body::{Body, CollisionPoints, FootPose};
use crate::fk::Branch;
use crate::rotation::unrolled;
use crate::smooth::{gaussian, noise};
use crate::{Clip, Contacts};

/// Hip, knee and ankle in every frame.
pub(super) type LegTrack = Vec<[Vec3; 3]>;

/// One of the four points that can be planted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub side: usize,
    pub is_toe: bool,
}

impl Point {
    pub const ALL: [Self; 4] = [Self::heel(0), Self::toe(0), Self::heel(1), Self::toe(1)];

    pub const fn heel(side: usize) -> Self {
        Self { side, is_toe: false }
    }

    pub const fn toe(side: usize) -> Self {
        Self { side, is_toe: true }
    }
}

/// Whether each point is planted in each frame.
pub(super) struct Labels([[Vec<bool>; 2]; 2]);

impl Labels {
    pub fn new(contacts: &[Contacts]) -> Self {
        Self::from_fn(|point| {
            contacts
                .iter()
                .map(|frame| if point.is_toe { frame.toe } else { frame.heel }[point.side])
                .collect()
        })
    }

    pub fn from_fn(track: impl Fn(Point) -> Vec<bool>) -> Self {
        Self([0, 1].map(|side| [Point::heel(side), Point::toe(side)].map(&track)))
    }

    pub fn of(&self, point: Point) -> &[bool] {
        &self.0[point.side][usize::from(point.is_toe)]
    }

    pub fn of_mut(&mut self, point: Point) -> &mut [bool] {
        &mut self.0[point.side][usize::from(point.is_toe)]
    }

    /// Whether either point of the foot is planted.
    pub fn stands(&self, side: usize, frame: usize) -> bool {
        self.0[side].iter().any(|track| track[frame])
    }

    /// Whether the point is planted from the frame before to this one.
    pub fn holds(&self, point: Point, frame: usize) -> bool {
        frame > 0 && self.of(point)[frame - 1] && self.of(point)[frame]
    }

    pub fn is_empty(&self) -> bool {
        !self.0.iter().flatten().flatten().any(|&planted| planted)
    }

    pub fn to_contacts(&self) -> Vec<Contacts> {
        let pair = |end: usize, frame: usize| [0, 1].map(|side| self.0[side][end][frame]);
        (0..self.0[0][0].len())
            .map(|frame| Contacts {
                heel: pair(0, frame),
                toe: pair(1, frame),
            })
            .collect()
    }
}

/// What contact work needs from every frame, in world space.
pub(super) struct Tracks {
    pub fps: f32,
    pub feet: [Vec<FootPose>; 2],
    pub hips: Vec<Vec3>,
    /// The height of the lowest point of the trunk, head and knees.
    pub trunk: Vec<f32>,
    /// The height of the lowest point of the arms.
    pub arms: Vec<f32>,
    /// The legs as the clip has them. [`Tracks::shift`] leaves these alone.
    pub legs: [LegTrack; 2],
}

impl Tracks {
    pub fn new(clip: &Clip, body: &Body) -> Self {
        let arms = body.shape.arms().flat_map(CollisionPoints::joints);
        let branch = Branch::local(body.skeleton, body.trunk.links().iter().map(|link| link.0).chain(arms));
        let frames = clip.map_poses(|_, pose| {
            let world = branch.to_world(pose);
            let legs = body
                .humanoid
                .legs
                .each_ref()
                .map(|leg| leg.joints().map(|joint| world[joint].translation));
            let heights = [body.shape.trunk.lowest(&world), body.shape.lowest_arm(&world)];
            (
                [body.foot_pose(&world, 0), body.foot_pose(&world, 1)],
                legs,
                body.hip_centre(&world),
                heights,
            )
        });
        let feet = [0, 1].map(|side| frames.iter().map(|(feet, ..)| feet[side]).collect());
        let legs = [0, 1].map(|side| frames.iter().map(|(_, legs, ..)| legs[side]).collect());
        let hips = frames.iter().map(|&(.., hips, _)| hips).collect();
        let [trunk, arms] = [0, 1].map(|part| frames.iter().map(|(.., heights)| heights[part]).collect());
        Self {
            fps: clip.fps as f32,
            feet,
            hips,
            trunk,
            arms,
            legs,
        }
    }

    pub fn len(&self) -> usize {
        self.hips.len()
    }

    /// A duration in whole frames, at least one.
    pub fn frames(&self, seconds: f32) -> usize {
        (seconds * self.fps).round().max(1.0) as usize
    }

    /// The tracks with a capture's jitter blurred away, and the speed in metres a second that is left of it. `None` if
    /// they have none worth the name.
    pub fn steadied(&self, body: &Body) -> Option<(Self, f32)> {
        /// The speed that the blur aims to leave, and the widest that it may be without hiding a running step.
        const AIM: f32 = 0.05;
        const MAX_BLUR_SECONDS: f32 = 0.05;
        let ankles = |side: usize| self.feet[side].iter().map(|foot| foot.ankle).collect::<Vec<_>>();
        let jitter = noise(&ankles(0)).max(noise(&ankles(1))) * self.fps;
        if jitter < 2.0 * AIM * body.size() * self.frames(1.0 / 30.0) as f32 {
            return None;
        }
        // The slope of blurred white noise has this deviation.
        let speed = |sigma: f32| jitter * 0.376 / sigma.powf(1.5);
        let sigma = (speed(1.0) / AIM)
            .powf(2.0 / 3.0)
            .min(MAX_BLUR_SECONDS * self.fps)
            .max(1.0);
        let turns = |turns: Vec<Quat>| {
            let sums = unrolled(turns.iter().copied());
            let corrections = gaussian(&sums, sigma)
                .into_iter()
                .zip(sums)
                .map(|(smooth, own)| smooth - own);
            corrections
                .zip(turns)
                .map(|(by, turn)| Quat::from_scaled_axis(by) * turn)
                .collect::<Vec<_>>()
        };
        let feet = [0, 1].map(|side| {
            let own = &self.feet[side];
            let steady = gaussian(&ankles(side), sigma)
                .into_iter()
                .zip(turns(own.iter().map(|it| it.turn).collect()));
            steady
                .zip(own)
                .map(|((ankle, turn), &foot)| FootPose { ankle, turn, ..foot })
                .collect()
        });
        let steadied = Self {
            fps: self.fps,
            feet,
            hips: gaussian(&self.hips, sigma),
            trunk: self.trunk.clone(),
            arms: self.arms.clone(),
            legs: self.legs.clone(),
        };
        Some((steadied, speed(sigma)))
    }

    /// Moves the whole body.
    pub fn shift(&mut self, by: impl Fn(usize) -> Vec3) {
        for frame in 0..self.len() {
            let by = by(frame);
            self.feet.iter_mut().for_each(|foot| foot[frame].ankle += by);
            self.hips[frame] += by;
            self.trunk[frame] += by.y;
            self.arms[frame] += by.y;
        }
    }

    /// The joint that is still while the point is planted: the ankle or the ball.
    pub fn position(&self, body: &Body, point: Point, frame: usize) -> Vec3 {
        let foot = &self.feet[point.side][frame];
        if point.is_toe {
            body.soles[point.side].ball_world(foot)
        } else {
            foot.ankle
        }
    }

    /// The height of the sole at the point.
    pub fn height(&self, body: &Body, point: Point, frame: usize) -> f32 {
        let sole = &body.soles[point.side];
        let foot = &self.feet[point.side][frame];
        if point.is_toe {
            sole.ball_height(foot)
        } else {
            sole.heel_world(foot).y
        }
    }

    /// The rate of change of a track, over about a twentieth of a second to see past capture noise.
    pub fn rate(&self, frame: usize, track: impl Fn(usize) -> Vec3) -> Vec3 {
        let spans =
            (1..=self.frames(1.0 / 30.0)).map(|step| (frame.saturating_sub(step), (frame + step).min(self.len() - 1)));
        let add = |(moved, frames), (before, after): (usize, usize)| {
            (moved + (track(after) - track(before)), frames + after - before)
        };
        let (moved, frames): (Vec3, usize) = spans.fold((Vec3::ZERO, 0), add);
        moved * (self.fps / frames.max(1) as f32)
    }

    pub fn velocity(&self, body: &Body, point: Point, frame: usize) -> Vec3 {
        self.rate(frame, |frame| self.position(body, point, frame))
    }
}
