//! A parameter's declaration, and the values that it allows.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// What a parameter holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `true` or `false`.
    Flag,
    /// A whole number.
    Integer,
    /// A finite number.
    Number,
    /// Any text.
    Text,
    /// One of these words.
    Choice(Vec<String>),
    /// A file that the node reads. Its content is part of the cache key.
    InputFile,
    /// A file that the node writes.
    OutputFile,
    /// `[x, y, z]`.
    Vector,
    /// A list of points, each of two or three numbers.
    Points,
    /// A list of texts.
    Texts,
}

impl Kind {
    /// The word for it in help.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Flag => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Text => "text",
            Self::Choice(_) => "choice",
            Self::InputFile => "input file",
            Self::OutputFile => "output file",
            Self::Vector => "vector",
            Self::Points => "points",
            Self::Texts => "texts",
        }
    }
}

/// A parameter's value. Choices and files are text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant holds the `Kind` of the same name")]
pub enum Setting {
    Flag(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    Vector([f64; 3]),
    Points(Vec<Vec<f64>>),
    Texts(Vec<String>),
}

macro_rules! setting_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Setting {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
setting_from!(bool => Flag, i32 => Integer, u32 => Integer, i64 => Integer, f64 => Number);
setting_from!(&str => Text, String => Text, [f64; 3] => Vector);

/// By its shortest decimal form, so that the manual shows 0.02 and not the digits that widening adds.
impl From<f32> for Setting {
    fn from(number: f32) -> Self {
        Self::Number(number.to_string().parse().unwrap_or(number.into()))
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(formatter, "{flag}"),
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::Vector(vector) => write!(formatter, "{vector:?}"),
            Self::Points(points) => write!(formatter, "{points:?}"),
            Self::Texts(texts) => write!(formatter, "{texts:?}"),
        }
    }
}

/// A parameter. It is required unless it is given a default or made optional.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its key in a graph file.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
    /// A sentence or two for the manual.
    pub help: String,
    /// Such as `seconds`.
    pub unit: Option<String>,
    /// The least and the most that a number, or each component, may be. Either may be infinite.
    pub range: Option<(f64, f64)>,
    /// Its value when a graph leaves it out.
    pub default: Option<Setting>,
    /// Whether a graph must give it.
    pub required: bool,
    /// For a file: the allowed extensions, in lower case and without the dot. Empty allows any.
    pub extensions: Vec<String>,
    /// For a text or a vector: whether a bare number will do.
    pub or_number: bool,
}

impl Param {
    /// A parameter of any kind.
    pub fn new(name: &str, kind: Kind, help: &str) -> Self {
        let name = name.into();
        let help = help.into();
        Self {
            name,
            kind,
            help,
            unit: None,
            range: None,
            default: None,
            required: true,
            extensions: Vec::new(),
            or_number: false,
        }
    }

