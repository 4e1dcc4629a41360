//! A studio's own clips as a model. It needs no training: new motion is a walk through them, which crosses over wherever
//! two moments are alike.

mod captions;
mod example;
mod sample;

use std::sync::{Arc, LazyLock};

use kinegraph_motion::humanoid::detect;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Appearance, Character, Clip, Joint, Skeleton};

pub use self::captions::caption_of;
use self::example::Example;
pub use self::example::prepared;
use crate::director::{
    Conditions, Limits, MotionModel, Reading, SEAM_FRAMES, Sampling, Step, Take, Timing, read_amounts,
};
use crate::{Monitor, Result};

/// Of the clips that match a prompt equally well, so many are used together.
const MAX_EXAMPLES: usize = 6;
/// Metres a second, between a walk and a jog.
const RUNNING: f32 = 2.0;

/// Clips by their captions. Only those that a prompt matches are loaded.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    /// What each clip shows.
    pub captions: &'a [&'a str],
    /// Gives one, as [`prepared`] made it.
    pub load: &'a dyn Fn(usize) -> Result<Clip>,
}

impl Library<'_> {
    /// Whether any clip answers the prompt.
    pub(crate) fn has(&self, prompt: &str) -> bool {
        !captions::matches(prompt, self.captions).0.is_empty()
    }

    /// The model for one prompt, if any clip answers it.
    pub(crate) fn answer(&self, prompt: &str) -> Result<Option<Examples>> {
        let (found, unused) = captions::matches(prompt, self.captions);
        let load = |&index: &usize| Ok(Example::new((self.load)(index)?, self.captions[index]));
        let mut examples = found
            .iter()
            .take(MAX_EXAMPLES)
            .map(load)
            .collect::<Result<Vec<Example>>>()?;
        let Some(kind) = examples.first().map(|it| std::mem::discriminant(&it.timing)) else {
            return Ok(None);
        };
        examples.retain(|it| std::mem::discriminant(&it.timing) == kind);
        Ok(Some(Examples { examples, unused }))
    }
}

/// The clips that answer one prompt.
pub(crate) struct Examples {
    examples: Vec<Example>,
    /// The prompt's words that no caption has.
    unused: Vec<String>,
}

impl Examples {
    /// For "keep walking": the end of the clip before, if that is what it does.
    pub fn carrying_on(prompt: &str, after: &Clip) -> Option<Self> {
        const SECONDS: f64 = 6.0;
        let verb = captions::carried_on(prompt)?;
        let last = after.frame_count() - 1;
        let tail = kinegraph_motion::edit::cut(after, last.saturating_sub((SECONDS * after.fps) as usize)..=last);
        let example = Example::new(prepared(&tail).ok()?, "the clip before");
        let fits = match &*verb {
            "walk" => example.timing == Timing::Gait && example.speed < RUNNING,
            "run" | "jog" | "sprint" => example.timing == Timing::Gait && example.speed >= RUNNING,
            "" | "go" | "mov" => !matches!(example.timing, Timing::Event { .. }),
            _ => false,
        };
        fits.then(|| Self {
            examples: vec![example],
            unused: Vec::new(),
        })
    }
}

/// The mannequin's pelvis and all that hangs from it.
fn body() -> &'static Arc<Character> {
    static BODY: LazyLock<Arc<Character>> = LazyLock::new(|| {
        let whole = mannequin();
        let hips = whole.humanoid.as_ref().map_or(0, |it| it.hips);
        let is_kept = |&joint: &usize| joint == hips || whole.skeleton.ancestors(joint).any(|above| above == hips);
        let kept: Vec<usize> = (0..whole.skeleton.joints.len()).filter(is_kept).collect();
        let joint = |&index: &usize| {
            let own = &whole.skeleton.joints[index];
            Joint {
                parent: own.parent.and_then(|it| kept.binary_search(&it).ok()),
                ..own.clone()
            }
        };
        let skeleton = Skeleton {
            joints: kept.iter().map(joint).collect(),
        };
        Arc::new(Character {
            humanoid: detect(&skeleton).ok(),
            skeleton,
            appearance: Appearance::default(),
        })
    });
    &BODY
}

impl MotionModel for Examples {
    type Action = ();

    fn character(&self) -> &Arc<Character> {
        body()
    }

    fn performer(&self) -> Arc<Character> {
        mannequin()
    }

    fn limits(&self) -> Limits {
        Limits {
            longest_window: 100_000,
            context_frames: SEAM_FRAMES,
            steps: 1,
            draft_steps: 1,
            guidance: 1.0,
            needs_whole_poses: false,
            reads_native: false,
        }
    }

    fn read(&self, prompt: &str) -> Result<Reading<()>> {
        let first = &self.examples[0];
        let mut names = Vec::from_iter(self.examples.iter().map(|it| format!("\"{}\"", it.caption)));
        names.dedup();
        let mut step = Step::new((), format!("from {}", names.join(" and ")), first.timing, first.speed);
        let stated = read_amounts(prompt);
        step.amounts = stated.amounts;
        step.amounts.turn.take_if(|_| stated.is_turn_named);
        let unused = |word: &String| format!("\"{word}\" did nothing: it is not in the caption of {}", names[0]);
        Ok(Reading {
            steps: vec![step],
            warnings: self.unused.iter().map(unused).collect(),
        })
    }

    fn sample(&self, _: &Step<()>, given: &Conditions, sampling: &Sampling, _: &dyn Monitor) -> Result<Take> {
        Ok(sample::sample(&self.examples, given, sampling.noise.clone()))
    }
}
