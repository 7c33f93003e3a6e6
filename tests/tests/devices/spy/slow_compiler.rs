//! An OpenGL driver that takes as long to link a program as the test likes.

use super::{is_spied_on, variable};
use crate::{
    bad_use::Scene,
    setup::{assert_silent, open},
};
use rhi::*;
use std::{
    sync::atomic::Ordering::Relaxed,
    thread,
    time::{Duration, Instant},
};

/// Only a test that fails waits this long.
const DEADLOCK: Duration = Duration::from_secs(60);

#[test]
fn frames_go_on_while_a_worker_s_pipeline_is_linked() -> Result<()> {
    let Some(device) = is_spied_on().then(|| open("gl")).flatten() else { return Ok(()) };
    let (scene, holds, held) = (Scene::new(&device)?, variable(c"spy_gl_holds_links"), variable(c"spy_gl_links_held"));
    scene.assert_draws();
    holds.store(1, Relaxed);
    let (has_gone_on, pipeline) = thread::scope(|scope| {
        let worker = scope.spawn(|| scene.pipeline(|desc| desc.color(scene.picture.format())));
        let start = Instant::now();
        while held.load(Relaxed) == 0 && start.elapsed() < DEADLOCK {
            thread::yield_now();
        }
        let frame = scene.draw(|pass| pass.draw(0..3, 0..1)).and_then(|()| device.fence()?.wait_for(DEADLOCK));
        let is_still_held = held.load(Relaxed) == 1 && !worker.is_finished();
        holds.store(0, Relaxed);
        (frame.map(|is_done| is_done && is_still_held), worker.join().unwrap())
    });
    assert!(has_gone_on?);
    Scene { paint: pipeline?, ..scene }.assert_draws();
    assert_silent(&device);
    Ok(())
}
