//! Bodies, props and guides to try, and measurements that do not go through the solver's own.

use std::sync::Arc;

use glam::{Vec3, vec3};
use kinegraph_motion::guide::{Guide, Kind, Options, Part, Path, Prop, Reach, Report, plant_guided};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip, Contacts, Side, retarget};

use crate::edit::fixtures::walk_with;
use crate::motion::judge::{self, map, peak, slide};
use crate::motion::rigs::{self, A_POSE, Build, T_POSE};

pub const LEFT_FOOT: Part = Part::Foot(Side::Left);
pub const RIGHT_HAND: Part = Part::Hand(Side::Right);

/// The mannequin, and bare rigs with longer and shorter legs, one of whose feet hang from its root.
pub fn bodies() -> [Arc<Character>; 3] {
    [
        mannequin(),
        rigs::UE5.character(A_POSE),
        rigs::LOOSE_FEET.character(Build {
            leg_length: 0.8,
            ..T_POSE
        }),
    ]
}

/// The mannequin with both feet down.
pub fn stand(seconds: f32) -> Clip {
    walk_with(seconds, |_| 0.04)
}

pub fn on(clip: &Clip, character: &Arc<Character>) -> Clip {
    retarget(clip, character).unwrap()
}

/// A closed box between two corners.
pub fn block(low: Vec3, high: Vec3) -> Prop {
    let corners: Vec<Vec3> = (0..8)
        .map(|bits| Vec3::select([4, 2, 1].map(|bit| bits & bit != 0).into(), high, low))
        .collect();
    let faces = [
        [0, 1, 3, 2],
        [4, 6, 7, 5],
        [0, 4, 5, 1],
        [2, 3, 7, 6],
        [0, 2, 6, 4],
        [1, 5, 7, 3],
    ];
    let triangles: Vec<[u32; 3]> = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Prop::from_triangles(&corners, &triangles, None).unwrap()
}

/// A quarter turn to the left, about as long as three seconds of walking.
pub fn bend() -> Path {
    Path::new(
        vec![
            Vec3::ZERO,
            vec3(0.1, 0.0, 1.1),
            vec3(0.9, 0.0, 1.9),
            vec3(2.0, 0.0, 2.0),
        ],
        Vec::new(),
    )
}

pub fn reach(part: Part, position: Vec3, [start, end]: [f64; 2], prop: Option<&Prop>) -> Kind {
    let reach = Reach::new(part, position, start, end);
    Kind::Reach(prop.into_iter().fold(reach, Reach::snapped))
}

pub fn guided(clip: &Clip, kinds: impl IntoIterator<Item = Kind>) -> Clip {
    Clip {
        guides: clip
            .guides
            .iter()
            .cloned()
            .chain(kinds.into_iter().map(Guide::new))
            .collect(),
        ..clip.clone()
    }
}

pub fn tried(clip: &Clip, props: &[&Prop]) -> (Clip, Vec<Report>, Vec<String>) {
    let (planted, reports) = plant_guided(
        clip,
        &Options {
            props,
            ..Options::default()
        },
    )
    .unwrap();
    (planted.clip, reports, planted.warnings)
}

/// Solves a clip whose guides can all be met, with no warning and no slide.
#[track_caller]
pub fn solved(clip: &Clip, props: &[&Prop]) -> Clip {
    let (solved, reports, warnings) = tried(clip, props);
    assert!(
        reports.iter().all(Report::is_met) && warnings.is_empty(),
        "{reports:?} {warnings:?}"
    );
    let slide = slide(&solved, labels(&solved), Vec3::ZERO);
    assert!(slide < 0.1, "the feet slide at {slide} cm/s");
    solved
}

pub fn labels(clip: &Clip) -> &[Contacts] {
    clip.contacts.as_deref().unwrap()
}

pub fn hips(clip: &Clip) -> Vec<Vec3> {
    judge::path(clip, map(clip).hips)
}

/// The farthest that any of the points is from the spline, as seen from above.
pub fn stray(points: &[Vec3], path: &Path) -> f32 {
    let curve = path.curve();
    let line: Vec<Vec3> = (0..=1000)
        .map(|step| curve.point(curve.length() * step as f32 / 1000.0))
        .collect();
    peak(points.iter().map(|&at| {
        line.iter()
            .map(|&on| (on - at).with_y(0.0).length())
            .fold(f32::MAX, f32::min)
    }))
}

/// How far a joint gets from where it is at the first of these frames.
pub fn drift(clip: &Clip, joint: usize, frames: std::ops::RangeInclusive<usize>) -> f32 {
    let track = &judge::path(clip, joint)[frames];
    peak(track.iter().map(|at| at.distance(track[0])))
}

/// The largest acceleration of any body joint, in metres a second squared.
pub fn jolt(clip: &Clip) -> f32 {
    let of_joint = |(joint, _)| {
        peak(
            judge::path(clip, joint)
                .windows(3)
                .map(|at| (at[2] - at[1]).distance(at[1] - at[0])),
        )
    };
    peak(map(clip).links().into_iter().map(of_joint)) * (clip.fps * clip.fps) as f32
}

/// In each frame, the height of the lowest vertex that a joint or any below it moves.
pub fn underside(clip: &Clip, top: usize) -> Vec<f32> {
    judge::lowest(clip, |joint| {
        joint == top || clip.character.skeleton.ancestors(joint).any(|above| above == top)
    })
}
