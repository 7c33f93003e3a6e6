//! Opening each implementation of wgpu, and the shorthand that the programs share.

use pollster::block_on;
use std::{fmt::Debug, ops::Deref};
use wgpu::{util::DeviceExt, *};

pub const BACKENDS: &[&str] = if cfg!(windows) { &["vulkan", "gl", "dx12"] } else { &["vulkan", "gl"] };

pub fn root() -> rhi::Root {
    let root = rhi::Root::new();
    root.link(rhi_backend_vulkan::PLUGIN).unwrap();
    root.link(rhi_backend_gl::PLUGIN).unwrap();
    #[cfg(windows)]
    root.link(rhi_backend_dx12::PLUGIN).unwrap();
    root
}

/// A wgpu device and its queue. Dropping one of the bridge's checks that the debug layers beneath it were silent.
pub struct Gpu {
    pub name: &'static str,
    pub instance: Instance,
    pub adapter: Adapter,
    pub device: Device,
    pub queue: Queue,
}

impl Gpu {
    /// All that follows the making of the instance is the same for both.
    fn open(name: &'static str, instance: Instance) -> Option<Self> {
        let adapter = block_on(instance.request_adapter(&Default::default())).map_err(rhi_testing::skip).ok()?;
        let required_features = Features::IMMEDIATES
            | Features::INDIRECT_FIRST_INSTANCE
            | Features::MULTI_DRAW_INDIRECT_COUNT
            | Features::TEXTURE_COMPRESSION_BC
            | Features::TIMESTAMP_QUERY
            | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS
            | Features::TIMESTAMP_QUERY_INSIDE_PASSES
            | Features::PIPELINE_STATISTICS_QUERY
            | Features::ADDRESS_MODE_CLAMP_TO_BORDER
            | Features::TEXTURE_ATOMIC
            | Features::DUAL_SOURCE_BLENDING
            | Features::CLEAR_TEXTURE
            | Features::MULTIVIEW;
        let required_limits = Limits { max_immediate_size: 64, max_multiview_view_count: 2, ..Limits::default() };
        let desc = DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&desc)).unwrap();
        Some(Self { name, instance, adapter, device, queue })
    }

    pub fn real() -> Option<Self> {
        let flags = InstanceFlags::VALIDATION_INDIRECT_CALL;
        let desc = InstanceDescriptor {
            backends: Backends::VULKAN,
            flags,
            ..InstanceDescriptor::new_without_display_handle()
        };
        Self::open("real wgpu", Instance::new(desc))
    }

    pub fn bridged(backend: &'static str) -> Option<Self> {
        Self::bridged_with(backend, rhi::DeviceDesc::new())
    }

    pub fn bridged_with(backend: &'static str, desc: rhi::DeviceDesc) -> Option<Self> {
        let instance = rhi_wgpu_bridge::instance(&root(), &desc.backend(backend).debug(true));
        Self::open(backend, instance.map_err(rhi_testing::skip).ok()?)
    }

    pub fn all_bridged() -> impl Iterator<Item = Self> {
        BACKENDS.iter().filter_map(|backend| Self::bridged(backend))
    }

    pub fn rhi(&self) -> rhi::Device {
        rhi_wgpu_bridge::rhi_device(&self.device).unwrap()
    }

    pub fn wait(&self) {
        self.poll(PollType::wait_indefinitely()).unwrap();
    }

    pub fn run(&self, record: impl FnOnce(&mut CommandEncoder)) -> SubmissionIndex {
        let mut encoder = self.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()])
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// It can be copied both ways too.
    pub fn buffer_with<T: bytemuck::NoUninit>(&self, usage: BufferUsages, data: &[T]) -> Buffer {
        let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.create_buffer_init(&util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(data),
            usage,
        })
    }

    pub fn target(&self, size: [u32; 2], format: TextureFormat) -> Texture {
        self.create_texture(&texture_desc(size, format))
    }

    pub fn shader(&self, source: &str) -> ShaderModule {
        self.create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(source.into()) })
    }

    pub fn compute(&self, source: &str) -> ComputePipeline {
        self.create_compute_pipeline(&compute_desc(&self.shader(source)))
    }

    /// A pipeline with one `Rgba8Unorm` target and an automatic layout, unless `change` says otherwise.
    pub fn pipeline<'a>(
        &self,
        module: &'a ShaderModule,
        change: impl FnOnce(&mut RenderPipelineDescriptor<'a>),
    ) -> RenderPipeline {
        const TARGET: ColorTargetState =
            ColorTargetState { format: TextureFormat::Rgba8Unorm, blend: None, write_mask: ColorWrites::ALL };
        let compilation_options = PipelineCompilationOptions::default();
        let mut desc = RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(FragmentState { module, entry_point: None, compilation_options, targets: &[Some(TARGET)] }),
            multiview_mask: None,
            cache: None,
        };
        change(&mut desc);
        self.create_render_pipeline(&desc)
    }

    /// Binds the resources from binding 0 on.
    pub fn group<const N: usize>(&self, layout: &BindGroupLayout, resources: [BindingResource; N]) -> BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
        self.create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &Buffer) -> Vec<T> {
        let mapped = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        self.run(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &mapped, 0, None));
        mapped.map_async(MapMode::Read, .., Result::unwrap);
        self.wait();
        bytemuck::cast_slice(&mapped.get_mapped_range(..).unwrap()).to_vec()
    }

    /// The bytes of all of a mip, without gaps.
    pub fn read_mip(&self, texture: &Texture, mip_level: u32, aspect: TextureAspect) -> Vec<u8> {
        let format = texture.format();
        let size = texture.size().mip_level_size(mip_level, texture.dimension()).physical_size(format);
        let (across, down) = format.block_dimensions();
        let (row, rows) = (size.width / across * format.block_copy_size(Some(aspect)).unwrap(), size.height / down);
        let pitch = row.next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT);
        let bytes = pitch * rows * size.depth_or_array_layers;
        let buffer = &self.buffer(bytes.into(), BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
        let layout = TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: Some(rows) };
        let source = TexelCopyTextureInfo { mip_level, aspect, ..texture.as_image_copy() };
        self.run(|encoder| encoder.copy_texture_to_buffer(source, TexelCopyBufferInfo { buffer, layout }, size));
        self.read::<u8>(buffer).chunks(pitch as usize).flat_map(|padded| &padded[..row as usize]).copied().collect()
    }

    pub fn pixels(&self, texture: &Texture) -> Vec<[u8; 4]> {
        self.read_mip(texture, 0, TextureAspect::All).as_chunks().0.to_vec()
    }

    /// The validation error of some calls, if they have one.
    pub fn refusal(&self, calls: impl FnOnce()) -> Option<String> {
        let scope = self.push_error_scope(ErrorFilter::Validation);
        calls();
        block_on(scope.pop()).map(|error| error.to_string())
    }
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if let Some(device) = rhi_wgpu_bridge::rhi_device(&self.device).filter(|_| !std::thread::panicking()) {
            _ = device.wait_idle();
            assert_eq!(device.take_debug_reports(), Vec::<String>::new(), "on {}", self.name);
        }
    }
}

