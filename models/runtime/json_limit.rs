//! The limit on the JSON that a model's files may hold.

/// Llama's tokenizer has about half as many.
const MAX_JSON_VALUES: usize = 2_000_000;

/// A parsed value takes up to a few hundred times the room of its text, so they are counted first.
pub(crate) fn check_json(text: &[u8]) -> Result<(), String> {
    match text
        .iter()
        .filter(|byte| matches!(byte, b',' | b':' | b'['))
        .nth(MAX_JSON_VALUES)
    {
        Some(_) => Err(format!("it is over the limit of {MAX_JSON_VALUES} keys and values")),
        None => Ok(()),
    }
}
