//! A glTF document with its buffer views loaded, which can be added to.

use serde_json::{Value, json};

use super::json::{index, items, lookup, push};
use super::meshopt;
use crate::budget::Budget;
use crate::error::{Result, error};
use crate::limits;

pub(super) struct Document {
    pub json: Value,
    /// The bytes of each buffer view, decompressed.
    views: Vec<Vec<u8>>,
    /// Views and accessors may overlap and repeat, so a small file could otherwise ask for any amount of work.
    pub budget: Budget,
}

impl Document {
    pub(super) fn new(json: Value, buffers: &[impl AsRef<[u8]>]) -> Result<Self> {
        Self::within(
            Budget::for_file(buffers.iter().map(|buffer| buffer.as_ref().len()).sum()),
            json,
            buffers,
        )
    }

    pub(super) fn within(budget: Budget, json: Value, buffers: &[impl AsRef<[u8]>]) -> Result<Self> {
        let mut document = Self {
            json,
            views: Vec::new(),
            budget,
        };
        let load = |(number, view)| {
            document
                .load(view, buffers)
                .map_err(|it| it.within(format!("view {number}")))
        };
        document.views = items(&document.json["bufferViews"])
            .iter()
            .enumerate()
            .map(load)
            .collect::<Result<_>>()?;
        Ok(document)
    }

    fn load(&self, view: &Value, buffers: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
        // Such a view stands for one that nothing reads.
        if view.as_object().is_some_and(|fields| fields.is_empty()) {
            return Ok(Vec::new());
        }
        let compression = meshopt::extension(view);
        let place = compression.unwrap_or(view);
        let buffer = buffers
            .get(lookup(&self.json, "buffers", &place["buffer"])?.0)
            .map_or(&[][..], AsRef::as_ref);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| index(&place[key]).unwrap_or(0));
        let bytes = buffer
            .get(start..start + length)
            .ok_or_else(|| error!("it runs past the end of its buffer"))?;
        self.spend(index(&view["byteLength"]).unwrap_or(0).max(length))?;
        match compression {
            Some(compression) => meshopt::decode(compression, bytes, index(&view["byteLength"]).unwrap_or(0)),
            None => Ok(bytes.to_vec()),
        }
    }

    /// Call it before making so many bytes. They are copied twice on their way to being numbers.
    pub(super) fn spend(&self, bytes: usize) -> Result<()> {
        self.budget.spend(bytes)?;
        limits::check_memory(bytes.saturating_mul(3))
    }

    /// A view's description and bytes.
    pub(super) fn view(&self, reference: &Value) -> Result<(&Value, &[u8])> {
        lookup(&self.json, "bufferViews", reference).map(|(number, view)| (view, self.views[number].as_slice()))
    }

    pub(super) fn push_view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(bytes.to_vec());
        push(&mut self.json, "bufferViews", json!({}))
    }

    /// Adds tightly packed elements of a type such as `VEC3`, and returns the accessor's index.
    pub(super) fn push_accessor<T: bytemuck::Pod>(&mut self, elements: &[T], component: usize, kind: &str) -> usize {
        let view = self.push_view(bytemuck::cast_slice(elements));
        let accessor = json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": kind});
        push(&mut self.json, "accessors", accessor)
    }
}

pub(super) fn set_bounds<const N: usize>(accessor: &mut Value, elements: &[[f32; N]]) {
    let bound = |pick: fn(f32, f32) -> f32| -> Vec<f32> {
        (0..N)
            .map(|axis| elements.iter().map(|element| element[axis]).reduce(pick).unwrap_or(0.0))
            .collect()
    };
    accessor["min"] = bound(f32::min).into();
    accessor["max"] = bound(f32::max).into();
}
