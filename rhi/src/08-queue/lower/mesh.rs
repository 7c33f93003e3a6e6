//! Task and mesh stages run as compute, in memory of a fixed size.
//!
//! A pass's commands are held back while its mesh stages write their records. When the buffer of records is full, the pass
//! is drawn so far and ended, and is later begun again. The host lists every workgroup itself, so it waits for the GPU
//! where only that knows how many there are: once for a pass's indirect draws, and once for each draw that has tasks.

use super::{Lowering, ends_pass};
use crate::{
    Result,
    backend::Local,
    base::MAX_BIND_GROUPS,
    object::{BindGroup, BufferObject, Member, MeshEmulation, PipelineLayoutObject, RenderPipelineObject},
    record::{WHOLE_BUFFER, is_mesh_grid},
};
use rhi_abi::{
    BufferUsage, Memory, ObjectKind, Topology,
    command::{
        self as abi, Barrier, Command, Commands, INDIRECT_ARGUMENTS, INDIRECT_STRIDE, LoadOp, ObjectId, State, StoreOp,
    },
};
use rhi_shader::MESH_JOBS;
use std::{collections::BTreeMap, ops::Range, sync::Arc};

const RECORD_WORDS: u32 = 4 << 20;
const PAYLOAD_WORDS: u32 = 1 << 20;
const JOB_BYTES: u64 = 1 << 20;
const JOB_BINDING_BYTES: u64 = (MESH_JOBS as u64 + 1) * 16;

/// The id of a workgroup with the size of its grid, in 16 bits each, and the first word of its payload.
type Job = [u32; 4];

/// They are made for a driver's first emulated draw.
pub(in crate::queue) struct MeshBuffers {
    jobs: Arc<BufferObject>,
    records: Arc<BufferObject>,
    payloads: Arc<BufferObject>,
    for_tasks: BindGroup,
    for_meshes: BindGroup,
    for_draws: BindGroup,
}

/// A mesh pipeline, and what has been set for it.
#[derive(Clone)]
struct Bound<'a> {
    emulation: Arc<MeshEmulation>,
    layout: &'a PipelineLayoutObject,
    /// The groups, and then the immediates.
    set: [Option<Command<'a>>; MAX_BIND_GROUPS + 1],
}

