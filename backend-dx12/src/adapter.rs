//! DXGI's adapters, and what each can do.

use crate::{
    binding::MAX_SAMPLERS,
    command::vkd3d,
    convert,
    debug::{self, Opened},
    device::Device,
    workarounds::{Driver, Workarounds},
};
use parking_lot::Mutex;
use rhi_abi::{
    sdk::{Adapter, Cache, Error, Log, RenderSystem, Result, Startup},
    *,
};
use rhi_shader::hlsl::MAX_GROUPS;
use std::{
    collections::HashMap,
    mem, ptr,
    sync::{Arc, Weak},
};
use windows::{
    Win32::{
        Graphics::{
            Direct3D::*,
            Direct3D12::*,
            Dxgi::{Common::DXGI_FORMAT, *},
        },
        System::LibraryLoader::{GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW},
    },
    core::{Interface, w},
};

pub(crate) struct System {
    adapters: Vec<Adapter>,
    natives: Vec<Native>,
    /// Where the checker and the debug layer report, if they are on.
    debug: Option<Log>,
    /// Last, because Wine unloads the driver with the factory, and releasing a device then crashes.
    factory: IDXGIFactory4,
}

struct Native {
    desc: DXGI_ADAPTER_DESC1,
    formats: HashMap<Format, FormatSupport>,
    workarounds: Workarounds,
    device: Mutex<Shared>,
}

/// An adapter has one `ID3D12Device`, which is slow to make. A removed one is replaced only after its last release, so
/// it is not kept once a device has been opened.
enum Shared {
    Probed(Opened),
    Open(Weak<Opened>),
}

impl Native {
    /// The adapter as `factory` knows it. A driver's update gives it another LUID.
    fn find(&self, factory: &IDXGIFactory4) -> Result<IDXGIAdapter1> {
        let model = |desc: &DXGI_ADAPTER_DESC1| (desc.VendorId, desc.DeviceId);
        // SAFETY: it takes no pointers.
        let described = all_adapters(factory).filter_map(|raw| Some((unsafe { raw.GetDesc1() }.ok()?, raw)));
        let alike = described.filter(|(desc, _)| model(desc) == model(&self.desc));
        let best = alike.min_by_key(|(desc, _)| desc.AdapterLuid != self.desc.AdapterLuid);
        best.map(|(_, raw)| raw).ok_or_else(|| Error::unsupported("the adapter has been removed"))
    }

    fn device(&self, factory: &IDXGIFactory4) -> Result<Arc<Opened>> {
        let mut shared = self.device.lock();
        let known = match mem::replace(&mut *shared, Shared::Open(Weak::new())) {
            Shared::Probed(device) => Some(Arc::new(device)),
            Shared::Open(device) => device.upgrade(),
        };
        // SAFETY: it takes no pointers.
        let device = match known.filter(|device| unsafe { device.GetDeviceRemovedReason() }.is_ok()) {
            Some(device) => device,
            None => Arc::new(create_device(&self.find(factory)?)?),
        };
        *shared = Shared::Open(Arc::downgrade(&device));
        Ok(device)
    }
}

// SAFETY: only its devices use the log, and they are dropped first. The display is not kept.
unsafe impl RenderSystem for System {
    const NAME: &str = crate::NAME;
    const DESCRIPTION: &str = crate::DESCRIPTION;

    type Device = Device;

