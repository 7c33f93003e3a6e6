//! What a structure holds after each way of building it.

use super::{Tracing, all_miss, model::*, trace};
use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    for count in [1, 2, 3, 500, 5000] {
        cases.add(format!("triangles/{count}"), move |gpu| plain(gpu, &Scene::of(Part::of(soup(count, 5)))));
    }
    cases.add("triangles/around-one-point", around_one_point);
    cases.add("instances/700", |gpu| plain(gpu, &Scene::mixed(700)));
    cases.add("instances/in-a-buffer", instances_in_a_buffer);
    cases.add("indices/16", |gpu| indexed(gpu, IndexFormat::Uint16));
    cases.add("indices/32", |gpu| indexed(gpu, IndexFormat::Uint32));
    cases.add("left-out", left_out);
    cases.add("empty", empty);
    cases.add("rebuild", |gpu| changing(gpu, false));
    cases.add("refit", |gpu| changing(gpu, true));
    cases.add("in-order", in_order);
    cases.add("compact", compact);
}

fn plain(gpu: &Gpu, scene: &Scene) -> Outcome {
    scene.check(gpu, &scene.create(gpu)?, &Ray::scattered(400))
}

/// Their boxes all have one middle, so no place tells them apart.
fn around_one_point(gpu: &Gpu) -> Outcome {
    let corners = soup(600, 6)
        .chunks(3)
        .flat_map(|random| {
            let [x, y, z] = random[0];
            [[x, y, z], [-x, -y, z * 0.9], [x * 0.3, -y * 0.6, -z]]
        })
        .collect();
    plain(gpu, &Scene::of(Part::of(corners)))
}

/// A shader writes them in the same list.
fn instances_in_a_buffer(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage> given: array<u32>;
        @group(0) @binding(1) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x + 3] = given[id.x]; }";
    let (scene, copy, written) = (Scene::mixed(24), gpu.kernel(wgsl)?, gpu.output(24 * 16 + 3)?);
    let given = gpu.buffer(BufferUsage::STORAGE, &scene.instances)?;
    let group = gpu.group(&copy.bind_group_layout(0)?, &[&given, &written])?;
    let (parts, top) = (scene.create_parts(gpu)?, gpu.create_acceleration_structure(&AccelerationDesc::instances(99))?);
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&copy);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([24, 1, 1]);
        });
        list.build_instances(&top, &Vec::from_iter(&parts), written.slice(12..));
        list.clear_buffer(&written);
    })?;
    drop(parts);
    scene.check(gpu, &top, &Ray::scattered(400))
}

/// Each input starts past the start of its buffer, and one index lies past the vertices.
fn indexed(gpu: &Gpu, format: IndexFormat) -> Outcome {
    let corners = soup(40, 7);
    let mut indices: Vec<_> = (0..120).rev().collect();
    indices[4] = 120;
    let vertices: Vec<_> = [[9.0; 3]].iter().chain(&corners).map(|&[x, y, z]| [x, y, z, f32::NAN, 9.0]).collect();
    let rows = [9f32, 0.0, 0.5, 0.0, 0.25, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0, 0.0, -0.125];
    let moved =
        |&index: &u32| corners.get(index as usize).map_or([f32::NAN; 3], |[x, y, z]| [y * 0.5 + 0.25, -z, x - 0.125]);
    let scene = Scene::of(Part::of(indices.iter().map(moved).collect()));

    let (vertices, rows) = (gpu.buffer(BufferUsage::STORAGE, &vertices)?, gpu.buffer(BufferUsage::STORAGE, &rows)?);
    let indices = gpu.buffer(BufferUsage::STORAGE, &index_bytes(&[&[7], &indices[..], &[7]].concat(), format))?;
    let (each, part) =
        (u64::from(format.bytes()), gpu.create_acceleration_structure(&AccelerationDesc::triangles(50))?);
    let geometry = RayGeometry::triangles(vertices.slice(20..), 20).indices(indices.slice(each..each * 121), format);
    gpu.run(|list| list.build_structure(&part, &[geometry.transform(&rows, 4)]))?;
    scene.check(gpu, &scene.create_over(gpu, &[part])?, &Ray::scattered(400))
}

