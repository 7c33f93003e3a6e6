//! Bind groups and layouts.

use crate::{
    convert,
    failure::{Result, outside_core},
    object::{Made, valid},
    resource::{Buffer, Uses, View},
};
use rhi::{Access, Binding, SampleType, Stages};
use std::sync::Arc;
use wgpu::{
    BindingResource, BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureUsages, custom::*,
};

pub(crate) fn create_group_layout(
    device: &rhi::Device,
    desc: &wgpu::BindGroupLayoutDescriptor,
) -> Result<rhi::BindGroupLayout> {
    Ok(device.create_bind_group_layout(&desc.entries.iter().map(binding).collect::<Result<Vec<_>>>()?)?)
}

fn binding(entry: &wgpu::BindGroupLayoutEntry) -> Result<Binding> {
    let wgpu::BindGroupLayoutEntry { binding: number, visibility, ty, count: None } = *entry else {
        return Err(outside_core("binding arrays"));
    };
    let binding = match ty {
        BindingType::Buffer { ty, has_dynamic_offset, min_binding_size } => {
            let buffer = match ty {
                BufferBindingType::Uniform => Binding::uniform(number),
                BufferBindingType::Storage { read_only: true } => Binding::storage(number, Access::Read),
                BufferBindingType::Storage { read_only: false } => Binding::storage(number, Access::ReadWrite),
            };
            if has_dynamic_offset { buffer.dynamic() } else { buffer }.min_size(min_binding_size.map_or(0, u64::from))
        }
        BindingType::Sampler(kind) => Binding::sampler(number, convert::sampler_kind(kind)),
        BindingType::Texture { sample_type, view_dimension, multisampled } => {
            let sample_type = match sample_type {
                TextureSampleType::Float { filterable: true } => SampleType::Float,
                TextureSampleType::Float { filterable: false } => SampleType::UnfilterableFloat,
                TextureSampleType::Depth => SampleType::Depth,
                TextureSampleType::Sint => SampleType::Sint,
                TextureSampleType::Uint => SampleType::Uint,
            };
            let texture = Binding::texture(number, convert::view_kind(view_dimension), sample_type);
            if multisampled { texture.multisampled() } else { texture }
        }
        BindingType::StorageTexture { access, format, view_dimension } => {
            let kind = convert::view_kind(view_dimension);
            Binding::storage_texture(number, kind, convert::format(format)?, convert::access(access))
        }
        BindingType::AccelerationStructure { .. } | BindingType::ExternalTexture => {
            return Err(outside_core(format_args!("BindingType::{ty:?}")));
        }
    };
    let stages: Stages = convert::flags([
        (visibility.contains(ShaderStages::VERTEX), Stages::VERTEX),
        (visibility.contains(ShaderStages::FRAGMENT), Stages::FRAGMENT),
        (visibility.contains(ShaderStages::COMPUTE), Stages::COMPUTE),
    ]);
    // WebGPU allows a binding that no stage sees, and `rhi` does not.
    Ok(binding.stages(if stages.is_empty() { Stages::COMPUTE } else { stages }))
}

pub(crate) struct Group {
    pub raw: rhi::BindGroup,
    pub uses: Uses,
}

impl Group {
    pub fn new(device: &rhi::Device, desc: &wgpu::BindGroupDescriptor) -> Result<Self> {
        let layout = valid::<rhi::BindGroupLayout>(desc.layout.as_custom())?;
        let (mut uses, mut buffers) = (Uses::default(), Vec::new());
        let mut ours = rhi::BindGroupDesc::new(layout).label(desc.label.unwrap_or_default());
        for entry in desc.entries {
            match &entry.resource {
                BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }) => {
                    let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
                    uses.add(buffer);
                    buffers.push((
                        entry.binding,
                        buffer.bytes(wgpu::BufferUsages::empty(), *offset, size.map(u64::from))?,
                    ));
                }
                BindingResource::TextureView(view) => {
                    let view = valid::<View>(view.as_custom())?;
                    view.check_usage(TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING)?;
                    uses.add(&view.texture);
                    ours = ours.texture(entry.binding, &view.raw);
                }
                BindingResource::Sampler(sampler) => ours = ours.sampler(entry.binding, valid(sampler.as_custom())?),
                _ => return Err(outside_core(format_args!("the resource at binding {}", entry.binding))),
            }
        }
        for (binding, (buffer, bytes)) in &buffers {
            ours = ours.buffer(*binding, buffer.slice(bytes.clone()));
        }
        Ok(Self { raw: device.create_bind_group(&ours)?, uses })
    }
}

/// `rhi` has no such object: a pipeline is given its groups' layouts, and sizes its immediates from its shaders.
pub(crate) struct PipelineLayout {
    pub groups: Vec<rhi::BindGroupLayout>,
}

impl PipelineLayout {
    pub fn new(device: &rhi::Device, desc: &wgpu::PipelineLayoutDescriptor) -> Result<Self> {
        let (groups, immediates, limits) = (desc.bind_group_layouts, u64::from(desc.immediate_size), device.limits());
        ensure!(groups.len() as u64 <= limits.max_bind_groups, "{} groups are above `max_bind_groups`", groups.len());
        ensure!(
            immediates <= limits.max_immediate_size && immediates.is_multiple_of(4),
            "{immediates} bytes of immediates must be a multiple of 4, up to {}",
            limits.max_immediate_size
        );
        let layout = |group: &Option<&wgpu::BindGroupLayout>| match group {
            Some(group) => valid(group.as_custom()).cloned(),
            None => Ok(device.create_bind_group_layout(&[])?),
        };
        Ok(Self { groups: groups.iter().map(layout).collect::<Result<_>>()? })
    }
}

impl BindGroupLayoutInterface for Made<rhi::BindGroupLayout> {}
impl BindGroupInterface for Made<Group> {}
impl PipelineLayoutInterface for Made<PipelineLayout> {}
