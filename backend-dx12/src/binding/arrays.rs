//! The elements of the one bind group that has arrays.

use super::raw_view;
use crate::device::Device;
use rhi_abi::{
    Access,
    sdk::{self, Binding, Bound, Error, Result},
};

impl sdk::Bindless for Device {
    fn set_element(&self, group: &super::BindGroup, index: u32, element: &Binding<Self>) -> Result<()> {
        let absent = || Error::failed("the group has no such array");
        let descriptor = match element.bound {
            Bound::Sampler(sampler) => return group.samplers.as_ref().ok_or_else(absent)?.set(index, *sampler),
            Bound::View(view) => view.sampled()?,
            Bound::Buffer { buffer, offset, size } => raw_view(buffer, offset, size, Access::Read),
            _ => return Err(Error::unknown(element.kind)),
        };
        let (_, first) = group.arrays.iter().find(|(binding, _)| *binding == element.binding).ok_or_else(absent)?;
        group.table.as_ref().ok_or_else(absent)?.set(first + index, &descriptor);
        Ok(())
    }
}
