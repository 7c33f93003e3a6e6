//! What only some adapters can do with a format.

use crate::setup::{assert_silent, desc, open, root};
use rhi::*;

#[test]
fn wgpu_stores_into_bgra() -> Result<()> {
    let Some(_) = open("wgpu") else { return Ok(()) };
    let device = root().open(&desc("wgpu").features(Features::ADAPTER_FORMATS))?;
    let wgsl = "@group(0) @binding(0) var image: texture_storage_2d<bgra8unorm, write>;
        @compute @workgroup_size(1) fn main() { textureStore(image, vec2u(), vec4f(1, 0.2, 0, 0.6)); }";
    let pipeline =
        device.create_compute_pipeline(&ComputePipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(wgsl))?))?;
    let image = device.create_texture(&TextureDesc::d2([1, 1], Format::Bgra8Unorm).usage(TextureUsage::STORAGE))?;
    let group = device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).texture(0, &image))?;
    let mut list = device.record("store");
    list.compute(|pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch([1; 3]);
    });
    device.submit([list.finish()?])?;
    assert_eq!(device.read_texture(&image)?.wait()?, [0, 51, 255, 153]);
    assert_silent(&device);
    Ok(())
}
