//! The one way in which the body kernels fail.

/// A rig cannot be treated as a human body.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{rig} is not a humanoid: {reason}")]
pub struct NotHumanoid {
    /// Which rig is meant, such as "the clip's rig".
    pub rig: String,
    /// What is missing, and what to do about it.
    pub reason: String,
}

impl NotHumanoid {
    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self {
            rig: "the rig".into(),
            reason: reason.into(),
        }
    }

    /// The same error about a rig with this description.
    pub fn about(self, rig: impl Into<String>) -> Self {
        Self {
            rig: rig.into(),
            ..self
        }
    }
}
