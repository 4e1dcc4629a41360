use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use toml_edit::Document;

use super::super::diagnostic::Faults;
use super::{Source, read};

const GRAPH: &str = r#"# A shot
format = 1
[nodes]
a = { type = "Text", text = 'x\y', n = -1_0 }
"b ü" = { type = "Join", parts = ["a", "a.text"] } # two

[nodes.b]
type = "Path"
points = [
    [0, 1.5e1], # first
    [0x1f, +2.25],
]
[ nodes . 'c' ]
text = """say "é\u00e9"\n"""
a = true
"#;

const PIECES: [&str; 28] = [
    "[",
    "]",
    "{",
    "}",
    "=",
    ",",
    ".",
    "\"",
    "'",
    "#",
    "\n",
    " ",
    "\\",
    "a",
    "b",
    "1",
    "e",
    "_",
    "-",
    ":",
    "é",
    "\0",
    "[nodes]\n",
    "[nodes.a]\n",
    "[[nodes.d]]\n",
    "a = 1\n",
    "format = 1\n",
    "1979-05-27 07:32:00",
];

fn mutate(text: &mut String, random: &mut ChaCha8Rng) {
    let start = text.floor_char_boundary(random.random_range(0..=text.len()));
    let end = text.ceil_char_boundary((start + random.random_range(0..3)).min(text.len()));
    text.replace_range(
        start..end,
        if random.random_bool(0.8) {
            PIECES.choose(random).unwrap()
        } else {
            ""
        },
    );
}

#[test]
fn agrees_with_the_full_parser() {
    assert_eq!(read(GRAPH).expect("the usual forms are read here").nodes.len(), 4);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut taken = 0;
    for round in 0..30_000 {
        let mut text = GRAPH.to_owned();
        (0..1 + round % 3).for_each(|_| mutate(&mut text, &mut random));
        let Some(plain) = read(&text) else { continue };
        let document = Document::parse(text.as_str()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut faults = Faults::new(Path::new(""), &text);
        let full = Source::read(document.as_table(), &mut faults).unwrap();
        assert_eq!(
            (format!("{:?}", plain.nodes), 0),
            (format!("{:?}", full.nodes), faults.count()),
            "{text}"
        );
        taken += 1;
    }
    assert!(taken > 2000, "only {taken} of the changed files were compared");
}
