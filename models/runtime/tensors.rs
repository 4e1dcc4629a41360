//! Reads the files of a large checkpoint, one tensor at a time, so that none is ever held whole.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::de::DeserializeOwned;

use crate::hub::is_lfs_pointer;
use crate::runtime::json_limit::check_json;
use crate::{Error, Result};

const MAX_HEADER_BYTES: u64 = 16 << 20;
/// Settings, statistics and tokenizers are far below this.
const MAX_SMALL_FILE_BYTES: u64 = 64 << 20;
const CHUNK_VALUES: usize = 1 << 16;
const SAMPLES: u64 = 256;

/// A `.safetensors` file whose header has been read.
pub(crate) struct Tensors {
    pub path: PathBuf,
    header: Metadata,
    data_start: u64,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let damaged = |why: String| Error::checkpoint(path, format!("{why}. Delete it, and download it again"));
        let (mut file, length) = open(path)?;
        let mut size = [0; 8];
        file.read_exact(&mut size)
            .map_err(|_| damaged("it is empty or cut short".into()))?;
        let size = u64::from_le_bytes(size);
        if size > MAX_HEADER_BYTES.min(length - 8) {
            return Err(damaged("it is not a safetensors file, or it is cut short".into()));
        }
        let header: Metadata = serde_json::from_reader(io::BufReader::new(file.take(size)))
            .map_err(|error| damaged(format!("its header is damaged ({error})")))?;
        let expected = (8 + size).saturating_add(header.data_len() as u64);
        if length != expected {
            let how = if length < expected { "cut short" } else { "too long" };
            return Err(damaged(format!("it is {how}: {length} bytes instead of {expected}")));
        }
        Ok(Self {
            path: path.into(),
            header,
            data_start: 8 + size,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.info(name).is_some()
    }

    /// Fails unless the tensor is there, with this shape and a type of float.
    pub fn expect(&self, name: &str, shape: &[usize]) -> Result<&TensorInfo> {
        let why = match self.header.info(name) {
            None => format!("it has no tensor `{name}`"),
            Some(info) if info.shape != shape => format!("`{name}` has the shape {:?}, not {shape:?}", info.shape),
            Some(info) if matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) => return Ok(info),
            Some(info) => format!("`{name}` is of type {:?}, not F32, F16 or BF16", info.dtype),
        };
        let advice = "It is the wrong checkpoint for the configuration beside it: take both from one supported release";
        Err(Error::checkpoint(&self.path, format!("{why}. {advice}")))
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.expect(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        self.read_into(name, shape, 0, &mut values).map(|()| values)
    }

    /// Fills `values` from the tensor's value number `first` on.
    pub fn read_into(&self, name: &str, shape: &[usize], first: usize, values: &mut [f32]) -> Result<()> {
        let info = self.expect(name, shape)?;
        if first + values.len() > shape.iter().product() {
            return Err(Error::checkpoint(
                &self.path,
                format!("`{name}` has too few rows for the tokenizer"),
            ));
        }
        let offset = self.data_start + (info.data_offsets.0 + first * info.dtype.bitsize() / 8) as u64;
        let read = |values: &mut [f32]| {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(offset))?;
            match info.dtype {
                Dtype::BF16 => widen(&mut file, values, |bits| f32::from_bits(u32::from(bits) << 16)),
                Dtype::F16 => widen(&mut file, values, |bits| half::f16::from_bits(bits).to_f32()),
                _ => file.read_exact(bytemuck::cast_slice_mut(values)),
            }
        };
        read(values).map_err(|error| Error::checkpoint(&self.path, format!("cannot read `{name}`: {error}")))
    }

    /// Adds what tells this file from any other. Hashing gigabytes on every run would take seconds, so a large file
    /// gives its time of change and samples of its content.
    pub fn identify(&self, hasher: &mut blake3::Hasher) -> Result<()> {
        let (mut file, length) = open(&self.path)?;
        let mut attempt = || {
            if length <= MAX_SMALL_FILE_BYTES {
                return hasher.update_reader(&mut file).map(drop);
            }
            hasher.update(format!("{length} {:?}", file.metadata()?.modified().ok()).as_bytes());
            for offset in (0..SAMPLES).map(|sample| length / SAMPLES * sample) {
                file.seek(SeekFrom::Start(offset))?;
                hasher.update_reader((&mut file).take(1024))?;
            }
            Ok(())
        };
        attempt().map_err(|error| Error::checkpoint(&self.path, error))
    }
}

fn widen(file: &mut File, values: &mut [f32], convert: impl Fn(u16) -> f32) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK_VALUES.min(values.len())];
    for chunk in values.chunks_mut(CHUNK_VALUES) {
        let narrow = &mut buffer[..chunk.len()];
        file.read_exact(bytemuck::cast_slice_mut(narrow))?;
        chunk
            .iter_mut()
            .zip(narrow)
            .for_each(|(value, bits)| *value = convert(*bits));
    }
    Ok(())
}

/// Also gives its length.
fn open(path: &Path) -> Result<(File, u64)> {
    if !path.is_file() {
        return Err(Error::checkpoint(
            path,
            "there is no such file. Copy or download the whole of the model's folder",
        ));
    }
    let attempt = || {
        let mut file = File::open(path)?;
        let mut start = Vec::new();
        (&mut file).take(64).read_to_end(&mut start)?;
        file.rewind()?;
        io::Result::Ok((file, fs::metadata(path)?.len(), start))
    };
    let (file, length, start) = attempt().map_err(|error| Error::checkpoint(path, error))?;
    if is_lfs_pointer(&start) {
        let advice = "Install Git LFS and run `git lfs pull` in its folder, or name the model by its hub id";
        return Err(Error::checkpoint(
            path,
            format!("it is a Git LFS pointer, not the file itself. {advice}"),
        ));
    }
    Ok((file, length))
}

/// The whole of a file that holds no weights.
pub(crate) fn read_small(path: &Path) -> Result<Vec<u8>> {
    let (mut file, length) = open(path)?;
    let mut bytes = Vec::new();
    if length > MAX_SMALL_FILE_BYTES {
        return Err(Error::checkpoint(path, "it is far too large to be that file"));
    }
    file.read_to_end(&mut bytes)
        .map_err(|error| Error::checkpoint(path, error))?;
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    Ok(kinegraph_text::decode(&read_small(path)?).into_owned())
}

pub(crate) fn read_json_text(path: &Path) -> Result<Vec<u8>> {
    let text = read_text(path)?.into_bytes();
    check_json(&text)
        .map(|()| text)
        .map_err(|why| Error::checkpoint(path, why))
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&read_json_text(path)?)
        .map_err(|error| Error::checkpoint(path, format!("it is damaged, or of another kind of model: {error}")))
}
