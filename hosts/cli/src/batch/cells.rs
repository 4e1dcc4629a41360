//! From a cell as a spreadsheet writes it, in any locale, to a value as `--set` takes it.

use kinegraph_engine::Kind;

/// What a formula that went wrong is saved as.
const SPREADSHEET_ERRORS: [&str; 8] = [
    "#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!",
];
const TRUE: [&str; 9] = [
    "true",
    "yes",
    "1",
    "wahr",
    "vrai",
    "verdadero",
    "vero",
    "waar",
    "verdadeiro",
];
const FALSE: [&str; 7] = ["false", "no", "0", "falsch", "faux", "falso", "onwaar"];

/// `kind` is `None` for an input. Whatever is not recognised is passed on, for the graph to accept or refuse.
pub fn value(cell: &str, kind: Option<&Kind>, delimiter: u8) -> Result<String, String> {
    if SPREADSHEET_ERRORS.contains(&cell) {
        return Err(format!("`{cell}` is a spreadsheet's error; mend the cell's formula"));
    }
    Ok(match kind {
        Some(Kind::Flag) if TRUE.contains(&&*cell.to_lowercase()) => "true".into(),
        Some(Kind::Flag) if FALSE.contains(&&*cell.to_lowercase()) => "false".into(),
        // With semicolons between a list's items, commas are free to be decimal.
        Some(Kind::Vector | Kind::Points) if cell.contains(';') => cell.replace(',', ".").replace(';', ","),
        Some(kind @ (Kind::Integer | Kind::Number | Kind::Vector)) => number(cell, *kind == Kind::Integer, delimiter)?,
        _ => cell.into(),
    })
}

fn number(cell: &str, is_whole: bool, delimiter: u8) -> Result<String, String> {
    let plain = cell.replace('\u{2212}', "-").replacen(',', ".", 1);
    if plain.parse::<f64>().is_err() {
        return Ok(cell.into());
    }
    if is_whole && plain.contains("E+") {
        return Err(format!(
            "`{cell}` was rounded by the spreadsheet; format the column as text, and type it again"
        ));
    }
    // Semicolons mean that commas are decimal, and commas that points are.
    let is_decimal = if cell.contains(',') {
        delimiter == b';' && !is_whole
    } else {
        delimiter == b',' || !is_whole
    };
    if !is_decimal && could_group_thousands(&plain) {
        let grouped = plain.replace('.', "");
        let fraction = plain.trim_end_matches('0').trim_end_matches('.');
        return Err(format!(
            "`{cell}` could mean {grouped} or {fraction}; write the one that you mean"
        ));
    }
    Ok(plain)
}

fn could_group_thousands(plain: &str) -> bool {
    plain
        .trim_start_matches(['-', '+'])
        .split_once('.')
        .is_some_and(|(before, after)| {
            let are_digits = after.len() == 3 && after.bytes().all(|it| it.is_ascii_digit());
            are_digits && (1..=3).contains(&before.len()) && !before.starts_with('0')
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_are_decimal_only_in_numbers_and_never_by_a_guess() {
        for (cell, kind, delimiter, expected) in [
            ("1,5", Kind::Number, b',', Some("1.5")),
            ("−0,125", Kind::Number, b'\t', Some("-0.125")),
            ("1,250", Kind::Number, b';', Some("1.250")),
            ("1.250", Kind::Number, b';', Some("1.250")),
            ("1,5E-03", Kind::Number, b';', Some("1.5E-03")),
            ("1,250", Kind::Number, b',', None),
            ("7,00", Kind::Integer, b';', Some("7.00")),
            ("1.000", Kind::Integer, b';', None),
            ("1,000", Kind::Integer, b';', None),
            ("1,23457E+11", Kind::Integer, b';', None),
            ("1,5", Kind::Text, b';', Some("1,5")),
            ("TRUE", Kind::Text, b',', Some("TRUE")),
            ("WAHR", Kind::Flag, b';', Some("true")),
            ("0,5", Kind::Vector, b';', Some("0.5")),
            ("[0,1,2]", Kind::Vector, b';', Some("[0,1,2]")),
            ("[[0; 0]; [1,5; 2]]", Kind::Points, b';', Some("[[0, 0], [1.5, 2]]")),
            ("#REF!", Kind::Text, b',', None),
        ] {
            assert_eq!(value(cell, Some(&kind), delimiter).ok().as_deref(), expected, "{cell}");
        }
    }
}
