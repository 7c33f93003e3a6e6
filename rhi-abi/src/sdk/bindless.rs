//! The [`BindlessTable`] of a [`Device`].

use super::{
    Binding, Device, Result,
    device_table::{borrow, resolve},
    extension, guard,
};
use crate::*;

/// A device whose bind groups hold arrays, as [`BINDLESS`] says.
pub trait Bindless: Device {
    /// As [`BindlessTable::set_element`].
    fn set_element(&self, group: &Self::BindGroup, index: u32, element: &Binding<Self>) -> Result<()>;

    /// The answer for [`Device::query`] to give.
    fn query_bindless(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &BindlessTable {
                struct_size: size_of::<BindlessTable>() as u32,
                destroy: None,
                query: None,
                set_element: Some(set_element::<Self>),
            }
        };
        if interface == BINDLESS { extension::offer(self, table) } else { Instance::default() }
    }
}

unsafe extern "C" fn set_element<D: Bindless>(
    device: Handle,
    group: Handle,
    index: u32,
    entries: Array<'_, BindGroupEntry>,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the arguments are the host's for this call, and an entry's kind tells the type of its object.
    unsafe {
        let set = |entry| borrow::<D>(device).set_element(borrow(group), index, &resolve(entry)?);
        guard(error, || entries.iter().try_for_each(set))
    }
}
