//! Particles that live on the GPU: the beacon's spiral, fireflies, the ball's trail and the burst of a crystal.

use super::scene::{View, pipeline_for};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use rhi::*;

pub const COUNT: u32 = 12_288;
/// A position, an age, a velocity and a lifetime.
const SPARK_BYTES: u64 = 32;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Sources {
    /// The place, then the speed.
    pub ball: Vec4,
    /// The place, then 1 in the frame in which a crystal is gathered.
    pub burst: Vec4,
    pub beacon: Vec3,
    pub delta: f32,
}

pub struct Sparks {
    sparks: Buffer,
    shader: Shader,
    simulate: ComputePipeline,
    group: BindGroup,
    steps: u32,
}

impl Sparks {
    pub fn new(device: &Device, beacon: Vec3) -> Result<Self> {
        let desc = BufferDesc::new(u64::from(COUNT) * SPARK_BYTES, BufferUsage::STORAGE | BufferUsage::VERTEX);
        let sparks = device.create_buffer(&desc.label("sparks"))?;
        let shader = device.create_shader(shaders::showcase_sparks())?;
        let simulate = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
        let group =
            device.create_bind_group(&BindGroupDesc::new(&simulate.bind_group_layout(0)?).buffer(0, &sparks))?;

        // A new buffer is zeroes, which are sparks about to be born. Let them spread before the first frame.
        let mut this = Self { sparks, shader, simulate, group, steps: 0 };
        let mut list = device.record("first sparks");
        (0..80).for_each(|_| this.step(&mut list, Sources { beacon, delta: 0.125, ..Sources::default() }));
        device.submit([list.finish()?]).map(|()| this)
    }

    pub fn step(&mut self, list: &mut CommandList, sources: Sources) {
        #[repr(C)]
        #[derive(Clone, Copy, Pod, Zeroable)]
        struct Step(Sources, [u32; 4]);

        self.steps = self.steps.wrapping_add(1);
        list.compute(|pass| {
            pass.set_pipeline(&self.simulate);
            pass.set_bind_group(0, &self.group, &[]);
            pass.set_immediates(&Step(sources, [self.steps, 0, 0, 0]));
            pass.dispatch([COUNT / self.simulate.workgroup_size()[0], 1, 1]);
        });
    }

    pub fn pipeline(&self, device: &Device, samples: u32) -> Result<RenderPipeline> {
        let spark = VertexLayout::packed(&[(0, VertexFormat::Float32x4), (1, VertexFormat::Float32x4)]).per_instance();
        let desc = pipeline_for(&self.shader, samples, Some(Blend::ADD)).label("sparks");
        device.create_render_pipeline(&desc.vertices(spark).topology(Topology::TriangleStrip))
    }

    pub fn draw(&self, pass: &mut RenderPass, pipeline: &RenderPipeline, view: &View, density: f32) {
        pass.set_pipeline(pipeline);
        pass.set_immediates(view);
        pass.set_vertex_buffer(0, &self.sparks);
        pass.draw(0..4, 0..(COUNT as f32 * density) as u32);
    }
}
