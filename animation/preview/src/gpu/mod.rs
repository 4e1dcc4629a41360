//! Draws one picture at a time: a shadow map, then the floor, the meshes and the marks.

mod device;
mod model;

use glam::Vec4;
use image::RgbaImage;
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Appearance, Transform};
use wgpu::{BindingResource, BufferUsages, TextureUsages};

pub(crate) use self::device::Gpu;
use self::device::{COLOR_FORMAT, DEPTH_FORMAT, SAMPLES, catching};
use self::model::Model;
use crate::Error;
use crate::camera::View;
use crate::figure::{Vertex, prop_vertices};
use crate::marks::MarkVertex;

/// The models of one preview and the textures that it draws into.
pub(crate) struct Stage {
    gpu: &'static Gpu,
    character: Model,
    props: Vec<(Model, wgpu::Buffer)>,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    picture: wgpu::TextureView,
    shadow_map: wgpu::TextureView,
    shadow_group: wgpu::BindGroup,
    size: [u32; 2],
}

impl Stage {
    pub fn new(
        character: &Appearance,
        props: &[&Prop],
        size: [u32; 2],
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let gpu = Gpu::shared()?;
        catching(&gpu.device, || {
            let character = Model::new(gpu, character, warnings);
            let model = |prop: &&Prop| (Model::new(gpu, &prop.appearance, warnings), static_vertices(gpu, prop));
            Self::with_models(gpu, character, props.iter().map(model).collect(), size)
        })
    }

    pub fn resized(self, size: [u32; 2]) -> Result<Self, Error> {
        if size == self.size {
            return Ok(self);
        }
        Self::with_models(self.gpu, self.character, self.props, size)
    }

