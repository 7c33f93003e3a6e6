//! The extension of a device whose shaders index arrays of resources by any value.

use crate::{Array, BindGroupEntry, DestroyFn, ErrorSink, Handle, InterfaceId, QueryFn, Status};

/// Its table is a [`BindlessTable`]. The host uses it where the adapter has [`Features::BINDLESS`](crate::Features), and
/// otherwise keeps copies of the resources in a storage buffer.
///
/// The host makes one layout with arrays, and one group of it, which is the last of each pipeline that needs it. The
/// layout has an array of each size below and a storage buffer, all read-only and for every stage; the arrays count
/// against no limit. Shaders read only elements that are set and at rest. Others may be in any state, or be the targets
/// of the pass.
pub const BINDLESS: InterfaceId = InterfaceId::new("rhi.bindless/1");

/// The length of the array of 2D textures, which are filtered.
pub const BINDLESS_TEXTURES: u32 = 131072;
/// The length of the array of storage buffers.
pub const BINDLESS_BUFFERS: u32 = 32768;
/// The length of the array of samplers, which do not compare.
pub const BINDLESS_SAMPLERS: u32 = 1024;

abi_struct! {
    /// Its functions take the device. `create_bind_group` is given the first element of each array.
    BindlessTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Sets one element of the array that each entry names, for the lists that are encoded from now on. Incomplete lists
        /// may hold the group, and none of them reads that element. What it held may be destroyed afterwards. Calls for one
        /// group never overlap.
        set_element: Option<
            unsafe extern "C" fn(
                device: Handle,
                group: Handle,
                index: u32,
                entries: Array<'_, BindGroupEntry>,
                error: &ErrorSink,
            ) -> Status,
        >,
    }
}
