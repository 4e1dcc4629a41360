//! Reading text by words, keeping count of lines.

use crate::error::{Error, Result, error};

/// A finite number, with a decimal point or the decimal comma of some locales.
pub(super) fn parse_number(word: &str) -> Option<f64> {
    word.parse()
        .or_else(|_| word.replacen(',', ".", 1).parse())
        .ok()
        .filter(|number: &f64| number.is_finite())
}

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    /// The line, from 1, on which `rest` starts.
    pub line: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        // Old DOS tools end a file with Ctrl-Z, and some pad it with zeros.
        Self {
            rest: text.trim_end_matches(['\x1A', '\0']),
            line: 1,
        }
    }

    pub(super) fn error(&self, message: impl std::fmt::Display) -> Error {
        error!("line {}: {message}", self.line)
    }

    pub(super) fn unexpected(&self, found: &str, expected: &str) -> Error {
        let found: String = found.chars().take(30).collect();
        match found.is_empty() {
            true => self.error(format!(
                "the file ends where {expected} should be; it may have been cut short"
            )),
            false => self.error(format!("expected {expected} but found `{}`", found.escape_debug())),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn skip_space(&mut self) {
        let space = self.take(self.rest.len() - self.rest.trim_start().len());
        self.line += space.matches('\n').count();
    }

    /// The next word, brace or colon. Empty at the end of the text.
    pub(super) fn word(&mut self) -> &'a str {
        self.skip_space();
        let end = self.rest.find(|c: char| c.is_whitespace() || "{}:".contains(c));
        self.take(end.map_or(self.rest.len(), |end| end.max(1)))
    }

    /// Takes the next word if it is this one, in any case.
    pub(super) fn accept(&mut self, keyword: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.word().eq_ignore_ascii_case(keyword);
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn expect(&mut self, keyword: &str) -> Result<()> {
        let word = self.word();
        if word.eq_ignore_ascii_case(keyword) {
            Ok(())
        } else {
            Err(self.unexpected(word, &format!("`{keyword}`")))
        }
    }

    /// What is left of the line before any opening brace. Names may hold spaces and colons.
    pub(super) fn name(&mut self) -> &'a str {
        self.take(self.rest.find(['\n', '{']).unwrap_or(self.rest.len())).trim()
    }

    pub(super) fn number(&mut self) -> Result<f64> {
        let word = self.word();
        parse_number(word).ok_or_else(|| self.unexpected(word, "a number"))
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        let word = self.word();
        let whole = parse_number(word).filter(|number| *number >= 0.0 && number.fract() == 0.0);
        whole
            .map(|number| number as usize)
            .ok_or_else(|| self.unexpected(word, "a count"))
    }
}
