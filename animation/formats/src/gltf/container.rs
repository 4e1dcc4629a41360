//! The GLB wrapper, and where buffers come from.

use std::borrow::Cow;
use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use kinegraph_motion::Original;
use serde_json::Value;

use super::document::Document;
use super::json::{index, items, text};
use super::{lean, meshopt};
use crate::error::{Result, ensure, error};
use crate::siblings::Folder;
use crate::{Report, limits};

const OBJECT_LISTS: [&str; 10] = [
    "accessors",
    "animations",
    "bufferViews",
    "buffers",
    "images",
    "materials",
    "meshes",
    "nodes",
    "scenes",
    "skins",
];

/// `choose` picks the only take that will be read, if any, from a document that may merely outline its takes.
pub(super) fn open(
    bytes: &[u8],
    choose: impl FnOnce(&Value) -> Option<usize>,
    folder: &mut Folder,
    report: &mut Report,
) -> Result<Document> {
    let is_glb = bytes.starts_with(b"glTF");
    report.format = if is_glb { "GLB" } else { "glTF" }.into();
    let (json, embedded) = if is_glb { split_glb(bytes)? } else { (bytes, None) };
    let json = parse_json(json, choose)?;
    let load = |(number, buffer): (usize, &Value)| match buffer["uri"].as_str() {
        _ if meshopt::extension(buffer).is_some_and(|extension| extension["fallback"] == true) => Ok(Cow::default()),
        Some(uri) => read_uri(uri, folder)
            .map(Cow::Owned)
            .map_err(|cause| cause.within(format!("buffer {number}"))),
        None => Ok(Cow::Borrowed(embedded.filter(|_| number == 0).unwrap_or_default())),
    };
    let buffers: Vec<_> = items(&json["buffers"])
        .iter()
        .enumerate()
        .map(load)
        .collect::<Result<_>>()?;
    for (number, (buffer, bytes)) in items(&json["buffers"]).iter().zip(&buffers).enumerate() {
        let declared = index(&buffer["byteLength"]).unwrap_or(0);
        let found = bytes.len();
        let is_whole = declared <= found || (found == 0 && !buffer["extensions"].is_null());
        ensure!(
            is_whole,
            "buffer {number} declares {declared} bytes but has {found}; it may have been cut short"
        );
    }
    Document::within(folder.budget.clone(), json, &buffers)
}

/// What reading kept of a character's file, which has this many textures. A stored value can hold anything there.
pub(super) fn reopen(original: &Original, textures: usize) -> Result<Document> {
    let attempt = || {
        let json = parse_json(original.json.as_bytes(), |_| None)?;
        let (mut nodes, count) = (HashSet::new(), items(&json["nodes"]).len());
        let fits = original
            .joint_nodes
            .iter()
            .all(|(_, node)| *node < count && nodes.insert(node));
        ensure!(
            fits && items(&json["images"]).len() == textures,
            "its joints or textures do not match its glTF"
        );
        Document::new(json, &[&original.buffer])
    };
    attempt().map_err(|cause| cause.within("the character is damaged"))
}

fn parse_json(bytes: &[u8], choose: impl FnOnce(&Value) -> Option<usize>) -> Result<Value> {
    limits::check_json(bytes)?;
    let padded = kinegraph_text::decode(bytes);
    // The chunk should be padded with spaces, but zeros occur.
    let whole = padded.trim_end_matches('\0');
    let json = lean::parse(whole, choose).map_or_else(|| serde_json::from_str(whole), Ok);
    let json = json.map_err(|cause| error!("it is not valid glTF: {cause}"))?;
    let version = text(&json["asset"]["version"]);
    ensure!(!version.is_empty(), "it is not glTF: it has no `asset.version`");
    ensure!(version.starts_with('2'), "it is glTF {version}; export it as glTF 2.0");
    ensure!(
        !items(&json["extensionsRequired"])
            .iter()
            .any(|name| name == "KHR_draco_mesh_compression"),
        "its meshes are compressed with Draco, which is not supported; export it without Draco, or unpack it with \
         `gltf-transform copy IN.glb OUT.glb`"
    );
    for list in OBJECT_LISTS {
        ensure!(
            items(&json[list]).iter().all(Value::is_object),
            "it is not valid glTF: `{list}` holds a non-object"
        );
    }
    Ok(json)
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let (version, length) = word(4)
        .zip(word(8))
        .ok_or_else(|| error!("it ends inside the GLB header"))?;
    ensure!(version == 2, "it is GLB version {version}; export it as glTF 2.0");
    ensure!(
        length <= bytes.len(),
        "it declares {length} bytes but has {}; it may have been cut short",
        bytes.len()
    );
    let mut at = 12;
    let mut json = None;
    let mut buffer = None;
    while let Some(size) = word(at).filter(|_| at + 8 <= length) {
        let chunk = bytes[at + 8..]
            .get(..size)
            .ok_or_else(|| error!("the chunk at byte {at} runs past its end"))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => buffer = buffer.or(Some(chunk)),
            _ => {}
        }
        at += 8 + size;
    }
    Ok((json.ok_or_else(|| error!("it has no JSON chunk"))?, buffer))
}

pub(super) fn read_uri(uri: &str, folder: &mut Folder) -> Result<Vec<u8>> {
    let Some(data) = uri.strip_prefix("data:") else {
        return folder.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    };
    let (_, encoded) = data
        .split_once(";base64,")
        .ok_or_else(|| error!("its data URI is not base64"))?;
    STANDARD_NO_PAD
        .decode(encoded.trim_end_matches('='))
        .map_err(|cause| error!("its data URI is damaged: {cause}"))
}
