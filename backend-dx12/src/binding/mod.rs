//! Bind groups: one descriptor table each, and a root parameter for what has a dynamic offset.

mod arrays;
mod heap;
mod sampler;

pub(crate) use heap::{Descriptor, Heap, Table, ViewHeap};
pub(crate) use sampler::{HEAP_SIZE as SAMPLER_HEAP_SIZE, MAX_SAMPLERS, Sampler, SamplerHeap};

use crate::{adapter, convert, device::Device, gpu::Gpu, resource::Buffer};
use rhi_abi::{
    sdk::{Binding, Bound, Error, Result},
    *,
};
use rhi_shader::hlsl::{Register, is_dynamic_storage};
use sampler::SamplerList;
use smallvec::SmallVec;
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT_R32_TYPELESS};

pub(crate) struct BindGroupLayout {
    pub entries: Vec<LayoutEntry>,
}

impl BindGroupLayout {
    pub fn new(gpu: &Gpu, desc: &BindGroupLayoutDesc) -> Result<Self> {
        let entries: Vec<_> = desc.entries.iter().collect();
        for entry in entries.iter().filter(|entry| entry.kind == BindingKind::StorageTexture) {
            let support = adapter::native_support(&gpu.raw, convert::format(entry.format)?);
            if entry.access != Access::Write && !support.Support2.contains(D3D12_FORMAT_SUPPORT2_UAV_TYPED_LOAD) {
                return Err(Error::unsupported(format_args!(
                    "this GPU cannot read {:?} storage textures",
                    entry.format
                )));
            }
        }
        Ok(Self { entries })
    }

    pub fn has_samplers(&self) -> bool {
        self.entries.iter().any(|entry| entry.kind == BindingKind::Sampler)
    }

    /// The register and the count of each range of the table, in the order in which [`BindGroup::new`] writes them.
    pub fn table(&self, group: usize) -> Result<Vec<(D3D12_DESCRIPTOR_RANGE_TYPE, Register, u32)>> {
        let mut table = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.count == 0) {
            let class = match entry.kind {
                BindingKind::Sampler => continue,
                BindingKind::UniformBuffer if entry.dynamic => continue,
                BindingKind::UniformBuffer => D3D12_DESCRIPTOR_RANGE_TYPE_CBV,
                BindingKind::Texture => D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
                BindingKind::StorageBuffer if entry.access == Access::Read => D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
                BindingKind::StorageBuffer | BindingKind::StorageTexture => D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
                other => return Err(Error::unknown(other)),
            };
            table.push((class, Register::binding(group, entry.binding), 1));
            if is_dynamic_storage(entry) {
                table.push((class, Register::bound_range(group, entry.binding), 1));
            }
        }
        if self.has_samplers() {
            table.push((D3D12_DESCRIPTOR_RANGE_TYPE_SRV, Register::sampler_indices(group), 1));
        }
        let arrays = self.entries.iter().filter(|entry| entry.count > 0 && entry.kind != BindingKind::Sampler);
        table
            .extend(arrays.map(|entry| (D3D12_DESCRIPTOR_RANGE_TYPE_SRV, Register::array(entry.binding), entry.count)));
        Ok(table)
    }
}

/// A binding that takes an offset.
#[derive(Clone, Copy)]
pub(crate) enum Dynamic {
    Uniform { address: u64 },
    Storage,
}

pub(crate) struct BindGroup {
    pub table: Option<Table>,
    /// In the order of their offsets.
    pub dynamic: SmallVec<[Dynamic; 2]>,
    samplers: Option<SamplerList>,
    /// The binding of each array of views, and where it starts in the table.
    arrays: Vec<(u32, u32)>,
}

