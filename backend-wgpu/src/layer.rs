//! A Metal layer in a Mac's view.
//!
//! wgpu would make one of a class that it registers, and a reloaded plugin panics as it registers that again.

use objc2::{MainThreadMarker, msg_send, rc::Retained, runtime::AnyObject};
use objc2_quartz_core::{CAAutoresizingMask, CALayer, CAMetalLayer};
use rhi_abi::{
    Platform, SurfaceDesc,
    sdk::{Error, Result},
};
use std::ffi::c_void;

pub(crate) struct Layer {
    raw: Retained<CAMetalLayer>,
    /// Whether it was added to the view's own.
    is_added: bool,
}

// SAFETY: unlike a view, a layer may be used on any thread.
unsafe impl Send for Layer {}

impl Layer {
    /// # Safety
    /// The window is live.
    pub unsafe fn new(desc: &SurfaceDesc) -> Result<Self> {
        MainThreadMarker::new()
            .ok_or_else(|| Error::unsupported("on macOS only the main thread can make a surface"))?;
        // SAFETY: by the caller's promise, AppKit's object is an `NSView`.
        let view = unsafe { desc.object.0.cast::<AnyObject>().as_ref() }.filter(|_| desc.platform == Platform::AppKit);
        let view = view.ok_or_else(|| Error::unsupported(format_args!("Metal has no {:?} windows", desc.platform)))?;
        // SAFETY: these are methods of `NSView`, with their own types, on the main thread.
        let root: Option<Retained<CALayer>> = unsafe {
            let () = msg_send![view, setWantsLayer: true];
            msg_send![view, layer]
        };
        let root = match root.ok_or_else(|| Error::failed("the view has no layer"))?.downcast() {
            Ok(raw) => return Ok(Self { raw, is_added: false }),
            Err(root) => root,
        };
        let raw = CAMetalLayer::new();
        raw.setFrame(root.bounds());
        raw.setContentsScale(root.contentsScale());
        raw.setAutoresizingMask(CAAutoresizingMask::LayerWidthSizable | CAAutoresizingMask::LayerHeightSizable);
        root.addSublayer(&raw);
        Ok(Self { raw, is_added: true })
    }

    pub fn as_ptr(&self) -> *mut c_void {
        Retained::as_ptr(&self.raw).cast_mut().cast()
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        if self.is_added {
            self.raw.removeFromSuperlayer();
        }
    }
}
