//! A folder of takes. Baking only ever adds files to it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, Value};

use crate::disk::{self, here_if_empty};
use crate::fields::{self, MAX_BYTES};
use crate::take::KIND;
use crate::{Error, Result, Take};

/// Enough of a file's start to hold a take's header, under any comments that a user added.
const HEADER_BYTES: u64 = 64 << 10;
const LONGEST_STEM_BYTES: usize = 60;

/// A take on disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its file.
    pub path: PathBuf,
    /// Its [`Take::id`].
    pub id: String,
    /// Its [`Take::name`].
    pub name: String,
    /// Its [`Take::source`].
    pub source: String,
    /// Its [`Take::active`].
    pub active: bool,
}

/// The takes in a folder, by file name. They are known by their content, so they may be renamed.
pub fn list(folder: &Path) -> Result<Vec<Entry>> {
    let files = match fs::read_dir(here_if_empty(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        files => files.map_err(|error| Error::cannot("read the folder", folder, error))?,
    };
    let names = files.flatten().map(|file| file.file_name());
    // Hidden files are editors' backups and writes in progress.
    let shown = names.filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let mut takes: Vec<Entry> = shown.filter_map(|name| peek(&folder.join(name))).collect();
    takes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(takes)
}

/// Reads the header line by line, so that a take is still known while an edit has left it invalid.
fn peek(path: &Path) -> Option<Entry> {
    let bytes = read_up_to(path, HEADER_BYTES).ok()?;
    let text = fields::decode(&bytes);
    let header = text
        .lines()
        .take_while(|line| !line.trim_start().starts_with("[controls"));
    let lines: Vec<DocumentMut> = header.filter(|line| line.contains('=')).flat_map(str::parse).collect();
    let value = |key: &str| lines.iter().find_map(|line| line.get(key));
    let text = |key: &str| value(key).and_then(Item::as_str).unwrap_or_default().to_owned();
    let active = value("active").and_then(Item::as_bool).unwrap_or(false);
    let entry = Entry {
        path: path.into(),
        id: text("id"),
        name: text("name"),
        source: text("source"),
        active,
    };
    (text("kind") == KIND).then_some(entry)
}

fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would block.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a take, a rig file or a recording with `parse`. Any error names the file.
pub fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = read_up_to(path, MAX_BYTES as u64 + 1).map_err(|error| Error::cannot("read", path, error))?;
    parse(&bytes).map_err(|error| error.in_file(path))
}

/// The take in a folder that was baked from this source.
pub(crate) fn find(folder: &Path, source: &str) -> Result<Option<Entry>> {
    Ok(list(folder)?.into_iter().find(|entry| entry.source == source))
}

/// Refuses a folder that is marked read-only, or would have to be made in one, even for an administrator.
pub fn check_writable(folder: &Path) -> Result<()> {
    let existing = folder
        .ancestors()
        .map(here_if_empty)
        .find_map(|path| Some((path, fs::metadata(path).ok()?)));
    let fault = match existing {
        Some((path, metadata)) if !metadata.is_dir() => format!("{} is a file", path.display()),
        // On Windows the flag on a folder only means that it has a custom icon.
        Some((path, metadata)) if cfg!(unix) && metadata.permissions().readonly() => {
            format!("{} is read-only", path.display())
        }
        _ => return Ok(()),
    };
    Err(unwritable(folder, fault))
}

fn unwritable(folder: &Path, fault: impl std::fmt::Display) -> Error {
    Error::Refused(format!(
        "cannot bake into {}: {fault}. Make it writable, or choose another folder",
        folder.display()
    ))
}

/// Adds a take as a new, numbered file, unless the folder has one of the same source. Also says whether it is new.
pub fn store(folder: &Path, take: &Take) -> Result<(Entry, bool)> {
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => unwritable(folder, "it is read-only"),
        _ => Error::cannot("write a take in", folder, error),
    };
    // Held to the end, so that two bakes of one clip make one take. Where folders cannot be locked they race for
    // the same name, and the loser looks again.
    let made = check_writable(folder).and_then(|()| fs::create_dir_all(here_if_empty(folder)).map_err(failed));
    let _lock = disk::lock(folder);
    let stem = file_stem(&take.name);
    for number in 1_u64.. {
        let file_name = format!("{stem}-{number:03}.take.toml");
        let path = folder.join(&file_name);
        if path.symlink_metadata().is_ok() {
            continue;
        }
        let takes = list(folder)?;
        if let Some(entry) = takes.iter().find(|entry| entry.source == take.source) {
            return Ok((entry.clone(), false));
        }
        made.clone()?;
        let name = format!("{} {number}", take.name);
        if takes.iter().any(|entry| entry.name == name) {
            continue;
        }
        let id = blake3::hash(format!("{}/{file_name}", take.source).as_bytes()).to_hex()[..16].to_owned();
        let text = Take {
            id: id.clone(),
            name: name.clone(),
            active: false,
            ..take.clone()
        }
        .write();
        if text.len() > MAX_BYTES {
            return Err(Error::Invalid(
                "the take would be too large to read back; bake it beat by beat".into(),
            ));
        }
        match disk::create(&path, &text) {
            Ok(_) => {
                return Ok((
                    Entry {
                        path,
                        id,
                        name,
                        source: take.source.clone(),
                        active: false,
                    },
                    true,
                ));
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(failed(error)),
        }
    }
    unreachable!("a folder cannot hold a file of every number")
}

/// Changes a take's name or whether it is active, at the user's wish. Every other line stays as it is.
pub fn relabel(path: &Path, name: Option<&str>, active: Option<bool>) -> Result<()> {
    let _lock = path.parent().and_then(disk::lock);
    let mut document = read(path, |bytes| {
        Take::read(bytes)?;
        Ok(fields::parse(&fields::decode(bytes))?.into_mut())
    })?;
    for (key, new) in [
        ("name", name.and_then(|name| fields::quoted(name).parse().ok())),
        ("active", active.map(Value::from)),
    ] {
        let Some(mut new): Option<Value> = new else { continue };
        if let Some(old) = document.get(key).and_then(Item::as_value) {
            *new.decor_mut() = old.decor().clone();
        }
        document[key] = Item::Value(new);
    }
    disk::replace(path, &document.to_string()).map_err(|error| Error::cannot("write", path, error))
}

/// A name is free text, so only its letters and digits are used.
fn file_stem(name: &str) -> String {
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .collect();
    let stem = if words.is_empty() {
        "take".into()
    } else {
        words.join("_").to_lowercase()
    };
    stem[..stem.floor_char_boundary(LONGEST_STEM_BYTES)].into()
}
