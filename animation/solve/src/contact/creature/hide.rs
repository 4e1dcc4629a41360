//! A creature's surface, as far as the floor is concerned.

use glam::{Vec3, Vec4};

use crate::{Character, Transform};

/// The vertices that stick out farthest from each joint. A bare skeleton has its joints instead.
pub(super) struct Hide {
    points: Vec<Point>,
    unbind: Vec<Transform>,
}

#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    joints: [u16; 4],
    weights: [f32; 4],
    /// The joint that moves it most.
    owner: usize,
}

impl Hide {
    /// `joints` are the body's.
    pub fn new(character: &Character, joints: impl Iterator<Item = usize>) -> Self {
        let rest = character.skeleton.rest_world();
        let mut owned: Vec<Vec<Point>> = vec![Vec::new(); rest.len()];
        for mesh in &character.appearance.meshes {
            for ((&position, &joints), &weights) in mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights) {
                let owner = usize::from(joints[Vec4::from(weights).max_position()]);
                owned[owner].push(Point {
                    position,
                    joints,
                    weights,
                    owner,
                });
            }
        }
        let mut points: Vec<Point> = owned.iter().flat_map(|own| outermost(own)).collect();
        if points.is_empty() {
            points.extend(joints.map(|owner| Point {
                position: rest[owner].translation,
                joints: [owner as u16; 4],
                weights: [1.0, 0.0, 0.0, 0.0],
                owner,
            }));
        }
        Self {
            points,
            unbind: rest.iter().map(|it| it.inverse()).collect(),
        }
    }

    /// For each joint, the height of the lowest skin that it owns. `f32::MAX` if it owns none.
    pub fn lows(&self, pose_world: &[Transform]) -> Vec<f32> {
        let height_row = |(&world, &unbind): (&Transform, &Transform)| {
            let skinning = world * unbind;
            (skinning.rotation.conjugate() * Vec3::Y).extend(skinning.translation.y)
        };
        let rows: Vec<Vec4> = pose_world.iter().zip(&self.unbind).map(height_row).collect();
        let mut lows = vec![f32::MAX; rows.len()];
        for point in &self.points {
            let row: Vec4 = (0..4)
                .map(|at| point.weights[at] * rows[usize::from(point.joints[at])])
                .sum();
            lows[point.owner] = lows[point.owner].min(row.dot(point.position.extend(1.0)));
        }
        lows
    }
}

/// The farthest point in each of about a hundred directions.
fn outermost(points: &[Point]) -> Vec<Point> {
    let grid = (0..125_u8).map(|at| Vec3::from([at % 5, at / 5 % 5, at / 25].map(f32::from)) - 2.0);
    let farthest = |way: Vec3| {
        (0..points.len()).max_by(|&a, &b| points[a].position.dot(way).total_cmp(&points[b].position.dot(way)))
    };
    let mut chosen: Vec<usize> = grid
        .filter(|way| way.abs().max_element() > 1.5)
        .filter_map(farthest)
        .collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|at| points[at]).collect()
}
