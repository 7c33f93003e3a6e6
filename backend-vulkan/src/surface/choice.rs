//! Choosing a swapchain's settings from what a window offers.

use ash::vk;
use rhi_abi::{ColorMode, Vsync};

/// What the host's frames ask of a swapchain.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wish {
    pub size: vk::Extent2D,
    pub srgb: bool,
    pub color_mode: ColorMode,
    pub vsync: Vsync,
    pub frames_in_flight: u32,
}

/// `None` while the window is minimised.
pub(super) fn extent(offered: &vk::SurfaceCapabilitiesKHR, frame: vk::Extent2D) -> Option<vk::Extent2D> {
    // The largest width means that the window takes the swapchain's size.
    let wanted = if offered.current_extent.width == u32::MAX { frame } else { offered.current_extent };
    let (least, most) = (offered.min_image_extent, offered.max_image_extent);
    let width = wanted.width.max(least.width).min(most.width);
    let height = wanted.height.max(least.height).min(most.height);
    (![wanted.width, wanted.height, width, height].contains(&0)).then_some(vk::Extent2D { width, height })
}

/// In a queue, one image is shown and one is for each frame in flight; any more would only let frames grow old.
/// Otherwise there is one more than the least, so that acquiring need not wait for the driver.
pub(super) fn image_count(
    offered: &vk::SurfaceCapabilitiesKHR,
    mode: vk::PresentModeKHR,
    frames_in_flight: u32,
) -> u32 {
    let least = offered.min_image_count;
    let wanted = if mode == vk::PresentModeKHR::FIFO { least.max(frames_in_flight + 1) } else { least + 1 };
    if offered.max_image_count == 0 { wanted } else { wanted.min(offered.max_image_count) }
}

/// A blit keeps the bytes only between formats that agree on sRGB. Vulkan offers both twins of a format, or neither.
pub(super) fn format(offered: &[vk::SurfaceFormatKHR], mode: ColorMode, srgb: bool) -> Option<vk::SurfaceFormatKHR> {
    use vk::{ColorSpaceKHR as C, Format as F};
    let ten_bits = [F::A2B10G10R10_UNORM_PACK32, F::A2R10G10B10_UNORM_PACK32];
    let (formats, space) = match mode {
        ColorMode::Srgb if srgb => ([F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB], C::SRGB_NONLINEAR),
        ColorMode::Srgb => ([F::R8G8B8A8_UNORM, F::B8G8R8A8_UNORM], C::SRGB_NONLINEAR),
        ColorMode::Srgb10 => (ten_bits, C::SRGB_NONLINEAR),
        ColorMode::ScRgb => ([F::R16G16B16A16_SFLOAT; 2], C::EXTENDED_SRGB_LINEAR_EXT),
        ColorMode::Hdr10 => (ten_bits, C::HDR10_ST2084_EXT),
        _ => return None,
    };
    offered.iter().find(|offer| offer.color_space == space && formats.contains(&offer.format)).copied()
}

pub(super) fn present_mode(offered: &[vk::PresentModeKHR], vsync: Vsync) -> vk::PresentModeKHR {
    let wanted: &[_] = match vsync {
        Vsync::Off => &[vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX],
        Vsync::Latest => &[vk::PresentModeKHR::MAILBOX],
        _ => &[],
    };
    wanted.iter().copied().find(|mode| offered.contains(mode)).unwrap_or(vk::PresentModeKHR::FIFO)
}

pub(super) fn composite_alpha(offered: &vk::SurfaceCapabilitiesKHR) -> vk::CompositeAlphaFlagsKHR {
    use vk::CompositeAlphaFlagsKHR as A;
    let is_offered = |&mode: &A| offered.supported_composite_alpha.contains(mode);
    [A::OPAQUE, A::INHERIT, A::PRE_MULTIPLIED].into_iter().find(is_offered).unwrap_or(A::POST_MULTIPLIED)
}

/// Frames are drawn upright, so a rotated display is left to the compositor where it can do that.
pub(super) fn transform(offered: &vk::SurfaceCapabilitiesKHR) -> vk::SurfaceTransformFlagsKHR {
    let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
    if offered.supported_transforms.contains(upright) { upright } else { offered.current_transform }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_sets_the_extent_unless_it_leaves_that_to_the_frame() {
        let square = |side| vk::Extent2D { width: side, height: side };
        let chosen = |current, least, most| {
            let offered = vk::SurfaceCapabilitiesKHR::default()
                .current_extent(square(current))
                .min_image_extent(square(least))
                .max_image_extent(square(most));
            extent(&offered, square(300))
        };
        assert_eq!(chosen(200, 200, 200), Some(square(200)));
        assert_eq!(chosen(u32::MAX, 1, 4096), Some(square(300)));
        assert_eq!(chosen(u32::MAX, 1, 256), Some(square(256)));
        assert_eq!(chosen(0, 0, 0), None);
        assert_eq!(chosen(0, 1, 4096), None);
    }

    #[test]
    fn a_missing_vsync_mode_falls_back_to_the_one_above() {
        use vk::PresentModeKHR as M;
        assert_eq!(present_mode(&[M::FIFO, M::MAILBOX, M::IMMEDIATE], Vsync::Off), M::IMMEDIATE);
        assert_eq!(present_mode(&[M::FIFO, M::MAILBOX], Vsync::Off), M::MAILBOX);
        assert_eq!(present_mode(&[M::FIFO, M::IMMEDIATE], Vsync::Latest), M::FIFO);
        assert_eq!(present_mode(&[M::FIFO, M::MAILBOX], Vsync::On), M::FIFO);
    }
}
