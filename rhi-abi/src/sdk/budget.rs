//! The [`BudgetTable`] of a [`Device`].

use super::{Device, Result, device_table::borrow, extension, guard};
use crate::*;

/// A device that knows how much memory it may use.
pub trait Budget: Device {
    /// As [`BudgetTable::describe_heaps`].
    fn describe_heaps(&self) -> Result<HeapBudgets>;

    /// The answer for [`Device::query`] to give.
    fn query_budget(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &BudgetTable {
                struct_size: size_of::<BudgetTable>() as u32,
                destroy: None,
                query: None,
                describe_heaps: Some(describe_heaps::<Self>),
            }
        };
        if interface == BUDGET { extension::offer(self, table) } else { Instance::default() }
    }
}

unsafe extern "C" fn describe_heaps<D: Budget>(device: Handle, out: *mut HeapBudgets, error: &ErrorSink) -> Status {
    // SAFETY: the device is live, and `out` is writable for its stated size.
    unsafe { guard(error, || borrow::<D>(device).describe_heaps().map(|heaps| heaps.write_to(out))) }
}
