//! Bind groups as descriptor sets.
//!
//! Each layout has pools of its own, sized for exactly the sets that are taken from them, and reuses the sets of
//! destroyed groups. So no pool is ever exhausted or fragmented.

use crate::{
    command::sampled_layout,
    context::{Context, Owned},
    convert,
    device::Device,
    error::During,
};
use ash::vk;
use parking_lot::Mutex;
use rhi_abi::{
    BindGroupLayoutDesc, BindingKind, LayoutEntry, PipelineLayoutDesc, Str,
    sdk::{self, Binding, Bound, Error, Result},
};
use smallvec::SmallVec;
use std::{ptr::NonNull, sync::Arc};

const SETS_IN_FIRST_POOL: usize = 8;
const DOUBLINGS: usize = 7;
const OF_ARRAYS: vk::DescriptorBindingFlags = vk::DescriptorBindingFlags::from_raw(
    vk::DescriptorBindingFlags::PARTIALLY_BOUND.as_raw()
        | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND.as_raw()
        | vk::DescriptorBindingFlags::UPDATE_UNUSED_WHILE_PENDING.as_raw(),
);

pub(crate) struct BindGroupLayout {
    sets: Mutex<Sets>,
    handle: Owned<vk::DescriptorSetLayout>,
    /// In the order of the entries.
    types: Vec<vk::DescriptorType>,
    /// What one set takes of a pool.
    sizes: Vec<vk::DescriptorPoolSize>,
    has_arrays: bool,
}

#[derive(Default)]
struct Sets {
    /// Each with whether it bears the name of an earlier group.
    free: Vec<(vk::DescriptorSet, bool)>,
    pools: Vec<Owned<vk::DescriptorPool>>,
}

impl BindGroupLayout {
    pub fn new(context: &Arc<Context>, desc: &BindGroupLayoutDesc) -> Result<Self> {
        let types = desc.entries.iter().map(descriptor_type).collect::<Result<Vec<_>>>()?;
        let binding = |(entry, &kind): (LayoutEntry, _)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.binding)
                .descriptor_type(kind)
                .descriptor_count(entry.count.max(1))
                .stage_flags(convert::stages(entry.stages))
        };
        let bindings: Vec<_> = desc.entries.iter().zip(&types).map(binding).collect();
        let mut sizes = Vec::<vk::DescriptorPoolSize>::new();
        for &vk::DescriptorSetLayoutBinding { descriptor_type: ty, descriptor_count, .. } in &bindings {
            match sizes.iter_mut().find(|size| size.ty == ty) {
                Some(size) => size.descriptor_count += descriptor_count,
                None => sizes.push(vk::DescriptorPoolSize { ty, descriptor_count }),
            }
        }
        let flags: Vec<_> = desc.entries.iter().map(|entry| convert::flags([(entry.count > 0, OF_ARRAYS)])).collect();
        let mut of_bindings = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let has_arrays = flags.contains(&OF_ARRAYS);
        if has_arrays {
            info = info.flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL).push_next(&mut of_bindings);
        }
        // SAFETY: the binding numbers are distinct, and the layout outlives its groups and pipeline layouts.
        let handle = unsafe {
            context.own(context.raw.create_descriptor_set_layout(&info, None).during("vkCreateDescriptorSetLayout")?)
        };
        Ok(Self { sets: Mutex::default(), handle, types, sizes, has_arrays })
    }

    fn take_set(&self) -> Result<(vk::DescriptorSet, bool)> {
        let mut sets = self.sets.lock();
        loop {
            match sets.free.pop() {
                Some(set) => return Ok(set),
                None => self.grow(&mut sets)?,
            }
        }
    }

    fn grow(&self, sets: &mut Sets) -> Result<()> {
        let context = self.handle.context();
        let count = if self.has_arrays { 1 } else { SETS_IN_FIRST_POOL << sets.pools.len().min(DOUBLINGS) };
        let sizes: Vec<_> =
            self.sizes.iter().map(|size| size.descriptor_count(size.descriptor_count * count as u32)).collect();
        let flags = convert::flags([(self.has_arrays, vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)]);
        let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(count as u32).pool_sizes(&sizes);
        // SAFETY: a layout outlives its groups, so the pool is dropped only when no set of it is in use.
        let pool =
            unsafe { context.own(context.raw.create_descriptor_pool(&info, None).during("vkCreateDescriptorPool")?) };
        let layouts = vec![self.handle.raw(); count];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw()).set_layouts(&layouts);
        // SAFETY: no other thread can reach the pool.
        let made = unsafe { context.raw.allocate_descriptor_sets(&info) }.during("vkAllocateDescriptorSets")?;
        sets.free.extend(made.into_iter().map(|set| (set, false)));
        sets.pools.push(pool);
        Ok(())
    }
}

fn descriptor_type(entry: LayoutEntry) -> Result<vk::DescriptorType> {
    use vk::DescriptorType as V;
    Ok(match (entry.kind, entry.dynamic) {
        (BindingKind::UniformBuffer, false) => V::UNIFORM_BUFFER,
        (BindingKind::UniformBuffer, true) => V::UNIFORM_BUFFER_DYNAMIC,
        (BindingKind::StorageBuffer, false) => V::STORAGE_BUFFER,
        (BindingKind::StorageBuffer, true) => V::STORAGE_BUFFER_DYNAMIC,
        (BindingKind::Texture, _) => V::SAMPLED_IMAGE,
        (BindingKind::StorageTexture, _) => V::STORAGE_IMAGE,
        (BindingKind::Sampler, _) => V::SAMPLER,
        (BindingKind::AccelerationStructure, _) => V::ACCELERATION_STRUCTURE_KHR,
        (kind, _) => return Err(Error::unknown(kind)),
    })
}

