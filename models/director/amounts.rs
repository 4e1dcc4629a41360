//! Distances, speeds and turns that a prompt states, such as "3 meters" or "360 degrees".

use super::Amounts;

const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                            fifteen sixteen seventeen eighteen nineteen twenty";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const TURNING: &str = "turn spin spun rotat pivot twirl whirl veer fac revol pirouett curv swivel wheel bear circl";
/// An angle in a prompt that names one of these is that part's, not the body's.
const BODY_PARTS: &str = "head neck arm arms hand hands wrist torso waist knee knees leg legs";
/// After a length, these make it the size or the place of a thing.
const NOT_TRAVEL: &str = "high tall wide deep up down off above below upward upwards";

/// What one clause states.
pub struct Stated {
    /// Its distance, speed and turn.
    pub amounts: Amounts,
    /// It states two distances, two speeds or two angles, so they belong to several steps.
    pub has_several: bool,
    /// Its turn comes from words such as "turn around", and not from a number.
    pub is_turn_named: bool,
}

/// Finds the distance, the speed and the turn in a clause.
pub fn read_amounts(clause: &str) -> Stated {
    let owned = tokens(clause);
    let words: Vec<&str> = owned.iter().map(String::as_str).collect();
    let has = |list: &str| words.iter().any(|word| is_in(word, list));
    let is_turning = !has(BODY_PARTS)
        && words
            .iter()
            .any(|word| TURNING.split(' ').any(|stem| word.starts_with(stem)));
    let mut amounts = Amounts::default();
    let mut has_several = false;
    let mut at = 0;
    while at < words.len() {
        let (value, rest) = number(&words[at..]).unwrap_or((f32::NAN, &[]));
        if let Some((metres, seconds, rest)) = length_or_speed(rest) {
            match seconds {
                Some(seconds) => has_several |= amounts.speed.replace(value * metres / seconds).is_some(),
                None if rest.first().is_some_and(|next| is_in(next, NOT_TRAVEL)) => {}
                None => has_several |= amounts.distance.replace(value * metres).is_some(),
            }
            at = words.len() - rest.len();
            continue;
        }
        let degrees = match rest.first().copied() {
            Some("degree" | "degrees" | "deg" | "°") if !has(BODY_PARTS) && (is_turning || has("left right")) => value,
            Some("times" | "turns" | "spins" | "rotations" | "revolutions") if is_turning => value * 360.0,
            _ if value >= 30.0 && !has(BODY_PARTS) && (is_turning || value % 180.0 == 0.0) => value,
            _ => f32::NAN,
        };
        // The rest of "one hundred and twenty" is no second angle.
        let mut taken = 1;
        if degrees.is_finite() {
            has_several |= amounts.turn.is_some();
            amounts.turn.get_or_insert(degrees.to_radians());
            taken = words.len() - rest.len() - at;
        }
        at += taken;
    }
    let is_turn_named = amounts.turn.is_none();
    if is_turning {
        amounts.turn = amounts.turn.or(named_turn(&words).map(f32::to_radians));
    }
    let sides = [
        ("left counterclockwise anticlockwise counter anti", 1.0),
        ("right clockwise", -1.0),
    ];
    amounts.turn_sign = sides.iter().find(|(names, _)| has(names)).map(|side| side.1);
    Stated {
        is_turn_named: is_turn_named && amounts.turn.is_some(),
        amounts,
        has_several,
    }
}

