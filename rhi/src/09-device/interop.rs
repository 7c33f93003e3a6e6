//! Using the GPU API underneath a device: [`Device::with_native`] lends its handles, and [`Device::wrap_texture`]
//! takes in a texture that something else made. Handles are plain pointers and integers, so any bindings will do.

pub use rhi_abi::{Dx12Device, GlDevice, Handle, NativeTexture, VulkanDevice, sdk::NativeDevice};

use super::{Device, DeviceCall};
use crate::{
    Error, ErrorKind, Result,
    backend::Driver,
    object::{Contents, Texture, TextureDesc, TextureObject},
};
use std::panic;

impl Device {
    /// Whether the backend in use lends an `N`.
    pub fn has_native<N: NativeDevice>(&self) -> bool {
        self.gpu().driver.interop::<N>().is_ok()
    }

    /// Runs `work` with the native device and queue, and with the native form of each of `textures`.
    ///
    /// What `work` gives that queue runs after all that was written and submitted before, and before all that follows.
    /// The textures count as written, and are kept alive until it has run. On OpenGL, `work` runs on the thread whose
    /// context is current. **It must not call this device**, whose submissions wait meanwhile.
    ///
    /// The handles belong to the backend in use, and end with a switch or a recovery.
    pub fn with_native<N: NativeDevice, R: Send>(
        &self,
        textures: &[&Texture],
        work: impl FnOnce(&N, &[NativeTexture]) -> R + Send,
    ) -> Result<R> {
        let outcome = self.traced_native(textures, |gpu| {
            let interop = gpu.driver.interop::<N>()?;
            for texture in textures {
                texture.object().slot.check_owner(self.registry())?;
                check_is_native(texture.object(), &gpu.driver)?;
            }
            gpu.lend(&interop, textures, work)
        });
        outcome.map(|worked| worked.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }

    /// Makes a [`Texture`] of a native one, with the contents that it has. `handle` is as in [`NativeTexture`].
    ///
    /// `owner` is dropped when the texture may be destroyed: on any thread, once the GPU is done with it, and always
    /// before the native device closes. It must not call this device as it is dropped.
    ///
    /// While the texture lives, a switch is refused. A recovery makes it an ordinary texture, and reports it as lost.
    ///
    /// # Safety
    /// The native texture is of the device that [`Device::with_native`] lends now, is as `desc` says, allows copies in
    /// both directions, and lives until `owner` is dropped. Whenever this device's work on it runs, it is in the state
    /// that `docs/interop.md` gives for its usage, and nothing else is using it.
    pub unsafe fn wrap_texture<N: NativeDevice>(
        &self,
        desc: &TextureDesc,
        handle: u64,
        owner: impl Send + 'static,
    ) -> Result<Texture> {
        let wrap = || {
            let driver = &self.gpu().driver;
            let interop = driver.interop::<N>()?;
            let make = self.with_maker(|maker| desc.resolve(maker))?;
            let texture = self.registry().add(&desc.label, |slot| TextureObject { is_wrapped: true, ..make(slot) });
            let slot = &texture.slot;
            ensure!(handle != 0, Descriptor, "{slot} cannot wrap a null handle");
            ensure!(
                desc.contents == Contents::Preserve,
                Descriptor,
                "{slot} is wrapped, so its contents are `Preserve`"
            );
            check_is_native(&texture, driver)?;
            let (native, resting) = (texture.native_desc(&driver.adapter), texture.resting_state());
            // SAFETY: the caller's promise.
            unsafe { interop.wrap(&*texture, &native, resting, handle, Box::new(owner)) }
                .map_err(|error| error.during(format_args!("wrapping {slot}")))?;
            texture.stored.note_list_write();
            Texture::new(self.registry(), &texture)
        };
        self.created(|| DeviceCall::wrap_texture { desc: desc.into() }, wrap())
    }
}

/// The host keeps the blocks of a texture that it decodes, and would not see what native code writes.
fn check_is_native(texture: &TextureObject, driver: &Driver) -> Result<()> {
    if texture.codec_on(&driver.adapter).is_none() {
        return Ok(());
    }
    let TextureObject { slot, format, .. } = texture;
    Err(Error::new(
        ErrorKind::Unsupported,
        format_args!("{slot} has no native form: the driver cannot hold this {format:?}"),
    ))
}
