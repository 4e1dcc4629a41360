//! What is drawn for a clip's guides: each path, and a disc at the point of each reach.

use glam::{Vec3, vec3};
use kinegraph_motion::guide::{Kind, Parts};
use kinegraph_motion::rotation::arc;
use kinegraph_motion::{Clip, Transform};

use crate::marks::{MarkVertex, add_disc, add_stroke};

const PATH_COLOR: Vec3 = vec3(0.10, 0.80, 0.35);
const REACH_COLOR: Vec3 = vec3(0.95, 0.08, 0.55);
const MAX_STROKES: f32 = 2000.0;

/// `size` is the character's, in metres.
pub(crate) fn draw(
    vertices: &mut Vec<MarkVertex>,
    clip: &Clip,
    parts: &Parts,
    pose_world: &[Transform],
    seconds: f64,
    size: f32,
) {
    for guide in &clip.guides {
        match &guide.kind {
            Kind::Path(path) if !path.floating => {
                let curve = path.curve();
                let [from, to] = path.stretch;
                let count = (curve.length() / (0.03 * size)).clamp(1.0, MAX_STROKES) as usize;
                let point = |at: usize| curve.point(curve.length() * (from + (to - from) * at as f32 / count as f32));
                (0..count)
                    .for_each(|at| add_stroke(vertices, [point(at), point(at + 1)], 0.014 * size, PATH_COLOR, 0.6));
                path.points
                    .iter()
                    .for_each(|&point| add_disc(vertices, point, 0.025 * size, PATH_COLOR, 0.9));
            }
            Kind::Reach(reach) => {
                let is_held = (reach.start - 0.5 / clip.fps..=reach.end + 0.5 / clip.fps).contains(&seconds);
                let (radius, opacity) = if is_held { (0.05, 0.85) } else { (0.022, 0.7) };
                let space = parts.carrying(reach.carrier, pose_world);
                let point = parts.target(reach, pose_world);
                // A point in the air has three discs, so that it shows from any side.
                for normal in reach
                    .normal
                    .map_or(Vec3::AXES.to_vec(), |normal| vec![space.rotation * normal])
                {
                    let first = vertices.len();
                    let place = Transform::new(point + normal * 0.002, arc(Vec3::Y, normal));
                    add_disc(vertices, Vec3::ZERO, radius * size, REACH_COLOR, opacity);
                    vertices[first..]
                        .iter_mut()
                        .for_each(|it| it.position = place.transform_point(it.position));
                }
            }
            _ => {}
        }
    }
}
