//! The released programs that need a process of their own: the README's game, whose window needs the main thread, and
//! those that look for plugins beside their program. The released backend is here since it names its crate's root.

#[cfg(target_os = "linux")]
mod window;

mod readme {
    include!("../../released/programs/readme.rs");

    pub fn play() {
        main();
    }
}

#[path = "../../released/programs/backend/adapter.rs"]
#[rustfmt::skip]
mod adapter;
#[path = "../../released/programs/backend/device.rs"]
#[rustfmt::skip]
mod device;

mod bridge {
    use rhi_wgpu_bridge::wgpu;

    include!("../../released/programs/wgpu_bridge_instance.rs");

    pub fn has_an_adapter(root: &rhi::Root) -> bool {
        let display = winit::event_loop::EventLoop::new().unwrap().owned_display_handle();
        pollster::block_on(instance(root, &display).unwrap().request_adapter(&Default::default())).is_ok()
    }
}

use rhi::{BufferUsage, DeviceDesc, Plugin, Result, Root};

#[expect(unused_variables, reason = "the page stops once it has a device")]
fn discover() -> Result<()> {
    include!("../../released/programs/plugins_discovery.rs")
}

fn the_backend_keeps_a_buffer() -> Result<()> {
    let root = Root::new();
    root.link(Plugin::render_system::<adapter::System>())?;
    let device = root.open(&DeviceDesc::new().backend("released"))?;
    let buffer = device.create_buffer_with("numbers", BufferUsage::empty(), &[1u32, 2, 3])?;
    assert_eq!(device.read_buffer(&buffer)?.wait_as::<u32>()?, [1, 2, 3]);
    Ok(())
}

fn main() -> Result<()> {
    match std::env::var("RHI_TEST_PROGRAM").as_deref() {
        Ok("readme") => readme::play(),
        Ok("discovery") => discover()?,
        // SAFETY: the plugins beside a test are the workspace's own.
        Ok("bridge") => assert!(bridge::has_an_adapter(&unsafe { rhi_bundle::root(None) }?)),
        _ => {
            the_backend_keeps_a_buffer()?;
            #[cfg(target_os = "linux")]
            window::run_each();
        }
    }
    Ok(())
}
