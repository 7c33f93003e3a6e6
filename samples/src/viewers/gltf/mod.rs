//! A glTF 2.0 viewer. `document` reads a file, `model` puts it on the GPU, `rig` poses it and `renderer` draws it.

mod accessor;
mod animation;
mod bounds;
mod camera;
mod coating;
mod demo;
mod document;
mod environment;
mod geometry;
mod material;
mod model;
mod primitive;
mod renderer;
mod rig;
mod tangents;
pub mod traced;
mod uri;

use super::{ViewerOptions, accept_drop, check_choice};
use crate::{
    common::Orbit,
    harness::{Draw, Frame, Key, Setup},
};
use anyhow::{Context, Result};
use bounds::Bounds;
use camera::Camera;
use document::Document;
use model::{Model, Scene};
use renderer::Renderer;
use rhi::Device;
use std::path::Path;

/// The poses, spread over an animation, that the camera is framed to hold.
const FRAMED_POSES: u16 = 16;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let (device, options) = (setup.device, &setup.options.viewer);
    let mut renderer = Renderer::new(device, setup.format)?;
    let mut viewer = match &setup.options.file {
        Some(path) => Viewer::open(device, &renderer, path, options)?,
        None => Viewer::new(Model::load(device, &renderer.layouts, &demo::spheres()?)?, options)?,
    };
    Ok(Box::new(move |frame| {
        let device = frame.device;
        accept_drop(frame, &mut viewer, |path| Viewer::open(device, &renderer, path, &ViewerOptions::default()));
        viewer.obey_keys(frame);
        frame.controls.status = viewer.status();

        let pose = viewer.model.rig.pose(&viewer.playing, frame.time - viewer.paused_seconds);
        let camera = match viewer.camera.map(|index| viewer.scene.cameras[index]) {
            Some((node, lens)) => Camera::on_node(pose.world[node], lens),
            None => Camera::orbiting(viewer.orbit(frame)),
        };
        renderer.draw(frame, viewer.model.parts(&viewer.scene), &pose, &camera)
    }))
}

/// A model, and what the user has chosen to see of it.
struct Viewer {
    model: Model,
    scene: Scene,
    /// One of the scene's cameras, in place of the orbit.
    camera: Option<usize>,
    /// `None` until the next frame fits it to the scene.
    orbit: Option<Orbit>,
    first_angles: Option<[f32; 2]>,
    playing: Vec<usize>,
    is_paused: bool,
    paused_seconds: f32,
}

impl Viewer {
    fn open(device: &Device, renderer: &Renderer, path: &Path, options: &ViewerOptions) -> Result<Self> {
        let open = || Self::new(Model::load(device, &renderer.layouts, &Document::open(path)?)?, options);
        open().with_context(|| format!("cannot show {}", path.display()))
    }

    fn new(model: Model, options: &ViewerOptions) -> Result<Self> {
        let scene =
            model.scene(check_choice("scene", options.scene.unwrap_or(model.default_scene), model.scene_count())?);
        if model.parts(&scene).next().is_none() {
            log::warn!("scene {} has nothing to draw", scene.index);
        }
        let camera = options.camera.map(|camera| check_choice("camera", camera, scene.cameras.len())).transpose()?;
        let playing = match options.animation {
            Some(animation) => vec![check_choice("animation", animation, model.rig.animations.len())?],
            None => model.rig.compatible_animations(),
        };
        let first_angles = options.view;
        Ok(Self { model, scene, camera, orbit: None, first_angles, playing, is_paused: false, paused_seconds: 0.0 })
    }

    fn obey_keys(&mut self, frame: &Frame) {
        // After the last comes none, and then the first again.
        let next = |now: Option<usize>, count| Some(now.map_or(0, |now| now + 1)).filter(|&next| next < count);
        let input = frame.input;
        if input.pressed(Key::KeyS) {
            self.scene = self.model.scene((self.scene.index + 1) % self.model.scene_count());
        }
        if input.pressed(Key::KeyS) || input.pressed(Key::KeyF) {
            (self.camera, self.orbit) = (None, None);
        }
        if input.pressed(Key::KeyC) {
            self.camera = next(self.camera, self.scene.cameras.len());
        }
        if input.pressed(Key::KeyA) {
            self.playing = Vec::from_iter(next(self.playing.first().copied(), self.model.rig.animations.len()));
        }
        self.is_paused ^= input.pressed(Key::Space);
        if self.is_paused {
            self.paused_seconds += frame.delta;
        }
    }

    fn orbit(&mut self, frame: &Frame) -> &Orbit {
        let mut orbit = self.orbit.unwrap_or_else(|| camera::frame(self.bounds(), frame.aspect(), self.first_angles));
        orbit.steer(frame.input);
        self.orbit.insert(orbit)
    }

    /// Of the scene, wherever its animations take it.
    fn bounds(&self) -> Bounds {
        let rig = &self.model.rig;
        let duration = self.playing.iter().map(|&animation| rig.animations[animation].duration).fold(0.0, f32::max);
        (0..=if duration > 0.0 { FRAMED_POSES } else { 0 }).fold(Bounds::EMPTY, |bounds, step| {
            let pose = rig.pose(&self.playing, duration * f32::from(step) / f32::from(FRAMED_POSES));
            let parts = self.model.parts(&self.scene).map(|part| part.bounds(&pose));
            parts.fold(bounds, |bounds, part| bounds.with(part.min).with(part.max))
        })
    }

    fn status(&self) -> String {
        let camera = self.camera.map_or("orbit".into(), |camera| format!("camera {camera}"));
        let animation = self.playing.first().map_or("at rest".into(), |animation| format!("animation {animation}"));
        format!("scene {} (S), {camera} (C), {animation} (A)", self.scene.index)
    }
}
