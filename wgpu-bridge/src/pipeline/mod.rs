//! Render and compute pipelines.

mod state;

use crate::{
    binding::PipelineLayout,
    convert,
    failure::{Result, outside_core},
    object::{Made, valid},
    record::{Signature, Slots},
    shader::Module,
};
use rhi::Stages;
use wgpu::custom::*;

pub(crate) struct RenderPipeline {
    pub raw: rhi::RenderPipeline,
    pub needs: Slots,
    pub signature: Signature,
}

pub(crate) struct ComputePipeline {
    pub raw: rhi::ComputePipeline,
    pub needs: Slots,
}

impl RenderPipeline {
    pub fn new(device: &rhi::Device, desc: &wgpu::RenderPipelineDescriptor) -> Result<Self> {
        let ours = rhi::RenderPipelineDesc::new(Module::shader(desc.vertex.module)?).no_task();
        let name = entry_point(desc.vertex.module, desc.vertex.entry_point, Stages::VERTEX)?;
        Self::complete(device, ours.vertex_entry(name), Stages::VERTEX, desc)
    }

    pub fn with_mesh_stage(device: &rhi::Device, desc: &wgpu::MeshPipelineDescriptor) -> Result<Self> {
        let wgpu::MeshPipelineDescriptor {
            label,
            layout,
            task,
            mesh,
            primitive,
            depth_stencil,
            multisample,
            fragment,
            multiview,
            cache,
        } = desc.clone();
        let wgpu::MeshState { module, entry_point: name, compilation_options } = mesh;
        let mut ours = rhi::RenderPipelineDesc::new(Module::shader(module)?).no_task();
        ours = ours.mesh_entry(entry_point(module, name, Stages::MESH)?);
        if let Some(task) = task {
            ours = ours.task_shader(Module::shader(task.module)?);
            ours = task.entry_point.into_iter().fold(ours, |ours, name| ours.task_entry(name));
            for &(name, value) in task.compilation_options.constants {
                ours = ours.stage_constant(Stages::TASK, name, value);
            }
        }
        let vertex = wgpu::VertexState { module, entry_point: name, compilation_options, buffers: &[] };
        let rest = wgpu::RenderPipelineDescriptor {
            label,
            layout,
            vertex,
            primitive,
            depth_stencil,
            multisample,
            fragment,
            multiview_mask: multiview,
            cache,
        };
        Self::complete(device, ours, Stages::MESH, &rest)
    }

    /// The vertex stage of `desc` stands for the `first`, which `ours` has already.
    fn complete(
        device: &rhi::Device,
        ours: rhi::RenderPipelineDesc,
        first: Stages,
        desc: &wgpu::RenderPipelineDescriptor,
    ) -> Result<Self> {
        let (vertex, fragment, views) = (&desc.vertex, &desc.fragment, convert::views(desc.multiview_mask)?);
        let mut ours = ours.no_fragment().views(views);
        for &(name, value) in vertex.compilation_options.constants {
            ours = ours.stage_constant(first, name, value);
        }
        if let Some(fragment) = fragment {
            ours = ours.fragment_shader(Module::shader(fragment.module)?);
            ours = fragment.entry_point.into_iter().fold(ours, |ours, name| ours.fragment_entry(name));
            for &(name, value) in fragment.compilation_options.constants {
                ours = ours.stage_constant(Stages::FRAGMENT, name, value);
            }
        }
        let groups = supplied_groups(desc.layout, desc.cache)?;
        ours = (0..).zip(groups.unwrap_or_default()).fold(ours, |ours, (index, group)| ours.layout(index, group));
        ours = desc.label.into_iter().fold(ours, |ours, label| ours.label(label));
        state::describe(&mut ours, desc)?;
        let raw = device.create_render_pipeline(&ours)?;

        let mut needs = needed_groups(groups, |index| raw.bind_group_layout(index))?;
        for (slot, buffer) in (0..).zip(vertex.buffers) {
            needs.set(Slots::vertex_buffer(slot), buffer.as_ref().is_some_and(|buffer| !buffer.attributes.is_empty()));
        }
        Ok(Self { raw, needs, signature: Signature::of_pipeline(desc, views) })
    }
}

