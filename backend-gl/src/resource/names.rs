//! Names for objects that do not exist yet, so that making one need not wait for the context's thread.

use crate::worker::Worker;
use parking_lot::Mutex;
use rhi_abi::sdk::{Error, Result};

const BATCH: usize = 256;

pub(crate) struct Names<T> {
    unused: Mutex<Vec<T>>,
    generate: unsafe fn(&glow::Context) -> std::result::Result<T, String>,
}

impl<T: Send> Names<T> {
    /// `generate` needs only a current context.
    pub fn new(generate: unsafe fn(&glow::Context) -> std::result::Result<T, String>) -> Self {
        Self { unused: Mutex::default(), generate }
    }

    pub fn take(&self, worker: &Worker) -> Result<T> {
        let mut unused = self.unused.lock();
        loop {
            if let Some(name) = unused.pop() {
                return Ok(name);
            }
            *unused = worker.call(|gpu| {
                // SAFETY: the context is current.
                (0..BATCH).map(|_| unsafe { (self.generate)(&gpu.context.gl) }.map_err(Error::failed)).collect()
            })?;
        }
    }
}
