//! Objects on an event queue of their own.
//!
//! It calls libwayland directly, since the safe bindings would add a seventh to a small game's build time.

use std::{
    cell::RefCell,
    ffi::{CStr, c_int, c_void},
    io,
    ptr::{self, NonNull},
    time::Duration,
};
use wayland_sys::{
    client::{WaylandClient, wayland_client_option, wl_display, wl_event_queue, wl_proxy},
    common::{wl_argument, wl_interface, wl_message},
};

pub(crate) struct Queue {
    library: &'static WaylandClient,
    display: *mut wl_display,
    raw: NonNull<wl_event_queue>,
}

/// An object of ours, or a stand-in for one of the program's. It is dropped before its queue.
pub(crate) struct Proxy {
    library: &'static WaylandClient,
    raw: NonNull<wl_proxy>,
    /// `None` for a stand-in.
    events: Option<Box<RefCell<Vec<Event>>>>,
}

#[derive(Default)]
pub(crate) struct Event {
    pub opcode: u32,
    /// By the argument's place.
    pub numbers: [u32; 7],
    pub text: Vec<u8>,
}

// SAFETY: libwayland lets any thread use a queue and its objects, and only their one owner does.
unsafe impl Send for Queue {}
// SAFETY: as for the queue.
unsafe impl Send for Proxy {}

fn check(status: c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl Queue {
    /// # Safety
    /// It is a `wl_display` that outlives the result.
    pub unsafe fn new(display: *mut wl_display) -> Option<Self> {
        let library = wayland_client_option()?;
        // SAFETY: the caller's promise.
        Some(Self { library, display, raw: NonNull::new(unsafe { (library.wl_display_create_queue)(display) })? })
    }

    /// Stands for an object, so that what it makes is on this queue from the start.
    ///
    /// # Safety
    /// It is the display or an object on it, and outlives the result.
    pub unsafe fn stand_in(&self, object: *mut c_void) -> Option<Proxy> {
        // SAFETY: the caller's promise.
        unsafe {
            let raw = NonNull::new((self.library.wl_proxy_create_wrapper)(object.cast()))?;
            (self.library.wl_proxy_set_queue)(raw.as_ptr(), self.raw.as_ptr());
            Some(Proxy { library: self.library, raw, events: None })
        }
    }

    /// Gives each object the events that have been read.
    pub fn dispatch(&mut self) -> io::Result<()> {
        // SAFETY: the queue is ours and the display's.
        check(unsafe { (self.library.wl_display_dispatch_queue_pending)(self.display, self.raw.as_ptr()) })
    }

    /// Waits until the compositor has answered all that was asked.
    pub fn round_trip(&mut self) -> io::Result<()> {
        // SAFETY: the queue is ours and the display's.
        check(unsafe { (self.library.wl_display_roundtrip_queue)(self.display, self.raw.as_ptr()) })
    }

    /// Reads the events of every queue, once some arrive within this time, and dispatches ours.
    pub fn read(&mut self, patience: Duration) -> io::Result<()> {
        // SAFETY: a read that was prepared is either done or cancelled.
        unsafe {
            if (self.library.wl_display_prepare_read_queue)(self.display, self.raw.as_ptr()) == 0 {
                let fd = (self.library.wl_display_get_fd)(self.display);
                let milliseconds = patience.as_micros().div_ceil(1000).try_into().unwrap_or(c_int::MAX);
                // An interrupted poll counts as one that found nothing.
                match libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, milliseconds) {
                    1.. => check((self.library.wl_display_read_events)(self.display))?,
                    _ => (self.library.wl_display_cancel_read)(self.display),
                }
            }
        }
        self.dispatch()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: it is ours, and its objects have been dropped.
        unsafe { (self.library.wl_event_queue_destroy)(self.raw.as_ptr()) }
    }
}

impl Proxy {
    pub fn as_argument(&self) -> wl_argument {
        wl_argument { o: self.raw.as_ptr().cast() }
    }

    /// # Safety
    /// The request with this opcode takes these arguments, and makes an object of this interface.
    pub unsafe fn make(&self, opcode: u32, arguments: &mut [wl_argument], made: &'static wl_interface) -> Option<Self> {
        let (library, events) = (self.library, Box::<RefCell<Vec<Event>>>::default());
        // SAFETY: the caller's promise, and the events outlive the object.
        unsafe {
            let marshal = &library.wl_proxy_marshal_array_constructor_versioned;
            let raw = NonNull::new(marshal(self.raw.as_ptr(), opcode, arguments.as_mut_ptr(), made, 1))?;
            (library.wl_proxy_add_dispatcher)(raw.as_ptr(), note, ptr::from_ref(&*events).cast(), ptr::null_mut());
            Some(Self { library, raw, events: Some(events) })
        }
    }

    /// # Safety
    /// The request with this opcode takes no arguments.
    pub unsafe fn send(&self, opcode: u32) {
        // SAFETY: the caller's promise.
        unsafe { (self.library.wl_proxy_marshal_array)(self.raw.as_ptr(), opcode, ptr::null_mut()) }
    }

    /// Those that were dispatched since the last call.
    pub fn take_events(&self) -> Vec<Event> {
        self.events.as_ref().map(|events| events.take()).unwrap_or_default()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        // SAFETY: it is ours, and is not used again.
        unsafe {
            match self.events {
                Some(_) => (self.library.wl_proxy_destroy)(self.raw.as_ptr()),
                None => (self.library.wl_proxy_wrapper_destroy)(self.raw.as_ptr()),
            }
        }
    }
}

unsafe extern "C" fn note(
    events: *const c_void,
    _: *mut c_void,
    opcode: u32,
    message: *const wl_message,
    arguments: *const wl_argument,
) -> c_int {
    let mut event = Event { opcode, ..Event::default() };
    // SAFETY: each letter of our signatures is the type of one argument, and `events` is the proxy's own.
    unsafe {
        for (place, letter) in CStr::from_ptr((*message).signature).to_bytes().iter().enumerate() {
            match letter {
                b'u' => event.numbers[place] = (*arguments.add(place)).u,
                b's' => event.text = CStr::from_ptr((*arguments.add(place)).s).to_bytes().to_vec(),
                _ => {}
            }
        }
        (*events.cast::<RefCell<Vec<Event>>>()).borrow_mut().push(event);
    }
    0
}
