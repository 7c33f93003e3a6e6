//! Running out of memory is an error, after which the device goes on.

use crate::{
    bad_use::Scene,
    setup::{BACKENDS, assert_silent, open},
};
use rhi::*;

#[test]
fn any_call_may_find_no_memory() {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return };
        let (survivor, mut errors) = (Scene::new(&device).unwrap(), 0);
        for calls in 0.. {
            device.inject_fault(Fault::OutOfMemory, calls);
            let outcome = Scene::new(&device).and_then(|scene| {
                scene.draw(|pass| pass.draw(0..3, 0..1))?;
                device.read_texture(&scene.picture)?.wait()
            });
            let spared = device.cancel_fault();
            match outcome {
                Ok(pixels) => assert_eq!(pixels, [0, 255, 0, 255].repeat(16), "call {calls} on {backend}"),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::OutOfMemory, "call {calls} on {backend}: {error}");
                    errors += 1;
                }
            }
            survivor.assert_draws();
            if spared {
                break;
            }
        }
        assert!(errors > 10);
        assert_silent(&device);
    }
}

/// The cap on the address space reaches only drivers whose memory is the process's own.
#[cfg(target_os = "linux")]
#[test]
fn a_software_driver_really_runs_out() {
    fn cap(bytes: u64) {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointer is to a live value.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    }
    fn exhaust<T>(make: impl Fn() -> Result<T>) -> Error {
        (0..64).map(|_| make()).collect::<Result<Vec<_>>>().map(drop).expect_err("there was no end to the memory")
    }
    if !crate::alone::is_alone() {
        return;
    }
    for backend in BACKENDS {
        let device = match crate::setup::root().open(&crate::setup::desc(backend).adapter("software")) {
            Ok(device) => device,
            Err(error) => return rhi_testing::skip(error),
        };
        let scene = Scene::new(&device).unwrap();
        scene.assert_draws();
        cap(crate::alone::size("VmSize") + (700 << 20));
        let sheet = TextureDesc::d2([8192; 2], Format::Rgba8Unorm);
        let largest = TextureDesc::new(TextureKind::D2Array, [8192, 8192, 256], Format::Rgba32Float);
        for error in [
            exhaust(|| scene.buffer(256 << 20, BufferUsage::STORAGE)),
            exhaust(|| scene.texture(sheet.clone())),
            exhaust(|| scene.texture(largest.clone())),
            exhaust(|| scene.texture(largest.clone().contents(Contents::Shadow))),
        ] {
            assert_eq!(error.kind(), ErrorKind::OutOfMemory, "on {backend}: {error}");
        }
        scene.assert_draws();
        scene.buffer(256 << 20, BufferUsage::STORAGE).expect("what was dropped is free again");

        // There is room for only one of these at a time, and the queue holds the last one that was dropped.
        scene.device.wait_idle().unwrap();
        cap(crate::alone::size("VmSize") + (450 << 20));
        for number in 0..4u32 {
            let buffer = scene.buffer(256 << 20, BufferUsage::VERTEX).expect("waiting frees the last");
            scene.device.write_buffer(&buffer, 0, &[number]).unwrap();
        }
        scene.assert_draws();
        cap(libc::RLIM_INFINITY);
    }
}
