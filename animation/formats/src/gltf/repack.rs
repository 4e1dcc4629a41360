//! Copying what a document uses into one plain buffer, which leaves behind old animations and any compression.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::accessor::{FLOAT, Layout};
use super::document::{Document, set_bounds};
use super::json::{items_mut, lookup, remove, retain, text};
use crate::error::Result;

const DROPPED_EXTENSIONS: [&str; 4] = [
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_animation_pointer",
];

/// What an accessor is used for, which decides how its view is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Usage {
    Positions,
    Attribute,
    Indices,
    Other,
}

pub(super) fn repack(document: &Document) -> Result<(Value, Vec<u8>)> {
    let is_rebuilt = |key: &str| matches!(key, "accessors" | "bufferViews" | "buffers");
    let fields = document.json.as_object().into_iter().flatten();
    let kept = fields.filter(|(key, value)| !is_rebuilt(key) && value.as_array().is_none_or(|list| !list.is_empty()));
    let mut json = Value::Object(kept.map(|(key, value)| (key.clone(), value.clone())).collect());
    let (accessors, views, buffer, copies) = Default::default();
    let mut packer = Packer {
        document,
        accessors,
        views,
        buffer,
        copies,
    };

    for primitive in items_mut(&mut json, "meshes")
        .iter_mut()
        .flat_map(|mesh| items_mut(mesh, "primitives"))
    {
        packer.copy_primitive(primitive)?;
    }
    for skin in items_mut(&mut json, "skins") {
        packer.copy(skin.get_mut("inverseBindMatrices"), Usage::Other)?;
    }
    for node in items_mut(&mut json, "nodes") {
        let instances = node.pointer_mut("/extensions/EXT_mesh_gpu_instancing/attributes");
        fields_mut(instances).try_for_each(|(_, accessor)| packer.copy(Some(accessor), Usage::Other))?;
    }
    for view in items_mut(&mut json, "images")
        .iter_mut()
        .filter_map(|image| image.get_mut("bufferView"))
    {
        *view = packer.push_view(document.view(view)?.1).into();
    }
    for list in ["extensionsUsed", "extensionsRequired"] {
        retain(&mut json, list, |name| !DROPPED_EXTENSIONS.contains(&text(name)));
    }
    json["accessors"] = packer.accessors.into();
    json["bufferViews"] = packer.views.into();
    json["buffers"] = json!([{"byteLength": packer.buffer.len()}]);
    Ok((json, packer.buffer))
}

fn fields_mut(object: Option<&mut Value>) -> impl Iterator<Item = (&String, &mut Value)> {
    object.and_then(Value::as_object_mut).into_iter().flatten()
}

struct Packer<'a> {
    document: &'a Document,
    accessors: Vec<Value>,
    views: Vec<Value>,
    buffer: Vec<u8>,
    /// The new index of each accessor that has been copied.
    copies: HashMap<(usize, Usage), usize>,
}

impl Packer<'_> {
    fn copy_primitive(&mut self, primitive: &mut Value) -> Result<()> {
        if let Some(extensions) = primitive.get_mut("extensions") {
            remove(extensions, "KHR_draco_mesh_compression");
        }
        retain(primitive, "targets", |_| true);
        self.copy(primitive.get_mut("indices"), Usage::Indices)?;
        self.copy_attributes(primitive.get_mut("attributes"))?;
        items_mut(primitive, "targets")
            .iter_mut()
            .try_for_each(|target| self.copy_attributes(Some(target)))
    }

    fn copy_attributes(&mut self, attributes: Option<&mut Value>) -> Result<()> {
        fields_mut(attributes).try_for_each(|(name, accessor)| {
            self.copy(
                Some(accessor),
                if name == "POSITION" {
                    Usage::Positions
                } else {
                    Usage::Attribute
                },
            )
        })
    }

    /// Copies the accessor that `reference` points to, and points it at the copy.
    fn copy(&mut self, reference: Option<&mut Value>, usage: Usage) -> Result<()> {
        let Some(reference) = reference else { return Ok(()) };
        let (number, accessor) = lookup(&self.document.json, "accessors", reference)?;
        if !self.copies.contains_key(&(number, usage)) {
            let mut copy = self
                .copy_data(accessor, usage)
                .map_err(|it| it.within(format!("accessor {number}")))?;
            // Exporters often round the bounds or leave them out, and validators reject both.
            if usage == Usage::Positions && accessor["componentType"] == FLOAT {
                set_bounds(&mut copy, &self.document.floats::<3>(reference)?);
            }
            self.copies.insert((number, usage), self.accessors.len());
            self.accessors.push(copy);
        }
        *reference = self.copies[&(number, usage)].into();
        Ok(())
    }

    fn copy_data(&mut self, accessor: &Value, usage: Usage) -> Result<Value> {
        let layout = Layout::of(accessor)?;
        let mut copy = accessor.clone();
        if !accessor["bufferView"].is_null() {
            self.move_elements(&mut copy, layout, usage)?;
        }
        if let Some(sparse) = copy.get_mut("sparse") {
            for (key, layout) in ["indices", "values"].into_iter().zip(layout.sparse(sparse)?) {
                self.move_elements(&mut sparse[key], layout, Usage::Other)?;
            }
        }
        Ok(copy)
    }

    fn move_elements(&mut self, place: &mut Value, layout: Layout, usage: Usage) -> Result<()> {
        let mut bytes = self.document.packed(place, layout)?;
        let size = layout.element_size();
        let is_vertex_data = matches!(usage, Usage::Positions | Usage::Attribute);
        let stride = if is_vertex_data { size.next_multiple_of(4) } else { size };
        if stride != size {
            bytes = bytes
                .chunks(size)
                .flat_map(|it| it.iter().chain(&[0; 3][..stride - size]))
                .copied()
                .collect();
        }
        let view = self.push_view(&bytes);
        if usage != Usage::Other {
            self.views[view]["target"] = if is_vertex_data { 34962 } else { 34963 }.into();
        }
        if stride != size {
            self.views[view]["byteStride"] = stride.into();
        }
        place["bufferView"] = view.into();
        remove(place, "byteOffset");
        Ok(())
    }

    fn push_view(&mut self, bytes: &[u8]) -> usize {
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()}));
        self.buffer.extend_from_slice(bytes);
        self.views.len() - 1
    }
}
