//! The cache's binary encoding: little-endian and length-prefixed. No file that users keep is written in it.

use bincode::config::{Configuration, Fixint, Limit, LittleEndian, Varint};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// Stops a length read from an entry of another layout from reserving absurd amounts of memory.
const MAX_BYTES: usize = u32::MAX as usize;

const CONFIG: Configuration<LittleEndian, Fixint, Limit<MAX_BYTES>> = bincode::config::legacy().with_limit();

/// With numbers of varying width, for a graph's history, which is mostly small lengths.
const COMPACT: Configuration<LittleEndian, Varint, Limit<MAX_BYTES>> = bincode::config::standard().with_limit();

pub(crate) fn append_compact(bytes: &mut Vec<u8>, value: &impl Serialize) -> Result<()> {
    bincode::serde::encode_into_std_write(value, bytes, COMPACT)?;
    Ok(())
}

pub(crate) fn read_compact<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(bincode::serde::decode_from_slice(bytes, COMPACT)?.0)
}

pub(crate) fn append(bytes: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) -> Result<()> {
    bincode::serde::encode_into_std_write(value, bytes, CONFIG)?;
    Ok(())
}

/// Decodes one value from the front of `bytes`, and moves past it.
pub(crate) fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    let (value, length) = bincode::serde::decode_from_slice(bytes, CONFIG)?;
    *bytes = &bytes[length..];
    Ok(value)
}
