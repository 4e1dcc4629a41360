//! A clip's guides, laid out on its frames.

use std::ops::Range;

use super::route::Route;
use super::{Guide, Kind, Part, Pose, Reach, fit_pose};
use crate::{Clip, NotHumanoid};

/// A pose on the guided clip's own character.
pub(super) struct Pinned<'a> {
    pub guide: &'a Pose,
    pub frame: usize,
    /// One frame, above the origin.
    pub pose: Clip,
}

pub(super) enum Task<'a> {
    Route(Route<'a>),
    Pose(Pinned<'a>),
    Reach(&'a Reach, Range<usize>),
    /// It begins after the clip's end.
    Late,
}

/// One task for each guide.
pub(super) struct Plan<'a>(pub Vec<Task<'a>>);

impl<'a> Plan<'a> {
    pub fn new(guides: &'a [Guide], clip: &Clip) -> Result<Self, NotHumanoid> {
        let task = |kind: &'a Kind| {
            Ok(match kind {
                Kind::Path(path) => Route::new(path, clip).map(Task::Route),
                Kind::Reach(reach) => reach.frames(clip).map(|frames| Task::Reach(reach, frames)),
                Kind::Pose(guide) => match clip.frame_at(guide.at) {
                    Some(frame) => Some(Task::Pose(Pinned {
                        guide,
                        frame,
                        pose: fit_pose(guide, &clip.character)?,
                    })),
                    None => None,
                },
            })
        };
        let tasks = guides
            .iter()
            .map(|guide| task(&guide.kind).map(|task| task.unwrap_or(Task::Late)));
        tasks.collect::<Result<_, _>>().map(Self)
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route<'a>> {
        self.0.iter().filter_map(|task| {
            if let Task::Route(route) = task {
                Some(route)
            } else {
                None
            }
        })
    }

    pub fn poses(&self) -> impl Iterator<Item = &Pinned<'a>> {
        self.0.iter().filter_map(|task| {
            if let Task::Pose(pinned) = task {
                Some(pinned)
            } else {
                None
            }
        })
    }

    pub fn reaches(&self) -> impl Iterator<Item = (&'a Reach, Range<usize>)> {
        self.0.iter().filter_map(|task| match task {
            Task::Reach(reach, frames) => Some((*reach, frames.clone())),
            _ => None,
        })
    }

    pub fn is_on_route(&self, frame: usize) -> bool {
        self.routes().any(|route| route.frames.contains(&frame))
    }

    pub fn is_seated(&self, frame: usize) -> bool {
        self.reaches()
            .any(|(reach, frames)| reach.part == Part::Hips && frames.contains(&frame))
    }
}

/// The frame in the middle of a range.
pub(super) fn middle(frames: &Range<usize>) -> usize {
    frames.start.midpoint(frames.end - 1)
}