impl ComputePipeline {
    pub fn new(device: &rhi::Device, desc: &wgpu::ComputePipelineDescriptor) -> Result<Self> {
        let mut ours = rhi::ComputePipelineDesc::new(Module::shader(desc.module)?);
        ours = desc.entry_point.into_iter().fold(ours, |ours, name| ours.entry(name));
        ours = desc.label.into_iter().fold(ours, |ours, label| ours.label(label));
        ours = desc.compilation_options.constants.iter().fold(ours, |ours, &(name, value)| ours.constant(name, value));
        let groups = supplied_groups(desc.layout, desc.cache)?;
        ours = (0..).zip(groups.unwrap_or_default()).fold(ours, |ours, (index, group)| ours.layout(index, group));
        let raw = device.create_compute_pipeline(&ours)?;
        Ok(Self { needs: needed_groups(groups, |index| raw.bind_group_layout(index))?, raw })
    }
}

/// The one that is named, or else the only one of the stage.
fn entry_point(module: &wgpu::ShaderModule, name: Option<&str>, stage: Stages) -> Result<String> {
    let mut all = Module::shader(module)?.entry_points();
    all.retain(|entry| entry.stage == stage && name.is_none_or(|name| name == entry.name));
    match (name, &all[..]) {
        (_, [only]) => Ok(only.name.clone()),
        (Some(name), _) => Err(invalid!("the module has no entry point {name:?} of the stage {stage:?}")),
        (None, _) => Err(invalid!("the module has {} entry points of the stage {stage:?}; name one", all.len())),
    }
}

fn supplied_groups<'a>(
    layout: Option<&'a wgpu::PipelineLayout>,
    cache: Option<&wgpu::PipelineCache>,
) -> Result<Option<&'a [rhi::BindGroupLayout]>> {
    if cache.is_some() {
        return Err(outside_core("pipeline caches"));
    }
    layout.map(|layout| Ok(valid::<PipelineLayout>(layout.as_custom())?.groups.as_slice())).transpose()
}

fn needed_groups(
    supplied: Option<&[rhi::BindGroupLayout]>,
    layout_of: impl Fn(u32) -> rhi::Result<rhi::BindGroupLayout>,
) -> Result<Slots> {
    let mut needs = Slots::default();
    for (index, layout) in (0..).map_while(|index| Some((index, layout_of(index).ok()?))) {
        let is_needed = !layout.bindings().is_empty();
        // `rhi` completes a layout from the shaders, and WebGPU does not.
        let is_covered = !is_needed || supplied.is_none_or(|groups| (index as usize) < groups.len());
        ensure!(is_covered, "the shaders use @group({index}), which the layout lacks");
        needs.set(Slots::group(index), is_needed);
    }
    Ok(needs)
}

impl<Pipeline> Made<Pipeline> {
    /// Past a pipeline's last group, WebGPU gives empty layouts.
    fn group_layout(
        &self,
        index: u32,
        find: impl FnOnce(&Pipeline) -> rhi::Result<rhi::BindGroupLayout>,
    ) -> DispatchBindGroupLayout {
        let device = &self.context.rhi;
        DispatchBindGroupLayout::custom(self.context.make("get_bind_group_layout", None, || {
            ensure!(u64::from(index) < device.limits().max_bind_groups, "group {index} is not below `max_bind_groups`");
            Ok(find(self.get()?).or_else(|_| device.create_bind_group_layout(&[]))?)
        }))
    }
}

impl RenderPipelineInterface for Made<RenderPipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        self.group_layout(index, |pipeline| pipeline.raw.bind_group_layout(index))
    }
}

impl ComputePipelineInterface for Made<ComputePipeline> {
    fn get_bind_group_layout(&self, index: u32) -> DispatchBindGroupLayout {
        self.group_layout(index, |pipeline| pipeline.raw.bind_group_layout(index))
    }
}
