//! NumPy arrays in a ZIP.

use std::borrow::Cow;
use std::io::{Cursor, Read, Write};

use npyz::{DType, NpyHeader, Order};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::budget::Budget;
use crate::error::{Result, ensure, error};
use crate::limits;

/// The most that a header of the first version can declare, with what comes before it.
const MAX_HEADER_BYTES: usize = 12 + u16::MAX as usize;
const CHUNK_BYTES: usize = 1 << 16;

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    budget: &'a Budget,
}

pub(super) struct Array {
    pub shape: Vec<usize>,
    /// Row-major, whatever type they were stored as.
    pub values: Vec<f32>,
}

impl<'a> Archive<'a> {
    pub(super) fn open(bytes: &'a [u8], budget: &'a Budget) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes));
        let zip = zip.map_err(|cause| error!("it is not a valid NPZ ({cause}); it may be damaged or cut short"))?;
        Ok(Self { zip, budget })
    }

    /// Unpacks only the header.
    pub(super) fn shape(&mut self, name: &str) -> Result<Option<Vec<usize>>> {
        self.with_entry(name, |header, _| Ok(header.shape))
    }

    pub(super) fn array(&mut self, name: &str) -> Result<Option<Array>> {
        let budget = self.budget;
        self.with_entry(name, |header, data| {
            budget.spend(header.count() * header.size.max(size_of::<f32>()))?;
            Ok(Array {
                values: header.read_values(data)?,
                shape: header.shape,
            })
        })
    }

    fn with_entry<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(Header, &mut dyn Read) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(index) = self.zip.index_for_name(&format!("{name}.npy")) else {
            return Ok(None);
        };
        let attempt = || {
            let mut entry = self.zip.by_index(index).map_err(|cause| error!("{cause}"))?;
            let size = entry.size();
            let mut start = Vec::new();
            entry
                .by_ref()
                .take(MAX_HEADER_BYTES as u64)
                .read_to_end(&mut start)
                .map_err(|cause| error!("{cause}"))?;
            let mut data = start.as_slice();
            let header = Header::parse(&mut data)?;
            let needed = header.count() * header.size;
            let found = size.saturating_sub((start.len() - data.len()) as u64);
            ensure!(
                needed as u64 == found,
                "its shape {:?} needs {needed} bytes, but it has {found}",
                header.shape
            );
            read(header, &mut data.chain(entry))
        };
        attempt()
            .map(Some)
            .map_err(|cause| cause.within(format!("array `{name}`")))
    }
}

struct Header {
    shape: Vec<usize>,
    is_column_major: bool,
    /// Of one value.
    size: usize,
    convert: fn(&[u8]) -> f32,
}

impl Header {
    /// Moves `bytes` past it.
    fn parse(bytes: &mut &[u8]) -> Result<Self> {
        check_header(bytes)?;
        let header = NpyHeader::from_reader(bytes).map_err(|cause| error!("{cause}"))?;
        let DType::Plain(kind) = header.dtype() else {
            return Err(error!("it does not hold plain numbers"));
        };
        let (size, convert): (usize, fn(&[u8]) -> f32) = match kind.to_string().as_str() {
            "|b1" | "|u1" | "|i1" => (1, |bytes| bytes[0].into()),
            "<f4" => (4, |bytes| bytemuck::pod_read_unaligned(bytes)),
            "<f8" => (8, |bytes| bytemuck::pod_read_unaligned::<f64>(bytes) as f32),
            "<i4" => (4, |bytes| bytemuck::pod_read_unaligned::<i32>(bytes) as f32),
            "<i8" => (8, |bytes| bytemuck::pod_read_unaligned::<i64>(bytes) as f32),
            other => return Err(error!("its type is `{other}`; save it as float32")),
        };
        let shape = header.shape().iter().map(|&length| length as usize).collect();
        Ok(Self {
            shape,
            is_column_major: header.order() == Order::Fortran,
            size,
            convert,
        })
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn read_values(&self, data: &mut dyn Read) -> Result<Vec<f32>> {
        let count = self.count();
        limits::check_memory(count * size_of::<f32>() * if self.is_column_major { 2 } else { 1 })?;
        let mut values = Vec::with_capacity(count);
        let mut chunk = Vec::new();
        // Reading on to the end is what verifies the checksum.
        while data
            .take(CHUNK_BYTES as u64)
            .read_to_end(&mut chunk)
            .map_err(|cause| error!("{cause}"))?
            > 0
        {
            ensure!(
                values.len() + chunk.len().div_ceil(self.size) <= count,
                "it has more bytes than it declares"
            );
            values.extend(chunk.chunks_exact(self.size).map(self.convert));
            chunk.clear();
        }
        ensure!(
            values.len() == count,
            "it has fewer bytes than it declares; it may have been cut short"
        );
        if !self.is_column_major {
            return Ok(values);
        }
        let place = |flat| {
            self.shape
                .iter()
                .rev()
                .fold((0, flat), |(at, rest), size| (at * size + rest % size, rest / size))
                .0
        };
        Ok((0..count).map(|flat| values[place(flat)]).collect())
    }
}

/// npyz trusts the header's length, nesting and sizes, so those are bounded first.
fn check_header(bytes: &[u8]) -> Result<()> {
    let header = match *bytes {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _, low, high, ref rest @ ..]
        | [
            0x93,
            b'N',
            b'U',
            b'M',
            b'P',
            b'Y',
            2 | 3,
            _,
            low,
            high,
            0,
            0,
            ref rest @ ..,
        ] => rest.get(..usize::from(u16::from_le_bytes([low, high]))),
        _ => None,
    };
    let header = String::from_utf8_lossy(header.ok_or_else(|| error!("it is not a NumPy array"))?);
    ensure!(
        header.matches(['(', '[', '{']).count() == 2,
        "it does not hold plain numbers"
    );
    let shape = header.split(['(', ')']).nth(1).unwrap_or_default();
    let lengths = shape.split(',').map(str::trim).filter(|length| !length.is_empty());
    let count: f64 = lengths
        .map(|length| length.parse::<u32>().map_or(f64::MAX, |it| it.max(1).into()))
        .product();
    // A rotation matrix for every joint pose.
    ensure!(
        count <= 9.0 * limits::TRANSFORMS as f64,
        "its shape ({shape}) is past the limit"
    );
    Ok(())
}

/// An array to write: its name, NumPy's code for its type, its shape and its bytes.
pub(super) struct Entry<'a>(pub &'static str, pub String, pub Vec<usize>, pub Cow<'a, [u8]>);

/// Uncompressed, as `numpy.savez` writes it.
pub(super) fn archive(entries: Vec<Entry>) -> Result<Vec<u8>> {
    const HEADER_BYTES: usize = 512;
    let buffer = Vec::with_capacity(entries.iter().map(|Entry(.., bytes)| HEADER_BYTES + bytes.len()).sum());
    let attempt = || {
        let mut zip = ZipWriter::new(Cursor::new(buffer));
        for Entry(name, kind, shape, bytes) in entries {
            let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
            let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape}), }}");
            // With the ten bytes before it and a newline, this aligns the data to 128.
            let header = format!("{header:<117}\n");
            zip.start_file(
                format!("{name}.npy"),
                SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored),
            )?;
            for part in [
                b"\x93NUMPY\x01\x00",
                &(header.len() as u16).to_le_bytes()[..],
                header.as_bytes(),
                &bytes,
            ] {
                zip.write_all(part)?;
            }
        }
        zip.finish()
    };
    attempt()
        .map(Cursor::into_inner)
        .map_err(|cause| error!("it does not fit in an NPZ file: {cause}"))
}
