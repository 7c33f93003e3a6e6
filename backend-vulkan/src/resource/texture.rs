//! Textures.

use crate::{
    context::{Context, Owned},
    convert,
    error::{During, out_of_memory},
    format,
    memory::Allocation,
};
use ash::vk;
use rhi_abi::{
    Format, TextureDesc, TextureKind, TextureUsage,
    sdk::{Error, Result},
};
use std::sync::Arc;

pub(crate) struct Texture {
    raw: vk::Image,
    pub format: Format,
    /// Every aspect of the Vulkan format.
    pub aspects: vk::ImageAspectFlags,
    pub extent: vk::Extent3D,
    pub is_volume: bool,
    pub shares_memory: bool,
    /// None if the image is the program's.
    _owned: Option<(Owned<vk::Image>, Option<Allocation>)>,
}

impl Texture {
    /// `shared` was allocated for this texture among others, and outlives it.
    pub fn new(context: &Arc<Context>, desc: &TextureDesc, shared: Option<&Allocation>) -> Result<Self> {
        let image = Self::create_image(context, desc)?;
        let own = shared.is_none().then(|| Allocation::for_image(context, image.raw())).transpose()?;
        // SAFETY: the image is new, and equal images have equal requirements.
        shared.or(own.as_ref()).map(|memory| unsafe { memory.bind_image(image.raw()) }).transpose()?;
        let texture = Self::around(context, desc, image.raw())?;
        Ok(Self { shares_memory: shared.is_some(), _owned: Some((image.named(desc.label), own)), ..texture })
    }

    pub(super) fn create_image(context: &Arc<Context>, desc: &TextureDesc) -> Result<Owned<vk::Image>> {
        let TextureDesc { usage, format, .. } = *desc;
        let formats = &context.physical.formats;
        let (native, is_volume) = (formats.native(format)?, desc.kind == TextureKind::D3);
        let (is_target, has_twin) =
            (usage.contains(TextureUsage::RENDER_TARGET), usage.contains(TextureUsage::REINTERPRET_SRGB));
        let flags = convert::flags([
            (desc.allows_cube_views(), vk::ImageCreateFlags::CUBE_COMPATIBLE),
            (is_volume && is_target, vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE),
            (has_twin, vk::ImageCreateFlags::MUTABLE_FORMAT),
        ]);
        let usage = convert::flags([
            (usage.contains(TextureUsage::SAMPLED), vk::ImageUsageFlags::SAMPLED),
            (usage.contains(TextureUsage::STORAGE), vk::ImageUsageFlags::STORAGE),
            (is_target, format::target_usage(format)),
        ]);
        let mut info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(convert::image_type(desc.kind)?)
            .format(native)
            .extent(extent(desc))
            .mip_levels(desc.mips)
            .array_layers(desc.layers())
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(usage | format::COPIES);
        check_limits(context, &info, desc)?;
        // Naming the twins lets a GPU keep the image compressed.
        let twins = [formats.native(format.linear())?, formats.native(format.srgb())?];
        let mut twins = vk::ImageFormatListCreateInfo::default().view_formats(&twins);
        if has_twin {
            info = info.push_next(&mut twins);
        }
        // SAFETY: the adapter supports this image, and the host destroys it only when no submission uses it.
        Ok(unsafe { context.own(context.raw.create_image(&info, None).during("vkCreateImage")?) })
    }

    /// Does not own the image.
    pub fn around(context: &Context, desc: &TextureDesc, raw: vk::Image) -> Result<Self> {
        let (format, is_volume) = (desc.format, desc.kind == TextureKind::D3);
        let aspects = format::native_aspects(context.physical.formats.native(format)?);
        Ok(Self { raw, format, aspects, extent: extent(desc), is_volume, shares_memory: false, _owned: None })
    }

    pub fn raw(&self) -> vk::Image {
        self.raw
    }
}

fn extent(desc: &TextureDesc) -> vk::Extent3D {
    let [width, height, depth] = desc.size;
    vk::Extent3D { width, height, depth: if desc.kind == TextureKind::D3 { depth } else { 1 } }
}

/// A format's limits depend on the kind and the usage, so the host's checks cannot cover them.
fn check_limits(context: &Context, info: &vk::ImageCreateInfo, desc: &TextureDesc) -> Result<()> {
    let TextureDesc { kind, format, size, usage, .. } = *desc;
    let vk::ImageCreateInfo { image_type, tiling, flags, extent, .. } = *info;
    let (instance, device) = (&context.instance.raw, context.physical.raw);
    // SAFETY: the physical device is this instance's.
    let limits = unsafe {
        instance.get_physical_device_image_format_properties(device, info.format, image_type, tiling, info.usage, flags)
    };
    let fits = |limits: &vk::ImageFormatProperties| {
        extent.width <= limits.max_extent.width
            && extent.height <= limits.max_extent.height
            && extent.depth <= limits.max_extent.depth
            && info.mip_levels <= limits.max_mip_levels
            && info.array_layers <= limits.max_array_layers
            && limits.sample_counts.contains(info.samples)
    };
    let limits = limits.ok().filter(fits).ok_or_else(|| {
        Error::unsupported(format_args!("this adapter has no {kind:?} texture of {size:?} in {format:?} for {usage:?}"))
    })?;
    let [block_width, block_height] = format.block_size();
    let factors =
        [size[0].div_ceil(block_width), size[1].div_ceil(block_height), size[2], format.block_bytes(), desc.samples];
    let (bytes, most) = (factors.map(u64::from).iter().product::<u64>(), limits.max_resource_size);
    if bytes > most {
        return Err(out_of_memory(format_args!("{bytes} bytes are more than one texture can have, {most}")));
    }
    Ok(())
}
