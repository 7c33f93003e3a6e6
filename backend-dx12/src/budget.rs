//! The budgets that DXGI gives the program.

use crate::device::Device;
use rhi_abi::{
    HeapBudgets,
    sdk::{self, Result},
};
use windows::Win32::Graphics::Dxgi::*;

impl sdk::Budget for Device {
    fn describe_heaps(&self) -> Result<HeapBudgets> {
        let mut heaps = HeapBudgets::default();
        for (is_local, group) in [(true, DXGI_MEMORY_SEGMENT_GROUP_LOCAL), (false, DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL)]
        {
            let mut info = DXGI_QUERY_VIDEO_MEMORY_INFO::default();
            // SAFETY: the pointer is to a local.
            let asked =
                self.adapter.as_ref().map(|adapter| unsafe { adapter.QueryVideoMemoryInfo(0, group, &mut info) });
            // An adapter that shares the system's memory has no budget for the second group.
            if asked.is_some_and(|asked| asked.is_ok()) && info.Budget > 0 {
                heaps.push(is_local, info.Budget, info.CurrentUsage);
            }
        }
        Ok(heaps)
    }
}
