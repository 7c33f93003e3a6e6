//! Making a capture's objects, within what the user allows it.

use crate::{
    Error, ErrorKind, Result,
    device::Device,
    object::{Contents, Creation},
    shader::{Shader, ShaderCode},
    wire::{Arg, Item},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NativeShaders {
    Refused,
    Skipped,
    Run,
}

/// What the user lets a capture do.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub native_shaders: NativeShaders,
    pub memory_limit: u64,
    pub memory_used: u64,
}

impl Allowance {
    pub fn make(&self, device: &Device, mut call: Creation) -> Result<Item> {
        match &mut call {
            Creation::create_shader { label, code } => return self.create_shader(device, label, code).map(Item::from),
            Creation::create_buffer { desc } => {
                self.check_memory(desc.size)?;
                *desc = Arg::Owned(Box::new(desc.clone().contents(Contents::Preserve)));
            }
            Creation::create_texture { desc } => {
                self.check_memory(device.with_maker(|maker| desc.checked_bytes(maker))?)?;
                *desc = Arg::Owned(Box::new(desc.clone().contents(Contents::Preserve)));
            }
            Creation::create_acceleration_structure { desc, source } => {
                ensure!(source.is_some(), Descriptor, "a captured acceleration structure has a source");
                *desc = Arg::Owned(Box::new(desc.clone().contents(Contents::Preserve)));
            }
            Creation::create_table { desc } => self.check_memory(u64::from(desc.slots) * 12)?,
            _ => {}
        }
        device.create_again(call)
    }

    fn check_memory(&self, bytes: u64) -> Result<()> {
        let Allowance { memory_limit, memory_used, .. } = *self;
        let total = memory_used.saturating_add(bytes);
        if total <= memory_limit {
            return Ok(());
        }
        let message = format_args!("the capture asks for {total} bytes, above the memory limit of {memory_limit}");
        Err(Error::new(ErrorKind::Capture, message))
    }

    fn create_shader(&self, device: &Device, label: &str, code: &ShaderCode) -> Result<Shader> {
        let desc = code.desc().label(label);
        let native = code.native.filter(|_| self.native_shaders != NativeShaders::Skipped);
        let Some((language, native)) = native else { return device.create_shader(desc) };
        if self.native_shaders == NativeShaders::Refused {
            let message = format_args!(
                "shader {label:?} is native {language:?}, which cannot be checked; allow native shaders only if you \
                 trust the capture"
            );
            return Err(Error::new(ErrorKind::Capture, message));
        }
        // SAFETY: promised to `Capture::allow_native_shaders`.
        unsafe { device.create_native_shader(language, native.0, desc) }
    }
}
