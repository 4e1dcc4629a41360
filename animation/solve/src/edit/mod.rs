//! Edits of a finished clip, and the checklist that it should pass before it is baked.
//!
//! Every edit keeps contact labels and beat markers true, and IK bones on the joints that they follow.

mod check;
mod denoise;
mod ease_pose;
mod facing;
mod hands;
mod layer;
mod look_at;
mod looping;
mod mirror;
mod place;
mod pose;
mod retime;
mod root_motion;
mod seam;
mod span;
mod trim;
mod tweak;

pub use check::{Checklist, Finding, check, worst_pop};
pub use denoise::{Denoised, denoise};
pub use ease_pose::ease_pose;
pub use hands::{grip_attached, shape_hand};
pub use layer::{Layer, LayerMode, layer};
pub use look_at::{Looked, Looker, head_track, look_at};
pub use looping::{Gait, LoopOptions, Looped, make_loop};
pub use mirror::mirror;
pub use place::{moved, place};
pub(crate) use pose::{bend_chain, move_foot};
pub use retime::{Timing, played_at, retime};
pub use root_motion::{RootMode, RootOptions, root_motion, with_new_root, with_root_at_rest};
pub use seam::is_loop;
pub use span::Span;
pub use trim::{cut, trim};
pub use tweak::{Tweak, tweak};

use crate::NotHumanoid;

/// Why an edit cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    /// The edit needs to know the parts of the body.
    #[error(transparent)]
    NotHumanoid(#[from] NotHumanoid),
    /// A time range holds none of the clip's frames.
    #[error(
        "the range from {start} s holds no frame of the clip, whose last is at {last:.3} s; change `start` or `end`"
    )]
    OutsideClip {
        /// Where the range begins, in seconds.
        start: f64,
        /// The time of the clip's last frame.
        last: f64,
    },
    /// No joint or body part has this name.
    #[error("the rig has no joint or body part `{name}`; did you mean `{nearest}`?")]
    UnknownJoint {
        /// What was asked for.
        name: String,
        /// The most similar name that exists.
        nearest: String,
    },
    /// Nothing in the clip can be looped, for this reason.
    #[error("the clip has no cycle: {0}")]
    NoCycle(String),
    /// The clip or its rig cannot do what is asked. The message says what would.
    #[error("{0}")]
    Unsuitable(String),
}
