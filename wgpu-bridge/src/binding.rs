//! Bind groups and layouts.

use crate::{
    context::Context,
    convert,
    failure::{Result, outside_core},
    object::{Made, valid},
    resource::{Buffer, Derived, Held, Tlas, Uses, View},
};
use rhi::{Access, Binding, SampleType, Stages, TableDesc};
use smallvec::SmallVec;
use std::{ops::Range, slice, sync::Arc};
use wgpu::{
    BindingResource, BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureUsages, custom::*,
};

pub(crate) struct GroupLayout {
    raw: rhi::BindGroupLayout,
    /// The numbers of the bindings that are arrays.
    tables: Vec<u32>,
}

impl GroupLayout {
    pub fn new(device: &rhi::Device, desc: &wgpu::BindGroupLayoutDescriptor) -> Result<Self> {
        Ok(device.create_bind_group_layout(&desc.entries.iter().map(binding).collect::<Result<Vec<_>>>()?)?.into())
    }
}

impl From<rhi::BindGroupLayout> for GroupLayout {
    fn from(raw: rhi::BindGroupLayout) -> Self {
        Self { tables: raw.bindings().iter().filter(|it| it.is_table()).map(|it| it.number()).collect(), raw }
    }
}

fn binding(entry: &wgpu::BindGroupLayoutEntry) -> Result<Binding> {
    let wgpu::BindGroupLayoutEntry { binding: number, visibility, ty, count } = *entry;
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
        BindingType::AccelerationStructure { vertex_return: false } => Binding::acceleration_structure(number),
        BindingType::AccelerationStructure { .. } | BindingType::ExternalTexture => {
            return Err(outside_core(format_args!("BindingType::{ty:?}")));
        }
    };
    let stages: Stages = convert::flags([
        (visibility.contains(ShaderStages::VERTEX), Stages::VERTEX),
        (visibility.contains(ShaderStages::FRAGMENT), Stages::FRAGMENT),
        (visibility.contains(ShaderStages::COMPUTE), Stages::COMPUTE),
        (visibility.contains(ShaderStages::TASK), Stages::TASK),
        (visibility.contains(ShaderStages::MESH), Stages::MESH),
    ]);
    // A table's buffers may have any size: what lies past the end of one reads as zero.
    let binding = if count.is_some() { binding.min_size(0).table() } else { binding };
    // WebGPU allows a binding that no stage sees, and `rhi` does not.
    Ok(binding.stages(if stages.is_empty() { Stages::COMPUTE } else { stages }))
}

pub(crate) type Group = Arc<Derived<rhi::BindGroup>>;

/// One resource of a group, while the group is being made.
enum Member<'a> {
    Buffer(Held<'a, rhi::Buffer>, Range<u64>),
    View(Held<'a, rhi::View>),
    Sampler(&'a rhi::Sampler),
    Structure(&'a rhi::AccelerationStructure),
    Table(rhi::ResourceTable),
}

pub(crate) fn create_group(context: &Context, desc: &wgpu::BindGroupDescriptor) -> Result<Group> {
    let device = &context.rhi;
    let GroupLayout { raw: layout, tables } = valid(desc.layout.as_custom())?;
    let (mut uses, mut members) = (Uses::of_derived(), SmallVec::<[_; 4]>::new());
    for wgpu::BindGroupEntry { binding, resource } in desc.entries {
        let is_single = !tables.contains(binding);
        members.push(match resource {
            BindingResource::Buffer(buffer) if is_single => {
                bound_buffer(buffer, &mut uses).map(|(buffer, bytes)| Member::Buffer(buffer, bytes))?
            }
            BindingResource::TextureView(view) if is_single => Member::View(bound_view(view, &mut uses)?),
            BindingResource::Sampler(sampler) if is_single => Member::Sampler(valid(sampler.as_custom())?),
            BindingResource::AccelerationStructure(scene) => Member::Structure(&valid::<Tlas>(scene.as_custom())?.0),
            _ => Member::Table(table(device, resource, &mut uses)?),
        });
    }
    let mut ours = rhi::BindGroupDesc::new(layout);
    ours.label.push_str(desc.label.unwrap_or_default());
    for (&wgpu::BindGroupEntry { binding, .. }, member) in desc.entries.iter().zip(&members) {
        match member {
            Member::Buffer(buffer, bytes) => ours.add(binding, buffer.slice(bytes.clone())),
            Member::View(view) => ours.add(binding, &**view),
            Member::Sampler(sampler) => ours.add(binding, *sampler),
            Member::Structure(scene) => ours = ours.acceleration_structure(binding, scene),
            Member::Table(table) => ours = ours.table(binding, table),
        }
    }
    Ok(context.offspring.derive(device.create_bind_group(&ours)?, uses))
}

fn bound_buffer<'a>(binding: &wgpu::BufferBinding<'a>, uses: &mut Uses) -> Result<(Held<'a, rhi::Buffer>, Range<u64>)> {
    let buffer = valid::<Arc<Buffer>>(binding.buffer.as_custom())?;
    uses.add(buffer);
    buffer.bytes(wgpu::BufferUsages::empty(), binding.offset, binding.size.map(u64::from))
}

#[inline]
fn bound_view<'a>(view: &'a wgpu::TextureView, uses: &mut Uses) -> Result<Held<'a, rhi::View>> {
    valid::<View>(view.as_custom())?.use_as(TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING, uses)
}

/// A table of the group's own, which never changes. One resource is an array of one.
fn table(device: &rhi::Device, resource: &BindingResource, uses: &mut Uses) -> Result<rhi::ResourceTable> {
    let create = |kind: fn(u32) -> TableDesc, count: usize| device.create_table(&kind(convert::narrow(count as u64)));
    match resource {
        BindingResource::Buffer(only) => table(device, &BindingResource::BufferArray(slice::from_ref(only)), uses),
        BindingResource::TextureView(only) => table(device, &BindingResource::TextureViewArray(&[only]), uses),
        BindingResource::Sampler(only) => table(device, &BindingResource::SamplerArray(&[only]), uses),
        BindingResource::BufferArray(all) => {
            let table = create(TableDesc::buffers, all.len())?;
            for (slot, binding) in (0..).zip(*all) {
                let (buffer, bytes) = bound_buffer(binding, uses)?;
                device.set_slot(&table, slot, buffer.slice(bytes))?;
            }
            Ok(table)
        }
        BindingResource::TextureViewArray(all) => {
            let table = create(TableDesc::textures, all.len())?;
            for (slot, view) in (0..).zip(*all) {
                device.set_slot(&table, slot, &*bound_view(view, uses)?)?;
            }
            Ok(table)
        }
        BindingResource::SamplerArray(all) => {
            let table = create(TableDesc::samplers, all.len())?;
            for (slot, sampler) in (0..).zip(*all) {
                device.set_slot(&table, slot, valid::<rhi::Sampler>(sampler.as_custom())?)?;
            }
            Ok(table)
        }
        _ => Err(outside_core("external textures and arrays of acceleration structures")),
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
            Some(group) => valid(group.as_custom()).map(|GroupLayout { raw, .. }| raw.clone()),
            None => Ok(device.create_bind_group_layout(&[])?),
        };
        Ok(Self { groups: groups.iter().map(layout).collect::<Result<_>>()? })
    }
}

impl BindGroupLayoutInterface for Made<GroupLayout> {}
impl BindGroupInterface for Made<Group, ()> {}
impl PipelineLayoutInterface for Made<PipelineLayout> {}
