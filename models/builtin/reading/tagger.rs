//! Runs the reader's network, and decides each word's tags.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::action::ReadStep;
use super::compose::{Unknown, compose};
use super::draft::stance_of;
use super::vocabulary::{Tag, Vocabulary};
use super::words::{Word, quoted, split};
use crate::builtin::Encode;
use crate::runtime::minilm::STATE_WIDTH;
use crate::runtime::{Input, Network};
use crate::{Error, Result};

/// Below this likelihood a word's tag is a guess.
const SURE: f32 = 0.5;
/// The same for a word that no training prompt held.
const SURE_IF_NEW: f32 = 0.9;
/// A word keeps its own value against the rest of its phrase only if it is this sure.
const INSISTENT: f32 = 0.95;
const QUALIFYING: [&str; 4] = ["front", "forward", "side", "sideways"];
const OFFERS: usize = 3;

/// What the network says of one word.
struct Scores<'a> {
    /// For each tag, the likelihood of none and then of each value, and those values.
    tags: BTreeMap<Tag, (&'a [f32], &'a [String])>,
    /// Its nearness to each offer.
    nearness: &'a [f32],
}

pub(in crate::builtin) struct Reader {
    pub vocabulary: Vocabulary,
    network: Box<dyn Network>,
    rows: HashMap<String, f32>,
    fillers: HashSet<String>,
}

impl Reader {
    pub fn new(vocabulary: Vocabulary, network: Box<dyn Network>) -> Self {
        let rows = vocabulary.lexicon.iter().enumerate();
        let rows = rows.flat_map(|(row, forms)| forms.split_whitespace().map(move |form| (form.into(), row as f32)));
        Self {
            rows: rows.collect(),
            fillers: vocabulary.fillers.split_whitespace().map(Into::into).collect(),
            vocabulary,
            network,
        }
    }

    /// The steps and the warnings, or an error that offers what the model knows instead.
    pub fn read(&self, prompt: &str, encode: Encode) -> Result<(Vec<ReadStep>, Vec<String>)> {
        let mut words = split(prompt);
        if words.is_empty() {
            return Err(Error::Prompt(
                "the prompt has no words. Say what to do, such as \"walk forward\"".into(),
            ));
        }
        let states = encode(&Vec::from_iter(words.iter().map(|word| &*word.text)).join(" "))?;
        let rows = Vec::from_iter(
            words
                .iter()
                .map(|word| self.rows.get(&word.text).copied().unwrap_or(0.0)),
        );
        let tags = &self.vocabulary.tags;
        let width = tags.iter().map(|tag| tag.values.len()).sum::<usize>() + self.vocabulary.offers.len();
        let shape = [words.len(), STATE_WIDTH];
        let inputs = [
            Input::floats("states", &shape, &states.0),
            Input::floats("rows", &shape[..1], &rows),
        ];
        let output = self.network.run(&inputs, "output", words.len() * width)?;
        let scores = Vec::from_iter(output.chunks_exact(width).map(|row| self.scores(row)));

        for (word, scores) in words.iter_mut().zip(&scores) {
            word.tags = scores.decide();
        }
        for tag in [Tag::Action, Tag::Arm, Tag::Head] {
            phrases(&words, tag)
                .iter()
                .for_each(|phrase| agree(&mut words, &scores, phrase, tag));
        }
        let mut recognised = phrases(&words, Tag::Action);
        recognised.retain(|phrase| self.recognise(&mut words, &scores, phrase));
        set_brackets_aside(prompt, &mut words);
        self.recognise_gesture(&mut words);
        end_negations(&mut words);
        for ((word, scores), row) in words.iter_mut().zip(&scores).zip(rows) {
            let chosen = Tag::SLOTS
                .iter()
                .filter_map(|&tag| scores.likelihood(tag, word.tag(tag)?));
            word.is_guess = chosen.reduce(f32::max).unwrap_or(1.0) < if row > 0.0 { SURE } else { SURE_IF_NEW };
        }
        recognised
            .concat()
            .into_iter()
            .for_each(|at| words[at].is_guess = false);
        keep_ways(&mut words);
        keep_stances(&mut words);
        self.keep_adjectives(&mut words);
        compose(&self.vocabulary, prompt, &words, &self.fillers)
            .map_err(|Unknown(unknown)| self.refusal(prompt, &words, &scores, &unknown))
    }

