//! Llama's files and its adapters', and the room for one layer of them.

use std::path::{Path, PathBuf};
use std::thread;

use serde::Deserialize;

use super::layer::{NORMS, Sizes};
use super::source::{ADAPTER_FILES, shards};
use crate::runtime::Input;
use crate::runtime::tensors::{Tensors, read_json};
use crate::{Error, Result};

#[derive(Deserialize)]
struct AdapterConfig {
    r: usize,
    lora_alpha: f32,
}

pub(super) struct Weights {
    pub sizes: Sizes,
    shards: Vec<Tensors>,
    adapters: Vec<(AdapterConfig, Tensors)>,
}

/// One input of the layer's graph, and where each layer keeps it.
pub(super) struct Slot<'a> {
    input: String,
    shape: Vec<usize>,
    /// The file, unless it is one of the shards.
    adapter: Option<&'a Tensors>,
    /// The tensor's name after `layers.<number>.`.
    tensor: String,
    scale: f32,
    values: Vec<f32>,
}

impl Weights {
    /// Checks every tensor of every layer, so that no fault waits minutes to be found.
    pub fn open(base: &Path, adapters: &[PathBuf]) -> Result<Self> {
        let sizes = Sizes::read(&base.join("config.json"))?;
        let shards: Vec<_> = shards(base)?
            .iter()
            .map(|name| Tensors::open(&base.join(name)))
            .collect::<Result<_>>()?;
        if shards.is_empty() {
            return Err(Error::checkpoint(base, "its index names no weights. Download it again"));
        }
        let adapter = |folder: &PathBuf| {
            Ok((
                read_json(&folder.join(ADAPTER_FILES[0]))?,
                Tensors::open(&folder.join(ADAPTER_FILES[1]))?,
            ))
        };
        let weights = Self {
            sizes,
            shards,
            adapters: adapters.iter().map(adapter).collect::<Result<_>>()?,
        };
        for slot in weights.slots() {
            for layer in 0..weights.sizes.num_hidden_layers.max(1) {
                let (file, name) = weights.locate(&slot, layer);
                file.expect(&name, &slot.shape)?;
            }
        }
        Ok(weights)
    }

    pub fn ranks(&self) -> Vec<usize> {
        self.adapters.iter().map(|(config, _)| config.r).collect()
    }

    /// The shard that has this tensor, or any to take the blame.
    pub fn shard(&self, name: &str) -> &Tensors {
        self.shards
            .iter()
            .find(|shard| shard.has(name))
            .unwrap_or(&self.shards[0])
    }

    /// Still empty.
    pub fn slots(&self) -> Vec<Slot<'_>> {
        let base = |name: &str, shape: &[usize]| {
            let input = name.into();
            let tensor = format!("{name}.weight");
            Slot {
                input,
                shape: shape.into(),
                adapter: None,
                tensor,
                scale: 1.0,
                values: Vec::new(),
            }
        };
        let mut slots: Vec<_> = NORMS.map(|name| base(name, &[self.sizes.hidden_size])).into();
        for (name, [outputs, inputs]) in self.sizes.projections() {
            slots.push(base(name, &[outputs, inputs]));
            for (number, (AdapterConfig { r, lora_alpha }, file)) in self.adapters.iter().enumerate() {
                for (half, shape, scale) in [("A", [*r, inputs], 1.0), ("B", [outputs, *r], lora_alpha / *r as f32)] {
                    let input = format!("{name}.{number}.{half}");
                    let stored = format!("{name}.lora_{half}");
                    slots.push(Slot {
                        input,
                        adapter: Some(file),
                        scale,
                        ..base(&stored, &shape)
                    });
                }
            }
        }
        slots
    }

    /// Overwrites `slots` with one layer. The large ones are read side by side, which disks and cores both like.
    pub fn load(&self, layer: usize, slots: &mut [Slot]) -> Result<()> {
        let fill = |slot: &mut Slot| {
            let (file, name) = self.locate(slot, layer);
            slot.values.resize(slot.shape.iter().product(), 0.0);
            file.read_into(&name, &slot.shape, 0, &mut slot.values)?;
            if slot.scale != 1.0 {
                slot.values.iter_mut().for_each(|value| *value *= slot.scale);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let groups = slots.chunk_by_mut(|_, next| next.adapter.is_some());
            let readers: Vec<_> = groups
                .map(|group| scope.spawn(|| group.iter_mut().try_for_each(fill)))
                .collect();
            readers
                .into_iter()
                .try_for_each(|reader| reader.join().map_err(|_| Error::inference("a reader failed"))?)
        })
    }

    fn locate<'a>(&'a self, slot: &Slot<'a>, layer: usize) -> (&'a Tensors, String) {
        let name = format!("model.layers.{layer}.{}", slot.tensor);
        match slot.adapter {
            Some(file) => (file, format!("base_model.{name}")),
            None => (self.shard(&name), name),
        }
    }
}

impl Slot<'_> {
    pub fn bytes(&self) -> u64 {
        4 * self.shape.iter().product::<usize>() as u64
    }

    pub fn input(&self) -> Input<'_> {
        Input::floats(&self.input, &self.shape, &self.values)
    }
}
