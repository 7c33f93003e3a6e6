//! Shaders in logs and captures, which hold their source with its defines and includes carried out.

use super::{Parsed, Shader, ShaderDesc};
use crate::wire::{Bytes, Text};
use rhi_abi::Stages;
use rhi_shader::Code;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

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
    fn of(code: &'a Code) -> Self {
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

impl ShaderDesc {
    pub(crate) fn code(&self) -> ShaderCode<'_> {
        ShaderCode::of(&self.source.code)
    }
}

impl Shader {
    pub(crate) fn code(&self) -> ShaderCode<'_> {
        let native = self.0.native.as_ref().map(|native| (native.name.as_str(), Text(&native.code)));
        ShaderCode { native, ..ShaderCode::of(self.0.module.code()) }
    }
}

impl Parsed {
    pub fn label(&self) -> &str {
        self.module.name()
    }

    /// A shader belongs to no device, so these count down from the top, clear of every device's numbers.
    pub fn serial_number(&self) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(u32::MAX);
        *self.number.get_or_init(|| NEXT.fetch_sub(1, Relaxed))
    }
}
