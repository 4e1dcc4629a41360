//! Importing and exporting. `tests/readers` checks the same files with Blender and Khronos's validator.

mod bvh_dialects;
mod bvh_inference;
mod cut_off;
mod exports;
mod fbx;
pub mod fixtures;
mod gltf_appearance;
mod gltf_reading;
mod inspect;
mod nodes;
mod npz;
mod own_output;
mod props;
mod samples;
