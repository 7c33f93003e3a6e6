//! Bind groups, laid out over OpenGL's flat lists of binding points.

use crate::{
    context::Abilities,
    device::Device,
    resource::{Mirror, Sampler},
    worker::Worker,
};
use rhi_abi::{
    Access, BindingKind, LayoutEntry,
    sdk::{Binding, Bound, Error, Result},
};
use smallvec::SmallVec;
use std::sync::Arc;

pub(crate) const MAX_GROUPS: usize = 8;
/// The most binding points that are used of each kind.
pub(crate) const MAX_SLOTS: usize = 128;
/// The uniform binding point that carries an indirect draw's first instance, where shaders cannot ask for it.
pub(crate) const INDIRECT_SLOT: u32 = rhi_shader::glsl::INDIRECT_SLOT;

/// The lists that bindings are numbered in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Uniform,
    Storage,
    Image,
    Texture,
    Sampler,
}

/// A number for each [`Class`].
pub(crate) type Counts = [u32; 5];

/// A texture or sampler: its group, and its place among those of its class there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Address {
    pub group: usize,
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BindGroupLayout {
    /// Each with its place among those of its class.
    entries: Vec<(LayoutEntry, Class, u32)>,
    counts: Counts,
}

impl BindGroupLayout {
    pub fn new(entries: impl Iterator<Item = LayoutEntry>) -> Result<Self> {
        let mut layout = Self::default();
        for entry in entries {
            let class = match entry.kind {
                BindingKind::UniformBuffer => Class::Uniform,
                BindingKind::StorageBuffer => Class::Storage,
                BindingKind::StorageTexture => Class::Image,
                BindingKind::Texture => Class::Texture,
                BindingKind::Sampler => Class::Sampler,
                other => return Err(Error::unknown(other)),
            };
            layout.entries.push((entry, class, layout.counts[class as usize]));
            layout.counts[class as usize] += 1;
        }
        Ok(layout)
    }
}

#[derive(Debug)]
pub(crate) struct PipelineLayout {
    groups: Vec<BindGroupLayout>,
    /// The first binding points of each group.
    pub bases: [Counts; MAX_GROUPS],
    totals: Counts,
    /// The immediates, in rows of 16 bytes.
    pub immediate_rows: u32,
}

impl PipelineLayout {
    pub fn new(groups: &[&BindGroupLayout], immediate_size: u32) -> Self {
        let (mut bases, mut totals) = ([Counts::default(); MAX_GROUPS], Counts::default());
        totals[Class::Uniform as usize] = INDIRECT_SLOT + 1;
        for (base, group) in bases.iter_mut().zip(groups) {
            *base = totals;
            totals.iter_mut().zip(group.counts).for_each(|(total, count)| *total += count);
        }
        let groups = groups.iter().take(MAX_GROUPS).map(|&group| group.clone()).collect();
        Self { groups, bases, totals, immediate_rows: immediate_size.div_ceil(16) }
    }

    /// The host's limits are for each stage, and OpenGL's binding points are shared by all.
    pub fn check_fits(&self, abilities: &Abilities) -> Result<()> {
        for (class, slots, noun) in [
            (Class::Uniform, abilities.uniform_slots, "uniform buffers"),
            (Class::Storage, abilities.storage_slots, "storage buffers"),
            (Class::Image, abilities.image_slots, "storage textures"),
        ] {
            let (needed, slots) = (self.totals[class as usize], slots.min(MAX_SLOTS as u32));
            if needed > slots {
                let message =
                    format_args!("the layout needs {needed} binding points for {noun}, and the driver has {slots}");
                return Err(Error::unsupported(message));
            }
        }
        Ok(())
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// Every binding, with its group.
    pub fn entries(&self) -> impl Iterator<Item = (u32, &LayoutEntry)> {
        (0..).zip(&self.groups).flat_map(|(index, group)| group.entries.iter().map(move |(entry, ..)| (index, entry)))
    }

    /// Where a binding is in its group, and its binding point if it is a buffer or a storage texture.
    pub fn locate(&self, group: u32, binding: u32) -> Option<(Address, u8)> {
        let group = group as usize;
        let &(_, class, index) = self.groups.get(group)?.entries.iter().find(|(entry, ..)| entry.binding == binding)?;
        let slot = u8::try_from(self.bases[group][class as usize] + index).ok()?;
        Some((Address { group, index: index as usize }, slot))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BufferRange {
    pub name: glow::Buffer,
    pub offset: u32,
    pub size: u32,
}

pub(crate) struct BoundBuffer {
    pub range: BufferRange,
    pub is_storage: bool,
    /// Its place among the group's buffers of its class.
    pub index: u8,
    /// The place of its dynamic offset, or one past all of them.
    pub offset_place: u8,
}

pub(crate) struct BoundImage {
    pub name: glow::Texture,
    pub mip: u32,
    pub layered: bool,
    pub layer: u32,
    pub access: u32,
    pub format: u32,
}

pub(crate) struct BoundTexture {
    pub name: glow::Texture,
    pub target: u32,
    /// Its samples if it has several, and otherwise its mips.
    pub count: u32,
}

#[derive(Default)]
pub(crate) struct BindGroup {
    pub buffers: SmallVec<[BoundBuffer; 1]>,
    /// What few groups have.
    pub rare: Option<Box<Rare>>,
    /// Whether it has a texture or a sampler.
    pub fills_units: bool,
    pub textures: SmallVec<[BoundTexture; 1]>,
    pub samplers: SmallVec<[Sampler; 1]>,
}

#[derive(Default)]
pub(crate) struct Rare {
    pub images: Vec<BoundImage>,
    /// Each with whether shaders may write it.
    pub mirrors: Vec<(Arc<Mirror>, bool)>,
}

impl BindGroup {
    pub fn new(worker: &Worker, layout: &BindGroupLayout, bindings: &[Binding<Device>]) -> Result<Self> {
        let (mut group, mut offset_places) = (Self::default(), 0..u8::MAX);
        for (&(entry, class, index), binding) in layout.entries.iter().zip(bindings) {
            match binding.bound {
                Bound::Buffer { buffer, offset, size } => {
                    // A uniform block is declared in whole rows, and must be bound whole.
                    let size = if class == Class::Uniform { size.next_multiple_of(16) } else { size };
                    let range = BufferRange { name: buffer.name, offset: offset as u32, size: size as u32 };
                    let offset_place = entry.dynamic.then(|| offset_places.next()).flatten().unwrap_or(u8::MAX);
                    // No pipeline layout that is accepted has this many.
                    let index = index.try_into().unwrap_or(u8::MAX);
                    group.buffers.push(BoundBuffer { range, is_storage: class == Class::Storage, index, offset_place });
                }
                Bound::View(view) if class == Class::Image => {
                    let ((image, mirror), rare) =
                        (view.as_image(worker, entry.access)?, group.rare.get_or_insert_default());
                    rare.images.push(image);
                    rare.mirrors.extend(mirror.map(|mirror| (mirror, entry.access != Access::Read)));
                }
                Bound::View(view) => {
                    let (texture, mirror) = view.as_texture(worker)?;
                    group.textures.push(texture);
                    if let Some(mirror) = mirror {
                        group.rare.get_or_insert_default().mirrors.push((mirror, false));
                    }
                }
                Bound::Sampler(&sampler) => group.samplers.push(sampler),
                _ => return Err(Error::unknown(binding.kind)),
            }
        }
        group.fills_units = !group.textures.is_empty() || !group.samplers.is_empty();
        Ok(group)
    }
}
