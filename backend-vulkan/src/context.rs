//! The logical device, and handles that destroy themselves.

use crate::{
    debug::with_c_str,
    error::During,
    features::{Switches, extensions_of},
    instance::Instance,
    memory::Heaps,
    physical::Physical,
};
use ash::{ext, khr, vk};
use parking_lot::Mutex;
use rhi_abi::{
    Features, Str,
    sdk::{Cache, Result},
};
use std::{ffi::CStr, ops::Deref, sync::Arc};

/// What every object of a device shares.
pub(crate) struct Context {
    // Before `raw`, so that memory is freed before the device is destroyed.
    pub heaps: Mutex<Heaps>,
    pub raw: Logical,
    pub labels: Option<ext::debug_utils::Device>,
    /// Only to be called if the physical device can present.
    pub swapchains: khr::swapchain::Device,
    pub present_wait: Option<khr::present_wait::Device>,
    pub clocks: Option<ext::calibrated_timestamps::Device>,
    /// Only to be called with the feature `RAY_QUERY`.
    pub structures: khr::acceleration_structure::Device,
    /// Only to be called with the feature `MESH_SHADERS`.
    pub meshes: ext::mesh_shader::Device,
    pub features: Features,
    pub cache: Option<Cache>,
    pub physical: Arc<Physical>,
    pub instance: Arc<Instance>,
}

impl Context {
    /// Opens a device with the first queue of each of `families`.
    pub fn new(
        instance: &Arc<Instance>,
        physical: &Arc<Physical>,
        families: &[u32],
        features: Features,
        cache: Option<Cache>,
    ) -> Result<Arc<Self>> {
        let raw = Logical::new(&instance.raw, physical, families, features)?;
        let has_clocks = physical.extensions.contains(&ext::calibrated_timestamps::NAME);
        Ok(Arc::new(Self {
            heaps: Mutex::new(Heaps::new(&instance.raw, physical.raw, &raw, features.contains(Features::RAY_QUERY))?),
            labels: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            swapchains: khr::swapchain::Device::new(&instance.raw, &raw),
            present_wait: physical.has_present_wait().then(|| khr::present_wait::Device::new(&instance.raw, &raw)),
            clocks: has_clocks.then(|| ext::calibrated_timestamps::Device::new(&instance.raw, &raw)),
            structures: khr::acceleration_structure::Device::new(&instance.raw, &raw),
            meshes: ext::mesh_shader::Device::new(&instance.raw, &raw),
            features,
            raw,
            cache,
            physical: physical.clone(),
            instance: instance.clone(),
        }))
    }

    /// # Safety
    /// `raw` is a new object of this device, which nothing else destroys and the GPU is done with when it is dropped.
    pub unsafe fn own<T: Destroy>(self: &Arc<Self>, raw: T) -> Owned<T> {
        Owned { raw, context: self.clone() }
    }

    /// Names an object for debuggers and the validation layer. An empty label takes its name away.
    ///
    /// # Safety
    /// The object is this device's, and no other thread is using it.
    pub unsafe fn name(&self, object: impl vk::Handle, label: Str) {
        let Some(labels) = &self.labels else { return };
        with_c_str(label.get().as_bytes(), |name| {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(name);
            // SAFETY: the caller's promise. Failing leaves the object nameless, which is harmless.
            _ = unsafe { labels.set_debug_utils_object_name(&info) };
        });
    }
}

pub(crate) struct Logical(ash::Device);

