//! What a prompt asks for: its actions in order, and what the model does not know of it.

use super::clauses::{Joint, cuts};
use super::{Builtin, FPS};
use crate::Result;
use crate::director::{self, Step, Timing, read_amounts};

/// Below this the reader is guessing.
const SURE: f32 = 0.45;
/// The likelihood of several actions from which a prompt is cut up.
const LINKED: f32 = 0.25;
/// A reading this likely needs no second opinion.
const CLEAR: f32 = 0.7;
const MOST_PHRASES: usize = 6;
/// Each cut that is tried costs two passes of the text encoder.
const MOST_CUTS: usize = 6;
const STANDING_STILL: &str = "stand";

/// What the denoiser is told of one step.
#[derive(Clone)]
pub struct Phrase {
    /// Its text condition.
    pub(super) text: Vec<f32>,
    /// The joints that make it, if it is a gesture that suits any stance.
    pub(super) joints: Vec<usize>,
    /// A gesture that is made meanwhile.
    pub(super) layer: Option<Box<Phrase>>,
}

pub(super) fn layer(step: &mut Step<Phrase>, gesture: Step<Phrase>) {
    step.description = format!("{} with {}", step.description, gesture.description);
    step.action.layer = Some(Box::new(gesture.action));
}

struct Reading<'a> {
    words: String,
    phrase: Step<Phrase>,
    travels: bool,
    has_other_length: bool,
    /// The likelihood and the example of each known action, the likeliest first.
    ranked: Vec<(f32, &'a str)>,
    /// How surely it is a known action. The two likeliest count, since a prompt may fall between near neighbours.
    sureness: f32,
    /// The likelihood that it holds several actions.
    linked: f32,
}

impl Reading<'_> {
    fn is_known(&self) -> bool {
        self.sureness >= SURE
    }

    fn example(&self) -> &str {
        self.ranked[0].1
    }

    fn clarity(&self) -> f32 {
        self.sureness.max(0.8 * self.linked)
    }
}

pub(super) struct Script<'a> {
    builtin: Builtin<'a>,
    phrases: Vec<Step<Phrase>>,
    warnings: Vec<String>,
}

impl<'a> Script<'a> {
    pub fn read(builtin: Builtin<'a>, prompt: &str) -> Result<director::Reading<Phrase>> {
        let mut script = Self {
            builtin,
            phrases: Vec::new(),
            warnings: Vec::new(),
        };
        let whole = script.reading(prompt)?;
        script.add(whole, false, MOST_PHRASES - 1)?;
        Ok(director::Reading {
            steps: script.phrases,
            warnings: script.warnings,
        })
    }

