//! What may be done when.

use serde::Serialize;

use super::Poser;
use crate::{Error, Result};

/// What a [`Poser`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Handles can be dragged.
    Posing,
    /// The user poses the controls by hand, and the handles are off.
    Manual,
    /// Each completed pose becomes a frame.
    Recording,
    /// The frames of a recording are being turned into keys.
    Baking,
}

/// Something that a user can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the method of that name")]
pub enum Action {
    Show,
    Drag,
    Copy,
    Paste,
    Clear,
    Restore,
    SetBase,
    Manual,
    Record,
}

impl Action {
    /// Every one.
    pub const ALL: [Self; 9] = [
        Self::Show,
        Self::Drag,
        Self::Copy,
        Self::Paste,
        Self::Clear,
        Self::Restore,
        Self::SetBase,
        Self::Manual,
        Self::Record,
    ];

    /// Such as `set_base`.
    pub fn name(self) -> &'static str {
        [
            "show", "drag", "copy", "paste", "clear", "restore", "set_base", "manual", "record",
        ][self as usize]
    }

    fn title(self) -> &'static str {
        [
            "Showing a pose",
            "Dragging",
            "Copy",
            "Paste",
            "Clear",
            "Restore",
            "Set Base",
            "Manual posing",
            "Record",
        ][self as usize]
    }
}

impl Poser {
    /// What it is doing.
    pub fn state(&self) -> State {
        self.state
    }

    /// Fails, with the reason, if the action would be refused now. Hosts grey out its button.
    pub fn check(&self, action: Action) -> Result<()> {
        let reason = match (self.state, action) {
            (State::Baking, _) => "while the recording is being baked",
            (State::Recording, Action::Show | Action::Drag) if self.drag.is_none() => return Ok(()),
            (State::Recording, _) if self.drag.is_none() => "while recording; stop the recording first",
            _ if self.drag.is_some() => "during a drag; release the handle first",
            (State::Manual, Action::Drag | Action::Record) => "during manual posing; switch that off first",
            _ => return Ok(()),
        };
        Err(Error::Refused(format!("{} is not available {reason}", action.title())))
    }

    /// Switches manual posing on or off. The pose, the checkpoint and the pins stay.
    pub fn set_manual(&mut self, is_manual: bool) -> Result<()> {
        if is_manual != (self.state == State::Manual) {
            self.check(Action::Manual)?;
            self.state = if is_manual { State::Manual } else { State::Posing };
        }
        Ok(())
    }
}
