//! The [`PresentingTable`] of a [`Device`].

use super::{Device, Result, device_table::borrow, extension, guard};
use crate::*;
use std::time::{Duration, Instant};

/// A device that knows its displays. [`PresentingTable`] states each function's contract.
pub trait Presenting: Device {
    /// As [`PresentingTable::describe_display`].
    fn describe_display(&self, surface: &mut Self::Surface) -> Result<DisplayInfo>;
    /// As [`PresentingTable::await_room`].
    fn await_room(&self, surface: &mut Self::Surface, timeout: Duration) -> Result<bool>;
    /// The number of the latest frame whose time of showing is known, and that time.
    fn last_shown(&self, surface: &mut Self::Surface) -> Result<Option<(u64, Instant)>>;

    /// The answer for [`Device::query`] to give.
    fn query_presenting(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &PresentingTable {
                struct_size: size_of::<PresentingTable>() as u32,
                destroy: None,
                query: None,
                describe_display: Some(describe_display::<Self>),
                await_room: Some(await_room::<Self>),
                last_shown: Some(last_shown::<Self>),
            }
        };
        if interface == PRESENTING { extension::offer(self, table) } else { Instance::default() }
    }
}

unsafe extern "C" fn describe_display<D: Presenting>(
    device: Handle,
    surface: Handle,
    out: *mut DisplayInfo,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the handles are live, no other call has the surface, and `out` is writable for its stated size.
    unsafe { guard(error, || borrow::<D>(device).describe_display(&mut *surface.0.cast()).map(|it| it.write_to(out))) }
}

unsafe extern "C" fn await_room<D: Presenting>(
    device: Handle,
    surface: Handle,
    timeout_ns: u64,
    has_room: *mut bool,
    error: &ErrorSink,
) -> Status {
    let timeout = Duration::from_nanos(timeout_ns);
    // SAFETY: the handles are live, no other call has the surface, and `has_room` is writable.
    unsafe { guard(error, || borrow::<D>(device).await_room(&mut *surface.0.cast(), timeout).map(|it| *has_room = it)) }
}

unsafe extern "C" fn last_shown<D: Presenting>(
    device: Handle,
    surface: Handle,
    out: *mut ShownFrame,
    error: &ErrorSink,
) -> Status {
    let aged = |(frame, time): (u64, Instant)| ShownFrame {
        frame,
        age_ns: time.elapsed().as_nanos() as u64,
        ..ShownFrame::default()
    };
    // SAFETY: the handles are live, no other call has the surface, and `out` is writable for its stated size.
    unsafe {
        guard(error, || {
            borrow::<D>(device).last_shown(&mut *surface.0.cast())?.map(aged).unwrap_or_default().write_to(out);
            Ok(())
        })
    }
}
