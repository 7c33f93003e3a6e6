//! Every way in which this backend steps around a driver's fault.

pub(crate) struct Driver {
    pub vendor: u32,
    pub version: [u16; 4],
    pub is_wine: bool,
}

const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;
const NVIDIA: u32 = 0x10de;

rhi_abi::workarounds! {
    pub(crate) struct Workarounds for |driver: &Driver| {
        /// Intel, and AMD's older drivers: a texture is corrupt if it is placed in a shared heap.
        /// <https://github.com/gfx-rs/wgpu/issues/3552>, <https://crbug.com/dawn/2032>
        committed_textures: driver.vendor == INTEL
            || driver.vendor == AMD && driver.version < [32, 0, 13031, 8021],
        /// NVIDIA: a transition to the shader resource states leaves caches unflushed, unless it names `COPY_SOURCE` too.
        /// <https://crbug.com/356905061>
        sample_as_copy_source: driver.vendor == NVIDIA,
        /// NVIDIA: a view of stencil reads wrongly unless every channel has the stencil value.
        /// <https://crbug.com/341254292>
        stencil_in_every_channel: driver.vendor == NVIDIA,
        /// Intel: a copy between textures misses a depth image that is not the first, and garbles texels of one or two
        /// bytes on their way to a larger mip.
        /// <https://crbug.com/dawn/1083>, <https://crbug.com/1161355>
        copy_through_buffer: driver.vendor == INTEL,
        /// Intel: passes do not see stencil values that were copied from a buffer.
        /// <https://issues.chromium.org/issues/368085621>
        draw_stencil_uploads: driver.vendor == INTEL,
        /// Intel: resolved queries are not written over earlier ones in the same buffer.
        /// <https://crbug.com/dawn/1546>
        clear_before_resolving_queries: driver.vendor == INTEL,
        /// Intel: adding a source that is weighed by the target's alpha to nothing gives a wrong sum. Subtracting nothing
        /// is right.
        /// <https://crbug.com/dawn/1579>
        subtract_nothing: driver.vendor == INTEL,
        /// Intel: the bytecode of `reflect` for two components gives a wrong value.
        /// <https://crbug.com/tint/1798>
        spell_out_reflect: driver.vendor == INTEL,
        /// Microsoft's compiler: it wastes registers on arrays. A stage that it refuses for that has them packed anyway, and
        /// this does so for every stage.
        pack_arrays: false,
        /// Wine: vkd3d ignores the root constants of a command signature. So an indirect call whose shaders read their
        /// first vertex, first instance or workgroup count runs one record at a time.
        indirect_one_by_one: driver.is_wine,
    }
}
