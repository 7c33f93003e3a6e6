//! Where the model is seen from. Depth is reversed, 1 nearest, which keeps its precision at any scale.

use super::bounds::Bounds;
use crate::common::Orbit;
use anyhow::{Result, bail, ensure};
use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::json::{self, camera::Type};

pub const FIELD_OF_VIEW: f32 = 0.6;
/// The share of the picture that a framed model spans.
const FILL: f32 = 0.9;

#[derive(Clone, Copy)]
pub enum Lens {
    Perspective { field_of_view: f32, aspect: Option<f32>, near: f32, far: Option<f32> },
    Orthographic { half_size: Vec2, near: f32, far: f32 },
}

/// A lens at a place.
pub struct Camera {
    pub view: Mat4,
    pub lens: Lens,
}

impl Lens {
    pub fn new(camera: &json::Camera) -> Result<Self> {
        match (camera.type_.unwrap(), &camera.perspective, &camera.orthographic) {
            (Type::Perspective, Some(lens), _) => {
                let aspect = lens.aspect_ratio.filter(|&aspect| aspect > 0.0);
                Ok(Self::Perspective { field_of_view: lens.yfov, aspect, near: lens.znear, far: lens.zfar })
            }
            (Type::Orthographic, _, Some(lens)) => {
                ensure!(lens.xmag != 0.0 && lens.ymag != 0.0, "its magnification is zero");
                Ok(Self::Orthographic { half_size: Vec2::new(lens.xmag, lens.ymag), near: lens.znear, far: lens.zfar })
            }
            (kind, ..) => bail!("it lacks the properties of its type, {kind:?}"),
        }
    }
}

impl Camera {
    pub fn orbiting(orbit: &Orbit) -> Self {
        let near = orbit.distance / 100.0;
        Self {
            view: orbit.view(),
            lens: Lens::Perspective { field_of_view: FIELD_OF_VIEW, aspect: None, near, far: None },
        }
    }

    /// A node's scale does not apply to its camera.
    pub fn on_node(world: Mat4, lens: Lens) -> Self {
        let [up, back, eye] = [world.y_axis, world.z_axis, world.w_axis].map(Vec4::truncate);
        Self { view: Mat4::look_to_rh(eye, -back.normalize_or(Vec3::Z), up.normalize_or(Vec3::Y)), lens }
    }

    /// The largest size inside `screen` that has the lens's shape.
    pub fn viewport(&self, screen: Vec2) -> Vec2 {
        let aspect = match self.lens {
            Lens::Perspective { aspect: None, .. } => return screen,
            Lens::Perspective { aspect: Some(aspect), .. } => aspect,
            Lens::Orthographic { half_size, .. } => (half_size.x / half_size.y).abs(),
        };
        Vec2::new(screen.y * aspect, screen.x / aspect).round().clamp(Vec2::ONE, screen)
    }

    pub fn view_projection(&self, aspect: f32) -> Mat4 {
        let projection = match self.lens {
            Lens::Perspective { field_of_view, near, far: Some(far), .. } => {
                Mat4::perspective_rh(field_of_view, aspect, far, near)
            }
            Lens::Perspective { field_of_view, near, .. } => {
                Mat4::perspective_infinite_reverse_rh(field_of_view, aspect, near)
            }
            Lens::Orthographic { half_size: Vec2 { x, y }, near, far } => {
                Mat4::orthographic_rh(-x, x, -y, y, far, near)
            }
        };
        projection * self.view
    }

    /// The eye's place or, for an orthographic lens, the direction to it with a `w` of zero.
    pub fn eye(&self) -> Vec4 {
        self.view.inverse() * if matches!(self.lens, Lens::Perspective { .. }) { Vec4::W } else { Vec4::Z }
    }
}

/// An orbit from which all of `bounds` is in view. Without angles, it faces a flat model and shows three sides of others.
pub fn frame(bounds: Bounds, aspect: f32, degrees: Option<[f32; 2]>) -> Orbit {
    let size = bounds.max - bounds.min;
    if !(size.is_finite() && size.max_element() > 0.0) {
        let center = Some(bounds.center()).filter(|center| center.is_finite()).unwrap_or_default();
        return Orbit { center, distance: 1.0, yaw: 0.0, pitch: 0.0 };
    }
    let natural = if size.z <= 0.25 * size.x.max(size.y) { [0.0, 0.0] } else { [30.0, 20.0] };
    let [yaw, pitch] = degrees.unwrap_or(natural).map(f32::to_radians);
    let orbit = Orbit { center: bounds.center(), distance: 0.0, yaw, pitch };
    let slope = Vec2::new(aspect, 1.0) * (FIELD_OF_VIEW / 2.0).tan() * FILL;
    let needed = |corner: Vec3| corner.z + (corner.truncate().abs() / slope).max_element();
    let distance = bounds.corners().map(|corner| needed(orbit.view().transform_point3(corner)));
    Orbit { distance: distance.into_iter().fold(size.max_element(), f32::max), ..orbit }
}
