//! The places at which a prompt might be cut into two actions.

const JOINERS: &str = ", ; . and then into to before followed ending while whilst";
/// These only join two actions after one of the others.
const TRAILERS: &str = "by in finally next";
/// A comma after more words than this is seldom a list of actions.
const LISTED_WORDS: usize = 5;

/// How two clauses are joined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Joint {
    Then,
    And,
    While,
    /// "Spin into an overhead strike."
    Into,
}

/// What comes before each cut, how it is joined, and what comes after.
pub(super) fn cuts(prompt: &str) -> Vec<(String, Joint, String)> {
    let mut words = Vec::new();
    for word in prompt.split_whitespace() {
        let bare = word.trim_end_matches([',', ';', '.']);
        words.extend([bare, &word[bare.len()..]].into_iter().filter(|part| !part.is_empty()));
    }
    let sentence = |words: &[&str]| words.join(" ").replace(" ,", ",").replace(" .", ".");
    let cut = |start: usize| {
        let is_joining = |word: &&&str| is_in(word, JOINERS) || is_in(word, TRAILERS);
        let end = start + words[start..].iter().take_while(is_joining).count();
        let first = &words[..start];
        let second = words.get(end..).filter(|rest| !rest.is_empty())?;
        Some((
            sentence(first),
            joint(first, &words[start..end], second)?,
            sentence(second),
        ))
    };
    (1..words.len())
        .filter(|&at| is_in(words[at], JOINERS) && !is_in(words[at - 1], JOINERS))
        .filter_map(cut)
        .collect()
}

fn joint(first: &[&str], joiner: &[&str], second: &[&str]) -> Option<Joint> {
    let has = |list: &str| joiner.iter().any(|word| is_in(word, list));
    // "Swing", "sing" and "spring" are no participles.
    let is_participle = |word: &&str| {
        word.to_lowercase()
            .strip_suffix("ing")
            .is_some_and(|stem| stem.contains(['a', 'e', 'i', 'o', 'u', 'y']))
    };
    let opens_with_participle = first.iter().any(is_participle);
    if has("then ; . before followed ending finally next") {
        Some(Joint::Then)
    } else if has("while whilst") || has("and ,") && is_participle(&second[0]) && !opens_with_participle {
        Some(Joint::While)
    } else if has("and")
        || has(",") && first.len() <= LISTED_WORDS && opens_with_participle == is_participle(&second[0])
    {
        Some(Joint::And)
    } else {
        (has("into to") && is_in(second[0], "a an")).then_some(Joint::Into)
    }
}

pub(super) fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(prompt: &str) -> Vec<String> {
        cuts(prompt)
            .into_iter()
            .map(|(first, joint, second)| format!("{first} <{joint:?}> {second}"))
            .collect()
    }

    #[test]
    fn a_prompt_is_cut_at_each_run_of_joiners() {
        assert_eq!(
            found("Walk 1,5 m to a chair, and THEN sit by it."),
            [
                "Walk 1,5 m <Into> a chair, and THEN sit by it.",
                "Walk 1,5 m to a chair <Then> sit by it."
            ]
        );
        assert_eq!(found("march, waving a flag"), ["march <While> waving a flag"]);
        assert_eq!(found("duck, swing a sword"), ["duck <And> swing a sword"]);
    }

    #[test]
    fn asides_and_loose_ends_are_no_cuts() {
        for prompt in [
            "and then",
            ", jump ;",
            "Facing front, she steps to her left",
            "turn to see",
            "",
        ] {
            assert_eq!(found(prompt), [""; 0]);
        }
    }
}
