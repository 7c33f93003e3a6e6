//! What a query finds.

use super::{TRACE, all_miss, model::*, trace};
use crate::cases::prelude::*;
use glam::Vec3;

pub fn add(cases: &mut Cases) {
    for (name, flags) in [
        ("none", 0),
        ("force-opaque", FORCE_OPAQUE),
        ("force-no-opaque", FORCE_NO_OPAQUE),
        ("cull-back", CULL_BACK),
        ("cull-front", CULL_FRONT),
        ("cull-opaque", CULL_OPAQUE),
        ("cull-no-opaque", CULL_NO_OPAQUE),
        ("skip-triangles", SKIP_TRIANGLES),
        ("skip-boxes", SKIP_BOXES),
    ] {
        cases.add(format!("flags/{name}"), move |gpu| among_instances(gpu, |_, ray| Ray { flags, ..ray }));
    }
    cases.add("masks", |gpu| among_instances(gpu, |index, ray| Ray { mask: 1 << (index % 9), ..ray }));
    cases.add("spans", |gpu| among_instances(gpu, |index, ray| Ray { span: [index as f32 / 500.0, 2.5], ..ray }));
    cases.add("first-hit", first_hit);
    cases.add("rays-that-are-not-valid", invalid_rays);
    cases.add("watertight", watertight);
    cases.add("fragment-stage", fragment_stage);
    cases.add("two-at-once", two_at_once);
}

fn among_instances(gpu: &Gpu, change: impl Fn(u32, Ray) -> Ray) -> Outcome {
    let (scene, rays) = (Scene::mixed(24), (0..).zip(Ray::scattered(600)).map(|(index, ray)| change(index, ray)));
    scene.check(gpu, &scene.create(gpu)?, &rays.collect::<Vec<_>>())
}

/// Any hit will do, so only whether there is one is compared.
fn first_hit(gpu: &Gpu) -> Outcome {
    let (scene, mut rays) = (Scene::mixed(24), Ray::scattered(600));
    rays.iter_mut().for_each(|ray| ray.flags = FIRST_HIT);
    rays.iter().zip(trace(gpu, &scene.create(gpu)?, &rays)?).try_for_each(|(ray, hit)| {
        let agrees = scene.trace(ray).is_none_or(|nearest| (nearest.names[0] == 0) == (hit.names[0] == 0));
        holds(agrees, format_args!("{ray:?} gives {hit:?}"))
    })
}

/// The APIs leave these undefined.
fn invalid_rays(gpu: &Gpu) -> Outcome {
    let wall = Scene::of(Part::of(vec![[-9.0, -9.0, 1.0], [9.0, -9.0, 1.0], [0.0, 9.0, 1.0]])).create(gpu)?;
    let ray = Ray::new(Vec3::ZERO, Vec3::Z);
    let rays = [
        ray,
        Ray { span: [2.0, 0.5], ..ray },
        Ray { span: [-1.0, 5.0], ..ray },
        Ray { span: [0.0, f32::NAN], ..ray },
        Ray { origin: [f32::NAN, 0.0, 0.0], ..ray },
        Ray { direction: [0.0, 0.0, f32::INFINITY], ..ray },
        Ray { direction: [0.0; 3], ..ray },
        Ray { flags: FORCE_OPAQUE | FORCE_NO_OPAQUE, ..ray },
        Ray { flags: CULL_FRONT | CULL_BACK, ..ray },
    ];
    let hits = trace(gpu, &wall, &rays)?;
    same("the valid ray", &hits[0].names, &[TRIANGLE, 0, 0, 0, 0, 0])?;
    all_miss("the others", &hits[1..])
}