    fn start(startup: &Startup) -> Result<Self> {
        Self::new(startup.debug.then_some(startup.log), startup.display.platform == Platform::Win32)
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    fn format_support(&self, adapter: usize, format: Format) -> FormatSupport {
        self.natives[adapter].formats.get(&format).copied().unwrap_or_default()
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        // SAFETY: it takes no pointers.
        let factory = if unsafe { self.factory.IsCurrent() }.as_bool() { self.factory.clone() } else { new_factory()? };
        let native = &self.natives[desc.adapter as usize];
        let device = native.device(&factory)?;
        // A device that is kept for nothing would keep a laptop's other GPU awake.
        for mut shared in self.natives.iter().map(|native| native.device.lock()) {
            if let Shared::Probed(_) = *shared {
                *shared = Shared::Open(Weak::new());
            }
        }
        // SAFETY: the description is the host's, and only the device's own calls use the cache.
        Device::new(factory, device, native.workarounds, self.debug, unsafe { Cache::of(desc) })
    }
}

impl System {
    pub fn new(debug: Option<Log>, presents: bool) -> Result<Self> {
        if let Some(log) = debug {
            debug::enable_layer(log);
        }
        let factory = new_factory()?;
        let (mut adapters, mut natives, mut refusals) = (Vec::new(), Vec::new(), String::new());
        for raw in all_adapters(&factory) {
            match describe(raw) {
                Ok((mut adapter, native)) => {
                    // Once a flip-model swapchain has presented, Windows shows nothing that others draw to its window.
                    adapter.native.set(Features::PRESENT | Features::KEEPS_WINDOWS, presents);
                    adapters.push(adapter);
                    natives.push(native);
                }
                Err(error) => refusals += &format!("; {error}"),
            }
        }
        if adapters.is_empty() {
            return Err(Error::unsupported(format_args!("no adapter can run Direct3D 12{refusals}")));
        }
        Ok(Self { factory, adapters, natives, debug })
    }
}

pub(crate) fn new_factory() -> Result<IDXGIFactory4> {
    // SAFETY: it takes no pointers.
    unsafe { CreateDXGIFactory2(DXGI_CREATE_FACTORY_FLAGS(0)) }
        .map_err(|error| Error::unsupported(format_args!("DXGI 1.4 did not start: {error}")))
}

/// The fastest come first, where Windows can tell.
pub(crate) fn all_adapters(factory: &IDXGIFactory4) -> impl Iterator<Item = IDXGIAdapter1> {
    // SAFETY: an index past the end is an error.
    (0..).map_while(|index| unsafe {
        match factory.cast::<IDXGIFactory6>() {
            Ok(factory) => factory.EnumAdapterByGpuPreference(index, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE).ok(),
            Err(_) => factory.EnumAdapters1(index).ok(),
        }
    })
}

fn create_device(adapter: &IDXGIAdapter1) -> Result<Opened> {
    let mut device = None;
    // SAFETY: the result is written to a local.
    unsafe { D3D12CreateDevice(adapter, D3D_FEATURE_LEVEL_11_0, &mut device) }
        .map_err(|error| Error::unsupported(format_args!("no device of feature level 11_0: {error}")))?;
    keep_wine_vulkan();
    device.map(Opened::new).ok_or_else(|| Error::failed("Direct3D returned no device"))
}

/// Wine's Direct3D loads this library, and unloads it as it closes. Wine's `vulkan-1.dll` forwards to it and, if it is
/// loaded already, takes no share of it. Whoever else uses Vulkan in the process would then call into nothing.
fn keep_wine_vulkan() {
    // SAFETY: the name ends in NUL, and the handle is written to a temporary. On Windows there is no such library.
    let _ = unsafe { GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, w!("winevulkan.dll"), &mut Default::default()) };
}

/// Fills in `data`, or leaves it as it is if the device cannot answer.
///
/// # Safety
/// `T` is the struct of `feature`.
unsafe fn query<T>(device: &ID3D12Device, feature: D3D12_FEATURE, mut data: T) -> T {
    // SAFETY: the caller vouches for the type, whose size is passed along.
    let _ = unsafe { device.CheckFeatureSupport(feature, ptr::from_mut(&mut data).cast(), size_of::<T>() as u32) };
    data
}

