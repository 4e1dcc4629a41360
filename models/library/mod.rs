//! A studio's own clips as a model. It needs no training: new motion is a walk through them, which crosses over wherever
//! two moments are alike.

mod answers;
mod body;
mod captions;
mod example;
mod sample;

use std::sync::Arc;

use kinegraph_motion::{Character, Clip, retarget};

pub(crate) use self::answers::Answers;
use self::answers::Examples;
pub use self::body::{keeps_own_rig, prepared};
pub use self::captions::caption_of;
use self::example::Example;
use crate::director::{Timing, clauses};
use crate::{Error, Result};

/// Of the clips that match a prompt equally well, so many are used together.
const MAX_EXAMPLES: usize = 6;
const MAX_LISTED: usize = 30;

/// Clips by their captions. Only those that a prompt matches are loaded.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    /// What each clip shows.
    pub captions: &'a [&'a str],
    /// Gives one, as [`prepared`] made it.
    pub load: &'a dyn Fn(usize) -> Result<Clip>,
    /// Who performs them, if any [`keeps_own_rig`].
    pub performer: Option<&'a Arc<Character>>,
}

impl Library<'_> {
    pub(crate) fn is_of_creature(&self) -> bool {
        self.performer.is_some_and(|it| it.creature.is_some())
    }

    /// Whether any clip answers the prompt.
    pub(crate) fn has(&self, prompt: &str) -> bool {
        !captions::matches(prompt, self.captions).0.is_empty()
    }

    /// Says why a clip that the prompt seems to name does not answer it.
    pub(crate) fn near_miss(&self, prompt: &str) -> Option<String> {
        let (caption, lacking) = captions::near_miss(prompt, self.captions).filter(|it| !it.1.is_empty())?;
        let lacking = lacking.join(" ");
        Some(format!(
            "the library's \"{caption}\" was not used: its caption lacks \"{lacking}\""
        ))
    }

    /// The model for one prompt, if any clip answers it. No other model can help a creature, so for one that is an error.
    pub(crate) fn answer(&self, prompt: &str) -> Result<Option<Answers>> {
        let (found, unused) = captions::matches(prompt, self.captions);
        let mut actions = Vec::from_iter(clauses(prompt).into_iter().map(|(_, clause)| clause));
        let unknown = actions.iter().find(|it| !self.has(it));
        // A caption may have an "and" of its own.
        if !found.is_empty() && unused.is_empty() || actions.is_empty() || unknown.is_some() && !self.is_of_creature() {
            actions = vec![prompt.into()];
        }
        let mut steps = Vec::new();
        for action in &actions {
            match self.examples(action)? {
                Some(examples) => steps.push(examples),
                None if self.is_of_creature() => return Err(self.lacks(action)),
                None => return Ok(None),
            }
        }
        let idle = self
            .examples("idle")?
            .filter(|it| it.clips[0].timing == Timing::Ongoing);
        Ok(Some(Answers::new(steps, idle, self.performer.cloned())))
    }

    fn examples(&self, action: &str) -> Result<Option<Examples>> {
        let (found, unused) = captions::matches(action, self.captions);
        let load = |&index: &usize| {
            let clip = retarget(&(self.load)(index)?, self.performer.unwrap_or(body::humanoid()))?;
            Example::new(&clip, self.captions[index])
        };
        let mut clips = found
            .iter()
            .take(MAX_EXAMPLES)
            .map(load)
            .collect::<Result<Vec<Example>>>()?;
        let Some(kind) = clips.first().map(|it| std::mem::discriminant(&it.timing)) else {
            return Ok(None);
        };
        clips.retain(|it| std::mem::discriminant(&it.timing) == kind);
        Ok(Some(Examples {
            text: action.into(),
            clips,
            unused,
        }))
    }

    fn lacks(&self, action: &str) -> Error {
        let mut known = self.captions.to_vec();
        known.sort_unstable();
        known.dedup();
        let more = if known.len() > MAX_LISTED { ", ..." } else { "" };
        known.truncate(MAX_LISTED);
        Error::Prompt(format!(
            "no clip in the library shows \"{}\", and a creature can do only what its library shows: {}{more}",
            action.trim().trim_end_matches([',', ';', '.']),
            known.join(", ")
        ))
    }
}
