//! The bytes around a stored value: signature, format number, header, value, checksum.

use kinegraph_engine::{Origin, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Like PNG's, it does not survive a transfer that takes the file for text.
const SIGNATURE: &[u8; 8] = b"\x89KGV\r\n\x1a\n";

/// Raised only for a change that an older reader would misread. A new field with a default is not one.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

/// Whether these bytes begin like a stored value.
pub fn is_stored(bytes: &[u8]) -> bool {
    bytes.starts_with(&SIGNATURE[..4])
}

pub(super) fn write(kind: &str, origin: Option<Origin>, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = [&SIGNATURE[..], &FORMAT.to_le_bytes()].concat();
    ciborium::into_writer(
        &Header {
            kind: kind.into(),
            origin,
        },
        &mut bytes,
    )?;
    ciborium::into_writer(value, &mut bytes)?;
    bytes.extend(blake3::hash(&bytes).as_bytes());
    Ok(bytes)
}

/// Also gives the value, still encoded.
pub(super) fn open(bytes: &[u8]) -> Result<(Header, &[u8])> {
    const DAMAGED: &str = "it is damaged or cut short. Restore it from version control or a backup";
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer, not the file itself. Run `git lfs pull`".into());
    }
    if !is_stored(bytes) {
        return Err("it is not a value that Kinegraph stored".into());
    }
    let (format, rest) = bytes
        .strip_prefix(SIGNATURE)
        .and_then(<[u8]>::split_first_chunk)
        .ok_or(DAMAGED)?;
    let format = u32::from_le_bytes(*format);
    if format > FORMAT {
        return Err(format!("format {format} needs a newer Kinegraph; this one reads format {FORMAT}").into());
    }
    let (mut items, checksum) = rest.split_last_chunk::<{ blake3::OUT_LEN }>().ok_or(DAMAGED)?;
    if blake3::hash(&bytes[..bytes.len() - checksum.len()]) != *checksum {
        return Err(DAMAGED.into());
    }
    Ok((decode(&mut items)?, items))
}

pub(super) fn read<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<T> {
    let (header, mut value) = open(bytes)?;
    if header.kind != kind {
        return Err(format!("it holds a {}, not a {kind}", header.kind).into());
    }
    decode(&mut value)
}

fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T> {
    ciborium::from_reader(bytes).map_err(|error| {
        let detail = match error {
            ciborium::de::Error::Semantic(_, message) => message,
            _ => "it is not well-formed CBOR".into(),
        };
        format!("its content is not as this Kinegraph expects, so a newer one may have written it: {detail}").into()
    })
}
