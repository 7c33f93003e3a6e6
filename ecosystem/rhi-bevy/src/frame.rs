//! Telling captures and logs where a frame ends.

use crate::Rhi;
use bevy::{
    camera::NormalizedRenderTarget,
    prelude::*,
    render::{camera::ExtractedCamera, render_asset::RenderAssets, texture::GpuImage, view::ExtractedWindow},
};

/// With a window, its present does that. Without one, the picture is the image that is drawn last.
pub(crate) fn end_without_window(
    rhi: Res<Rhi>,
    windows: Query<(), With<ExtractedWindow>>,
    cameras: Query<&ExtractedCamera>,
    images: Res<RenderAssets<GpuImage>>,
) {
    let drawn = cameras.iter().filter(|_| windows.is_empty()).filter_map(|camera| match &camera.target {
        Some(NormalizedRenderTarget::Image(target)) => Some((camera.order, images.get(&target.handle)?)),
        _ => None,
    });
    let last =
        drawn.max_by_key(|(order, _)| *order).and_then(|(_, image)| rhi_wgpu_bridge::rhi_texture(&image.texture));
    if let Some(Err(error)) = last.map(|picture| rhi.end_frame(&picture)) {
        warn!("{error}");
    }
}
