//! Faults and switches on a device that has a real window.
#![cfg(target_os = "linux")]

use crate::{
    game::Game,
    setup::{self, BACKENDS, assert_silent},
    soak::{Footprint, assert_flat},
};
use rhi::*;

impl Game {
    /// Fails each plugin call of `work` in turn, and gives their number.
    fn sweep(&mut self, fault: Fault, home: &str, work: impl Fn(&mut Self) -> Result<()>) -> u64 {
        for call in 0.. {
            self.device.switch_to(home).unwrap();
            self.frame().unwrap();
            self.device.inject_fault(fault, call);
            let outcome = work(self);
            if self.device.cancel_fault() {
                return outcome.map(|()| call).unwrap();
            }
            assert!(fault == Fault::DeviceLost || !self.device.is_lost(), "call {call} gave {outcome:?}");
            assert_eq!(self.device.recover().unwrap().lost_textures, [], "the game has no texture of its own");
            self.assert_shows_a_frame();
        }
        unreachable!("work has an end")
    }
}

#[test]
fn it_shows_frames_after_a_fault_at_each_call_of_a_frame_or_a_switch() {
    let Some(mut game) = Game::start(setup::desc("vulkan")) else { return };
    for (from, to) in BACKENDS.iter().zip(BACKENDS.iter().cycle().skip(1)) {
        for fault in [Fault::OutOfMemory, Fault::DeviceLost] {
            assert!(game.sweep(fault, from, Game::frame) >= 3);
        }
        assert!(game.sweep(Fault::OutOfMemory, from, |game| game.device.switch_to(to).map(drop)) >= 10);
    }
    assert_silent(&game.device);
}

#[test]
fn warm_and_cold_switches_leave_memory_threads_and_descriptors_flat() {
    let Some(mut game) = Game::start(DeviceDesc::new().backend("vulkan")) else { return };
    let mut run = |rounds| {
        for keep_warm in [true, false].repeat(rounds) {
            for backend in BACKENDS {
                game.device.switch(&SwitchDesc::new(*backend).keep_warm(keep_warm)).unwrap();
                game.frame().unwrap();
            }
        }
        game.assert_shows_a_frame();
        game.device.wait_idle().map(|()| Footprint::now()).unwrap()
    };
    assert_flat([run(5), run(30)]);
}
