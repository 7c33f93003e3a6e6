//! Asking the X server's RandR extension how often a window's monitor refreshes.

use libloading::Library;
use rhi_abi::{Display, Platform};
use std::{ffi::c_void, ptr, slice, time::Duration};

/// A reply's length counts the words after its first 32 bytes.
const HEADER_BYTES: usize = 32;
const MODE_BYTES: usize = 32;
const INTERLACED: u32 = 0x10;
const DOUBLE_SCAN: u32 = 0x20;

/// As the protocol lays it out.
struct Reply(Vec<u8>);

impl Reply {
    fn word(&self, offset: usize) -> Option<u32> {
        self.0.get(offset..)?.first_chunk().copied().map(u32::from_ne_bytes)
    }

    fn half(&self, offset: usize) -> Option<u16> {
        self.0.get(offset..)?.first_chunk().copied().map(u16::from_ne_bytes)
    }

    fn signed_half(&self, offset: usize) -> Option<i32> {
        self.half(offset).map(|half| half.cast_signed().into())
    }
}

type Connection = *mut c_void;

struct Server {
    /// libxcb's own functions are found through it too.
    randr: Library,
    connection: Connection,
}

impl Server {
    /// # Safety
    /// `name` is a request of libxcb's that has a reply, and `send` calls it as its type `F` says.
    unsafe fn ask<F: Copy>(&self, name: &str, send: impl FnOnce(F, Connection) -> u32) -> Option<Reply> {
        type Wait = unsafe extern "C" fn(Connection, u32, *mut *mut c_void) -> *mut u8;
        // SAFETY: the caller's promise. A reply and an error are the caller's to free, and a reply states its length.
        unsafe {
            let (wait, free) = (
                self.randr.get::<Wait>("xcb_wait_for_reply").ok()?,
                self.randr.get::<unsafe extern "C" fn(*mut c_void)>("free").ok()?,
            );
            let mut error = ptr::null_mut();
            let reply = wait(self.connection, send(*self.randr.get::<F>(name).ok()?, self.connection), &mut error);
            let length = || HEADER_BYTES + 4 * reply.cast::<u32>().add(1).read() as usize;
            let copy = (!reply.is_null()).then(|| Reply(slice::from_raw_parts(reply, length()).to_vec()));
            [reply.cast(), error].into_iter().for_each(|memory| free(memory));
            copy
        }
    }
}

/// Of the monitor that shows the window's middle.
///
/// # Safety
/// The display's connection is open.
pub(super) unsafe fn refresh_interval(display: Display, window: u32) -> Option<Duration> {
    type OfOne = unsafe extern "C" fn(Connection, u32) -> u32;
    type OfTwo = unsafe extern "C" fn(Connection, u32, u32) -> u32;
    type Translate = unsafe extern "C" fn(Connection, u32, u32, i16, i16) -> u32;
    type Extension = unsafe extern "C" fn(Connection, *const c_void) -> *const [u8; 12];
    // SAFETY: the caller's promise, and each type is that of the function in libxcb's or Xlib's headers.
    unsafe {
        let connection = match display.platform {
            _ if display.connection.0.is_null() => return None,
            Platform::Xcb => display.connection.0,
            Platform::Xlib => Library::new("libX11-xcb.so.1")
                .ok()?
                .get::<unsafe extern "C" fn(*mut c_void) -> Connection>("XGetXCBConnection")
                .ok()?(display.connection.0),
            _ => return None,
        };
        let server = Server { randr: Library::new("libxcb-randr.so.0").ok()?, connection };
        // A request of an extension that the server lacks would close the connection.
        let id = *server.randr.get::<*const c_void>("xcb_randr_id").ok()?;
        let extension = server.randr.get::<Extension>("xcb_get_extension_data").ok()?(connection, id);
        extension.as_ref().filter(|reply| reply[8] != 0)?;

        let geometry = server.ask("xcb_get_geometry", |send: OfOne, c| send(c, window))?;
        let (root, x, y) = (geometry.word(8)?, geometry.half(16)? / 2, geometry.half(18)? / 2);
        let middle =
            server.ask("xcb_translate_coordinates", |send: Translate, c| send(c, window, root, x as i16, y as i16))?;
        let screen = server.ask("xcb_randr_get_screen_resources_current", |send: OfOne, c| send(c, root))?;
        let (stamp, crtcs, outputs) = (screen.word(12)?, usize::from(screen.half(16)?), usize::from(screen.half(18)?));
        let mode = (0..crtcs).find_map(|index| {
            let crtc = screen.word(HEADER_BYTES + 4 * index)?;
            let crtc = server.ask("xcb_randr_get_crtc_info", |send: OfTwo, c| send(c, crtc, stamp))?;
            let is_inside = |axis: usize| {
                let offset = middle.signed_half(12 + axis)? - crtc.signed_half(12 + axis)?;
                (0..crtc.half(16 + axis)?.into()).contains(&offset).then_some(())
            };
            is_inside(0).and(is_inside(2)).and(crtc.word(20))
        })?;
        let modes =
            (0..screen.half(20)?.into()).map(|index: usize| HEADER_BYTES + 4 * (crtcs + outputs) + MODE_BYTES * index);
        interval_of(&screen, modes.into_iter().find(|&start| screen.word(start) == Some(mode))?)
    }
}

fn interval_of(screen: &Reply, mode: usize) -> Option<Duration> {
    let (clock, flags) = (screen.word(mode + 8)?, screen.word(mode + 28)?);
    let pixels = u64::from(screen.half(mode + 16)?) * u64::from(screen.half(mode + 24)?);
    let scans = pixels << u32::from(flags & DOUBLE_SCAN != 0) >> u32::from(flags & INTERLACED != 0);
    (scans * 1_000_000_000).checked_div(clock.into()).filter(|&nanos| nanos > 0).map(Duration::from_nanos)
}