fn describe(raw: IDXGIAdapter1) -> Result<(Adapter, Native)> {
    // SAFETY: it takes no pointers.
    let desc = unsafe { raw.GetDesc1() }.map_err(Error::failed)?;
    let name = String::from_utf16_lossy(desc.Description.split(|&unit| unit == 0).next().unwrap_or_default());
    let device = create_device(&raw).map_err(|error| Error::unsupported(format_args!("{name}: {error}")))?;
    // SAFETY: each struct is its feature's.
    let (options, architecture) = unsafe {
        (
            query(&device, D3D12_FEATURE_D3D12_OPTIONS, D3D12_FEATURE_DATA_D3D12_OPTIONS::default()),
            query(&device, D3D12_FEATURE_ARCHITECTURE, D3D12_FEATURE_DATA_ARCHITECTURE::default()),
        )
    };
    let tier = options.ResourceBindingTier.0;
    if tier < D3D12_RESOURCE_BINDING_TIER_2.0 {
        return Err(Error::unsupported(format_args!("{name}: resource binding tier 2 is needed")));
    }
    let formats: HashMap<_, _> = Format::ALL.iter().map(|&format| (format, format_support(&device, format))).collect();

    let mut adapter = Adapter::default();
    // Under Wine, Mesa's driver for the processor is not flagged as software.
    const MESA_VENDOR: u32 = 0x10005;
    adapter.kind = if desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE.0 as u32 != 0 || desc.VendorId == MESA_VENDOR {
        AdapterKind::Software
    } else if architecture.UMA.as_bool() {
        AdapterKind::Integrated
    } else {
        AdapterKind::Discrete
    };
    adapter.name = name;
    // SAFETY: the id outlives the call.
    let version = unsafe { raw.CheckInterfaceSupport(&IDXGIDevice::IID) }.ok();
    let version = version.map(|version| [48, 32, 16, 0].map(|shift| (version >> shift) as u16));
    adapter.driver = version.map(|parts| parts.map(|part| part.to_string()).join(".")).unwrap_or_default();
    let workarounds = Workarounds::for_driver(&Driver {
        vendor: desc.VendorId,
        version: version.unwrap_or_default(),
        is_wine: vkd3d::is_in_use(),
    });
    adapter.api = format!("Direct3D 12, resource binding tier {tier}");
    (adapter.vendor_id, adapter.device_id) = (desc.VendorId, desc.DeviceId);
    adapter.native = features(&formats);
    adapter.native.set(Features::UNALIGNED_BLOCKS, takes_partial_blocks(&device));
    // Tier 2 lets a stage see the whole heap.
    adapter.native |= Features::BINDLESS;
    adapter.native.set(Features::ALIASING, !workarounds.committed_textures);
    adapter.emulated |= Features::F16 | Features::INT64;
    let how = if workarounds.indirect_one_by_one { &mut adapter.emulated } else { &mut adapter.native };
    *how |= Features::MULTI_DRAW | Features::MULTI_DRAW_COUNT;
    adapter.limits = limits(tier);
    Ok((adapter, Native { desc, formats, workarounds, device: Mutex::new(Shared::Probed(device)) }))
}

/// Whether a compressed texture's size need not be a multiple of its block.
pub(crate) fn takes_partial_blocks(device: &ID3D12Device) -> bool {
    // SAFETY: the struct is this feature's.
    let options = unsafe { query(device, D3D12_FEATURE_D3D12_OPTIONS8, D3D12_FEATURE_DATA_D3D12_OPTIONS8::default()) };
    options.UnalignedBlockTexturesSupported.as_bool()
}

fn features(formats: &HashMap<Format, FormatSupport>) -> Features {
    use {Features as F, FormatSupport as S};
    let all = |chosen: &[Format], needed| chosen.iter().all(|format| formats[format].contains(needed));
    let gated = |feature, needed| {
        formats.iter().all(|(format, support)| format.required_features() != feature || support.contains(needed))
    };
    let float32 = [Format::R32Float, Format::Rg32Float, Format::Rgba32Float];
    let mut features = F::DRAW | F::COMPUTE | F::CLIP_CONTROL | F::PERSISTENT_MAPPING | F::ANISOTROPY;
    features |= F::TIMESTAMPS | F::DEPTH_CLAMP | F::WIREFRAME | F::BORDER_COLORS | F::LOD_BIAS | F::DEPTH_FILTER;
    features |= F::PASS_TIMESTAMPS | F::PIPELINE_STATISTICS | F::EXACT_OCCLUSION;
    features |= F::TEXTURE_ATOMICS | F::PRIMITIVE_INDEX | F::CLIP_DISTANCES | F::DUAL_SOURCE_BLENDING;
    // Section 16.13 of Direct3D 11.3's specification forbids them.
    features |= F::LACKS_STORAGE_DERIVATIVES;
    features.set(F::BC, gated(F::BC, S::FILTER));
    features.set(F::NORM16, gated(F::NORM16, S::FILTER));
    features.set(F::DEPTH32_STENCIL8, gated(F::DEPTH32_STENCIL8, S::RENDER_TARGET));
    features.set(F::FLOAT32_FILTER, all(&float32, S::FILTER));
    features.set(F::FLOAT32_BLEND, all(&float32, S::BLEND));
    features.set(F::RG11B10_TARGET, all(&[Format::Rg11b10Ufloat], S::BLEND | S::SAMPLES_4 | S::RESOLVE));
    features
}

