//! Scenes and rays on the CPU, where every ray is tested against everything.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use rhi::{InstanceFlags, RayInstance};

pub const FORCE_OPAQUE: u32 = 1;
pub const FORCE_NO_OPAQUE: u32 = 2;
pub const FIRST_HIT: u32 = 4;
pub const CULL_BACK: u32 = 0x10;
pub const CULL_FRONT: u32 = 0x20;
pub const CULL_OPAQUE: u32 = 0x40;
pub const CULL_NO_OPAQUE: u32 = 0x80;
pub const SKIP_TRIANGLES: u32 = 0x100;
pub const SKIP_BOXES: u32 = 0x200;

pub const TRIANGLE: u32 = 1;
pub const GENERATED: u32 = 2;

/// A hit that is this near to an edge, an end of the ray or another hit may go either way.
const TIE: f64 = 1e-4;

/// As WGSL's `RayDesc`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Ray {
    pub origin: [f32; 3],
    pub flags: u32,
    pub direction: [f32; 3],
    pub mask: u32,
    pub span: [f32; 2],
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Hit {
    /// Its kind, custom data, instance, geometry and primitive, and whether it is on a front.
    pub names: [u32; 6],
    /// Its distance and barycentrics, the point in the part's space, and that taken back into the scene.
    pub numbers: [f32; 9],
}

/// A box holds the sphere that the shader finds by its index.
#[derive(Clone, Default)]
pub struct Part {
    pub is_boxes: bool,
    /// Corners, and whether they are opaque.
    pub geometries: Vec<(Vec<[f32; 3]>, bool)>,
}

#[derive(Clone)]
pub struct Scene {
    pub parts: Vec<Part>,
    pub instances: Vec<RayInstance>,
}

fn point(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

impl Ray {
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin: origin.into(), direction: direction.into(), mask: 0xff, span: [0.0, 100.0], ..Self::zeroed() }
    }

    /// From inside and outside the cube from -1 to 1, through it. Some lie along an axis.
    pub fn scattered(count: usize) -> Vec<Self> {
        let mut random = Rng::with_seed(1);
        let ray = |index: usize| {
            let (through, mut direction) = (point(&mut random) * 0.9, point(&mut random));
            if index.is_multiple_of(8) {
                direction = Vec3::AXES[index / 8 % 3] * direction.x.signum();
            }
            Self::new(through - direction * random.f32() * 3.0, direction)
        };
        (0..count).map(ray).collect()
    }
}

/// Triangles that hide about half of the cube from -1 to 1, however many they are.
pub fn soup(count: usize, seed: u64) -> Vec<[f32; 3]> {
    let (mut random, size) = (Rng::with_seed(seed), 3.0 / (count as f32).sqrt());
    let triangle = |_| {
        let middle = point(&mut random) * (1.0 - size).max(0.1);
        [(); 3].map(|()| (middle + point(&mut random) * size).into())
    };
    (0..count).flat_map(triangle).collect()
}

/// As in `trace.wgsl`.
fn sphere(index: usize) -> (DVec3, f64) {
    (DVec3::new((index % 3) as f64, (index / 3 % 3) as f64, (index / 9) as f64) * 0.7 - 0.7, 0.25)
}

impl Part {
    pub fn of(corners: Vec<[f32; 3]>) -> Self {
        Self { is_boxes: false, geometries: vec![(corners, true)] }
    }

    pub fn spheres(opaque: bool) -> Self {
        let corners = (0..27).map(sphere).flat_map(|(middle, radius)| [middle - radius * 1.1, middle + radius * 1.1]);
        Self { is_boxes: true, geometries: vec![(corners.map(|corner| corner.as_vec3().into()).collect(), opaque)] }
    }

    pub fn corners_of_each(&self) -> usize {
        if self.is_boxes { 2 } else { 3 }
    }
}

impl Scene {
    pub fn of(part: Part) -> Self {
        Self { parts: vec![part], instances: vec![RayInstance::new(0)] }
    }

    /// Every kind of part, placed by every kind of transform, and with every flag.
    pub fn mixed(count: u32) -> Self {
        let geometries = vec![(soup(9, 1), true), (Vec::new(), true), (soup(20, 2), false)];
        let several = Part { is_boxes: false, geometries };
        let parts = vec![several, Part::spheres(true), Part::of(soup(5, 3)), Part::spheres(false)];
        let (mut random, size) = (Rng::with_seed(2), 1.8 / f64::from(count).sqrt());
        let instance = |index: u32| {
            let [scale, turn, shift] = [(); 3].map(|()| point(&mut random).as_dvec3());
            let scale = (scale * 0.3 + scale.signum()) * size;
            let transform = DMat4::from_scale_rotation_translation(scale, DQuat::from_scaled_axis(turn * 2.0), shift);
            let [a, b, c, _] = transform.as_mat4().transpose().to_cols_array_2d();
            let instance = RayInstance::new(index % 4).transform([a, b, c]).custom_data(random.u32(..));
            instance.mask(random.u8(..) | random.u8(..)).flags(InstanceFlags::from_bits_truncate(random.u32(..)))
        };
        Self { parts, instances: (0..count).map(instance).collect() }
    }

