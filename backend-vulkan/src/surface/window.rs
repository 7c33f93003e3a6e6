//! The Vulkan surface of a window, on each window system.

use crate::{error::During, instance::Instance};
use ash::{khr, vk};
use rhi_abi::{
    Platform, SurfaceDesc,
    sdk::{Error, Result},
};
use std::{ffi::CStr, sync::Arc};

/// The instance extension that makes surfaces on a window system.
pub(crate) fn extension(platform: Platform) -> Option<&'static CStr> {
    match platform {
        Platform::Xlib => Some(khr::xlib_surface::NAME),
        Platform::Xcb => Some(khr::xcb_surface::NAME),
        Platform::Wayland => Some(khr::wayland_surface::NAME),
        Platform::Win32 => Some(khr::win32_surface::NAME),
        Platform::Android => Some(khr::android_surface::NAME),
        _ => None,
    }
}

pub(super) struct Window {
    pub raw: vk::SurfaceKHR,
    physical: vk::PhysicalDevice,
    functions: khr::surface::Instance,
    instance: Arc<Instance>,
}

impl Window {
    pub fn new(instance: &Arc<Instance>, physical: vk::PhysicalDevice, desc: &SurfaceDesc) -> Result<Self> {
        let (Instance { entry, raw, display, .. }, platform) = (&**instance, desc.platform);
        let functions = instance.surfaces.clone().filter(|_| platform == display.platform).ok_or_else(|| {
            Error::unsupported(format_args!("Vulkan was not started with support for {platform:?} windows"))
        })?;
        let connection = display.connection.0;
        if connection.is_null() && !matches!(platform, Platform::Win32 | Platform::Android) {
            return Err(Error::unsupported("Vulkan needs the display's connection, which its handle leaves out"));
        }
        // SAFETY: the platform's extension is enabled, and the display and the window outlive the surface.
        let raw = unsafe {
            match platform {
                Platform::Xlib => {
                    let info = vk::XlibSurfaceCreateInfoKHR::default().dpy(connection.cast()).window(desc.window as _);
                    khr::xlib_surface::Instance::new(entry, raw).create_xlib_surface(&info, None)
                }
                Platform::Xcb => {
                    let info = vk::XcbSurfaceCreateInfoKHR::default().connection(connection).window(desc.window as _);
                    khr::xcb_surface::Instance::new(entry, raw).create_xcb_surface(&info, None)
                }
                Platform::Wayland => {
                    let info = vk::WaylandSurfaceCreateInfoKHR::default().display(connection).surface(desc.object.0);
                    khr::wayland_surface::Instance::new(entry, raw).create_wayland_surface(&info, None)
                }
                Platform::Android => {
                    let info = vk::AndroidSurfaceCreateInfoKHR::default().window(desc.object.0);
                    khr::android_surface::Instance::new(entry, raw).create_android_surface(&info, None)
                }
                #[cfg(windows)]
                Platform::Win32 => {
                    let info = vk::Win32SurfaceCreateInfoKHR::default().hinstance(module(desc)).hwnd(desc.window as _);
                    khr::win32_surface::Instance::new(entry, raw).create_win32_surface(&info, None)
                }
                other => return Err(Error::unknown(other)),
            }
        };
        Ok(Self { raw: raw.during("creating a surface")?, physical, functions, instance: instance.clone() })
    }

    pub fn takes_queue(&self, family: u32) -> bool {
        // SAFETY: the surface and the physical device are of one instance, and the family is the device's.
        unsafe { self.functions.get_physical_device_surface_support(self.physical, family, self.raw) == Ok(true) }
    }

    pub fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the physical device supports the surface.
        unsafe { self.functions.get_physical_device_surface_capabilities(self.physical, self.raw) }
            .during("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")
    }

    /// Those that can be blitted to.
    pub fn formats(&self) -> Result<Vec<vk::SurfaceFormatKHR>> {
        // SAFETY: the physical device supports the surface.
        let mut formats = unsafe { self.functions.get_physical_device_surface_formats(self.physical, self.raw) }
            .during("vkGetPhysicalDeviceSurfaceFormatsKHR")?;
        formats.retain(|offer| {
            // SAFETY: the physical device has just named the format.
            let support =
                unsafe { self.instance.raw.get_physical_device_format_properties(self.physical, offer.format) };
            support.optimal_tiling_features.contains(vk::FormatFeatureFlags::BLIT_DST)
        });
        Ok(formats)
    }

    pub fn present_modes(&self) -> Result<Vec<vk::PresentModeKHR>> {
        // SAFETY: the physical device supports the surface.
        unsafe { self.functions.get_physical_device_surface_present_modes(self.physical, self.raw) }
            .during("vkGetPhysicalDeviceSurfacePresentModesKHR")
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: its surface drops the swapchain first.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}

/// Vulkan needs a valid module, which a window handle may leave out. The program's own then serves.
#[cfg(windows)]
fn module(desc: &SurfaceDesc) -> vk::HINSTANCE {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleW(name: *const u16) -> vk::HINSTANCE;
    }
    // SAFETY: a null name asks for the program.
    if desc.detail == 0 { unsafe { GetModuleHandleW(std::ptr::null()) } } else { desc.detail as _ }
}
