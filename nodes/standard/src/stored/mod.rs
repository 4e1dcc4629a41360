//! Values in files that users keep: locked beats, and what a host supplied from memory. `docs/locks.md` has the layout.
//!
//! Fields are stored under their Rust names. Renaming one breaks users' files, and a new one needs `#[serde(default)]`.
//! Test: `files_of_format_one_are_still_read`.

mod clip;
mod container;
mod soundness;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clip::{StoredClip, StoredShot};
pub use container::is_stored;
use kinegraph_engine::{Context, Origin, Result};
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Character, Clip};
pub use soundness::check_character;

/// The extension of a stored value of any kind.
pub const EXTENSION: &str = "kgv";

/// A clip with its character, labels, beats and guides, exactly.
pub fn write_clip(clip: &Clip) -> Result<Vec<u8>> {
    container::write("clip", None, &StoredClip::from(clip))
}

/// A shot as it was when one of its beats was locked.
pub(crate) struct ApprovedShot {
    /// The name of its Stitch.
    pub stitch: String,
    /// A hash of the poses that the Stitch was given for that beat.
    pub source: String,
    /// The beat's frames in `shot`.
    pub frames: Range<usize>,
    /// Without meshes.
    pub shot: Arc<Clip>,
}

/// A clip, what it was made from, and the shots that it is in.
pub(crate) fn write_approved(clip: &Clip, origin: Origin, shots: Vec<ApprovedShot>) -> Result<Vec<u8>> {
    let mut stored = StoredClip::from(clip);
    stored.shots.extend(shots.into_iter().map(|it| StoredShot {
        stitch: it.stitch,
        source: it.source,
        frames: it.frames,
        shot: StoredClip::from(&*it.shot),
    }));
    container::write("clip", Some(origin), &stored)
}

/// The shots that [`write_approved`] was given.
pub(crate) fn approved_shots(bytes: &[u8]) -> Result<Vec<ApprovedShot>> {
    let restored = |it: StoredShot| {
        Ok(ApprovedShot {
            shot: it.shot.around(&it.frames)?,
            stitch: it.stitch,
            source: it.source,
            frames: it.frames,
        })
    };
    let stored = container::read::<StoredClip>("clip", bytes)?;
    stored.shots.into_iter().map(restored).collect()
}

/// The origin that [`write_approved`] was given.
pub(crate) fn origin(bytes: &[u8]) -> Option<Origin> {
    container::open(bytes).ok()?.0.origin
}

/// Reads a locked beat, or what [`write_clip`] wrote.
pub fn read_clip(bytes: &[u8]) -> Result<Clip> {
    container::read::<StoredClip>("clip", bytes)?.try_into()
}

/// A character with its bone map and meshes, exactly.
pub fn write_character(character: &Character) -> Result<Vec<u8>> {
    container::write("character", None, character)
}

/// Reads what [`write_character`] wrote, or the character of a stored clip.
pub fn read_character(bytes: &[u8]) -> Result<Character> {
    if container::open(bytes)?.0.kind == "clip" {
        return Ok(Arc::unwrap_or_clone(read_clip(bytes)?.character));
    }
    let character = container::read("character", bytes)?;
    check_character(&character).map(|()| character)
}

/// A prop, exactly.
pub fn write_prop(prop: &Prop) -> Result<Vec<u8>> {
    container::write("prop", None, prop)
}

/// Reads what [`write_prop`] wrote.
pub fn read_prop(bytes: &[u8]) -> Result<Prop> {
    let prop: Prop = container::read("prop", bytes)?;
    soundness::check_appearance(&prop.appearance, 0).map(|()| prop)
}

/// The value in a node's input file, if that is a stored one.
pub fn load<T>(context: &Context, path: &Path, read: fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION)) {
        return Ok(None);
    }
    let value = read(&context.read(path)?).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(Some(value))
}