    fn with_models(
        gpu: &'static Gpu,
        character: Model,
        props: Vec<(Model, wgpu::Buffer)>,
        size: [u32; 2],
    ) -> Result<Self, Error> {
        let target = |size, format, samples, usage| {
            let descriptor = texture_descriptor(size, format, samples);
            let descriptor = wgpu::TextureDescriptor {
                usage: descriptor.usage | usage,
                ..descriptor
            };
            gpu.device.create_texture(&descriptor).create_view(&Default::default())
        };
        catching(&gpu.device, || {
            let shadow_size = [(2 * size[1]).clamp(512, 2048); 2];
            let shadow_map = target(shadow_size, DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
            let comparer = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            });
            let shadow_resources = [
                BindingResource::TextureView(&shadow_map),
                BindingResource::Sampler(&comparer),
            ];
            Ok(Self {
                gpu,
                character,
                props,
                samples: target(size, COLOR_FORMAT, SAMPLES, TextureUsages::empty()),
                depth: target(size, DEPTH_FORMAT, SAMPLES, TextureUsages::empty()),
                picture: target(size, COLOR_FORMAT, 1, TextureUsages::COPY_SRC),
                shadow_group: gpu.bind(&gpu.shadow_layout, shadow_resources),
                shadow_map,
                size,
            })
        })
    }

    /// `carried` has, for each prop, its vertices if it has moved.
    pub fn draw(
        &self,
        view: &View,
        character: &[Vertex],
        carried: &[Option<Vec<Vertex>>],
        marks: &[MarkVertex],
    ) -> Result<RgbaImage, Error> {
        let gpu = self.gpu;
        catching(&gpu.device, || {
            let uniforms = gpu.buffer(
                BufferUsages::UNIFORM,
                &view_uniforms(view, self.shadow_map.texture().width()),
            );
            let view_group = gpu.bind(&gpu.view_layout, [uniforms.as_entire_binding()]);
            let character = gpu.buffer(BufferUsages::VERTEX, character);
            let moved = |vertices: &Option<Vec<Vertex>>| Some(gpu.buffer(BufferUsages::VERTEX, vertices.as_deref()?));
            let carried: Vec<Option<wgpu::Buffer>> = carried.iter().map(moved).collect();
            let mut encoder = gpu.device.create_command_encoder(&Default::default());

            let mut pass = begin(&mut encoder, &[], &self.shadow_map, &view_group);
            self.draw_models(&mut pass, &gpu.shadow, &character, &carried);
            drop(pass);

            let color = wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.picture),
                ops: Default::default(),
            };
            let mut pass = begin(&mut encoder, &[Some(color)], &self.depth, &view_group);
            pass.set_bind_group(1, &self.shadow_group, &[]);
            pass.set_pipeline(&gpu.floor);
            pass.draw(0..3, 0..1);
            self.draw_models(&mut pass, &gpu.mesh, &character, &carried);
            pass.set_pipeline(&gpu.mark);
            pass.set_vertex_buffer(0, gpu.buffer(BufferUsages::VERTEX, marks).slice(..));
            pass.draw(0..marks.len() as u32, 0..1);
            drop(pass);
            self.read_picture(encoder)
        })
    }

    fn draw_models(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        character: &wgpu::Buffer,
        carried: &[Option<wgpu::Buffer>],
    ) {
        pass.set_pipeline(pipeline);
        self.character.draw(pass, character);
        self.props
            .iter()
            .zip(carried)
            .for_each(|((prop, still), moved)| prop.draw(pass, moved.as_ref().unwrap_or(still)));
    }

    /// Runs the commands, and waits for the picture.
    fn read_picture(&self, mut encoder: wgpu::CommandEncoder) -> Result<RgbaImage, Error> {
        let Gpu { device, queue, .. } = self.gpu;
        let [width, height] = self.size;
        let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes * height),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(row_bytes),
            ..Default::default()
        };
        let source = self.picture.texture();
        let destination = wgpu::TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        };
        encoder.copy_texture_to_buffer(source.as_image_copy(), destination, source.size());
        queue.submit([encoder.finish()]);

        // Previews share the device, so another thread's poll may be the one that finishes this mapping.
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        device
            .poll(wgpu::PollType::wait_indefinitely())
            .map_err(Error::graphics)?;
        mapped.recv().map_err(Error::graphics)?.map_err(Error::graphics)?;
        let rows = buffer.get_mapped_range(..).map_err(Error::graphics)?;
        let mut picture = RgbaImage::new(width, height);
        for (row, padded) in picture
            .chunks_exact_mut(4 * width as usize)
            .zip(rows.chunks_exact(row_bytes as usize))
        {
            row.copy_from_slice(&padded[..row.len()]);
        }
        Ok(picture)
    }
}

fn texture_descriptor(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

fn static_vertices(gpu: &Gpu, prop: &Prop) -> wgpu::Buffer {
    gpu.buffer(BufferUsages::VERTEX, &prop_vertices(prop, Transform::IDENTITY))
}

/// The shader's `View`.
fn view_uniforms(view: &View, shadow_texels: u32) -> Vec<Vec4> {
    let grid_metres = 10f32.powf((view.size / 1.5).log10().round());
    let matrices = [view.world_to_clip, view.world_to_clip.inverse(), view.world_to_shadow];
    let columns = matrices
        .into_iter()
        .flat_map(|matrix| [0, 1, 2, 3].map(|index| matrix.col(index)));
    let texel = 1.0 / shadow_texels as f32;
    columns
        .chain([
            view.eye.extend(view.size),
            view.target.extend(grid_metres),
            view.towards_light.extend(texel),
        ])
        .collect()
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    view_group: &wgpu::BindGroup,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(1.0),
        store: wgpu::StoreOp::Store,
    });
    let depth = wgpu::RenderPassDepthStencilAttachment {
        view: depth,
        depth_ops,
        stencil_ops: None,
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    };
    let mut pass = encoder.begin_render_pass(&descriptor);
    pass.set_bind_group(0, view_group, &[]);
    pass
}
