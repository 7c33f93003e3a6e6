//! The Vulkan format that stands for each of the contract's, and what an adapter can do with it.

use ash::vk;
use rhi_abi::{
    Features, Format, FormatSupport,
    sdk::{Error, Result},
};

/// What every texture may be used for.
pub(crate) const COPIES: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_SRC.as_raw() | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);

/// One adapter's choices.
pub(crate) struct Formats {
    /// By the format's number.
    chosen: Vec<Option<(vk::Format, FormatSupport)>>,
    pub filters_depth: bool,
}

impl Formats {
    pub fn inspect(instance: &ash::Instance, device: vk::PhysicalDevice, core: &vk::PhysicalDeviceFeatures) -> Self {
        let choose = |&format: &Format| {
            let enabled = match format.required_features() {
                Features::BC => core.texture_compression_bc,
                Features::ETC2 => core.texture_compression_etc2,
                Features::ASTC => core.texture_compression_astc_ldr,
                _ => vk::TRUE,
            };
            let chosen = first_usable(format, |native| support(instance, device, format, native));
            chosen.filter(|_| enabled == vk::TRUE)
        };
        let chosen: Vec<_> = Format::ALL.iter().map(choose).collect();
        let mut depths =
            Format::ALL.iter().zip(&chosen).filter_map(|(format, chosen)| chosen.filter(|_| format.has_depth()));
        let linear = vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR;
        let filters_depth = depths.all(|(native, _)| tiled_features(instance, device, native).contains(linear));
        Self { chosen, filters_depth }
    }

    fn get(&self, format: Format) -> Option<(vk::Format, FormatSupport)> {
        *self.chosen.get(format.raw() as usize)?
    }

    pub fn support(&self, format: Format) -> FormatSupport {
        self.get(format).map(|(_, support)| support).unwrap_or_default()
    }

    pub fn native(&self, format: Format) -> Result<vk::Format> {
        let native = self.get(format).map(|(native, _)| native);
        native.ok_or_else(|| Error::unsupported(format_args!("this adapter lacks {format:?}")))
    }
}

fn first_usable(format: Format, support: impl Fn(vk::Format) -> FormatSupport) -> Option<(vk::Format, FormatSupport)> {
    let mut needed = FormatSupport::SAMPLED;
    needed.set(FormatSupport::RENDER_TARGET, format.is_depth_stencil());
    candidates(format).iter().map(|&native| (native, support(native))).find(|(_, support)| support.contains(needed))
}

fn tiled_features(instance: &ash::Instance, device: vk::PhysicalDevice, native: vk::Format) -> vk::FormatFeatureFlags {
    // SAFETY: the device is this instance's, and the format is a core one.
    unsafe { instance.get_physical_device_format_properties(device, native) }.optimal_tiling_features
}

fn support(instance: &ash::Instance, device: vk::PhysicalDevice, format: Format, native: vk::Format) -> FormatSupport {
    use {FormatSupport as S, vk::FormatFeatureFlags as V};
    let features = tiled_features(instance, device, native);
    let is_color = !format.is_depth_stencil();
    let is_target = features.intersects(V::COLOR_ATTACHMENT | V::DEPTH_STENCIL_ATTACHMENT);
    // SPIR-V has no name for the others.
    let can_store = is_color
        && !format.is_srgb()
        && !format.is_compressed()
        && !matches!(format, Format::Bgra8Unorm | Format::Rgb9e5Ufloat);

    let mut support = S::empty();
    support.set(S::SAMPLED, features.contains(V::SAMPLED_IMAGE | V::TRANSFER_SRC | V::TRANSFER_DST));
    support.set(S::FILTER, is_color && features.contains(V::SAMPLED_IMAGE_FILTER_LINEAR));
    support.set(S::RENDER_TARGET, is_target);
    support.set(S::BLEND, features.contains(V::COLOR_ATTACHMENT | V::COLOR_ATTACHMENT_BLEND));
    support.set(S::STORAGE | S::STORAGE_READ_WRITE, can_store && features.contains(V::STORAGE_IMAGE));
    if is_target {
        let (kind, tiling, flags) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL, vk::ImageCreateFlags::empty());
        let usage = COPIES | vk::ImageUsageFlags::SAMPLED | target_usage(format);
        // SAFETY: as above.
        let image =
            unsafe { instance.get_physical_device_image_format_properties(device, native, kind, tiling, usage, flags) };
        let counts = image.map_or(0, |image| image.sample_counts.as_raw());
        let samples: S = [2, 4, 8, 16].into_iter().filter(|count| counts & count != 0).filter_map(S::samples).collect();
        support |= samples;
        support.set(S::RESOLVE, is_color && !format.is_integer() && !samples.is_empty());
    }
    support
}

