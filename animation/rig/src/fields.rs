//! Reading and writing the TOML of rig files and takes. Errors name their line.

use std::fmt::Display;
use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use crate::error::nearest;
use crate::{Error, Result};

/// The version of rig files, takes and recordings.
pub(crate) const FORMAT: i64 = 1;
/// Some hours of keys.
pub(crate) const MAX_BYTES: usize = 256 << 20;
/// Squares of larger numbers would lose all meaning in single precision.
pub(crate) const LARGEST_NUMBER: f64 = 1e7;

type Span = Option<Range<usize>>;

/// The text of a rig file or a take.
pub(crate) fn decode_toml(bytes: &[u8]) -> Result<String> {
    /// What the parser keeps for each key or value, with its tokens.
    const VALUE_BYTES: usize = 400;
    if bytes.len() > MAX_BYTES {
        return Err(Error::Invalid(format!(
            "it is over the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    let values = bytes
        .iter()
        .filter(|byte| matches!(byte, b'=' | b',' | b'[' | b'\n'))
        .count();
    std::hint::black_box(reserve::<u8>(values * VALUE_BYTES + 2 * bytes.len())?);
    Ok(decode(bytes))
}

/// An empty list with room for so many. A failed allocation would otherwise end the process, and the host with it.
pub(crate) fn reserve<T>(items: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    let mebibytes = (items * size_of::<T>()) >> 20;
    let lacking = |_| {
        Error::Invalid(format!(
            "there is not enough memory for it; it needs {mebibytes} MiB more"
        ))
    };
    list.try_reserve_exact(items).map_err(lacking).map(|()| list)
}

/// A file's text with plain line feeds.
pub(crate) fn decode(bytes: &[u8]) -> String {
    kinegraph_text::with_line_feeds(kinegraph_text::decode(bytes)).into_owned()
}

pub(crate) fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        error_at(
            text,
            error.span(),
            format!("this is not valid TOML: {}", error.message().trim()),
        )
    })
}

fn error_at(text: &str, span: Span, message: impl Display) -> Error {
    let line = span.map(|span| {
        text.as_bytes()[..span.start.min(text.len())]
            .split(|&byte| byte == b'\n')
            .count()
    });
    Error::Invalid(line.map_or_else(|| message.to_string(), |line| format!("line {line}: {message}")))
}

/// Why a file of this version cannot be read, if it cannot.
pub(crate) fn format_fault(format: Option<i64>, what: &str, newest: i64) -> Option<String> {
    match format {
        Some(known) if (FORMAT..=newest).contains(&known) => None,
        Some(newer) if newer > newest => Some(format!(
            "this {what} has format {newer}, and this Kinegraph reads format {newest}; update Kinegraph"
        )),
        _ => Some(format!("a {what} must give its `format`, which is {newest}")),
    }
}

/// One table of a file.
#[derive(Clone)]
pub(crate) struct Fields<'a> {
    text: &'a str,
    table: &'a dyn TableLike,
    span: Span,
}

impl<'a> Fields<'a> {
    pub fn top(document: &'a Document<&str>) -> Self {
        Self {
            text: document.raw(),
            table: document.as_table(),
            span: None,
        }
    }

    /// An error at `key`, or at the table if it has no such key.
    pub fn error(&self, key: &str, message: impl Display) -> Error {
        error_at(
            self.text,
            self.table.key(key).and_then(|key| key.span()).or(self.span.clone()),
            message,
        )
    }

    pub fn error_in(&self, value: &Value, message: impl Display) -> Error {
        error_at(self.text, value.span(), message)
    }

    pub fn check_format(&self, what: &str, newest: i64) -> Result<()> {
        let fault = format_fault(self.table.get("format").and_then(Item::as_integer), what, newest);
        fault.map_or(Ok(()), |fault| Err(self.error("format", fault)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.table.iter().map(|(key, _)| key)
    }

    pub fn allow(&self, keys: &[&str]) -> Result<()> {
        let Some(unknown) = self.keys().find(|key| !keys.contains(key)) else {
            return Ok(());
        };
        let hint = nearest(unknown, keys.iter().copied()).map(|key| format!("; did you mean `{key}`?"));
        let hint = hint.unwrap_or_else(|| format!("; use {}", keys.join(", ")));
        Err(self.error(unknown, format!("`{unknown}` means nothing here{hint}")))
    }

    /// The value of an optional key. `read` gives `None` for one that is not what is `expected`.
    pub fn get<T>(&self, key: &str, expected: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let Some(item) = self.table.get(key) else {
            return Ok(None);
        };
        item.as_value()
            .and_then(read)
            .map(Some)
            .ok_or_else(|| self.error(key, format!("`{key}` must be {expected}")))
    }

    pub fn require<T>(&self, key: &str, expected: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<T> {
        self.get(key, expected, read)?
            .ok_or_else(|| self.error(key, format!("`{key}` is missing; give {expected}")))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.get(key, "text in quotes", |value| value.as_str().map(str::to_owned))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.get(key, "true or false", Value::as_bool)
    }

    /// The items of a list, or none if it is left out.
    pub fn list(&self, key: &str) -> Result<Vec<&'a Value>> {
        Ok(self
            .get(key, "a list", |value| Some(value.as_array()?.iter().collect()))?
            .unwrap_or_default())
    }

    pub fn table(&self, key: &str) -> Result<Option<Self>> {
        let Some(item) = self.table.get(key) else {
            return Ok(None);
        };
        let table = item
            .as_table_like()
            .ok_or_else(|| self.error(key, format!("`{key}` must be a table")))?;
        Ok(Some(Self {
            text: self.text,
            table,
            span: self.table.key(key).and_then(|key| key.span()),
        }))
    }
}

pub(crate) fn number(value: &Value) -> Option<f64> {
    value
        .as_float()
        .or_else(|| Some(value.as_integer()? as f64))
        .filter(|number| number.abs() <= LARGEST_NUMBER)
}

pub(crate) fn count(value: &Value) -> Option<usize> {
    number(value)
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .map(|number| number as usize)
}

pub(crate) fn numbers(value: &Value) -> Option<Vec<f32>> {
    value
        .as_array()?
        .iter()
        .map(|item| Some(number(item)? as f32))
        .collect()
}

pub(crate) fn array<const N: usize>(value: &Value) -> Option<[f32; N]> {
    numbers(value)?.try_into().ok()
}

/// Text as a TOML string on one line.
pub(crate) fn quoted(text: &str) -> String {
    // JSON's escapes are TOML's, but it leaves one control character bare.
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

pub(crate) fn key(text: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if !text.is_empty() && text.chars().all(is_bare) {
        text.into()
    } else {
        quoted(text)
    }
}

/// A list of numbers, each with the fewest digits that read back exactly.
pub(crate) fn row(numbers: impl IntoIterator<Item = f32>) -> String {
    // Adding zero turns -0 into 0.
    format!(
        "[{}]",
        numbers
            .into_iter()
            .map(|number| (number + 0.0).to_string())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// The nearest number with so many decimals.
pub(crate) fn rounded(number: f32, decimals: i32) -> f32 {
    let scale = 10_f64.powi(decimals);
    ((f64::from(number) * scale).round() / scale) as f32
}
