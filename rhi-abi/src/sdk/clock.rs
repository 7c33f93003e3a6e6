//! The [`ClockTable`] of a [`Device`].

use super::{Device, Result, device_table::borrow, extension, guard};
use crate::*;

/// A device that can read the GPU's clock at once.
pub trait Clock: Device {
    /// As [`ClockTable::read_clock`].
    fn read_clock(&self) -> Result<u64>;

    /// The answer for [`Device::query`] to give.
    fn query_clock(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &ClockTable {
                struct_size: size_of::<ClockTable>() as u32,
                destroy: None,
                query: None,
                read_clock: Some(read_clock::<Self>),
            }
        };
        if interface == CLOCK { extension::offer(self, table) } else { Instance::default() }
    }
}

unsafe extern "C" fn read_clock<D: Clock>(device: Handle, ticks: *mut u64, error: &ErrorSink) -> Status {
    // SAFETY: the device is live, and `ticks` is writable.
    unsafe { guard(error, || borrow::<D>(device).read_clock().map(|now| ticks.write(now))) }
}
