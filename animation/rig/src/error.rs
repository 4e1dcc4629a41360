//! The ways in which posing and baking fail.

use std::fmt::Display;
use std::path::Path;

use kinegraph_motion::NotHumanoid;

/// Why something could not be done. Each message says what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A rule forbids it at present. Nothing has changed.
    #[error("{0}")]
    Refused(String),
    /// An argument or a file is wrong, or cannot be read or written.
    #[error("{0}")]
    Invalid(String),
    /// The rig cannot play the clip, for this reason.
    #[error("the rig cannot be solved backwards: {0}. The animation is kept; fix the rig and bake again")]
    Unsolvable(String),
    /// The caller asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The same error, found in this file.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{}: {message}", path.display())),
            Self::Unsolvable(message) => Self::Unsolvable(format!("{}: {message}", path.display())),
            other => other,
        }
    }

    pub(crate) fn cannot(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::Invalid(format!("cannot {verb} {}: {cause}", path.display()))
    }
}

impl From<NotHumanoid> for Error {
    fn from(error: NotHumanoid) -> Self {
        Self::Invalid(error.about("the character").to_string())
    }
}

/// The name that is most like `name`, if any is.
pub(crate) fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let best = names
        .into_iter()
        .map(|other| (likeness(other), other))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|best| best.0 > 0.8).map(|best| best.1)
}
