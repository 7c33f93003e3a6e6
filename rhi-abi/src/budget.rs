//! The extension of a device that knows how much memory it may use.

use crate::{DestroyFn, ErrorSink, Handle, InterfaceId, QueryFn, Status};

/// Its table is a [`BudgetTable`]. Without it, the host counts what it has made, and knows no budget.
pub const BUDGET: InterfaceId = InterfaceId::new("rhi.budget/1");

abi_struct! {
    /// A device's heaps, in an order that never changes.
    HeapBudgets {
        /// How many of the entries below are filled in.
        count: u32,
        /// Has the bit `1 << index` for each heap that is the GPU's own memory, or all that it has.
        device_local: u64,
        /// The bytes that `usages` can reach before allocations fail or slow down.
        budgets: [u64; 16],
        /// The bytes that are in use.
        usages: [u64; 16],
    }
}

impl HeapBudgets {
    /// Adds a heap, if there is room for it.
    pub fn push(&mut self, is_device_local: bool, budget: u64, usage: u64) {
        let index = self.count as usize;
        if index < self.budgets.len() {
            self.device_local |= u64::from(is_device_local) << index;
            (self.budgets[index], self.usages[index], self.count) = (budget, usage, self.count + 1);
        }
    }
}

abi_struct! {
    /// Its functions take the device.
    BudgetTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Fills in as much of `out` as its size allows, with no heap if nothing is known. Any thread may call it in every
        /// frame, so it waits for no work.
        describe_heaps: Option<unsafe extern "C" fn(device: Handle, out: *mut HeapBudgets, error: &ErrorSink) -> Status>,
    }
}
