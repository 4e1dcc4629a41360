//! Telling formats apart.

use std::path::Path;

use crate::error::{Result, ensure, error};

/// A family of animation files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Biovision Hierarchy.
    Bvh,
    /// glTF, GLB and VRM. GLB is what is written.
    Gltf,
    /// Binary or ASCII FBX. Binary is what is written.
    Fbx,
    /// NumPy arrays in Kimodo's layout.
    Npz,
}

impl Format {
    /// The format that a file of this name is written in, whatever the case of its extension.
    pub fn for_writing(file_name: &str) -> Option<Self> {
        match extension(file_name).as_str() {
            "bvh" => Some(Self::Bvh),
            "glb" => Some(Self::Gltf),
            "fbx" => Some(Self::Fbx),
            "npz" => Some(Self::Npz),
            _ => None,
        }
    }

    /// Goes by the content, since files get renamed, and by the name only where the content does not say.
    pub(crate) fn of(file_name: &str, bytes: &[u8]) -> Result<Self> {
        check_present(bytes)?;
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        let starts = |magic: &str| {
            text.get(..magic.len())
                .is_some_and(|s| s.eq_ignore_ascii_case(magic.as_bytes()))
        };
        let signatures = [
            ("glTF", Self::Gltf),
            ("{", Self::Gltf),
            ("Kaydara FBX", Self::Fbx),
            ("; FBX", Self::Fbx),
            ("HIERARCHY", Self::Bvh),
        ];
        let by_content = signatures
            .into_iter()
            .find(|(magic, _)| starts(magic))
            .map(|(_, format)| format);
        let by_name = match extension(file_name).as_str() {
            "gltf" | "vrm" | "vrma" => Some(Self::Gltf),
            _ => Self::for_writing(file_name),
        };
        by_content
            .or(by_name)
            .ok_or_else(|| error!("this is not a BVH, FBX, glTF, GLB, VRM or NPZ file"))
    }
}

/// Refuses what is left where a file failed to arrive.
pub(crate) fn check_present(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(
        !bytes.starts_with(&[0; 8]),
        "it begins with zeros, as a copy or a download that failed does"
    );
    let is_pointer = bytes
        .strip_prefix(b"\xEF\xBB\xBF")
        .unwrap_or(bytes)
        .starts_with(b"version https://git-lfs");
    ensure!(
        !is_pointer,
        "this is a Git LFS pointer, not the file; run `git lfs pull`"
    );
    Ok(())
}

fn extension(file_name: &str) -> String {
    Path::new(file_name)
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}
