//! The extension of a device whose render targets can take turns in the same memory.

use crate::{Array, CreateChildFn, CreateObjectFn, DestroyFn, InterfaceId, QueryFn, TextureDesc};

/// Its table is an [`AliasingTable`]. The host uses it where the adapter has [`Features::ALIASING`](crate::Features).
///
/// One of the textures in a memory holds it at a time, from a [barrier](crate::command::Barrier) that `takes_memory` to
/// one that `yields_memory` or the end of the list. It is overwritten before it is read.
pub const ALIASING: InterfaceId = InterfaceId::new("rhi.aliasing/1");

abi_struct! {
    /// Memory that is large enough for any one of some textures.
    SharedMemoryDesc<'a> {
        /// At least one. Each is a `D2` render target with one mip.
        textures: Array<'a, TextureDesc<'a>>,
    }
}

abi_struct! {
    /// Its functions take the device.
    AliasingTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Makes an object of the kind `SharedMemory`.
        create_shared_memory: Option<CreateObjectFn<SharedMemoryDesc<'static>>>,
        /// Makes one of the textures that the parent was described with. Its barrier from `Undefined` means nothing.
        create_texture_in: Option<CreateChildFn<TextureDesc<'static>>>,
    }
}
