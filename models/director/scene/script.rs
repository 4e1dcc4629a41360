//! Which parts of a prompt are about props, and what each asks of which.

use kinegraph_motion::guide::Prop;

/// What a clause asks of a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    GoTo,
    GoPast,
    Sit,
    Lie,
    Lean,
    Up,
    Down,
    Over,
    Vault,
    Cover,
    Peek,
    Take,
    Put,
}

/// The first row that has a word of the clause decides. A word may be inflected.
const USES: [(Use, &[&str]); 14] = [
    (Use::Peek, &["peek", "peep", "peer"]),
    (Use::Cover, &["cover", "hide", "hiding", "shelter", "behind"]),
    (Use::Sit, &["sit", "sat", "seat", "perch"]),
    (Use::Lie, &["lie", "lying", "sleep", "recline"]),
    (Use::Lean, &["lean", "rest", "touch"]),
    (Use::Vault, &["vault", "hurdle"]),
    (
        Use::Put,
        &["put", "place", "set", "drop", "holster", "sheathe", "stow", "return"],
    ),
    (
        Use::Take,
        &[
            "pick",
            "grab",
            "take",
            "lift",
            "fetch",
            "draw",
            "unholster",
            "unsheathe",
        ],
    ),
    (Use::Over, &["over"]),
    (Use::GoTo, &["to", "toward", "approach"]),
    (Use::Down, &["down", "descend", "off", "downstairs"]),
    (
        Use::Up,
        &[
            "up", "onto", "climb", "ascend", "mount", "scale", "mantle", "upstairs", "on",
        ],
    ),
    (Use::GoPast, &["past", "around", "round", "circle"]),
    (Use::Lie, &["lay"]),
];
const ENDINGS: [&str; 8] = ["", "s", "es", "d", "ed", "ing", "ting", "bing"];
const CONJUNCTIONS: [&str; 3] = ["and", "then", "finally"];
/// These verbs go somewhere without saying how.
const GOING: [&str; 8] = ["go", "head", "move", "get", "come", "make", "carry", "approach"];
const FILLERS: [&str; 12] = [
    "the", "a", "an", "it", "up", "over", "back", "on", "his", "her", "their", "of",
];

/// One clause, or several that use no prop.
#[derive(Debug, PartialEq)]
pub(super) struct Line {
    /// As the model is to read it.
    pub text: String,
    pub uses: Option<Use>,
    /// Indices of the props that it names, in order. Props with the same name are together.
    pub named: Vec<Vec<usize>>,
    /// How to get there, if the prompt says.
    pub gait: Option<String>,
    pub words: Vec<String>,
}

impl Line {
    pub fn plain(text: &str) -> Self {
        Self {
            text: text.into(),
            uses: None,
            named: Vec::new(),
            gait: None,
            words: words(text),
        }
    }

    pub fn rises(&self) -> bool {
        self.says(&["rise"]) || self.says(&["stand", "get"]) && self.says(&["up"])
    }

    pub fn says(&self, stems: &[&str]) -> bool {
        self.words.iter().any(|word| is_any(word, stems))
    }
}

fn is_any(word: &str, stems: &[&str]) -> bool {
    let is_form = |stem: &&str| {
        let ends = |stem: &str| word.strip_prefix(stem).is_some_and(|ending| ENDINGS.contains(&ending));
        // "to" and "on" are no verbs, and "toes" and "ones" no forms of them.
        word == *stem
            || stem.len() > 2
                && (ends(stem) || word.strip_suffix("ing") == stem.strip_suffix('e') && word.ends_with("ing"))
    };
    stems.iter().any(is_form)
}

fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (last, next) in [' '].into_iter().chain(text.chars()).zip(text.chars()) {
        spaced.extend(
            (last.is_lowercase() && next.is_uppercase() || last.is_alphabetic() && next.is_numeric()).then_some(' '),
        );
        spaced.extend(next.to_lowercase());
    }
    spaced
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// The props that some words name, and which of the words do.
fn named(said: &[String], props: &[&Prop]) -> (Vec<Vec<usize>>, Vec<bool>) {
    let is_same = |a: &str, b: &str| a == b || a.len() > 2 && a.trim_end_matches('s') == b.trim_end_matches('s');
    let names: Vec<Vec<String>> = props.iter().map(|prop| words(&prop.name)).collect();
    let matched = |name: &[String]| {
        name.iter()
            .filter(|own| *own != "a" && said.iter().any(|word| is_same(word, own)))
            .count()
    };
    let mut found: Vec<Vec<usize>> = Vec::new();
    let mut is_name = vec![false; said.len()];
    // The first word is the verb, even if a prop is called "step" or "holster".
    for (at, word) in said
        .iter()
        .enumerate()
        .skip(1)
        .filter(|(_, word)| !FILLERS.contains(&word.as_str()))
    {
        let has_it =
            |&prop: &usize| word.contains(char::is_alphabetic) && names[prop].iter().any(|own| is_same(word, own));
        let mut props: Vec<usize> = (0..names.len()).filter(has_it).collect();
        let most = props.iter().map(|&prop| matched(&names[prop])).max();
        props.retain(|&prop| Some(matched(&names[prop])) == most);
        is_name[at] = !props.is_empty();
        if is_name[at] && !found.contains(&props) {
            found.push(props);
        }
    }
    (found, is_name)
}

