//! WebGPU's two states of an object that `rhi` has no need of: invalid, and destroyed.

use crate::{context::Context, failure::Result};
use parking_lot::RwLock;
use std::{fmt, sync::Arc};
use wgpu::custom::*;

/// The result of a `create_` call. wgpu hands one out even when the call fails, and each use of it then fails.
pub(crate) struct Made<T> {
    pub context: Arc<Context>,
    pub value: Option<T>,
    call: &'static str,
    label: String,
}

impl<T> Made<T> {
    pub fn new(context: &Arc<Context>, call: &'static str, label: wgpu::Label, value: Option<T>) -> Self {
        Self { context: context.clone(), value, call, label: label.unwrap_or_default().into() }
    }

    pub fn get(&self) -> Result<&T> {
        self.value.as_ref().ok_or_else(|| invalid!("{self:?} is invalid, because that call failed"))
    }
}

impl<T> fmt::Debug for Made<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the result of {} with the label {:?}", self.call, self.label)
    }
}

/// What is behind one of wgpu's handles, given its `as_custom()`.
pub(crate) fn valid<T>(object: Option<&Made<T>>) -> Result<&T> {
    object.ok_or_else(|| invalid!("an object belongs to another backend of wgpu, not to the rhi bridge"))?.get()
}

/// An object that the program may destroy while it still has handles to it.
pub(crate) struct Destroyable<T> {
    name: String,
    value: RwLock<Option<T>>,
}

impl<T: Clone + fmt::Debug> Destroyable<T> {
    pub fn new(value: T) -> Self {
        Self { name: format!("{value:?}"), value: RwLock::new(Some(value)) }
    }

    pub fn get(&self) -> Result<T> {
        self.value.read().clone().ok_or_else(|| invalid!("{self} has been destroyed"))
    }

    pub fn destroy(&self) {
        let _value = self.value.write().take();
    }
}

impl<T> fmt::Display for Destroyable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// An object of a kind that is outside core WebGPU, and so is never valid.
#[derive(Debug)]
pub(crate) struct Refused;

impl ExternalTextureInterface for Refused {
    fn destroy(&self) {}
}

impl PipelineCacheInterface for Refused {
    fn get_data(&self) -> Option<Vec<u8>> {
        None
    }
}
