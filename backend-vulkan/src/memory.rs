//! Choosing memory types, and suballocating from them.

use crate::{
    context::Context,
    device::Device,
    error::{During, out_of_memory},
};
use ash::{
    ext,
    vk::{self, MemoryPropertyFlags as Flags},
};
use gpu_allocator::{
    AllocationSizes, MemoryLocation,
    vulkan::{self, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc},
};
use rhi_abi::{
    HeapBudgets, Memory,
    sdk::{self, Error, Result},
};
use smallvec::SmallVec;
use std::{ops::Range, sync::Arc};

const MIB: u64 = 1 << 20;

pub(crate) struct Heaps {
    allocator: Allocator,
    properties: vk::PhysicalDeviceMemoryProperties,
    /// Vulkan forbids allocating more than a heap's size, and not every driver refuses it.
    room: [u64; vk::MAX_MEMORY_HEAPS],
}

impl Heaps {
    pub fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        buffer_device_address: bool,
    ) -> Result<Self> {
        let allocation_sizes = AllocationSizes::new(16 * MIB, 16 * MIB)
            .with_max_device_memblock_size(256 * MIB)
            .with_max_host_memblock_size(64 * MIB);
        let desc = AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device,
            debug_settings: Default::default(),
            buffer_device_address,
            allocation_sizes,
        };
        // SAFETY: the physical device is this instance's.
        let properties = unsafe { instance.get_physical_device_memory_properties(physical_device) };
        let allocator = Allocator::new(&desc).map_err(Error::failed)?;
        Ok(Self { allocator, properties, room: properties.memory_heaps.map(|heap| heap.size) })
    }

    pub fn reserved(&self) -> u64 {
        self.allocator.capacity()
    }
}

impl sdk::Budget for Device {
    fn describe_heaps(&self) -> Result<HeapBudgets> {
        let Context { instance, physical, heaps, .. } = &*self.context;
        let (mut told, mut budgets) = (vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default(), HeapBudgets::default());
        if physical.extensions.contains(&ext::memory_budget::NAME) {
            let mut properties = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut told);
            // SAFETY: the device is this instance's, and has the extension.
            unsafe { instance.raw.get_physical_device_memory_properties2(physical.raw, &mut properties) };
        }
        let heaps = heaps.lock();
        for (index, heap) in heaps.properties.memory_heaps_as_slice().iter().enumerate() {
            let (budget, usage) = match told.heap_budget[index] {
                // A fifth is left for the driver and for other programs.
                0 => (heap.size / 5 * 4, heap.size - heaps.room[index]),
                budget => (budget, told.heap_usage[index]),
            };
            budgets.push(heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL), budget, usage);
        }
        Ok(budgets)
    }
}

pub(crate) struct ImageNeeds {
    pub requirements: vk::MemoryRequirements,
    pub must_be_alone: bool,
    is_better_alone: bool,
}

impl ImageNeeds {
    pub fn of(context: &Context, image: vk::Image) -> Self {
        let mut dedicated = vk::MemoryDedicatedRequirements::default();
        let mut out = vk::MemoryRequirements2::default().push_next(&mut dedicated);
        let info = vk::ImageMemoryRequirementsInfo2::default().image(image);
        // SAFETY: the image is this device's.
        unsafe { context.raw.get_image_memory_requirements2(&info, &mut out) };
        let requirements = out.memory_requirements;
        Self {
            requirements,
            must_be_alone: context.physical.workarounds.dedicated_images
                || dedicated.requires_dedicated_allocation == vk::TRUE,
            // A device may allow only 4096 allocations, so small images do not get their wish.
            is_better_alone: dedicated.prefers_dedicated_allocation == vk::TRUE && requirements.size >= 8 * MIB,
        }
    }
}

/// The memory of one buffer, or of one image at a time.
pub(crate) struct Allocation {
    raw: vulkan::Allocation,
    heap: usize,
    context: Arc<Context>,
}

impl Allocation {
    pub fn for_buffer(context: &Arc<Context>, buffer: vk::Buffer, memory: Memory) -> Result<Self> {
        // SAFETY: the buffer is new, and the allocation meets its requirements.
        unsafe {
            let mut requirements = context.raw.get_buffer_memory_requirements(buffer);
            if memory != Memory::Device {
                // Flushes work on whole atoms, which must not reach into a neighbour.
                let atom = context.physical.properties.limits.non_coherent_atom_size;
                requirements.alignment = requirements.alignment.max(atom);
                requirements.size = requirements.size.next_multiple_of(atom);
            }
            let this = Self::new(context, requirements, memory, true, AllocationScheme::GpuAllocatorManaged)?;
            context
                .raw
                .bind_buffer_memory(buffer, this.raw.memory(), this.raw.offset())
                .during("vkBindBufferMemory")?;
            Ok(this)
        }
    }

    pub fn for_image(context: &Arc<Context>, image: vk::Image) -> Result<Self> {
        let ImageNeeds { requirements, must_be_alone, is_better_alone } = ImageNeeds::of(context, image);
        let scheme = match must_be_alone || is_better_alone {
            true => AllocationScheme::DedicatedImage(image),
            false => AllocationScheme::GpuAllocatorManaged,
        };
        Self::new(context, requirements, Memory::Device, false, scheme)
    }

    pub fn for_images(context: &Arc<Context>, requirements: vk::MemoryRequirements) -> Result<Self> {
        Self::new(context, requirements, Memory::Device, false, AllocationScheme::GpuAllocatorManaged)
    }

