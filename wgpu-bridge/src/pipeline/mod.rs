//! Render and compute pipelines.

mod state;

use crate::{
    binding::{GroupLayout, PipelineLayout},
    convert,
    failure::{Result, outside_core},
    object::{Made, valid},
    record::{Signature, Slots},
    shader::Stage,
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
        let wgpu::VertexState { module, entry_point, compilation_options, .. } = &desc.vertex;
        let Stage { shader, entry, constants } = Stage::new(module, Stages::VERTEX, *entry_point, compilation_options)?;
        let ours = rhi::RenderPipelineDesc::new(&shader).no_task().vertex_entry(entry);
        Self::complete(device, with_constants(ours, Stages::VERTEX, constants), desc)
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
        let Stage { shader, entry, constants } = Stage::new(module, Stages::MESH, name, &compilation_options)?;
        let mut ours = rhi::RenderPipelineDesc::new(&shader).no_task().mesh_entry(entry);
        ours = with_constants(ours, Stages::MESH, constants);
        if let Some(it) = task {
            let Stage { shader, entry, constants } =
                Stage::new(it.module, Stages::TASK, it.entry_point, &it.compilation_options)?;
            ours = with_constants(ours.task_shader(&shader).task_entry(entry), Stages::TASK, constants);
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
        Self::complete(device, ours, &rest)
    }

    /// `ours` has the stages that come before the fragment stage.
    fn complete(
        device: &rhi::Device,
        ours: rhi::RenderPipelineDesc,
        desc: &wgpu::RenderPipelineDescriptor,
    ) -> Result<Self> {
        let (vertex, fragment, views) = (&desc.vertex, &desc.fragment, convert::views(desc.multiview_mask)?);
        let mut ours = ours.no_fragment().views(views);
        if let Some(it) = fragment {
            let Stage { shader, entry, constants } =
                Stage::new(it.module, Stages::FRAGMENT, it.entry_point, &it.compilation_options)?;
            ours = with_constants(ours.fragment_shader(&shader).fragment_entry(entry), Stages::FRAGMENT, constants);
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
        let Stage { shader, entry, constants } =
            Stage::new(desc.module, Stages::COMPUTE, desc.entry_point, &desc.compilation_options)?;
        let mut ours = rhi::ComputePipelineDesc::new(&shader).entry(entry);
        ours = desc.label.into_iter().fold(ours, |ours, label| ours.label(label));
        ours = constants.iter().fold(ours, |ours, &(name, value)| ours.constant(name, value));
        let groups = supplied_groups(desc.layout, desc.cache)?;
        ours = (0..).zip(groups.unwrap_or_default()).fold(ours, |ours, (index, group)| ours.layout(index, group));
        let raw = device.create_compute_pipeline(&ours)?;
        Ok(Self { needs: needed_groups(groups, |index| raw.bind_group_layout(index))?, raw })
    }
}

fn with_constants(ours: rhi::RenderPipelineDesc, stage: Stages, constants: &[(&str, f64)]) -> rhi::RenderPipelineDesc {
    constants.iter().fold(ours, |ours, &(name, value)| ours.stage_constant(stage, name, value))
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
            Ok(GroupLayout::from(find(self.get()?).or_else(|_| device.create_bind_group_layout(&[]))?))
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
