//! Changing the slots of tables.

use super::{Device, DeviceCall};
use crate::{
    Result,
    object::{Resource, ResourceTable, SlotResource},
};

impl Device {
    /// Puts a resource in a slot. As with a write, the lists that were submitted before see what the slot held then, and
    /// those that are submitted later see this, whenever they were recorded.
    pub fn set_slot<'a>(&self, table: &ResourceTable, index: u32, resource: impl Into<SlotResource<'a>>) -> Result<()> {
        self.change_slot(table, index, Some(resource.into().0))
    }

    /// Empties a slot. A texture or buffer then reads as zero, and a sampler takes the nearest texel of the first mip.
    pub fn clear_slot(&self, table: &ResourceTable, index: u32) -> Result<()> {
        self.change_slot(table, index, None)
    }

    pub(super) fn change_slot(&self, table: &ResourceTable, index: u32, resource: Option<Resource>) -> Result<()> {
        self.traced(
            || DeviceCall::set_slot { table, index, resource },
            |gpu| gpu.set_slot(&table.0, index, self.with_maker(|maker| maker.for_slot(&table.0, index, resource))?),
        )
    }
}
