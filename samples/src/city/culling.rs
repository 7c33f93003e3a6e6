//! The objects, and the lists of draws that a compute shader makes of them.

use super::plan::{self, DISTRICTS, IN_A_DISTRICT, OBJECTS, Object};
use crate::common::{Mesh, Shape};
use glam::{Mat4, Vec4};
use rhi::*;

const DRAW_BYTES: u64 = 20;

#[derive(Clone, Copy)]
pub enum Draws {
    District(u32),
    /// What is seen of the districts that are not resident.
    Distant,
    Shadows,
}

pub struct Culling {
    cube: Mesh,
    objects: Buffer,
    /// A word for each district.
    pub is_resident: Buffer,
    draws: Buffer,
    counts: Buffer,
    pipeline: ComputePipeline,
    group: BindGroup,
}

impl Culling {
    pub fn new(device: &Device) -> Result<Self> {
        let buffer = |label, size, usage| BufferDesc::new(size, BufferUsage::STORAGE | usage).label(label);
        let objects = buffer("objects", u64::from(OBJECTS) * size_of::<Object>() as u64, BufferUsage::VERTEX);
        let objects = device.create_buffer(&objects)?;
        device.write_buffer(&objects, 0, &(0..OBJECTS).map(plan::object).collect::<Vec<_>>()[..])?;
        let is_resident = device.create_buffer(&buffer("resident", u64::from(DISTRICTS) * 4, BufferUsage::empty()))?;
        // Each frame writes these anew, so a switch need not move them.
        let scratch = |label, size| {
            device.create_buffer(&buffer(label, size, BufferUsage::INDIRECT).contents(Contents::Transient))
        };
        let draws = scratch("draws", 3 * u64::from(OBJECTS) * DRAW_BYTES)?;
        let counts = scratch("counts", u64::from(DISTRICTS + 2) * 4)?;

        let cube = Shape::cube().upload(device)?;
        let desc = ComputePipelineDesc::new(&device.create_shader(shaders::city_cull())?)
            .constant("districts", DISTRICTS)
            .constant("in_a_district", IN_A_DISTRICT)
            .constant("cube_indices", cube.index_count);
        let pipeline = device.create_compute_pipeline(&desc)?;
        let layout = pipeline.bind_group_layout(0)?;
        let desc = BindGroupDesc::new(&layout).buffer(0, &objects).buffer(1, &is_resident);
        let group = device.create_bind_group(&desc.buffer(2, &draws).buffer(3, &counts))?;
        Ok(Self { cube, objects, is_resident, draws, counts, pipeline, group })
    }

    /// How each draw's first instance finds its object.
    pub fn instances() -> VertexLayout {
        VertexLayout::packed(&[(3, VertexFormat::Float32x4), (4, VertexFormat::Float32x4)]).per_instance()
    }

    /// `shadowed` is the middle and the radius of what casts shadows.
    pub fn cull(&self, list: &mut CommandList, camera: Mat4, shadowed: Vec4) {
        list.clear_buffer(&self.counts);
        list.compute(|pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.set_immediates(&[camera.x_axis, camera.y_axis, camera.z_axis, camera.w_axis, shadowed]);
            pass.dispatch([OBJECTS.div_ceil(64), 1, 1]);
        });
    }

    pub fn draw(&self, pass: &mut RenderPass, draws: Draws) {
        let (list, first, most) = match draws {
            Draws::District(district) => (district, district * IN_A_DISTRICT, IN_A_DISTRICT),
            Draws::Distant => (DISTRICTS, OBJECTS, OBJECTS),
            Draws::Shadows => (DISTRICTS + 1, 2 * OBJECTS, OBJECTS),
        };
        self.cube.bind(pass);
        pass.set_vertex_buffer(1, &self.objects);
        let arguments = Indirect::new(&self.draws, u64::from(first) * DRAW_BYTES);
        pass.draw_indexed_indirect(arguments.draws(most).count(&self.counts, u64::from(list) * 4));
    }
}
