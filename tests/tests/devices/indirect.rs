//! Passes with very many indirect draws.

use crate::{
    bad_use::Scene,
    setup::{self, BACKENDS, assert_silent, open},
};
use rhi::*;

const MILLION: u32 = 1_000_000;

#[test]
fn a_call_for_up_to_a_million_draws_runs_those_that_are_counted() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let scene = Scene::new(&device)?;
        let arguments = scene.buffer(4 + 16 * u64::from(MILLION), BufferUsage::INDIRECT)?;
        device.write_buffer(&arguments, 4 + 16 * 4999, &[3u32, 1, 0, 0])?;
        for (count, green) in [(5000u32, 255), (4999, 0)] {
            device.write_buffer(&arguments, 0, &[count])?;
            scene.draw(|pass| pass.draw_indirect(Indirect::new(&arguments, 4).draws(MILLION).count(&arguments, 0)))?;
            assert_eq!(device.read_texture(&scene.picture)?.wait()?, [0, green, 0, 255].repeat(16), "on {backend}");
        }
        assert_silent(&device);
    }
    Ok(())
}

#[test]
fn a_million_calls_with_nothing_in_common_are_accepted() -> Result<()> {
    let scene = Scene::new(&setup::root().open(&setup::desc("null"))?)?;
    // Under memcheck they would take minutes.
    let calls = if std::env::var_os(rhi_testing::NULL_ONLY).is_some() { 1000 } else { MILLION };
    let buffers = [scene.buffer(16, BufferUsage::INDIRECT)?, scene.buffer(16, BufferUsage::INDIRECT)?];
    scene.draw(|pass| {
        for call in 0..calls as usize {
            pass.set_vertex_buffer(0, scene.cells.slice(..24 + call as u64 % 2 * 8));
            pass.draw_indirect(&buffers[call % 2]);
        }
    })?;
    assert_eq!(scene.device.take_frame_statistics().draws, u64::from(calls));

    let arguments = scene.buffer(16 * u64::from(MILLION), BufferUsage::INDIRECT)?;
    let too_many =
        scene.draw(|pass| (0..5).for_each(|_| pass.draw_indirect(Indirect::from(&arguments).draws(MILLION))));
    assert_eq!(too_many.unwrap_err().rule(), Some(Rule::Limit));
    Ok(())
}
