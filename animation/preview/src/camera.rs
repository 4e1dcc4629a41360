//! A camera that keeps its direction and distance, and stands still or travels with the characters. The key light goes with it.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, Vec2, Vec3};
use kinegraph_motion::Clip;
use kinegraph_motion::heading::heading;
use kinegraph_motion::smooth::gaussian;

use crate::figure::{Figure, bounds};
use crate::{Framing, Options};

pub(crate) const FIELD_OF_VIEW: f32 = 0.45;
const ELEVATION: f32 = 0.24;
/// How much of the picture's half width and half height the character may fill. Captions take the rest.
const FILL: Vec2 = Vec2::new(0.95, 0.87);
const SMOOTHING_SECONDS: f32 = 0.3;
/// Framing looks at about this many vertices in all.
const VERTEX_BUDGET: usize = 300_000;
const MIN_VERTICES_A_POSE: usize = 600;

/// The camera and the light for one picture.
pub(crate) struct View {
    pub world_to_clip: Mat4,
    pub world_to_shadow: Mat4,
    pub eye: Vec3,
    pub target: Vec3,
    pub towards_light: Vec3,
    /// The character's size in metres, which scales the grid and the fog.
    pub size: f32,
}

impl View {
    /// `rotation` is from camera space, which looks along -Z. `reach` is the radius about the target that holds the
    /// character.
    pub fn new(target: Vec3, rotation: Quat, distance: f32, aspect: f32, reach: f32, size: f32) -> Self {
        let eye = target + rotation * Vec3::Z * distance;
        let lens = perspective(FIELD_OF_VIEW, aspect, 0.05 * distance, 20.0 * distance);
        let towards_light = (rotation * Vec3::new(0.45, 0.95, 0.8)).normalize();
        // Wider than the character, so that props beside it cast shadows too.
        let half = 1.6 * reach;
        let light_lens = orthographic(-half, half, -half, half, -2.0 * half, 4.0 * half);
        Self {
            world_to_clip: lens * look_at_mat4(eye, target, rotation * Vec3::Y),
            world_to_shadow: light_lens * look_at_mat4(target, target - towards_light, Vec3::Y),
            eye,
            target,
            towards_light,
            size,
        }
    }
}

pub(crate) struct Camera {
    /// The time and the point looked at, for each picture.
    targets: Vec<(f64, Vec3)>,
    /// From camera space, which looks along -Z.
    rotation: Quat,
    distance: f32,
    aspect: f32,
    size: f32,
    /// The radius about the target that holds the character.
    reach: f32,
}

impl Camera {
    /// The first of `actors` sets the direction.
    pub fn new(actors: &[(&Clip, Figure)], times: &[f64], aspect: f32, options: &Options) -> Self {
        let (clip, figure) = &actors[0];
        let budget = (VERTEX_BUDGET / times.len() / actors.len()).max(MIN_VERTICES_A_POSE);
        let outline = |seconds: f64| {
            let posed = move |(clip, figure): &(&Clip, Figure)| {
                figure.posed(&clip.sample(seconds), figure.vertex_count().div_ceil(budget).max(1))
            };
            actors.iter().flat_map(posed).map(|vertex| vertex.position)
        };
        let facing = |&seconds: &f64| {
            Vec2::from_angle(heading(
                &clip.character,
                &clip.character.skeleton.to_world(&clip.sample(seconds)),
            ))
        };
        let mean_facing = times.iter().map(facing).sum::<Vec2>() + facing(&times[0]) * 0.1 * times.len() as f32;
        let azimuth = mean_facing.to_angle() + options.azimuth_degrees.to_radians();
        let rotation = match options.framing {
            Framing::Top => Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2),
            Framing::Follow | Framing::Wide => Quat::from_rotation_y(azimuth) * Quat::from_rotation_x(-ELEVATION),
        };

        let boxes: Vec<_> = times.iter().map(|&seconds| bounds(outline(seconds))).collect();
        let step_seconds = (times[times.len() - 1] / (times.len() - 1).max(1) as f64) as f32;
        let (low, high) = bounds(boxes.iter().flat_map(|&(low, high)| [low, high]));
        let targets = match options.framing {
            Framing::Follow => follow(&boxes, SMOOTHING_SECONDS / step_seconds.max(1e-3), figure.size),
            Framing::Wide | Framing::Top => vec![low.midpoint(high); times.len()],
        };
        let targets: Vec<_> = times.iter().copied().zip(targets).collect();

        let slopes = FILL * Vec2::new(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan();
        let mut distance = figure.size;
        let mut reach = 0.1 * figure.size;
        for offset in targets
            .iter()
            .flat_map(|&(seconds, target)| outline(seconds).map(move |point| point - target))
        {
            let seen = rotation.conjugate() * offset;
            distance = distance.max(seen.z + (seen.truncate().abs() / slopes).max_element());
            reach = reach.max(offset.length());
        }
        Self {
            targets,
            rotation,
            distance,
            aspect,
            size: figure.size.max(reach / 2.0),
            reach,
        }
    }

    /// The view at one of the times that the camera was made for.
    pub fn view(&self, seconds: f64) -> View {
        let index = self.targets.partition_point(|(time, _)| *time < seconds);
        let target = self.targets[index.min(self.targets.len() - 1)].1;
        View::new(target, self.rotation, self.distance, self.aspect, self.reach, self.size)
    }
}

/// The point to look at for each pose's box. It stands still along any axis on which the character keeps its place.
fn follow(boxes: &[(Vec3, Vec3)], sigma_pictures: f32, size: f32) -> Vec<Vec3> {
    let centres: Vec<Vec3> = boxes.iter().map(|(low, high)| low.midpoint(*high)).collect();
    let (low, high) = bounds(boxes.iter().flat_map(|&(low, high)| [low, high]));
    let (nearest, furthest) = bounds(centres.iter().copied());
    let travels = (furthest - nearest).with_y(0.0).length() > 0.3 * size;
    let moves = glam::BVec3::new(travels, high.y - low.y > 1.7 * size, travels);
    let smoothed = gaussian(&centres, sigma_pictures);
    smoothed
        .into_iter()
        .map(|centre| Vec3::select(moves, centre, low.midpoint(high)))
        .collect()
}
