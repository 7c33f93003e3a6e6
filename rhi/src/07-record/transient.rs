//! Data that lives for one list.

use super::{CommandList, ListCall};
use crate::{Result, wire::Bytes};
use bytemuck::NoUninit;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Origins stay below this, so that adding to an offset does not overflow.
const ORIGINS: u32 = 1 << 31;
/// From one list's origin to the next. It is odd, so that only every 256th list has offsets that are aligned in this
/// one, and its low 23 bits are the golden ratio, which keeps those lists far apart.
const ORIGIN_STEP: u32 = 0x494f_1bbd;

/// Each list counts its offsets from a place of its own, so that those of another list fall outside its data.
pub(super) fn next_origin() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(ORIGIN_STEP);
    NEXT.fetch_add(ORIGIN_STEP, Relaxed) % ORIGINS
}

impl CommandList {
    /// Adds a uniform block to the list's transient data, and gives the dynamic offset at which a
    /// [transient binding](crate::BindGroupDesc::transient) finds it, anywhere in this list. The number means nothing
    /// elsewhere, and another list refuses it.
    #[inline]
    pub fn push_uniform<T: NoUninit>(&mut self, value: &T) -> u32 {
        self.push_uniform_bytes(bytemuck::bytes_of(value))
    }

    /// As [`Self::push_uniform`], from bytes.
    #[inline(always)]
    pub fn push_uniform_bytes(&mut self, bytes: &[u8]) -> u32 {
        let alignment = self.limits().min_uniform_alignment as usize;
        let position = self.push_transient(bytes, alignment).unwrap_or_else(|error| {
            self.fail("push_uniform", error);
            0
        });
        if let Some(journal) = &mut self.recording.journal {
            journal.note(&ListCall::push_uniform { data: Bytes(bytes) }, position);
        }
        self.recording.transient_origin.wrapping_add(position)
    }

    pub(crate) fn transient_origin(&self) -> u32 {
        self.recording.transient_origin
    }

    /// Appends bytes that are no uniform block, and gives their offset in the device's ring.
    pub(super) fn push_to_ring(&mut self, bytes: &[u8]) -> Result<u64> {
        Ok(u64::from(self.push_transient(bytes, 16)? + self.recording.transient_place.start))
    }

    /// Appends all of a bundle's transient data, and gives its offset in the device's ring.
    pub(super) fn push_bundled(&mut self, bytes: &[u8]) -> Result<u32> {
        let alignment = self.limits().min_uniform_alignment as usize;
        Ok(self.push_transient(bytes, alignment)? + self.recording.transient_place.start)
    }

    /// Appends bytes at a multiple of `alignment`, a power of two, and pads them to a multiple of 16.
    #[inline]
    fn push_transient(&mut self, bytes: &[u8], alignment: usize) -> Result<u32> {
        let (data, capacity) = (&mut self.recording.transient, self.recording.store.transient_capacity);
        let start = (data.len() + alignment - 1) & !(alignment - 1);
        let end = (start + bytes.len()).next_multiple_of(16);
        let remedy = "split the list, or raise `DeviceDesc::transient_capacity`";
        ensure!(end as u64 <= capacity, Limit, "the list has more than {capacity} bytes of transient data; {remedy}");
        data.resize(start, 0);
        data.extend_from_slice(bytes);
        data.resize(end, 0);
        Ok(start as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_near_each_other_share_no_offset_even_when_full() {
        let defaults = crate::DeviceDesc::new();
        for lists_apart in 1..=8000u32 {
            let distance = lists_apart.wrapping_mul(ORIGIN_STEP) % ORIGINS;
            let is_aligned = u64::from(distance).is_multiple_of(defaults.limits.min_uniform_alignment);
            assert!(!is_aligned || distance.min(ORIGINS - distance) >= defaults.transient_capacity, "{lists_apart}");
        }
    }
}
