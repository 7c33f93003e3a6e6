//! A flight over a city of 100,000 objects, built as an engine would be. The GPU culls, a worker streams textures within
//! a budget and records bundles, and nothing here knows of a switch of backend.

mod culling;
mod plan;
mod scene;
mod screen;
mod streaming;

use crate::harness::{Draw, Setup};
use anyhow::Result;
use culling::Draws;
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use rhi::{Features, Format, Readback, TextureDesc};
use scene::{CASCADES, Scene};
use screen::{FAR, NEAR, Post, Screen};
use std::sync::Arc;
use streaming::Streaming;

pub const FEATURES: Features = crate::harness::PROFILING.union(Features::BORDER_COLORS);
const MIB: u64 = 1 << 20;

pub fn start(setup: &mut Setup) -> Result<Draw> {
    let (device, is_repeatable) = (setup.device, setup.is_headless());
    let (scene, post) = (Arc::new(Scene::new(device)?), Post::new(device, setup.format)?);
    let mut streaming = Streaming::start(device, &scene, u64::from(setup.options.budget) * MIB);

    let plain = device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8UnormSrgb))?;
    device.write_texture(&plain, &[140u8, 140, 145, 16])?;
    let distant = scene.bundle(device, Draws::Distant, &plain)?;

    let mut screen = Screen::new(device, &post, setup.size)?;
    let (mut picking, mut distance) = (None::<Readback>, FAR);
    Ok(Box::new(move |frame| {
        let (device, profiler) = (frame.device, &frame.profiling.profiler);
        if screen.size() != frame.target.size() {
            screen = Screen::new(device, &post, frame.target.size())?;
        }
        let outward = Vec2::from_angle(frame.time * 0.03);
        let (eye, ahead) = ((outward * 1200.0).extend(125.0).xzy(), outward.perp().extend(0.0).xzy());
        let camera = Mat4::perspective_rh(0.8, frame.aspect(), NEAR, FAR)
            * Mat4::look_to_rh(eye, ahead - Vec3::Y * 0.28, Vec3::Y);
        let middles = CASCADES.map(|radius| eye.with_y(0.0) + ahead * (100.0 + radius * 0.7));
        profiler.cpu_scope("streaming", || streaming.follow(device, &scene, middles[1].xz(), is_repeatable))?;
        scene.look(device, camera, middles)?;

        let mut list = device.record("frame");
        profiler.scope(&mut list, "culling", |list| scene.culling.cull(list, camera, middles[1].extend(CASCADES[1])));
        profiler.scope(&mut list, "shadows", |list| scene.cast_shadows(list));
        profiler.scope(&mut list, "scene", |list| {
            list.render(&screen.targets(), |pass| {
                profiler.counted_scope(pass, "resident", |pass| streaming.bundles().for_each(|it| pass.run_bundle(it)));
                profiler.counted_scope(pass, "distant", |pass| pass.run_bundle(&distant));
            });
        });
        profiler.scope(&mut list, "post", |list| post.draw(list, &screen, frame.target));
        device.submit([list.finish()?])?;

        if picking.as_ref().map_or(Ok(true), Readback::poll)?
            && let Some(picked) = picking.replace(screen.pick(device)?)
        {
            distance = screen::distance_of(picked.wait_as()?[0]);
        }
        let [used, budget] = [streaming.bytes(), streaming.budget(device)?].map(|bytes| bytes as f64 / MIB as f64);
        let districts = streaming.bundles().count();
        frame.controls.status = format!("{districts} districts in {used:.1} of {budget:.0} MiB, {distance:.0} m ahead");
        Ok(())
    }))
}
