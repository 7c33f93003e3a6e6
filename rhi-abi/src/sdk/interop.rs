//! The [`InteropTable`] of a [`Device`].
//!
//! Each function here is called only by a host that keeps the table's contract, so every handle is a live box of the
//! type that its place calls for, and every pointer is valid.

use super::{
    Device, Result,
    device_table::{borrow, create},
    extension, guard,
};
use crate::{command::State, *};
use std::ptr;

/// The handles of one GPU API's device, as an interop extension lends them.
///
/// # Safety
/// The extension that `INTEROP` names has an [`InteropTable`], which lends this struct.
pub unsafe trait NativeDevice: Growable {
    /// The id of the extension.
    const INTEROP: InterfaceId;
    /// The API's name, for messages.
    const API: &str;
}

macro_rules! native_devices {
    ($($type:ty = $id:expr, $api:literal;)*) => {$(
        // SAFETY: the id's own description says so.
        unsafe impl NativeDevice for $type {
            const INTEROP: InterfaceId = $id;
            const API: &str = $api;
        }
    )*};
}

native_devices! {
    VulkanDevice = VULKAN_INTEROP, "Vulkan";
    GlDevice = GL_INTEROP, "OpenGL";
    Dx12Device = DX12_INTEROP, "Direct3D 12";
}

/// A device that lets programs use its GPU API. [`InteropTable`] states each function's contract.
pub trait Interop: Device {
    /// The handles that it lends.
    type Native: NativeDevice;

    /// As [`InteropTable::lend`].
    fn lend(&self, visit: impl FnOnce(&Self::Native) + Send) -> Result<()>;
    /// As [`InteropTable::describe_texture`].
    fn describe_texture(&self, texture: &Self::Texture, state: State) -> Result<NativeTexture>;

    /// As [`InteropTable::wrap_texture`].
    ///
    /// # Safety
    /// `handle` is a texture of this device's that is as `desc` says, and outlives the result.
    unsafe fn wrap_texture(&self, desc: &TextureDesc, handle: u64, state: State) -> Result<Self::Texture>;

    /// The answer for [`Device::query`] to give.
    fn query_interop(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &InteropTable {
                struct_size: size_of::<InteropTable>() as u32,
                destroy: None,
                query: None,
                lend: Some(lend::<Self>),
                describe_texture: Some(describe_texture::<Self>),
                wrap_texture: Some(wrap_texture::<Self>),
            }
        };
        if interface == Self::Native::INTEROP { extension::offer(self, table) } else { Instance::default() }
    }
}

unsafe extern "C" fn lend<D: Interop>(device: Handle, visit: VisitFn, context: Handle, error: &ErrorSink) -> Status {
    // SAFETY: the device is live, and the host's function takes its struct on any thread until this call returns.
    unsafe { guard(error, || borrow::<D>(device).lend(move |native| visit(context, ptr::from_ref(native).cast()))) }
}

unsafe extern "C" fn describe_texture<D: Interop>(
    device: Handle,
    texture: Handle,
    state: State,
    out: *mut NativeTexture,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the handles are live, and `out` is writable for its stated size.
    unsafe { guard(error, || borrow::<D>(device).describe_texture(borrow(texture), state).map(|it| it.write_to(out))) }
}

unsafe extern "C" fn wrap_texture<D: Interop>(
    device: Handle,
    desc: *const TextureDesc,
    handle: u64,
    state: State,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the pointers are the host's for this call, and it vouches for the program's texture.
    unsafe { create(out, error, || borrow::<D>(device).wrap_texture(&TextureDesc::read_from(desc), handle, state)) }
}