impl Logical {
    fn new(instance: &ash::Instance, physical: &Physical, families: &[u32], features: Features) -> Result<Self> {
        let queue = |&family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> = families.iter().map(queue).collect();
        let mut switches = Switches { core: physical.features, ..Switches::default() };
        switches.choose(features);
        let extensions = physical.extensions.iter().copied().chain(extensions_of(features));
        let extensions: Vec<_> = extensions.map(|name| name.as_ptr()).collect();
        // Apart from the indirect count, each of these comes with the version or the extension that defines it.
        let mut vulkan_1_2 = switches
            .vulkan_1_2
            .timeline_semaphore(true)
            .host_query_reset(true)
            .uniform_buffer_standard_layout(true)
            .draw_indirect_count(physical.draw_indirect_count);
        let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            .robust_image_access(true)
            .maintenance4(true);
        let mut rendering = vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
        let mut synchronization = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&switches.core)
            .push_next(&mut switches.vulkan_1_1)
            .push_next(&mut vulkan_1_2);
        if features.contains(Features::FLOAT_ATOMICS) {
            info = info.push_next(&mut switches.float_atomics);
        }
        if features.contains(Features::RAY_QUERY) {
            info = info.push_next(&mut switches.structures).push_next(&mut switches.ray_query);
        }
        if features.contains(Features::MESH_SHADERS) {
            info = info.push_next(&mut switches.mesh);
        }
        info = if physical.has_vulkan_1_3() {
            info.push_next(&mut vulkan_1_3)
        } else {
            info.push_next(&mut rendering).push_next(&mut synchronization)
        };
        let mut present_id = vk::PhysicalDevicePresentIdFeaturesKHR::default().present_id(true);
        let mut present_wait = vk::PhysicalDevicePresentWaitFeaturesKHR::default().present_wait(true);
        if physical.has_present_wait() {
            info = info.push_next(&mut present_id).push_next(&mut present_wait);
        }
        // SAFETY: the physical device offers all that is asked for.
        let device = unsafe { instance.create_device(physical.raw, &info, None) }.during("vkCreateDevice")?;
        if physical.has_vulkan_1_3() {
            return Ok(Self(device));
        }
        // SAFETY: a promoted function has the signature of the extension's.
        Ok(Self(unsafe {
            let load = |name: &CStr| instance.get_device_proc_addr(device.handle(), before_promotion(name).as_ptr());
            ash::Device::load_with(|name| load(name).map_or(std::ptr::null(), |found| found as _), device.handle())
        }))
    }
}

/// The name in Vulkan 1.2 of each function of 1.3 that this backend calls.
fn before_promotion(name: &CStr) -> &CStr {
    let promoted = [
        c"vkCmdBeginRenderingKHR",
        c"vkCmdEndRenderingKHR",
        c"vkCmdPipelineBarrier2KHR",
        c"vkCmdWriteTimestamp2KHR",
        c"vkQueueSubmit2KHR",
    ];
    promoted.into_iter().find(|old| old.to_bytes().strip_suffix(b"KHR") == Some(name.to_bytes())).unwrap_or(name)
}

impl Deref for Logical {
    type Target = ash::Device;

    #[inline(always)]
    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for Logical {
    fn drop(&mut self) {
        // SAFETY: every object holds a share of the context, so none is left.
        unsafe { self.0.destroy_device(None) }
    }
}

pub(crate) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The object is this context's, and is not in use.
    unsafe fn destroy(self, context: &Context);
}

macro_rules! destroyers {
    ($($type:ident: $table:ident.$function:ident,)*) => {$(
        impl Destroy for vk::$type {
            unsafe fn destroy(self, context: &Context) {
                // SAFETY: the caller's promise.
                unsafe { context.$table.$function(self, None) }
            }
        }
    )*};
}

destroyers! {
    Buffer: raw.destroy_buffer,
    Image: raw.destroy_image,
    ImageView: raw.destroy_image_view,
    Sampler: raw.destroy_sampler,
    QueryPool: raw.destroy_query_pool,
    DescriptorSetLayout: raw.destroy_descriptor_set_layout,
    DescriptorPool: raw.destroy_descriptor_pool,
    PipelineLayout: raw.destroy_pipeline_layout,
    ShaderModule: raw.destroy_shader_module,
    Pipeline: raw.destroy_pipeline,
    PipelineCache: raw.destroy_pipeline_cache,
    CommandPool: raw.destroy_command_pool,
    Semaphore: raw.destroy_semaphore,
    Fence: raw.destroy_fence,
    AccelerationStructureKHR: structures.destroy_acceleration_structure,
    SwapchainKHR: swapchains.destroy_swapchain,
}

/// A handle that is destroyed when it is dropped.
pub(crate) struct Owned<T: Destroy> {
    raw: T,
    context: Arc<Context>,
}

impl<T: Destroy> Owned<T> {
    #[inline(always)]
    pub fn raw(&self) -> T {
        self.raw
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn named(self, label: Str) -> Self {
        if !label.get().is_empty() {
            // SAFETY: the handle is owned, so nothing else can reach it.
            unsafe { self.context.name(self.raw, label) };
        }
        self
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: promised by the caller of `own`.
        unsafe { self.raw.destroy(&self.context) }
    }
}