pub(crate) struct BindGroup {
    pub raw: vk::DescriptorSet,
    is_named: bool,
    /// Where the set goes back to. An empty group is never bound, so it has no set.
    home: Option<NonNull<Mutex<Sets>>>,
}

// SAFETY: `home` stands for a shared reference to what is `Sync`.
unsafe impl Send for BindGroup {}
// SAFETY: as above.
unsafe impl Sync for BindGroup {}

enum Descriptor {
    Buffer([vk::DescriptorBufferInfo; 1]),
    Image([vk::DescriptorImageInfo; 1]),
    Structure([vk::AccelerationStructureKHR; 1]),
}

impl Descriptor {
    /// # Safety
    /// As for `vkUpdateDescriptorSets`, with `place` naming one descriptor of this kind.
    #[cold]
    unsafe fn write_alone(&self, context: &Context, place: vk::WriteDescriptorSet) {
        let mut of_structure = vk::WriteDescriptorSetAccelerationStructureKHR::default();
        let write = match self {
            Self::Buffer(info) => place.buffer_info(info),
            Self::Image(info) => place.image_info(info),
            Self::Structure(raw) => {
                of_structure = of_structure.acceleration_structures(raw);
                place.descriptor_count(1).push_next(&mut of_structure)
            }
        };
        // SAFETY: the caller's promise.
        unsafe { context.raw.update_descriptor_sets(&[write], &[]) }
    }
}

impl sdk::Bindless for Device {
    fn set_element(&self, group: &BindGroup, index: u32, element: &Binding<Self>) -> Result<()> {
        let kind = descriptor_type(LayoutEntry { kind: element.kind, ..Default::default() })?;
        let place = vk::WriteDescriptorSet::default().dst_set(group.raw).dst_binding(element.binding);
        // SAFETY: no submission reads the element, which its layout lets change meanwhile, and no other call has the set.
        unsafe {
            descriptor(element)?.write_alone(&self.context, place.dst_array_element(index).descriptor_type(kind))
        };
        Ok(())
    }
}

impl BindGroup {
    pub fn new(layout: &BindGroupLayout, bindings: &[Binding<Device>], label: Str) -> Result<Self> {
        if bindings.is_empty() {
            return Ok(Self { raw: vk::DescriptorSet::null(), home: None, is_named: false });
        }
        // Collecting would move each list, which costs more than all the rest.
        let mut descriptors = SmallVec::<[_; 16]>::new();
        for binding in bindings {
            descriptors.push(descriptor(binding)?);
        }
        let (raw, was_named) = layout.take_set()?;
        let group = Self { raw, home: Some(NonNull::from(&layout.sets)), is_named: !label.get().is_empty() };
        let context = layout.handle.context();
        let mut writes = SmallVec::<[_; 16]>::new();
        for ((binding, &kind), descriptor) in bindings.iter().zip(&layout.types).zip(&descriptors) {
            let write =
                vk::WriteDescriptorSet::default().dst_set(group.raw).dst_binding(binding.binding).descriptor_type(kind);
            match descriptor {
                Descriptor::Buffer(info) => writes.push(write.buffer_info(info)),
                Descriptor::Image(info) => writes.push(write.image_info(info)),
                // SAFETY: as for the others, below.
                Descriptor::Structure(_) => unsafe { descriptor.write_alone(context, write) },
            }
        }
        // SAFETY: the set is new or its last group was destroyed, so no submission uses it, and the objects outlive it.
        unsafe {
            context.raw.update_descriptor_sets(&writes, &[]);
            if group.is_named || was_named {
                context.name(group.raw, label);
            }
        }
        Ok(group)
    }
}

#[inline]
fn descriptor(binding: &Binding<Device>) -> Result<Descriptor> {
    let image = vk::DescriptorImageInfo::default();
    Ok(match binding.bound {
        Bound::Buffer { buffer, offset, size } => {
            Descriptor::Buffer([vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range: size }])
        }
        Bound::View(view) => {
            let is_storage = binding.kind == BindingKind::StorageTexture;
            let layout = if is_storage { vk::ImageLayout::GENERAL } else { sampled_layout(view.format) };
            Descriptor::Image([image.image_view(view.for_shaders()).image_layout(layout)])
        }
        Bound::Sampler(sampler) => Descriptor::Image([image.sampler(sampler.raw())]),
        Bound::Extension(ref object) if let Some(structure) = object.get::<sdk::Structure>() => {
            Descriptor::Structure([structure.raw()])
        }
        _ => return Err(Error::unknown(binding.kind)),
    })
}

impl Drop for BindGroup {
    fn drop(&mut self) {
        if let Some(home) = self.home {
            // SAFETY: the SDK keeps a layout at one address until its groups are destroyed.
            unsafe { home.as_ref() }.lock().free.push((self.raw, self.is_named));
        }
    }
}

pub(crate) struct PipelineLayout {
    pub handle: Owned<vk::PipelineLayout>,
    /// Those that read the immediates.
    pub stages: vk::ShaderStageFlags,
}

impl PipelineLayout {
    pub fn new(context: &Arc<Context>, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<Self> {
        let stages = convert::stages(desc.stages);
        let sets: Vec<_> = groups.iter().map(|group| group.handle.raw()).collect();
        let immediates = vk::PushConstantRange { stage_flags: stages, offset: 0, size: desc.immediate_size };
        let immediates = Some(immediates).filter(|range| range.size > 0);
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(immediates.as_slice());
        // SAFETY: the host checked the counts against the limits, and the layout outlives its pipelines.
        let handle =
            unsafe { context.own(context.raw.create_pipeline_layout(&info, None).during("vkCreatePipelineLayout")?) };
        Ok(Self { handle, stages })
    }
}
