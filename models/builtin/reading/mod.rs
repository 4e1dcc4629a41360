//! Reads a prompt. A small network tags each word, and rules gather the tags into steps.

mod action;
mod amounts;
mod clauses;
mod compose;
mod draft;
mod slots;
mod spans;
mod tagger;
#[cfg(test)]
mod tests;
mod vocabulary;
mod words;

pub use self::action::Action;
pub(super) use self::action::{ReadStep, Slot};
pub(super) use self::draft::stance_after;
pub(super) use self::tagger::Reader;
pub(super) use self::vocabulary::{Kind, Vocabulary};
