//! The functions that glow lacks. Pointers into bound buffers are declared as the offsets that they are.

use super::{
    abilities::{Abilities, has, lists},
    api::es_suffix,
};
use rhi_abi::sdk::{Error, Result};
use std::ffi::c_void;

macro_rules! functions {
    (
        core { $($name:ident = $symbol:literal($($argument:ty),*);)* }
        optional($gl:ident, $abilities:ident) { $($extra:ident($($extra_argument:ty),*) $(-> $result:ty)? = $extra_symbol:expr;)* }
    ) => {
        pub(crate) struct Functions {
            $(pub $name: unsafe extern "system" fn($($argument),*),)*
            $(pub $extra: Option<unsafe extern "system" fn($($extra_argument),*) $(-> $result)?>,)*
        }

        impl Functions {
            /// # Safety
            /// `find` gives the address of the named function of the context behind `gl`, or null.
            #[allow(clippy::missing_transmute_annotations)]
            pub(super) unsafe fn load($gl: &glow::Context, $abilities: &Abilities, find: impl Fn(&str) -> *const c_void) -> Result<Self> {
                let require = |symbol| match find(symbol) {
                    address if address.is_null() => Err(Error::unsupported(format_args!("the driver lacks {symbol}"))),
                    address => Ok(address),
                };
                // SAFETY: no address is null, and the signatures are those of the OpenGL registry.
                unsafe {
                    Ok(Self {
                        $($name: std::mem::transmute(require($symbol)?),)*
                        $($extra: $extra_symbol.map(require).transpose()?.map(|found| std::mem::transmute(found)),)*
                    })
                }
            }
        }
    };
}

functions! {
    core {
        sample_mask = "glSampleMaski"(u32, u32);
    }
    optional(gl, it) {
        clear_buffer_sub_data(u32, u32, isize, isize, u32, u32, *const c_void) =
            (!it.is_es()).then_some("glClearBufferSubData");
        get_compressed_tex_image(u32, i32, usize) = (!it.is_es()).then_some("glGetCompressedTexImage");
        tex_sub_image_1d(u32, i32, i32, i32, u32, u32, usize) = (!it.is_es()).then_some("glTexSubImage1D");
        multi_draw_arrays_indirect(u32, usize, i32, i32) = (!it.lacks_multi_draw).then_some("glMultiDrawArraysIndirect");
        multi_draw_elements_indirect(u32, u32, usize, i32, i32) =
            (!it.lacks_multi_draw).then_some("glMultiDrawElementsIndirect");
        provoking_vertex(u32) = (!it.lacks_first_vertex).then_some("glProvokingVertex");
        texture_view(u32, u32, u32, u32, u32, u32, u32, u32) = (!it.lacks_views).then_some("glTextureView");
        clip_control(u32, u32) = it.clip_control.then_some("glClipControl");
        polygon_offset_clamp(f32, f32, f32) = it.bias_clamp.then_some("glPolygonOffsetClamp");
        get_texture_sub_image(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, i32, usize) =
            has(gl, [4, 5], "ARB_get_texture_sub_image").then_some("glGetTextureSubImage");
        get_compressed_texture_sub_image(u32, i32, i32, i32, i32, i32, i32, i32, i32, usize) =
            has(gl, [4, 5], "ARB_get_texture_sub_image").then_some("glGetCompressedTextureSubImage");
        multi_draw_arrays_indirect_count(u32, usize, isize, i32, i32) =
            lists(gl, "ARB_indirect_parameters").then_some("glMultiDrawArraysIndirectCountARB");
        multi_draw_elements_indirect_count(u32, u32, usize, isize, i32, i32) =
            lists(gl, "ARB_indirect_parameters").then_some("glMultiDrawElementsIndirectCountARB");
        reset_status() -> u32 = match it.is_es() {
            true => es_suffix(gl, "robustness").map(|_| "glGetGraphicsResetStatus"),
            false => lists(gl, "ARB_robustness").then_some("glGetGraphicsResetStatusARB"),
        };
    }
}
