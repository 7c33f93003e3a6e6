//! Lending the context to the program, and wrapping its textures.

use crate::{context::Context, device::Device, resource::Texture};
use glow::HasContext;
use rhi_abi::{
    GlDevice, Handle, NativeTexture, Str, TextureDesc,
    command::State,
    sdk::{Error, Interop, Result},
};
use std::{ffi::c_void, num::NonZeroU32, ptr};

/// What copies leave set, and set again before they rely on it. OpenGL ES has only the first three.
const PIXEL_STORE: [u32; 12] = [
    glow::PACK_ROW_LENGTH,
    glow::UNPACK_ROW_LENGTH,
    glow::UNPACK_IMAGE_HEIGHT,
    glow::PACK_IMAGE_HEIGHT,
    glow::PACK_COMPRESSED_BLOCK_WIDTH,
    glow::PACK_COMPRESSED_BLOCK_HEIGHT,
    glow::PACK_COMPRESSED_BLOCK_DEPTH,
    glow::PACK_COMPRESSED_BLOCK_SIZE,
    glow::UNPACK_COMPRESSED_BLOCK_WIDTH,
    glow::UNPACK_COMPRESSED_BLOCK_HEIGHT,
    glow::UNPACK_COMPRESSED_BLOCK_DEPTH,
    glow::UNPACK_COMPRESSED_BLOCK_SIZE,
];

unsafe extern "C" fn get_proc_address(loader: Handle, name: Str<'_>) -> *const c_void {
    // SAFETY: it is called only while the context is lent, on its thread.
    let context = unsafe { &*loader.0.cast::<Context>() };
    if name.get().contains('\0') { ptr::null() } else { context.native.function(name.get()) }
}

impl Interop for Device {
    type Native = GlDevice;

    fn lend(&self, visit: impl FnOnce(&GlDevice) + Send) -> Result<()> {
        self.worker.call_after_work(|gpu| {
            let (context, gl) = (&gpu.context, &gpu.context.gl);
            // SAFETY: the context is current.
            unsafe {
                gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
                gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
                let known = if context.abilities.is_es() { &PIXEL_STORE[..3] } else { &PIXEL_STORE };
                known.iter().for_each(|&name| gl.pixel_store_i32(name, 0));
                gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
            let [display, raw] = context.native.handles().map(Handle);
            let loader = Handle(ptr::from_ref(context).cast_mut().cast());
            let get_proc_address = Some(get_proc_address as _);
            visit(&GlDevice { display, context: raw, loader, get_proc_address, ..Default::default() });
            // SAFETY: the program leaves the context current.
            unsafe { gl.memory_barrier(glow::ALL_BARRIER_BITS) };
            context.check_alive()
        })
    }

    fn describe_texture(&self, texture: &Texture, _: State) -> Result<NativeTexture> {
        if texture.images().count() > 1 {
            return Err(Error::unsupported("OpenGL needs two textures to show this format as both sRGB and linear"));
        }
        let (format, target) = (texture.image.texel.internal, texture.image.target);
        Ok(NativeTexture { format, handle: texture.image.name.0.get().into(), target, ..Default::default() })
    }

    unsafe fn wrap_texture(&self, desc: &TextureDesc, handle: u64, _: State) -> Result<Texture> {
        let name = u32::try_from(handle).ok().and_then(NonZeroU32::new);
        let name = name.ok_or_else(|| Error::failed(format_args!("{handle} is no name of an OpenGL texture")))?;
        self.worker.call(|gpu| Texture::around(&gpu.context, desc, glow::NativeTexture(name)))
    }
}
