use encoding_rs::WINDOWS_1252;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn parse(bytes: &[u8]) -> Result<Table, String> {
    Table::parse(bytes, &|heading| ["a.x", "a.y"].contains(&heading))
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    let table = parse(b"sep=;\r\nTitle;\r\n\r\na.x;a.y\r\n\"two\r\nlines\";1\r\n\r\n;\r\n\r\nlast;2").unwrap();
    assert_eq!(table.header.number, 3);
    assert_eq!(Vec::from_iter(table.rows.iter().map(|row| row.number)), [4, 8]);
    assert_eq!([0, 25, 26, 701, 702].map(letters), ["A", "Z", "AA", "ZZ", "AAA"]);
}

#[test]
fn a_quote_that_would_swallow_rows_is_refused() {
    assert!(
        parse(b"a.x,a.y\n1,2\n3,\"4\n5,6\n")
            .unwrap_err()
            .starts_with("row 3, column B: a quote")
    );
}

#[test]
fn the_limits_are_exact() {
    let rows = |count| parse(format!("a.x\n{}", "1\n".repeat(count)).as_bytes());
    assert_eq!(rows(MAX_ROWS).unwrap().rows.len(), MAX_ROWS);
    assert_eq!(rows(MAX_ROWS + 1).unwrap_err(), too_large());
    assert_eq!(parse(&vec![b'\n'; MAX_BYTES + 1]).unwrap_err(), too_large());
}

#[test]
fn any_text_comes_back_in_any_dialect() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let mut text = || {
            let length = random.random_range(0..6);
            let middle = (0..length).map(|_| *[",", ";", "\t", "\"", "\n", "é", "|", " "].choose(&mut random).unwrap());
            format!("<{}>", String::from_iter(middle))
        };
        let rows = [["a.x".into(), "a.y".into()], [text(), text()], [text(), text()]];
        let mut writer = csv::WriterBuilder::new();
        writer
            .delimiter(*b",;\t|".choose(&mut random).unwrap())
            .terminator(csv::Terminator::CRLF);
        let mut writer = writer.from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let saved = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let bytes = match random.random_range(0..4) {
            0 => format!("\u{feff}{saved}").into_bytes(),
            1 => format!("\u{feff}{saved}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            2 => WINDOWS_1252.encode(&saved).0.into_owned(),
            _ => saved.into_bytes(),
        };
        let read = parse(&bytes)
            .unwrap()
            .rows
            .into_iter()
            .flat_map(|row| row.cells)
            .map(|(_, cell)| cell);
        assert_eq!(Vec::from_iter(read), rows[1..].concat());
    }
}

#[test]
fn no_cut_or_changed_byte_panics_or_disorders_rows() {
    let text = "\u{feff}sep=;\r\nShots\r\na.x;a.y;;\r\n\"é; \"\"b\"\"\r\nc\";1,5;;\r\n\r\n;;;\r\nd;[0; 1]\r\n";
    let samples = [
        text.into(),
        text[10..].into(),
        Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes)),
    ];
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for sample in samples {
        assert_eq!(parse(&sample).unwrap().rows.len(), 2);
        let changed = (0..500).map(|_| {
            let mut bytes = sample.clone();
            for _ in 0..random.random_range(1..4) {
                let choices = [random.random(), b'"', b'\n', b';'];
                bytes[random.random_range(0..sample.len())] = *choices.choose(&mut random).unwrap();
            }
            bytes
        });
        for bytes in (0..sample.len()).map(|length| sample[..length].to_vec()).chain(changed) {
            let Ok(table) = parse(&bytes) else { continue };
            let rows = || [&table.header].into_iter().chain(&table.rows);
            assert!(
                rows().is_sorted_by(|above, below| above.number < below.number),
                "{bytes:?}"
            );
            assert!(
                rows().all(|row| row.cells.last().is_some_and(|(index, _)| *index < row.width)),
                "{bytes:?}"
            );
        }
    }
}
