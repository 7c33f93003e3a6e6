//! A frame that changes one slot of a full table of textures, and reads it.

use crate::{
    clock::Clock,
    driver::Driver,
    job::{Sampler, repeated},
    subject::ours,
};
use anyhow::{Result, ensure};
use rhi::*;
use serde::{Deserialize, Serialize};

pub const SHADER: &str = "enable wgpu_binding_array;
    var<immediate> slot: u32;
    @group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
    @group(0) @binding(1) var<storage, read_write> red: f32;
    @compute @workgroup_size(1) fn main() { red = textureLoad(images[slot], vec2(0), 0).x; }";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Way {
    Native,
    Emulated,
    /// The program makes a new group, since wgpu cannot change one
    Wgpu,
}

/// Gives the CPU nanoseconds of the calling thread for one frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Task {
    pub way: Way,
    pub slots: u32,
    /// Otherwise the frame only binds the table.
    pub changes: bool,
}

impl Task {
    pub fn prepare(self, driver: Driver) -> Result<Sampler> {
        if self.way == Way::Wgpu {
            #[cfg(feature = "peers")]
            return repeated(Clock::CallingThread, 5, 1, crate::subject::wgpu::table_frames(driver, self)?);
            #[cfg(not(feature = "peers"))]
            anyhow::bail!("wgpu needs the feature `peers`");
        }
        let device = ours::open_lowering(driver, Features::BINDLESS, self.way == Way::Emulated)?;
        let table = device.create_table(&TableDesc::textures(self.slots))?;
        let texture = |_| device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8Unorm));
        let textures = (0..self.slots + 64).map(texture).collect::<rhi::Result<Vec<_>>>()?;
        (0..self.slots).try_for_each(|slot| device.set_slot(&table, slot, &textures[slot as usize]))?;
        let pipeline = device
            .create_compute_pipeline(&ComputePipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER))?))?;
        let (red, layout) =
            (device.create_buffer_with("red", BufferUsage::STORAGE, &[1f32])?, pipeline.bind_group_layout(0)?);
        let group = device.create_bind_group(&BindGroupDesc::new(&layout).table(0, &table).buffer(1, &red))?;

        let (checked, mut spare) = (device.clone(), (self.slots as usize..textures.len()).cycle());
        let mut frame = move || -> Result<()> {
            if let Some(next) = spare.next().filter(|_| self.changes) {
                device.set_slot(&table, self.slots - 1, &textures[next])?;
            }
            let mut list = device.record("frame");
            list.compute(|pass| {
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.set_immediates(&(self.slots - 1));
                pass.dispatch([1; 3]);
            });
            device.submit([list.finish()?])?;
            Ok(device.wait_idle()?)
        };
        frame()?;
        ensure!(checked.read_buffer(&red)?.wait_as::<f32>()? == [0.0], "the frame did not run");
        repeated(Clock::CallingThread, 200, 1, frame)
    }
}