/// Rays from inside a closed surface are aimed at its corners and edges.
fn watertight(gpu: &Gpu) -> Outcome {
    const STEPS: u32 = 24;
    let corner = |ring: u32, step: u32| {
        let (down, around) = (ring as f32 / STEPS as f32 * std::f32::consts::PI, (step % STEPS) as f32 * 0.2618);
        let radius = if ring.is_multiple_of(STEPS) { 0.0 } else { down.sin() };
        Vec3::new(radius * around.cos(), down.cos(), radius * around.sin()) * 1.7 + 3.3
    };
    let quads = (0..STEPS * STEPS).map(|at| (at / STEPS, at % STEPS));
    let corners = quads.flat_map(|(a, b)| [(a, b), (a + 1, b), (a, b + 1), (a, b + 1), (a + 1, b), (a + 1, b + 1)]);
    let corners: Vec<_> = corners.map(|(ring, step)| corner(ring, step)).collect();
    let aims = corners.windows(2).flat_map(|edge| [edge[0], edge[0].lerp(edge[1], 0.5), edge[0].lerp(edge[1], 0.37)]);
    let origins = [Vec3::splat(3.3), Vec3::new(3.0, 3.9, 2.8)].into_iter().cycle();
    let rays: Vec<_> = aims.zip(origins).map(|(aim, origin)| Ray::new(origin, aim - origin)).collect();
    let surface = Scene::of(Part::of(corners.iter().map(Vec3::to_array).collect())).create(gpu)?;
    let escaped = trace(gpu, &surface, &rays)?.iter().filter(|hit| hit.names[0] != TRIANGLE).count();
    holds(escaped == 0, format_args!("{escaped} of {} rays escaped", rays.len()))
}

fn fragment_stage(gpu: &Gpu) -> Outcome {
    let fragment = "@fragment fn main(in: Cover) -> @location(0) vec4u {
        let names = trace(rays[u32(in.position.y) * 32 + u32(in.position.x)]).names;
        return vec4(names[0], names[2], names[3], names[4]);
    }";
    let (scene, mut rays) = (Scene::mixed(24), Ray::scattered(600));
    rays.retain(|ray| scene.trace(ray).is_some());
    let resources: [&dyn Resource; _] = [&scene.create(gpu)?, &gpu.buffer(BufferUsage::STORAGE, &rays)?];
    let target = gpu.shade([32, 16], Format::Rgba32Uint, &format!("{TRACE}{fragment}"), &resources)?;
    gpu.expect(&target, EXACT, |x, y| {
        let names = scene.trace(&rays[(y * 32 + x) as usize]).unwrap_or_default().names;
        [0, 2, 3, 4].map(|at| names[at].into())
    })
}

/// A query runs while another is at a candidate, one is used again, and one is ended early.
fn two_at_once(gpu: &Gpu) -> Outcome {
    let wgsl = "enable wgpu_ray_query;
        @group(0) @binding(0) var near: acceleration_structure;
        @group(0) @binding(1) var far: acceleration_structure;
        @group(0) @binding(2) var<storage, read_write> out: array<f32, 6>;
        fn ray(flags: u32) -> RayDesc { return RayDesc(flags, 0xff, 0, 100, vec3f(), vec3f(0, 0, 1)); }
        fn distance_in(scene: acceleration_structure) -> f32 {
            var query: ray_query;
            rayQueryInitialize(&query, scene, ray(0));
            while rayQueryProceed(&query) {}
            return rayQueryGetCommittedIntersection(&query).t;
        }
        @compute @workgroup_size(1) fn main() {
            var query: ray_query;
            rayQueryInitialize(&query, near, ray(RAY_FLAG_FORCE_NO_OPAQUE));
            while rayQueryProceed(&query) {
                out[0] += distance_in(far);
                out[1] += rayQueryGetCandidateIntersection(&query).t;
            }
            out[2] = f32(rayQueryGetCommittedIntersection(&query).kind);
            out[3] = distance_in(near);
            rayQueryInitialize(&query, far, ray(RAY_FLAG_FORCE_NO_OPAQUE));
            while rayQueryProceed(&query) {
                out[4] += 1;
                let t = rayQueryGetCandidateIntersection(&query).t;
                rayQueryConfirmIntersection(&query);
                rayQueryTerminate(&query);
                out[5] = rayQueryGetCommittedIntersection(&query).t / t;
            }
        }";
    let walls = |depths: [f32; 2]| {
        Scene::of(Part::of(depths.iter().flat_map(|&z| [[-9.0, -9.0, z], [9.0, -9.0, z], [0.0, 9.0, z]]).collect()))
    };
    let out = gpu.output(6)?;
    gpu.dispatch(wgsl, &[&walls([1.0, 2.0]).create(gpu)?, &walls([8.0, 5.0]).create(gpu)?, &out], [1; 3])?;
    close("the results", &gpu.read(&out)?, &[10.0, 3.0, 0.0, 1.0, 1.0, 1.0], 1e-4)
}
