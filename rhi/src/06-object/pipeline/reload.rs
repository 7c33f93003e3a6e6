//! Giving live pipelines a shader's new code.

use super::{ComputePipelineObject, RenderPipelineObject};
use crate::{
    Result,
    backend::downcast,
    object::{Maker, Store},
    shader::Shader,
};

impl Maker<'_> {
    pub fn replace_shader(&self, shader: &Shader, new: Shader) -> Result<()> {
        let substitute = |used: &Shader| if used == shader { new.clone() } else { used.latest() };
        let (mut render, mut compute) = (Vec::new(), Vec::new());
        for object in self.registry().live() {
            if let Some(old) = downcast::<RenderPipelineObject>(&object)
                && let Some(desc) = old.origin.as_ref().filter(|desc| desc.shaders().any(|used| used == shader))
            {
                let successor = self.build_render_pipeline(&desc.revised(substitute, Some(&old.bindings)), None)?;
                render.push((old, successor));
            }
            if let Some(old) = downcast::<ComputePipelineObject>(&object)
                && let Some(desc) = old.origin.as_ref().filter(|desc| desc.shader == *shader)
            {
                let successor = self.build_compute_pipeline(&desc.revised(substitute, Some(&old.bindings)), None)?;
                compute.push((old, successor));
            }
        }
        render.into_iter().for_each(|(old, successor)| old.successor.set(successor));
        compute.into_iter().for_each(|(old, successor)| old.successor.set(successor));
        shader.succeed_with(new);
        Ok(())
    }
}

impl Store {
    /// The distinct shaders that the program made its live pipelines from.
    pub(crate) fn shaders_in_use(&self) -> Vec<Shader> {
        let mut shaders = Vec::new();
        for object in self.registry.live() {
            if let Some(pipeline) = downcast::<RenderPipelineObject>(&object) {
                shaders.extend(pipeline.origin.iter().flat_map(|desc| desc.shaders()).cloned());
            }
            if let Some(pipeline) = downcast::<ComputePipelineObject>(&object) {
                shaders.extend(pipeline.origin.iter().map(|desc| desc.shader.clone()));
            }
        }
        shaders.sort_by_key(Shader::address);
        shaders.dedup();
        shaders
    }
}
