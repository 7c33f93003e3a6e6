//! The formats and colour spaces of surfaces.

use crate::failure::Result;
use rhi::ColorMode;
use wgpu::{SurfaceColorSpace as Space, SurfaceColorSpaces as Spaces, TextureFormat};

/// With the one that `Auto` means first for each format. `rhi` converts those that a display does not take.
const MODES: [(TextureFormat, Space, Spaces, ColorMode); 7] = [
    (TextureFormat::Rgba8UnormSrgb, Space::Srgb, Spaces::SRGB, ColorMode::Srgb),
    (TextureFormat::Rgba8Unorm, Space::Srgb, Spaces::SRGB, ColorMode::Srgb),
    (TextureFormat::Bgra8UnormSrgb, Space::Srgb, Spaces::SRGB, ColorMode::Srgb),
    (TextureFormat::Bgra8Unorm, Space::Srgb, Spaces::SRGB, ColorMode::Srgb),
    (TextureFormat::Rgba16Float, Space::ExtendedSrgbLinear, Spaces::EXTENDED_SRGB_LINEAR, ColorMode::ScRgb),
    (TextureFormat::Rgb10a2Unorm, Space::Srgb, Spaces::SRGB, ColorMode::Srgb10),
    (TextureFormat::Rgb10a2Unorm, Space::Bt2100Pq, Spaces::BT2100_PQ, ColorMode::Hdr10),
];

pub(super) fn formats() -> impl Iterator<Item = wgpu::SurfaceFormatCapabilities> {
    MODES.chunk_by(|one, other| one.0 == other.0).map(|modes| wgpu::SurfaceFormatCapabilities {
        format: modes[0].0,
        color_spaces: modes.iter().map(|mode| mode.2).collect(),
    })
}

pub(super) fn mode(format: TextureFormat, space: Space) -> Result<ColorMode> {
    let found = MODES.iter().find(|mode| mode.0 == format && [Space::Auto, mode.1].contains(&space));
    found
        .map(|mode| mode.3)
        .ok_or_else(|| invalid!("a surface cannot be {format:?} in {space:?}; see its capabilities"))
}

pub(super) fn hdr_info(display: &rhi::DisplayInfo) -> wgpu::DisplayHdrInfo {
    let &rhi::DisplayInfo { max_nits, max_full_frame_nits, min_nits, sdr_white_nits, .. } = display;
    let luminance = wgpu::DisplayLuminance { max_nits, max_full_frame_nits, min_nits, sdr_white_nits };
    let is_hdr = display.color_modes.iter().any(|&mode| matches!(mode, ColorMode::ScRgb | ColorMode::Hdr10));
    wgpu::DisplayHdrInfo {
        luminance: max_nits.or(sdr_white_nits).map(|_| luminance),
        coarse: Some(wgpu::DisplayCoarseRange { high_dynamic_range: Some(is_hdr), gamut: None }),
        ..Default::default()
    }
}
