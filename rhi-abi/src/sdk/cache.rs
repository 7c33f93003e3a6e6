//! A plugin's side of the [`CacheTable`].

use crate::{AnswerSink, CacheTable, DeviceDesc, Growable, Handle, RenderPipelineDesc, ShaderStage, Slice};
use std::{fmt::Debug, ptr};

/// The host's storage for translated shaders and driver pipelines.
#[derive(Clone, Copy, Debug)]
pub struct Cache(CacheTable);

impl Cache {
    /// The cache of a device that is being opened, if the program gave it one.
    ///
    /// # Safety
    /// `desc` is the host's, and neither the result nor a copy is used once that device is dropped.
    pub unsafe fn of(desc: &DeviceDesc) -> Option<Self> {
        // SAFETY: the host's pointer is null or leads to its table.
        (!desc.cache.is_null()).then(|| Self(unsafe { CacheTable::read_from(desc.cache) }))
    }

    /// What was stored under `key`, if it is still there.
    pub fn get(&self, key: &CacheKey) -> Option<Vec<u8>> {
        unsafe extern "C" fn write(context: Handle, bytes: Slice<'_, u8>) {
            // SAFETY: the context is the option below, which nothing else uses until the call has returned.
            unsafe { *context.0.cast() = Some(bytes.get().to_vec()) };
        }
        let mut value = None::<Vec<u8>>;
        let answer = AnswerSink { context: Handle(ptr::from_mut(&mut value).cast()), write };
        // SAFETY: `of`'s caller vouches for the table.
        unsafe { self.0.get?(self.0.context, key.as_bytes().into(), &answer) };
        value
    }

    /// Stores a value, in place of any that `key` had.
    pub fn put(&self, key: &CacheKey, value: &[u8]) {
        // SAFETY: `of`'s caller vouches for the table.
        self.0.put.inspect(|put| unsafe { put(self.0.context, key.as_bytes().into(), value.into()) });
    }
}

/// All that a cached value depends on, in parts that cannot run into each other.
#[derive(Clone, Debug)]
#[must_use]
pub struct CacheKey(Vec<u8>);

impl CacheKey {
    /// Starts with what kind of value it is, and the version of the code that makes such values.
    pub fn new(kind: &str, version: &str) -> Self {
        Self(Vec::new()).bytes(kind).bytes(version)
    }

    /// Adds bytes.
    pub fn bytes(mut self, part: impl AsRef<[u8]>) -> Self {
        self.0.extend((part.as_ref().len() as u64).to_le_bytes());
        self.0.extend_from_slice(part.as_ref());
        self
    }

    /// Adds a value by its debug text, which must show all of it and no address.
    pub fn value(self, part: impl Debug) -> Self {
        self.bytes(format!("{part:?}"))
    }

    /// Adds a shader stage, with its code.
    pub fn stage(self, stage: &ShaderStage) -> Self {
        self.value((stage.language, stage.entry_point)).bytes(stage.code.get())
    }

    /// Adds a render pipeline's stages and state, but not its label.
    pub fn render_pipeline(self, desc: &RenderPipelineDesc) -> Self {
        let stages = [&desc.vertex, &desc.task, &desc.mesh, &desc.fragment];
        stages.into_iter().fold(self, Self::stage).value(RenderPipelineDesc { label: "".into(), ..*desc })
    }

    /// The key as it crosses the ABI.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}
