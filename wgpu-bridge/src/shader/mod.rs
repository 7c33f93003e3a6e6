//! Shader modules.

#[cfg(feature = "naga-ir")]
mod naga_ir;
mod source;

use crate::{
    context::Context,
    failure::{Failure, Result, outside_core},
    object::{Made, valid},
};
use rhi::{ShaderDesc, Stages};
use std::{future::ready, ops::Range, pin::Pin, sync::Arc};
use wgpu::custom::*;

#[derive(Debug)]
pub(crate) struct Module {
    code: Made<Code>,
    messages: Vec<wgpu::CompilationMessage>,
}

enum Code {
    Shader(rhi::Shader),
    #[cfg(feature = "naga-ir")]
    Naga(Box<naga_ir::NagaModule>, Settings, rhi::Device),
}

/// What a module is made with, beside its source.
struct Settings {
    label: Option<String>,
    is_trusted: bool,
}

/// One stage of a pipeline.
pub(crate) struct Stage<'a> {
    pub shader: rhi::Shader,
    pub entry: String,
    /// Those that the shader does not hold already.
    pub constants: &'a [(&'a str, f64)],
}

impl Settings {
    fn apply(&self, desc: ShaderDesc) -> ShaderDesc {
        let desc = self.label.iter().fold(desc, ShaderDesc::label);
        // SAFETY: wgpu's caller, who turned both checks off, has promised the same.
        if self.is_trusted { unsafe { desc.trusted() } } else { desc }
    }
}

impl Module {
    pub fn new(context: &Arc<Context>, desc: &wgpu::ShaderModuleDescriptor, checks: wgpu::ShaderRuntimeChecks) -> Self {
        let is_trusted = !checks.bounds_checks && !checks.force_loop_bounding;
        let (settings, mut messages) = (Settings { label: desc.label.map(str::to_owned), is_trusted }, Vec::new());
        let code = context.make("create_shader_module", desc.label, || {
            #[cfg(feature = "naga-ir")]
            if let wgpu::ShaderSource::Naga(module) = &desc.source {
                return Ok(Code::Naga(naga_ir::NagaModule::new(module)?.into(), settings, context.rhi.clone()));
            }
            let shader = context.rhi.create_shader(settings.apply(source::describe(&desc.source)?));
            shader.map(Code::Shader).map_err(|error| {
                messages.push(wgpu::CompilationMessage {
                    message: error.to_string(),
                    message_type: wgpu::CompilationMessageType::Error,
                    location: error.span().zip(source::text(&desc.source)).and_then(|(span, text)| locate(text, span)),
                });
                Failure::from(error)
            })
        });
        Self { code, messages }
    }

    pub fn passthrough(context: &Arc<Context>, label: wgpu::Label) -> Self {
        let code = context.make("create_shader_module_passthrough", label, || Err(outside_core("passthrough shaders")));
        Self { code, messages: Vec::new() }
    }
}

impl<'a> Stage<'a> {
    pub fn new(
        module: &wgpu::ShaderModule,
        stage: Stages,
        name: Option<&str>,
        options: &wgpu::PipelineCompilationOptions<'a>,
    ) -> Result<Self> {
        match valid(module.as_custom::<Module>().map(|module| &module.code))? {
            Code::Shader(shader) => {
                let all = shader.entry_points().into_iter().filter(|it| it.stage == stage).map(|it| it.name).collect();
                Ok(Self { shader: shader.clone(), entry: choose(all, stage, name)?, constants: options.constants })
            }
            #[cfg(feature = "naga-ir")]
            Code::Naga(module, settings, device) => {
                let entry = choose(module.entry_points(stage), stage, name)?;
                let desc = settings.apply(module.specialise(stage, &entry, options.constants)?);
                Ok(Self { shader: device.create_shader(desc)?, entry, constants: &[] })
            }
        }
    }
}

/// The entry point that is named, or else the only one.
fn choose(mut all: Vec<String>, stage: Stages, name: Option<&str>) -> Result<String> {
    all.retain(|entry| name.is_none_or(|name| name == entry));
    match (name, all.len()) {
        (_, 1) => Ok(all.remove(0)),
        (Some(name), _) => Err(invalid!("the module has no entry point {name:?} of the stage {stage:?}")),
        (None, count) => Err(invalid!("the module has {count} entry points of the stage {stage:?}; name one")),
    }
}

fn locate(text: &str, span: Range<usize>) -> Option<wgpu::SourceLocation> {
    let mark = text.len() - text.trim_start_matches('\u{feff}').len();
    let before = text.get(..mark + span.start)?;
    Some(wgpu::SourceLocation {
        line_number: before.split('\n').count() as u32,
        line_position: before.rsplit('\n').next()?.len() as u32 + 1,
        offset: before.len() as u32,
        length: span.len() as u32,
    })
}

impl ShaderModuleInterface for Module {
    fn get_compilation_info(&self) -> Pin<Box<dyn ShaderCompilationInfoFuture>> {
        Box::pin(ready(wgpu::CompilationInfo { messages: self.messages.clone() }))
    }
}
