//! What a wgpu device shares with its queue and its objects.

use crate::{
    failure::{Failure, Result},
    object::Made,
    resource::Offspring,
    scopes::Scopes,
    timeline::Timeline,
};
use parking_lot::Mutex;
use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use wgpu::{DeviceLostReason, custom::BoxDeviceLostCallback};

pub(crate) struct Context {
    pub scopes: Scopes,
    pub timeline: Timeline,
    pub offspring: Offspring,
    /// Whether new resources have [`rhi::Contents::Shadow`].
    pub keeps_shadows: AtomicBool,
    /// What is not reported, though the device has it.
    pub hidden: wgpu::Features,
    is_destroyed: AtomicBool,
    on_loss: Mutex<Option<BoxDeviceLostCallback>>,
    /// Whether the callback has been run for the loss that was seen last.
    is_announced: AtomicBool,
    /// A library never makes an object again, so those of a lost device must work after it recovers.
    pub rhi: rhi::Device,
    /// As the program knows it.
    pub given: rhi::Device,
}

impl Context {
    pub fn new(given: rhi::Device, hidden: wgpu::Features) -> Arc<Self> {
        let (scopes, timeline, offspring, keeps_shadows, is_destroyed, on_loss, is_announced) = Default::default();
        let rhi = given.despite_loss();
        Arc::new(Self {
            scopes,
            timeline,
            offspring,
            keeps_shadows,
            hidden,
            is_destroyed,
            on_loss,
            is_announced,
            rhi,
            given,
        })
    }

    /// Runs one call and reports its failure. On a destroyed device, calls do nothing and report nothing.
    ///
    /// The report may run the program's code, so the caller holds no lock.
    pub fn attempt<T>(&self, call: &str, run: impl FnOnce() -> Result<T>) -> Option<T> {
        if self.is_destroyed() { None } else { run().map_err(|failure| self.report(call, failure)).ok() }
    }

    /// Makes an object, which is invalid if that fails.
    pub fn make<T>(self: &Arc<Self>, call: &str, label: wgpu::Label, run: impl FnOnce() -> Result<T>) -> Made<T> {
        Made { value: self.make_alone(call, label, run).value, context: self.clone() }
    }

    /// As [`Self::make`], for an object that needs no context.
    #[inline]
    pub fn make_alone<T>(&self, call: &str, label: wgpu::Label, run: impl FnOnce() -> Result<T>) -> Made<T, ()> {
        let value = if self.is_destroyed() { Err(Failure::AfterLoss) } else { run() }.map_err(|failure| {
            let (is_loss, label) = (failure.kind() == Some(rhi::ErrorKind::DeviceLost), label.unwrap_or_default());
            self.report(call, failure);
            Box::new(match is_loss {
                true => Failure::AfterLoss,
                false => invalid!("the result of {call} with the label {label:?} is invalid, because that call failed"),
            })
        });
        Made { context: (), value }
    }

    pub fn report(&self, call: &str, failure: Failure) {
        if self.is_destroyed() {
            return;
        }
        if failure.kind() != Some(rhi::ErrorKind::DeviceLost) {
            self.scopes.raise(failure.into_wgpu(call));
        } else if !self.notice_loss(&failure) {
            log::warn!("{call} did nothing: {failure}");
        }
    }

    pub fn contents(&self) -> rhi::Contents {
        if self.keeps_shadows.load(Relaxed) { rhi::Contents::Shadow } else { rhi::Contents::Preserve }
    }

    pub fn is_destroyed(&self) -> bool {
        self.is_destroyed.load(Relaxed)
    }

    pub fn is_lost(&self) -> bool {
        self.is_destroyed() || self.rhi.is_lost()
    }

    /// Tells the program, once for each loss, and says whether the `rhi` device was lost.
    pub fn notice_loss(&self, cause: &dyn fmt::Display) -> bool {
        let is_lost = self.rhi.is_lost();
        if self.is_announced.load(Relaxed) != is_lost && self.is_announced.swap(is_lost, Relaxed) != is_lost && is_lost
        {
            self.announce(DeviceLostReason::Unknown, cause.to_string());
            // The callback may have recovered it.
            self.is_announced.store(self.rhi.is_lost(), Relaxed);
        }
        is_lost
    }

    pub fn destroy(&self) {
        self.is_destroyed.store(true, Relaxed);
        self.announce(DeviceLostReason::Destroyed, String::new());
    }

    pub fn on_loss(&self, callback: BoxDeviceLostCallback) {
        let _previous = self.on_loss.lock().replace(callback);
        if self.is_destroyed() {
            self.destroy();
        }
    }

    fn announce(&self, reason: DeviceLostReason, message: String) {
        let callback = self.on_loss.lock().take();
        if let Some(callback) = callback {
            callback(reason, message);
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rhi.fmt(f)
    }
}
