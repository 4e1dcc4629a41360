//! The buffers, textures and materials that a source file refers to, for the engine to keep from being overwritten.

use std::path::{Path, PathBuf};

use kinegraph_engine::{Params, read_input};
use kinegraph_formats::{ReadOptions, read_prop};

/// Relative to the graph. The reader itself names them, so that the two cannot disagree.
pub(super) fn list(params: &Params) -> Vec<PathBuf> {
    let Ok(path) = params.path("path") else {
        return Vec::new();
    };
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut files = Vec::new();
    if let Some(bytes) = read_input(&params.locate(path), None)
        .ok()
        .filter(|bytes| may_refer(bytes))
    {
        // A prop's reader asks for every side file. Whether it then finds a mesh does not matter.
        read_prop(&path.to_string_lossy(), &bytes, &ReadOptions::default(), &mut |name| {
            files.push(folder.join(name));
            read_input(&params.locate(folder.join(name)), Some(&params.locate(folder)))
        })
        .ok();
    }
    files
}

/// Spares most motion files from being parsed.
fn may_refer(bytes: &[u8]) -> bool {
    let holds = |word: &[u8]| bytes.windows(word.len()).any(|it| it[0] == word[0] && it == word);
    // JSON may spell a key with escapes.
    [&b"\"uri\""[..], b"\\u00", b"Texture", b"mtllib"]
        .into_iter()
        .any(holds)
}
