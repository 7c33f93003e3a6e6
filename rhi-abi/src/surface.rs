//! Displays, windows and presenting.

use crate::{ColorMode, Handle};
use raw_window_handle::{self as rwh, RawDisplayHandle, RawWindowHandle};
use std::{
    num::{NonZeroIsize, NonZeroU32},
    ptr::NonNull,
};

abi_enum! {
    /// A window system.
    Platform {
        /// No display: rendering is headless.
        None = 0,
        /// X11 through Xlib.
        Xlib = 1,
        /// X11 through XCB.
        Xcb = 2,
        /// Wayland.
        Wayland = 3,
        /// Windows.
        Win32 = 4,
        /// macOS.
        AppKit = 5,
        /// Since ABI 1.1. Android.
        Android = 6,
        /// Since ABI 1.1. iOS.
        UiKit = 7,
        /// Since ABI 1.1. A web page.
        Web = 8,
    }
}

/// A connection to a window system. It never grows.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Display {
    /// The window system.
    pub platform: Platform,
    /// The X11 screen.
    pub screen: i32,
    /// The `Display`, `xcb_connection_t` or `wl_display`.
    pub connection: Handle,
}

impl Display {
    /// Mirrors a handle, if its window system is one of [`Platform`]'s.
    pub fn from_raw(raw: RawDisplayHandle) -> Option<Self> {
        let (platform, connection, screen) = match raw {
            RawDisplayHandle::Xlib(x) => (Platform::Xlib, x.display, x.screen),
            RawDisplayHandle::Xcb(x) => (Platform::Xcb, x.connection, x.screen),
            RawDisplayHandle::Wayland(wayland) => (Platform::Wayland, Some(wayland.display), 0),
            RawDisplayHandle::Windows(_) => (Platform::Win32, None, 0),
            RawDisplayHandle::AppKit(_) => (Platform::AppKit, None, 0),
            RawDisplayHandle::Android(_) => (Platform::Android, None, 0),
            RawDisplayHandle::UiKit(_) => (Platform::UiKit, None, 0),
            RawDisplayHandle::Web(_) => (Platform::Web, None, 0),
            _ => return None,
        };
        Some(Self { platform, screen, connection: connection.map_or(Handle::NULL, |c| Handle(c.as_ptr())) })
    }

    /// The handle that this mirrors.
    pub fn to_raw(self) -> Option<RawDisplayHandle> {
        let connection = NonNull::new(self.connection.0);
        Some(match self.platform {
            Platform::Xlib => rwh::XlibDisplayHandle::new(connection, self.screen).into(),
            Platform::Xcb => rwh::XcbDisplayHandle::new(connection, self.screen).into(),
            Platform::Wayland => rwh::WaylandDisplayHandle::new(connection?).into(),
            Platform::Win32 => rwh::WindowsDisplayHandle::new().into(),
            Platform::AppKit => rwh::AppKitDisplayHandle::new().into(),
            Platform::Android => rwh::AndroidDisplayHandle::new().into(),
            Platform::UiKit => rwh::UiKitDisplayHandle::new().into(),
            Platform::Web => rwh::WebDisplayHandle::new().into(),
            _ => return None,
        })
    }
}

abi_struct! {
    /// A window on the render system's display. It outlives its surface, and has one surface at a time.
    SurfaceDesc {
        /// The window system.
        platform: Platform,
        /// The X11 window, the `HWND`, or the `data-raw-handle` of a canvas.
        window: u64,
        /// The X11 visual id or the `HINSTANCE`; zero if unknown.
        detail: u64,
        /// The `wl_surface`, `NSView`, `UIView` or `ANativeWindow`, or wasm-bindgen's `JsValue` of a canvas.
        object: Handle,
    }
}

