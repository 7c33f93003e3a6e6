//! How cases wait in a web page: each awaits the library's futures, while the browser keeps its stack suspended.

use crate::case::{Case, Stop};
use bytemuck::Pod;
use rhi::{Device, DeviceDesc, ErrorKind, Features, Readback, Result, Root};
use std::sync::mpsc;

const GLSL: &str = "GLSL, whose compiler does not build for a page";

#[expect(deprecated, reason = "wasm-bindgen marks its promise integration so while it is new")]
fn suspend<T: 'static>(future: impl IntoFuture<Output = T> + 'static) -> T {
    let (sender, outcome) = mpsc::channel();
    let promise = wasm_bindgen_futures::future_to_promise(async move { Ok(sender.send(future.await).is_ok().into()) });
    wasm_bindgen_futures::jspi_block_on_promise(&promise).expect("the promise is never rejected");
    outcome.try_recv().expect("the future has ended")
}

pub fn open(root: &Root, desc: &DeviceDesc) -> Result<Device> {
    let (root, desc) = (root.clone(), desc.clone());
    suspend(async move { root.open_async(&desc).await })
}

pub fn idle(device: &Device) -> Result<()> {
    suspend(device.fence()?).and_then(|()| device.wait_idle())
}

pub fn values<T: Pod>(readback: Readback) -> Result<Vec<T>> {
    suspend(readback.values())
}

pub fn bytes(readback: Readback) -> Result<Vec<u8>> {
    suspend(readback)
}

/// Nothing happens until a page returns to the browser.
pub fn pause(device: &Device) -> Result<()> {
    idle(device)
}

pub fn on_threads<T: Send, C: FromIterator<T>>(count: u32, work: impl Fn(u32) -> T + Sync) -> C {
    (0..count).map(work).collect()
}

/// What a case's end comes to on this platform.
pub fn weigh(case: &Case, stop: Stop) -> Stop {
    let lacks_glsl = |message: &str| message.contains("GLSL needs the cargo feature");
    let may_need_waits =
        case.features.intersects(Features::BC | Features::ETC2 | Features::ASTC | Features::MESH_SHADERS);
    match &stop {
        Stop::Error(error) if lacks_glsl(&error.to_string()) => Stop::Lacks(GLSL.into()),
        Stop::Wrong(message, _) if lacks_glsl(message) => Stop::Lacks(GLSL.into()),
        Stop::Error(error) if error.kind() == ErrorKind::WouldBlock && may_need_waits => Stop::Lacks(error.to_string()),
        _ => stop,
    }
}
