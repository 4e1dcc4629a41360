//! A step that is being read, and the choice of its action. A span that stays unused is what a warning names.

use std::collections::BTreeMap;

use super::action::{Action, ReadStep, Slot};
use super::amounts;
use super::spans::Span;
use super::vocabulary::{Facts, Kind, Tag, Vocabulary, has};

pub(super) const TURNS: [&str; 3] = ["turn", "turn_around", "spin"];
pub(super) const LYING: [&str; 9] = [
    "fall",
    "die",
    "lie_down",
    "roll_over",
    "crawl_prone",
    "crawl",
    "push_up",
    "sit_on_floor",
    "meditate",
];
/// Two actions at once that have a name of their own.
const COMBINED: [(&[&str], &[&str], &str); 7] = [
    (&["jump"], &["run", "jog", "sprint"], "run_jump"),
    (&["jump"], &["kick", "round_kick", "side_kick"], "jump_kick"),
    (&["jump"], &TURNS, "jump_turn"),
    (&["spin"], &["kick", "round_kick"], "spin_kick"),
    (&["spin"], &["slash"], "spin_slash"),
    (&["bend_over"], &["lean_seated"], "lean_seated"),
    (&["bend_over", "crouch"], &["pick_up"], "pick_up"),
];
/// Metres a second, above which a prompt that names no gait means these.
const JOGGING_SPEED: f32 = 2.2;
const RUNNING_SPEED: f32 = 3.3;

/// The actions that the rules can choose although no word names them.
pub(super) fn derived_actions<'a>() -> impl Iterator<Item = &'a str> {
    let plain = ["idle", "guard", "walk", "jog", "run", "stop", "stand_up", "get_up"];
    plain.into_iter().chain(TURNS).chain(COMBINED.map(|(_, _, name)| name))
}

pub(super) fn stance_of(action: &str) -> Option<&'static str> {
    match action {
        "crouch" | "squat" => Some("crouched"),
        "sit" => Some("seated"),
        "kneel" => Some("kneeling"),
        _ => None,
    }
}

/// The stance that an action leaves the body in.
pub(in crate::builtin) fn stance_after<'a>(action: &'a Action, vocabulary: &Vocabulary) -> Option<&'a str> {
    match &*action.name {
        "lean_seated" => Some("seated"),
        name => (action.get(Slot::Stance).filter(|_| !vocabulary.is_gait(name)))
            .or(stance_of(name).filter(|_| name != "squat")),
    }
}

pub(super) struct Draft<'a> {
    pub vocabulary: &'a Vocabulary,
    pub spans: Vec<Span<'a>>,
    /// Each kind of amount's value and span.
    pub stated: BTreeMap<&'a str, (f32, usize)>,
    pub step: ReadStep,
}

impl<'a> Draft<'a> {
    pub fn new(
        vocabulary: &'a Vocabulary,
        spans: Vec<Span<'a>>,
        previous: Option<&Action>,
        follows_closely: bool,
    ) -> Self {
        let mut stated = BTreeMap::new();
        for (at, span) in spans.iter().enumerate().filter(|(_, span)| span.tag == Tag::Amount) {
            if let Some((kind, value)) = amounts::parse(span.words, span.value) {
                stated.entry(kind).or_insert((value, at));
            }
        }
        let mut draft = Self {
            vocabulary,
            spans,
            stated,
            step: ReadStep::new(Action::plain("idle")),
        };
        let action = draft.main_action();
        draft.settle(action, previous, follows_closely);
        draft
    }