fn is_in(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Lower-case words, numbers, `/` and `°`, apart even where they were typed together.
fn tokens(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.to_lowercase().chars().collect();
    let mut spaced = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let follows_digit = index > 0 && characters[index - 1].is_ascii_digit();
        let leads_digit = characters.get(index + 1).is_some_and(char::is_ascii_digit);
        match character {
            '.' if leads_digit => spaced.push('.'),
            ',' if follows_digit && leads_digit => spaced.push('.'),
            '/' | '°' => spaced.extend([' ', character, ' ']),
            '0'..='9' | '\'' => spaced.push(character),
            _ if !character.is_alphabetic() => spaced.push(' '),
            _ => spaced.extend(follows_digit.then_some(' ').into_iter().chain([character])),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The number that `words` begin with, and the words after it.
fn number<'a>(words: &'a [&'a str]) -> Option<(f32, &'a [&'a str])> {
    let place = |list: &str, word: &str| list.split_whitespace().position(|it| it == word).map(|at| at as f32);
    let (mut value, mut rest) = match words {
        ["half", "a", rest @ ..] => return Some((0.5, rest)),
        ["a", "hundred", ..] => (1.0, &words[1..]),
        ["a", next, ..] if is_in(next, "meter metre yard") => return Some((1.0, &words[1..])),
        [word, rest @ ..] if word.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
            (word.parse().ok().filter(|value: &f32| value.is_finite())?, rest)
        }
        [tens, rest @ ..] if is_in(tens, TENS) => {
            let units = rest
                .first()
                .and_then(|word| place(NUMBER_WORDS, word))
                .filter(|&units| units < 10.0);
            (
                20.0 + 10.0 * place(TENS, tens)? + units.unwrap_or(0.0),
                &rest[usize::from(units.is_some())..],
            )
        }
        // "On one foot" and "with two feet" are no lengths.
        ["one", "foot", ..] | ["two", "feet"] => return None,
        [word, rest @ ..] => (place(NUMBER_WORDS, word)?, rest),
        [] => return None,
    };
    if let ["hundred", more @ ..] = rest {
        let (extra, after) = number(more.strip_prefix(&["and"]).unwrap_or(more)).unwrap_or((0.0, more));
        (value, rest) = (100.0 * value + extra, after);
    }
    Some(
        rest.strip_prefix(&["and", "a", "half"])
            .map_or((value, rest), |rest| (value + 0.5, rest)),
    )
}

/// The unit that `words` begin with, as metres and for a speed the seconds too, and the words after it.
fn length_or_speed<'a>(words: &'a [&'a str]) -> Option<(f32, Option<f32>, &'a [&'a str])> {
    let (&unit, rest) = words.split_first()?;
    let metres = match unit.strip_suffix('s').unwrap_or(unit) {
        "m" | "meter" | "metre" => 1.0,
        "cm" | "centimeter" | "centimetre" => 0.01,
        "km" | "kilometer" | "kilometre" => 1000.0,
        "ft" | "foot" | "feet" => 0.3048,
        "yd" | "yard" => 0.9144,
        "mile" => 1609.344,
        "mp" => return Some((1.0, Some(1.0), rest)),
        "mph" => return Some((1609.344, Some(3600.0), rest)),
        "kph" | "kmh" => return Some((1000.0, Some(3600.0), rest)),
        _ => return None,
    };
    Some(match rest {
        ["/" | "per" | "a" | "every", "s" | "sec" | "second", rest @ ..] => (metres, Some(1.0), rest),
        ["/" | "per" | "an", "h" | "hr" | "hour", rest @ ..] => (metres, Some(3600.0), rest),
        _ => (metres, None, rest),
    })
}

/// In degrees.
fn named_turn(words: &[&str]) -> Option<f32> {
    let turn = |pair: &[&str]| match pair {
        ["quarter", "turn"] => Some(90.0),
        ["half", "turn"] | ["about", "face"] | ["turn" | "turns" | "turning", "around" | "round"] => Some(180.0),
        [
            "full" | "complete",
            "turn" | "circle" | "spin" | "rotation" | "revolution",
        ] => Some(360.0),
        [_, "twice"] => Some(720.0),
        _ => None,
    };
    words.windows(2).filter_map(turn).reduce(f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stated(text: &str) -> [Option<f32>; 3] {
        let Amounts {
            distance, speed, turn, ..
        } = read_amounts(text).amounts;
        [distance, speed, turn.map(f32::to_degrees)].map(|value| value.map(|it| (it * 100.0).round() / 100.0))
    }

    #[test]
    fn amounts_are_read_however_they_are_typed() {
        for (text, metres) in [
            ("dash forward 3 meters", 3.0),
            ("Walk 2.5m ahead.", 2.5),
            ("walk 1,5 Metres", 1.5),
            ("back up ten feet", 3.05),
            ("step half a meter to the left", 0.5),
            ("a 4-metre run", 4.0),
        ] {
            assert_eq!(stated(text), [Some(metres), None, None], "{text}");
        }
        for text in ["run at 5 m/s", "run at 18 km/h", "run five metres per second"] {
            assert_eq!(stated(text), [None, Some(5.0), None], "{text}");
        }
        for (text, degrees) in [
            ("spin 360 degrees", 360.0),
            ("turn left 45°", 45.0),
            ("do a 180", 180.0),
            ("rotate one hundred and twenty degrees", 120.0),
            ("spin around twice", 720.0),
            ("make a quarter turn", 90.0),
        ] {
            assert_eq!(stated(text), [None, None, Some(degrees)], "{text}");
        }
    }

    #[test]
    fn other_numbers_steer_nothing() {
        for text in [
            "hop on one foot",
            "wave for 3 seconds",
            "turn the head 45 degrees",
            "jump 1 meter high",
            "9.9.9",
        ] {
            assert_eq!(stated(text), [None; 3], "{text}");
        }
    }
}