    fn reading(&self, words: &str) -> Result<Reading<'a>> {
        let Builtin { model, encode } = self.builtin;
        let stated = read_amounts(words);
        let (text, likelihoods) = model.read(&encode(&stated.rest)?)?;
        let actions = &model.manifest.actions;
        let mut ranked: Vec<_> = likelihoods
            .iter()
            .zip(actions)
            .filter(|(_, it)| !it.example.is_empty())
            .collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let unknown = 1.0 - ranked.iter().map(|it| it.0).sum::<f32>();
        let action = ranked[0].1;
        let seconds = (action.frames as f64 / FPS) as f32;
        let timing = match action.frames {
            0 if action.travels => Timing::Gait,
            0 => Timing::Ongoing,
            _ => Timing::Event { seconds },
        };
        let phrase = Phrase {
            text,
            joints: action.joints.clone(),
            layer: None,
        };
        Ok(Reading {
            sureness: ranked.iter().take(2).map(|it| it.0).sum::<f32>() - 2.0 * unknown,
            words: words.to_owned(),
            phrase: Step {
                amounts: stated.amounts,
                ..Step::new(phrase, action.example.clone(), timing, action.speed)
            },
            travels: action.travels,
            has_other_length: stated.has_other_length,
            ranked: ranked
                .iter()
                .map(|&(&likelihood, action)| (likelihood, action.example.as_str()))
                .collect(),
            linked: 1.0 - likelihoods[actions.len()],
        })
    }

    fn add(&mut self, reading: Reading<'a>, is_meanwhile: bool, cuts_left: usize) -> Result<()> {
        if reading.linked >= LINKED && cuts_left > 0 {
            if let Some((first, at_once, second)) = self.best_cut(&reading)? {
                let count = self.phrases.len();
                self.add(first, is_meanwhile, cuts_left - 1)?;
                let used = (self.phrases.len() - count).max(1);
                return self.add(second, at_once, cuts_left.saturating_sub(used));
            }
        } else if reading.linked > CLEAR {
            self.warnings.push(format!(
                "a beat holds at most {MOST_PHRASES} actions. Give the rest their own beats"
            ));
        }
        self.warn_about(&reading);
        let mut phrase = reading.phrase;
        let Some(last) = self
            .phrases
            .last_mut()
            .filter(|last| is_meanwhile && last.action.layer.is_none())
        else {
            self.phrases.push(phrase);
            return Ok(());
        };
        if phrase.action.joints.is_empty() {
            // "Wave while walking": the whole-body action carries the gesture.
            std::mem::swap(last, &mut phrase);
        }
        if phrase.action.joints.is_empty() || matches!(last.timing, Timing::Event { .. }) {
            self.phrases.push(phrase);
        } else {
            layer(last, phrase);
        }
        Ok(())
    }

    /// The cut whose halves read most clearly, and whether they happen at once.
    fn best_cut(&self, whole: &Reading) -> Result<Option<(Reading<'a>, bool, Reading<'a>)>> {
        let mut best: Option<(f32, (Reading, bool, Reading))> = None;
        for (first, joint, second) in cuts(&whole.words).into_iter().take(MOST_CUTS) {
            let first = self.reading(&first)?;
            let second = self.reading(&second)?;
            let score = first.clarity().min(second.clarity()) + if joint == Joint::Then { 1.0 } else { 0.0 };
            if parts_actions(whole, joint, [&first, &second]) && best.as_ref().is_none_or(|best| score > best.0) {
                best = Some((score, (first, joint == Joint::While, second)));
            }
        }
        Ok(best.map(|best| best.1))
    }

    fn warn_about(&mut self, reading: &Reading) {
        let words = &reading.words;
        if !reading.is_known() {
            let nearest: Vec<_> = reading.ranked.iter().take(3).map(|it| it.1).collect();
            self.warnings.push(format!(
                "the built-in model does not know \"{words}\", and does the nearest thing that it knows. The nearest \
                 are \"{}\". Kimodo knows far more: set `model` to \"nvidia/Kimodo-SOMA-RP-v1.2\"",
                nearest.join("\", \"")
            ));
        }
        if reading.has_other_length {
            self.warnings.push(format!(
                "the height or size in \"{words}\" is not followed. Use a Path or a Reach"
            ));
        }
    }
}

/// One action is often described in two clauses, so anything short of "then" must be borne out by both halves.
fn parts_actions(whole: &Reading, joint: Joint, halves: [&Reading; 2]) -> bool {
    let [first, second] = halves;
    let weaker = first.clarity().min(second.clarity());
    let stronger = first.clarity().max(second.clarity());
    let is_repeat = first.linked.max(second.linked) < CLEAR && first.example() == second.example();
    // "Run and jump" is one action, which neither half names.
    let is_idiom = whole.ranked[0].0 > CLEAR && halves.iter().all(|half| half.example() != whole.example());
    // "Crouch and keep still" must not stand up again.
    let is_pause = second.example() == STANDING_STILL && !first.travels;
    let are_two = !is_repeat && !is_idiom && !is_pause && weaker >= if whole.is_known() { CLEAR } else { SURE };
    // It is cut off so as to be warned of.
    let has_unknown = whole.linked > CLEAR && stronger > CLEAR && weaker < 0.0;
    match joint {
        Joint::Then => stronger >= SURE && !is_pause,
        Joint::And => whole.linked > 0.5 && are_two || has_unknown,
        Joint::While => are_two && halves.iter().any(|half| !half.phrase.action.joints.is_empty()) || has_unknown,
        Joint::Into => whole.linked > 0.5 && are_two && second.ranked[0].0 > 0.9 && !second.travels,
    }
}
