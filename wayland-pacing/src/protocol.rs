//! The few interfaces that are used, each at version 1.

use std::{ffi::CStr, ptr};
use wayland_sys::common::{wl_argument, wl_interface, wl_message};

pub const DISPLAY_GET_REGISTRY: u32 = 1;
pub const REGISTRY_BIND: u32 = 0;
pub const SURFACE_FRAME: u32 = 3;
pub const PRESENTATION_DESTROY: u32 = 0;
pub const PRESENTATION_FEEDBACK: u32 = 1;
pub const FEEDBACK_SYNC_OUTPUT: u32 = 0;
pub const FEEDBACK_PRESENTED: u32 = 1;

/// The place of the object that a request makes.
pub const NEW: wl_argument = wl_argument { n: 0 };

pub const PRESENTATION_NAME: &CStr = c"wp_presentation";

pub static CALLBACK: wl_interface = interface(c"wl_callback", &[], &[message(c"done", c"u")]);
pub static REGISTRY: wl_interface = interface(
    c"wl_registry",
    &[message(c"bind", c"usun")],
    &[message(c"global", c"usu"), message(c"global_remove", c"u")],
);
pub static PRESENTATION: wl_interface = interface(
    PRESENTATION_NAME,
    &[message(c"destroy", c""), message(c"feedback", c"on")],
    &[message(c"clock_id", c"u")],
);
pub static FEEDBACK: wl_interface = interface(
    c"wp_presentation_feedback",
    &[],
    &[message(c"sync_output", c"o"), message(c"presented", c"uuuuuuu"), message(c"discarded", c"")],
);

const fn interface(
    name: &'static CStr,
    requests: &'static [wl_message],
    events: &'static [wl_message],
) -> wl_interface {
    wl_interface {
        name: name.as_ptr(),
        version: 1,
        request_count: requests.len() as i32,
        requests: requests.as_ptr(),
        event_count: events.len() as i32,
        events: events.as_ptr(),
    }
}

/// Its objects may be of any interface.
const fn message(name: &'static CStr, signature: &'static CStr) -> wl_message {
    wl_message { name: name.as_ptr(), signature: signature.as_ptr(), types: const { &[ptr::null(); 7] }.as_ptr() }
}
