//! Prompts and their readings. One that ends in `!` comes with a warning, and any other comes with none.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::builtin::parity::skip_without;
use crate::{Backend, Error, Model, Weights, encode_text};

/// `None` without the text encoder.
fn read(model: &Model, prompt: &str) -> Option<String> {
    match model
        .reader
        .read(prompt, &|words| encode_text(words, Backend::Rten, &()))
    {
        Ok((steps, warnings)) => {
            let steps = Vec::from_iter(steps.iter().map(ToString::to_string)).join(", then ");
            Some(steps + if warnings.is_empty() { "" } else { " !" })
        }
        Err(Error::Prompt(_)) => Some("refused".into()),
        Err(cause @ Error::TextEncoder(_)) => {
            skip_without("the text encoder", cause);
            None
        }
        Err(other) => panic!("{prompt}: {other}"),
    }
}

fn cases(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.lines().filter_map(|line| line.split_once(" | "))
}

fn misreadings(list: &str) -> Vec<String> {
    let model = Model::load(&Weights::builtin(), Backend::Rten).unwrap();
    let misread = |(prompt, wanted): (&str, &str)| {
        let found = read(&model, prompt).filter(|found| found != wanted)?;
        Some(format!("{prompt} | {found} | not {wanted}"))
    };
    cases(list).filter_map(misread).collect()
}

#[test]
fn the_required_prompts_read_exactly() {
    let misread = misreadings(include_str!("required.txt"));
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn nine_in_ten_development_prompts_read_exactly() {
    let list = include_str!("development.txt");
    let misread = misreadings(list);
    eprintln!("{} of {}: {misread:#?}", misread.len(), cases(list).count());
    assert!(10 * misread.len() <= cases(list).count());
}

#[test]
fn any_jumble_of_words_is_read_or_refused() {
    let model = Model::load(&Weights::builtin(), Backend::Rten).unwrap();
    let known = cases(include_str!("development.txt")).flat_map(|(prompt, _)| prompt.split(' '));
    let words = Vec::from_iter(known.chain([
        "", "\n", "走る", "e\u{301}", "\u{200b}", "9.9.9", "1e99", "-", "->", "٣",
    ]));
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..200 {
        let count = random.random_range(0..14);
        let prompt = Vec::from_iter(words.sample(&mut random, count).copied()).join(" ");
        assert!(
            read(&model, &prompt).is_none_or(|reading| !reading.is_empty()),
            "{prompt}"
        );
    }
}
