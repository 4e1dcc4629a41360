//! What a joint's name says about it, in the conventions of the common rigs.

use super::Side;

/// Words of joints that steer a rig and carry no skin.
const MACHINERY: &[&str] = &[
    "ik", "fk", "ctrl", "control", "pole", "target", "effector", "mch", "org", "vis", "tweak", "socket", "slot",
];
/// Words of joints that only mark where a bone ends.
const TIPS: &[&str] = &["end", "nub", "site", "tip", "leaf", "top"];
/// Words of joints that carry something other than the body.
const HELD: &[&str] = &[
    "weapon", "wpn", "sword", "shield", "gun", "rifle", "pistol", "staff", "axe", "bow", "spear", "prop", "item",
    "slot", "socket", "attach", "handslot",
];
const LEFT: &[&str] = &[
    "l",
    "left",
    "lf",
    "lft",
    "左",
    "gauche",
    "links",
    "izq",
    "izquierdo",
    "izquierda",
];
const RIGHT: &[&str] = &[
    "r", "right", "rt", "rgt", "右", "droit", "droite", "rechts", "derecho", "derecha",
];
const FINGERS: [&[&str]; 5] = [
    &["thumb"],
    &["index", "pointer"],
    &["middle", "mid"],
    &["ring"],
    &["pinky", "pinkie", "little", "small"],
];

/// A joint's name without its namespace, split into lower-case words.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    words: Vec<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
        let mut words = vec![String::new()];
        for (at, &letter) in letters.iter().enumerate() {
            if !letter.is_alphabetic() || (at > 0 && starts_word(letters[at - 1], letter, letters.get(at + 1))) {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut().filter(|_| letter.is_alphabetic()) {
                word.extend(letter.to_lowercase());
            }
        }
        Self {
            words: words
                .into_iter()
                .filter(|word| !word.is_empty())
                .flat_map(split_side)
                .collect(),
        }
    }

    /// Whether one word, or two neighbours run together, is among `wanted`.
    pub fn has(&self, wanted: &[&str]) -> bool {
        let joined = |pair: &[String], word: &str| word.strip_prefix(&pair[0]) == Some(&pair[1]);
        wanted.iter().any(|word| {
            self.words.iter().any(|own| own == word) || self.words.windows(2).any(|pair| joined(pair, word))
        })
    }

    /// Whether the name ends in exactly these words.
    pub fn ends_with(&self, words: &[&str]) -> bool {
        self.words.len() >= words.len() && self.words[self.words.len() - words.len()..] == *words
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    pub fn side(&self) -> Option<Side> {
        match (self.has(LEFT), self.has(RIGHT)) {
            (true, false) => Some(Side::Left),
            (false, true) => Some(Side::Right),
            _ => None,
        }
    }

    /// Thumb 0 to little finger 4. The outermost wins, since some rigs call the little finger "RingPinky".
    pub fn finger(&self) -> Option<usize> {
        FINGERS.iter().rposition(|words| self.has(words))
    }

    pub fn is_machinery(&self) -> bool {
        self.has(MACHINERY)
    }

    /// Rigify marks the bones that carry skin.
    pub fn is_deform(&self) -> bool {
        self.words.first().is_some_and(|word| word == "def")
    }

    /// Unreal's `ik_hand_gun` only steers.
    pub fn is_held(&self) -> bool {
        self.has(HELD) && !self.has(&["ik"])
    }

    /// Whether it has every word of `other`, as a copy's name does.
    pub fn says_all_of(&self, other: &Self) -> bool {
        other.words.iter().all(|word| self.words.contains(word))
    }

    pub fn is_tip(&self) -> bool {
        self.has(TIPS)
    }

    pub fn is_twist(&self) -> bool {
        self.has(&["twist", "roll"])
    }

    /// How well the name fits each joint of an arm or a leg, from 0 (not at all) to 1.
    pub fn fit(&self, limb: Limb) -> [f32; 3] {
        let grade = |sure: &[&str], likely: &[&str]| match () {
            () if self.has(sure) => 1.0,
            () if self.has(likely) => 0.6,
            () => 0.0,
        };
        let fit = match limb {
            Limb::Arm => [
                grade(&["upperarm", "uparm", "shldr", "humerus"], &["arm", "shoulder"]),
                grade(&["forearm", "lowerarm", "lowarm", "elbow", "radius"], &["arm"]),
                grade(&["hand"], &["wrist"]),
            ],
            Limb::Leg => [
                grade(&["thigh", "upleg", "upperleg", "femur"], &["leg", "hip"]),
                grade(&["shin", "calf", "lowerleg", "lowleg", "knee", "tibia"], &["leg"]),
                grade(&["foot", "ankle"], &[]),
            ],
        };
        let is_other = self.is_tip() || self.finger().is_some() || self.has(&["finger", "toe", "forefoot"]);
        let is_helper = self.is_machinery() || self.is_twist() || self.is_held();
        if is_other || is_helper { [0.0; 3] } else { fit }
    }
}

pub(crate) fn is_held_name(name: &str) -> bool {
    Name::new(name).is_held()
}

/// The two kinds of limb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limb {
    Arm,
    Leg,
}

/// "leftArm" breaks before the A, and "LHip" before the H.
fn starts_word(previous: char, letter: char, next: Option<&char>) -> bool {
    let camel = letter.is_uppercase() && (previous.is_lowercase() || next.is_some_and(|next| next.is_lowercase()));
    camel || [previous, letter].iter().any(|letter| matches!(letter, '左' | '右'))
}

/// Parts the side from a word that has no capital to mark it, as in "lefthand" and "rfemur".
fn split_side(word: String) -> Vec<String> {
    const GLUED: &[&str] = &[
        "femur", "tibia", "foot", "toes", "humerus", "radius", "wrist", "hand", "thigh", "shin", "forearm",
    ];
    let parts = |side: &'static str| {
        let rest = word.strip_prefix(side).filter(|rest| !rest.is_empty())?;
        (side.len() > 1 || GLUED.contains(&rest)).then(|| vec![side.to_owned(), rest.to_owned()])
    };
    ["left", "right", "l", "r"]
        .into_iter()
        .find_map(parts)
        .unwrap_or_else(|| vec![word.clone()])
}
