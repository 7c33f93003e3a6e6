//! The call log.

use crate::Error;
use parking_lot::Mutex;
use std::{
    fmt,
    io::Write,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

#[derive(Default)]
pub(crate) struct Log {
    /// Spares every call the lock.
    is_on: AtomicBool,
    output: Mutex<Option<Box<dyn Write + Send>>>,
}

impl Log {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    pub fn set(&self, new: Option<Box<dyn Write + Send>>) {
        let mut output = self.output.lock();
        self.is_on.store(new.is_some(), Relaxed);
        *output = new;
    }

    /// One write a line, so that threads do not mix theirs and a crash loses none.
    pub fn line(&self, line: impl fmt::Display) {
        let line = format!("{line}\n");
        let written = self.output.lock().as_mut().map_or(Ok(()), |output| output.write_all(line.as_bytes()));
        if let Err(error) = written {
            self.set(None);
            log::error!("the call log has stopped: {error}");
        }
    }
}

/// What follows a call in the log if it failed.
pub(crate) fn failure(error: Option<&Error>) -> impl fmt::Display {
    fmt::from_fn(move |f| error.map_or(Ok(()), |error| write!(f, " -> error {:?}", error.to_string())))
}
