//! What wgpu does not pass on from the Vulkan beneath it: the API's version, some limits, and the validation layer's reports.

use ash::{ext::debug_utils, vk};
use rhi_abi::{LogKind, sdk::Log};
use std::ffi::c_void;
use wgpu::hal::api::Vulkan;

fn version(packed: u32) -> String {
    [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|part| part(packed).to_string()).join(".")
}

fn api_version(adapter: &wgpu::Adapter) -> Option<u32> {
    // SAFETY: the adapter is only read.
    Some(unsafe { adapter.as_hal::<Vulkan>() }?.physical_device_capabilities().properties().api_version)
}

/// Such as `Vulkan 1.3.230`, if the adapter is a Vulkan one.
pub(crate) fn api(adapter: &wgpu::Adapter) -> Option<String> {
    Some(format!("Vulkan {}", version(api_version(adapter)?)))
}

pub(crate) fn takes_spirv_1_4(adapter: &wgpu::Adapter) -> bool {
    api_version(adapter) >= Some(vk::API_VERSION_1_2)
}

/// Whether it forbids the robust buffers that wgpu asks for beside the descriptors that wgpu makes arrays of.
pub(crate) fn forbids_robust_arrays(adapter: &wgpu::Adapter) -> bool {
    // SAFETY: the adapter is only read.
    let Some(raw) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return false };
    let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
    if api_version(adapter) >= Some(vk::API_VERSION_1_2) {
        let (instance, device) = (raw.shared_instance().raw_instance(), raw.raw_physical_device());
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut indexing);
        // SAFETY: the device is this instance's, and its version has the struct.
        unsafe { instance.get_physical_device_properties2(device, &mut properties) };
    }
    indexing.robust_buffer_access_update_after_bind == vk::FALSE
}

/// Whether it has a depth format that cannot be filtered, which wgpu would do all the same.
pub(crate) fn has_unfiltered_depth(adapter: &wgpu::Adapter) -> bool {
    use vk::{Format as F, FormatFeatureFlags as Flags};
    // SAFETY: the adapter is only read.
    let Some(raw) = (unsafe { adapter.as_hal::<Vulkan>() }) else { return false };
    let (instance, device) = (raw.shared_instance().raw_instance(), raw.raw_physical_device());
    [F::D16_UNORM, F::X8_D24_UNORM_PACK32, F::D24_UNORM_S8_UINT, F::D32_SFLOAT, F::D32_SFLOAT_S8_UINT].into_iter().any(
        |format| {
            // SAFETY: the device is this instance's, and the format is a core one.
            let features =
                unsafe { instance.get_physical_device_format_properties(device, format) }.optimal_tiling_features;
            features.contains(Flags::SAMPLED_IMAGE) && !features.contains(Flags::SAMPLED_IMAGE_FILTER_LINEAR)
        },
    )
}

/// The most draws of one call that takes its count from a buffer, if the adapter has such calls.
pub(crate) fn most_counted_draws(adapter: &wgpu::Adapter) -> Option<u32> {
    // SAFETY: the adapter is only read.
    let limits = unsafe { adapter.as_hal::<Vulkan>() }?.physical_device_capabilities().properties().limits;
    adapter.features().contains(wgpu::Features::MULTI_DRAW_INDIRECT_COUNT).then_some(limits.max_draw_indirect_count)
}

/// The version of the validation layer that wgpu turns on for `debug`, if one is installed.
pub(crate) fn layer_version(instance: &wgpu::Instance) -> Option<String> {
    // SAFETY: the instance is only read, and the function takes no arguments.
    let layers =
        unsafe { instance.as_hal::<Vulkan>()?.shared_instance().entry().enumerate_instance_layer_properties() };
    let layer =
        layers.ok()?.into_iter().find(|layer| layer.layer_name_as_c_str() == Ok(c"VK_LAYER_KHRONOS_validation"));
    Some(version(layer?.spec_version))
}

/// Sends the validation layer's errors to the host. wgpu writes them to the `log` crate, which has no reader in a
/// loaded plugin and cannot tell one render system from another in a linked one.
pub(crate) struct Messenger {
    functions: debug_utils::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    _log: Box<Log>,
    _instance: wgpu::Instance,
}

impl Messenger {
    pub fn new(instance: &wgpu::Instance, log: Log) -> Option<Self> {
        // SAFETY: the instance is not destroyed through this borrow.
        let shared = unsafe { instance.as_hal::<Vulkan>() }?.shared_instance();
        if !shared.extensions().contains(&debug_utils::NAME) {
            return None;
        }
        let functions = debug_utils::Instance::new(shared.entry(), shared.raw_instance());
        let log = Box::new(log);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(report))
            .user_data((&raw const *log).cast_mut().cast());
        // SAFETY: the extension is enabled, and the boxed log and the instance outlive the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }.ok()?;
        Some(Self { functions, messenger, _log: log, _instance: instance.clone() })
    }
}

impl Drop for Messenger {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, and nothing calls Vulkan through it while its render system is dropped.
        unsafe { self.functions.destroy_debug_utils_messenger(self.messenger, None) }
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and the user data is the messenger's boxed log.
    let (log, id, message) =
        unsafe { (&*log.cast::<Log>(), (*data).message_id_name_as_c_str(), (*data).message_as_c_str()) };
    let [id, message] = [id, message].map(|text| text.unwrap_or_default().to_string_lossy());
    // A window may be resized between reading its size and making a swapchain, which no caller can prevent.
    let is_resize_race =
        matches!(&*id, "VUID-VkSwapchainCreateInfoKHR-imageExtent-01274" | "VUID-VkSwapchainCreateInfoKHR-pNext-07781");
    let kind = if is_resize_race { LogKind::Debug } else { LogKind::Validation };
    log.write(kind, format_args!("beneath wgpu, {id}: {message}"));
    vk::FALSE
}
