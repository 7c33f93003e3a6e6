//! A bind group that is made again may be the live one, and only if nothing tells them apart.

use crate::setup::{desc, root};
use rhi::*;

struct Parts {
    device: Device,
    layout: BindGroupLayout,
    buffer: Buffer,
    texture: Texture,
}

impl Parts {
    fn new() -> Result<Self> {
        let device = root().open(&desc("null"))?;
        let bindings = [Binding::uniform(0).dynamic(), Binding::texture(1, TextureKind::D2, SampleType::Float)];
        Ok(Self {
            layout: device.create_bind_group_layout(&bindings)?,
            buffer: device.create_buffer(&BufferDesc::new(1024, BufferUsage::UNIFORM))?,
            texture: device.create_texture(&TextureDesc::d2([4, 4], Format::Rgba8Unorm))?,
            device,
        })
    }

    fn start(&self) -> BindGroupDesc<'_> {
        BindGroupDesc::new(&self.layout)
    }

    fn usual(&self) -> BindGroupDesc<'_> {
        self.start().buffer(0, self.buffer.slice(..256)).texture(1, &self.texture)
    }
}

#[test]
fn only_a_group_that_is_just_the_same_is_shared() -> Result<()> {
    let parts @ Parts { device, buffer, texture, .. } = &Parts::new()?;
    let other = device.create_texture(&TextureDesc::d2([4, 4], Format::Rgba8Unorm))?;
    let for_vertices = parts.layout.bindings().into_iter().map(|binding| binding.stages(Stages::VERTEX));
    let for_vertices = device.create_bind_group_layout(&Vec::from_iter(for_vertices))?;
    let mut all = Vec::new();
    for desc in [
        parts.usual(),
        parts.usual().label("named"),
        parts.start().buffer(0, buffer.slice(..512)).texture(1, texture),
        parts.start().buffer(0, buffer.slice(256..512)).texture(1, texture),
        parts.start().buffer(0, buffer.slice(..256)).texture(1, &other),
        parts.start().transient(0, 256).texture(1, texture),
        parts.start().transient(0, 512).texture(1, texture),
        BindGroupDesc::new(&for_vertices).buffer(0, buffer.slice(..256)).texture(1, texture),
    ] {
        let group = device.create_bind_group(&desc)?;
        assert!(group == device.create_bind_group(&desc)? && !all.contains(&group), "{desc:?}");
        all.push(group);
    }
    Ok(())
}

#[test]
fn a_live_group_excuses_no_mistake() -> Result<()> {
    let (parts, foreign) = (Parts::new()?, Parts::new()?);
    let _live = parts.device.create_bind_group(&parts.usual())?;
    let misnumbered = parts.start().buffer(0, parts.buffer.slice(..256)).texture(2, &parts.texture);
    assert_eq!(parts.device.create_bind_group(&misnumbered).unwrap_err().rule(), Some(Rule::Layout));
    assert_eq!(foreign.device.create_bind_group(&parts.usual()).unwrap_err().rule(), Some(Rule::ForeignObject));
    Ok(())
}

#[test]
fn a_dropped_group_keeps_nothing_alive() -> Result<()> {
    let parts = Parts::new()?;
    drop(parts.device.create_bind_group(&parts.usual())?);
    let before = parts.device.memory_statistics();
    drop(parts.texture);
    parts.device.wait_idle()?;
    assert_eq!(parts.device.memory_statistics().texture_bytes, before.texture_bytes - 4 * 4 * 4);
    Ok(())
}

#[test]
fn a_log_has_every_group_that_is_asked_for() -> Result<()> {
    let parts = Parts::new()?;
    let live = parts.device.create_bind_group(&parts.usual())?;
    parts.device.log_calls(std::io::sink());
    assert_ne!(parts.device.create_bind_group(&parts.usual())?, live);
    Ok(())
}
