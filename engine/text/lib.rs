//! Bytes to text, for every file that people type or save.
//!
//! It is a crate of its own so that the animation libraries can share it with the engine and still know no graph.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// Western text wins where a few letters could as well be of another alphabet.
const WESTERN_DOMAIN: &[u8] = b"de";
const BLOCK_BYTES: usize = 512;

/// The text in whatever encoding `chardetng` finds, without its byte order mark. A damaged letter becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It is slow on the megabytes of digits in a take, which tell it nothing.
    for block in bytes.chunks(BLOCK_BYTES).filter(|block| !block.is_ascii()) {
        detector.feed(block, false);
    }
    let encoding = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
    encoding.decode(bytes).0
}

/// Whether the file begins with the mark of UTF-8 or UTF-16.
pub fn has_byte_order_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some()
}

/// The text with each line ending in a line feed alone.
pub fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text;
    }
    let mut pieces = text.split('\r');
    let mut plain = String::with_capacity(text.len());
    plain.extend(pieces.next());
    for piece in pieces {
        plain.push('\n');
        plain.push_str(piece.strip_prefix('\n').unwrap_or(piece));
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unicode_reads_the_same_with_any_byte_order_mark() {
        let text = "JOINT Hüfte 腰\n";
        let marked = format!("\u{feff}{text}");
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [
            text.into(),
            marked.clone().into(),
            wide(u16::to_le_bytes),
            wide(u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes), text);
        }
    }

    #[test]
    fn western_text_from_windows_reads_as_it_was_typed() {
        let words = "Hüfte Fuß Épaule tête muñeca pescoço mão Höft tå Øre café à_gauche città 90° señor Rücken";
        let misread: Vec<_> = words
            .split(' ')
            .map(|word| format!("ROOT {word}\n{{\n"))
            .map(|text| {
                (
                    decode(&Vec::from_iter(text.chars().map(|it| it as u8))).into_owned(),
                    text,
                )
            })
            .filter(|(found, typed)| found != typed)
            .collect();
        assert_eq!(misread, []);
    }

    #[test]
    fn a_letter_is_read_wherever_it_falls_in_a_long_file() {
        for before in BLOCK_BYTES - 4..=BLOCK_BYTES {
            let text = format!("{}腰{}é", " ".repeat(before), "0.5 ".repeat(1000));
            assert_eq!(decode(text.as_bytes()), text);
        }
    }

    #[test]
    fn every_line_end_becomes_one_line_feed() {
        assert_eq!(with_line_feeds("\ra\r\nb\r\r\nc\n\r".into()), "\na\nb\n\nc\n\n");
    }
}
