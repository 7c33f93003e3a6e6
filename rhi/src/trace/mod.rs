//! The call log and captures. Both watch the public API, so they are the same on every backend and need no plugin's help.

#[macro_use]
mod declare;

mod calls;
mod capture;
mod file;
mod journal;
mod log;
mod objects;
mod recorder;
mod values;
mod wire;

pub use capture::{CaptureDesc, Captured};

pub(crate) use calls::Call;
pub(crate) use file::{Record, Source};
pub(crate) use journal::Journal;
pub(crate) use objects::{Handle, Item, Mention, Table};
pub(crate) use wire::{Arg, Bytes, Fields, Reader, Text, Wire, Writer, corrupt};

use crate::{Contents, Device, Error, Result, Texture, queue::Gpu, record::Recording};
use log::Log;
use parking_lot::Mutex;
use std::{
    env, fmt,
    io::{self, Write as _},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

#[derive(Default)]
pub(crate) struct Tracer {
    log: Arc<Log>,
    /// Spares every call the lock.
    may_capture: AtomicBool,
    /// Held over each captured call, so that the file has the order that the queue had. It is taken after the backend.
    capturing: Mutex<capture::Capturing>,
    frames: AtomicU64,
}

/// What follows a call in the log if it failed.
fn failure(error: Option<&Error>) -> impl fmt::Display {
    fmt::from_fn(move |f| error.map_or(Ok(()), |error| write!(f, " -> error {:?}", error.to_string())))
}

/// Whoever sets a variable may be running somebody else's program, which need not have a logger.
fn tell_user(error: &Error) {
    if ::log::log_enabled!(::log::Level::Error) {
        ::log::error!("{error}");
    } else {
        let _ = writeln!(io::stderr(), "rhi: {error}");
    }
}

/// A pinned device does the host's own work, which is never traced.
impl Device {
    /// A failure ends the log or the capture, not the program.
    pub(crate) fn trace_as_environment_asks(&self) {
        static CAPTURE_IS_TAKEN: AtomicBool = AtomicBool::new(false);
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        if let Some(Err(error)) = variable("RHI_LOG_CALLS").map(|target| self.log_as_asked(&target)) {
            tell_user(&error);
        }
        let Some(path) = variable("RHI_CAPTURE").filter(|_| !CAPTURE_IS_TAKEN.swap(true, Relaxed)) else { return };
        let frames = variable("RHI_CAPTURE_FRAMES").unwrap_or_else(|| "..".into());
        let desc = CaptureDesc::new(path).parse_frames(&frames.to_string_lossy());
        let started = desc
            .map_err(|error| error.during("RHI_CAPTURE_FRAMES"))
            .and_then(|desc| self.capture(&desc).map_err(|error| error.during("RHI_CAPTURE")));
        if let Err(error) = started {
            tell_user(&error);
            self.0.tracer.capturing.lock().fail_to_start(error);
        }
    }

    #[inline]
    fn is_logged(&self) -> bool {
        self.0.tracer.log.is_on() && !self.is_pinned()
    }

    /// Certain only while the backend is held.
    #[inline]
    fn is_captured(&self) -> bool {
        self.0.tracer.may_capture.load(Relaxed) && !self.is_pinned()
    }

    pub(crate) fn is_traced(&self) -> bool {
        self.is_logged() || self.is_captured()
    }

    pub(crate) fn journal(&self, label: &str) -> Option<Box<Journal>> {
        let log = self.is_logged().then(|| self.0.tracer.log.clone());
        self.is_traced().then(|| Journal::new(label, log, self.is_captured()))
    }

    /// Logs a call that captures leave out.
    #[inline]
    pub(crate) fn logged<'a, T>(&self, call: impl FnOnce() -> Call<'a>, outcome: Result<T>) -> Result<T> {
        if self.is_logged() {
            self.0.tracer.log.line(format_args!("{}{}", call(), failure(outcome.as_ref().err())));
        }
        outcome
    }

    /// Logs the making of an object. A capture defines it when it is first used.
    #[inline]
    pub(crate) fn created<'a, T: Handle>(&self, call: impl FnOnce() -> Call<'a>, outcome: Result<T>) -> Result<T> {
        match &outcome {
            Ok(made) if self.is_logged() => self.0.tracer.log.line(format_args!("{} -> {}", call(), made.mention())),
            _ => return self.logged(call, outcome),
        }
        outcome
    }

    /// Runs, logs and captures a call.
    #[inline]
    pub(crate) fn traced<'a>(&self, call: impl Fn() -> Call<'a>, run: impl FnOnce(&Gpu) -> Result<()>) -> Result<()> {
        let gpu = self.gpu();
        let capturing = self.is_captured().then(|| self.0.tracer.capturing.lock());
        let outcome = run(&gpu);
        if let (Some(mut capturing), Ok(())) = (capturing, &outcome) {
            capturing.record(|recorder| recorder.write(&call()));
        }
        self.logged(call, outcome)
    }

    /// Runs, logs and captures a submission.
    pub(crate) fn traced_submit<L: AsMut<[Box<Recording>]>>(
        &self,
        gpu: &Arc<Gpu>,
        mut lists: L,
        submit: impl FnOnce(L) -> Result<()>,
    ) -> Result<()> {
        if !self.is_traced() {
            return submit(lists);
        }
        let journals: Vec<_> =
            lists.as_mut().iter_mut().map(|list| (list.label.clone(), list.journal.take())).collect();
        let mut capturing = self.0.tracer.capturing.lock();
        let outcome = submit(lists);
        if outcome.is_ok() {
            capturing.record(|recorder| {
                let mut is_whole = true;
                for (label, journal) in &journals {
                    match journal.as_ref().filter(|journal| journal.calls.is_some()) {
                        Some(journal) => recorder.write_list(label, journal)?,
                        None => is_whole = false,
                    }
                }
                // A list that was begun before the capture is stood in for by its effects.
                if is_whole { Ok(()) } else { recorder.restate(&self.pinned(gpu), |_| true) }
            });
        }
        self.logged(|| Call::submit { lists: journals.into_iter().map(|(label, _)| label).collect() }, outcome)
    }

    /// Runs and logs native work. A capture cannot hold that, and gets what it left in its textures.
    pub(crate) fn traced_native<T>(&self, textures: &[&Texture], run: impl FnOnce(&Gpu) -> Result<T>) -> Result<T> {
        let gpu = self.gpu();
        let capturing = self.is_captured().then(|| self.0.tracer.capturing.lock());
        let outcome = run(&gpu);
        if let (Some(mut capturing), Ok(_)) = (capturing, &outcome) {
            for texture in textures {
                capturing.record(|recorder| recorder.restate_one(&self.pinned(&gpu), texture.object().clone()));
            }
        }
        self.logged(|| Call::with_native { textures: textures.to_vec() }, outcome)
    }

    /// Tells a capture that a move to `gpu` has changed the contents of some resources.
    pub(crate) fn trace_move(&self, gpu: &Arc<Gpu>, changed: impl Fn(Contents) -> bool) {
        self.0.tracer.capturing.lock().record(|recorder| recorder.restate(&self.pinned(gpu), changed));
    }
}
