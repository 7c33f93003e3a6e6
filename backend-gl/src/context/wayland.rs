//! A Wayland window for EGL.

use rhi_abi::{
    Display, PresentDesc, Status, SurfaceDesc,
    sdk::{Error, Result},
};
use rhi_wayland_pacing::Pacer;
use std::ffi::c_void;
use wayland_sys::egl::{WaylandEgl, wayland_egl_option, wl_egl_window};

pub(super) struct WaylandWindow {
    library: &'static WaylandEgl,
    window: *mut wl_egl_window,
    pub pacer: Pacer,
}

// SAFETY: a `wl_egl_window` belongs to no thread.
unsafe impl Send for WaylandWindow {}

impl WaylandWindow {
    /// # Safety
    /// As for [`Pacer::new`].
    pub unsafe fn new(display: Display, desc: &SurfaceDesc) -> Result<Self> {
        let library = wayland_egl_option().ok_or_else(|| Error::unsupported("libwayland-egl.so.1 cannot be loaded"))?;
        let lost = || Error::new(Status::SurfaceLost, "the window is no Wayland surface");
        // SAFETY: the caller's promise.
        let pacer = unsafe { Pacer::new(display, desc) }.ok_or_else(lost)?;
        // SAFETY: so the object is a `wl_surface`, which outlives the result.
        let window = unsafe { (library.wl_egl_window_create)(desc.object.0.cast(), 1, 1) };
        if window.is_null() { Err(lost()) } else { Ok(Self { library, window, pacer }) }
    }

    /// The `wl_egl_window`.
    pub fn native(&self) -> *mut c_void {
        self.window.cast()
    }

    pub fn begin_frame(&mut self, [width, height]: [i32; 2], desc: &PresentDesc) -> Result<()> {
        // SAFETY: the window is live.
        unsafe { (self.library.wl_egl_window_resize)(self.window, width, height, 0, 0) };
        self.pacer.pace(desc).map(drop)
    }
}

impl Drop for WaylandWindow {
    fn drop(&mut self) {
        // SAFETY: the window is live, and its EGL surface has been destroyed.
        unsafe { (self.library.wl_egl_window_destroy)(self.window) };
    }
}
