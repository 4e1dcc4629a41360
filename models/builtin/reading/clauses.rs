//! Gathers tagged words into one group for each step, in the order that the steps happen.

use std::collections::BTreeSet;

use super::vocabulary::{FreeArms, Kind, Tag, Vocabulary};
use super::words::Word;

/// What "then to the left" takes from the step before it.
const REPEATED: [Tag; 7] = [
    Tag::Action,
    Tag::Arm,
    Tag::Head,
    Tag::Hand,
    Tag::Pace,
    Tag::Stance,
    Tag::Manner,
];
/// Things that one hand holds while the other does something else.
const HELD: [&str; 5] = ["sword", "shield", "torch", "cup", "tray"];
/// A clause that opens so has no verb, and says how the next is done: "hands in pockets, walk away".
const BEARING: [&str; 3] = ["with", "hands", "arms"];
const OPPOSITES: [[&str; 2]; 2] = [["left", "right"], ["forward", "back"]];

#[derive(Default)]
pub(super) struct Group<'a> {
    links: BTreeSet<&'a str>,
    pub words: Vec<Word<'a>>,
}

impl<'a> Group<'a> {
    pub fn values(&self, tags: &[Tag]) -> Vec<&'a str> {
        let own = |word: &Word<'a>| Vec::from_iter(tags.iter().filter_map(|&tag| word.tag(tag)));
        self.words.iter().flat_map(own).collect()
    }

    pub fn has(&self, tags: &[Tag]) -> bool {
        !self.values(tags).is_empty()
    }

    pub fn has_body(&self) -> bool {
        self.has(&[Tag::Action]) || self.has(&Tag::GESTURES)
    }

    pub fn is_in_turn(&self) -> bool {
        self.is_linked_by(&["then", "after", "before"])
    }

    fn is_linked_by(&self, links: &[&str]) -> bool {
        links.iter().any(|link| self.links.contains(link))
    }

    /// As in "hop, moving forward".
    fn is_only_a_way(&self) -> bool {
        self.words[0].text.ends_with("ing") && self.words[0].tag(Tag::Action) == Some("go")
    }

    fn is_same_step(&self, clause: &Self, vocabulary: &Vocabulary) -> bool {
        const WAYS: [Tag; 2] = [Tag::Direction, Tag::Side];
        if !clause.has(&Tag::SLOTS) || !self.has(&Tag::SLOTS) {
            true
        } else if clause.is_in_turn() {
            false
        } else if clause.is_linked_by(&["while"]) || !self.has_body() || clause.is_only_a_way() {
            true
        } else if !clause.has_body() {
            let ways = [self.values(&WAYS), clause.values(&WAYS)].concat();
            !(clause.has(&WAYS) && OPPOSITES.iter().any(|pair| pair.iter().all(|way| ways.contains(way))))
        } else if clause.has(&[Tag::Action]) {
            let is_bearing = !self.has(&[Tag::Action]) && BEARING.contains(&&*self.words[0].text);
            is_bearing || self.values(&[Tag::Action]).iter().all(|&it| it == "stand") && !self.has(&Tag::GESTURES)
        } else {
            self.has_room_for_gesture(clause, vocabulary)
        }
    }

    /// "Walk and wave" is one step, but "turn and wave" and "walk to the door and wave" are two.
    fn has_room_for_gesture(&self, clause: &Self, vocabulary: &Vocabulary) -> bool {
        let has_arm = clause.has(&[Tag::Arm]);
        let actions = self.values(&[Tag::Action]);
        let mut facts = actions.iter().filter_map(|&name| vocabulary.actions.get(name));
        let is_busy =
            facts.any(|it| it.kind == Kind::Event || it.acrobatic || has_arm && it.free_arms == FreeArms::Neither);
        let has_goal =
            self.values(&[Tag::Role]).contains(&"object") || self.values(&[Tag::Amount]).contains(&"distance");
        if is_busy || has_goal && !actions.is_empty() || self.has(&[Tag::Head]) && clause.has(&[Tag::Head]) {
            return false;
        }
        if !has_arm || !self.has(&[Tag::Arm]) {
            return true;
        }
        let [arms, sides] = [Tag::Arm, Tag::Side].map(|tag| [self.values(&[tag]), clause.values(&[tag])].concat());
        !sides.contains(&"both")
            && !arms.iter().any(|arm| vocabulary.takes_both_arms(arm))
            && arms.iter().any(|&arm| arm != arms[0])
            && (!sides.is_empty() || arms.iter().any(|arm| HELD.contains(arm)))
    }

    fn absorb(&mut self, mut clause: Self) {
        if !self.has(&Tag::SLOTS) {
            self.links.extend(clause.links.iter().filter(|&&link| link != "and"));
        } else if clause.is_linked_by(&["while"]) && !self.is_linked_by(&["while"]) {
            // An unknown action beside the main one is worth only a warning.
            for word in clause
                .words
                .iter_mut()
                .filter(|word| word.tag(Tag::Action) == Some("unknown"))
            {
                word.tags = [(Tag::Role, "detail")].into();
            }
        }
        self.words.append(&mut clause.words);
    }

    fn repeated_for(&self, clause: &Self) -> Vec<Word<'a>> {
        let mut copies = self.words.clone();
        for copy in &mut copies {
            copy.tags
                .retain(|tag, _| REPEATED.contains(tag) && !clause.has(&[*tag]));
            copy.is_guess = false;
        }
        copies.retain(|copy| !copy.tags.is_empty());
        copies
    }
}

