//! The shortest way over the floor, round the props.

use glam::Vec3;

use super::Survey;

/// Metres that a walking body keeps from a prop.
pub const STANDING_ROOM: f32 = 0.36;
/// Corners are rounded this far out, so that the curve through them has room too.
const CORNER_ROOM: f32 = 0.52;
const CHECK_METRES: f32 = 0.06;

/// Whether a straight walk comes nearer to a prop than it may. One that begins or ends close by may stay that close.
pub fn is_blocked(from: Vec3, to: Vec3, props: &[&Survey]) -> bool {
    let count = (from.distance(to) / CHECK_METRES).ceil().clamp(1.0, 4000.0) as u16;
    props.iter().any(|prop| {
        let room = STANDING_ROOM.min(prop.distance(from)).min(prop.distance(to)) - 0.03;
        (1..count).any(|step| prop.distance(from.lerp(to, f32::from(step) / f32::from(count))) < room)
    })
}

/// The corners of the way, with both ends. `None` if the props leave none.
pub fn route(from: Vec3, to: Vec3, props: &[&Survey]) -> Option<Vec<Vec3>> {
    let corners = props.iter().flat_map(|prop| {
        let around = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
            .into_iter()
            .flat_map(|(x, z)| {
                let corner = Vec3::new(prop.half_size.x, 0.0, prop.half_size.y);
                [Vec3::new(0.92, 0.0, 0.38), Vec3::new(0.38, 0.0, 0.92)]
                    .map(|out| (corner + out * CORNER_ROOM) * Vec3::new(x, 0.0, z))
            });
        around.map(|corner| prop.frame.transform_point(corner).with_y(from.y))
    });
    let is_free = |point: &Vec3| props.iter().all(|prop| prop.distance(*point) > STANDING_ROOM);
    let points: Vec<Vec3> = [from, to].into_iter().chain(corners.filter(is_free)).collect();
    // A*, over the corners that can see one another.
    let mut best: Vec<(f32, usize)> = vec![(f32::INFINITY, 0); points.len()];
    best[0].0 = 0.0;
    let mut open: Vec<usize> = (0..points.len()).collect();
    loop {
        let estimate = |at: usize| best[open[at]].0 + points[open[at]].distance(to);
        let nearest = (0..open.len()).min_by(|&a, &b| estimate(a).total_cmp(&estimate(b)))?;
        let here = Some(open.swap_remove(nearest)).filter(|&here| best[here].0.is_finite())?;
        if here == 1 {
            break;
        }
        for &next in &open {
            let length = best[here].0 + points[here].distance(points[next]);
            if length < best[next].0 && !is_blocked(points[here], points[next], props) {
                best[next] = (length, here);
            }
        }
    }
    let mut way: Vec<Vec3> = std::iter::successors(Some(1), |&at| (at != 0).then(|| best[at].1))
        .map(|at| points[at])
        .collect();
    way.reverse();
    Some(way)
}
