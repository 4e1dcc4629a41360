//! Runs of words that say one thing, and which of them each "left" and "right" belongs to.

use std::ops::Range;

use super::amounts::is_numeral;
use super::vocabulary::{Tag, Vocabulary};
use super::words::Word;

pub(super) struct Span<'a> {
    pub tag: Tag,
    pub value: &'a str,
    pub words: &'a [Word<'a>],
    pub side: Option<&'a str>,
    pub is_used: bool,
    /// It comes with the action's own word, as "tired" comes with "trudge", and gives way to what is said.
    pub is_implied: bool,
}

impl Span<'_> {
    fn place(&self) -> Range<usize> {
        self.words[0].place.start..self.words[self.words.len() - 1].place.end
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.place().start < other.place().end && other.place().start < self.place().end
    }

    fn takes_side(&self, vocabulary: &Vocabulary) -> bool {
        match self.tag {
            Tag::Action => vocabulary.actions.get(self.value).is_some_and(|it| it.sided),
            Tag::Arm => !vocabulary.takes_both_arms(self.value),
            Tag::Head => ["aside", "back"].contains(&self.value),
            Tag::Route => ["turn", "circle"].contains(&self.value),
            tag => tag == Tag::Hand,
        }
    }

    /// "Punch with the left hand" looks back, and "left punch" looks to the next word.
    fn gap_to(&self, side: &Self) -> (bool, usize) {
        match self.place().start.checked_sub(side.place().end) {
            Some(ahead) => (ahead > 1, ahead),
            None => (false, side.place().start.saturating_sub(self.place().end)),
        }
    }
}

pub(super) fn spans<'a>(words: &'a [Word<'a>], vocabulary: &Vocabulary) -> Vec<Span<'a>> {
    let mut spans = Vec::new();
    for tag in Tag::SLOTS {
        // A number belongs with the unit after it, even if the two were taken for different kinds of amount.
        let is_number = |word: &Word| is_numeral(&word.text);
        let is_unit_of =
            |a: &Word, b: &Word| tag == Tag::Amount && a.has(tag) && b.has(tag) && is_number(a) && !is_number(b);
        for words in words.chunk_by(|a, b| a.tag(tag) == b.tag(tag) || is_unit_of(a, b)) {
            spans.extend(words[0].tag(tag).map(|value| Span {
                tag,
                value,
                words,
                side: None,
                is_used: false,
                is_implied: !matches!(tag, Tag::Action | Tag::Amount) && words.iter().all(|it| it.has(Tag::Action)),
            }));
        }
    }
    let sides = Vec::from_iter((0..spans.len()).filter(|&at| spans[at].tag == Tag::Side));
    let takers = Vec::from_iter((0..spans.len()).filter(|&at| spans[at].takes_side(vocabulary)));
    let give = |spans: &mut [Span], side: usize, taker: usize| {
        spans[taker].side = Some(spans[side].value);
        spans[side].is_used = true;
    };
    // A side within a phrase is that phrase's, so those are settled first.
    for &side in &sides {
        for &taker in &takers {
            if spans[taker].overlaps(&spans[side]) && spans[taker].side.is_none_or(|it| it == "both") {
                give(&mut spans, side, taker);
            }
        }
    }
    for &side in &sides {
        let free = takers
            .iter()
            .filter(|&&taker| spans[taker].side.is_none() && !spans[side].is_used);
        if let Some(&nearest) = free.min_by_key(|&&taker| spans[taker].gap_to(&spans[side])) {
            give(&mut spans, side, nearest);
        }
    }
    spans
}
