//! The clips that answer one prompt, as a model.

use std::sync::Arc;

use kinegraph_motion::edit::cut;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip};

use super::example::{ALIKE, Example, distance, features};
use super::{body, captions, prepared, sample};
use crate::director::{
    Conditions, FPS, Limits, MotionModel, Reading, SEAM_FRAMES, Sampling, Step, Take, Timing, read_amounts,
};
use crate::{Monitor, Result};

/// Metres a second, between a walk and a jog.
const RUNNING: f32 = 2.0;

/// The clips that answer one action.
pub(super) struct Examples {
    pub text: String,
    pub clips: Vec<Example>,
    /// The action's words that no caption has.
    pub unused: Vec<String>,
}

pub(crate) struct Answers {
    /// The prompt's actions in order, and then an idle if the library has one.
    examples: Vec<Examples>,
    actions: usize,
    character: Arc<Character>,
    performer: Arc<Character>,
}

impl Answers {
    pub(super) fn new(mut actions: Vec<Examples>, idle: Option<Examples>, own: Option<Arc<Character>>) -> Self {
        let count = actions.len();
        actions.extend(idle);
        Self {
            examples: actions,
            actions: count,
            character: own.clone().unwrap_or_else(|| body::humanoid().clone()),
            performer: own.unwrap_or_else(mannequin),
        }
    }

    /// For "keep walking": the end of the clip before, if that is what it does.
    pub fn carrying_on(prompt: &str, after: &Clip) -> Option<Self> {
        const SECONDS: f64 = 6.0;
        let verb = captions::carried_on(prompt)?;
        let last = after.frame_count() - 1;
        let mut tail = prepared(&cut(after, last.saturating_sub((SECONDS * after.fps) as usize)..=last)).ok()?;
        let own = (tail.character.skeleton == after.character.skeleton).then(|| after.character.clone());
        let is_creature = after.character.creature.is_some();
        tail.character = own.clone().unwrap_or(tail.character);
        let example = Example::new(&tail, "the clip before").ok()?;
        let is_gait = example.timing == Timing::Gait;
        let fits = match &*verb {
            "walk" => is_gait && (example.speed < RUNNING || is_creature),
            "run" | "jog" | "sprint" => is_gait && (example.speed >= RUNNING || is_creature),
            "" | "go" | "mov" => !matches!(example.timing, Timing::Event { .. }),
            _ => false,
        };
        let examples = Examples {
            text: prompt.into(),
            clips: vec![example],
            unused: Vec::new(),
        };
        fits.then(|| Self::new(vec![examples], None, own))
    }

    /// A clip that an action opens as, and its metres a second there. `None` if `lead` is as good as in it already.
    pub fn opening(&self, action: usize, lead: &Take) -> Option<(&Clip, f32)> {
        let clips = &self.examples[action].clips;
        let now = features(&lead.clip, &self.character.body_plan().ok()?, &lead.roots).pop()?;
        let is_near = |clip: &Example| {
            let starts = if clip.is_event() {
                &clip.features[..1]
            } else {
                &clip.features[..]
            };
            starts.iter().any(|it| distance(it, &now) < ALIKE / 2.0)
        };
        let speed = match clips[0].is_event() {
            true => clips[0].steps[0].at.length() * FPS as f32,
            false => clips[0].speed,
        };
        (!clips.iter().any(is_near)).then_some((&clips[0].clip, speed))
    }

    /// How many of an action's frames may go on the way into it.
    pub fn spare_frames(&self, action: usize, frames: usize) -> usize {
        let clip = &self.examples[action].clips[0];
        let needed = if clip.is_event() {
            (clip.steps.len() as f32 / sample::MAX_HURRY) as usize
        } else {
            0
        };
        frames.saturating_sub(needed).min(2 * frames / 3)
    }

    /// A sample whose action waits for `entry` frames, in which the body only gets there.
    pub fn entered(
        &self,
        action: usize,
        given: &Conditions,
        sampling: &Sampling,
        entry: Option<usize>,
    ) -> Result<Take> {
        let seam = |lead: &Take| lead.slice(lead.roots.len() - SEAM_FRAMES..lead.roots.len());
        let given = Conditions {
            lead_in: given.lead_in.as_ref().map(seam),
            ..given.clone()
        };
        sample::sample(&self.examples[action].clips, &given, sampling.noise.clone(), entry)
    }

    fn step(&self, index: usize) -> Step<usize> {
        let Examples { text, clips, .. } = &self.examples[index];
        let mut names = Vec::from_iter(clips.iter().map(|it| format!("\"{}\"", it.caption)));
        names.dedup();
        let kind = match clips[0].timing {
            Timing::Gait => "as a gait",
            Timing::Event { .. } => "once",
            _ => "kept up",
        };
        let mut step = Step::new(
            index,
            format!("from {} {kind}", names.join(" and ")),
            clips[0].timing,
            clips[0].speed,
        );
        let stated = read_amounts(text);
        step.amounts = stated.amounts;
        step.amounts.turn.take_if(|_| stated.is_turn_named);
        step
    }
}

impl MotionModel for Answers {
    /// An index into its examples.
    type Action = usize;

    fn character(&self) -> &Arc<Character> {
        &self.character
    }

    fn performer(&self) -> Arc<Character> {
        self.performer.clone()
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

    fn read(&self, _: &str) -> Result<Reading<usize>> {
        let mut warnings = Vec::new();
        for Examples { clips, unused, .. } in &self.examples[..self.actions] {
            let (words, caption) = (unused.join(" "), &clips[0].caption);
            if !words.is_empty() {
                warnings.push(format!(
                    "\"{words}\" did nothing: it is not in the caption of \"{caption}\""
                ));
            }
        }
        Ok(Reading {
            steps: (0..self.actions).map(|index| self.step(index)).collect(),
            warnings,
        })
    }

    /// An action that ends on the ground, or anywhere else far from the idle, keeps its last pose.
    fn rest(&self, last: &Step<usize>) -> Result<Option<Step<usize>>> {
        let done = &self.examples[last.action].clips[0];
        let leads_to = |idle: &&Examples| {
            let end = &done.features[done.features.len() - 1];
            done.timing == Timing::Gait || distance(end, &idle.clips[0].features[0]) < 1.5 * ALIKE
        };
        Ok(self
            .examples
            .get(self.actions)
            .filter(leads_to)
            .map(|_| self.step(self.actions)))
    }

    fn sample(&self, step: &Step<usize>, given: &Conditions, sampling: &Sampling, _: &dyn Monitor) -> Result<Take> {
        self.entered(step.action, given, sampling, None)
    }
}
