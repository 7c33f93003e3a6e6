//! What a bind group is made from.

use super::{BindGroupLayout, BindGroupObject};
use crate::{
    Result,
    backend::Declared,
    object::{AccelerationStructure, BufferSlice, Creation, ResourceTable, Sampler, SlotResource, View},
};
use foldhash::fast::FixedState;
use rhi_abi::LayoutEntry;
use smallvec::SmallVec;
use std::{
    fmt,
    hash::{BuildHasher, Hasher},
    sync::Arc,
};

const FEW: usize = 6;

/// A binding's number and its resource.
type Given<'a> = (u32, Resource<'a>);

/// How to make a [`BindGroup`](super::BindGroup): one resource for each binding of its layout, in any order.
#[derive(Clone)]
#[non_exhaustive]
pub struct BindGroupDesc<'a> {
    /// A name for errors and debuggers.
    pub label: String,
    pub(super) layout: &'a BindGroupLayout,
    /// The resources are the last of these while they fit, and then in `many`.
    few: [Given<'a>; FEW],
    many: Vec<Given<'a>>,
    count: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Resource<'a> {
    Buffer(BufferSlice<'a>),
    Transient(u64),
    View(&'a View),
    Sampler(&'a Sampler),
    Table(&'a ResourceTable),
    Structure(&'a AccelerationStructure),
}

impl Resource<'_> {
    /// The address of its object, and the range of its bytes.
    #[inline]
    fn identity(&self) -> (usize, u64, u64) {
        match *self {
            Self::Buffer(BufferSlice { buffer, start, end }) => (Arc::as_ptr(&buffer.0).addr(), start, end),
            Self::Transient(size) => (0, 0, size),
            Self::View(view) => (Arc::as_ptr(&view.0).addr(), 0, 0),
            Self::Sampler(sampler) => (Arc::as_ptr(&sampler.0).addr(), 0, 0),
            Self::Table(table) => (Arc::as_ptr(&table.0).addr(), 0, 0),
            Self::Structure(structure) => (Arc::as_ptr(&structure.0).addr(), 0, 0),
        }
    }
}

wire_enum!(Resource<'a> { 0 Buffer(slice), 1 Transient(size), 2 View(view), 3 Sampler(sampler), 4 Table(table),
    5 Structure(structure) });

impl<'a> BindGroupDesc<'a> {
    /// A group with this layout, and as yet no resources.
    #[inline]
    pub fn new(layout: &'a BindGroupLayout) -> Self {
        Self { label: String::new(), layout, few: [(0, Resource::Transient(0)); FEW], many: Vec::new(), count: 0 }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }

    pub(crate) fn with_all(self, resources: &[Given<'a>]) -> Self {
        resources.iter().fold(self, |this, &(binding, resource)| this.with(binding, resource))
    }

    #[inline]
    pub(super) fn resources(&self) -> &[Given<'a>] {
        FEW.checked_sub(self.count).map_or(&self.many, |first| &self.few[first..])
    }

    pub(crate) fn call(&self) -> Creation<'_> {
        Creation::create_bind_group { label: &self.label, layout: self.layout, resources: self.resources().into() }
    }

    /// Of all that it holds but the numbers of the bindings.
    #[inline]
    pub(crate) fn hash(&self) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        hasher.write_u64(self.layout.0.serial);
        for (_, resource) in self.resources() {
            let (address, start, end) = resource.identity();
            hasher.write_u128(u128::from(start ^ end.rotate_left(32)) << 64 | address as u128);
        }
        if !self.label.is_empty() {
            hasher.write(self.label.as_bytes());
        }
        hasher.finish()
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        for (_, resource) in self.resources() {
            if let Resource::View(view) = resource {
                view.0.prefetch_native();
            }
        }
    }

    /// Whether it has all that the group has, in the same order.
    #[inline]
    pub(super) fn describes(&self, group: &BindGroupObject) -> bool {
        let mut pairs = self.resources().iter().zip(group.layout.entries.iter().zip(&group.members));
        Arc::ptr_eq(&self.layout.0, &group.layout)
            && self.count == group.members.len()
            // `memcmp` is slow on empty strings, whose addresses are not mapped.
            && self.label.bytes().eq(group.slot.label().bytes())
            && pairs.all(|((binding, given), (entry, member))| *binding == entry.binding && member.is(given))
    }

    /// One resource for each of the layout's entries.
    pub(super) fn in_layout_order(&self) -> Result<SmallVec<[Given<'a>; 16]>> {
        let (name, layout) = (BindGroupObject::named(&self.label), &self.layout.0);
        for (binding, _) in self.resources() {
            let remedy = "a layout that comes from shaders has only the bindings that they use";
            ensure!(
                layout.position(*binding).is_some(),
                Layout,
                "the layout of {name} has no binding {binding}; {remedy}"
            );
        }
        let only = |entry: &LayoutEntry| {
            let mut given = self.resources().iter().filter(|(binding, _)| *binding == entry.binding);
            match (given.next(), given.next()) {
                (Some(&resource), None) => Ok(resource),
                _ => Err(invalid!(Layout, "{name} needs exactly one {:?} at binding {}", entry.kind, entry.binding)),
            }
        };
        layout.entries.iter().map(only).collect()
    }

    /// It indexes nothing and lends nothing, which spares a chain of calls some copies of the description.
    #[inline(always)]
    fn with(self, binding: u32, resource: Resource<'a>) -> Self {
        let Self { few: few @ [_, second, third, fourth, fifth, sixth], many, count, .. } = self;
        let last = (binding, resource);
        let many = if count < FEW { many } else { spill(many, few, last) };
        Self { few: [second, third, fourth, fifth, sixth, last], many, count: count + 1, ..self }
    }

    /// Binds a texture, a view, a sampler, a buffer or a slice of one, in place, as suits a loop over a material's parts.
    #[inline]
    pub fn add(&mut self, binding: u32, resource: impl Into<SlotResource<'a>>) {
        *self = std::mem::replace(self, Self::new(self.layout)).with(binding, resource.into().0);
    }

    /// Binds a buffer, or a slice of one. A dynamic offset moves the slice.
    #[must_use]
    #[inline(always)]
    pub fn buffer(self, binding: u32, slice: impl Into<BufferSlice<'a>>) -> Self {
        self.with(binding, Resource::Buffer(slice.into()))
    }

    /// Binds `size` bytes of the transient data of whichever list sets the group. The binding is a uniform buffer with
    /// a dynamic offset, which [`RenderPass::push_uniform`](crate::RenderPass::push_uniform) gives.
    #[must_use]
    pub fn transient(self, binding: u32, size: usize) -> Self {
        self.with(binding, Resource::Transient(size as u64))
    }

    /// Binds a texture or a view, to be sampled or as storage.
    #[must_use]
    #[inline(always)]
    pub fn texture(self, binding: u32, view: &'a impl AsRef<View>) -> Self {
        self.with(binding, Resource::View(view.as_ref()))
    }

    /// Binds a sampler.
    #[must_use]
    #[inline(always)]
    pub fn sampler(self, binding: u32, sampler: &'a Sampler) -> Self {
        self.with(binding, Resource::Sampler(sampler))
    }

    /// Binds a table, whose slots may change afterwards.
    #[must_use]
    pub fn table(self, binding: u32, table: &'a ResourceTable) -> Self {
        self.with(binding, Resource::Table(table))
    }

    /// Binds a top-level acceleration structure, which may be built afterwards.
    #[must_use]
    pub fn acceleration_structure(self, binding: u32, structure: &'a AccelerationStructure) -> Self {
        self.with(binding, Resource::Structure(structure))
    }
}

#[inline(never)]
fn spill<'a>(mut many: Vec<Given<'a>>, few: [Given<'a>; FEW], last: Given<'a>) -> Vec<Given<'a>> {
    if many.is_empty() {
        many.extend(few);
    }
    many.push(last);
    many
}

impl fmt::Debug for BindGroupDesc<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("BindGroupDesc");
        fields.field("label", &self.label).field("layout", self.layout).field("resources", &self.resources()).finish()
    }
}
