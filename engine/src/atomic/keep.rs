//! Keeping a file that is in the way of an output.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use crate::read_input;

/// Whether these bytes are the writer's own unchanged output.
pub(crate) type IsOwn<'a> = &'a dyn Fn(&[u8]) -> bool;

/// Whether replacing the file could lose someone's work. An empty one holds none, and an unreadable one may.
pub(crate) fn must_keep(path: &Path, is_own: IsOwn) -> bool {
    let has_content = fs::metadata(path).is_ok_and(|file| file.len() > 0);
    has_content && !read_input(path, None).is_ok_and(|bytes| is_own(&bytes))
}

/// Gives the file the first free name of the form `NAME.kept-N.EXT`, unless an equal file has one already.
pub(super) fn keep_beside(path: &Path) -> io::Result<OsString> {
    let mut number = 0;
    loop {
        number += 1;
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(".kept-{number}"));
        if let Some(extension) = path.extension() {
            name.push(".");
            name.push(extension);
        }
        let kept = path.with_file_name(&name);
        // A link never replaces a file, and leaves no moment at which `path` is missing.
        match (fs::hard_link(path, &kept), fs::symlink_metadata(&kept)) {
            (Ok(()), _) => return Ok(name),
            (_, Ok(other)) if other.is_file() && are_equal(path, &kept) => return Ok(name),
            (_, Ok(_)) => {}
            // Some disks have no links.
            (_, Err(_)) => return fs::rename(path, &kept).map(|()| name),
        }
    }
}

fn are_equal(one: &Path, other: &Path) -> bool {
    let length = |path| fs::metadata(path).ok().map(|file| file.len());
    let content = |path| read_input(path, None).ok();
    length(one) == length(other) && content(one).is_some_and(|bytes| Some(bytes) == content(other))
}
