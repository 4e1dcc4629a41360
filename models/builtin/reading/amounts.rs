//! The value of words that state an amount, such as "3 meters" or "a quarter turn".

use super::words::Word;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                     sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const IDLE: [&str; 10] = ["a", "an", "of", "and", "per", "every", "/", "x", "time", "rep"];

/// The kind and the value, in metres, seconds and degrees. A unit overrules `kind`. Footsteps are the kind `steps`.
pub(super) fn parse<'a>(words: &[Word], kind: &'a str) -> Option<(&'a str, f32)> {
    let place = |list: &str, word: &str| list.split_whitespace().position(|it| it == word).map(|at| at as f32);
    let is_sum = words.iter().any(|word| word.text == "and");
    let mut value = None;
    let mut units = Vec::new();
    let mut previous = "";
    for word in words.iter().map(|word| &*word.text) {
        if let "half" | "quarter" | "quarters" = word {
            let share = if word == "half" { 0.5 } else { 0.25 };
            value = Some(value.map_or(share, |it| if is_sum { it + share } else { it * share }));
        } else if word == "hundred" {
            value = Some(value.unwrap_or(1.0) * 100.0);
        } else if let Some(rough) = roughly(word) {
            value = value.or(Some(rough));
        } else if let Some(tens) = place(TENS, word) {
            // "One eighty" leaves the hundred unsaid.
            let scale = place(UNITS, previous).map_or(1.0, |_| 100.0);
            value = Some(value.unwrap_or(0.0) * scale + 20.0 + 10.0 * tens);
        } else if let Some(units) = place(UNITS, word) {
            value = Some(value.unwrap_or(0.0) + units);
        } else if is_numeral(word) {
            let has_thousands = word.split_once(',').is_some_and(|(_, rest)| rest.len() == 3);
            let number = word.replace(',', if has_thousands { "" } else { "." }).parse().ok();
            value = Some(number.filter(|_| value.is_none())?);
        } else {
            let unit = word.strip_suffix('s').filter(|it| !it.is_empty()).unwrap_or(word);
            units.extend((!IDLE.contains(&unit) && unit != "repetition").then_some(unit));
        }
        previous = word;
    }
    let is_one = !units.is_empty() && matches!(&*words.first()?.text, "a" | "an");
    let value = value.or(is_one.then_some(1.0)).filter(|&it| it > 0.0 && it < 1e6)?;
    match units[..] {
        [] => Some((kind, value)),
        ["step" | "pace" | "stride"] => Some(("steps", value)),
        ["°" | "deg" | "degree", ..] => Some(("turn", value)),
        // "A 180 turn" is in degrees, and "two turns" is not.
        ["turn" | "circle" | "rotation" | "revolution", ..] => {
            Some(("turn", if value >= 15.0 { value } else { 360.0 * value }))
        }
        ["mp"] => Some(("speed", value)),
        ["mph"] => Some(("speed", value * 0.44704)),
        ["kph" | "kmh"] => Some(("speed", value / 3.6)),
        [unit] => (metres(unit).map(|it| ("distance", value * it))).or(seconds(unit).map(|it| ("seconds", value * it))),
        [length, time] => Some(("speed", value * metres(length)? / seconds(time)?)),
        _ => None,
    }
}

pub(super) fn is_numeral(word: &str) -> bool {
    word.ends_with(|it: char| it.is_ascii_digit())
}

fn roughly(word: &str) -> Option<f32> {
    match word {
        "once" | "single" | "full" | "complete" => Some(1.0),
        "twice" | "double" | "couple" | "pair" => Some(2.0),
        "thrice" | "triple" | "few" | "several" | "multiple" | "repeatedly" => Some(3.0),
        "dozen" => Some(12.0),
        _ => None,
    }
}

fn metres(unit: &str) -> Option<f32> {
    match unit {
        "m" | "meter" | "metre" => Some(1.0),
        "cm" | "centimeter" | "centimetre" => Some(0.01),
        "km" | "kilometer" | "kilometre" => Some(1000.0),
        "ft" | "foot" | "feet" => Some(0.3048),
        "inch" | "inche" => Some(0.0254),
        "yd" | "yard" => Some(0.9144),
        "mile" => Some(1609.344),
        _ => None,
    }
}

fn seconds(unit: &str) -> Option<f32> {
    match unit {
        "s" | "sec" | "second" => Some(1.0),
        "min" | "minute" => Some(60.0),
        "h" | "hr" | "hour" => Some(3600.0),
        _ => None,
    }
}
