//! The driver's own GLSL as a shader language.

use rhi_abi::{
    InterfaceId, ShaderLanguage,
    sdk::{Component, Error, Implementation, Result},
};

pub(crate) struct DriverGlsl;

pub(super) const LANGUAGE: InterfaceId = InterfaceId::new("rhi.shader.gl-glsl/1");

impl Component for DriverGlsl {
    const NAME: &str = "gl-glsl";
    const DESCRIPTION: &str = "The OpenGL driver's own GLSL";
    const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn ShaderLanguage>()];

    fn create() -> Result<Self> {
        Ok(Self)
    }
}

impl ShaderLanguage for DriverGlsl {
    fn backend(&self) -> Result<String> {
        Ok("gl".into())
    }

    fn to_wgsl(&self, _: &str, _: &str) -> Result<String> {
        Err(Error::unsupported("the driver's GLSL is not portable"))
    }
}
