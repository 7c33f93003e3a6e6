//! The bind group of arrays. wgpu cannot change a group, and refuses one that holds a target of the pass. So the elements
//! are kept here, and a group is made of them after each change and for each set that a pass hides.

use crate::{binding::Group, device::Device};
use rhi_abi::sdk::{self, Binding, Bound, Error, Result};
use std::collections::{BTreeMap, HashMap};

#[derive(Clone)]
enum Element {
    Buffer(wgpu::Buffer, u64, u64),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

pub(crate) struct Arrays {
    layout: wgpu::BindGroupLayout,
    /// By binding: whether it is an array, and its elements up to the last that has been set.
    bindings: BTreeMap<u32, (bool, Vec<Element>)>,
    /// By what they hide.
    groups: HashMap<Vec<[u32; 2]>, wgpu::BindGroup>,
}

impl Element {
    fn of(binding: &Binding<Device>) -> Result<Self> {
        Ok(match binding.bound {
            Bound::Buffer { buffer, offset, size } => Self::Buffer(buffer.raw.clone(), offset, size),
            Bound::View(view) => Self::View(view.bound()?.clone()),
            Bound::Sampler(sampler) => Self::Sampler(sampler.clone()),
            _ => return Err(Error::unknown(binding.kind)),
        })
    }
}

/// One binding's elements as wgpu takes them. Only one of the three has any.
#[derive(Default)]
struct Borrowed<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    views: Vec<&'a wgpu::TextureView>,
    samplers: Vec<&'a wgpu::Sampler>,
}

impl<'a> Borrowed<'a> {
    fn push(&mut self, element: &'a Element) {
        match element {
            &Element::Buffer(ref buffer, offset, size) => {
                self.buffers.push(wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) });
            }
            Element::View(view) => self.views.push(view),
            Element::Sampler(sampler) => self.samplers.push(sampler),
        }
    }

    fn resource(&self, is_array: bool) -> wgpu::BindingResource<'_> {
        match &self.buffers[..] {
            [only] if !is_array => wgpu::BindingResource::Buffer(only.clone()),
            [] if self.views.is_empty() => wgpu::BindingResource::SamplerArray(&self.samplers),
            [] => wgpu::BindingResource::TextureViewArray(&self.views),
            buffers => wgpu::BindingResource::BufferArray(buffers),
        }
    }
}

impl Arrays {
    pub fn new(layout: &wgpu::BindGroupLayout, arrays: &[u32], firsts: &[Binding<Device>]) -> Result<Self> {
        let start =
            |first: &Binding<Device>| Ok((first.binding, (arrays.contains(&first.binding), vec![Element::of(first)?])));
        Ok(Self {
            layout: layout.clone(),
            bindings: firsts.iter().map(start).collect::<Result<_>>()?,
            groups: HashMap::new(),
        })
    }

    /// `hidden` has the binding and index of each element for which the first must stand.
    pub fn group(&mut self, device: &wgpu::Device, hidden: &[[u32; 2]]) -> &wgpu::BindGroup {
        self.groups.entry(hidden.into()).or_insert_with(|| {
            let borrowed = self.bindings.iter().map(|(&binding, (is_array, elements))| {
                let mut borrowed = Borrowed::default();
                for (index, element) in (0..).zip(elements) {
                    borrowed.push(if hidden.contains(&[binding, index]) { &elements[0] } else { element });
                }
                (binding, *is_array, borrowed)
            });
            let borrowed: Vec<_> = borrowed.collect();
            let entries = borrowed.iter().map(|(binding, is_array, elements)| wgpu::BindGroupEntry {
                binding: *binding,
                resource: elements.resource(*is_array),
            });
            let entries = &entries.collect::<Vec<_>>();
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries })
        })
    }
}

impl sdk::Bindless for Device {
    fn set_element(&self, group: &Group, index: u32, element: &Binding<Self>) -> Result<()> {
        let mut arrays = group.arrays()?.lock();
        arrays.groups.clear();
        let (_, elements) = arrays.bindings.get_mut(&element.binding).ok_or_else(|| Error::failed("no such array"))?;
        elements.resize(elements.len().max(index as usize + 1), elements[0].clone());
        elements[index as usize] = Element::of(element)?;
        Ok(())
    }
}