enum Step<'a> {
    Own(Command<'a>),
    Records(Box<Bound<'a>>, Range<u32>),
}

struct Pass<'a, 'l> {
    lowering: &'l mut Lowering<'a>,
    begin: &'a abi::BeginRenderPass,
    colors: &'a [abi::ColorAttachment],
    /// Whether a part of it has been drawn.
    is_resumed: bool,
    steps: Vec<Step<'a>>,
    /// What a later part must set again, by its kind and slot.
    state: BTreeMap<(u8, u32), Command<'a>>,
    debug_groups: Vec<Command<'a>>,
    /// The records' words that the steps will read.
    used_words: u32,
}

fn jobs_of([width, height, depth]: [u32; 3], payload: u32) -> impl Iterator<Item = Job> {
    (0..width * height * depth).map(move |index| {
        let (x, y, z) = (index % width, index / width % height, index / (width * height));
        [x | width << 16, y | height << 16, z | depth << 16, payload]
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn emulate_meshes(
        &mut self,
        begin: &'a abi::BeginRenderPass,
        colors: &'a [abi::ColorAttachment],
        commands: &mut Commands<'a>,
    ) -> Result<()> {
        let indirect = self.read_indirect(commands.clone())?;
        let (steps, state, debug_groups) = Default::default();
        let mut pass =
            Pass { lowering: self, begin, colors, is_resumed: false, steps, state, debug_groups, used_words: 0 };
        let (mut bound, mut set) = (None, [None; _]);
        for command in commands.take_while(|command| !ends_pass(command)) {
            if let Command::SetRenderPipeline(named) = command {
                let pipeline =
                    pass.lowering.list.object::<RenderPipelineObject>(named.pipeline).filter(|it| it.has_mesh_stage);
                let emulated = |it: &'a RenderPipelineObject| {
                    it.emulation(&pass.lowering.maker).map(|own| (own, &*it.bindings.layout))
                };
                bound = pipeline.map(emulated).transpose()?;
            }
            let Some((emulation, layout)) = &bound else {
                pass.hold(command);
                continue;
            };
            let bound = |set| Bound { emulation: emulation.clone(), layout, set };
            match command {
                Command::SetRenderPipeline(_) => {}
                Command::SetBindGroup(group, _) => set[group.index as usize] = Some(command),
                Command::SetImmediates(..) => set[MAX_BIND_GROUPS] = Some(command),
                Command::DrawMesh(draw) => pass.draw(&bound(set), &mut jobs_of(draw.workgroups, 0))?,
                Command::DrawMeshIndirect(abi::DrawMeshIndirect { records }) => {
                    let all = indirect[records.offset as usize..]
                        .chunks(INDIRECT_STRIDE as usize)
                        .take(records.draws as usize);
                    let grids =
                        all.map(|record| bytemuck::pod_read_unaligned(&record[INDIRECT_ARGUMENTS as usize..][..12]));
                    pass.draw(&bound(set), &mut grids.flat_map(|grid| jobs_of(grid, 0)))?;
                }
                other => pass.hold(other),
            }
        }
        pass.draw_part(true)
    }

    /// The checked records of a pass, which all lie in one buffer.
    fn read_indirect(&mut self, pass: Commands<'a>) -> Result<Vec<u8>> {
        let draws = pass.take_while(|command| !ends_pass(command)).filter_map(|command| match command {
            Command::DrawMeshIndirect(draw) => Some(draw.records),
            _ => None,
        });
        let ends = draws.map(|draw| (draw.offset + u64::from(draw.draws) * u64::from(INDIRECT_STRIDE), draw.buffer.0));
        let last = ends.max().and_then(|(end, id)| Some((self.list.shared::<BufferObject>(ObjectId(id))?, end)));
        last.map_or(Ok(Vec::new()), |(buffer, end)| self.runs.read(&buffer, 0..end))
            .map_err(|error| error.during("an indirect mesh draw"))
    }

    fn mesh_buffers(&self) -> Result<&'a MeshBuffers> {
        if let Some(buffers) = self.gpu.mesh_buffers.get() {
            return Ok(buffers);
        }
        let (maker, bytes) = (&self.maker, JOB_BYTES + JOB_BINDING_BYTES);
        let jobs = BufferObject::scratch(maker.registry(), "mesh jobs", bytes, BufferUsage::UNIFORM, Memory::Device);
        let records = self.gpu.storage("mesh records", u64::from(RECORD_WORDS) * 4)?;
        let payloads = self.gpu.storage("task payloads", u64::from(PAYLOAD_WORDS) * 4)?;
        let ([computing, drawing], some_jobs) =
            (maker.mesh_layouts()?, Member::Buffer { buffer: jobs.clone(), offset: 0, size: JOB_BINDING_BYTES });
        let group = |given, taken| {
            maker.create_host_group(&computing, vec![some_jobs.clone(), Member::whole(given), Member::whole(taken)])
        };
        let (for_tasks, for_meshes) = (group(&payloads, &records)?, group(&records, &payloads)?);
        let for_draws = maker.create_host_group(&drawing, vec![Member::whole(&records)])?;
        Ok(self.gpu.mesh_buffers.get_or_init(|| MeshBuffers {
            jobs,
            records,
            payloads,
            for_tasks,
            for_meshes,
            for_draws,
        }))
    }

    /// Sets all that a pipeline of an emulation takes.
    fn bind(&mut self, Bound { emulation, layout, set }: &Bound<'a>, own: &BindGroup, offsets: &[u32]) {
        let groups = set.iter().zip(layout.expected).filter(|(_, expected)| *expected != PipelineLayoutObject::UNUSED);
        let immediates = set[MAX_BIND_GROUPS].filter(|_| layout.immediate_size > 0);
        groups.filter_map(|(command, _)| *command).chain(immediates).for_each(|command| self.emit(command));
        self.set_residents(layout);
        let run = self.runs.current();
        let group = run.retain(&own.0);
        run.stream.push_with(abi::SetBindGroup { index: emulation.own_group, group }, offsets);
    }
}

impl<'a> Pass<'a, '_> {
    fn hold(&mut self, command: Command<'a>) {
        let key = match command {
            Command::SetVertexBuffer(set) => Some((0, set.slot)),
            Command::SetIndexBuffer(_) => Some((1, 0)),
            Command::SetViewport(_) => Some((2, 0)),
            Command::SetScissor(_) => Some((3, 0)),
            Command::SetBlendConstant(_) => Some((4, 0)),
            Command::SetStencilReference(_) => Some((5, 0)),
            _ => None,
        };
        self.state.extend(key.zip(Some(command)));
        match command {
            Command::PushDebugGroup(..) => self.debug_groups.push(command),
            Command::PopDebugGroup(_) => _ = self.debug_groups.pop(),
            _ => {}
        }
        self.steps.push(Step::Own(command));
    }

    /// `first` has the workgroups of the pipeline's first stage.
    fn draw(&mut self, bound: &Bound<'a>, first: &mut dyn Iterator<Item = Job>) -> Result<()> {
        let MeshEmulation { task: Some(task), payload_words, .. } = &*bound.emulation else {
            return self.run_meshes(bound, first);
        };
        let (buffers, most) = (self.lowering.mesh_buffers()?, PAYLOAD_WORDS / (3 + payload_words));
        loop {
            let place = |(index, [x, y, z, _]): (u32, Job)| [x, y, z, most * 3 + index * payload_words];
            let tasks: Vec<_> = (0..most).zip(&mut *first).map(place).collect();
            if tasks.is_empty() {
                return Ok(());
            }
            for (start, jobs) in (0..).step_by(MESH_JOBS as usize).zip(tasks.chunks(MESH_JOBS as usize)) {
                self.dispatch(bound, task, (&buffers.for_tasks, &buffers.payloads), start * 3, jobs)?;
            }
            let sizes = self.lowering.runs.read(&buffers.payloads, 0..tasks.len() as u64 * 12);
            let sizes = sizes.map_err(|error| error.during("a draw with a task stage"))?;
            let grids = sizes.chunks_exact(12).map(bytemuck::pod_read_unaligned).zip(&tasks);
            let grids = grids.filter(|(grid, _)| is_mesh_grid(*grid));
            self.run_meshes(bound, &mut grids.flat_map(|(grid, task)| jobs_of(grid, task[3])))?;
        }
    }

    fn run_meshes(&mut self, bound: &Bound<'a>, workgroups: &mut dyn Iterator<Item = Job>) -> Result<()> {
        let (buffers, words) = (self.lowering.mesh_buffers()?, bound.emulation.output.record_words);
        let mut workgroups = workgroups.peekable();
        while workgroups.peek().is_some() {
            if self.used_words.div_ceil(words) >= RECORD_WORDS / words {
                self.draw_part(false)?;
            }
            let first = self.used_words.div_ceil(words);
            let jobs: Vec<_> =
                workgroups.by_ref().take((RECORD_WORDS / words - first).min(MESH_JOBS) as usize).collect();
            self.dispatch(bound, &bound.emulation.mesh, (&buffers.for_meshes, &buffers.records), first, &jobs)?;
            let end = first + jobs.len() as u32;
            self.steps.push(Step::Records(bound.clone().into(), first..end));
            self.used_words = end * words;
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        bound: &Bound<'a>,
        pipeline: &Arc<Local>,
        (group, given): (&BindGroup, &Arc<BufferObject>),
        first: u32,
        jobs: &[Job],
    ) -> Result<()> {
        let (lowering, rows) = (&mut *self.lowering, [&[[first, 0, 0, 0]], jobs].concat());
        if lowering.job_offset > JOB_BYTES {
            lowering.runs.cut();
            lowering.job_offset = 0;
        }
        let (offset, bytes) = (lowering.job_offset, bytemuck::cast_slice(&rows));
        lowering.gpu.write_buffer(&lowering.mesh_buffers()?.jobs, offset, bytes)?;
        lowering.job_offset += (bytes.len() as u64).next_multiple_of(lowering.maker.limits().min_uniform_alignment);

        let (object, pipeline) = (lowering.runs.current().retain(given), lowering.runs.current().retain(pipeline));
        let barrier = |before, after| Barrier {
            kind: ObjectKind::Buffer,
            object,
            before,
            after,
            range: WHOLE_BUFFER,
            ..Barrier::default()
        };
        lowering.runs.order_writes([barrier(State::Read, State::Storage)]);
        lowering.runs.current().stream.push(abi::BeginComputePass {});
        lowering.runs.current().stream.push(abi::SetComputePipeline { pipeline });
        lowering.bind(bound, group, &[offset as u32]);
        let run = lowering.runs.current();
        run.stream.push(abi::Dispatch { workgroups: [jobs.len() as u32, 1, 1] });
        run.stream.push(abi::EndComputePass {});
        run.push_barriers([barrier(State::Storage, State::Read)]);
        Ok(())
    }

    /// Only the first part clears, and only the last resolves and discards.
    fn draw_part(&mut self, is_last: bool) -> Result<()> {
        let (lowering, mut begin, mut colors) = (&mut *self.lowering, *self.begin, self.colors.to_vec());
        let buffers = (self.used_words > 0).then(|| lowering.mesh_buffers()).transpose()?;
        if std::mem::replace(&mut self.is_resumed, true) {
            colors.iter_mut().for_each(|color| color.load = LoadOp::Load);
            (begin.depth.depth_load, begin.depth.stencil_load) = (LoadOp::Load, LoadOp::Load);
        }
        if !is_last {
            colors.iter_mut().for_each(|color| (color.store, color.resolve) = (StoreOp::Store, ObjectId::NONE));
            (begin.depth.depth_store, begin.depth.stencil_store) = (StoreOp::Store, StoreOp::Store);
        }
        if buffers.is_some() {
            lowering.runs.order_writes([]);
        }
        lowering.runs.current().stream.push_with(begin, &colors);
        let again = self.debug_groups.iter().chain(self.state.values()).copied().map(Step::Own).collect();
        for step in std::mem::replace(&mut self.steps, again) {
            match (step, buffers) {
                (Step::Own(command), _) => lowering.emit(command),
                (Step::Records(bound, records), Some(buffers)) => {
                    let (run, MeshEmulation { draw, output, .. }) = (lowering.runs.current(), &*bound.emulation);
                    let pipeline = run.retain(draw);
                    run.stream.push(abi::SetRenderPipeline { pipeline });
                    lowering.bind(&bound, &buffers.for_draws, &[]);
                    let corners = match output.topology {
                        Topology::Points => 1,
                        Topology::Lines => 2,
                        _ => 3,
                    };
                    let (vertices, instances) = (output.primitives * corners, records.end - records.start);
                    lowering.runs.current().stream.push(abi::Draw {
                        vertices,
                        instances,
                        first_vertex: 0,
                        first_instance: records.start,
                    });
                }
                (Step::Records(..), None) => {}
            }
        }
        self.debug_groups.iter().for_each(|_| lowering.runs.push(Command::PopDebugGroup(&abi::PopDebugGroup {})));
        lowering.runs.current().stream.push(abi::EndRenderPass {});
        self.used_words = 0;
        Ok(())
    }
}
