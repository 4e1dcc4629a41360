//! What the targets ask of the file formats: an error or a sound result, and that what is read can be written.

use std::io;

use kinegraph_formats::{Format, ReadOptions, WriteOptions, write_clip};
use kinegraph_motion::Clip;

/// Reads a character with its motion, and writes its first frame.
pub fn read_and_write(name: &str, bytes: &[u8]) {
    let Ok(contents) = kinegraph_formats::read(name, bytes, &ReadOptions::default(), &mut |it| sibling(it, bytes))
    else {
        return;
    };
    let rest = contents.character.skeleton.rest_local();
    write_first_frame(
        contents
            .clip
            .unwrap_or_else(|| Clip::new(contents.character, 30.0, rest)),
        bytes.len(),
    );
}

/// Writes in the format that `choice` picks, since all four would slow the fuzzer down.
pub fn write_first_frame(clip: Clip, choice: usize) {
    assert!(
        clip.locals
            .iter()
            .all(|it| it.translation.is_finite() && it.rotation.is_finite())
    );
    let first = Clip::new(
        clip.character.clone(),
        clip.fps,
        clip.locals[..clip.joint_count()].to_vec(),
    );
    let format = [Format::Gltf, Format::Fbx, Format::Bvh, Format::Npz][choice % 4];
    _ = write_clip(&first, format, &WriteOptions::default());
}

/// Reads a static mesh.
pub fn read_prop(name: &str, bytes: &[u8]) {
    let Ok((appearance, _)) =
        kinegraph_formats::read_prop(name, bytes, &ReadOptions::default(), &mut |it| sibling(it, bytes))
    else {
        return;
    };
    for mesh in appearance.meshes {
        assert!(
            mesh.triangles
                .iter()
                .flatten()
                .all(|&corner| (corner as usize) < mesh.positions.len())
        );
        assert!(
            mesh.material
                .is_none_or(|material| material < appearance.materials.len())
        );
    }
}

/// An OBJ is its own material library. No path that leaves the folder may ever be asked for.
fn sibling(path: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    assert!(
        !path.contains(['\\', ':']) && path.split('/').all(|part| !["", ".", ".."].contains(&part)),
        "{path}"
    );
    if path.ends_with(".mtl") {
        Ok(bytes.to_vec())
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Where `pattern` first occurs.
pub fn find(bytes: &[u8], pattern: &[u8]) -> Option<usize> {
    bytes.windows(pattern.len()).position(|window| window == pattern)
}