fn limits(binding_tier: i32) -> Limits {
    let mut limits = Limits::PORTABLE;
    limits.max_texture_size = D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION.into();
    limits.max_texture_layers = D3D12_REQ_TEXTURE2D_ARRAY_AXIS_DIMENSION.into();
    limits.max_buffer_size = u64::from(D3D12_REQ_RESOURCE_SIZE_IN_MEGABYTES_EXPRESSION_C_TERM - 1) << 20;
    limits.max_storage_binding_size = 4 << D3D12_REQ_BUFFER_RESOURCE_TEXEL_COUNT_2_TO_EXP;
    limits.max_bind_groups = MAX_GROUPS as u64;
    limits.max_sampled_textures = 1024;
    limits.max_samplers = MAX_SAMPLERS.into();
    // Tier 2 has 64 unordered access views for the two stages together.
    let writable = if binding_tier > D3D12_RESOURCE_BINDING_TIER_2.0 { 64 } else { 16 };
    (limits.max_storage_buffers, limits.max_storage_textures) = (writable, writable);
    limits.max_vertex_buffers = 16;
    // The vertex and instance index take an input register each.
    limits.max_vertex_attributes = (D3D12_VS_INPUT_REGISTER_COUNT - 2).into();
    // So do the position and the other built-ins of the fragment stage.
    limits.max_inter_stage_variables = (D3D12_PS_INPUT_REGISTER_COUNT - 4).into();
    limits.max_workgroup_storage_size = (4 * D3D12_CS_TGSM_REGISTER_COUNT).into();
    limits.max_workgroup_invocations = D3D12_CS_THREAD_GROUP_MAX_THREADS_PER_GROUP.into();
    limits.max_workgroup_size_x = D3D12_CS_THREAD_GROUP_MAX_X.into();
    limits.max_workgroup_size_y = D3D12_CS_THREAD_GROUP_MAX_Y.into();
    limits.min_storage_alignment = D3D12_RAW_UAV_SRV_BYTE_ALIGNMENT.into();
    limits
}

pub(crate) fn native_support(device: &ID3D12Device, format: DXGI_FORMAT) -> D3D12_FEATURE_DATA_FORMAT_SUPPORT {
    let data = D3D12_FEATURE_DATA_FORMAT_SUPPORT { Format: format, ..Default::default() };
    // SAFETY: the struct is this feature's.
    unsafe { query(device, D3D12_FEATURE_FORMAT_SUPPORT, data) }
}

fn format_support(device: &ID3D12Device, format: Format) -> FormatSupport {
    use FormatSupport as S;
    let (Ok(native), false) = (convert::format(format), format == Format::None) else { return S::empty() };
    let reported = native_support(device, native);
    let has = |flag| reported.Support1.contains(flag);
    let is_float_color = !format.is_integer() && !format.is_depth_stencil();
    let mut support = S::empty();
    support.set(S::SAMPLED, has(D3D12_FORMAT_SUPPORT1_TEXTURE2D));
    support.set(S::FILTER, is_float_color && has(D3D12_FORMAT_SUPPORT1_SHADER_SAMPLE));
    if has(D3D12_FORMAT_SUPPORT1_TYPED_UNORDERED_ACCESS_VIEW) && !format.is_srgb() && !format.is_depth_stencil() {
        support |= S::STORAGE;
        support.set(S::STORAGE_READ_WRITE, reported.Support2.contains(D3D12_FORMAT_SUPPORT2_UAV_TYPED_LOAD));
    }
    if has(D3D12_FORMAT_SUPPORT1_RENDER_TARGET) || has(D3D12_FORMAT_SUPPORT1_DEPTH_STENCIL) {
        support |= S::RENDER_TARGET;
        support.set(S::BLEND, is_float_color && has(D3D12_FORMAT_SUPPORT1_BLENDABLE));
        support.set(S::RESOLVE, is_float_color && has(D3D12_FORMAT_SUPPORT1_MULTISAMPLE_RESOLVE));
        for (count, flag) in [(2, S::SAMPLES_2), (4, S::SAMPLES_4), (8, S::SAMPLES_8), (16, S::SAMPLES_16)] {
            let data = D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS {
                Format: native,
                SampleCount: count,
                ..Default::default()
            };
            // SAFETY: the struct is this feature's.
            let levels = unsafe { query(device, D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, data) }.NumQualityLevels;
            support.set(flag, levels > 0);
        }
    }
    support
}
