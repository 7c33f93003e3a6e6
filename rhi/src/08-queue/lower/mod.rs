//! Lists that a backend cannot run as they were recorded.
//!
//! They are rewritten as they are submitted, since only then are the driver, the acceleration structures and the tables
//! known. Each is cut into [runs](runs), between which the host does work of its own.

mod copies;
mod mesh;
mod native;
mod probe;
mod runs;
mod structures;
mod tables;
mod tree;

pub(super) use mesh::MeshBuffers;
pub(super) use structures::Structures;
pub(super) use tables::{Heap, Written};

use super::{Gpu, decode::HostCopy, turn::Turn};
use crate::{
    Result,
    backend::Local,
    object::{BindGroupObject, ComputePipelineObject, Maker, PipelineLayoutObject, RenderPipelineObject},
    record::{BuildMark, Recording},
};
use rhi_abi::{
    Features,
    command::{Command, Commands, ObjectId, SetBindGroup},
};
use runs::Runs;
use std::{any::Any, collections::HashMap, sync::Arc};

struct Lowering<'a> {
    gpu: &'a Gpu,
    maker: Maker<'a>,
    list: &'a Recording,
    runs: Runs<'a>,
    /// By the id of a group that holds acceleration structures, what stands for it in this pass.
    groups: HashMap<u32, Arc<Local>>,
    /// What has been marked as built, and has not been given its form yet.
    marked: Vec<Arc<crate::object::StructureObject>>,
    /// Only if the list has tables.
    heap: Option<&'a mut Heap>,
    /// The residents that read as empty, by their rows.
    hidden: Vec<u32>,
    /// Where the jobs of the next emulated task or mesh stage go.
    job_offset: u64,
    /// What must outlive the runs, beside their own objects.
    kept: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Gpu {
    pub(super) fn maker(&self) -> Maker<'_> {
        Maker { store: &self.pool.store, backend: self }
    }

    /// After an error, what came before it in the list runs all the same.
    pub(super) fn enqueue_lowered(&self, turn: &Turn, list: &mut Recording, heap: Option<&mut Heap>) -> Result<()> {
        list.flatten();
        let mut builds = std::mem::take(&mut list.builds).into_iter();
        let mut lowering = Lowering {
            gpu: self,
            maker: self.maker(),
            list,
            runs: Runs::new(self, turn, list),
            groups: HashMap::new(),
            marked: Vec::new(),
            heap,
            hidden: Vec::new(),
            job_offset: 0,
            kept: Vec::new(),
        };
        let mut lower = || {
            lowering.compact_structures()?;
            let mut commands = Commands::new(list.stream.words());
            loop {
                if commands.next_if::<BuildMark>().is_some() {
                    builds.next().into_iter().for_each(|build| lowering.note_build(build));
                } else if let Some(command) = commands.next() {
                    lowering.lower(command, &mut commands)?;
                } else {
                    return lowering.form_marked();
                }
            }
        };
        let outcome = lower();
        lowering.runs.cut();
        let shown = lowering.hide(Vec::new());
        if !lowering.kept.is_empty() {
            self.queue().uploads().kept.append(&mut lowering.kept);
        }
        outcome.and(shown)
    }
}

fn ends_pass(command: &Command) -> bool {
    matches!(command, Command::EndRenderPass(_) | Command::EndComputePass(_))
}

impl<'a> Lowering<'a> {
    /// The start of a pass takes the rest of it along.
    fn lower(&mut self, command: Command<'a>, rest: &mut Commands<'a>) -> Result<()> {
        if let Some(copy) = HostCopy::of(command, self.list, &self.gpu.driver.adapter) {
            self.runs.cut();
            return copy.run(self.gpu);
        }
        if !matches!(command, Command::BeginRenderPass(..) | Command::BeginComputePass(_)) {
            self.runs.push(command);
            return Ok(());
        }
        let inside = rest.clone().take_while(|command| !ends_pass(command));
        if self.list.needs.contains(Features::RAY_QUERY) {
            self.prepare_structures(inside.clone())?;
        }
        if self.heap.is_some()
            && inside.clone().any(|command| self.layout_of(command).is_some_and(|it| it.residents.is_some()))
        {
            self.prepare_tables(inside.clone())?;
        }
        let emulates = (self.list.needs & self.gpu.driver.adapter.emulated()).contains(Features::MESH_SHADERS);
        if let Command::BeginRenderPass(begin, colors) = command
            && emulates
        {
            return self.emulate_meshes(begin, colors, rest);
        }
        self.runs.push(command);
        for command in rest {
            self.emit(command);
            if ends_pass(&command) {
                break;
            }
        }
        Ok(())
    }

    fn layout_of(&self, command: Command) -> Option<&'a PipelineLayoutObject> {
        match command {
            Command::SetRenderPipeline(set) => {
                Some(&self.list.object::<RenderPipelineObject>(set.pipeline)?.bindings.layout)
            }
            Command::SetComputePipeline(set) => {
                Some(&self.list.object::<ComputePipelineObject>(set.pipeline)?.bindings.layout)
            }
            _ => None,
        }
    }

    fn group(&self, id: ObjectId) -> Option<&'a BindGroupObject> {
        self.list.object(id)
    }

    /// Passes on a command of a pass.
    fn emit(&mut self, command: Command<'a>) {
        if let Command::SetBindGroup(set, offsets) = command
            && let Some(lowered) = self.groups.get(&set.group.0)
        {
            let run = self.runs.current();
            let group = run.retain(lowered);
            return run.stream.push_with(SetBindGroup { group, ..*set }, offsets);
        }
        self.runs.push(command);
        if let Some(layout) = self.layout_of(command) {
            self.set_residents(layout);
        }
    }
}
