//! The scene through rhi.

use super::{BLOCK_BYTES, MATERIALS, SHADER, SIDE, Workload, blocks, places};
use anyhow::Result;
use rhi::*;
use std::time::Duration;
use web_time::Instant;

pub struct Scene {
    device: Device,
    pipeline: RenderPipeline,
    groups: Vec<BindGroup>,
    vertices: [Buffer; 2],
    target: Texture,
}

impl Scene {
    pub async fn new() -> Result<Self> {
        let root = Root::new();
        rhi_bundle::link(&root)?;
        let device = root.open_async(&DeviceDesc::new()).await?;
        let desc = RenderPipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER))?)
            .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x2)]))
            .topology(Topology::Points)
            .dynamic_offset(0, 0);
        let pipeline = device.create_render_pipeline(&desc.color(Format::Rgba8Unorm))?;
        let (layout, blocks) =
            (pipeline.bind_group_layout(0)?, device.create_buffer_with("", BufferUsage::UNIFORM, &blocks())?);
        let starts = (0..MATERIALS).map(|material| u64::from(material * BLOCK_BYTES));
        let groups = starts
            .map(|at| device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, blocks.slice(at..at + 16))));
        let groups = groups.collect::<rhi::Result<_>>()?;
        let vertices = || device.create_buffer_with("", BufferUsage::VERTEX, &places());
        let (vertices, target) =
            ([vertices()?, vertices()?], device.create_texture(&TextureDesc::target([SIDE; 2], Format::Rgba8Unorm))?);
        Ok(Self { device, pipeline, groups, vertices, target })
    }

    /// The time of recording and submitting, and the picture.
    pub async fn frame(&self, workload: Workload, draws: u32) -> Result<(Duration, Vec<u8>)> {
        let (start, mut list) = (Instant::now(), self.device.record(""));
        list.render(&[Target::clear(&self.target, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.groups[0], &[0]);
            pass.set_vertex_buffer(0, &self.vertices[0]);
            for draw in 0..draws {
                let (material, point) = (draw % MATERIALS, draw % (SIDE * SIDE));
                match workload {
                    Workload::Nothing => {}
                    Workload::Offset => pass.set_bind_group(0, &self.groups[0], &[material * BLOCK_BYTES]),
                    _ => pass.set_bind_group(0, &self.groups[material as usize], &[0]),
                }
                if workload == Workload::GroupAndVertices {
                    pass.set_vertex_buffer(0, &self.vertices[draw as usize % 2]);
                }
                pass.draw(point..point + 1, 0..1);
            }
        });
        self.device.submit([list.finish()?])?;
        Ok((start.elapsed(), self.device.read_texture(&self.target)?.await?))
    }
}