    /// # Safety
    /// The image is new, the allocation meets its requirements, and it outlives the image's use.
    pub unsafe fn bind_image(&self, image: vk::Image) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.context.raw.bind_image_memory(image, self.raw.memory(), self.raw.offset()) }
            .during("vkBindImageMemory")
    }

    fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        memory: Memory,
        linear: bool,
        allocation_scheme: AllocationScheme,
    ) -> Result<Self> {
        let (size, largest) = (requirements.size, context.physical.max_allocation);
        if size > largest {
            return Err(out_of_memory(format_args!("{size} bytes are more than one allocation can have, {largest}")));
        }
        let heaps = &mut *context.heaps.lock();
        for index in ranked(heaps.properties.memory_types_as_slice(), requirements.memory_type_bits, memory) {
            let heap = heaps.properties.memory_types[index].heap_index as usize;
            if size > heaps.room[heap] {
                continue;
            }
            let requirements = requirements.memory_type_bits(1 << index);
            let location = MemoryLocation::Unknown;
            let desc = AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
            if let Ok(raw) = heaps.allocator.allocate(&desc) {
                heaps.room[heap] -= raw.size();
                return Ok(Self { raw, heap, context: context.clone() });
            }
        }
        Err(out_of_memory(format_args!("no heap has room for {size} bytes; {} are reserved", heaps.reserved())))
    }

    /// Null unless the host can see the memory.
    pub fn mapped(&self) -> *mut u8 {
        self.raw.mapped_ptr().map_or(std::ptr::null_mut(), |start| start.as_ptr().cast())
    }

    pub fn flush(&self, offset: u64, size: u64) -> Result<()> {
        let Some(range) = self.incoherent_range(offset, size) else { return Ok(()) };
        // SAFETY: the range is of whole atoms, and inside this mapped allocation.
        unsafe { self.context.raw.flush_mapped_memory_ranges(&[range]) }.during("vkFlushMappedMemoryRanges")
    }

    pub fn invalidate(&self, offset: u64, size: u64) -> Result<()> {
        let Some(range) = self.incoherent_range(offset, size) else { return Ok(()) };
        // SAFETY: the range is of whole atoms, and inside this mapped allocation.
        unsafe { self.context.raw.invalidate_mapped_memory_ranges(&[range]) }.during("vkInvalidateMappedMemoryRanges")
    }

    fn incoherent_range(&self, offset: u64, size: u64) -> Option<vk::MappedMemoryRange<'static>> {
        if size == 0 || self.raw.memory_properties().contains(Flags::HOST_COHERENT) {
            return None;
        }
        let atom = self.context.physical.properties.limits.non_coherent_atom_size;
        let Range { start, end } = whole_atoms(self.raw.offset() + offset, size, atom);
        // SAFETY: the handle is only named, not freed or bound.
        Some(vk::MappedMemoryRange::default().memory(unsafe { self.raw.memory() }).offset(start).size(end - start))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let mut heaps = self.context.heaps.lock();
        heaps.room[self.heap] += self.raw.size();
        // It fails only for an allocation of another allocator.
        _ = heaps.allocator.free(std::mem::take(&mut self.raw));
    }
}

fn whole_atoms(offset: u64, size: u64, atom: u64) -> Range<u64> {
    offset - offset % atom..(offset + size).next_multiple_of(atom)
}

/// The indices of the memory types that can serve, best first. The later ones take what overflows the earlier.
fn ranked(types: &[vk::MemoryType], allowed: u32, memory: Memory) -> SmallVec<[usize; vk::MAX_MEMORY_TYPES]> {
    // The other flags mark memory that needs a feature, or that suits only transient attachments.
    let ordinary = Flags::DEVICE_LOCAL | Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
    let required = if memory == Memory::Device { Flags::empty() } else { Flags::HOST_VISIBLE };
    let flags = |index: usize| types[index].property_flags;
    let mut indices: SmallVec<_> = (0..types.len())
        .filter(|&index| {
            allowed >> index & 1 == 1 && flags(index).contains(required) && ordinary.contains(flags(index))
        })
        .collect();
    indices.sort_by_key(|&index| {
        let has = |flag| flags(index).contains(flag);
        match memory {
            // Mappable video memory may be scarce, and staging gains nothing from it.
            Memory::Upload => [has(Flags::DEVICE_LOCAL), !has(Flags::HOST_COHERENT)],
            // Uncached reads are many times slower than an invalidation.
            Memory::Readback => [!has(Flags::HOST_CACHED), !has(Flags::HOST_COHERENT)],
            _ => [!has(Flags::DEVICE_LOCAL), has(Flags::HOST_VISIBLE)],
        }
    });
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_memory_gets_its_best_type_on_a_discrete_gpu() {
        let coherent = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let types = [
            Flags::DEVICE_LOCAL | Flags::DEVICE_COHERENT_AMD,
            Flags::DEVICE_LOCAL | coherent,
            Flags::DEVICE_LOCAL,
            coherent,
            Flags::HOST_VISIBLE | Flags::HOST_CACHED,
        ]
        .map(|property_flags| vk::MemoryType { property_flags, heap_index: 0 });
        assert_eq!(ranked(&types, !0, Memory::Device)[..], [2, 1, 3, 4]);
        assert_eq!(ranked(&types, !0, Memory::Upload)[..], [3, 4, 1]);
        assert_eq!(ranked(&types, !0, Memory::Readback)[..], [4, 1, 3]);
        assert_eq!(ranked(&types, 0b01101, Memory::Readback)[..], [3]);
    }

    #[test]
    fn a_flush_grows_to_whole_atoms() {
        assert_eq!(whole_atoms(68, 64, 64), 64..192);
        assert_eq!(whole_atoms(128, 64, 64), 128..192);
    }
}
