//! A clip's feet and labels, laid out by time.

use glam::Vec3;

use crate::body::{Body, CollisionPoints, FootPose};
use crate::fk::Branch;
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
