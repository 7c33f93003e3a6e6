//! The conformance kit's worker, and the calls that a page must refuse.
#![expect(deprecated, reason = "wasm-bindgen marks its promise integration so while it is new")]

use rhi::{BufferUsage, DeviceDesc, Root};
use rhi_conformance::Answerer;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

thread_local! {
    static ANSWERER: RefCell<Option<Answerer>> = const { RefCell::new(None) };
}

fn main() {
    rhi_web_stage::attach();
}

fn root() -> rhi::Result<Root> {
    let root = Root::new();
    rhi_bundle::link(&root).map(|()| root)
}

/// As [`Answerer::answer`].
#[wasm_bindgen(jspi)]
pub fn answer(name: Option<String>) -> Result<String, String> {
    let mut answerer = ANSWERER.take().unwrap_or_else(|| Answerer::new(root(), &DeviceDesc::new()));
    let answer = answerer.answer(name.as_deref()).map_err(|error| error.to_string());
    ANSWERER.set(Some(answerer));
    answer
}

/// The kind and the message of the error of each call that would block.
#[wasm_bindgen]
pub async fn blocking() -> Result<Vec<String>, JsError> {
    let (root, desc) = (root()?, DeviceDesc::new());
    let opening = root.open(&desc).err();
    let device = root.open_async(&desc).await?;
    let reading = device.read_buffer(&device.create_buffer_with("word", BufferUsage::empty(), &[7u32])?)?.wait().err();
    let errors = [opening, reading, device.fence()?.wait().err(), device.wait_idle().err()];
    Ok(errors.iter().flatten().map(|error| format!("{:?}: {error}", error.kind())).collect())
}
