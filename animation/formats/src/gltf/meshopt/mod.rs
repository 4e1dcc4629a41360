//! The bitstreams of `EXT_meshopt_compression` and `KHR_meshopt_compression`.
//!
//! The `meshopt` crate wraps the reference decoder, but would make a C++ compiler a requirement of every build.

mod filters;
mod indices;
mod vertices;

use serde_json::Value;

use super::json::{index, text};
use crate::error::{Result, error};

/// No stream expands by more than this. A run of equal vertices comes nearest.
const MAX_EXPANSION: usize = 1024;

/// The compression settings of a buffer or a view, if it has any.
pub(super) fn extension(owner: &Value) -> Option<&Value> {
    ["EXT_meshopt_compression", "KHR_meshopt_compression"]
        .iter()
        .find_map(|name| owner["extensions"].get(name))
}

/// Decodes a view that should come to `length` bytes.
pub(super) fn decode(settings: &Value, stream: &[u8], length: usize) -> Result<Vec<u8>> {
    let attempt = || {
        let count = index(&settings["count"])?;
        let stride = index(&settings["byteStride"])?;
        count
            .checked_mul(stride)
            .filter(|&size| size <= length && size <= MAX_EXPANSION * stream.len())?;
        let narrow = |all: Vec<u32>| {
            all.iter()
                .flat_map(|it| it.to_le_bytes().into_iter().take(stride))
                .collect()
        };
        match (text(&settings["mode"]), stride) {
            ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
                let mut bytes = vertices::decode(stream, count, stride)?;
                filters::apply(text(&settings["filter"]), &mut bytes, stride).map(|()| bytes)
            }
            ("TRIANGLES", 2 | 4) => indices::decode_triangles(stream, count).map(narrow),
            ("INDICES", 2 | 4) => indices::decode_sequence(stream, count).map(narrow),
            _ => None,
        }
    };
    attempt().ok_or_else(|| error!("its meshopt data is damaged"))
}

/// Undoes the interleaving of signs that makes small differences into small numbers.
fn unzigzag(value: u32) -> u32 {
    (value >> 1) ^ (value & 1).wrapping_neg()
}
