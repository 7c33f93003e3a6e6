//! Panics in the functions of a table that return no status.

use super::{Error, device_table::borrow, guard};
use crate::{ErrorSink, Handle, Status};
use std::sync::OnceLock;

/// A render system or a device, with the first such panic, which the host asks for through [`check`].
///
/// Its handle is also that of the `T`.
#[repr(C)]
pub(super) struct Checked<T> {
    object: T,
    panic: OnceLock<Error>,
}

impl<T> Checked<T> {
    pub fn new(object: T) -> Self {
        Self { object, panic: OnceLock::new() }
    }
}

/// Runs a function of the object that has no way to fail. After a panic it gives the default.
///
/// # Safety
/// `handle` is a box of `Checked<T>` that lives for `'a`.
pub(super) unsafe fn noting_panic<'a, T: 'a, R: Default>(handle: Handle, body: impl FnOnce(&'a T) -> R) -> R {
    // SAFETY: the caller's promise.
    let Checked { object, panic } = unsafe { borrow(handle) };
    Error::catch(|| Ok(body(object))).unwrap_or_else(|error| {
        panic.get_or_init(|| error);
        R::default()
    })
}

pub(super) unsafe extern "C" fn check<T>(handle: Handle, error: &ErrorSink) -> Status {
    // SAFETY: the handle is a live `Checked<T>`, and the sink is the host's for this call.
    unsafe { guard(error, || borrow::<Checked<T>>(handle).panic.get().cloned().map_or(Ok(()), Err)) }
}

/// Runs a function that has no way to fail, and no system or device that would go on. The panic hook prints a panic.
pub(super) fn quietly(body: impl FnOnce()) {
    let _ = Error::catch(|| {
        body();
        Ok(())
    });
}
