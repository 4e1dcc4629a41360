//! Reading a parameter's value, from TOML or from an assignment.

use std::borrow::Cow;
use std::path::Path;

use toml_edit::Value;

use super::literal::Literal;
use super::source::Written;
use crate::{Kind, Param, Setting};

impl From<&Setting> for Value {
    fn from(setting: &Setting) -> Self {
        match setting {
            &Setting::Flag(flag) => flag.into(),
            &Setting::Integer(integer) => integer.into(),
            &Setting::Number(number) => number.into(),
            Setting::Text(text) => text.into(),
            Setting::Vector(vector) => vector.iter().copied().collect(),
            Setting::Texts(texts) => texts.iter().collect(),
            Setting::Points(points) => points
                .iter()
                .map(|point| point.iter().copied().collect::<Value>())
                .collect(),
        }
    }
}

/// The error completes the sentence "`name` ...".
pub(super) fn read(param: &Param, written: &Written, folder: &Path) -> Result<Setting, String> {
    let text = || text(written).map(Cow::into_owned);
    let setting = match &param.kind {
        Kind::Text => {
            let numeral = || value(written)?.as_number().filter(|_| param.or_number);
            text().or_else(|| Some(numeral()?.to_string())).map(Setting::Text)
        }
        Kind::Choice(choices) => text().map(|text| {
            Setting::Text(
                choices
                    .iter()
                    .find(|choice| choice.eq_ignore_ascii_case(&text))
                    .cloned()
                    .unwrap_or(text),
            )
        }),
        Kind::InputFile | Kind::OutputFile => text().map(|path| Setting::Text(portable(path, folder))),
        Kind::Vector if param.or_number => value(written).and_then(|value| {
            structured(&Kind::Vector, &value).or_else(|| Some(Setting::Vector([value.as_number()?; 3])))
        }),
        Kind::Texts => texts(written).map(Setting::Texts),
        kind => value(written).and_then(|value| structured(kind, &value)),
    };
    let setting = setting.ok_or_else(|| format!("must be {}, not {}", expected(&param.kind), describe(written)))?;
    param.admit(&setting)?;
    Ok(setting)
}

/// An assignment's text needs no quotes, but may have them.
pub(super) fn text<'a>(written: &'a Written) -> Option<Cow<'a, str>> {
    match written {
        Written::Toml(literal) => literal.as_text().map(Cow::Borrowed),
        &Written::Bare(text) => Some(match parse(text) {
            Some(Literal::Text(quoted)) => quoted.into(),
            _ => text.into(),
        }),
    }
}

/// One text is a list of one.
fn texts(written: &Written) -> Option<Vec<String>> {
    match (value(written).as_deref(), written) {
        (Some(Literal::List(items)), _) => items.iter().map(|(item, _)| Some(item.as_text()?.into())).collect(),
        (Some(Literal::Text(text)), _) => Some(vec![text.clone()]),
        // A shell strips the quotes from `["a","b"]`.
        (_, Written::Bare(text)) => {
            let items = text.trim().trim_matches(['[', ']']).split(',');
            Some(items.map(|item| item.trim().into()).collect())
        }
        _ => None,
    }
}

pub(super) fn value<'a>(written: &'a Written) -> Option<Cow<'a, Literal>> {
    match written {
        Written::Toml(literal) => Some(Cow::Borrowed(literal)),
        Written::Bare(text) => parse(text).map(Cow::Owned),
    }
}

fn parse(text: &str) -> Option<Literal> {
    let text = text.trim();
    // TOML refuses `.5` and `007`, which people do type on a command line.
    text.parse::<Value>()
        .ok()
        .as_ref()
        .map(Literal::from)
        .or_else(|| text.parse().ok().map(Literal::Number))
}

pub(super) fn describe(written: &Written) -> String {
    match written {
        Written::Bare(text) => format!("`{text}`"),
        Written::Toml(literal) => literal.describe(),
    }
}

/// Lets a path typed on Windows work everywhere.
fn portable(path: String, folder: &Path) -> String {
    if path.contains('\\') && !folder.join(&path).exists() && cfg!(unix) {
        path.replace('\\', "/")
    } else {
        path
    }
}

fn structured(kind: &Kind, value: &Literal) -> Option<Setting> {
    match (kind, value) {
        (Kind::Flag, &Literal::Flag(flag)) => Some(Setting::Flag(flag)),
        (Kind::Integer, &Literal::Integer(integer)) => Some(Setting::Integer(integer)),
        (Kind::Integer, &Literal::Number(number)) => {
            (number.fract() == 0.0 && number.abs() < 2f64.powi(53)).then_some(Setting::Integer(number as i64))
        }
        (Kind::Number, _) => value.as_number().map(Setting::Number),
        (Kind::Vector, _) => numbers(value)?.try_into().ok().map(Setting::Vector),
        (Kind::Points, Literal::List(items)) => {
            let points = items
                .iter()
                .map(|(item, _)| numbers(item).filter(|point| matches!(point.len(), 2 | 3)));
            points.collect::<Option<_>>().map(Setting::Points)
        }
        _ => None,
    }
}

fn numbers(value: &Literal) -> Option<Vec<f64>> {
    value.as_list()?.iter().map(|(item, _)| item.as_number()).collect()
}

fn expected(kind: &Kind) -> String {
    match kind {
        Kind::Flag => "true or false".into(),
        Kind::Integer => "a whole number".into(),
        Kind::Number => "a number".into(),
        Kind::Text => "text in quotes".into(),
        Kind::Choice(choices) => format!("one of {choices:?}"),
        Kind::InputFile | Kind::OutputFile => "a file's path in quotes".into(),
        Kind::Vector => "three numbers, [x, y, z]".into(),
        Kind::Texts => "a list of texts in quotes, like [\"a\", \"b\"]".into(),
        Kind::Points => "a list of points of two or three numbers, like [[0, 0], [1, 2]]".into(),
    }
}
