//! A surface's frame callback, on an event queue of its own.
//!
//! It calls libwayland directly, since the safe bindings would add a seventh to a small game's build time.

use std::{
    cell::Cell,
    ffi::{c_int, c_void},
    io, ptr,
    time::Duration,
};
use wayland_sys::{
    client::{WaylandClient, wayland_client_option, wl_display, wl_event_queue, wl_proxy},
    common::{wl_argument, wl_interface, wl_message},
};

/// The opcode of `wl_surface.frame`.
const FRAME: u32 = 3;

static WL_CALLBACK: wl_interface = wl_interface {
    name: c"wl_callback".as_ptr(),
    version: 1,
    request_count: 0,
    requests: ptr::null(),
    event_count: 1,
    events: &wl_message { name: c"done".as_ptr(), signature: c"u".as_ptr(), types: &ptr::null() },
};

static LISTENER: unsafe extern "C" fn(*mut c_void, *mut wl_proxy, u32) = {
    unsafe extern "C" fn done(is_done: *mut c_void, _: *mut wl_proxy, _: u32) {
        // SAFETY: it is the flag of the `FrameCallback` that is dispatching its queue.
        unsafe { &*is_done.cast::<Cell<bool>>() }.set(true);
    }
    done
};

pub(crate) struct FrameCallback {
    library: &'static WaylandClient,
    display: *mut wl_display,
    queue: *mut wl_event_queue,
    /// Stands for the surface, so that what it makes is on our queue from the start.
    wrapper: *mut wl_proxy,
    /// Null unless a callback is awaited.
    pending: *mut wl_proxy,
    is_done: Box<Cell<bool>>,
}

// SAFETY: libwayland lets any thread use a queue, and only the owner dispatches this one.
unsafe impl Send for FrameCallback {}

fn check(status: c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl FrameCallback {
    /// # Safety
    /// They are a `wl_display` and a `wl_surface` on it, and outlive the result.
    pub unsafe fn new(display: *mut wl_display, surface: *mut wl_proxy) -> Option<Self> {
        let (library, none) = (wayland_client_option()?, ptr::null_mut());
        // SAFETY: the caller's promise. What could not be made is null, which `drop` skips.
        unsafe {
            let (queue, wrapper) =
                ((library.wl_display_create_queue)(display), (library.wl_proxy_create_wrapper)(surface));
            let this = Self { library, display, queue, wrapper, pending: none, is_done: Box::default() };
            (!queue.is_null() && !wrapper.is_null()).then(|| (library.wl_proxy_set_queue)(wrapper, queue))?;
            Some(this)
        }
    }

    /// Asks for a callback, unless one is still awaited. The request takes effect with the surface's next commit.
    pub fn request(&mut self) {
        if !self.pending.is_null() {
            return;
        }
        let (mut new_id, flag) = (wl_argument { n: 0 }, ptr::from_ref(&*self.is_done).cast_mut());
        // SAFETY: `frame` has one argument, a new `wl_callback`, whose one event the listener takes. The flag outlives it.
        unsafe {
            self.pending =
                (self.library.wl_proxy_marshal_array_constructor)(self.wrapper, FRAME, &mut new_id, &WL_CALLBACK);
            if !self.pending.is_null() {
                (self.library.wl_proxy_add_listener)(
                    self.pending,
                    (&raw const LISTENER).cast_mut().cast(),
                    flag.cast(),
                );
            }
        }
    }

    /// Handles the events that have been read, and says whether a callback is still awaited.
    pub fn is_awaited(&mut self) -> io::Result<bool> {
        // SAFETY: the queue is ours and the display's.
        check(unsafe { (self.library.wl_display_dispatch_queue_pending)(self.display, self.queue) })?;
        if self.is_done.take() {
            self.forget();
        }
        Ok(!self.pending.is_null())
    }

    /// Reads the events of every queue, once some arrive within this time.
    pub fn read_events(&mut self, patience: Duration) -> io::Result<()> {
        // SAFETY: a read that was prepared is either done or cancelled.
        unsafe {
            if (self.library.wl_display_prepare_read_queue)(self.display, self.queue) != 0 {
                return Ok(());
            }
            let fd = (self.library.wl_display_get_fd)(self.display);
            let milliseconds = patience.as_micros().div_ceil(1000).try_into().unwrap_or(c_int::MAX);
            // An interrupted poll counts as one that found nothing.
            if libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, milliseconds) > 0 {
                return check((self.library.wl_display_read_events)(self.display));
            }
            (self.library.wl_display_cancel_read)(self.display);
        }
        Ok(())
    }

    fn forget(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        if !pending.is_null() {
            // SAFETY: it is ours, and is not used again.
            unsafe { (self.library.wl_proxy_destroy)(pending) };
        }
    }
}

impl Drop for FrameCallback {
    fn drop(&mut self) {
        self.forget();
        // SAFETY: both are ours, and the queue goes after all that is on it.
        unsafe {
            if !self.wrapper.is_null() {
                (self.library.wl_proxy_wrapper_destroy)(self.wrapper);
            }
            if !self.queue.is_null() {
                (self.library.wl_event_queue_destroy)(self.queue);
            }
        }
    }
}
