//! The table of formats: how each is recognised, read and written. A new format is one module and one row.

use std::path::Path;

use kinegraph_motion::Appearance;

use crate::error::{Result, ensure, error};
use crate::raw::{Raw, Space};
use crate::read::{Request, plain_text};
use crate::{Delivery, Report, bvh, fbx, gltf, npz, obj};

/// A family of files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Biovision Hierarchy.
    Bvh,
    /// Binary or ASCII FBX. Binary is what is written.
    Fbx,
    /// glTF, GLB and VRM. GLB is what is written.
    Gltf,
    /// VRM Animation, which is read as glTF.
    Vrma,
    /// NumPy arrays in Kimodo's layout.
    Npz,
    /// Wavefront OBJ, which is only read, as a prop.
    Obj,
}

pub(crate) struct Row {
    format: Format,
    /// What users call its files.
    names: &'static [&'static str],
    /// The first is the one that is written.
    extensions: &'static [&'static str],
    /// What its files begin with, in any case and after any blanks.
    signatures: &'static [&'static str],
    pub read_rig: Option<ReadRig>,
    pub read_prop: Option<ReadProp>,
    pub write: Option<Write>,
}

type ReadRig = fn(Request, &mut Report) -> Result<Raw>;
type ReadProp = fn(Request, &mut Report) -> Result<(Appearance, Space)>;
/// The list takes warnings of what the format cannot keep.
type Write = fn(&Delivery, &mut Vec<String>) -> Result<Vec<u8>>;

static TABLE: &[Row] = &[
    Row {
        format: Format::Bvh,
        names: &["BVH"],
        extensions: &["bvh"],
        signatures: &["HIERARCHY"],
        read_rig: Some(bvh::read),
        read_prop: None,
        write: Some(bvh::write),
    },
    Row {
        format: Format::Fbx,
        names: &["FBX"],
        extensions: &["fbx"],
        signatures: &["Kaydara FBX", "; FBX"],
        read_rig: Some(fbx::read),
        read_prop: Some(fbx::read_prop),
        write: Some(fbx::write),
    },
    Row {
        format: Format::Gltf,
        names: &["glTF", "GLB", "VRM"],
        extensions: &["glb", "gltf", "vrm", "vrma"],
        signatures: &["glTF", "{"],
        read_rig: Some(gltf::read),
        read_prop: Some(gltf::read_prop),
        write: Some(gltf::write),
    },
    Row {
        format: Format::Vrma,
        names: &["VRMA"],
        extensions: &["vrma"],
        signatures: &[],
        read_rig: None,
        read_prop: None,
        write: Some(gltf::write_vrma),
    },
    Row {
        format: Format::Npz,
        names: &["NPZ"],
        extensions: &["npz"],
        signatures: &[],
        read_rig: Some(npz::read),
        read_prop: None,
        write: Some(npz::write),
    },
    Row {
        format: Format::Obj,
        names: &["OBJ"],
        extensions: &["obj"],
        signatures: &[],
        read_rig: None,
        read_prop: Some(obj::read_prop),
        write: None,
    },
];

impl Format {
    /// The format that a file of this name is written in, whatever the case of its extension.
    pub fn for_writing(file_name: &str) -> Option<Self> {
        let extension = extension(file_name);
        let row = written_rows().find(|row| row.extensions[0] == extension);
        row.map(|row| row.format)
    }

    /// The extension of each format that is written.
    pub fn written_extensions() -> Vec<&'static str> {
        written_rows().map(|row| row.extensions[0]).collect()
    }

    /// The extensions of the files that may hold a clip.
    pub fn clip_extensions() -> Vec<&'static str> {
        let rows = TABLE.iter().filter(|row| row.read_rig.is_some());
        let all = std::collections::BTreeSet::from_iter(rows.flat_map(|row| row.extensions).copied());
        all.into_iter().collect()
    }

    pub(crate) fn writer(self) -> Result<Write> {
        let row = TABLE.iter().find(|row| row.format == self);
        row.and_then(|row| row.write)
            .ok_or_else(|| error!("this format is only read"))
    }
}

fn written_rows() -> impl Iterator<Item = &'static Row> {
    TABLE.iter().filter(|row| row.write.is_some())
}

/// A file's format, with the reader that `pick` takes from its row.
///
/// It goes by the content, since files get renamed, and by the name only where the content does not say.
pub(crate) fn recognise<T>(file_name: &str, bytes: &[u8], pick: fn(&Row) -> Option<T>) -> Result<(Format, T)> {
    const HEAD_BYTES: usize = 1024;
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(
        !bytes.starts_with(&[0; 8]),
        "it begins with zeros, as a copy or a download that failed does"
    );
    let head = plain_text(&bytes[..bytes.len().min(HEAD_BYTES)]).to_ascii_lowercase();
    let starts = |signature: &&str| head.trim_start().starts_with(&signature.to_ascii_lowercase());
    ensure!(
        !starts(&"version https://git-lfs"),
        "this is a Git LFS pointer, not the file; run `git lfs pull`"
    );
    let extension = extension(file_name);
    let by_content = TABLE.iter().find(|row| row.signatures.iter().any(starts));
    let by_name = TABLE.iter().find(|row| row.extensions.contains(&extension.as_str()));
    let found = by_content.or(by_name).and_then(|row| Some((row.format, pick(row)?)));
    found.ok_or_else(|| {
        let rows = TABLE.iter().filter(|row| pick(row).is_some());
        let mut names: Vec<_> = rows.flat_map(|row| row.names).copied().collect();
        let last = names.pop().unwrap_or_default();
        error!("this is not a {} or {last} file", names.join(", "))
    })
}

fn extension(file_name: &str) -> String {
    Path::new(file_name)
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}
