//! Ray queries, and the building of acceleration structures.

mod building;
mod model;
mod queries;

use crate::cases::prelude::*;
use model::{Hit, Part, Ray, Scene};

const TRACE: &str = include_str!("trace.wgsl");

pub fn add(cases: &mut Cases) {
    queries::add(cases);
    building::add(cases);
}

impl Part {
    fn desc(&self) -> AccelerationDesc {
        let count = self.geometries.iter().map(|(corners, _)| corners.len() / self.corners_of_each()).sum::<usize>();
        (if self.is_boxes { AccelerationDesc::boxes } else { AccelerationDesc::triangles })(count as u32)
    }

    /// Its buffers are overwritten and dropped before anything is traced.
    fn build(&self, gpu: &Gpu, structure: &AccelerationStructure, is_refit: bool) -> Outcome {
        let buffers = self.geometries.iter().map(|(corners, _)| gpu.buffer(BufferUsage::STORAGE, corners));
        let buffers = buffers.collect::<Outcome<Vec<_>>>()?;
        let geometries = buffers.iter().zip(&self.geometries).map(|(buffer, (_, opaque))| {
            if self.is_boxes { RayGeometry::boxes(buffer, 24) } else { RayGeometry::triangles(buffer, 12) }
                .opaque(*opaque)
        });
        let build = if is_refit { CommandList::refit_structure } else { CommandList::build_structure };
        gpu.run(|list| {
            build(list, structure, &geometries.collect::<Vec<_>>());
            buffers.iter().for_each(|buffer| list.clear_buffer(buffer));
        })
    }

    fn create(&self, gpu: &Gpu, desc: &AccelerationDesc) -> Outcome<AccelerationStructure> {
        let structure = gpu.create_acceleration_structure(desc)?;
        self.build(gpu, &structure, false).map(|()| structure)
    }
}

impl Scene {
    fn create_parts(&self, gpu: &Gpu) -> Outcome<Vec<AccelerationStructure>> {
        self.parts.iter().map(|part| part.create(gpu, &part.desc())).collect()
    }

    fn create_over(&self, gpu: &Gpu, parts: &[AccelerationStructure]) -> Outcome<AccelerationStructure> {
        let top = gpu.create_acceleration_structure(&AccelerationDesc::instances(self.instances.len() as u32))?;
        gpu.run(|list| list.build_instances(&top, &Vec::from_iter(parts), &self.instances)).map(|()| top)
    }

    fn create(&self, gpu: &Gpu) -> Outcome<AccelerationStructure> {
        self.create_over(gpu, &self.create_parts(gpu)?)
    }

    /// Fails unless the structure is this scene to these rays.
    fn check(&self, gpu: &Gpu, structure: &AccelerationStructure, rays: &[Ray]) -> Outcome {
        self.compare(rays, &trace(gpu, structure, rays)?)
    }

    fn compare(&self, rays: &[Ray], hits: &[Hit]) -> Outcome {
        let (mut ties, mut met) = (0, 0);
        for (ray, hit) in rays.iter().zip(hits) {
            let Some(expected) = self.trace(ray) else {
                ties += 1;
                continue;
            };
            met += expected.names[0].min(1);
            same(format_args!("what {ray:?} hits"), &hit.names, &expected.names)?;
            close(format_args!("where {ray:?} hits"), &hit.numbers, &expected.numbers, 2e-3)?;
        }
        holds(ties <= rays.len() / 20 && met >= 10, format_args!("the case is weak: {ties} ties, and {met} hits"))
    }
}

/// The buffers of one run of `trace.wgsl`.
struct Tracing {
    pipeline: ComputePipeline,
    group: BindGroup,
    hits: Buffer,
}

impl Tracing {
    fn new(gpu: &Gpu, structure: &AccelerationStructure, rays: &[Ray]) -> Outcome<Self> {
        let (pipeline, hits) = (gpu.shared_kernel(TRACE)?, gpu.output(rays.len() * size_of::<Hit>() / 4)?);
        let rays = gpu.buffer(BufferUsage::STORAGE, rays)?;
        Ok(Self { group: gpu.group(&pipeline.bind_group_layout(0)?, &[structure, &rays, &hits])?, pipeline, hits })
    }

    fn record(&self, list: &mut CommandList) {
        list.compute(|pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch([(self.hits.size() as usize / size_of::<Hit>()).div_ceil(64) as u32, 1, 1]);
        });
    }

    fn run(&self, gpu: &Gpu) -> Outcome<Vec<Hit>> {
        gpu.run(|list| self.record(list))?;
        gpu.read(&self.hits)
    }
}

fn trace(gpu: &Gpu, structure: &AccelerationStructure, rays: &[Ray]) -> Outcome<Vec<Hit>> {
    Tracing::new(gpu, structure, rays)?.run(gpu)
}

fn all_miss(what: &str, hits: &[Hit]) -> Outcome {
    same(what, &Vec::from_iter(hits.iter().map(|hit| hit.names[0])), &vec![0; hits.len()])
}
