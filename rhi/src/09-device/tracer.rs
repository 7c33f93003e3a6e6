//! Telling the log and a capture of each call. Both watch the public API, so they are the same on every backend.

use super::{Device, DeviceCall, capture::Capturing};
use crate::{
    Result,
    object::{Contents, Creation, Texture},
    queue::Gpu,
    record::{Journal, Recording},
    wire::{Item, Log, Shared, failure},
};
use parking_lot::Mutex;
use std::{
    fmt::Display,
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

#[derive(Default)]
pub(super) struct Tracer {
    log: Arc<Log>,
    /// Spares every call the lock.
    pub may_capture: AtomicBool,
    /// Held over each captured call, so that the file has the order that the queue had. It is taken after the backend.
    pub capturing: Mutex<Capturing>,
    pub frames: AtomicU64,
}

impl Device {
    /// Writes a line to `output` for each call on this device, and on the lists that it begins from now on.
    /// `output` must not call the device.
    ///
    /// `RHI_LOG_CALLS` does the same from the start: `1` for the standard error, or else the name of a file.
    pub fn log_calls(&self, output: impl Write + Send + 'static) {
        self.0.tracer.log.set(Some(Box::new(output)));
    }

    /// Stops the call log, and drops its output.
    pub fn stop_logging_calls(&self) {
        self.0.tracer.log.set(None);
    }

    /// Whether calls are being logged.
    pub fn is_logging_calls(&self) -> bool {
        self.0.tracer.log.is_on()
    }
}

/// A pinned device does the host's own work, which is never traced.
impl Device {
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
    pub(crate) fn logged<C: Display, T>(&self, call: impl FnOnce() -> C, outcome: Result<T>) -> Result<T> {
        if self.is_logged() {
            self.0.tracer.log.line(format_args!("{}{}", call(), failure(outcome.as_ref().err())));
        }
        outcome
    }

    /// Logs the making of an object. A capture defines it when it is first used.
    #[inline]
    pub(crate) fn created<C: Display, T: Shared>(&self, call: impl FnOnce() -> C, outcome: Result<T>) -> Result<T> {
        match &outcome {
            Ok(made) if self.is_logged() => self.0.tracer.log.line(format_args!("{} -> {}", call(), made.mention())),
            _ => return self.logged(call, outcome),
        }
        outcome
    }

    /// Makes and logs an object of a capture.
    pub(crate) fn create_again(&self, call: Creation) -> Result<Item> {
        let line = self.is_logged().then(|| call.to_string());
        let outcome = self.with_maker(|maker| call.replay(maker));
        match (line, &outcome) {
            (Some(line), Ok(made)) => self.0.tracer.log.line(format_args!("{line} -> {}", made.mention())),
            (line, _) => return self.logged(|| line.unwrap_or_default(), outcome),
        }
        outcome
    }

    /// Runs, logs and captures a call.
    #[inline]
    pub(crate) fn traced<'a>(
        &self,
        call: impl Fn() -> DeviceCall<'a>,
        run: impl FnOnce(&Gpu) -> Result<()>,
    ) -> Result<()> {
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
                if is_whole { Ok(()) } else { recorder.restate(&self.pinned(gpu), &|_| true) }
            });
        }
        self.logged(|| DeviceCall::submit { lists: journals.into_iter().map(|(label, _)| label).collect() }, outcome)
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
        self.logged(|| DeviceCall::with_native { textures: textures.to_vec() }, outcome)
    }

    /// Tells a capture that a move to `gpu` has changed the contents of some resources.
    pub(crate) fn trace_move(&self, gpu: &Arc<Gpu>, changed: impl Fn(Contents) -> bool) {
        self.0.tracer.capturing.lock().record(|recorder| recorder.restate(&self.pinned(gpu), &changed));
    }
}
