//! Puts a prompt in the form that the model was trained on.

use sha2::{Digest, Sha256};

use crate::hub::hexadecimal;

/// Capitalised sentences that end in a mark. An empty result means no text at all.
pub fn sanitise(prompt: &str) -> String {
    let spaced = prompt.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some((last, _)) = spaced.char_indices().next_back() else {
        return spaced;
    };
    let from = spaced.find(char::is_alphanumeric).unwrap_or(last);
    let mut letters = spaced[from..].chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let mut text: String = first.chain(letters.as_str().to_lowercase().chars()).collect();
    let is_noise = |letter: char| !letter.is_alphanumeric() && !".!?\"])'".contains(letter);
    text.truncate(
        text.trim_end_matches(is_noise)
            .len()
            .max(text.chars().next().map_or(0, char::len_utf8)),
    );
    if !text.ends_with(['.', '!', '?']) {
        text.push('.');
    }
    for mark in ['.', '!', '?'] {
        let sentences: Vec<String> = text.split(mark).map(|sentence| capitalised(sentence.trim())).collect();
        text = sentences.join(&format!("{mark} ")).trim().into();
    }
    text
}

fn capitalised(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// The name that a sanitised prompt's embedding is saved under: its first words, and a hash of the whole.
pub fn embedding_file_name(sanitised: &str) -> String {
    let words = sanitised
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let words: String = words.flat_map(|word| word.chars().chain(['-'])).take(40).collect();
    let hash = hexadecimal(&Sha256::digest(sanitised)[..8]);
    format!(
        "{}.npy",
        format!("{}-{hash}", words.trim_end_matches('-').to_lowercase()).trim_start_matches('-')
    )
}
