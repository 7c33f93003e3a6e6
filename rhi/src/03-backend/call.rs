//! The sinks through which a plugin reports errors and log lines.

use crate::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use rhi_abi::{ErrorSink, Handle, LogKind, LogSink, Status, Str};
use std::{panic::AssertUnwindSafe, ptr};

/// Makes one call into a plugin, and turns its status and message into a `Result`.
pub(crate) fn call(function: impl FnOnce(&ErrorSink) -> Status) -> Result<()> {
    unsafe extern "C" fn write(context: Handle, text: Str<'_>) {
        // SAFETY: the context is the string below, which nothing else uses until the call has returned.
        unsafe { &mut *context.0.cast::<String>() }.push_str(text.get());
    }
    let mut message = String::new();
    let status = function(&ErrorSink { context: Handle(ptr::from_mut(&mut message).cast()), write });
    if status == Status::Ok { Ok(()) } else { Err(failure(status, message)) }
}

#[cold]
fn failure(status: Status, message: String) -> Error {
    let kind = match status {
        Status::Unsupported => ErrorKind::Unsupported,
        Status::OutOfMemory => ErrorKind::OutOfMemory,
        Status::DeviceLost => ErrorKind::DeviceLost,
        Status::SurfaceLost => ErrorKind::SurfaceLost,
        Status::Pending if crate::base::IS_PAGE => ErrorKind::WouldBlock,
        Status::Panicked => return Error::new(ErrorKind::DeviceLost, format_args!("the plugin panicked: {message}")),
        _ => ErrorKind::Backend,
    };
    if message.is_empty() { Error::new(kind, status.name()) } else { Error::new(kind, message) }
}

/// Repeats a step that only lacked memory, and so did nothing.
pub(super) fn insist<T>(mut step: impl FnMut() -> Result<T>) -> Result<T> {
    const RETRIES: usize = 2;
    let mut outcome = step();
    for _ in 0..RETRIES {
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory) {
            outcome = step();
        }
    }
    outcome
}

/// Passes a plugin's lines to the `log` crate, and keeps the first reports of the API's debug layers.
pub(crate) struct Logger {
    target: String,
    reports: Mutex<Vec<String>>,
}

impl Logger {
    const KEPT_REPORTS: usize = 256;

    pub fn new(name: &str) -> Self {
        Self { target: format!("rhi::{name}"), reports: Mutex::default() }
    }

    /// Valid for as long as `self` stays where it is.
    pub fn sink(&self) -> LogSink {
        unsafe extern "C" fn write(context: Handle, kind: LogKind, text: Str<'_>) {
            // SAFETY: the owner of a logger keeps it in place until the plugin is done with the sink.
            let logger = unsafe { &*context.0.cast::<Logger>() };
            // The program's logger may panic, which must not unwind into the plugin.
            let _ = std::panic::catch_unwind(AssertUnwindSafe(|| logger.write(kind, text.get())));
        }
        LogSink { context: Handle(ptr::from_ref(self).cast_mut().cast()), write: Some(write) }
    }

    fn write(&self, kind: LogKind, text: &str) {
        let level = match kind {
            LogKind::Debug => log::Level::Debug,
            LogKind::Info => log::Level::Info,
            LogKind::Warning => log::Level::Warn,
            _ => log::Level::Error,
        };
        if kind == LogKind::Validation {
            let mut reports = self.reports.lock();
            if reports.len() < Self::KEPT_REPORTS {
                reports.push(text.to_owned());
            }
        }
        log::log!(target: &self.target, level, "{text}");
    }

    pub fn has_reports(&self) -> bool {
        !self.reports.lock().is_empty()
    }

    pub fn take_reports(&self) -> Vec<String> {
        std::mem::take(&mut self.reports.lock())
    }
}
