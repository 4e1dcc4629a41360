//! The triangles, materials and textures of one character or prop, on the device.

use std::ops::Range;

use image::{RgbaImage, imageops};
use kinegraph_motion::{Appearance, Material, Texture};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BufferUsages};

use super::device::Gpu;

/// Larger textures are shrunk to this many pixels a side.
const TEXTURE_LIMIT: u32 = 1024;
const PLAIN_COLOR: [f32; 4] = [0.6, 0.6, 0.6, 1.0];

pub(super) struct Model {
    indices: wgpu::Buffer,
    /// For each mesh, its stretch of `indices` and its material.
    parts: Vec<(Range<u32>, wgpu::BindGroup)>,
}

impl Model {
    pub fn new(gpu: &Gpu, appearance: &Appearance, warnings: &mut Vec<String>) -> Self {
        let white = upload(gpu, RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])));
        let mut textures = vec![None; appearance.textures.len()];
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let mut indices = Vec::new();
        let mut parts = Vec::new();
        let mut first_vertex = 0;
        for mesh in &appearance.meshes {
            let material = mesh.material.and_then(|index| appearance.materials.get(index));
            let texture = material
                .and_then(|material| material.base_color_texture)
                .and_then(|index| {
                    let load = || decode(&appearance.textures[index], warnings).map(|image| upload(gpu, image));
                    textures.get_mut(index)?.get_or_insert_with(load).clone()
                });
            let factors = gpu.buffer(BufferUsages::UNIFORM, &factors(material));
            let texture = BindingResource::TextureView(texture.as_ref().unwrap_or(&white));
            let resources = [factors.as_entire_binding(), texture, BindingResource::Sampler(&sampler)];
            let start = indices.len() as u32;
            indices.extend(mesh.triangles.as_flattened().iter().map(|index| first_vertex + index));
            parts.push((start..indices.len() as u32, gpu.bind(&gpu.material_layout, resources)));
            first_vertex += mesh.positions.len() as u32;
        }
        Self {
            indices: gpu.buffer(BufferUsages::INDEX, &indices),
            parts,
        }
    }

    /// Draws every mesh. `vertices` holds those of each in turn.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, vertices: &wgpu::Buffer) {
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (indices, material) in &self.parts {
            pass.set_bind_group(2, material, &[]);
            pass.draw_indexed(indices.clone(), 0, 0..1);
        }
    }
}

/// The shader's `Material`.
fn factors(material: Option<&Material>) -> [[f32; 4]; 2] {
    let plain = Material {
        base_color: PLAIN_COLOR,
        ..Material::default()
    };
    let &Material {
        base_color,
        roughness,
        transparent,
        ..
    } = material.unwrap_or(&plain);
    [base_color, [roughness, if transparent { 0.35 } else { -1.0 }, 0.0, 0.0]]
}

fn decode(texture: &Texture, warnings: &mut Vec<String>) -> Option<RgbaImage> {
    match image::load_from_memory(&texture.bytes) {
        Ok(image) if image.width().max(image.height()) <= TEXTURE_LIMIT => Some(image.into_rgba8()),
        Ok(image) => Some(image.thumbnail(TEXTURE_LIMIT, TEXTURE_LIMIT).into_rgba8()),
        Err(error) => {
            warnings.push(format!("texture `{}` is not shown: {error}", texture.name));
            None
        }
    }
}

fn upload(gpu: &Gpu, mut image: RgbaImage) -> wgpu::TextureView {
    let mut descriptor = super::texture_descriptor(image.dimensions().into(), wgpu::TextureFormat::Rgba8UnormSrgb, 1);
    descriptor.usage = wgpu::TextureUsages::TEXTURE_BINDING;
    let mut levels = image.to_vec();
    // Further levels would blend the swatches of a palette texture.
    while image.width().min(image.height()) >= 128 {
        image = imageops::thumbnail(&image, image.width() / 2, image.height() / 2);
        levels.extend_from_slice(&image);
        descriptor.mip_level_count += 1;
    }
    let texture = gpu
        .device
        .create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::LayerMajor, &levels);
    texture.create_view(&Default::default())
}