    /// What `trace.wgsl` must find, unless that is a tie.
    pub fn trace(&self, ray: &Ray) -> Option<Hit> {
        let mut found = Vec::new();
        for (index, instance) in (0..).zip(&self.instances).filter(|(_, it)| it.mask & ray.mask & 0xff != 0) {
            let [a, b, c] = instance.transform;
            let to_scene = glam::Mat4::from_cols_array_2d(&[a, b, c, [0.0, 0.0, 0.0, 1.0]]).transpose().as_dmat4();
            if let Some(part) = self.parts.get(instance.structure as usize)
                && to_scene.is_finite()
                && to_scene.determinant() != 0.0
            {
                part.meet(ray, (index, instance), DAffine3::from_mat4(to_scene), &mut found);
            }
        }
        found.sort_by(|(one, _), (other, _)| one.numbers[0].total_cmp(&other.numbers[0]));
        match found[..] {
            [] => Some(Hit::default()),
            [(first, _), (second, _), ..] if f64::from(second.numbers[0] - first.numbers[0]) < TIE => None,
            [(first, margin), ..] => (margin > TIE).then_some(first),
        }
    }
}

impl Part {
    /// Adds the hits that the shader takes or nearly takes, each with its distance from being a miss.
    fn meet(&self, ray: &Ray, (index, instance): (u32, &RayInstance), to_scene: DAffine3, found: &mut Vec<(Hit, f64)>) {
        let (to_part, wide) = (to_scene.inverse(), |it: [f32; 3]| Vec3::from(it).as_dvec3());
        let (origin, way) =
            (to_part.transform_point3(wide(ray.origin)), to_part.transform_vector3(wide(ray.direction)));
        let (own, has) = (InstanceFlags::from_bits_truncate(instance.flags), |flag| ray.flags & flag != 0);
        for (geometry, (corners, opaque)) in (0..).zip(&self.geometries) {
            let opaque = own.contains(InstanceFlags::OPAQUE) || *opaque && !own.contains(InstanceFlags::NOT_OPAQUE);
            let opaque = has(FORCE_OPAQUE) || opaque && !has(FORCE_NO_OPAQUE);
            if has(if opaque { CULL_OPAQUE } else { CULL_NO_OPAQUE }
                | if self.is_boxes { SKIP_BOXES } else { SKIP_TRIANGLES })
            {
                continue;
            }
            for (primitive, corners) in corners.chunks_exact(self.corners_of_each()).enumerate() {
                let (kind, is_front, [t, u, v], margin) = if let [a, b, c] = *corners {
                    let (side, other, from) = (wide(b) - wide(a), wide(c) - wide(a), origin - wide(a));
                    let facing = -way.dot(side.cross(other));
                    let [t, u, v] =
                        [from.dot(side.cross(other)), from.dot(way.cross(other)), from.dot(side.cross(way))];
                    let [t, u, v] = [t, u, v].map(|it| it / facing);
                    let is_front = (facing > 0.0) != own.contains(InstanceFlags::FLIP_FACING);
                    if has(if is_front { CULL_FRONT } else { CULL_BACK }) || !opaque && primitive % 2 == 1 {
                        continue;
                    }
                    (TRIANGLE, is_front, [t, u, v], u.min(v).min(1.0 - u - v))
                } else {
                    let (middle, radius) = sphere(primitive);
                    let nearest = (middle - origin).dot(way) / way.length_squared();
                    let inside = radius * radius - (origin + way * nearest).distance_squared(middle);
                    let t = nearest - (inside.max(0.0) / way.length_squared()).sqrt();
                    (GENERATED, false, [t, 0.0, 0.0], inside)
                };
                let margin = margin.min(t - f64::from(ray.span[0])).min(f64::from(ray.span[1]) - t);
                if margin > -TIE && t.is_finite() && corners.as_flattened().iter().all(|it| it.is_finite()) {
                    let (local, at) = (origin + way * t, wide(ray.origin) + wide(ray.direction) * t);
                    let names =
                        [kind, instance.custom_data & 0xff_ffff, index, geometry, primitive as u32, is_front.into()];
                    let numbers = [t, u, v, local.x, local.y, local.z, at.x, at.y, at.z].map(|it| it as f32);
                    found.push((Hit { names, numbers }, margin));
                }
            }
        }
    }
}
