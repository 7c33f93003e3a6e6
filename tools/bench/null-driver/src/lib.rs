//! A Vulkan driver that is lavapipe, except that every `vkCmd` call returns at once.
//!
//! What is left of a frame's CPU time is then the cost of the layer above the driver.

#![cfg(target_os = "linux")]

use libloading::Library;
use std::{
    ffi::{CStr, c_char, c_void},
    sync::{LazyLock, OnceLock},
};

type Function = Option<unsafe extern "C" fn()>;
type Lookup = unsafe extern "C" fn(*mut c_void, *const c_char) -> Function;

const INITIALIZATION_FAILED: i32 = -3;

// SAFETY: a Vulkan driver is made to be loaded.
static LAVAPIPE: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new("libvulkan_lvp.so") }.ok());
static DEVICE_LOOKUP: OnceLock<Lookup> = OnceLock::new();

/// In the C calling convention the caller removes the arguments, so this stands in for any function with no result.
extern "C" fn nothing() {}

/// # Safety
/// `T` must be the type of lavapipe's symbol.
unsafe fn symbol<T: Copy>(name: &CStr) -> Option<T> {
    // SAFETY: the caller's promise; the library is never closed.
    unsafe { LAVAPIPE.as_ref()?.get::<T>(name).ok().map(|symbol| *symbol) }
}

/// # Safety
/// As `vkGetDeviceProcAddr`, for `lookup`.
unsafe fn find(lookup: Lookup, object: *mut c_void, name: *const c_char) -> Function {
    // SAFETY: the loader passes a C string and an object of lavapipe's.
    let (text, real) = unsafe { (CStr::from_ptr(name), lookup(object, name)?) };
    if text == c"vkGetDeviceProcAddr" {
        // SAFETY: that function is a `Lookup`, and the caller casts the result back to one.
        return unsafe {
            DEVICE_LOOKUP.get_or_init(|| std::mem::transmute::<unsafe extern "C" fn(), Lookup>(real));
            std::mem::transmute::<Lookup, Function>(device_lookup)
        };
    }
    Some(if text.to_bytes().starts_with(b"vkCmd") { nothing } else { real })
}

unsafe extern "C" fn device_lookup(device: *mut c_void, name: *const c_char) -> Function {
    // SAFETY: the loader's own arguments.
    unsafe { find(*DEVICE_LOOKUP.get()?, device, name) }
}

/// # Safety
/// Only the Vulkan loader calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vk_icdGetInstanceProcAddr(instance: *mut c_void, name: *const c_char) -> Function {
    // SAFETY: the loader's interface gives the symbol this type.
    unsafe { find(symbol(c"vk_icdGetInstanceProcAddr")?, instance, name) }
}

/// # Safety
/// Only the Vulkan loader calls this, for functions that are newer than itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vk_icdGetPhysicalDeviceProcAddr(instance: *mut c_void, name: *const c_char) -> Function {
    // SAFETY: the loader's interface gives the symbol this type, and these are the loader's own arguments.
    unsafe { symbol::<Lookup>(c"vk_icdGetPhysicalDeviceProcAddr")?(instance, name) }
}

/// # Safety
/// Only the Vulkan loader calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: *mut u32) -> i32 {
    // SAFETY: the loader's interface gives the symbol this type.
    unsafe {
        symbol::<unsafe extern "C" fn(*mut u32) -> i32>(c"vk_icdNegotiateLoaderICDInterfaceVersion")
            .map_or(INITIALIZATION_FAILED, |negotiate| negotiate(version))
    }
}