pub(crate) fn target_usage(format: Format) -> vk::ImageUsageFlags {
    if format.is_depth_stencil() {
        vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
    } else {
        vk::ImageUsageFlags::COLOR_ATTACHMENT
    }
}

/// Every aspect of a Vulkan format, which may be more than those of the format that it stands for.
pub(crate) fn native_aspects(native: vk::Format) -> vk::ImageAspectFlags {
    use vk::{Format as V, ImageAspectFlags as A};
    match native {
        V::S8_UINT => A::STENCIL,
        V::D16_UNORM | V::X8_D24_UNORM_PACK32 | V::D32_SFLOAT => A::DEPTH,
        V::D24_UNORM_S8_UINT | V::D32_SFLOAT_S8_UINT => A::DEPTH | A::STENCIL,
        _ => A::COLOR,
    }
}

/// The Vulkan formats that can stand for `format`, best first. No GPU need have any one 24-bit or stencil format.
fn candidates(format: Format) -> &'static [vk::Format] {
    use {Format as F, vk::Format as V};
    match format {
        F::R8Unorm => &[V::R8_UNORM],
        F::R8Snorm => &[V::R8_SNORM],
        F::R8Uint => &[V::R8_UINT],
        F::R8Sint => &[V::R8_SINT],
        F::Rg8Unorm => &[V::R8G8_UNORM],
        F::Rg8Snorm => &[V::R8G8_SNORM],
        F::Rg8Uint => &[V::R8G8_UINT],
        F::Rg8Sint => &[V::R8G8_SINT],
        F::Rgba8Unorm => &[V::R8G8B8A8_UNORM],
        F::Rgba8UnormSrgb => &[V::R8G8B8A8_SRGB],
        F::Rgba8Snorm => &[V::R8G8B8A8_SNORM],
        F::Rgba8Uint => &[V::R8G8B8A8_UINT],
        F::Rgba8Sint => &[V::R8G8B8A8_SINT],
        F::R16Unorm => &[V::R16_UNORM],
        F::R16Snorm => &[V::R16_SNORM],
        F::R16Uint => &[V::R16_UINT],
        F::R16Sint => &[V::R16_SINT],
        F::R16Float => &[V::R16_SFLOAT],
        F::Rg16Unorm => &[V::R16G16_UNORM],
        F::Rg16Snorm => &[V::R16G16_SNORM],
        F::Rg16Uint => &[V::R16G16_UINT],
        F::Rg16Sint => &[V::R16G16_SINT],
        F::Rg16Float => &[V::R16G16_SFLOAT],
        F::Rgba16Unorm => &[V::R16G16B16A16_UNORM],
        F::Rgba16Snorm => &[V::R16G16B16A16_SNORM],
        F::Rgba16Uint => &[V::R16G16B16A16_UINT],
        F::Rgba16Sint => &[V::R16G16B16A16_SINT],
        F::Rgba16Float => &[V::R16G16B16A16_SFLOAT],
        F::R32Uint => &[V::R32_UINT],
        F::R32Sint => &[V::R32_SINT],
        F::R32Float => &[V::R32_SFLOAT],
        F::Rg32Uint => &[V::R32G32_UINT],
        F::Rg32Sint => &[V::R32G32_SINT],
        F::Rg32Float => &[V::R32G32_SFLOAT],
        F::Rgba32Uint => &[V::R32G32B32A32_UINT],
        F::Rgba32Sint => &[V::R32G32B32A32_SINT],
        F::Rgba32Float => &[V::R32G32B32A32_SFLOAT],
        F::Bgra8Unorm => &[V::B8G8R8A8_UNORM],
        F::Bgra8UnormSrgb => &[V::B8G8R8A8_SRGB],
        F::Rgb9e5Ufloat => &[V::E5B9G9R9_UFLOAT_PACK32],
        F::Rgb10a2Uint => &[V::A2B10G10R10_UINT_PACK32],
        F::Rgb10a2Unorm => &[V::A2B10G10R10_UNORM_PACK32],
        F::Rg11b10Ufloat => &[V::B10G11R11_UFLOAT_PACK32],
        F::Stencil8 => &[V::S8_UINT, V::D24_UNORM_S8_UINT, V::D32_SFLOAT_S8_UINT],
        F::Depth16Unorm => &[V::D16_UNORM],
        F::Depth24Plus => &[V::X8_D24_UNORM_PACK32, V::D32_SFLOAT],
        F::Depth24PlusStencil8 => &[V::D24_UNORM_S8_UINT, V::D32_SFLOAT_S8_UINT],
        F::Depth32Float => &[V::D32_SFLOAT],
        F::Depth32FloatStencil8 => &[V::D32_SFLOAT_S8_UINT],
        F::Bc1RgbaUnorm => &[V::BC1_RGBA_UNORM_BLOCK],
        F::Bc1RgbaUnormSrgb => &[V::BC1_RGBA_SRGB_BLOCK],
        F::Bc2RgbaUnorm => &[V::BC2_UNORM_BLOCK],
        F::Bc2RgbaUnormSrgb => &[V::BC2_SRGB_BLOCK],
        F::Bc3RgbaUnorm => &[V::BC3_UNORM_BLOCK],
        F::Bc3RgbaUnormSrgb => &[V::BC3_SRGB_BLOCK],
        F::Bc4RUnorm => &[V::BC4_UNORM_BLOCK],
        F::Bc4RSnorm => &[V::BC4_SNORM_BLOCK],
        F::Bc5RgUnorm => &[V::BC5_UNORM_BLOCK],
        F::Bc5RgSnorm => &[V::BC5_SNORM_BLOCK],
        F::Bc6hRgbUfloat => &[V::BC6H_UFLOAT_BLOCK],
        F::Bc6hRgbFloat => &[V::BC6H_SFLOAT_BLOCK],
        F::Bc7RgbaUnorm => &[V::BC7_UNORM_BLOCK],
        F::Bc7RgbaUnormSrgb => &[V::BC7_SRGB_BLOCK],
        F::Etc2Rgb8Unorm => &[V::ETC2_R8G8B8_UNORM_BLOCK],
        F::Etc2Rgb8UnormSrgb => &[V::ETC2_R8G8B8_SRGB_BLOCK],
        F::Etc2Rgb8A1Unorm => &[V::ETC2_R8G8B8A1_UNORM_BLOCK],
        F::Etc2Rgb8A1UnormSrgb => &[V::ETC2_R8G8B8A1_SRGB_BLOCK],
        F::Etc2Rgba8Unorm => &[V::ETC2_R8G8B8A8_UNORM_BLOCK],
        F::Etc2Rgba8UnormSrgb => &[V::ETC2_R8G8B8A8_SRGB_BLOCK],
        F::EacR11Unorm => &[V::EAC_R11_UNORM_BLOCK],
        F::EacR11Snorm => &[V::EAC_R11_SNORM_BLOCK],
        F::EacRg11Unorm => &[V::EAC_R11G11_UNORM_BLOCK],
        F::EacRg11Snorm => &[V::EAC_R11G11_SNORM_BLOCK],
        F::Astc4x4Unorm => &[V::ASTC_4X4_UNORM_BLOCK],
        F::Astc4x4UnormSrgb => &[V::ASTC_4X4_SRGB_BLOCK],
        F::Astc5x4Unorm => &[V::ASTC_5X4_UNORM_BLOCK],
        F::Astc5x4UnormSrgb => &[V::ASTC_5X4_SRGB_BLOCK],
        F::Astc5x5Unorm => &[V::ASTC_5X5_UNORM_BLOCK],
        F::Astc5x5UnormSrgb => &[V::ASTC_5X5_SRGB_BLOCK],
        F::Astc6x5Unorm => &[V::ASTC_6X5_UNORM_BLOCK],
        F::Astc6x5UnormSrgb => &[V::ASTC_6X5_SRGB_BLOCK],
        F::Astc6x6Unorm => &[V::ASTC_6X6_UNORM_BLOCK],
        F::Astc6x6UnormSrgb => &[V::ASTC_6X6_SRGB_BLOCK],
        F::Astc8x5Unorm => &[V::ASTC_8X5_UNORM_BLOCK],
        F::Astc8x5UnormSrgb => &[V::ASTC_8X5_SRGB_BLOCK],
        F::Astc8x6Unorm => &[V::ASTC_8X6_UNORM_BLOCK],
        F::Astc8x6UnormSrgb => &[V::ASTC_8X6_SRGB_BLOCK],
        F::Astc8x8Unorm => &[V::ASTC_8X8_UNORM_BLOCK],
        F::Astc8x8UnormSrgb => &[V::ASTC_8X8_SRGB_BLOCK],
        F::Astc10x5Unorm => &[V::ASTC_10X5_UNORM_BLOCK],
        F::Astc10x5UnormSrgb => &[V::ASTC_10X5_SRGB_BLOCK],
        F::Astc10x6Unorm => &[V::ASTC_10X6_UNORM_BLOCK],
        F::Astc10x6UnormSrgb => &[V::ASTC_10X6_SRGB_BLOCK],
        F::Astc10x8Unorm => &[V::ASTC_10X8_UNORM_BLOCK],
        F::Astc10x8UnormSrgb => &[V::ASTC_10X8_SRGB_BLOCK],
        F::Astc10x10Unorm => &[V::ASTC_10X10_UNORM_BLOCK],
        F::Astc10x10UnormSrgb => &[V::ASTC_10X10_SRGB_BLOCK],
        F::Astc12x10Unorm => &[V::ASTC_12X10_UNORM_BLOCK],
        F::Astc12x10UnormSrgb => &[V::ASTC_12X10_SRGB_BLOCK],
        F::Astc12x12Unorm => &[V::ASTC_12X12_UNORM_BLOCK],
        F::Astc12x12UnormSrgb => &[V::ASTC_12X12_SRGB_BLOCK],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_can_be_indexed_by_number_and_has_every_format() {
        for (index, &format) in Format::ALL.iter().enumerate() {
            assert_eq!(format.raw() as usize, index);
            assert_eq!(candidates(format).is_empty(), format == Format::None, "{format:?}");
        }
    }

    #[test]
    fn a_gpu_without_24_bit_depth_or_plain_stencil_gets_wider_formats() {
        use vk::Format as V;
        let support = |native| match native {
            V::D32_SFLOAT | V::D32_SFLOAT_S8_UINT => FormatSupport::SAMPLED | FormatSupport::RENDER_TARGET,
            V::X8_D24_UNORM_PACK32 => FormatSupport::SAMPLED,
            _ => FormatSupport::empty(),
        };
        let chosen = [Format::Depth24Plus, Format::Depth24PlusStencil8, Format::Stencil8]
            .map(|format| first_usable(format, support).map(|(native, _)| native));
        assert_eq!(chosen, [V::D32_SFLOAT, V::D32_SFLOAT_S8_UINT, V::D32_SFLOAT_S8_UINT].map(Some));
    }
}
