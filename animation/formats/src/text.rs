//! Text as editors save it.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16, or failing those Latin-1, and leaves no line ending in a bare carriage return.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        Cow::Owned(String::from_utf16_lossy(
            &rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>(),
        ))
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [_, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => Cow::Owned(rest.iter().map(|&byte| char::from(byte)).collect()),
        },
    };
    let bare_returns = text
        .match_indices('\r')
        .any(|(at, _)| !text[at + 1..].starts_with('\n'));
    if bare_returns {
        Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        text
    }
}
