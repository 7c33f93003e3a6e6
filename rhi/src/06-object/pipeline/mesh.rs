//! What a render pipeline with a mesh stage must keep to, and the pipelines that stand for it where that is emulated.

use super::{Bindings, RenderPipelineObject, check::locations, compute::compile_compute};
use crate::{
    Result,
    backend::{Adapter, Local, Object},
    object::{BindGroupLayoutObject, Maker},
    shader::{Stage, on_deep_stack},
};
use rhi_abi::{
    Access, BindingKind, LayoutEntry, MAX_MESH_INVOCATIONS, MAX_MESH_MEMORY, MAX_MESH_OUTPUTS, MAX_MESH_PAYLOAD,
    ObjectKind, Stages,
};
use rhi_shader::{Lowering, MeshOutput};
use std::sync::Arc;

pub(super) fn check_stage(stage: &Stage) -> Result<()> {
    let invocations = stage.workgroup_size.iter().fold(1, |all: u32, &side| all.saturating_mul(side));
    let most = MAX_MESH_INVOCATIONS;
    ensure!((1..=most).contains(&invocations), Limit, "a workgroup of {stage} must have 1 to {most} invocations");
    ensure!(stage.workgroup_size[2] <= 64, Limit, "a workgroup of {stage} is at most 64 deep");
    ensure!(stage.payload_bytes <= MAX_MESH_PAYLOAD, Limit, "the payload of {stage} may have {MAX_MESH_PAYLOAD} bytes");
    let (memory, outputs) = (memory_of(stage), stage.mesh.map_or(0, |mesh| mesh.bytes.into()));
    ensure!(
        memory.max(outputs) <= MAX_MESH_MEMORY.into(),
        Limit,
        "{stage} has {memory} bytes of variables and payload, and {outputs} of outputs; each may be {MAX_MESH_MEMORY}"
    );
    ensure!(
        stage.mesh.is_none_or(|mesh| mesh.vertices.max(mesh.primitives) <= MAX_MESH_OUTPUTS),
        Limit,
        "{stage} may give {MAX_MESH_OUTPUTS} vertices and as many primitives"
    );
    Ok(())
}

fn memory_of(stage: &Stage) -> u64 {
    stage.workgroup_bytes + u64::from(stage.payload_bytes.next_multiple_of(16))
}

pub(super) fn check_stages(task: Option<&Stage>, mesh: &Stage, fragment: Option<&Stage>) -> Result<()> {
    task.into_iter().chain([mesh]).try_for_each(check_stage)?;
    let (given, taken) = (task.map_or(0, |task| task.payload_bytes), mesh.payload_bytes);
    ensure!(given == taken, Interface, "{mesh} takes a payload of {taken} bytes, and a task stage gives it {given}");
    let reads_index = fragment.is_some_and(|fragment| fragment.has_primitive_index);
    ensure!(mesh.has_primitive_index || !reads_index, Interface, "{mesh} must give the `primitive_index` that is read");
    Ok(())
}

/// The pipelines of an emulation. Each takes the groups of the program, that of any residents, and then its own.
pub(crate) struct MeshEmulation {
    pub task: Option<Arc<Local>>,
    pub mesh: Arc<Local>,
    pub draw: Arc<Local>,
    pub own_group: u32,
    pub payload_words: u32,
    pub output: MeshOutput,
}

impl Maker<'_> {
    /// The layouts of an emulation's own group: for its compute stages, and for its draws.
    pub(crate) fn mesh_layouts(&self) -> Result<[Arc<BindGroupLayoutObject>; 2]> {
        let [computing, drawing] = own_entries();
        Ok([self.intern_layout(computing)?, self.intern_layout(drawing)?])
    }
}

fn own_entries() -> [Vec<LayoutEntry>; 2] {
    let storage = |binding, stages, access| LayoutEntry {
        binding,
        stages,
        access,
        kind: BindingKind::StorageBuffer,
        ..Default::default()
    };
    let jobs = LayoutEntry { stages: Stages::COMPUTE, dynamic: true, ..Default::default() };
    let computing =
        vec![jobs, storage(1, Stages::COMPUTE, Access::ReadWrite), storage(2, Stages::COMPUTE, Access::Read)];
    [computing, vec![storage(0, Stages::VERTEX, Access::Read)]]
}

impl RenderPipelineObject {
    pub(super) fn check_emulation_on(&self, adapter: &Adapter) -> Result<()> {
        for stage in self.task.iter().chain([&self.first]) {
            ensure_limit!(
                adapter.limits,
                max_workgroup_storage_size,
                memory_of(stage),
                format_args!("the memory of {stage}")
            );
        }
        own_entries().iter().try_for_each(|own| self.bindings.layout.check_with(adapter, Some(own)))
    }

    /// It is made on first use on each driver.
    pub(crate) fn emulation(&self, maker: &Maker) -> Result<Arc<MeshEmulation>> {
        let driver = maker.backend.driver();
        if let Some(known) = driver.lowered(&self.slot) {
            return Ok(known);
        }
        let made =
            on_deep_stack(|| self.emulate(maker)).map_err(|error| error.during(format_args!("creating {}", self.slot)));
        let made = Arc::new(made?);
        driver.set_lowered(&self.slot, Some(made.clone()));
        Ok(made)
    }

    fn emulate(&self, maker: &Maker) -> Result<MeshEmulation> {
        let (driver, Bindings { layout, .. }, mesh) = (maker.backend.driver(), &self.bindings, &self.first);
        self.check_on(&driver.adapter)?;
        let output = mesh.mesh.ok_or_else(|| invalid!(Interface, "{mesh} gives no primitives"))?;
        let primitive_index = mesh.has_primitive_index.then(|| locations(&mesh.outputs) as u32);
        let lowering = Lowering { primitive_index, ..layout.lowering(&driver.adapter) };
        let own = |kind, handle, from: Arc<dyn Object>| driver.own(maker.registry(), kind, handle, 0, vec![from]);
        let extended = |group: Arc<BindGroupLayoutObject>, stages| {
            let handle = layout.build_with(driver, Some(&group), stages)?;
            let mut groups: Vec<Arc<dyn Object>> = vec![group];
            groups.extend(layout.groups.iter().chain(&layout.residents).map(|group| group.clone() as _));
            Ok::<_, crate::Error>(driver.own(maker.registry(), ObjectKind::PipelineLayout, handle, 0, groups))
        };
        let [computing, drawing] = maker.mesh_layouts()?;
        let (computing, drawing) =
            (extended(computing, Stages::COMPUTE)?, extended(drawing, Stages::VERTEX | Stages::FRAGMENT)?);
        let compute = |stage: &Stage| {
            let handle = compile_compute(driver, &self.slot, stage, &*computing, &lowering)?;
            Ok::<_, crate::Error>(own(ObjectKind::ComputePipeline, handle, computing.clone()))
        };
        let draw = self.compile(driver, &*drawing, [None, Some(&mesh.mesh_reader(&lowering)?)], &lowering)?;
        let draw = own(ObjectKind::RenderPipeline, draw, drawing.clone());
        Ok(MeshEmulation {
            task: self.task.as_ref().map(compute).transpose()?,
            mesh: compute(mesh)?,
            draw,
            own_group: lowering.mesh_group,
            payload_words: mesh.payload_bytes / 4,
            output,
        })
    }
}