/// Each clause of a prompt, after the words that join it to the one before.
pub(crate) fn clauses(prompt: &str) -> Vec<(String, String)> {
    let mut clauses = vec![(String::new(), String::new())];
    for word in prompt.split_whitespace() {
        let is_joint = CONJUNCTIONS.contains(&&*word.to_lowercase());
        let last = clauses.len() - 1;
        if is_joint && !clauses[last].1.is_empty() {
            clauses.push(Default::default());
        }
        if let Some((joint, clause)) = clauses.last_mut() {
            *(if is_joint { joint } else { clause }) += &format!("{word} ");
        }
        if word.ends_with([',', ';', '.']) {
            clauses.push(Default::default());
        }
    }
    clauses.retain(|(_, clause)| !clause.is_empty());
    clauses
}

/// `action_of` gives the model's own words for what a clause does, which may be ones that mean a use. A clause that
/// `is_own` is answered by a library, and stays a line to itself.
pub(super) fn script(
    prompt: &str,
    props: &[&Prop],
    action_of: impl Fn(&str) -> String,
    is_own: impl Fn(&str) -> bool,
) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (joint, text) in clauses(prompt) {
        let said = words(&text);
        let (named, is_name) = named(&said, props);
        let verbs: Vec<String> = said
            .iter()
            .zip(is_name)
            .filter(|(_, is_name)| !is_name)
            .map(|it| it.0.clone())
            .collect();
        let use_in = |verbs: &[String]| {
            USES.iter()
                .find(|(_, stems)| verbs.iter().any(|it| is_any(it, stems)))
                .map(|it| it.0)
        };
        let mut line = Line {
            text,
            uses: use_in(&verbs),
            named,
            gait: None,
            words: verbs,
        };
        if line.uses == Some(Use::Over) && line.words.windows(2).any(|pair| pair == ["over", "to"]) {
            line.uses = Some(Use::GoTo);
        }
        if !line.named.is_empty() && matches!(line.uses, None | Some(Use::Up | Use::Down)) {
            let meant = use_in(&words(&action_of(&line.text)))
                .filter(|it| matches!(it, Use::Sit | Use::Lie | Use::Lean | Use::Take | Use::Put));
            line.uses = meant.or(line.uses);
        }
        let is_implied = match line.uses {
            Some(Use::Sit | Use::Lie) => !line.says(&["floor", "ground", "cross", "up"]),
            Some(Use::Vault | Use::Peek) => true,
            Some(Use::Cover) => line.says(&["take", "hide", "behind"]) && !line.says(&["hand", "head", "back"]),
            Some(Use::Take) => line.says(&["it", "pick", "draw"]),
            Some(Use::Put) => line.says(&["it", "down", "holster", "sheathe"]),
            Some(Use::Down) => {
                line.says(&[
                    "it",
                    "stair",
                    "downstairs",
                    "jump",
                    "hop",
                    "step",
                    "climb",
                    "walk",
                    "go",
                    "descend",
                    "come",
                ]) && !line.says(&["up"])
            }
            Some(_) => line.says(&["it", "stair", "upstairs", "ladder"]),
            None => false,
        };
        line.uses = line
            .uses
            .filter(|_| is_implied && !props.is_empty() || !line.named.is_empty());
        if matches!(line.uses, Some(Use::GoTo | Use::GoPast)) {
            let is_how = |word: &&String| !is_any(word, &["to", "toward", "past", "around", "round", "circle"]);
            let how = line
                .words
                .iter()
                .take_while(is_how)
                .filter(|it| !FILLERS.contains(&it.as_str()));
            let how: Vec<&str> = how
                .map(|word| if is_any(word, &GOING) { "walk" } else { word })
                .collect();
            line.gait = Some(how.join(" ")).filter(|it| !it.is_empty());
        }
        match lines.last_mut() {
            Some(last)
                if last.uses.is_none()
                    && line.uses.is_none()
                    && !line.rises()
                    && !is_own(&last.text)
                    && !is_own(&line.text) =>
            {
                last.text += &format!("{joint}{}", line.text)
            }
            // Going to a prop is the start of using it.
            Some(last)
                if last.uses == Some(Use::GoTo)
                    && line.uses.is_some()
                    && line.gait.is_none()
                    && (line.named.is_empty() && line.uses != Some(Use::Put)
                        || line.named.first() == last.named.last()) =>
            {
                let named = if line.named.is_empty() {
                    last.named.split_off(last.named.len().saturating_sub(1))
                } else {
                    line.named.clone()
                };
                *last = Line {
                    named,
                    gait: last.gait.take(),
                    ..line
                };
            }
            _ => lines.push(line),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_are_matched_with_props_and_uses() {
        let props = ["chair_A", "table_small", "Stairs01", "box", "pistol"].map(|name| Prop {
            name: name.into(),
            ..Prop::default()
        });
        let read = |prompt: &str| {
            let lines = script(prompt, &props.each_ref(), |_| String::new(), |_| false);
            Vec::from_iter(lines.into_iter().map(|it| (it.uses, it.named.concat(), it.gait)))
        };
        assert_eq!(
            read("Run over to the chair and sit down."),
            [(Some(Use::Sit), vec![0], Some("run".into()))]
        );
        assert_eq!(
            read("she is walking down the stairs"),
            [(Some(Use::Down), vec![2], None)]
        );
        assert_eq!(
            read("wave and nod, then step onto the box"),
            [(None, vec![], None), (Some(Use::Up), vec![3], None)]
        );
        assert_eq!(
            read("put the box down on the table"),
            [(Some(Use::Put), vec![3, 1], None)]
        );
        assert_eq!(read("draws the pistol"), [(Some(Use::Take), vec![4], None)]);
        assert_eq!(read("look down, then jump up"), [(None, vec![], None)]);
        assert_eq!(read("sit on the floor with hands on hips"), [(None, vec![], None)]);
    }
}
