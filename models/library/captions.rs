//! Captions from names, and the captions that answer a prompt.

/// Words of names that say nothing of the motion.
const NOISE: [&str; 14] = [
    "anim",
    "animation",
    "armature",
    "mixamo",
    "com",
    "take",
    "clip",
    "mocap",
    "rm",
    "rig",
    "as",
    "ip",
    "motion",
    "fwd",
];
/// Words of prompts that need no caption: small words, and those of amounts.
const SMALL: [&str; 38] = [
    "a",
    "an",
    "the",
    "and",
    "then",
    "to",
    "at",
    "for",
    "of",
    "like",
    "is",
    "he",
    "she",
    "they",
    "it",
    "person",
    "character",
    "someone",
    "do",
    "does",
    "forward",
    "forwards",
    "ahead",
    "along",
    "m",
    "s",
    "h",
    "km",
    "mph",
    "cm",
    "metre",
    "meter",
    "metres",
    "meters",
    "per",
    "second",
    "seconds",
    "degrees",
];
const NEGATING: [&str; 5] = ["not", "don", "dont", "never", "without"];
const CARRYING_ON: [&str; 4] = ["keep", "continu", "carry", "on"];

fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (last, next) in [' '].into_iter().chain(text.chars()).zip(text.chars()) {
        spaced.extend((last.is_lowercase() && next.is_uppercase()).then_some(' '));
        spaced.extend(next.to_lowercase());
    }
    spaced
        .split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// What a take or a file of this name shows: `Zombie_Walk_02` is "zombie walk". Empty if the name says nothing.
pub fn caption_of(name: &str) -> String {
    let mut words = words(name.rsplit('|').next().unwrap_or(name));
    words.retain(|word| !NOISE.contains(&word.as_str()) && word.chars().count() > 1);
    words.join(" ")
}

/// The same for `dance`, `dances` and `dancing`, and for `run` and `running`.
fn stem(word: &str) -> String {
    let cut = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|it| it.len() > 1));
    let mut letters: Vec<char> = cut.unwrap_or(word).chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

fn meaningful(text: &str) -> Vec<String> {
    let mut words = words(text);
    words.retain(|word| !SMALL.contains(&word.as_str()) && word != "loop" && word != "cycle");
    words
}

/// Its words but for those that it forbids. A clause that only forbids asks for an idle.
fn affirmed(prompt: &str) -> Vec<String> {
    let of_clause = |clause: &str| {
        let mut words = meaningful(clause);
        match words.iter().position(|word| NEGATING.contains(&word.as_str())) {
            Some(0) => vec!["idle".into()],
            Some(at) => words.drain(..at).collect(),
            None => words,
        }
    };
    let clauses = prompt.split([',', ';']).flat_map(|it| it.split(" then "));
    clauses.flat_map(of_clause).collect()
}

/// A caption that shares the prompt's first word, and the prompt's words that keep it from answering.
pub(super) fn near_miss<'a>(prompt: &str, captions: &[&'a str]) -> Option<(&'a str, Vec<String>)> {
    let asked = affirmed(prompt);
    let lacking = |caption: &'a str| {
        let own = Vec::from_iter(meaningful(caption).iter().map(|word| stem(word)));
        let lacking = asked.iter().filter(|word| !own.contains(&stem(word)));
        own.contains(&stem(asked.first()?))
            .then(|| (caption, Vec::from_iter(lacking.cloned())))
    };
    captions.iter().copied().filter_map(lacking).min_by_key(|it| it.1.len())
}

/// The best captions for a prompt, and its words that they lack. A caption answers if it has all of the prompt's words, or
/// the prompt has all of its.
pub(super) fn matches(prompt: &str, captions: &[&str]) -> (Vec<usize>, Vec<String>) {
    let mut asked = affirmed(prompt);
    let stems = |words: &[String]| Vec::from_iter(words.iter().map(|word| stem(word)));
    let wanted = stems(&asked);
    let misfit = |caption: &str| {
        let own = stems(&meaningful(caption));
        let lacking = wanted.iter().filter(|it| !own.contains(it)).count();
        let spare = own.iter().filter(|it| !wanted.contains(it)).count();
        (lacking < wanted.len() && (lacking == 0 || spare == 0)).then_some((lacking, spare))
    };
    let misfits: Vec<_> = captions.iter().map(|caption| misfit(caption)).collect();
    let best = misfits.iter().flatten().min();
    let found: Vec<usize> = (0..captions.len())
        .filter(|&at| best.is_some() && misfits[at].as_ref() == best)
        .collect();
    let known = found
        .first()
        .map(|&at| stems(&meaningful(captions[at])))
        .unwrap_or_default();
    asked.retain(|word| !known.contains(&stem(word)));
    (found, asked)
}

/// The stem of what a prompt such as "keep walking" says to go on with. Empty for a plain "carry on".
pub(super) fn carried_on(prompt: &str) -> Option<String> {
    let is_carrying_on = |word: &String| CARRYING_ON.iter().any(|it| stem(it) == stem(word));
    let (marks, mut others): (Vec<String>, Vec<String>) = meaningful(prompt).into_iter().partition(is_carrying_on);
    let is_meant = marks.len() > 1
        || marks
            .iter()
            .any(|it| it.starts_with("keep") || it.starts_with("continu"));
    (is_meant && others.len() < 2).then(|| stem(&others.pop().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_finds_the_nearest_captions() {
        let names = [
            "Zombie_Walk_02",
            "Armature|WalkLoop",
            "Running_A",
            "Running_B",
            "Sword_Attack",
            "mixamo.com",
        ];
        let captions = names.map(caption_of);
        assert_eq!([&captions[0], &captions[5]], ["zombie walk", ""]);
        let found = |prompt: &str| matches(prompt, &captions.each_ref().map(String::as_str));
        assert_eq!(found("walks forward 3 metres"), (vec![1], vec![]));
        assert_eq!(found("a zombie walking").0, [0]);
        assert_eq!(found("run quickly"), (vec![2, 3], vec!["quickly".into()]));
        assert_eq!(found("walk without running"), (vec![1], vec![]));
        assert!(found("don't run").0.is_empty());
        assert!(found("sword dance").0.is_empty() && found("the").0.is_empty());
        assert_eq!(
            ["keep walking", "carry on", "carry a box"].map(carried_on),
            [Some("walk".into()), Some(String::new()), None]
        );
    }
}
