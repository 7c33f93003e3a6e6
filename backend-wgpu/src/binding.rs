//! Bind groups and their layouts.

use crate::{arrays::Arrays, convert, device::Device};
use parking_lot::Mutex;
use rhi_abi::{
    sdk::{self, Binding, Bound, Error, Result},
    *,
};
use smallvec::SmallVec;

pub(crate) struct GroupLayout {
    /// Absent when it has no entries: the host never sets such a group, and wgpu wants a hole in its place.
    raw: Option<wgpu::BindGroupLayout>,
    /// The bindings that are arrays.
    arrays: Vec<u32>,
    /// All of them, in rising order.
    bindings: Vec<u32>,
}

pub(crate) struct PipelineLayout {
    pub raw: wgpu::PipelineLayout,
    /// Those of each group, in rising order.
    bindings: Vec<Vec<u32>>,
}

impl PipelineLayout {
    /// wgpu numbers the bindings of each of Vulkan's sets from zero, without gaps.
    pub fn binding_in_vulkan(&self, group: u32, binding: u32) -> Option<u32> {
        self.bindings.get(group as usize)?.binary_search(&binding).ok().map(|place| place as u32)
    }
}

pub(crate) enum Group {
    Empty,
    Fixed(wgpu::BindGroup),
    Arrays(Box<Mutex<Arrays>>),
}

impl Group {
    #[inline]
    pub fn fixed(&self) -> Option<&wgpu::BindGroup> {
        if let Self::Fixed(group) = self { Some(group) } else { None }
    }

    pub fn arrays(&self) -> Result<&Mutex<Arrays>> {
        if let Self::Arrays(arrays) = self { Ok(arrays) } else { Err(Error::failed("the group has no arrays")) }
    }
}

pub(crate) fn create_group_layout(device: &wgpu::Device, desc: &BindGroupLayoutDesc) -> Result<GroupLayout> {
    let entries = desc.entries.iter().map(layout_entry).collect::<Result<Vec<_>>>()?;
    let arrays = entries.iter().filter(|entry| entry.count.is_some()).map(|entry| entry.binding).collect();
    let mut bindings: Vec<_> = entries.iter().map(|entry| entry.binding).collect();
    bindings.sort_unstable();
    let desc = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
    Ok(GroupLayout { raw: (!entries.is_empty()).then(|| device.create_bind_group_layout(&desc)), arrays, bindings })
}

fn layout_entry(entry: LayoutEntry) -> Result<wgpu::BindGroupLayoutEntry> {
    let buffer = |ty| wgpu::BindingType::Buffer {
        ty,
        has_dynamic_offset: entry.dynamic,
        min_binding_size: wgpu::BufferSize::new(entry.min_size),
    };
    let ty = match entry.kind {
        BindingKind::UniformBuffer => buffer(wgpu::BufferBindingType::Uniform),
        BindingKind::StorageBuffer => {
            buffer(wgpu::BufferBindingType::Storage { read_only: entry.access == Access::Read })
        }
        BindingKind::Texture => wgpu::BindingType::Texture {
            sample_type: convert::sample_type(entry.sample_type)?,
            view_dimension: convert::view_dimension(entry.view_kind)?,
            multisampled: entry.multisampled,
        },
        BindingKind::StorageTexture => wgpu::BindingType::StorageTexture {
            access: convert::access(entry.access)?,
            format: convert::format(entry.format)?,
            view_dimension: convert::view_dimension(entry.view_kind)?,
        },
        BindingKind::Sampler => wgpu::BindingType::Sampler(convert::sampler_kind(entry.sampler_kind)?),
        BindingKind::AccelerationStructure => wgpu::BindingType::AccelerationStructure { vertex_return: false },
        _ => return Err(Error::unknown(entry.kind)),
    };
    Ok(wgpu::BindGroupLayoutEntry {
        binding: entry.binding,
        visibility: convert::stages(entry.stages),
        ty,
        count: std::num::NonZero::new(entry.count),
    })
}

pub(crate) fn create_group(
    device: &wgpu::Device,
    layout: &GroupLayout,
    bindings: &[Binding<Device>],
    desc: &BindGroupDesc,
) -> Result<Group> {
    let GroupLayout { raw: Some(layout), arrays, .. } = layout else { return Ok(Group::Empty) };
    if !arrays.is_empty() {
        return Ok(Group::Arrays(Box::new(Arrays::new(layout, arrays, bindings)?.into())));
    }
    let mut structures = Vec::new();
    for binding in bindings {
        if let Bound::Extension(object) = &binding.bound {
            let structure = object.get::<sdk::Structure>().ok_or_else(|| Error::unknown(binding.kind))?;
            structures.push(structure.top()?.lock().clone());
        }
    }
    let mut structures = structures.iter();
    let entries = bindings.iter().map(|binding| group_entry(binding, &mut structures));
    let (label, entries) = (convert::label(desc.label), entries.collect::<Result<SmallVec<[_; 16]>>>()?);
    Ok(Group::Fixed(device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries })))
}

fn group_entry<'a>(
    binding: &Binding<'a, Device>,
    structures: &mut impl Iterator<Item = &'a wgpu::Tlas>,
) -> Result<wgpu::BindGroupEntry<'a>> {
    let resource = match binding.bound {
        Bound::Buffer { buffer, offset, size } => {
            let size = wgpu::BufferSize::new(size);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer.raw, offset, size })
        }
        Bound::View(view) => wgpu::BindingResource::TextureView(view.bound()?),
        Bound::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        Bound::Extension(_) if let Some(structure) = structures.next() => structure.as_binding(),
        _ => return Err(Error::unknown(binding.kind)),
    };
    Ok(wgpu::BindGroupEntry { binding: binding.binding, resource })
}

pub(crate) fn create_pipeline_layout(
    device: &wgpu::Device,
    groups: &[&GroupLayout],
    desc: &PipelineLayoutDesc,
) -> PipelineLayout {
    let raw = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &groups.iter().map(|group| group.raw.as_ref()).collect::<Vec<_>>(),
        immediate_size: desc.immediate_size,
    });
    PipelineLayout { raw, bindings: groups.iter().map(|group| group.bindings.clone()).collect() }
}