    pub fn facts(&self) -> &'a Facts {
        &self.vocabulary.actions[&self.step.action.name]
    }

    /// The unused spans of a tag whose value fits, with those that were said before those that are implied.
    pub fn open_if(&self, tag: Tag, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        let is_open = |span: &Span| span.tag == tag && !span.is_used && fits(span.value);
        let mut found = Vec::from_iter((0..self.spans.len()).filter(|&at| is_open(&self.spans[at])));
        found.sort_by_key(|&at| self.spans[at].is_implied);
        found
    }

    pub fn open(&self, tag: Tag) -> Vec<usize> {
        self.open_if(tag, |_| true)
    }

    pub fn has_open(&self, tag: Tag) -> bool {
        !self.open(tag).is_empty()
    }

    /// Uses the first such span, and any that repeat it.
    pub fn take_if(&mut self, tag: Tag, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let found = self.open_if(tag, fits);
        let value = self.spans[*found.first()?].value;
        for at in found {
            self.spans[at].is_used = self.spans[at].value == value;
        }
        Some(value)
    }

    pub fn take(&mut self, tag: Tag, values: &[&str]) -> Option<&'a str> {
        self.take_if(tag, |value| values.contains(&value))
    }

    pub fn amount(&self, kind: &str) -> f32 {
        self.stated.get(kind).map_or(0.0, |it| it.0)
    }

    /// Of actions at once, the lesser become slots of the main one where they can.
    fn main_action(&mut self) -> &'a str {
        for (firsts, seconds, combined) in COMBINED {
            let parts = [firsts, seconds].map(|names| self.open_if(Tag::Action, |name| names.contains(&name)));
            if parts.iter().all(|spans| !spans.is_empty()) {
                parts
                    .concat()
                    .into_iter()
                    .for_each(|at| self.spans[at].value = combined);
            }
        }
        let actions = self.open(Tag::Action);
        let Some(main) = actions
            .iter()
            .rev()
            .map(|&at| &self.spans[at])
            .max_by_key(|span| (is_sure(span), precedence(span.value)))
            .map(|span| span.value)
        else {
            let moves = self.has_open(Tag::Route) || self.amount("distance") + self.amount("speed") > 0.0;
            let is_gesture = self.has_open(Tag::Arm) || self.has_open(Tag::Head);
            return if moves || self.has_open(Tag::Direction) && !is_gesture {
                "go"
            } else if self.amount("turn") > 0.0 && !is_gesture {
                "turn"
            } else {
                "idle"
            };
        };
        let is_gait = main == "go" || self.vocabulary.is_gait(main);
        for at in actions {
            let span = &mut self.spans[at];
            if [main, "go", "stand", "idle"].contains(&span.value) || span.value == "walk" && is_gait {
                span.is_used = true;
            } else if let Some(stance) = stance_of(span.value) {
                span.tag = Tag::Stance;
                span.value = stance;
            } else if span.value == "guard" {
                span.tag = Tag::Arm;
            } else if span.value == "turn" && is_gait {
                span.tag = Tag::Route;
            }
        }
        main
    }

    /// Settles what depends on an amount or on the step before.
    fn settle(&mut self, action: &str, previous: Option<&Action>, follows_closely: bool) {
        let before = previous.map_or("", |it| &it.name);
        let stance = previous.and_then(|it| stance_after(it, self.vocabulary));
        let turn = self.amount("turn");
        let ways = self.open_if(Tag::Direction, |way| !matches!(way, "forward" | "back"));
        let is_sideways = !ways.is_empty() || self.has_open(Tag::Side);
        let action = match action {
            "go" if self.amount("speed") > RUNNING_SPEED => "run",
            "go" if self.amount("speed") > JOGGING_SPEED => "jog",
            "go" => "walk",
            "stand" | "stand_up" | "get_up" if stance.is_some() => "stand_up",
            "stand" | "stand_up" if LYING.contains(&before) => "get_up",
            "stand" => "idle",
            _ if TURNS.contains(&action) && turn > 0.0 => TURNS[usize::from(turn > 135.0) + usize::from(turn > 270.0)],
            // One step has no steady speed.
            "step" if self.amount("speed") > 0.0 => "walk",
            // Only sideways does one foot lead every step.
            "step" if self.amount("count") > if is_sideways { 3.0 } else { 1.0 } => {
                let count = self.stated.remove("count");
                self.stated.extend(count.map(|count| ("steps", count)));
                "walk"
            }
            other => other,
        };
        self.step.action.name = action.into();
        let facts = self.facts();
        let keeps_stance = follows_closely || action == "idle" || has(&facts.stances, "seated");
        if let Some(stance) = stance.filter(|it| keeps_stance && has(&facts.stances, it)) {
            self.step.action.slots.insert(Slot::Stance, stance.into());
        }
        if matches!(before, "turn_around" | "pivot") && facts.kind == Kind::Gait {
            // "Turn around and walk back" goes the way that it now faces.
            for at in self.open_if(Tag::Direction, |way| way == "back") {
                self.spans[at].is_used = self.spans[at].words[0].text == "back";
            }
        }
    }
}

/// A guess gives way to an action that is plainly named.
fn is_sure(span: &Span) -> bool {
    !["stand", "idle", "go"].contains(&span.value) && !span.words.iter().all(|word| word.is_guess)
}

/// Which of two actions at once is the main one.
fn precedence(action: &str) -> u8 {
    match action {
        "stand" => 0,
        "idle" => 1,
        "guard" => 2,
        _ if stance_of(action).is_some() => 3,
        "turn" => 4,
        "go" => 5,
        "walk" => 6,
        _ => 7,
    }
}
