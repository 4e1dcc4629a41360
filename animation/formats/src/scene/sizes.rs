//! Adding up what a scene's meshes will take, before any is read.

use super::Part;
use crate::budget::Budget;
use crate::error::Result;
use crate::limits;

/// A position, a normal, texture coordinates, four joints and their weights.
const VERTEX_BYTES: usize = 56;

pub(crate) struct MeshSizes<'a> {
    budget: &'a Budget,
    vertices: usize,
    bytes: usize,
}

impl<'a> MeshSizes<'a> {
    pub(crate) fn new(budget: &'a Budget) -> Self {
        Self {
            budget,
            vertices: 0,
            bytes: 0,
        }
    }

    /// One instance of a mesh, with the vertices and triangle corners of all its parts.
    pub(crate) fn add(&mut self, name: &str, parts: usize, vertices: usize, corners: usize) -> Result<()> {
        self.vertices += vertices;
        limits::check_vertices(self.vertices)?;
        self.spend(parts * (size_of::<Part>() + name.len()) + vertices * VERTEX_BYTES + corners * size_of::<u32>())
    }

    /// A blend shape that moves so many vertices, on each of so many parts.
    pub(crate) fn add_morph(&mut self, name: &str, parts: usize, moved: usize) -> Result<()> {
        self.bytes += moved * size_of::<(u32, glam::Vec3)>();
        self.budget.spend(parts * moved * size_of::<(u32, glam::Vec3)>())?;
        self.spend(parts * (size_of::<kinegraph_motion::Morph>() + name.len()))
    }

    /// There are two copies while a mesh is stored or written.
    pub(crate) fn check_memory(self) -> Result<()> {
        limits::check_memory(2 * self.bytes)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.budget
            .spend(bytes)
            .map_err(|cause| cause.within("with every instance of its meshes"))?;
        self.bytes += bytes;
        Ok(())
    }
}
