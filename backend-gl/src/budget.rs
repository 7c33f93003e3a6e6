//! The GPU's memory, as `NVX_gpu_memory_info` tells it for all programs together.

use crate::{context::Context, device::Device};
use glow::HasContext;
use rhi_abi::{
    HeapBudgets,
    sdk::{self, Result},
};
use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

const DEDICATED_VIDMEM: u32 = 0x9047;
const CURRENT_AVAILABLE_VIDMEM: u32 = 0x9049;

/// The device's thread may be in the middle of a frame, so each question is given the answer to the one before.
#[derive(Default)]
pub(crate) struct Gauge {
    total: OnceLock<u64>,
    reading: Arc<Reading>,
}

#[derive(Default)]
struct Reading {
    available: AtomicU64,
    is_asked_for: AtomicBool,
}

fn bytes(context: &Context, name: u32) -> u64 {
    // SAFETY: the context is current, and has the extension.
    u64::from(unsafe { context.gl.get_parameter_i32(name) }.max(0).cast_unsigned()) << 10
}

impl sdk::Budget for Device {
    fn describe_heaps(&self) -> Result<HeapBudgets> {
        let (Gauge { total, reading }, mut heaps) = (&self.gauge, HeapBudgets::default());
        if !self.abilities.memory_info {
            return Ok(heaps);
        }
        let total = *total.get_or_init(|| {
            let first = self.worker.call(|gpu| {
                reading.available.store(bytes(&gpu.context, CURRENT_AVAILABLE_VIDMEM), Relaxed);
                Ok(bytes(&gpu.context, DEDICATED_VIDMEM))
            });
            first.unwrap_or(0)
        });
        if total > 0 {
            heaps.push(true, total, total.saturating_sub(reading.available.load(Relaxed)));
        }
        if !reading.is_asked_for.swap(true, Relaxed) {
            let reading = reading.clone();
            self.worker.post(move |gpu| {
                reading.available.store(bytes(&gpu.context, CURRENT_AVAILABLE_VIDMEM), Relaxed);
                reading.is_asked_for.store(false, Relaxed);
            });
        }
        Ok(heaps)
    }
}