fn left_out(gpu: &Gpu) -> Outcome {
    let mut scene = Scene::mixed(24);
    let (triangles, boxes) = (0, 1);
    for (part, corner, value) in [(triangles, 1, f32::NAN), (triangles, 9, f32::INFINITY), (boxes, 27, f32::NAN)] {
        scene.parts[part].geometries[0].0[corner][1] = value;
    }
    scene.parts.push(Part::default());
    (scene.instances[0].structure, scene.instances[1].structure) = (4, 5);
    scene.instances[4].mask = 0x100;
    scene.instances[2].transform[1] = [0.0; 4];
    scene.instances[3].transform[2][3] = f32::NAN;
    plain(gpu, &scene)
}

fn empty(gpu: &Gpu) -> Outcome {
    let (scene, rays) = (Scene::mixed(24), Ray::scattered(100));
    let never_built = gpu.create_acceleration_structure(&AccelerationDesc::instances(4))?;
    all_miss("one that was never built", &trace(gpu, &never_built, &rays)?)?;
    let (parts, top) = (scene.create_parts(gpu)?, scene.create(gpu)?);
    scene.check(gpu, &top, &rays)?;
    gpu.run(|list| list.build_instances(&top, &[&parts[0]], &[]))?;
    all_miss("one of no instances", &trace(gpu, &top, &rays)?)?;
    let part = gpu.create_acceleration_structure(&AccelerationDesc::triangles(4))?;
    gpu.run(|list| list.build_instances(&top, &[&part], &[RayInstance::new(0)]))?;
    all_miss("one whose part was never built", &trace(gpu, &top, &rays)?)
}

/// The scene follows its part, and one bind group follows the scene.
fn changing(gpu: &Gpu, is_refit: bool) -> Outcome {
    let (mut scene, rays) = (Scene::mixed(12), Ray::scattered(300));
    let mut parts = scene.create_parts(gpu)?;
    parts[2] = scene.parts[2].create(gpu, &AccelerationDesc::triangles(700).refits(is_refit))?;
    parts[1] = scene.parts[1].create(gpu, &scene.parts[1].desc().refits(is_refit))?;
    let tracing = Tracing::new(gpu, &scene.create_over(gpu, &parts)?, &rays)?;
    for (seed, count) in (0..).zip([5, 600, 600, 600, 0, 30]) {
        scene.parts[2] = Part::of(soup(count, seed));
        scene.parts[1] = Part::spheres(true);
        for part in &mut scene.parts[1..3] {
            part.geometries[0].0.iter_mut().skip(seed as usize).step_by(7).for_each(|corner| corner[0] = f32::NAN);
        }
        (1..3).try_for_each(|index| scene.parts[index].build(gpu, &parts[index], is_refit))?;
        scene.compare(&rays, &tracing.run(gpu)?)?;
    }
    Ok(())
}

/// Builds and queries alternate in one list.
fn in_order(gpu: &Gpu) -> Outcome {
    let (scenes, rays) = ([8, 9, 10].map(|seed| Scene::of(Part::of(soup(30, seed)))), Ray::scattered(200));
    let part = gpu.create_acceleration_structure(&AccelerationDesc::triangles(30))?;
    let top = gpu.create_acceleration_structure(&AccelerationDesc::instances(1))?;
    let step = |scene: &Scene| {
        Ok((gpu.buffer(BufferUsage::STORAGE, &scene.parts[0].geometries[0].0)?, Tracing::new(gpu, &top, &rays)?))
    };
    let steps = scenes.iter().map(step).collect::<Outcome<Vec<_>>>()?;
    gpu.run(|list| {
        list.build_instances(&top, &[&part], &[RayInstance::new(0)]);
        for (corners, tracing) in &steps {
            list.build_structure(&part, &[RayGeometry::triangles(corners, 12)]);
            tracing.record(list);
        }
    })?;
    scenes.iter().zip(&steps).try_for_each(|(scene, (_, tracing))| scene.compare(&rays, &gpu.read(&tracing.hits)?))
}

/// It is the same before, while and after it shrinks.
fn compact(gpu: &Gpu) -> Outcome {
    let (scene, rays) = (Scene::of(Part::of(soup(900, 11))), Ray::scattered(200));
    let part = scene.parts[0].create(gpu, &scene.parts[0].desc().compacts(true))?;
    let before = gpu.structure_bytes(&part);
    let tracing = Tracing::new(gpu, &scene.create_over(gpu, std::slice::from_ref(&part))?, &rays)?;
    (0..5).try_for_each(|_| scene.compare(&rays, &tracing.run(gpu)?))?;
    let after = gpu.structure_bytes(&part);
    holds(after <= before, format_args!("it grew from {before} bytes to {after}"))
}