impl BindGroup {
    pub fn new(device: &Device, layout: &BindGroupLayout, bindings: &[Binding<Device>]) -> Result<Self> {
        let mut descriptors = Vec::with_capacity(bindings.len() + 1);
        let mut samplers = SmallVec::<[Sampler; 4]>::new();
        let (mut dynamic, mut runs, mut arrays) = (SmallVec::new(), Vec::new(), Vec::new());
        for (entry, binding) in layout.entries.iter().zip(bindings) {
            match (entry.kind, &binding.bound) {
                (BindingKind::StorageBuffer, &Bound::Buffer { buffer, offset, size }) if entry.count > 0 => {
                    runs.push((entry, raw_view(buffer, offset, size, Access::Read)));
                }
                (BindingKind::Texture, Bound::View(view)) if entry.count > 0 => runs.push((entry, view.sampled()?)),
                (BindingKind::UniformBuffer, &Bound::Buffer { buffer, offset, .. }) if entry.dynamic => {
                    dynamic.push(Dynamic::Uniform { address: buffer.address + offset });
                }
                (BindingKind::UniformBuffer, &Bound::Buffer { buffer, offset, size }) => {
                    descriptors.push(Descriptor::Uniform(D3D12_CONSTANT_BUFFER_VIEW_DESC {
                        BufferLocation: buffer.address + offset,
                        SizeInBytes: (size as u32).next_multiple_of(D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT),
                    }));
                }
                (BindingKind::StorageBuffer, &Bound::Buffer { buffer, offset, size }) => {
                    if entry.dynamic {
                        dynamic.push(Dynamic::Storage);
                        descriptors.push(raw_view(buffer, offset, buffer.size - offset, entry.access));
                    }
                    descriptors.push(raw_view(buffer, offset, size, entry.access));
                }
                (BindingKind::Texture, Bound::View(view)) => descriptors.push(view.sampled()?),
                (BindingKind::StorageTexture, Bound::View(view)) => descriptors.push(view.storage()?),
                (BindingKind::Sampler, &Bound::Sampler(sampler)) => {
                    samplers.extend(std::iter::repeat_n(*sampler, entry.count.max(1) as usize))
                }
                (other, _) => return Err(Error::unknown(other)),
            }
        }
        let samplers = (!samplers.is_empty()).then(|| device.samplers.list(&samplers)).transpose()?;
        descriptors.extend(samplers.as_ref().map(SamplerList::descriptor));
        let length = descriptors.len() as u32 + runs.iter().map(|(entry, _)| entry.count).sum::<u32>();
        let table = (length > 0).then(|| device.views.table(&descriptors, length)).transpose()?;
        let mut first = descriptors.len() as u32;
        for ((entry, descriptor), table) in runs.iter().zip(table.iter().cycle()) {
            table.fill(first..first + entry.count, descriptor);
            arrays.push((entry.binding, first));
            first += entry.count;
        }
        Ok(Self { table, dynamic, samplers, arrays })
    }
}

pub(crate) fn raw_view(buffer: &Buffer, offset: u64, size: u64, access: Access) -> Descriptor<'_> {
    let (first, words) = (offset / 4, (size / 4) as u32);
    if access == Access::Read {
        let range = D3D12_BUFFER_SRV {
            FirstElement: first,
            NumElements: words,
            StructureByteStride: 0,
            Flags: D3D12_BUFFER_SRV_FLAG_RAW,
        };
        let desc = D3D12_SHADER_RESOURCE_VIEW_DESC {
            Format: DXGI_FORMAT_R32_TYPELESS,
            ViewDimension: D3D12_SRV_DIMENSION_BUFFER,
            Shader4ComponentMapping: D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
            Anonymous: D3D12_SHADER_RESOURCE_VIEW_DESC_0 { Buffer: range },
        };
        Descriptor::Read(buffer.raw(), desc)
    } else {
        let range = D3D12_BUFFER_UAV {
            FirstElement: first,
            NumElements: words,
            Flags: D3D12_BUFFER_UAV_FLAG_RAW,
            ..Default::default()
        };
        let desc = D3D12_UNORDERED_ACCESS_VIEW_DESC {
            Format: DXGI_FORMAT_R32_TYPELESS,
            ViewDimension: D3D12_UAV_DIMENSION_BUFFER,
            Anonymous: D3D12_UNORDERED_ACCESS_VIEW_DESC_0 { Buffer: range },
        };
        Descriptor::Write(buffer.raw(), desc)
    }
}
