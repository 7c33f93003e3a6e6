//! How much of each of a driver's heaps is used, and may be.

use super::Driver;
use crate::Result;
use rhi_abi::{BUDGET, BudgetTable, Growable, HeapBudgets};
use smallvec::SmallVec;
use std::ops::Deref;

/// One pool of memory that a device takes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heap {
    /// Whether it is the GPU's own memory, or all that the GPU has. Buffers and textures go there first.
    pub is_device_local: bool,
    /// The bytes that `usage` can reach before making objects fails or slows down, if the driver tells. It changes as
    /// other programs take memory.
    pub budget: Option<u64>,
    /// The bytes that are in use. Some drivers count other programs too, in both numbers.
    pub usage: u64,
}

/// What [`Device::memory_heaps`](crate::Device::memory_heaps) gives. It dereferences to a slice that is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heaps(SmallVec<[Heap; 16]>);

impl Heaps {
    /// The heap that a streaming budget is about: of those that are local to the GPU, the one with the largest budget.
    pub fn main(&self) -> Heap {
        self.0[self.main_index()]
    }

    fn main_index(&self) -> usize {
        (0..self.0.len()).max_by_key(|&index| (self.0[index].is_device_local, self.0[index].budget)).unwrap_or(0)
    }
}

impl Deref for Heaps {
    type Target = [Heap];

    fn deref(&self) -> &[Heap] {
        &self.0
    }
}

impl Driver {
    pub fn heaps(&self) -> Result<Heaps> {
        self.check_alive()?;
        let mut told = HeapBudgets::default();
        if let Some(extension) = self.query(BUDGET) {
            // SAFETY: the extension's id says what its table is, and its object is live.
            unsafe {
                let function = BudgetTable::read_from(extension.table.cast()).describe_heaps;
                self.call(function, |describe, error| describe(extension.object, &mut told, error))?;
            }
        }
        let heap = |index: usize| Heap {
            is_device_local: told.device_local >> index & 1 != 0,
            budget: Some(told.budgets[index]),
            usage: told.usages[index],
        };
        let mut heaps = Heaps((0..told.budgets.len().min(told.count as usize)).map(heap).collect());
        if heaps.is_empty() {
            heaps.0.push(Heap { is_device_local: true, budget: None, usage: 0 });
        }
        // Drivers may count an object only once it has been used, or after the next frame.
        let (counted, main) = (heaps.iter().fold(0u64, |sum, heap| sum.saturating_add(heap.usage)), heaps.main_index());
        heaps.0[main].usage += self.native_bytes().saturating_sub(counted);
        Ok(heaps)
    }
}
