//! The program for wgpu, on the bridge.

#[allow(clippy::duplicate_mod, reason = "the bridge is on an older wgpu, whose types are others")]
#[path = "wgpu_api/mod.rs"]
mod program;

pub use program::Wgpu as Bridged;

use super::ours;
use crate::driver::Driver;
use anyhow::Result;
use rhi_wgpu_bridge::{
    Bridge,
    wgpu::{self as api, *},
};

pub fn open(driver: Driver) -> Result<(Device, Queue)> {
    let Bridge { device, queue, .. } = Bridge::new(&ours::open(driver.backend())?);
    Ok((device, queue))
}

fn texture(device: &Device, side: u32, format: TextureFormat, usage: TextureUsages) -> TextureView {
    let texture = device.create_texture(&TextureDescriptor {
        label: None,
        size: Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
