//! Buffers, textures, views, samplers and query sets.

use crate::{
    convert::{self, BUFFER_COPY_DST, BUFFER_COPY_SRC, MAP_READ, QUERY_RESOLVE, TEXTURE_COPIES, hyphenated},
    js::{Gpu, Object},
};
use rhi_abi::{
    sdk::{Error, MappedMemory, Result},
    *,
};
use serde_json::json;

pub(crate) struct Buffer {
    pub raw: Object,
    /// What the host takes for the mapping of an upload or readback buffer.
    pub shadow: Option<MappedMemory>,
    pub is_readback: bool,
}

/// One that can be copied to and from.
pub(crate) fn create_buffer(gpu: &Gpu, label: &str, size: u64, usage: u32) -> Result<Object> {
    gpu.make(
        "createBuffer",
        &json!({ "label": label, "size": size, "usage": usage | BUFFER_COPY_SRC | BUFFER_COPY_DST }),
    )
}

impl Buffer {
    pub fn new(gpu: &Gpu, desc: &BufferDesc) -> Result<Self> {
        let shadow = (desc.memory != Memory::Device).then(|| MappedMemory::zeroed(desc.size)).transpose()?;
        let (label, is_readback) = (desc.label.get(), desc.memory == Memory::Readback);
        let raw = match is_readback {
            true => gpu.make(
                "createBuffer",
                &json!({ "label": label, "size": desc.size, "usage": MAP_READ | BUFFER_COPY_DST }),
            ),
            // Uniform ranges are bound in whole rows.
            false => create_buffer(gpu, label, desc.size.next_multiple_of(16), convert::buffer_usage(desc.usage)),
        }?;
        Ok(Self { raw, shadow, is_readback })
    }

    /// A range of the shadow.
    pub fn mapped(&self, offset: u64, size: u64) -> Result<*mut [u8]> {
        let shadow = self.shadow.as_ref().ok_or_else(|| Error::failed("the buffer is not mapped"))?;
        Ok(std::ptr::slice_from_raw_parts_mut(shadow.as_ptr().wrapping_add(offset as usize), size as usize))
    }
}

pub(crate) struct Texture {
    pub raw: Object,
    pub format: Format,
}

impl Texture {
    pub fn new(gpu: &Gpu, desc: &TextureDesc) -> Result<Self> {
        let both_ways = desc.usage.contains(TextureUsage::REINTERPRET_SRGB);
        let twins =
            [desc.format.linear(), desc.format.srgb()].into_iter().filter(|&twin| both_ways && twin != desc.format);
        let descriptor = json!({
            "label": desc.label.get(),
            "size": desc.size,
            "mipLevelCount": desc.mips,
            "sampleCount": desc.samples,
            "dimension": convert::dimension(desc.kind),
            "format": convert::format(desc.format),
            "usage": convert::texture_usage(desc.usage) | TEXTURE_COPIES,
            "viewFormats": Vec::from_iter(twins.map(convert::format)),
        });
        Ok(Self { raw: gpu.make("createTexture", &descriptor)?, format: desc.format })
    }
}

/// Up to two of WebGPU's views: shaders take one aspect in the declared shape, and passes every aspect of a plain image.
pub(crate) struct View {
    pub bound: Option<Object>,
    pub attached: Option<Object>,
    pub format: Format,
    pub is_volume: bool,
}

impl View {
    pub fn new(texture: &Texture, desc: &ViewDesc) -> Result<Self> {
        let create = |usage: TextureUsage, dimension: &str, aspect| {
            let descriptor = json!({
                "label": desc.label.get(),
                // Each aspect has a format of its own, which WebGPU finds by itself.
                "format": (!desc.format.is_depth_stencil()).then(|| convert::format(desc.format)),
                "dimension": dimension,
                "usage": convert::texture_usage(usage),
                "aspect": convert::aspect(aspect),
                "baseMipLevel": desc.range.first_mip,
                "mipLevelCount": desc.range.mips,
                "baseArrayLayer": desc.range.first_layer,
                "arrayLayerCount": desc.range.layers,
            });
            (!usage.is_empty()).then(|| texture.raw.make("createView", &descriptor)).transpose()
        };
        let read = if desc.aspect == Aspect::All && desc.format.has_depth() { Aspect::Depth } else { desc.aspect };
        let for_shaders = desc.usage & (TextureUsage::SAMPLED | TextureUsage::STORAGE);
        Ok(Self {
            bound: create(for_shaders, convert::view_dimension(desc.kind), read)?,
            attached: create(desc.usage & TextureUsage::RENDER_TARGET, convert::dimension(desc.kind), Aspect::All)?,
            format: desc.format,
            is_volume: desc.kind == TextureKind::D3,
        })
    }
}

pub(crate) fn create_sampler(gpu: &Gpu, desc: &SamplerDesc) -> Result<Object> {
    let descriptor = json!({
        "label": desc.label.get(),
        "addressModeU": convert::wrap(desc.wrap[0]),
        "addressModeV": convert::wrap(desc.wrap[1]),
        "addressModeW": convert::wrap(desc.wrap[2]),
        "magFilter": hyphenated(desc.mag_filter.name()),
        "minFilter": hyphenated(desc.min_filter.name()),
        "mipmapFilter": hyphenated(desc.mip_filter.name()),
        "lodMinClamp": convert::finite(desc.lod[0]),
        "lodMaxClamp": convert::finite(desc.lod[1]),
        "compare": desc.compares.then(|| hyphenated(desc.compare.name())),
        "maxAnisotropy": desc.anisotropy.clamp(1, 16),
    });
    gpu.make("createSampler", &descriptor)
}

pub(crate) struct QuerySet {
    pub raw: Object,
    /// WebGPU resolves only to multiples of 256, so results stop here on their way.
    pub results: Object,
}

impl QuerySet {
    pub fn new(gpu: &Gpu, desc: &QuerySetDesc) -> Result<Self> {
        if desc.kind != QueryKind::Occlusion {
            return Err(Error::unknown(desc.kind));
        }
        let label = desc.label.get();
        Ok(Self {
            raw: gpu.make("createQuerySet", &json!({ "label": label, "type": "occlusion", "count": desc.count }))?,
            results: create_buffer(gpu, label, u64::from(desc.count) * 8, QUERY_RESOLVE)?,
        })
    }
}
