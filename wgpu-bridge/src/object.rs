//! WebGPU's invalid objects, which `rhi` has no need of.

use crate::{
    context::Context,
    failure::{Failure, Result},
};
use std::{fmt, sync::Arc};
use wgpu::custom::*;

/// The result of a `create_` call. wgpu hands one out even when the call fails, and each use of it then fails.
pub(crate) struct Made<T, C = Arc<Context>> {
    /// A bind group has no calls of its own, and does without.
    pub context: C,
    /// Without one, the failure of each use.
    pub value: Result<T, Box<Failure>>,
}

impl<T> Made<T> {
    pub fn new(context: &Arc<Context>, value: T) -> Self {
        Self { context: context.clone(), value: Ok(value) }
    }
}

impl<T, C> Made<T, C> {
    #[inline(always)]
    pub fn get(&self) -> Result<&T> {
        self.value.as_ref().map_err(|failure| Failure::clone(failure))
    }
}

impl<T, C> fmt::Debug for Made<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.value.is_ok() { "an object of the rhi bridge" } else { "an invalid object" })
    }
}

/// What is behind one of wgpu's handles, given its `as_custom()`.
#[inline(always)]
pub(crate) fn valid<T>(object: Option<&Made<T>>) -> Result<&T> {
    ours(object)?.get()
}

#[inline(always)]
pub(crate) fn ours<T>(object: Option<&T>) -> Result<&T> {
    object.ok_or_else(|| invalid!("an object belongs to another backend of wgpu, not to the rhi bridge"))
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
