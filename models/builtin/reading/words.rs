//! Splits a prompt into words, numbers and marks. `models/train/reader/words.py` splits training prompts alike.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::Tag;

const LINKS: [&str; 5] = ["then", "and", "while", "after", "before"];

#[derive(Clone)]
pub(super) struct Word<'a> {
    /// In lower case.
    pub text: String,
    /// Its bytes in the prompt.
    pub place: Range<usize>,
    pub tags: BTreeMap<Tag, &'a str>,
    pub is_guess: bool,
}

impl<'a> Word<'a> {
    fn new(text: &str, place: Range<usize>) -> Self {
        Self {
            text: text.to_lowercase().replace('’', "'"),
            place,
            tags: BTreeMap::new(),
            is_guess: false,
        }
    }

    pub fn tag(&self, tag: Tag) -> Option<&'a str> {
        self.tags.get(&tag).copied()
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.tags.contains_key(&tag)
    }

    pub fn link(&self) -> Option<&'a str> {
        self.tag(Tag::Role).filter(|role| LINKS.contains(role))
    }
}

/// Clip names such as `WalkBack_02` are words too. Hyphens within words, quotes and brackets are left out.
pub(super) fn split<'a>(prompt: &str) -> Vec<Word<'a>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[0-9]+(?:[.,][0-9]+)*|\B\.[0-9]+|\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)*|[-=]*>|[^\s_]|\n";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut words = Vec::new();
    for found in WORD.find_iter(prompt) {
        let text = found.as_str();
        let is_apart = prompt[..found.start()].ends_with(' ') && prompt[found.end()..].starts_with(' ');
        let mark = match text {
            "," | ";" | "." | "?" | "&" | "+" | "/" | "°" | "→" => text,
            "!" | "\n" => ".",
            ":" | "|" | "—" => ",",
            "-" | "–" if is_apart => ",",
            "×" => "x",
            _ if text.ends_with('>') => "→",
            _ if text.contains(char::is_alphanumeric) => {
                let humps = text.as_bytes().windows(2).enumerate();
                let cuts = humps.filter(|(_, pair)| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
                let mut start = found.start();
                for end in cuts.map(|(at, _)| found.start() + at + 1).chain([found.end()]) {
                    words.push(Word::new(&prompt[start..end], start..end));
                    start = end;
                }
                continue;
            }
            _ => continue,
        };
        words.push(Word::new(mark, found.range()));
    }
    words
}

/// Each run of chosen words as it was typed.
pub(super) fn quoted(prompt: &str, words: &[Word], chosen: &[&Word]) -> String {
    let is_chosen = |word: &Word| chosen.iter().any(|it| it.place == word.place);
    let runs = words.split(|word| !is_chosen(word));
    let typed = runs.filter_map(|run| Some(&prompt[run.first()?.place.start..run.last()?.place.end]));
    Vec::from_iter(typed.map(|text| format!("\"{text}\""))).join(", ")
}
