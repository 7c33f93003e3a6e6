//! Finding out when work is complete.

use super::{Gpu, waking::completion};
use crate::Result;
use std::{
    fmt,
    pin::Pin,
    sync::{Arc, Weak},
    time::Duration,
};

/// A point in a device's work. It is reached once every earlier write, read and submission is complete.
///
/// It can be awaited, on any executor.
#[derive(Clone)]
pub struct Fence {
    /// A backend is closed only after its work is over.
    gpu: Weak<Gpu>,
    serial: u64,
}

impl Gpu {
    pub fn fence(self: &Arc<Self>) -> Result<Fence> {
        let serial = self.flush()?;
        Ok(Fence { gpu: Arc::downgrade(self), serial })
    }
}

impl Fence {
    /// Whether it has been reached. It never waits.
    pub fn poll(&self) -> Result<bool> {
        self.wait_for(Duration::ZERO)
    }

    /// Waits until it is reached.
    pub fn wait(&self) -> Result<()> {
        self.gpu
            .upgrade()
            .map_or(Ok(()), |gpu| gpu.wait(self.serial))
            .map_err(|error| error.or_else_await("fence.await"))
    }

    /// Waits at most this long, and says whether it has been reached.
    pub fn wait_for(&self, timeout: Duration) -> Result<bool> {
        let Some(gpu) = self.gpu.upgrade() else { return Ok(true) };
        Ok(gpu.wait_for(self.serial, timeout)? >= self.serial)
    }
}

impl IntoFuture for Fence {
    type Output = Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { completion(&self.gpu, self.serial).await })
    }
}

impl fmt::Debug for Fence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a fence after submission {}", self.serial)
    }
}
