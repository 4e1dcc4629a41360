//! What a running node can see and do.
#![allow(
    unsafe_code,
    reason = "it calls the host's table, on the thread and for the time that the header allows"
)]

use crate::abi::{self, Arena};
use crate::{Character, Clip, Result, views};

/// One run of one node. Results are cached, so a node may depend only on what this gives it.
///
/// A getter fails for an optional input or parameter that was left out, so read one as `call.number("fps").ok()`.
pub struct Call<'a>(pub(crate) &'a abi::Call);

const REFUSED: &str = "the host refused the call";

impl Call<'_> {
    /// The clip on an input.
    pub fn clip(&self, input: &str) -> Result<Clip> {
        self.clips(input)?.into_iter().next().ok_or_else(|| missing(input))
    }

    /// The clips on a list input, in order.
    pub fn clips(&self, input: &str) -> Result<Vec<Clip>> {
        self.each(input, |name, index| unsafe {
            Some(views::read_clip((self.0.clip)(self.0, name, index).as_ref()?))
        })
    }

    /// The character on an input.
    pub fn character(&self, input: &str) -> Result<Character> {
        self.characters(input)?.into_iter().next().ok_or_else(|| missing(input))
    }

    /// The characters on a list input, in order.
    pub fn characters(&self, input: &str) -> Result<Vec<Character>> {
        self.each(input, |name, index| unsafe {
            Some(views::read_character((self.0.character)(self.0, name, index).as_ref()?))
        })
    }

    /// A number.
    pub fn number(&self, param: &str) -> Result<f64> {
        self.one(param, |name| unsafe { Some((self.0.number)(self.0, name)) })
    }

    /// A whole number.
    pub fn integer(&self, param: &str) -> Result<i64> {
        self.one(param, |name| unsafe { Some((self.0.integer)(self.0, name)) })
    }

    /// `true` or `false`.
    pub fn flag(&self, param: &str) -> Result<bool> {
        Ok(self.integer(param)? != 0)
    }

    /// `[x, y, z]`.
    pub fn vector(&self, param: &str) -> Result<[f64; 3]> {
        self.one(param, |name| unsafe { (self.0.vector)(self.0, name).as_ref().copied() })
    }

    /// A text, a choice, or a file's name.
    pub fn text(&self, param: &str) -> Result<String> {
        self.one(param, |name| unsafe {
            Some(abi::text((self.0.text)(self.0, name)).into())
        })
    }

    /// A file's content. The node runs again when it changes.
    pub fn file(&self, param: &str) -> Result<Vec<u8>> {
        self.one(param, |name| unsafe {
            let mut length = 0;
            let first = (self.0.file)(self.0, name, &mut length);
            (!first.is_null()).then(|| abi::items(first, length).into())
        })
    }

    /// Gives an output its clip, which the host checks. Every declared output needs a value.
    pub fn output_clip(&self, output: &str, clip: &Clip) -> Result<()> {
        let mut arena = Arena::default();
        let view = views::show_clip(clip, &mut arena)?;
        succeeded(
            unsafe { (self.0.output_clip)(self.0, arena.text(output), view) },
            REFUSED,
        )
    }

    /// Gives an output its character.
    pub fn output_character(&self, output: &str, character: &Character) -> Result<()> {
        let mut arena = Arena::default();
        let view = views::show_character(character, &mut arena)?;
        succeeded(
            unsafe { (self.0.output_character)(self.0, arena.text(output), view) },
            REFUSED,
        )
    }

    /// Reports something that the user should look into.
    pub fn warn(&self, message: &str) {
        self.report(abi::WARNING, message);
    }

    /// Reports something of interest that is no fault.
    pub fn note(&self, message: &str) {
        self.report(abi::NOTE, message);
    }

    /// Shows progress, and fails once the run is cancelled. Call it with `?` between the steps of long work.
    pub fn progress(&self, done: usize, total: usize) -> Result<()> {
        succeeded(
            unsafe { (self.0.progress)(self.0, done as u64, total as u64) },
            "cancelled",
        )
    }

    pub(crate) fn report(&self, level: u32, message: &str) {
        let mut arena = Arena::default();
        unsafe { (self.0.report)(self.0, level, arena.text(message)) }
    }

    fn each<T>(&self, name: &str, get: impl Fn(abi::Text, usize) -> Option<T>) -> Result<Vec<T>> {
        let mut arena = Arena::default();
        let name = arena.text(name);
        (0..unsafe { (self.0.count)(self.0, name) })
            .map(|index| Ok(get(name, index).ok_or(REFUSED)?))
            .collect()
    }

    fn one<T>(&self, name: &str, get: impl Fn(abi::Text) -> Option<T>) -> Result<T> {
        self.each(name, |name, _| get(name))?.pop().ok_or_else(|| missing(name))
    }
}

fn missing(name: &str) -> Box<dyn std::error::Error> {
    format!("`{name}` has no value, or is not declared").into()
}

fn succeeded(status: i32, otherwise: &str) -> Result<()> {
    if status == 0 { Err(otherwise.into()) } else { Ok(()) }
}
