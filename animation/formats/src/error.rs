//! The one error type.

/// A file cannot be read or written. The message names the file, the place and, where there is one, the fix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The same error, said to lie in a file or a part of one.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

/// Formats an [`Error`].
macro_rules! error {
    ($($message:tt)*) => { $crate::error::Error(format!($($message)*)) };
}

/// Returns a formatted [`Error`] unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error(format!($($message)*)));
        }
    };
}

pub(crate) use {ensure, error};
