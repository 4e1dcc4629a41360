//! What is wrong with a graph file, and where.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::text::line_at;

/// More than this are only counted: each costs a search through every name, and nobody reads so many.
const MAX_SHOWN: usize = 50;

/// Where a key or a value came from.
#[derive(Clone, Debug)]
pub(super) enum Place<'a> {
    /// These bytes of the file.
    File(Range<usize>),
    /// This `node.key=value`.
    Assignment(&'a str),
}

impl From<Option<Range<usize>>> for Place<'_> {
    fn from(span: Option<Range<usize>>) -> Self {
        Self::File(span.unwrap_or_default())
    }
}

/// One fault. It displays with the line that it is on.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
    /// Counting from one. `None` for a fault in an assignment.
    pub line: Option<usize>,
    rendered: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.rendered)
    }
}

/// Why a graph file does not compile.
#[derive(Clone, Debug)]
pub struct Invalid {
    /// The first fifty faults found, in order of line.
    pub diagnostics: Vec<Diagnostic>,
    /// How many there are in all.
    pub count: usize,
}

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for diagnostic in &self.diagnostics {
            writeln!(formatter, "{diagnostic}\n")?;
        }
        write!(
            formatter,
            "the graph has {} error{}",
            self.count,
            if self.count == 1 { "" } else { "s" }
        )
    }
}

impl std::error::Error for Invalid {}

/// Collects faults while a file compiles.
pub(super) struct Faults<'a> {
    path: &'a Path,
    text: &'a str,
    found: Invalid,
}

impl<'a> Faults<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        Self {
            path,
            text,
            found: Invalid {
                diagnostics: Vec::new(),
                count: 0,
            },
        }
    }

    /// A collector that describes nothing, for faults that do not matter.
    pub fn ignored(&self) -> Self {
        Self {
            found: Invalid {
                diagnostics: Vec::new(),
                count: MAX_SHOWN,
            },
            ..*self
        }
    }

    pub fn count(&self) -> usize {
        self.found.count
    }

    pub fn add(&mut self, place: &Place, message: String) {
        self.add_with_help(place, message, || None);
    }

    pub fn add_with_help(&mut self, place: &Place, message: String, help: impl FnOnce() -> Option<String>) {
        self.found.count += 1;
        if self.found.count > MAX_SHOWN {
            return;
        }
        let help = help();
        let path = self.path.display().to_string();
        let mut group = Group::with_title(Level::ERROR.primary_title(&message));
        let mut line = None;
        match place {
            Place::File(span) => {
                let start = self.text.floor_char_boundary(span.start);
                // A fault that spans lines is shown by its first.
                let line_end = self.text[start..]
                    .find('\n')
                    .map_or(self.text.len(), |length| start + length);
                let span = start..self.text.ceil_char_boundary(span.end.clamp(start, line_end));
                group = group.element(
                    Snippet::source(self.text)
                        .path(&path)
                        .annotation(AnnotationKind::Primary.span(span)),
                );
                line = Some(line_at(self.text.as_bytes(), start));
            }
            Place::Assignment(assignment) => group = group.element(Level::NOTE.message(format!("in `{assignment}`"))),
        }
        if let Some(help) = &help {
            group = group.element(Level::HELP.message(help));
        }
        let rendered = Renderer::plain().render(&[group]);
        self.found.diagnostics.push(Diagnostic {
            message,
            help,
            line,
            rendered,
        });
    }

    pub fn into_invalid(mut self) -> Invalid {
        self.found.diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        self.found
    }
}
