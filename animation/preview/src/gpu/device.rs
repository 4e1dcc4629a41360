//! The graphics device and its pipelines, made once for the process.

use std::sync::LazyLock;

use pollster::block_on;
use wgpu::{BindGroupLayout, BindingType, CompareFunction, Device, RenderPipeline, TextureFormat, TextureSampleType};

use crate::Error;
use crate::figure::Vertex;
use crate::marks::MarkVertex;

pub(super) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub(super) const SAMPLES: u32 = 4;

pub(crate) struct Gpu {
    pub device: Device,
    pub queue: wgpu::Queue,
    pub view_layout: BindGroupLayout,
    pub shadow_layout: BindGroupLayout,
    pub material_layout: BindGroupLayout,
    pub shadow: RenderPipeline,
    pub floor: RenderPipeline,
    pub mesh: RenderPipeline,
    pub mark: RenderPipeline,
}

impl Gpu {
    pub fn shared() -> Result<&'static Self, Error> {
        static GPU: LazyLock<Result<Gpu, Error>> = LazyLock::new(Gpu::open);
        GPU.as_ref().map_err(Error::clone)
    }

    fn open() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = block_on(instance.request_adapter(&Default::default())).map_err(|_| Error::NoAdapter)?;
        let request = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&request)).map_err(Error::graphics)?;
        catching(&device.clone(), || Ok(Self::with_pipelines(device, queue)))
    }

    fn with_pipelines(device: Device, queue: wgpu::Queue) -> Self {
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let [comparing, filtering] = [
            wgpu::SamplerBindingType::Comparison,
            wgpu::SamplerBindingType::Filtering,
        ]
        .map(BindingType::Sampler);
        let view_layout = layout(&device, &[uniform]);
        let shadow_layout = layout(&device, &[texture(TextureSampleType::Depth), comparing]);
        let material_layout = layout(&device, &[uniform, texture(TextureSampleType::default()), filtering]);
        let groups = [&view_layout, &shadow_layout, &material_layout].map(Some);

        let module = device.create_shader_module(wgpu::include_wgsl!("stage.wgsl"));
        let mesh_attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4];
        let mark_attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32];
        let meshes = [vertices::<Vertex>(&mesh_attributes)];
        let marks = [vertices::<MarkVertex>(&mark_attributes)];
        let make =
            |pass, group_count: usize, buffers| pipeline(&device, &module, pass, &groups[..group_count], buffers);
        let shadow = make(Pass::Shadow, 1, &meshes[..]);
        let floor = make(Pass::Floor, 2, &[]);
        let mesh = make(Pass::Mesh, 3, &meshes);
        let mark = make(Pass::Mark, 1, &marks);
        Self {
            device,
            queue,
            view_layout,
            shadow_layout,
            material_layout,
            shadow,
            floor,
            mesh,
            mark,
        }
    }

    /// Binds `resources` in order, from binding 0.
    pub fn bind<const N: usize>(
        &self,
        layout: &BindGroupLayout,
        resources: [wgpu::BindingResource; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    /// A buffer that holds `contents`. It is never empty, since an empty one cannot be bound.
    pub fn buffer<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, contents: &[T]) -> wgpu::Buffer {
        let contents = if contents.is_empty() {
            &[0; 4]
        } else {
            bytemuck::cast_slice(contents)
        };
        let descriptor = wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        };
        wgpu::util::DeviceExt::create_buffer_init(&self.device, &descriptor)
    }
}

/// Runs `work`, and returns as an error what wgpu would otherwise panic about.
pub(super) fn catching<T>(device: &Device, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let filters = [
        wgpu::ErrorFilter::Validation,
        wgpu::ErrorFilter::OutOfMemory,
        wgpu::ErrorFilter::Internal,
    ];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let result = work();
    let faults: Vec<_> = scopes
        .into_iter()
        .rev()
        .filter_map(|scope| block_on(scope.pop()))
        .collect();
    faults.first().map_or(result, |fault| Err(Error::graphics(fault)))
}

fn layout(device: &Device, types: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn vertices<T>(attributes: &[wgpu::VertexAttribute]) -> Option<wgpu::VertexBufferLayout<'_>> {
    let array_stride = size_of::<T>() as u64;
    Some(wgpu::VertexBufferLayout {
        array_stride,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Shadow,
    Floor,
    Mesh,
    Mark,
}

fn pipeline(
    device: &Device,
    module: &wgpu::ShaderModule,
    pass: Pass,
    bind_group_layouts: &[Option<&BindGroupLayout>],
    buffers: &[Option<wgpu::VertexBufferLayout>],
) -> RenderPipeline {
    // The floor writes no depth, so that what has sunk through it stays in sight.
    let (vertex, fragment, writes_depth) = match pass {
        Pass::Shadow => ("shadow_vertex", None, true),
        Pass::Floor => ("floor_vertex", Some("floor_fragment"), false),
        Pass::Mesh => ("mesh_vertex", Some("mesh_fragment"), true),
        Pass::Mark => ("mark_vertex", Some("mark_fragment"), false),
    };
    let blend = (pass == Pass::Mark).then_some(wgpu::BlendState::ALPHA_BLENDING);
    let targets = [Some(wgpu::ColorTargetState {
        format: COLOR_FORMAT,
        blend,
        write_mask: wgpu::ColorWrites::ALL,
    })];
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts,
        ..Default::default()
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(vertex),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(writes_depth),
            depth_compare: Some(CompareFunction::LessEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: fragment.map_or(1, |_| SAMPLES),
            ..Default::default()
        },
        fragment: fragment.map(|name| wgpu::FragmentState {
            module,
            entry_point: Some(name),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}
