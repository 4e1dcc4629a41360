//! Files that a file refers to: glTF buffers, and textures.

use std::collections::HashSet;
use std::io;

use crate::budget::Budget;
use crate::error::{Result, ensure, error};

/// Reads a file by its path from the folder of the file being read. The path has `/` between its parts and does not
/// spell a way out of that folder. Refusing a symbolic link that leads out is left to this function.
pub type Siblings<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

/// The folder of the file being read.
pub(crate) struct Folder<'a> {
    siblings: Siblings<'a>,
    pub budget: &'a Budget,
    seen: HashSet<String>,
}

impl<'a> Folder<'a> {
    pub(crate) fn new(siblings: Siblings<'a>, budget: &'a Budget) -> Self {
        Self {
            siblings,
            budget,
            seen: HashSet::new(),
        }
    }

    /// Reads `path`, which is a file's word and so is not trusted.
    pub(crate) fn read(&mut self, path: &str) -> Result<Vec<u8>> {
        let confined = confine(path)?;
        let bytes = (self.siblings)(&confined).map_err(|cause| error!("cannot read `{path}`: {cause}"))?;
        if self.seen.insert(confined.to_lowercase()) {
            self.budget.include(bytes.len());
        }
        self.budget.spend(bytes.len()).map(|()| bytes)
    }
}

fn confine(path: &str) -> Result<String> {
    let mut parts = Vec::new();
    let mut inside = !path.starts_with(['/', '\\']) && !path.contains([':', '\0']);
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => inside &= parts.pop().is_some(),
            _ => parts.push(part),
        }
    }
    ensure!(
        inside && !parts.is_empty(),
        "`{path}` is outside the file's folder; move it into that folder or embed it"
    );
    Ok(parts.join("/"))
}
