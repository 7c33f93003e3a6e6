//! Compute pipelines.

use super::layout::{Bindings, ShaderOptions, shader_setters};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    base::Successor,
    object::{BindGroupLayout, Creation, Maker},
    shader::{Reflection, Shader, Stage, on_deep_stack},
};
use rhi_abi::{self as abi, Features, Handle, Limits, Stages};
use rhi_shader::Lowering;
use std::sync::Arc;

/// How to make a [`ComputePipeline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComputePipelineDesc {
    /// A name for errors and debuggers; the shader's at first.
    pub label: String,
    pub(super) shader: Shader,
    entry: Option<String>,
    options: ShaderOptions,
}

wire!(ComputePipelineDesc { label, shader, entry, options });

impl ComputePipelineDesc {
    /// Runs the shader's one compute entry point.
    pub fn new(shader: &Shader) -> Self {
        Self { label: shader.label().into(), shader: shader.clone(), entry: None, options: ShaderOptions::default() }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }

    /// Chooses among several entry points.
    #[must_use]
    pub fn entry(self, name: impl Into<String>) -> Self {
        Self { entry: Some(name.into()), ..self }
    }

    shader_setters!();

    pub(super) fn revised(&self, substitute: impl Fn(&Shader) -> Shader, bindings: Option<&Bindings>) -> Self {
        Self { shader: substitute(&self.shader), options: self.options.keeping(bindings), ..self.clone() }
    }

    fn resolve(&self, maker: &Maker) -> Result<(Stage, Bindings)> {
        self.options.check_constants(&[&self.shader])?;

        let stage = Stage::new(&self.shader, Stages::COMPUTE, self.entry.as_deref(), self.options.of(Stages::COMPUTE))?;
        check_workgroup(maker.limits(), &stage)?;
        let bindings = Bindings::new(maker, &[&stage], &self.options)?;
        Ok((stage, bindings))
    }
}

pub(super) fn check_workgroup(limits: &Limits, stage: &Stage) -> Result<()> {
    let [x, y, z] = stage.workgroup_size.map(u64::from);
    ensure!(x.min(y).min(z) > 0, Interface, "the workgroup of {stage} is empty");
    ensure_limit!(limits, max_workgroup_size_x, x, "the workgroup's size");
    ensure_limit!(limits, max_workgroup_size_y, y, "the workgroup's size");
    ensure_limit!(limits, max_workgroup_size_z, z, "the workgroup's size");
    ensure_limit!(limits, max_workgroup_invocations, (x * y).saturating_mul(z), "the workgroup's size");
    ensure_limit!(limits, max_workgroup_storage_size, stage.workgroup_bytes, "the size of the workgroup variables");
    Ok(())
}

/// A compute shader, ready to dispatch.
#[derive(Clone)]
pub struct ComputePipeline(pub(crate) Arc<ComputePipelineObject>);

pub(crate) struct ComputePipelineObject {
    pub slot: Slot,
    pub bindings: Bindings,
    pub successor: Successor<ComputePipeline>,
    /// What the program asked for. A successor has none.
    pub(super) origin: Option<ComputePipelineDesc>,
    /// What it runs, after any reload of its shader.
    desc: ComputePipelineDesc,
    stage: Stage,
}

impl Maker<'_> {
    pub fn create_compute_pipeline(&self, desc: &ComputePipelineDesc) -> Result<ComputePipeline> {
        self.build_compute_pipeline(&desc.revised(Shader::latest, None), Some(desc.clone()))
    }

    pub(super) fn build_compute_pipeline(
        &self,
        desc: &ComputePipelineDesc,
        origin: Option<ComputePipelineDesc>,
    ) -> Result<ComputePipeline> {
        let (stage, bindings) =
            desc.resolve(self).map_err(|error| error.during(ComputePipelineObject::named(&desc.label)))?;
        let make = |slot| ComputePipelineObject {
            slot,
            bindings,
            successor: Successor::default(),
            origin,
            desc: desc.clone(),
            stage,
        };
        self.create(&desc.label, make).map(ComputePipeline)
    }
}

impl ComputePipeline {
    /// The layout of one `@group`.
    pub fn bind_group_layout(&self, group: u32) -> Result<BindGroupLayout> {
        self.0.bindings.group_layout(&self.0.slot, group)
    }

    /// What its shader reads, writes and binds, after any reload.
    pub fn reflection(&self) -> Reflection {
        self.0.successor.get().as_ref().unwrap_or(self).0.stage.clone()
    }

    /// The invocations of one workgroup, in X, Y and Z.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.0.successor.get().as_ref().unwrap_or(self).0.stage.workgroup_size
    }
}

impl Object for ComputePipelineObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        self.stage.check_on(adapter)?;
        adapter.require(Features::COMPUTE | self.bindings.features)
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let layout = &*self.bindings.layout;
        on_deep_stack(|| compile_compute(driver, &self.slot, &self.stage, layout, &layout.lowering(&driver.adapter)))
    }
}

/// For a compute stage, or for a task or mesh stage that is emulated.
pub(super) fn compile_compute(
    driver: &Driver,
    pipeline: &Slot,
    stage: &Stage,
    layout: &dyn Object,
    lowering: &Lowering,
) -> Result<Handle> {
    let lowered = stage.lowered(lowering)?;
    let stage = lowered.as_ref().unwrap_or(stage);
    let (code, label, trusted) = (stage.code_for(driver)?, pipeline.label().into(), stage.trusted());
    let desc = abi::ComputePipelineDesc { label, compute: code.as_abi(), trusted, ..Default::default() };
    // SAFETY: the stage has been checked against the limits and against the layout, which outlives the pipeline.
    unsafe { driver.create_child(driver.table.create_compute_pipeline, layout, &desc) }
}

impl ComputePipelineObject {
    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_compute_pipeline {
            desc: (&self.desc.revised(Shader::clone, Some(&self.bindings))).into(),
        });
        Ok(())
    }
}
