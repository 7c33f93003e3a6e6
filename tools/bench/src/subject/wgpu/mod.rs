//! wgpu, with all its optional checks and labels off.

#[path = "../wgpu_api/mod.rs"]
mod program;
mod table;

pub use program::Wgpu;
pub use table::table_frames;

use crate::driver::Driver;
use anyhow::Result;
use pollster::block_on;
use wgpu::{self as api, *};

pub fn open(driver: Driver) -> Result<(Device, Queue)> {
    open_with(driver, Features::empty())
}

/// On native targets wgpu's futures are complete from the start.
fn open_with(driver: Driver, features: Features) -> Result<(Device, Queue)> {
    let instance = Instance::new(InstanceDescriptor {
        backends: Backends::from_comma_list(driver.backend()),
        flags: InstanceFlags::DISCARD_HAL_LABELS,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let best = RequestAdapterOptions { power_preference: PowerPreference::HighPerformance, ..Default::default() };
    let adapter = block_on(instance.request_adapter(&best))?;
    Ok(block_on(adapter.request_device(&DeviceDescriptor {
        required_features: Features::IMMEDIATES | features,
        required_limits: adapter.limits(),
        memory_hints: MemoryHints::Performance,
        ..Default::default()
    }))?)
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
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
