//! The render system and its adapters.

use crate::{
    compiler::Compiler,
    context::{Api, Context, Display},
    convert,
    device::Device,
    gpu::Garbage,
    resource::{Buffer, Image, Spares},
    worker::Worker,
};
use glow::HasContext;
use parking_lot::Mutex;
use rhi_abi::{
    AdapterKind, DeviceDesc, Encoding, Features, Format, FormatSupport, Limits, LogKind, Platform,
    sdk::{Adapter, Cache, Error, RenderSystem, Result, Startup},
};

pub(crate) struct System<const IS_ES: bool> {
    startup: Startup,
    adapters: Vec<Adapter>,
    /// For each adapter, its display and its support for each of [`Format::ALL`].
    drivers: Vec<(Display, Vec<FormatSupport>)>,
    /// The contexts that described the adapters, until the first device takes one.
    probes: Mutex<Vec<Worker>>,
}

// SAFETY: only contexts use the log and the display, and each goes with the system or a device.
unsafe impl<const IS_ES: bool> RenderSystem for System<IS_ES> {
    const NAME: &str = if IS_ES { "gles" } else { "gl" };
    const DESCRIPTION: &str = if IS_ES { "OpenGL ES 3.1 or later" } else { "OpenGL 4.3 core or later" };

    type Device = Device;