    /// An action that one word alone names is one that this word can name. "Walk like a robot" is no ape, whatever "walk
    /// like a monkey" is, and only "walk the dog" as a whole is unknown. True if the word has one meaning, or is the action's own name.
    fn recognise<'a>(&'a self, words: &mut [Word<'a>], scores: &[Scores<'a>], phrase: &[usize]) -> bool {
        let telling = Vec::from_iter(phrase.iter().filter(|&&at| !self.fillers.contains(&words[at].text)));
        if let [&at] = telling[..]
            && let Some(names) = self.vocabulary.names.get(&words[at].text)
        {
            let is_said =
                |word: &Word| self.fillers.contains(&word.text) || Tag::SLOTS.iter().any(|&tag| word.has(tag));
            let clause = words[at..]
                .iter()
                .take_while(|word| word.link().is_none() && !word.has(Tag::Opens) || word.place == words[at].place);
            // With nothing that it is done to, "run" is not the one of "run a bath".
            let is_bare = clause
                .filter(|word| word.text.contains(char::is_alphanumeric))
                .all(is_said);
            let names = Vec::from_iter(names.iter().filter(|name| !is_bare || *name != "unknown"));
            let is_certain = |name: &str| is_bare && (names.len() == 1 || words[at].text.starts_with(name));
            // "Front" is a filler, yet a front flip is not the flip that is known.
            let is_qualified = phrase
                .iter()
                .any(|&other| other < at && QUALIFYING.contains(&&*words[other].text));
            if is_qualified && words[at].tag(Tag::Action) == Some("unknown") {
                return false;
            }
            if let Some(name) = names.iter().find(|name| words[at].tag(Tag::Action) == Some(name)) {
                return is_certain(name);
            }
            let likelihood = |name: &str| scores[at].likelihood(Tag::Action, name).unwrap_or(-1.0);
            let name = names
                .iter()
                .copied()
                .max_by(|a, b| likelihood(a).total_cmp(&likelihood(b)));
            if let Some(name) = name.filter(|name| likelihood(name) >= 0.0) {
                let is_certain = is_certain(name);
                for &at in phrase {
                    words[at].tags.insert(Tag::Action, name);
                }
                return is_certain;
            }
        }
        false
    }

    /// With nothing else unknown about it, "wave" is the gesture, and not the sea's.
    fn recognise_gesture<'a>(&'a self, words: &mut [Word<'a>]) {
        let mut unknown = words.iter_mut().filter(|word| word.tag(Tag::Action) == Some("unknown"));
        let gestures = self.vocabulary.tags.iter().filter(|tag| tag.name == Tag::Arm);
        if let (Some(word), None) = (unknown.next(), unknown.next())
            && word.place.start == 0
            && let Some(name) = gestures
                .flat_map(|tag| &tag.values[1..])
                .find(|name| **name == word.text)
        {
            word.tags = [(Tag::Arm, &**name)].into();
        }
    }

    /// The "quick" of "a quick bow" is its pace, though the network may take it for part of the action's name.
    fn keep_adjectives<'a>(&'a self, words: &mut [Word<'a>]) {
        for at in 1..words.len() {
            let is_named = words[at].tag(Tag::Action).is_some_and(|name| name != "unknown");
            let word = &mut words[at - 1];
            let is_lost = word
                .tags
                .keys()
                .all(|tag| matches!(tag, Tag::Action | Tag::Opens | Tag::Role));
            if let Some((tag, value)) = self
                .vocabulary
                .adjectives
                .get(&word.text)
                .filter(|_| is_named && is_lost)
            {
                word.tags.remove(&Tag::Role);
                word.tags.insert(*tag, value);
                word.is_guess = false;
            }
        }
    }

    fn scores<'a>(&'a self, mut row: &'a [f32]) -> Scores<'a> {
        let mut tags = BTreeMap::new();
        for tag in &self.vocabulary.tags {
            let (own, rest) = row.split_at(tag.values.len());
            tags.insert(tag.name, (own, &tag.values[..]));
            row = rest;
        }
        Scores { tags, nearness: row }
    }

    fn refusal(&self, prompt: &str, words: &[Word], scores: &[Scores], unknown: &[usize]) -> Error {
        let nearness = |offer: usize| unknown.iter().map(|&at| scores[at].nearness[offer]).sum::<f32>();
        let mut offers = Vec::from_iter(self.vocabulary.offers.iter().enumerate());
        offers.sort_by(|a, b| nearness(b.0).total_cmp(&nearness(a.0)));
        let nearest = Vec::from_iter(offers.iter().take(OFFERS).map(|(_, offer)| format!("\"{offer}\"")));
        Error::Prompt(format!(
            "the built-in model does not know {}. The nearest things that it knows are {}",
            quoted(prompt, words, &Vec::from_iter(unknown.iter().map(|&at| &words[at]))),
            nearest.join(", ")
        ))
    }
}

