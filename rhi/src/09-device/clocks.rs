//! Setting the GPU's clock against the processor's.

use super::Device;
use crate::{ErrorKind, Result, backend::Driver};
use rhi_abi::{Features, QueryKind};
use std::{
    fmt,
    sync::{Arc, Weak},
    time::Duration,
};
use web_time::Instant;

/// The best of so many readings is taken, since the thread may be interrupted in one.
const READINGS: usize = 3;

/// One moment by both clocks, from [`Device::calibrate_clocks`]. They drift apart, so take a new one every few seconds.
#[derive(Clone)]
pub struct Clocks {
    /// What a timestamp would have given then.
    pub ticks: u64,
    /// The processor's time.
    pub instant: Instant,
    /// The most by which the two are apart.
    pub uncertainty: Duration,
    /// The nanoseconds in one tick.
    pub period: f32,
    /// Whether the reading waited for the GPU, as every reading on this backend will.
    pub has_waited: bool,
    driver: Weak<Driver>,
}

impl Clocks {
    /// The processor's time at a timestamp of the same GPU, unless that is absurdly far off.
    pub fn instant_of(&self, ticks: u64) -> Option<Instant> {
        let apart =
            Duration::try_from_secs_f64(ticks.abs_diff(self.ticks) as f64 * f64::from(self.period) / 1e9).ok()?;
        if ticks < self.ticks { self.instant.checked_sub(apart) } else { self.instant.checked_add(apart) }
    }

    /// Whether the device is still on the backend that was read. Each has a clock of its own.
    pub fn is_current(&self, device: &Device) -> bool {
        std::ptr::eq(self.driver.as_ptr(), Arc::as_ptr(&device.gpu().driver))
    }
}

impl Device {
    /// Reads the GPU's clock and the processor's together. It needs [`Features::TIMESTAMPS`].
    ///
    /// Where the backend cannot read the clock directly, this waits for all work and then for a timestamp.
    pub fn calibrate_clocks(&self) -> Result<Clocks> {
        let gpu = self.gpu();
        let (device, driver) = (self.pinned(&gpu), &gpu.driver);
        device.with_maker(|maker| maker.require(Features::TIMESTAMPS, "calibrating clocks"))?;
        let read = |read_ticks: &dyn Fn() -> Result<u64>| {
            let start = Instant::now();
            let (ticks, uncertainty) = (read_ticks()?, start.elapsed() / 2);
            let (instant, period) = (start + uncertainty, driver.timestamp_period());
            Ok(Clocks { ticks, instant, uncertainty, period, has_waited: false, driver: Arc::downgrade(driver) })
        };
        let best = |read_ticks: &dyn Fn() -> Result<u64>| {
            (1..READINGS).try_fold(read(read_ticks)?, |best: Clocks, _| {
                read(read_ticks).map(|next| if next.uncertainty < best.uncertainty { next } else { best })
            })
        };
        match best(&|| driver.read_clock()) {
            Err::<_, crate::Error>(error) if error.kind() == ErrorKind::Unsupported => {}
            outcome => return outcome,
        }
        let set = device.create_query_set("clock", QueryKind::Timestamp, 1)?;
        device.wait_idle()?;
        best(&|| {
            let mut list = device.record("reading the clock");
            list.write_timestamp(&set, 0);
            device.submit([list.finish()?])?;
            Ok(device.read_buffer(set.results())?.wait_as()?[0])
        })
        .map(|clocks| Clocks { has_waited: true, ..clocks })
    }
}

impl fmt::Debug for Clocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {} at {:?} ± {:?}", self.ticks, self.instant, self.uncertainty)
    }
}