    /// `true` or `false`.
    pub fn flag(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Flag, help)
    }

    /// A whole number.
    pub fn integer(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Integer, help)
    }

    /// A finite number.
    pub fn number(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Number, help)
    }

    /// Any text.
    pub fn text(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Text, help)
    }

    /// One of `choices`. A graph may write it in any letter case; the node sees it as declared.
    pub fn choice(name: &str, choices: &[&str], help: &str) -> Self {
        Self::new(
            name,
            Kind::Choice(choices.iter().map(|&choice| choice.into()).collect()),
            help,
        )
    }

    /// A file that the node reads, relative to the graph file.
    pub fn input_file(name: &str, help: &str) -> Self {
        Self::new(name, Kind::InputFile, help)
    }

    /// A file that the node writes, relative to the graph file.
    pub fn output_file(name: &str, help: &str) -> Self {
        Self::new(name, Kind::OutputFile, help)
    }

    /// `[x, y, z]`.
    pub fn vector(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Vector, help)
    }

    /// A list of points, each of two or three numbers.
    pub fn points(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Points, help)
    }

    /// Names the unit.
    pub fn unit(self, unit: &str) -> Self {
        Self {
            unit: Some(unit.into()),
            ..self
        }
    }

    /// Allows only `least..=most`.
    pub fn range(self, least: f64, most: f64) -> Self {
        Self {
            range: Some((least, most)),
            ..self
        }
    }

    /// Allows only `least` and above.
    pub fn at_least(self, least: f64) -> Self {
        self.range(least, f64::INFINITY)
    }

    /// Gives it a value when a graph leaves it out.
    pub fn default(self, value: impl Into<Setting>) -> Self {
        let default = match value.into() {
            Setting::Integer(integer) if self.kind == Kind::Number => Setting::Number(integer as f64),
            other => other,
        };
        Self {
            default: Some(default),
            required: false,
            ..self
        }
    }

    /// Lets a graph leave it out, with no default.
    pub fn optional(self) -> Self {
        Self {
            required: false,
            ..self
        }
    }

    /// Lets a graph give this text or vector as a bare number too, as in `take = 2` or `scale = 0.5`. The node still
    /// sees text, or the number three times.
    pub fn or_number(self) -> Self {
        Self {
            or_number: true,
            ..self
        }
    }

    /// Allows only files with these extensions, in any letter case.
    pub fn extensions(self, extensions: &[&str]) -> Self {
        Self {
            extensions: extensions
                .iter()
                .map(|it| it.trim_start_matches('.').to_lowercase())
                .collect(),
            ..self
        }
    }

    /// The range in words, such as `0.5 to 30`.
    pub fn range_text(&self) -> Option<String> {
        self.range
            .map(|(least, most)| match (least.is_finite(), most.is_finite()) {
                (true, false) => format!("at least {least}"),
                (false, true) => format!("at most {most}"),
                _ => format!("{least} to {most}"),
            })
    }

    /// Whether `setting` is allowed. The error completes the sentence "`name` ...".
    pub(crate) fn admit(&self, setting: &Setting) -> Result<(), String> {
        match (&self.kind, setting) {
            (Kind::Flag, Setting::Flag(_)) | (Kind::Text, Setting::Text(_)) | (Kind::Texts, Setting::Texts(_)) => {
                Ok(())
            }
            (Kind::Integer, &Setting::Integer(integer)) => self.admit_number(integer as f64),
            (Kind::Number, &Setting::Number(number)) => self.admit_number(number),
            (Kind::Vector, Setting::Vector(vector)) => vector.iter().try_for_each(|&it| self.admit_number(it)),
            (Kind::Points, Setting::Points(points)) => {
                points.iter().flatten().try_for_each(|&it| self.admit_number(it))
            }
            (Kind::Choice(choices), Setting::Text(text)) if choices.contains(text) => Ok(()),
            (Kind::Choice(choices), _) => Err(format!("must be one of {}, not {setting}", choices.join(", "))),
            (Kind::InputFile | Kind::OutputFile, Setting::Text(path)) => self.admit_path(path),
            (kind, _) => Err(format!("is of type {}, which {setting} is not", kind.name())),
        }
    }

    fn admit_number(&self, number: f64) -> Result<(), String> {
        if !number.is_finite() {
            return Err(format!("must be a finite number, not {number}"));
        }
        if self.range.is_none_or(|(least, most)| (least..=most).contains(&number)) {
            return Ok(());
        }
        let unit = self.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
        Err(format!(
            "is out of range: it must be {}{unit}, not {number}",
            self.range_text().unwrap_or_default()
        ))
    }

    fn admit_path(&self, path: &str) -> Result<(), String> {
        if Path::new(path).file_name().is_none() || path.ends_with('/') || path.contains(char::is_control) {
            return Err(format!("must name a file, which {path:?} does not"));
        }
        let extension = Path::new(path).extension().unwrap_or_default();
        if self.extensions.is_empty()
            || self
                .extensions
                .iter()
                .any(|allowed| extension.eq_ignore_ascii_case(allowed))
        {
            return Ok(());
        }
        Err(format!(
            "must end in one of .{}, which {path:?} does not",
            self.extensions.join(", .")
        ))
    }
}
