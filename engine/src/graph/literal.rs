//! A TOML value, without its formatting.

use std::ops::Range;

use toml_edit::{Item, Value};

#[derive(Clone, Debug)]
pub(super) enum Literal {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    /// Each item with its bytes of the file, which are none if it came from elsewhere.
    List(Vec<(Literal, Range<usize>)>),
    /// What no parameter takes, such as `a table`.
    Other(&'static str),
}

impl Literal {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[(Self, Range<usize>)]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    /// For a message.
    pub fn describe(&self) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Integer(integer) => integer.to_string(),
            Self::Number(number) => format!("{number:?}"),
            Self::Text(text) => format!("the text {text:?}"),
            Self::List(_) => "this list".into(),
            Self::Other(what) => (*what).into(),
        }
    }
}

impl From<&Value> for Literal {
    fn from(value: &Value) -> Self {
        match value {
            Value::Boolean(flag) => Self::Flag(*flag.value()),
            Value::Integer(integer) => Self::Integer(*integer.value()),
            Value::Float(number) => Self::Number(*number.value()),
            Value::String(text) => Self::Text(text.value().clone()),
            Value::Array(items) => Self::List(items.iter().map(|it| (it.into(), it.span().unwrap_or(0..0))).collect()),
            Value::Datetime(_) => Self::Other("a date or a time"),
            Value::InlineTable(_) => Self::Other("a table"),
        }
    }
}

impl From<&Item> for Literal {
    fn from(item: &Item) -> Self {
        item.as_value().map_or(Self::Other("a table"), Self::from)
    }
}
