//! Shaders in logs and captures, which hold their source with its defines and includes carried out.

use super::{Shader, ShaderDesc};
use crate::trace::{Bytes, Text};
use rhi_abi::Stages;
use rhi_shader::Code;
use std::{
    any::Any,
    sync::{
        Arc, Weak,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

pub(crate) struct ShaderCode<'a> {
    portable: Portable<'a>,
    /// The language and the code, if `portable` only declares it.
    pub native: Option<(&'a str, Text<'a>)>,
}

enum Portable<'a> {
    Wgsl(Text<'a>),
    Glsl((Stages, Text<'a>)),
    Spirv(Bytes<'a>),
}

wire!(ShaderCode<'a> { portable, native });
wire_enum!(Portable<'a> { 0 Wgsl(text), 1 Glsl(text), 2 Spirv(bytes) });

impl<'a> ShaderCode<'a> {
    pub(super) fn of(code: &'a Code) -> Self {
        let portable = match code {
            Code::Wgsl(text) => Portable::Wgsl(Text(text)),
            Code::Glsl(text, stage) => Portable::Glsl((*stage, Text(text))),
            Code::Spirv(bytes) => Portable::Spirv(Bytes(bytes)),
        };
        Self { portable, native: None }
    }

    pub fn desc(&self) -> ShaderDesc {
        match self.portable {
            Portable::Wgsl(Text(text)) => ShaderDesc::wgsl(text),
            Portable::Glsl((stage, Text(text))) => ShaderDesc::glsl(text, stage),
            Portable::Spirv(Bytes(bytes)) => ShaderDesc::spirv(bytes),
        }
    }
}

impl Shader {
    pub(crate) fn code(&self) -> ShaderCode<'_> {
        let native = self.0.native.as_ref().map(|native| (native.name.as_str(), Text(&native.code)));
        ShaderCode { native, ..ShaderCode::of(self.0.module.code()) }
    }

    /// A shader belongs to no device, so these count down from the top, clear of every device's numbers.
    pub(crate) fn number(&self) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(u32::MAX);
        *self.0.number.get_or_init(|| NEXT.fetch_sub(1, Relaxed))
    }

    pub(crate) fn downgrade(&self) -> Weak<dyn Any + Send + Sync> {
        Arc::downgrade(&self.0) as _
    }
}
