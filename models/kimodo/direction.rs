//! Turns guides into Kimodo's constraints.
//!
//! The model was trained on keys cut from whole motions: a hand always comes with the root, the height and the heading
//! that go with it. A guide leaves those open, so a quick draft is bent to meet the guides, and the keys are cut from it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{self, Guide, Kind, Options, Part, Parts, Path, Reach};
use kinegraph_motion::smooth::ease;

use super::FPS;
use super::observed::{Demand, Key};
use super::smooth_root::smooth_root;
use super::soma::Posture;
use crate::Result;

/// The model follows few keys better than many.
const FRAMES_BETWEEN_KEYS: usize = 15;
const MOST_KEYS_A_REACH: usize = 8;
/// A draft that travels less says nothing of the pace.
const LEAST_TRAVEL: f32 = 0.5;

/// Not one that was read from Kimodo's own constraints, nor a reach to something that the body carries.
pub(super) fn needs_draft(guide: &Guide) -> bool {
    guide.native.is_none() && !matches!(&guide.kind, Kind::Reach(reach) if reach.carrier.is_some())
}

/// What the guides ask of the model, on a level floor at `floor`.
pub(super) struct Direction {
    pub keys: Vec<Key>,
    /// Where a path begins and the heading there, if one begins on the first frame.
    pub start: Option<(Vec2, f32)>,
}

pub(super) fn direct(mut draft: Clip, guides: Vec<Guide>, options: &Options, floor: f32) -> Result<Direction> {
    if !guides.iter().any(|guide| matches!(guide.kind, Kind::Path(_))) {
        approach(&mut draft, &guides);
    }
    draft.guides = guides.clone();
    guide::solve(&mut draft, options)?;

    let last = draft.frame_count() - 1;
    let mut route = Vec::new();
    let mut grounds = vec![floor; last + 1];
    for guide in &guides {
        let Kind::Path(path) = &guide.kind else { continue };
        let waypoints = waypoints(path, &travel(&draft));
        let adrift = waypoints
            .first()
            .filter(|_| path.floating)
            .map(|first| draft.pose(first.0)[0].translation - first.1);
        for (frame, point, heading) in waypoints {
            let root = (point + adrift.unwrap_or_default()).xz();
            route.push(Key {
                frame,
                root,
                demand: Demand::Root(heading.map(Vec2::from_angle)),
            });
            grounds[frame..].fill(if path.climbs() { point.y } else { floor });
        }
    }
    let parts = Parts::of(&draft.character)?;
    let mut keys = Vec::new();
    let posture = |frame: usize, shift: Vec3| Posture::of(draft.pose(frame)).moved(shift - Vec3::Y * grounds[frame]);
    for guide in &guides {
        match &guide.kind {
            Kind::Pose(pose) if frame_at(pose.at) <= last => {
                let frame = frame_at(pose.at);
                let posture = posture(frame_at(pose.at), Vec3::ZERO);
                keys.push(Key {
                    frame,
                    root: posture.hips().xz(),
                    demand: Demand::FullBody(posture),
                });
            }
            Kind::Reach(reach) => {
                for frame in key_frames(reach, last) {
                    let missed = reach.position - parts.frame(reach.part, &draft.pose_world(frame)).translation;
                    let mut posture = posture(frame, missed.with_y(0.0));
                    if let Some(facing) = reach.facing {
                        posture = posture.turned(facing.x.atan2(facing.z) - posture.heading(), reach.position);
                    }
                    let root = posture.hips().xz();
                    keys.push(Key {
                        frame,
                        root,
                        demand: Demand::Parts(posture, vec![reach.part]),
                    });
                }
            }
            Kind::Path(_) | Kind::Pose(_) => {}
        }
    }
    let start = route.iter().rfind(|key| key.frame == 0).map(|key| match key.demand {
        Demand::Root(Some(heading)) => (key.root, heading.to_angle()),
        _ => (key.root, Posture::of(draft.pose(0)).heading()),
    });
    // Last, so that they decide the root of any frame that they share.
    keys.extend(route);
    Ok(Direction { keys, start })
}

fn frame_at(seconds: f64) -> usize {
    (seconds * FPS).round() as usize
}

fn key_frames(reach: &Reach, last: usize) -> Vec<usize> {
    let start = frame_at(reach.start);
    let end = frame_at(reach.end).min(last);
    let Some(span) = end.checked_sub(start) else {
        return Vec::new();
    };
    let gaps = span.div_ceil(FRAMES_BETWEEN_KEYS).min(MOST_KEYS_A_REACH - 1);
    (0..=gaps).map(|key| start + span * key / gaps.max(1)).collect()
}

/// How far the smooth root has come by each frame.
fn travel(clip: &Clip) -> Vec<f32> {
    let roots = smooth_root(&clip.poses().map(|pose| pose[0].translation.xz()).collect::<Vec<_>>());
    let mut travel = vec![0.0];
    roots
        .windows(2)
        .for_each(|step| travel.push(travel[travel.len() - 1] + step[0].distance(step[1])));
    travel
}

/// Each with its frame and any heading. A path without times is walked at the draft's own pace, stops included.
fn waypoints(path: &Path, travel: &[f32]) -> Vec<(usize, Vec3, Option<f32>)> {
    let last = travel.len() - 1;
    if !path.times.is_empty() {
        let timed = path.times.iter().zip(&path.points).enumerate();
        let all =
            timed.map(|(index, (&seconds, &point))| (frame_at(seconds), point, path.headings.get(index).copied()));
        return all.filter(|&(frame, ..)| frame <= last).collect();
    }
    let curve = path.curve();
    let start = frame_at(path.start);
    let end = path.end.map_or(last, frame_at).min(last);
    let waypoint = |frame: usize| {
        let share = match travel[end] - travel[start] {
            total if total >= LEAST_TRAVEL => (travel[frame] - travel[start]) / total,
            _ if start == end => 1.0,
            _ => ease((frame - start) as f32 / (end - start) as f32),
        };
        let [from, to] = path.stretch;
        (frame, curve.point((from + share * (to - from)) * curve.length()), None)
    };
    (start..=end).map(waypoint).collect()
}

/// Slides the draft to within an easy reach of each target in turn. The model then finds the steps that lead there.
fn approach(draft: &mut Clip, guides: &[Guide]) {
    let reaches = guides.iter().filter_map(|guide| {
        if let Kind::Reach(reach) = &guide.kind {
            Some(reach)
        } else {
            None
        }
    });
    let mut reaches: Vec<&Reach> = reaches.collect();
    reaches.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut free_from = 0;
    for reach in reaches {
        let arrival = frame_at(reach.start);
        if free_from < arrival && arrival < draft.frame_count() {
            let easy_distance = match reach.part {
                Part::Hand(_) => 0.6,
                Part::Foot(_) => 0.5,
                Part::Hips => 0.0,
            };
            let gap = (reach.position - draft.pose(arrival)[0].translation).with_y(0.0);
            let excess = gap - gap.clamp_length_max(easy_distance);
            for (frame, pose) in draft.poses_mut().enumerate().skip(free_from) {
                pose[0].translation += excess * ease((frame - free_from) as f32 / (arrival - free_from) as f32);
            }
        }
        free_from = free_from.max(frame_at(reach.end));
    }
}
