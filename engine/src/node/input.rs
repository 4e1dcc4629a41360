//! Reading a file that may be anything: a pipe, a device, a terabyte, or a link to somewhere else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::MAX_INPUT_BYTES;

/// Reads an ordinary file of at most [`MAX_INPUT_BYTES`], which must really lie `within` a folder if one is given.
/// A node uses [`crate::Context::read`], which also tracks the file.
pub fn read_input(path: &Path, within: Option<&Path>) -> io::Result<Vec<u8>> {
    if let Some(folder) = within
        && !path.canonicalize()?.starts_with(folder.join(".").canonicalize()?)
    {
        let reason = "a symbolic link leads outside the file's folder; copy it into that folder or embed it";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
    }
    let metadata = fs::metadata(path)?;
    // A pipe or a device would block or never end.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let length = metadata.len();
    let mut bytes = Vec::new();
    if length > MAX_INPUT_BYTES {
        let reason = format!("its {length} bytes are over the limit of {} GiB", MAX_INPUT_BYTES >> 30);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
    }
    bytes.try_reserve_exact(length as usize).map_err(|_| {
        io::Error::new(
            io::ErrorKind::OutOfMemory,
            format!("there is not enough memory for its {length} bytes"),
        )
    })?;
    // Some files in /proc declare no length and never end.
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
