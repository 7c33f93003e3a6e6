//! What GLSL has and WGSL lacks. It all arrives as SPIR-V, so these are the cases of that too.

mod programs;
mod resources;
mod stages;

use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    programs::add(cases);
    resources::add(cases);
    stages::add(cases);
}

fn kernel(gpu: &Gpu, code: &str) -> Outcome<ComputePipelineDesc> {
    Ok(ComputePipelineDesc::new(
        &gpu.create_shader(ShaderDesc::glsl(format!("#version 450\n{code}"), Stages::COMPUTE))?,
    ))
}

fn fragment(gpu: &Gpu, code: &str) -> Outcome<Shader> {
    Ok(gpu.create_shader(ShaderDesc::glsl(code, Stages::FRAGMENT))?)
}
