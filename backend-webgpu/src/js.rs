//! The two JavaScript files, and the objects that they keep.

use rhi_abi::{
    Status,
    sdk::{Error, Result, note_progress},
};
use serde_json::{Value, json};
use std::{cell::RefCell, collections::HashMap};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/js/gpu.js")]
extern "C" {
    type Request;
    #[wasm_bindgen(constructor)]
    fn new(features: Option<&str>, progress: &Closure<dyn Fn()>) -> Request;
    #[wasm_bindgen(method, getter)]
    fn answer(this: &Request) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn refusal(this: &Request) -> Option<String>;

    #[derive(Clone)]
    pub(crate) type Gpu;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn completed(this: &Gpu) -> f64;
    #[wasm_bindgen(method, getter)]
    pub(crate) fn loss(this: &Gpu) -> Option<String>;
    #[wasm_bindgen(method, catch)]
    fn create(this: &Gpu, maker: u32, method: &str, descriptor: &str) -> Result<u32, Exception>;
    #[wasm_bindgen(method, catch, js_name = createSurface)]
    fn create_surface(this: &Gpu, canvas: &JsValue) -> Result<u32, Exception>;
    #[wasm_bindgen(method)]
    fn destroy(this: &Gpu, object: u32);
    #[wasm_bindgen(method)]
    pub(crate) fn close(this: &Gpu);
    #[wasm_bindgen(method, catch)]
    pub(crate) fn write(this: &Gpu, buffer: u32, offset: u32, bytes: &[u8]) -> Result<(), Exception>;
    #[wasm_bindgen(method, catch)]
    pub(crate) fn read(this: &Gpu, buffer: u32, offset: u32, bytes: &mut [u8]) -> Result<(), Exception>;
    #[wasm_bindgen(method)]
    pub(crate) fn unmap(this: &Gpu, buffer: u32);
    #[wasm_bindgen(method)]
    pub(crate) fn signal(this: &Gpu, serial: f64, readbacks: &[u32]);
    #[wasm_bindgen(method, catch)]
    pub(crate) fn present(this: &Gpu, surface: u32, frame: u32) -> Result<(), Exception>;
}

#[wasm_bindgen(module = "/js/commands.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    pub(crate) fn run(gpu: &Gpu, label: Option<&str>, words: &[u32], rare_calls: Option<&str>)
    -> Result<(), Exception>;
}

#[wasm_bindgen]
extern "C" {
    pub(crate) type Exception;
    #[wasm_bindgen(method, js_name = toString)]
    fn text(this: &Exception) -> String;
}

impl From<Exception> for Error {
    fn from(exception: Exception) -> Self {
        Self::failed(exception.text())
    }
}

thread_local! {
    static PROGRESS: Closure<dyn Fn()> = Closure::new(note_progress);
    static REQUESTS: RefCell<HashMap<Option<String>, Request>> = RefCell::default();
}

/// A device with these features, given in JSON, or else the adapter's description. The first call asks the browser, and
/// the first one after it has answered takes the answer.
pub(crate) fn request(features: Option<String>) -> Result<JsValue> {
    REQUESTS.with_borrow_mut(|requests| {
        let ask = || PROGRESS.with(|progress| Request::new(features.as_deref(), progress));
        let request = requests.remove(&features).unwrap_or_else(ask);
        match (request.answer(), request.refusal()) {
            (_, Some(refusal)) => Err(Error::unsupported(refusal)),
            (answer, None) if !answer.is_undefined() => Ok(answer),
            _ => {
                requests.insert(features, request);
                Err(Error::new(Status::Pending, "a page cannot wait for the browser to open a device"))
            }
        }
    })
}

/// One of WebGPU's objects. Dropping it destroys that.
pub(crate) struct Object {
    pub number: u32,
    gpu: Gpu,
}

impl Gpu {
    /// Calls a method of the device.
    pub fn make(&self, method: &str, descriptor: &Value) -> Result<Object> {
        Ok(Object { number: self.create(0, method, &descriptor.to_string())?, gpu: self.clone() })
    }

    pub fn surface(&self, canvas: &JsValue) -> Result<Object> {
        let number = self.create_surface(canvas).map_err(|error| Error::new(Status::SurfaceLost, error.text()))?;
        Ok(Object { number, gpu: self.clone() })
    }
}

impl Object {
    /// What stands for it in a descriptor.
    pub fn json(&self) -> Value {
        json!({ "$": self.number })
    }

    pub fn make(&self, method: &str, descriptor: &Value) -> Result<Self> {
        Ok(Self { number: self.gpu.create(self.number, method, &descriptor.to_string())?, gpu: self.gpu.clone() })
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        self.gpu.destroy(self.number);
    }
}
