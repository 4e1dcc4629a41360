//! What `reader.json` holds. `models/train/reader/labels.py` writes it.

use std::collections::BTreeMap;

use serde::Deserialize;

/// What a word can say. It has at most one value of each.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tag {
    /// A link between clauses, or the subject, the object or a detail.
    Role,
    /// It begins a step, with no link before it.
    Opens,
    Negated,
    /// A gait begins at rest.
    Phase,
    Action,
    Arm,
    Head,
    Hand,
    Side,
    Pace,
    Direction,
    Stance,
    Manner,
    Aim,
    Route,
    Amount,
}

impl Tag {
    /// The tags that fill a step.
    pub const SLOTS: [Self; 12] = [
        Self::Action,
        Self::Arm,
        Self::Head,
        Self::Hand,
        Self::Side,
        Self::Pace,
        Self::Direction,
        Self::Stance,
        Self::Manner,
        Self::Aim,
        Self::Route,
        Self::Amount,
    ];
    pub const GESTURES: [Self; 3] = [Self::Arm, Self::Head, Self::Hand];
}

#[derive(Deserialize)]
pub(super) struct TagValues {
    pub name: Tag,
    /// The first stands for none.
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(in crate::builtin) enum Kind {
    Gait,
    Ongoing,
    /// It is over, and leaves the body standing.
    Event,
    /// It stays where it ends.
    Pose,
}

/// Which arms can do something else meanwhile.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum FreeArms {
    Both,
    Other,
    Neither,
}

/// What an action combines with.
#[derive(Deserialize)]
pub(in crate::builtin) struct Facts {
    pub kind: Kind,
    /// The first is what it does unasked.
    pub directions: Vec<String>,
    pub(super) sided: bool,
    pub stances: Vec<String>,
    pub(super) aims: Vec<String>,
    pub(super) free_arms: FreeArms,
    /// It takes no manner and no pace, and the head is not free.
    pub(super) acrobatic: bool,
    /// Values that it has without being asked: a sweep kick is low.
    pub(super) implied: Vec<String>,
    pub(super) travels: bool,
}

#[derive(Deserialize)]
pub(in crate::builtin) struct Vocabulary {
    /// In the order of the network's output.
    pub(super) tags: Vec<TagValues>,
    pub actions: BTreeMap<String, Facts>,
    /// Gestures that take both arms.
    pub(super) both_arms: Vec<String>,
    /// Gestures that a step's aim turns.
    pub(super) aimed_arms: Vec<String>,
    /// Prompts that a refusal can offer, in the order of the rest of the output.
    pub(super) offers: Vec<String>,
    /// The forms of each word that the network has a row for.
    pub(super) lexicon: Vec<String>,
    /// Words that may go without a tag and without a warning, such as "the".
    pub(super) fillers: String,
    /// The actions that a word can name with no other word but fillers.
    pub(super) names: BTreeMap<String, Vec<String>>,
    /// The slot and the value of a word that stands just before an action's name.
    pub(super) adjectives: BTreeMap<String, (Tag, String)>,
}

impl Vocabulary {
    /// Whether the rules can rely on it.
    pub fn is_sound(&self) -> bool {
        let has_tag = |tag: &Tag| self.tags.iter().any(|it| it.name == *tag);
        let actions = self.tags.iter().filter(|it| it.name == Tag::Action);
        let mut named = actions.flat_map(|it| it.values.iter().skip(1)).map(String::as_str);
        Tag::SLOTS.iter().all(has_tag)
            && self.tags.iter().all(|tag| tag.values.len() > 1)
            && named.all(|name| self.actions.contains_key(name) || ["go", "stand", "unknown"].contains(&name))
            && super::draft::derived_actions().all(|name| self.actions.contains_key(name))
    }

    pub(super) fn takes_both_arms(&self, gesture: &str) -> bool {
        has(&self.both_arms, gesture)
    }

    pub(super) fn is_gait(&self, action: &str) -> bool {
        self.actions.get(action).is_some_and(|it| it.kind == Kind::Gait)
    }
}

pub(super) fn has(values: &[String], value: &str) -> bool {
    values.iter().any(|it| it == value)
}
