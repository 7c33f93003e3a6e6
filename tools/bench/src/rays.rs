//! Tracing and building, by the driver's ray queries and by the host's.

use crate::{clock::Clock, driver::Driver, job::Sampler, subject::ours};
use anyhow::{Result, ensure};
use rhi::*;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

const SIDE: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Figure {
    /// Wall nanoseconds for each ray of a camera
    CameraRay,
    /// Wall nanoseconds for each ray that goes its own way
    ScatteredRay,
    /// Wall nanoseconds until the GPU has built both levels
    Build,
    /// The part of that which `submit` takes
    SubmitBuild,
    Refit,
    /// Bytes of both levels
    Memory,
    /// The sum of the distances of scattered rays
    Distances,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Task {
    pub is_emulated: bool,
    pub triangles: u32,
    pub figure: Figure,
}

/// 64 bumpy rings that lie about in the cube from -1 to 1, and their indices.
fn rings(triangles: u32) -> (Vec<[f32; 3]>, Vec<u32>) {
    let across = (triangles as f32 / 64.0 / 8.0).sqrt().ceil() as u32;
    let (along, mut corners, mut indices) = (across * 4, Vec::new(), Vec::new());
    for ring in 0..64 {
        let (first, middle) = (corners.len() as u32, [1, 4, 16].map(|step| (ring / step % 4) as f32 * 0.5 - 0.75));
        for (u, v) in (0..along).flat_map(|u| (0..across).map(move |v| (u, v))) {
            let (around, tube) = (u as f32 / along as f32 * TAU, v as f32 / across as f32 * TAU);
            let radius = 0.07 + 0.01 * (around * 9.0).sin() * (tube * 5.0).cos();
            let (flat, tilt) = (0.22 + radius * tube.cos(), (ring as f32).sin_cos());
            let mut point = [flat * around.cos(), flat * around.sin(), radius * tube.sin()];
            (point[1], point[2]) = (point[1] * tilt.1 - point[2] * tilt.0, point[1] * tilt.0 + point[2] * tilt.1);
            point.rotate_left(ring as usize % 3);
            corners.push([0, 1, 2].map(|axis| point[axis] + middle[axis]));
            let quad = [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)];
            indices.extend(quad.map(|(right, down)| first + (u + right) % along * across + (v + down) % across));
        }
    }
    indices.truncate(triangles as usize * 3);
    (corners, indices)
}

impl Task {
    pub fn prepare(self, driver: Driver) -> Result<Sampler> {
        let device = ours::open_lowering(driver, Features::RAY_QUERY, self.is_emulated)?;
        let (corners, indices) = rings(self.triangles);
        let corners = device.create_buffer_with("corners", BufferUsage::STORAGE, &corners)?;
        let indices = device.create_buffer_with("indices", BufferUsage::STORAGE, &indices)?;
        let refits = self.figure == Figure::Refit;
        let part = device.create_acceleration_structure(&AccelerationDesc::triangles(self.triangles).refits(refits))?;
        let scene = device.create_acceleration_structure(&AccelerationDesc::instances(1))?;
        let shader = device.create_shader(include_wgsl!("programs/rays.wgsl"))?;
        let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
        let distances = device.create_buffer(&BufferDesc::new(u64::from(SIDE * SIDE) * 4, BufferUsage::STORAGE))?;
        let layout = pipeline.bind_group_layout(0)?;
        let group = device
            .create_bind_group(&BindGroupDesc::new(&layout).acceleration_structure(0, &scene).buffer(1, &distances))?;

        let measure = move |figure| -> Result<f64> {
            let mut list = device.record("rays");
            if matches!(figure, Figure::Build | Figure::SubmitBuild | Figure::Refit) {
                let build = if refits { CommandList::refit_structure } else { CommandList::build_structure };
                build(&mut list, &part, &[RayGeometry::triangles(&corners, 12).indices(&indices, IndexFormat::Uint32)]);
                list.build_instances(&scene, &[&part], &[RayInstance::new(0)]);
            } else {
                list.compute(|pass| {
                    pass.set_pipeline(&pipeline);
                    pass.set_bind_group(0, &group, &[]);
                    pass.set_immediates(&u32::from(figure != Figure::CameraRay));
                    pass.dispatch([SIDE / 8, SIDE / 8, 1]);
                });
            }
            let submitting = Clock::Wall.time(|| Ok(device.submit([list.finish()?])?))?;
            let time = submitting + Clock::Wall.time(|| Ok(device.wait_idle()?))?;
            Ok(match figure {
                Figure::CameraRay | Figure::ScatteredRay => time / f64::from(SIDE * SIDE),
                Figure::Build | Figure::Refit => time,
                Figure::SubmitBuild => submitting,
                Figure::Memory => (device.structure_bytes(&part) + device.structure_bytes(&scene)) as f64,
                Figure::Distances => {
                    let all = device.read_buffer(&distances)?.wait_as::<f32>()?;
                    ensure!(all.iter().filter(|&&t| t > 0.0).count() > all.len() / 4, "few rays hit anything");
                    all.into_iter().map(f64::from).sum()
                }
            })
        };
        measure(Figure::Build).and_then(|_| measure(self.figure))?;
        Ok(Box::new(move || measure(self.figure)))
    }
}