// `c_ulong` is 32 bits wide on Windows.
#[allow(clippy::unnecessary_cast)]
impl SurfaceDesc {
    /// Mirrors a handle, if its window system is one of [`Platform`]'s.
    pub fn from_raw(raw: RawWindowHandle) -> Option<Self> {
        let by_id = |platform, window, detail| Self { platform, window, detail, ..Self::default() };
        let by_object =
            |platform, object: NonNull<_>| Self { platform, object: Handle(object.as_ptr()), ..Self::default() };
        Some(match raw {
            RawWindowHandle::Xlib(x) => by_id(Platform::Xlib, x.window as u64, x.visual_id as u64),
            RawWindowHandle::Xcb(x) => {
                by_id(Platform::Xcb, x.window.get().into(), x.visual_id.map_or(0, |v| v.get().into()))
            }
            RawWindowHandle::Win32(w) => {
                by_id(Platform::Win32, w.hwnd.get() as u64, w.hinstance.map_or(0, |i| i.get() as u64))
            }
            RawWindowHandle::Wayland(wayland) => by_object(Platform::Wayland, wayland.surface),
            RawWindowHandle::AppKit(app) => by_object(Platform::AppKit, app.ns_view),
            RawWindowHandle::AndroidNdk(android) => by_object(Platform::Android, android.a_native_window),
            RawWindowHandle::UiKit(kit) => by_object(Platform::UiKit, kit.ui_view),
            RawWindowHandle::Web(web) => by_id(Platform::Web, web.id.into(), 0),
            RawWindowHandle::WebCanvas(canvas) => by_object(Platform::Web, canvas.obj),
            RawWindowHandle::WebOffscreenCanvas(canvas) => by_object(Platform::Web, canvas.obj),
            _ => return None,
        })
    }

    /// The handle that this mirrors.
    pub fn to_raw(self) -> Option<RawWindowHandle> {
        Some(match self.platform {
            Platform::Xlib => {
                let mut handle = rwh::XlibWindowHandle::new(self.window as _);
                handle.visual_id = self.detail as _;
                handle.into()
            }
            Platform::Xcb => {
                let mut handle = rwh::XcbWindowHandle::new(NonZeroU32::new(self.window as u32)?);
                handle.visual_id = NonZeroU32::new(self.detail as u32);
                handle.into()
            }
            Platform::Win32 => {
                let mut handle = rwh::Win32WindowHandle::new(NonZeroIsize::new(self.window as isize)?);
                handle.hinstance = NonZeroIsize::new(self.detail as isize);
                handle.into()
            }
            Platform::Wayland => rwh::WaylandWindowHandle::new(NonNull::new(self.object.0)?).into(),
            Platform::AppKit => rwh::AppKitWindowHandle::new(NonNull::new(self.object.0)?).into(),
            Platform::Android => rwh::AndroidNdkWindowHandle::new(NonNull::new(self.object.0)?).into(),
            Platform::UiKit => rwh::UiKitWindowHandle::new(NonNull::new(self.object.0)?).into(),
            _ => return None,
        })
    }
}

abi_enum! {
    /// When a presented frame is shown. A window that lacks a mode uses the one above it in this list.
    Vsync {
        /// At the next refresh; frames queue up, so presenting waits for the display.
        On = 0,
        /// At the next refresh; a newer frame replaces one that is waiting.
        Latest = 1,
        /// At once, which may tear.
        Off = 2,
    }
}

abi_struct! {
    /// Shows a texture in a window.
    ///
    /// The host draws each frame into an ordinary texture, so a swapchain is wholly the backend's affair: it makes
    /// one of the texture's size when needed, acquires, copies and presents. The stored bytes reach the screen
    /// unchanged, whether the format is sRGB or not, and alpha is ignored. If the window has another size by now, or
    /// cannot take a frame (minimised, out of date), the backend scales, crops or drops the frame and returns `Ok`;
    /// it never blocks for long.
    PresentDesc {
        /// When to show it.
        vsync: Vsync,
        /// The surface.
        surface: Handle,
        /// A 2D texture with one mip and at least the usage `SAMPLED | RENDER_TARGET`, in the format of `color_mode`. One
        /// of 8 bits may be sRGB, and has `REINTERPRET_SRGB`. It is in the state `Sampled`, and is left so.
        texture: Handle,
        /// Like a submission's serial. If the call returns `Ok`, it must complete even when the frame was dropped.
        /// After an error the host neither waits for it nor uses it again.
        serial: u64,
        /// Since ABI 1.1. `Srgb`, or a mode that the [`PRESENTING`](crate::PRESENTING) extension has reported.
        color_mode: ColorMode,
        /// Since ABI 1.1. How many frames may be on their way to the display, this one included; zero if not stated.
        frames_in_flight: u32,
        /// Since ABI 1.1. The frame's number on its surface, from 1; zero if not stated.
        frame: u64,
    }
}
