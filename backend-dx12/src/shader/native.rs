//! Direct3D's own HLSL as a shader language.

use rhi_abi::{
    InterfaceId, ShaderLanguage,
    sdk::{Component, Error, Implementation, Result},
};

pub(crate) struct NativeHlsl;

pub(crate) const LANGUAGE: InterfaceId = InterfaceId::new("rhi.shader.hlsl/1");

impl Component for NativeHlsl {
    const NAME: &str = "hlsl";
    const DESCRIPTION: &str = "HLSL for Shader Model 5.1";
    const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn ShaderLanguage>()];

    fn create() -> Result<Self> {
        Ok(Self)
    }
}

impl ShaderLanguage for NativeHlsl {
    fn backend(&self) -> Result<String> {
        Ok(crate::NAME.into())
    }

    fn to_wgsl(&self, _: &str, _: &str) -> Result<String> {
        Err(Error::unsupported("HLSL is not portable"))
    }
}
