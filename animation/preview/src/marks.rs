//! What is drawn on the floor: the root's path, and a mark wherever a heel or a toe was planted.

use std::f32::consts::TAU;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, vec3};
use kinegraph_motion::contact::{Soles, label};
use kinegraph_motion::{Clip, Contacts, Side};

/// Linear colours for the left and the right.
pub(crate) const SIDE_COLORS: [Vec3; 2] = [vec3(0.05, 0.42, 0.95), vec3(0.95, 0.30, 0.04)];
const PATH_COLOR: Vec3 = vec3(0.95, 0.80, 0.25);
/// The path shows for this long before and after the present, and footprints for this long after they are left.
const TRAIL_SECONDS: f64 = 5.0;

/// A vertex of an unlit, see-through triangle.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MarkVertex {
    pub position: Vec3,
    color: Vec3,
    opacity: f32,
}

/// One labelled contact of a heel or a toe.
struct Plant {
    side: Side,
    frames: Range<usize>,
    /// Where the point was on each of those frames. A sliding foot leaves a streak.
    points: Vec<Vec3>,
}

pub(crate) struct Marks {
    path: Vec<Vec3>,
    plants: Vec<Plant>,
    trail_frames: usize,
    size: f32,
}

impl Marks {
    pub fn new(clip: &Clip, size: f32) -> Self {
        let trail_frames = (TRAIL_SECONDS * clip.fps).ceil() as usize;
        Self {
            path: root_path(clip, size),
            plants: plants(clip, size),
            trail_frames,
            size,
        }
    }

    pub fn triangles(&self, frame: usize) -> Vec<MarkVertex> {
        let mut vertices = Vec::new();
        let shown = frame.saturating_sub(self.trail_frames)..(frame + self.trail_frames).min(self.path.len() - 1);
        for at in shown {
            let opacity = if at < frame { 0.85 } else { 0.3 };
            add_stroke(
                &mut vertices,
                [self.path[at], self.path[at + 1]],
                0.006 * self.size,
                PATH_COLOR,
                opacity,
            );
        }
        add_disc(
            &mut vertices,
            self.path[frame.min(self.path.len() - 1)],
            0.016 * self.size,
            PATH_COLOR,
            0.9,
        );
        let recent = |plant: &&Plant| plant.frames.start <= frame && frame < plant.frames.end + self.trail_frames;
        for plant in self.plants.iter().filter(recent) {
            let color = SIDE_COLORS[plant.side as usize];
            let so_far = &plant.points[..plant.points.len().min(frame + 1 - plant.frames.start)];
            let first = so_far[0];
            let last = so_far[so_far.len() - 1];
            add_stroke(&mut vertices, [first, last], 0.008 * self.size, color, 0.6);
            let (radius, opacity) = if plant.frames.contains(&frame) {
                (0.05, 0.85)
            } else {
                (0.018, 0.6)
            };
            add_disc(&mut vertices, last, radius * self.size, color, opacity);
        }
        vertices
    }
}

/// The root bone's track if it travels, or else the hips', on the floor.
fn root_path(clip: &Clip, size: f32) -> Vec<Vec3> {
    let skeleton = &clip.character.skeleton;
    let track = |joint: usize| -> Vec<Vec3> {
        clip.poses()
            .map(|pose| skeleton.joint_world(pose, joint).translation.with_y(0.0))
            .collect()
    };
    let root = clip.character.root().map(track);
    root.filter(|root| root.iter().any(|point| point.distance(root[0]) > 0.01 * size))
        .unwrap_or_else(|| track(clip.character.hips().unwrap_or(0)))
}

fn plants(clip: &Clip, size: f32) -> Vec<Plant> {
    let (Ok(labels), Ok(soles)) = (label(clip), Soles::of(&clip.character)) else {
        return Vec::new();
    };
    let mut plants: Vec<Plant> = Vec::new();
    let mut open: [Option<usize>; 4] = [None; 4];
    for (frame, Contacts { heel, toe }) in labels.iter().enumerate() {
        let pose_world = clip.pose_world(frame);
        for side in Side::BOTH {
            let points = [
                (heel, soles.heel(side, &pose_world)),
                (toe, soles.toe(side, &pose_world)),
            ];
            for (open, (planted, point)) in open[2 * side as usize..].iter_mut().zip(points) {
                if !planted[side as usize] {
                    *open = None;
                    continue;
                }
                let index = *open.get_or_insert_with(|| {
                    plants.push(Plant {
                        side,
                        frames: frame..frame,
                        points: Vec::new(),
                    });
                    plants.len() - 1
                });
                // A foot that stands on a prop keeps its height.
                plants[index]
                    .points
                    .push(point.with_y(if point.y > 0.04 * size { point.y } else { 0.0 }));
                plants[index].frames.end = frame + 1;
            }
        }
    }
    plants
}

pub(crate) fn add_stroke(
    vertices: &mut Vec<MarkVertex>,
    [from, to]: [Vec3; 2],
    half_width: f32,
    color: Vec3,
    opacity: f32,
) {
    let across = (to - from).cross(Vec3::Y).normalize_or_zero() * half_width;
    let corners = [
        from - across,
        from + across,
        to + across,
        from - across,
        to + across,
        to - across,
    ];
    vertices.extend(corners.map(|position| MarkVertex {
        position,
        color,
        opacity,
    }));
}

pub(crate) fn add_disc(vertices: &mut Vec<MarkVertex>, centre: Vec3, radius: f32, color: Vec3, opacity: f32) {
    const SIDES: usize = 20;
    let rim = |index: usize| {
        let (sine, cosine) = (index as f32 * TAU / SIDES as f32).sin_cos();
        centre + vec3(sine, 0.0, cosine) * radius
    };
    let corners = (0..SIDES).flat_map(|index| [centre, rim(index), rim(index + 1)]);
    vertices.extend(corners.map(|position| MarkVertex {
        position,
        color,
        opacity,
    }));
}
