//! Triangles in nested boxes, for finding those near a point or on a line.

use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::shape::Triangle;

const LEAF_TRIANGLES: usize = 6;

pub(super) struct Tree {
    pub bounds: Aabb,
    triangles: Vec<Triangle>,
    halves: Vec<Tree>,
}

impl Tree {
    pub fn new(mut triangles: Vec<Triangle>) -> Self {
        let bounds = triangles
            .iter()
            .fold(Aabb::new_invalid(), |bounds, next| bounds.merged(&next.local_aabb()));
        if triangles.len() <= LEAF_TRIANGLES {
            return Self {
                bounds,
                triangles,
                halves: Vec::new(),
            };
        }
        let axis = bounds.extents().max_position();
        let half = triangles.len() / 2;
        triangles.select_nth_unstable_by(half, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let halves = vec![Self::new(triangles.split_off(half)), Self::new(triangles)];
        Self {
            bounds,
            triangles: Vec::new(),
            halves,
        }
    }

    /// Calls `visit` with the triangles of every leaf that touches a box.
    pub fn within(&self, region: &Aabb, visit: &mut impl FnMut(&Triangle)) {
        if self.bounds.intersects(region) {
            self.triangles.iter().for_each(&mut *visit);
            self.halves.iter().for_each(|half| half.within(region, visit));
        }
    }

    /// Calls `visit` with every triangle that may be within `radius` of a point.
    pub fn near(&self, point: Vec3, radius: f32, visit: &mut impl FnMut(&Triangle)) {
        self.within(&Aabb::new(point - radius, point + radius), visit);
    }
}