impl<'a> Scores<'a> {
    fn decide(&self) -> BTreeMap<Tag, &'a str> {
        let share = |tag: &Tag| 1.0 - self.tags[tag].0[0];
        let mut chosen = Vec::from_iter(self.tags.keys().copied().filter(|tag| share(tag) > 0.5));
        // "Crouching" may be torn between an action and a stance, and must not end as neither.
        if chosen.is_empty() && Tag::SLOTS.iter().map(share).sum::<f32>() > 0.5 {
            chosen.extend(Tag::SLOTS.into_iter().max_by(|a, b| share(a).total_cmp(&share(b))));
        }
        let best = |tag: Tag| {
            let (likelihoods, values) = self.tags[&tag];
            (tag, &*values[likeliest(values.len(), |value| likelihoods[value])])
        };
        chosen.into_iter().map(best).collect()
    }

    fn likelihood(&self, tag: Tag, value: &str) -> Option<f32> {
        let (likelihoods, values) = self.tags[&tag];
        Some(likelihoods[values.iter().position(|it| it == value)?])
    }
}

/// Brackets hold remarks, as in "walk (shot 12)". What is unknown there is worth only a warning.
fn set_brackets_aside(prompt: &str, words: &mut [Word]) {
    for word in words.iter_mut().filter(|word| word.tag(Tag::Action) == Some("unknown")) {
        let before = &prompt[..word.place.start];
        if before.rfind(['(', '[']) > before.rfind([')', ']']) {
            word.tags = [(Tag::Role, "detail")].into();
        }
    }
}

/// "Don't sit, kneel" asks for a kneel. "Don't sit, kneel or lie down" is a list.
fn end_negations(words: &mut [Word]) {
    const NEGATING: [&str; 9] = ["not", "don't", "dont", "never", "no", "without", "or", "nor", "neither"];
    let Some(comma) = words.iter().rposition(|word| [",", ";"].contains(&&*word.text)) else {
        return;
    };
    let (before, after) = words.split_at_mut(comma + 1);
    let goes_on = before[..comma].last().is_some_and(|word| word.has(Tag::Negated));
    if goes_on
        && after
            .iter()
            .all(|word| !NEGATING.contains(&&*word.text) && !word.text.ends_with("n't"))
    {
        for word in after {
            word.tags.remove(&Tag::Negated);
        }
    }
}

/// A phrase has one action, but the "crouch" of "crouch idle" is still its stance.
fn keep_stances(words: &mut [Word]) {
    for word in words.iter_mut().filter(|word| word.tag(Tag::Action) == Some("idle")) {
        if let Some(stance) = stance_of(&word.text) {
            word.tags = [(Tag::Stance, stance)].into();
            word.is_guess = false;
        }
    }
}

/// A gesture's "left" or "right" always says which arm or which way, so it is either followed or warned of.
fn keep_ways(words: &mut [Word]) {
    let mut follows_pointing = false;
    for word in words {
        let way = ["left", "right"].into_iter().find(|&way| way == word.text);
        // In "walk, pointing to the left" it is the finger that goes left.
        if follows_pointing && (way.is_some() || ["to", "the"].contains(&&*word.text)) && word.has(Tag::Direction) {
            word.tags = [(Tag::Arm, "point")].into();
            word.is_guess = false;
        }
        follows_pointing = word.tag(Tag::Arm) == Some("point") && !word.has(Tag::Aim);
        let is_lost = word.has(Tag::Arm) && ![Tag::Side, Tag::Aim, Tag::Direction].iter().any(|&tag| word.has(tag));
        let tag = if word.tag(Tag::Arm) == Some("point") {
            Tag::Aim
        } else {
            Tag::Side
        };
        word.tags.extend(way.filter(|_| is_lost).map(|way| (tag, way)));
    }
}

/// Among the values after the first, which is none.
fn likeliest(count: usize, likelihood: impl Fn(usize) -> f32) -> usize {
    (1..count)
        .max_by(|&a, &b| likelihood(a).total_cmp(&likelihood(b)))
        .unwrap_or(0)
}

/// Gives the words of a phrase one value.
fn agree<'a>(words: &mut [Word<'a>], scores: &[Scores<'a>], phrase: &[usize], tag: Tag) {
    let likelihoods = |at: usize| scores[at].tags[&tag].0;
    let values = scores[0].tags[&tag].1;
    let winner = likeliest(values.len(), |value| {
        phrase.iter().map(|&at| likelihoods(at)[value]).sum()
    });
    for &at in phrase {
        if likelihoods(at)[1..].iter().all(|&likelihood| likelihood < INSISTENT) {
            words[at].tags.insert(tag, &values[winner]);
        }
    }
}

/// The words that name one thing together. An action's may lie anywhere in its clause.
fn phrases(words: &[Word], tag: Tag) -> Vec<Vec<usize>> {
    let mut phrases = Vec::new();
    let mut phrase = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_cut = word.link().is_some() || word.has(Tag::Opens) || tag != Tag::Action && !word.has(tag);
        if is_cut || at > 0 && word.has(Tag::Negated) != words[at - 1].has(Tag::Negated) {
            phrases.push(std::mem::take(&mut phrase));
        }
        phrase.extend(word.has(tag).then_some(at));
    }
    phrases.push(phrase);
    phrases
}
