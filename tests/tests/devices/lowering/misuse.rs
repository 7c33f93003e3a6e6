//! Mistakes, which every backend refuses alike.

use super::{open, yard::Yard};
use crate::setup::{self, BACKENDS, assert_silent};
use rhi::*;

type Mistake = (Rule, &'static str, fn(&Yard) -> Result<()>);

fn storage(yard: &Yard, bytes: u64) -> Result<Buffer> {
    yard.device.create_buffer(&BufferDesc::new(bytes, BufferUsage::STORAGE))
}

fn build(yard: &Yard, geometry: RayGeometry) -> Result<()> {
    yard.run(|list| list.build_structure(&yard.wall, &[geometry]))
}

fn draw(yard: &Yard, draw: impl FnOnce(&mut RenderPass)) -> Result<()> {
    yard.run(|list| yard.record(list, draw))
}

fn changed_shader(yard: &Yard, from: &str, to: &str) -> Result<()> {
    let shader = yard.device.create_shader(ShaderDesc::wgsl(include_str!("yard.wgsl").replace(from, to)))?;
    yard.device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Uint)).map(drop)
}

const MISTAKES: &[Mistake] = &[
    (Rule::Range, "slot 4", |y| y.device.clear_slot(&y.images, 4)),
    (Rule::Layout, "table \"images\"", |y| y.device.set_slot(&y.images, 0, &storage(y, 4)?)),
    (Rule::Layout, "Rgba8Uint", |y| y.device.set_slot(&y.images, 0, &y.target)),
    (Rule::Alignment, "offset 4", |y| y.device.set_slot(&y.words, 0, storage(y, 8)?.slice(4..))),
    (Rule::Limit, "not 0", |y| y.device.create_table(&TableDesc::textures(0)).map(drop)),
    (Rule::Limit, "not 4294967295", |y| y.device.create_table(&TableDesc::buffers(u32::MAX)).map(drop)),
    (Rule::Limit, "not 4294967295", |y| {
        y.device.create_acceleration_structure(&AccelerationDesc::boxes(u32::MAX)).map(drop)
    }),
    (Rule::Range, "is given 2", |y| build(y, RayGeometry::triangles(&storage(y, 72)?, 12))),
    (Rule::Alignment, "stride", |y| build(y, RayGeometry::triangles(&storage(y, 36)?, 8))),
    (Rule::Usage, "Triangles", |y| build(y, RayGeometry::boxes(&storage(y, 24)?, 24))),
    (Rule::Usage, "build_instances", |y| y.run(|list| list.build_structure(&y.scene, &[]))),
    (Rule::Usage, "build_structure", |y| y.run(|list| list.build_instances(&y.wall, &[], &[]))),
    (Rule::Usage, "cannot be one", |y| y.run(|list| list.build_instances(&y.scene, &[&y.scene], &[]))),
    (Rule::Range, "is given 5", |y| y.run(|list| list.build_instances(&y.scene, &[], &[RayInstance::new(0); 5]))),
    (Rule::Layout, "holds no instances", |y| {
        let layout = y.device.create_bind_group_layout(&[Binding::acceleration_structure(0)])?;
        y.device.create_bind_group(&BindGroupDesc::new(&layout).acceleration_structure(0, &y.wall)).map(drop)
    }),
    (Rule::Usage, "draw_mesh", |y| draw(y, |pass| pass.draw(0..3, 0..1))),
    (Rule::Limit, "65535", |y| draw(y, |pass| pass.draw_mesh([65536, 1, 1]))),
    (Rule::Limit, "4194304", |y| draw(y, |pass| pass.draw_mesh([4096, 4096, 1]))),
    (Rule::Limit, "128 invocations", |y| changed_shader(y, "@workgroup_size(1)", "@workgroup_size(129)")),
    (Rule::Interface, "2D textures", |y| {
        let text = "@group(0) @binding(0) var all: binding_array<texture_3d<f32>>;
            @compute @workgroup_size(1) fn main() { _ = textureDimensions(all[0]); }";
        y.device
            .create_compute_pipeline(&ComputePipelineDesc::new(&y.device.create_shader(ShaderDesc::wgsl(text))?))
            .map(drop)
    }),
];

#[test]
fn each_is_refused_and_the_device_goes_on() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let yard = Yard::new(&device, Contents::Preserve)?;
        for (rule, words, mistake) in MISTAKES {
            let error = mistake(&yard).expect_err(words);
            assert!(error.rule() == Some(*rule) && error.to_string().contains(words), "{words}, on {backend}: {error}");
        }
        assert_eq!(yard.frame()?, Yard::expected(0));
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn a_device_that_has_not_asked_has_none_of_them() -> Result<()> {
    let Some(device) = setup::open("vulkan") else { return Ok(()) };
    for (error, feature) in [
        (device.create_table(&TableDesc::textures(1)).unwrap_err(), "BINDLESS"),
        (device.create_acceleration_structure(&AccelerationDesc::boxes(1)).unwrap_err(), "RAY_QUERY"),
        (Yard::new(&device, Contents::Preserve).err().unwrap(), "MESH_SHADERS"),
    ] {
        assert!(error.rule() == Some(Rule::Feature) && error.to_string().contains(feature), "{error}");
    }
    Ok(())
}