/// Runs a program everywhere, and checks its result.
#[track_caller]
pub fn everywhere<T: Debug + PartialEq<E>, E: Debug>(expected: E, program: impl Fn(&Gpu) -> T) {
    for gpu in Gpu::real().into_iter().chain(Gpu::all_bridged()) {
        eprintln!("on {}", gpu.name);
        assert_eq!(program(&gpu), expected, "on {}", gpu.name);
    }
}

/// A 2D texture to draw into, sample and copy.
pub fn texture_desc([width, height]: [u32; 2], format: TextureFormat) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

pub fn compute_desc(module: &ShaderModule) -> ComputePipelineDescriptor<'_> {
    let compilation_options = Default::default();
    ComputePipelineDescriptor { label: None, layout: None, module, entry_point: None, compilation_options, cache: None }
}

pub fn view(texture: &Texture) -> TextureView {
    texture.create_view(&Default::default())
}

pub fn clear<T>(value: T) -> Operations<T> {
    Operations { load: LoadOp::Clear(value), store: StoreOp::Store }
}

pub fn load<T>() -> Operations<T> {
    Operations { load: LoadOp::Load, store: StoreOp::Store }
}

pub fn color(view: &TextureView, ops: Operations<Color>) -> Option<RenderPassColorAttachment<'_>> {
    Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

pub fn begin(encoder: &mut CommandEncoder, target: &Texture, ops: Operations<Color>) -> RenderPass<'static> {
    let view = view(target);
    let desc = RenderPassDescriptor { color_attachments: &[color(&view, ops)], ..Default::default() };
    encoder.begin_render_pass(&desc).forget_lifetime()
}

/// A vertex stage whose three vertices cover the target, at a depth of 0.5.
pub const COVER: &str = "@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(i & 1, i >> 1)) * 4 - 1, 0.5, 1);
}";

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
