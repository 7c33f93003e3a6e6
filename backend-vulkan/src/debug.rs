//! The validation layer's reports, and text for debuggers.

use ash::vk;
use rhi_abi::{LogKind, sdk::Log};
use smallvec::SmallVec;
use std::ffi::{CStr, c_void};

/// Reports about things that are allowed, or that no caller can prevent, by a part of their id.
const HARMLESS: [&str; 3] = [
    // The contract lets a shader have outputs that nothing takes.
    "OutputNotConsumed",
    // A window may be resized between reading its size and making a swapchain.
    "VkSwapchainCreateInfoKHR-imageExtent-01274",
    "VkSwapchainCreateInfoKHR-pNext-07781",
];

/// Describes a messenger that writes to `log`, which must stay where it is until the messenger is gone.
pub(crate) fn messenger_info(log: &Log) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use {vk::DebugUtilsMessageSeverityFlagsEXT as Severity, vk::DebugUtilsMessageTypeFlagsEXT as Type};
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(Type::GENERAL | Type::VALIDATION | Type::PERFORMANCE)
        .pfn_user_callback(Some(report))
        .user_data(std::ptr::from_ref(log).cast_mut().cast())
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    types: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and the user data is the log that `messenger_info` was given.
    let (log, id, message) =
        unsafe { (&*log.cast::<Log>(), (*data).message_id_name_as_c_str(), (*data).message_as_c_str()) };
    let id = id.unwrap_or_default().to_string_lossy();
    let message = message.unwrap_or_default().to_string_lossy();
    // Older layers compare an output with the format of a location that has no target.
    let has_no_target = id.contains("InterfaceTypeMismatch") && message.contains("`VK_FORMAT_UNDEFINED`");
    // The other types are hints about speed, and the loader's remarks on drivers that are not in use.
    let is_misuse = types.contains(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        && !HARMLESS.iter().any(|harmless| id.contains(harmless))
        && !has_no_target;
    let kind = if is_misuse { LogKind::Validation } else { LogKind::Debug };
    log.write(kind, format_args!("{id}: {message}"));
    vk::FALSE
}

/// Lends `text`, up to any NUL in it, as a C string. Names of an ordinary length stay off the heap.
pub(crate) fn with_c_str<R>(text: &[u8], borrower: impl FnOnce(&CStr) -> R) -> R {
    let mut bytes = SmallVec::<[u8; 256]>::from_slice(text);
    bytes.push(0);
    borrower(CStr::from_bytes_until_nul(&bytes).unwrap_or_default())
}
