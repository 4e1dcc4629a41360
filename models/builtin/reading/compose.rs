//! From tagged words to steps, with a warning for each word that did nothing.

use std::collections::HashSet;

use super::action::{Action, ReadStep, Slot};
use super::clauses::{Group, groups};
use super::draft::{Draft, LYING};
use super::spans::spans;
use super::vocabulary::{Kind, Tag, Vocabulary};
use super::words::{Word, quoted};

/// How long a gait that starts from rest stands first.
const STANDING_START_SECONDS: f32 = 0.4;

/// A tag on these alone has spilled over from the phrase beside them.
const JOINING: [&str; 8] = ["to", "the", "a", "on", "in", "of", "his", "her"];

/// These words are an action that the model does not know, or the whole of a text that is no action.
pub(super) struct Unknown(pub Vec<usize>);

/// The steps and the warnings.
pub(super) fn compose(
    vocabulary: &Vocabulary,
    prompt: &str,
    words: &[Word],
    fillers: &HashSet<String>,
) -> Result<(Vec<ReadStep>, Vec<String>), Unknown> {
    let words = &with_asides(words, vocabulary);
    let mut groups = groups(words, vocabulary);
    // A negation's own words, such as "without", have done their work.
    let negates = |at: usize| words[at..].iter().take(2).any(|word| word.has(Tag::Negated));
    let idle = (0..words.len()).filter(|&at| is_idle(&words[at], fillers) && !negates(at));
    let idle = Vec::from_iter(idle.map(|at| &words[at]));
    refuse_unknown(&groups, words, !idle.is_empty())?;
    groups.extend(groups.is_empty().then(Group::default));
    // "A tired man walks, then sits" is tired throughout.
    let subject = words
        .iter()
        .filter(|word| word.tag(Tag::Role) == Some("subject") && word.has(Tag::Manner));
    let mut steps = Vec::<ReadStep>::new();
    let mut warnings = Vec::new();
    for mut group in groups {
        if !group.has(&[Tag::Manner]) {
            group.words.extend(subject.clone().cloned());
        }
        let previous = steps.last().map(|step| &step.action);
        let mut draft = Draft::new(
            vocabulary,
            spans(&group.words, vocabulary),
            previous,
            !group.is_in_turn(),
        );
        draft.fill();
        let step = draft.step;
        let words_of = |is_used: bool| {
            draft
                .spans
                .iter()
                .filter(move |it| it.is_used == is_used && !it.words.iter().all(|word| JOINING.contains(&&*word.text)))
                .flat_map(|it| it.words)
        };
        // "Left" may be tagged as a side and as a way, and has done its work as either.
        let unused = words_of(false).filter(|word| words_of(true).all(|it| it.place != word.place));
        let unused = quoted(prompt, words, &Vec::from_iter(unused));
        if !unused.is_empty() {
            warnings.push(format!("{unused} did nothing: that does not go with \"{step}\""));
        }
        let guesses = quoted(
            prompt,
            words,
            &Vec::from_iter(words_of(true).filter(|word| word.is_guess && !JOINING.contains(&&*word.text))),
        );
        if !guesses.is_empty() {
            warnings.push(format!("the reader is unsure of {guesses}, and read \"{step}\""));
        }
        // "Lie down and keep still" is one step, which must not stand up again.
        let holds = |it: &Action| {
            let is_pose = vocabulary.actions[&it.name].kind == Kind::Pose || it.name == "idle";
            LYING.contains(&&*it.name) || is_pose && !group.is_in_turn()
        };
        let is_still = step.action.name == "idle" && step.action.slots.keys().all(|&slot| slot == Slot::Stance);
        if is_still && step.seconds.is_none() && previous.is_some_and(holds) {
            continue;
        }
        if steps.is_empty() && group.has(&[Tag::Phase]) && vocabulary.is_gait(&step.action.name) {
            steps.push(ReadStep {
                seconds: Some(STANDING_START_SECONDS),
                ..ReadStep::new(Action::plain("idle"))
            });
        }
        steps.push(step);
    }
    if !idle.is_empty() {
        let idle = quoted(prompt, words, &idle);
        warnings.push(format!("{idle} did nothing: the built-in model has no such motion"));
    }
    Ok((steps, warnings))
}

/// Unknown words are only an aside, and worth a warning, where their own step has a known action.
fn with_asides<'a>(words: &[Word<'a>], vocabulary: &Vocabulary) -> Vec<Word<'a>> {
    let is_unknown = |word: &Word| word.tag(Tag::Action) == Some("unknown");
    let is_known = |word: &Word| {
        let is_action = word
            .tag(Tag::Action)
            .is_some_and(|name| name != "idle" && vocabulary.actions.contains_key(name));
        !word.is_guess && (is_action || word.has(Tag::Arm) && !word.has(Tag::Action))
    };
    let mut words = words.to_vec();
    for group in groups(&words, vocabulary) {
        // The verb comes first: "ride a horse waving" is still a ride.
        let first = group.words.iter().find(|word| is_unknown(word) || is_known(word));
        if first.is_some_and(is_known) {
            let is_its = |word: &&mut Word| is_unknown(word) && group.words.iter().any(|it| it.place == word.place);
            words
                .iter_mut()
                .filter(is_its)
                .for_each(|word| word.tags = [(Tag::Role, "detail")].into());
        }
    }
    words
}

fn refuse_unknown(groups: &[Group], words: &[Word], has_idle_words: bool) -> Result<(), Unknown> {
    let kept = groups.iter().flat_map(|group| &group.words);
    let unknown = kept.filter(|word| word.tag(Tag::Action) == Some("unknown"));
    let unknown = Vec::from_iter(unknown.filter_map(|word| words.iter().position(|it| it.place == word.place)));
    // "Crouched" and "do not jump" are prompts, but "a sad song" is not.
    let telling = Tag::SLOTS.iter().filter(|tag| !matches!(tag, Tag::Side | Tag::Aim));
    let is_said = words.iter().any(|word| telling.clone().any(|&tag| word.has(tag)));
    if !unknown.is_empty() {
        Err(Unknown(unknown))
    } else if groups.iter().any(Group::has_body) || is_said && !has_idle_words {
        Ok(())
    } else {
        Err(Unknown((0..words.len()).collect()))
    }
}

fn is_idle(word: &Word, fillers: &HashSet<String>) -> bool {
    if word.tags.keys().any(|&tag| tag != Tag::Opens) {
        word.tag(Tag::Role) == Some("detail") && !Tag::SLOTS.iter().any(|&tag| word.has(tag))
    } else {
        word.text.contains(char::is_alphanumeric) && !fillers.contains(&word.text)
    }
}
