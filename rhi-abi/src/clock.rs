//! The extension of a device that can read the GPU's clock at once.

use crate::{DestroyFn, ErrorSink, Handle, InterfaceId, QueryFn, Status};

/// Its table is a [`ClockTable`]. Without it, the host submits a timestamp and waits for it.
pub const CLOCK: InterfaceId = InterfaceId::new("rhi.clock/1");

abi_struct! {
    /// Its functions take the device.
    ClockTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Gives what a timestamp query would have given at some moment during the call.
        read_clock: Option<unsafe extern "C" fn(device: Handle, ticks: *mut u64, error: &ErrorSink) -> Status>,
    }
}