    fn start(startup: &Startup) -> Result<Self> {
        let mut system =
            Self { startup: *startup, adapters: Vec::new(), drivers: Vec::new(), probes: Mutex::default() };
        let api = if IS_ES { Api::Es } else { Api::Desktop };
        let mut refusal = Error::unsupported(format_args!("there is no {api} driver"));
        // SAFETY: the host's display outlives the system.
        for display in unsafe { Display::all(startup.display, api) }? {
            if let Err(error) = display.and_then(|display| system.probe(display)) {
                startup.log.write(LogKind::Debug, &error);
                refusal = error;
            }
        }
        if system.adapters.is_empty() { Err(refusal) } else { Ok(system) }
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    fn format_support(&self, adapter: usize, format: Format) -> FormatSupport {
        self.drivers[adapter].1.get(format.raw() as usize).copied().unwrap_or_default()
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        let display = &self.drivers[desc.adapter as usize].0;
        let probe = std::mem::take(&mut *self.probes.lock()).into_iter().nth(desc.adapter as usize);
        let probe = probe.filter(|probe| probe.call(|gpu| gpu.context.check_alive()).is_ok());
        // SAFETY: a device is dropped before its system.
        let worker = probe.map_or_else(|| unsafe { Worker::start(display, &self.startup, None) }, Ok)?;
        let abilities = worker.call(|gpu| Ok(gpu.context.abilities))?;
        // SAFETY: the description is the host's, and only the device's own calls use the cache.
        let cache = unsafe { Cache::of(desc) };
        let buffers = Spares::new(|buffer: Buffer| Garbage::Buffer(buffer.name));
        let images = Spares::new(|image: Image| Garbage::Texture(image.name));
        // SAFETY: a device is dropped before its system.
        let compiler = unsafe { Compiler::new(display, &self.startup) };
        Ok(Device {
            compiler,
            worker,
            gauge: Default::default(),
            abilities,
            cache,
            display: display.clone(),
            buffers,
            images,
        })
    }
}

impl<const IS_ES: bool> System<IS_ES> {
    fn probe(&mut self, display: Display) -> Result<()> {
        // SAFETY: the worker is dropped with the system, or with a device.
        let worker = unsafe { Worker::start(&display, &self.startup, None) }?;
        let (mut adapter, formats) = worker.call(|gpu| {
            Ok((describe(&gpu.context), Format::ALL.iter().map(|&format| support(&gpu.context, format)).collect()))
        })?;
        adapter.native.set(Features::PRESENT, self.startup.display.platform != Platform::None);
        // Mesa offers its software driver in place of each GPU that it cannot drive.
        if adapter.kind != AdapterKind::Software || self.adapters.iter().all(|known| known.name != adapter.name) {
            self.adapters.push(adapter);
            self.drivers.push((display, formats));
            self.probes.get_mut().push(worker);
        }
        Ok(())
    }
}

fn describe(context: &Context) -> Adapter {
    let Context { gl, abilities, more, .. } = context;
    let mut adapter = Adapter::default();
    // SAFETY: the context is current.
    let [vendor, name, version] =
        [glow::VENDOR, glow::RENDERER, glow::VERSION].map(|name| unsafe { gl.get_parameter_string(name) });
    // OpenGL tells only names.
    (adapter.kind, adapter.vendor_id) = match vendor.split(' ').next() {
        _ if ["llvmpipe", "softpipe", "SwiftShader", "Basic Render"].iter().any(|sign| name.contains(sign)) => {
            (AdapterKind::Software, 0)
        }
        Some("NVIDIA") => (AdapterKind::Discrete, 0x10de),
        Some("AMD" | "ATI") => (AdapterKind::Other, 0x1002),
        Some("Intel") => (AdapterKind::Other, 0x8086),
        _ => (AdapterKind::Other, 0),
    };
    adapter.name = name;
    adapter.driver = format!("{vendor} {version}");
    adapter.api = format!("{} {}.{}", abilities.api, gl.version().major, gl.version().minor);
    adapter.limits = limits(context);

    adapter.native = Features::DRAW
        | Features::COMPUTE
        | Features::ETC2
        | Features::DEPTH32_STENCIL8
        | Features::RG11B10_TARGET
        | Features::UNALIGNED_BLOCKS
        | abilities.features;
    adapter.emulated = Features::ALIASING | Features::F16 | Features::INT64;
    [adapter.min_subgroup_size, adapter.max_subgroup_size] = [abilities.subgroup_size; 2];
    let counts = abilities.draw_parameters && more.multi_draw_arrays_indirect_count.is_some();
    adapter.native.set(Features::MULTI_DRAW_COUNT, counts);
    for (feature, native) in [
        (Features::CLIP_CONTROL, abilities.clip_control),
        (Features::PERSISTENT_MAPPING, abilities.buffer_storage),
        // One call cannot give each draw its own first instance unless shaders can ask for it.
        (Features::MULTI_DRAW, abilities.draw_parameters),
    ] {
        adapter.native.set(feature, native);
        adapter.emulated.set(feature, !native);
    }
    adapter
}

fn limits(Context { gl, .. }: &Context) -> Limits {
    use glow::*;
    // SAFETY: the context is current, and both OpenGL 4.3 and ES 3.1 have each of these names.
    let number = |name| unsafe { gl.get_parameter_i64(name) } as u64;
    // SAFETY: as above.
    let axes = |name| [0, 1, 2].map(|axis| unsafe { gl.get_parameter_indexed_i32(name, axis) } as u64);
    let least = |names: &[u32]| names.iter().map(|&name| number(name)).min().unwrap_or(0);

    let mut limits = Limits::PORTABLE;
    limits.max_texture_size = least(&[MAX_TEXTURE_SIZE, MAX_CUBE_MAP_TEXTURE_SIZE]);
    limits.max_texture_size_3d = number(MAX_3D_TEXTURE_SIZE);
    limits.max_texture_layers = number(MAX_ARRAY_TEXTURE_LAYERS);
    // glow takes sizes and offsets as `i32`.
    limits.max_buffer_size = i32::MAX as u64 & !15;
    limits.max_bind_groups = crate::binding::MAX_GROUPS as u64;
    limits.max_sampled_textures =
        least(&[MAX_VERTEX_TEXTURE_IMAGE_UNITS, MAX_TEXTURE_IMAGE_UNITS, MAX_COMPUTE_TEXTURE_IMAGE_UNITS]).min(128);
    limits.max_samplers = limits.max_sampled_textures;
    // One block is kept for the first instance of an indirect draw.
    limits.max_uniform_buffers =
        least(&[MAX_VERTEX_UNIFORM_BLOCKS, MAX_FRAGMENT_UNIFORM_BLOCKS, MAX_COMPUTE_UNIFORM_BLOCKS]).clamp(1, 64) - 1;
    limits.max_storage_buffers =
        least(&[MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, MAX_COMPUTE_SHADER_STORAGE_BLOCKS]).min(64);
    limits.max_storage_textures = least(&[MAX_FRAGMENT_IMAGE_UNIFORMS, MAX_COMPUTE_IMAGE_UNIFORMS]).min(64);
    limits.max_dynamic_uniform_buffers = limits.max_uniform_buffers;
    limits.max_dynamic_storage_buffers = limits.max_storage_buffers;
    limits.max_uniform_binding_size = number(MAX_UNIFORM_BLOCK_SIZE).min(limits.max_buffer_size);
    limits.max_storage_binding_size = number(MAX_SHADER_STORAGE_BLOCK_SIZE).min(limits.max_buffer_size);
    limits.max_immediate_size = 256;
    limits.max_vertex_buffers = crate::pipeline::MAX_STREAMS as u64;
    limits.max_vertex_attributes = number(MAX_VERTEX_ATTRIBS).min(32);
    // The position takes one of the vectors.
    limits.max_inter_stage_variables =
        (least(&[MAX_VERTEX_OUTPUT_COMPONENTS, MAX_FRAGMENT_INPUT_COMPONENTS]) / 4).saturating_sub(1);
    limits.max_workgroup_storage_size = number(MAX_COMPUTE_SHARED_MEMORY_SIZE);
    limits.max_workgroup_invocations = number(MAX_COMPUTE_WORK_GROUP_INVOCATIONS);
    [limits.max_workgroup_size_x, limits.max_workgroup_size_y, limits.max_workgroup_size_z] =
        axes(MAX_COMPUTE_WORK_GROUP_SIZE);
    limits.max_workgroups = axes(MAX_COMPUTE_WORK_GROUP_COUNT).into_iter().min().unwrap_or(0);
    // Uniform ranges are bound in whole rows of 16 bytes, which must not pass the end of the buffer.
    limits.min_uniform_alignment = number(UNIFORM_BUFFER_OFFSET_ALIGNMENT).max(16);
    limits.min_storage_alignment = number(SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT).max(16);
    limits
}

fn support(context: &Context, format: Format) -> FormatSupport {
    use FormatSupport as S;
    let has = |feature: Features| context.abilities.features.contains(feature);
    let is_absent = !has(format.required_features() & (Features::BC | Features::ASTC | Features::NORM16));
    let Some(texel) = convert::texel(format).ok().filter(|_| !is_absent) else { return S::empty() };
    let plain = !format.is_compressed() && format != Format::Rgb9e5Ufloat;
    let mixes = !format.is_integer() && !format.is_depth_stencil();
    let is_float32 = matches!(format, Format::R32Float | Format::Rg32Float | Format::Rgba32Float);
    let mut support = S::SAMPLED;
    support.set(S::FILTER, mixes && (!is_float32 || has(Features::FLOAT32_FILTER)));
    let is_image = plain && !format.is_depth_stencil() && !format.is_srgb() && texel.channels != glow::BGRA;
    support.set(S::STORAGE | S::STORAGE_READ_WRITE, is_image);
    if context.abilities.is_es() {
        let channel_bytes = format.block_bytes() / format.channels();
        let is_whole = format.channels() == 4
            && format.required_features().is_empty()
            && texel.component != glow::UNSIGNED_INT_2_10_10_10_REV;
        support.set(S::STORAGE, is_image && (is_whole || channel_bytes == 4));
        support.set(S::STORAGE_READ_WRITE, is_image && (format.channels(), channel_bytes) == (1, 4));
    }
    // OpenGL does not require signed normalised targets.
    if plain && format.encoding() != Encoding::Snorm {
        support |= S::RENDER_TARGET;
        support.set(S::RESOLVE, mixes);
        support.set(S::BLEND, mixes && (!is_float32 || has(Features::FLOAT32_BLEND)));
        let mut counts = [0; 16];
        // SAFETY: the context is current, and the driver writes no more counts than the slice holds.
        unsafe {
            context.gl.get_internal_format_i32_slice(
                glow::TEXTURE_2D_MULTISAMPLE,
                texel.internal,
                glow::SAMPLES,
                &mut counts,
            );
        }
        support.extend(counts.into_iter().filter_map(|count| S::samples(count as u32)));
    }
    support
}
