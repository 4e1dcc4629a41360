//! Typed views of buffers: interleaved, quantised or sparse.

use serde_json::Value;

use super::document::Document;
use super::json::{index, lookup, text};
use crate::error::{Result, ensure, error};
use crate::limits;

const BYTE: usize = 5120;
const UNSIGNED_BYTE: usize = 5121;
const SHORT: usize = 5122;
pub(super) const UNSIGNED_SHORT: usize = 5123;
pub(super) const UNSIGNED_INT: usize = 5125;
pub(super) const FLOAT: usize = 5126;

/// How the elements of an accessor are stored.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    component: usize,
    width: usize,
    pub count: usize,
}

impl Layout {
    pub(super) fn of(accessor: &Value) -> Result<Self> {
        let width = match text(&accessor["type"]) {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" | "MAT2" => 4,
            "MAT3" => 9,
            "MAT4" => 16,
            other => return Err(error!("`{other}` is not an accessor type")),
        };
        Self::new(&accessor["componentType"], width, &accessor["count"])
    }

    fn new(component: &Value, width: usize, count: &Value) -> Result<Self> {
        let known = |code: &usize| matches!(*code, BYTE..=UNSIGNED_SHORT | UNSIGNED_INT | FLOAT);
        let component = index(component)
            .filter(known)
            .ok_or_else(|| error!("{component} is not a component type"))?;
        let count = index(count).filter(|&count| count <= 6 * limits::VERTICES);
        Ok(Self {
            component,
            width,
            count: count.ok_or_else(|| error!("its count is missing or past the limit"))?,
        })
    }

    /// The layouts of a sparse accessor's indices and values.
    pub(super) fn sparse(self, sparse: &Value) -> Result<[Self; 2]> {
        let indices = Self::new(&sparse["indices"]["componentType"], 1, &sparse["count"])?;
        Ok([
            indices,
            Self {
                count: indices.count,
                ..self
            },
        ])
    }

    pub(super) fn element_size(self) -> usize {
        self.width
            * match self.component {
                BYTE | UNSIGNED_BYTE => 1,
                SHORT | UNSIGNED_SHORT => 2,
                _ => 4,
            }
    }

    fn numbers<T>(self, bytes: &[u8], normalized: bool, convert: impl Fn(f64) -> T) -> Vec<T> {
        let whole = |value: f64, most: f64| convert(if normalized { (value / most).max(-1.0) } else { value });
        let pairs = bytes.as_chunks::<2>().0.iter();
        let words = bytes.as_chunks::<4>().0.iter();
        match self.component {
            BYTE => bytes
                .iter()
                .map(|&byte| whole(byte.cast_signed().into(), 127.0))
                .collect(),
            UNSIGNED_BYTE => bytes.iter().map(|&byte| whole(byte.into(), 255.0)).collect(),
            SHORT => pairs
                .map(|&pair| whole(i16::from_le_bytes(pair).into(), 32_767.0))
                .collect(),
            UNSIGNED_SHORT => pairs
                .map(|&pair| whole(u16::from_le_bytes(pair).into(), 65_535.0))
                .collect(),
            UNSIGNED_INT => words.map(|&word| convert(u32::from_le_bytes(word).into())).collect(),
            _ => words.map(|&word| convert(f32::from_le_bytes(word).into())).collect(),
        }
    }
}

impl Document {
    /// The elements at `place`, which names a view and an offset, with no gaps between them.
    pub(super) fn packed(&self, place: &Value, layout: Layout) -> Result<Vec<u8>> {
        let (view, bytes) = self.view(&place["bufferView"])?;
        let size = layout.element_size();
        let stride = index(&view["byteStride"])
            .filter(|stride| (size..=252).contains(stride))
            .unwrap_or(size);
        let start = index(&place["byteOffset"]).unwrap_or(0);
        let bytes = bytes.get(start..start + (layout.count * stride).saturating_sub(stride - size));
        let bytes = bytes.ok_or_else(|| error!("its {} elements run past the end of their view", layout.count))?;
        self.spend(layout.count * size)?;
        Ok(if stride == size {
            bytes.to_vec()
        } else {
            bytes.chunks(stride).flat_map(|it| &it[..size]).copied().collect()
        })
    }

    fn dense(&self, accessor: &Value, layout: Layout) -> Result<Vec<u8>> {
        let size = layout.element_size();
        let mut bytes = if accessor["bufferView"].is_null() {
            ensure!(
                layout.count <= limits::VERTICES,
                "it declares {} elements but has no data",
                layout.count
            );
            self.spend(layout.count * size)?;
            vec![0; layout.count * size]
        } else {
            self.packed(accessor, layout)?
        };
        if let Some(sparse) = accessor.get("sparse") {
            let [indices, values] = layout.sparse(sparse)?;
            let places = indices.numbers(&self.packed(&sparse["indices"], indices)?, false, |place| {
                place as usize
            });
            for (place, value) in places
                .into_iter()
                .zip(self.packed(&sparse["values"], values)?.chunks(size))
            {
                ensure!(place < layout.count, "its sparse index {place} is out of range");
                bytes[place * size..][..size].copy_from_slice(value);
            }
        }
        Ok(bytes)
    }

    fn read<T>(&self, reference: &Value, width: usize, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let (number, accessor) = lookup(&self.json, "accessors", reference)?;
        let attempt = || {
            let layout = Layout::of(accessor)?;
            ensure!(
                layout.width == width,
                "it has {} components where {width} are needed",
                layout.width
            );
            Ok(layout.numbers(&self.dense(accessor, layout)?, accessor["normalized"] == true, convert))
        };
        attempt().map_err(|cause: crate::Error| cause.within(format!("accessor {number}")))
    }

    pub(super) fn floats<const N: usize>(&self, reference: &Value) -> Result<Vec<[f32; N]>> {
        Ok(self.read(reference, N, |number| number as f32)?.as_chunks().0.to_vec())
    }

    pub(super) fn integers<const N: usize>(&self, reference: &Value) -> Result<Vec<[u32; N]>> {
        Ok(self.read(reference, N, |number| number as u32)?.as_chunks().0.to_vec())
    }
}
