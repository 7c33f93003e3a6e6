//! Asking, before there is a window, whether an adapter can draw to a display.

use crate::instance::Instance;
use ash::{khr, vk};
use libloading::Library;
use rhi_abi::{Display, Platform};
use std::ffi::{c_int, c_ulong, c_void};

/// Where there is no way to ask, the window will tell.
pub(crate) fn can_present(instance: &Instance, physical: vk::PhysicalDevice, family: u32) -> bool {
    let (Instance { entry, raw, display, .. }, connection) = (instance, instance.display.connection.0);
    // SAFETY: `surfaces` shows that the platform's extension is enabled, and the display outlives the instance.
    instance.surfaces.is_some()
        && unsafe {
            match display.platform {
                Platform::Win32 => khr::win32_surface::Instance::new(entry, raw)
                    .get_physical_device_win32_presentation_support(physical, family),
                _ if connection.is_null() => true,
                Platform::Wayland => khr::wayland_surface::Instance::new(entry, raw)
                    .get_physical_device_wayland_presentation_support(physical, family, &mut *connection),
                Platform::Xlib => xlib_visual(display).is_none_or(|visual| {
                    khr::xlib_surface::Instance::new(entry, raw).get_physical_device_xlib_presentation_support(
                        physical,
                        family,
                        connection,
                        visual as _,
                    )
                }),
                Platform::Xcb => xcb_visual(display).is_none_or(|visual| {
                    khr::xcb_surface::Instance::new(entry, raw).get_physical_device_xcb_presentation_support(
                        physical,
                        family,
                        &mut *connection,
                        visual,
                    )
                }),
                _ => true,
            }
        }
}

/// The default screen's default visual.
///
/// # Safety
/// The display is Xlib's, and is open.
unsafe fn xlib_visual(display: &Display) -> Option<c_ulong> {
    type Pointer = *mut c_void;
    // SAFETY: the caller's promise, and these are the types in Xlib's header.
    unsafe {
        let (xlib, connection) = (Library::new("libX11.so.6").ok()?, display.connection.0);
        let screen = xlib.get::<unsafe extern "C" fn(Pointer) -> c_int>(b"XDefaultScreen").ok()?(connection);
        let visual =
            xlib.get::<unsafe extern "C" fn(Pointer, c_int) -> Pointer>(b"XDefaultVisual").ok()?(connection, screen);
        Some(xlib.get::<unsafe extern "C" fn(Pointer) -> c_ulong>(b"XVisualIDFromVisual").ok()?(visual))
    }
}

/// The first screen's root visual.
///
/// # Safety
/// The display is XCB's, and is open.
unsafe fn xcb_visual(display: &Display) -> Option<u32> {
    /// An `xcb_screen_iterator_t`. A screen's ninth word is its root visual.
    #[repr(C)]
    struct Screens(*const [u32; 9], c_int, c_int);
    type Pointer = *mut c_void;
    // SAFETY: the caller's promise, and these are the types in XCB's header.
    unsafe {
        let xcb = Library::new("libxcb.so.1").ok()?;
        let setup = xcb.get::<unsafe extern "C" fn(Pointer) -> Pointer>(b"xcb_get_setup").ok()?(display.connection.0);
        let roots = xcb.get::<unsafe extern "C" fn(Pointer) -> Screens>(b"xcb_setup_roots_iterator").ok()?;
        let Screens(first, count, _) = (!setup.is_null()).then(|| roots(setup))?;
        (count > 0).then(|| (*first)[8])
    }
}
