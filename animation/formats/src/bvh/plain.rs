//! The quick way through the usual MOTION section, which has one row a line and nothing wrong with it.

use kinegraph_motion::Transform;
use rayon::prelude::*;

use super::cursor::parse_number;
use super::hierarchy::Hierarchy;

/// Fills every pose from its line. Returns `false` for any other text, which the careful reader then explains.
pub(super) fn read_rows(text: &str, hierarchy: &Hierarchy, locals: &mut [Transform]) -> bool {
    let rest = hierarchy.skeleton.rest_local();
    let frames = locals.len() / rest.len();
    let lines: Vec<&str> = text
        .split('\n')
        .filter(|line| !line.trim_ascii().is_empty())
        .take(frames + 1)
        .collect();
    let read = |(line, pose): (&&str, &mut [Transform])| {
        let mut line = line.as_bytes();
        pose.copy_from_slice(&rest);
        let is_whole = hierarchy.columns.iter().all(|&(joint, channel)| {
            take_number(&mut line).is_some_and(|value| channel.apply(value, &mut pose[joint]))
        });
        is_whole && line.trim_ascii().is_empty()
    };
    lines.len() == frames && lines.par_iter().zip(locals.par_chunks_mut(rest.len())).all(read)
}

/// The number of words, at the speed of memory.
pub(super) fn count_words(text: &str) -> usize {
    let Some((first, later)) = text.as_bytes().split_first() else {
        return 0;
    };
    let starts = |(before, bytes): (&[u8], &[u8])| {
        let starts = before
            .iter()
            .zip(bytes)
            .map(|(&before, &byte)| u8::from(before <= b' ') & u8::from(byte > b' '));
        usize::from(starts.sum::<u8>())
    };
    usize::from(*first > b' ')
        + text
            .as_bytes()
            .chunks(256)
            .zip(later.chunks(256))
            .map(starts)
            .sum::<usize>()
}

/// Takes the next word, and gives what [`parse_number`] would in single precision.
#[inline]
fn take_number(line: &mut &[u8]) -> Option<f32> {
    const TENS: [f64; 40] = {
        let mut tens = [1.0; 40];
        let mut at = 1;
        while at < tens.len() {
            (tens[at], at) = (tens[at - 1] * 10.0, at + 1);
        }
        tens
    };
    let text = line.trim_ascii_start();
    let is_negative = *text.first()? == b'-';
    let mut at = usize::from(is_negative);
    let mut whole = 0_u64;
    let mut digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ 0..10) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')) {
            whole = whole.wrapping_mul(10).wrapping_add(digit.into());
            *at += 1;
        }
        *at - start
    };
    let before_point = digits(&mut at);
    at += usize::from(text.get(at) == Some(&b'.'));
    let decimals = digits(&mut at);
    let mut places = Some(decimals);
    // Exporters write the noise around zero as `-2.03217e-16`.
    if let [b'e' | b'E', b'-', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] = text[at..] {
        places = Some(decimals + usize::from(10 * (tens - b'0') + (ones - b'0'))).filter(|&it| it < TENS.len());
        at += 4;
    }
    let is_plain = (1..16).contains(&(before_point + decimals)) && text.get(at).is_none_or(u8::is_ascii_whitespace);
    if let Some(places) = places.filter(|_| is_plain) {
        *line = &text[at..];
        return Some((whole as f64 / TENS[places] * if is_negative { -1.0 } else { 1.0 }) as f32);
    }
    let word;
    (word, *line) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    parse_number(str::from_utf8(word).ok()?).map(|number| number as f32)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn any_words_are_counted_and_read_as_the_careful_reader_would() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let alphabet = b"0123456789012345678901234567890123456789..--+ee, \t\r";
        let text: String = (0..100_000)
            .map(|_| char::from(alphabet[random.random_range(0..alphabet.len())]))
            .collect();
        assert_eq!(count_words(&text), text.split_whitespace().count());
        let mut line = text.as_bytes();
        for word in text.split_whitespace() {
            let expected = parse_number(word).map(|number| (number as f32).to_bits());
            assert_eq!(take_number(&mut line).map(f32::to_bits), expected, "{word}");
        }
        assert_eq!(take_number(&mut line), None);
    }
}