pub(super) fn groups<'a>(words: &[Word<'a>], vocabulary: &Vocabulary) -> Vec<Group<'a>> {
    let mut groups = Vec::<Group>::new();
    for mut clause in clauses(words) {
        match groups.last_mut() {
            Some(last) if last.is_same_step(&clause, vocabulary) => last.absorb(clause),
            Some(last) if !clause.has_body() => {
                clause.words.splice(0..0, last.repeated_for(&clause));
                groups.push(clause);
            }
            _ => groups.push(clause),
        }
    }
    in_order(groups)
}

/// Cuts at each link. Negated words are left out, which is all that they ask for.
fn clauses<'a>(words: &[Word<'a>]) -> Vec<Group<'a>> {
    let mut clauses = Vec::<Group>::new();
    let mut links = BTreeSet::new();
    for word in words {
        if let Some(link) = word.link() {
            links.insert(link);
        } else if !word.has(Tag::Negated) {
            match clauses.last_mut() {
                Some(last) if links.is_empty() && !word.has(Tag::Opens) => last.words.push(word.clone()),
                _ => {
                    links.extend(links.is_empty().then_some("then"));
                    clauses.push(Group {
                        links: std::mem::take(&mut links),
                        words: vec![word.clone()],
                    });
                }
            }
        }
    }
    clauses
}

/// "B after A" and "before B, A" both become A, B. Steps joined by "and" move together.
fn in_order(groups: Vec<Group>) -> Vec<Group> {
    let mut blocks = Vec::<Vec<Group>>::new();
    for group in groups {
        match blocks.last_mut() {
            Some(block) if !group.is_in_turn() => block.push(group),
            _ => blocks.push(vec![group]),
        }
    }
    let count = blocks.len();
    let mut ordered = Vec::new();
    let mut waiting = Vec::new();
    let mut place = 0;
    for (index, block) in blocks.into_iter().enumerate() {
        let is_leading = (index == 0 || block[0].is_linked_by(&["then", "and"])) && index + 1 < count;
        if is_leading && block[0].is_linked_by(&["before"]) {
            waiting.push(block);
            continue;
        }
        if is_leading || !block[0].is_linked_by(&["after"]) {
            place = ordered.len();
        }
        ordered.splice(place..place, [block].into_iter().chain(waiting.drain(..)));
    }
    ordered.into_iter().flatten().collect()
}
