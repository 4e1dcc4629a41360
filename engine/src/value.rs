//! The values that flow between nodes, and how they become cache blobs.
//!
//! A value may refer to another by hash. The other is then stored once, however many values refer to it.

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::Digest;
use crate::{Result, encoding};

pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// Encoded values that have yet to be stored, each after those that it refers to.
pub(crate) type Blobs = Vec<(Digest, Vec<u8>)>;

/// The type of a port. Keep each in a `static`.
#[derive(Debug)]
pub struct ValueType {
    /// Shown in help and in messages. Two ports can be linked when their types have the same name.
    pub name: &'static str,
    encode: fn(&Shared, &mut Encoder) -> Result<()>,
    decode: fn(&mut Decoder) -> Result<Shared>,
    memory_bytes: fn(&Shared) -> usize,
}

/// Stores a value that refers to others. Equal values must give equal bytes, so hash maps will not do.
pub trait Codec {
    /// What nodes see.
    type Value: Any + Send + Sync;

    /// Writes the value. An error fails the node that made it.
    fn encode(value: &Self::Value, encoder: &mut Encoder) -> Result<()>;

    /// Reads what `encode` wrote, in the same order.
    fn decode(decoder: &mut Decoder) -> Result<Self::Value>;

    /// What the value takes in memory, if that may be much more than its encoding. It counts against the cache's limit.
    fn memory_bytes(_value: &Self::Value) -> usize {
        0
    }
}

struct Plain<T>(PhantomData<T>);

impl<T: Serialize + DeserializeOwned + Any + Send + Sync> Codec for Plain<T> {
    type Value = T;

    fn encode(value: &T, encoder: &mut Encoder) -> Result<()> {
        encoder.write(value)
    }

    fn decode(decoder: &mut Decoder) -> Result<T> {
        decoder.read()
    }
}

impl ValueType {
    /// A type that is stored by its own codec.
    pub const fn new<C: Codec>(name: &'static str) -> Self {
        Self {
            name,
            encode: |value, encoder| C::encode(&*downcast::<C::Value>(value)?, encoder),
            decode: |decoder| Ok(Arc::new(C::decode(decoder)?)),
            memory_bytes: |value| value.downcast_ref().map_or(0, C::memory_bytes),
        }
    }

    /// A type that is stored whole, through serde.
    pub const fn serde<T: Serialize + DeserializeOwned + Any + Send + Sync>(name: &'static str) -> Self {
        Self::new::<Plain<T>>(name)
    }

    /// Hashes `value`. Whatever it shares with `known` is not encoded again.
    pub(crate) fn freeze(&self, value: Shared, known: &[Arc<Hashed>], blobs: &mut Blobs) -> Result<Arc<Hashed>> {
        if let Some(same) = find(known, &value) {
            return Ok(same.clone());
        }
        let mut encoder = Encoder {
            bytes: Vec::new(),
            parts: Vec::new(),
            known,
            blobs,
        };
        encoder.write(self.name)?;
        (self.encode)(&value, &mut encoder)?;
        let Encoder { mut bytes, parts, .. } = encoder;
        bytes.extend(trailer(&parts));
        let size = bytes.len().max((self.memory_bytes)(&value));
        let hashed = Hashed {
            digest: Digest::of(&bytes),
            value,
            size,
            parts,
        };
        blobs.push((hashed.digest, bytes));
        Ok(Arc::new(hashed))
    }

    /// The inverse of [`ValueType::freeze`]. `load` finds the values that this one refers to.
    pub(crate) fn thaw(&self, digest: Digest, bytes: &[u8], load: Load) -> Result<Arc<Hashed>> {
        let mut decoder = Decoder {
            bytes,
            parts: Vec::new(),
            load,
        };
        let name: String = decoder.read()?;
        let value = (self.decode)(&mut decoder)?;
        if name != self.name || decoder.bytes != trailer(&decoder.parts) {
            return Err(format!("the stored value is no {}", self.name).into());
        }
        let size = bytes.len().max((self.memory_bytes)(&value));
        Ok(Arc::new(Hashed {
            digest,
            value,
            size,
            parts: decoder.parts,
        }))
    }
}

/// Ends a blob: the hashes of its parts, then how many there are. Trimming the cache reads it without knowing the type.
fn trailer(parts: &[Arc<Hashed>]) -> Vec<u8> {
    parts
        .iter()
        .flat_map(|part| part.digest.0)
        .chain((parts.len() as u32).to_le_bytes())
        .collect()
}

/// A value with its content hash.
pub(crate) struct Hashed {
    pub digest: Digest,
    pub value: Shared,
    /// Bytes in memory, without those of `parts`.
    pub size: usize,
    /// The values that it refers to.
    pub parts: Vec<Arc<Hashed>>,
}

fn find<'a>(known: &'a [Arc<Hashed>], value: &Shared) -> Option<&'a Arc<Hashed>> {
    known.iter().find_map(|it| {
        if Arc::ptr_eq(&it.value, value) {
            Some(it)
        } else {
            find(&it.parts, value)
        }
    })
}

pub(crate) fn downcast<T: Any + Send + Sync>(value: &Shared) -> Result<Arc<T>> {
    value
        .clone()
        .downcast()
        .map_err(|_| format!("the value is not a `{}`", type_name::<T>()).into())
}

/// Where a [`Codec`] writes.
pub struct Encoder<'a> {
    bytes: Vec<u8>,
    parts: Vec<Arc<Hashed>>,
    known: &'a [Arc<Hashed>],
    blobs: &'a mut Blobs,
}

impl Encoder<'_> {
    /// Writes plain data.
    pub fn write(&mut self, data: &(impl Serialize + ?Sized)) -> Result<()> {
        encoding::append(&mut self.bytes, data)
    }

    /// Makes room for about this many more bytes, or fails if there is not enough memory. Writing would abort instead.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        let trailer = blake3::OUT_LEN * (self.parts.len() + 1);
        self.bytes
            .try_reserve(bytes + trailer)
            .map_err(|_| "there is not enough memory to store its result".into())
    }

    /// Writes only the hash of `value`, which is stored by itself.
    pub fn refer<T: Any + Send + Sync>(&mut self, value_type: &ValueType, value: &Arc<T>) -> Result<()> {
        let part = value_type.freeze(value.clone(), self.known, self.blobs)?;
        self.write(&part.digest)?;
        self.parts.push(part);
        Ok(())
    }
}

type Load<'a> = &'a dyn Fn(&ValueType, Digest) -> Option<Arc<Hashed>>;

/// Where a [`Codec`] reads.
pub struct Decoder<'a> {
    bytes: &'a [u8],
    parts: Vec<Arc<Hashed>>,
    load: Load<'a>,
}

impl Decoder<'_> {
    /// Reads what [`Encoder::write`] wrote.
    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        encoding::take(&mut self.bytes)
    }

    /// Loads what [`Encoder::refer`] referred to.
    pub fn follow<T: Any + Send + Sync>(&mut self, value_type: &ValueType) -> Result<Arc<T>> {
        let part = (self.load)(value_type, self.read()?).ok_or("a value that it refers to is gone")?;
        let value = downcast(&part.value);
        self.parts.push(part);
        value
    }
}
