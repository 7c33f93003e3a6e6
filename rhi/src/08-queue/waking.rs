//! Awaiting the GPU, on any executor.

use super::Gpu;
use crate::{Error, ErrorKind, Result, base::IS_PAGE};
use std::{
    future::poll_fn,
    sync::{Arc, Weak},
    task::{Poll, Waker},
    thread,
    time::Duration,
};

/// Ends once waiting for the serial would not block. A backend is closed only after its work is over.
pub(super) async fn completion(gpu: &Weak<Gpu>, serial: u64) -> Result<()> {
    poll_fn(|context| {
        let Some(gpu) = gpu.upgrade() else { return Poll::Ready(Ok(())) };
        let accepted = gpu.accepted(serial);
        let is_complete = || gpu.wait_for(accepted, Duration::ZERO).map(|completed| completed >= accepted);
        // It may complete while the waker is on its way in.
        match is_complete()? || gpu.wake_on_progress(context.waker()).and_then(|()| is_complete())? {
            true => Poll::Ready(Ok(())),
            false => Poll::Pending,
        }
    })
    .await
}

impl Gpu {
    /// In a page the backend tells of progress. Elsewhere one thread waits for the oldest work, and then ends.
    fn wake_on_progress(self: &Arc<Self>, waker: &Waker) -> Result<()> {
        if IS_PAGE {
            rhi_abi::sdk::wake_on_progress(waker);
            return Ok(());
        }
        let mut sleepers = self.sleepers.lock();
        if sleepers.is_empty() {
            let gpu = self.clone();
            let watch = thread::Builder::new().name("rhi-waker".into()).spawn(move || {
                let state = gpu.state.lock();
                let oldest = state.running.iter().copied().find(|&serial| serial > state.completed);
                drop(state);
                // The futures will meet any error themselves.
                let _ = oldest.map(|serial| gpu.driver.wait(serial, None));
                let sleepers = std::mem::take(&mut *gpu.sleepers.lock());
                drop(gpu);
                sleepers.into_iter().for_each(Waker::wake);
            });
            watch.map_err(|error| Error::new(ErrorKind::OutOfMemory, format_args!("no thread can start: {error}")))?;
        }
        if !sleepers.iter().any(|known| known.will_wake(waker)) {
            sleepers.push(waker.clone());
        }
        Ok(())
    }
}
