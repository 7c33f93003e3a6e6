//! Sets of resources for shaders.

use super::{BindGroupLayout, BindGroupLayoutObject, Member, Tracked};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{AccelerationStructure, BufferSlice, Creation, Maker, ResourceTable, Sampler, SlotResource, View},
};
use rhi_abi::{self as abi, Array, Features, Handle, LayoutEntry};
use smallvec::SmallVec;
use std::sync::Arc;
use tinyvec::TinyVec;

/// How to make a [`BindGroup`]: one resource for each binding of its layout, in any order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BindGroupDesc<'a> {
    /// A name for errors and debuggers.
    pub label: String,
    layout: &'a BindGroupLayout,
    /// A `SmallVec`, which implements `Drop`, would keep the resources borrowed to the end of the caller's block.
    resources: TinyVec<[(u32, Resource<'a>); 6]>,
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

impl Default for Resource<'_> {
    fn default() -> Self {
        Self::Transient(0)
    }
}

wire_enum!(Resource<'a> { 0 Buffer(slice), 1 Transient(size), 2 View(view), 3 Sampler(sampler), 4 Table(table),
    5 Structure(structure) });

impl<'a> BindGroupDesc<'a> {
    /// A group with this layout, and as yet no resources.
    #[inline]
    pub fn new(layout: &'a BindGroupLayout) -> Self {
        Self { label: String::new(), layout, resources: TinyVec::new() }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }

    pub(crate) fn with_all(self, resources: &[(u32, Resource<'a>)]) -> Self {
        Self { resources: resources.into(), ..self }
    }

    pub(crate) fn call(&self) -> Creation<'_> {
        Creation::create_bind_group { label: &self.label, layout: self.layout, resources: self.resources[..].into() }
    }

    /// One resource for each of the layout's entries.
    fn in_layout_order(&self) -> Result<SmallVec<[(u32, Resource<'a>); 16]>> {
        let (name, layout) = (BindGroupObject::named(&self.label), &self.layout.0);
        for (binding, _) in &self.resources {
            let remedy = "a layout that comes from shaders has only the bindings that they use";
            ensure!(
                layout.position(*binding).is_some(),
                Layout,
                "the layout of {name} has no binding {binding}; {remedy}"
            );
        }
        let only = |entry: &LayoutEntry| {
            let mut given = self.resources.iter().filter(|(binding, _)| *binding == entry.binding);
            match (given.next(), given.next()) {
                (Some(&resource), None) => Ok(resource),
                _ => Err(invalid!(Layout, "{name} needs exactly one {:?} at binding {}", entry.kind, entry.binding)),
            }
        };
        layout.entries.iter().map(only).collect()
    }

    #[inline(always)]
    fn with(mut self, binding: u32, resource: Resource<'a>) -> Self {
        self.resources.push((binding, resource));
        self
    }

    /// Binds a texture, a view, a sampler, a buffer or a slice of one, in place, as suits a loop over a material's parts.
    #[inline]
    pub fn add(&mut self, binding: u32, resource: impl Into<SlotResource<'a>>) {
        self.resources.push((binding, resource.into().0));
    }

    /// Binds a buffer, or a slice of one. A dynamic offset moves the slice.
    #[must_use]
    #[inline]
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
    #[inline]
    pub fn texture(self, binding: u32, view: &'a impl AsRef<View>) -> Self {
        self.with(binding, Resource::View(view.as_ref()))
    }

    /// Binds a sampler.
    #[must_use]
    #[inline]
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

/// Resources that are bound together. It keeps them alive.
#[derive(Clone)]
pub struct BindGroup(pub(crate) Arc<BindGroupObject>, pub(crate) Brief);

/// What setting a group again reads. It is in the handle, since thousands of groups do not fit a core's cache.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    /// The serial of its layout, which also tells its device.
    pub layout: u64,
    pub slot: u32,
    pub offset_count: u8,
    /// Whether some pass could write a member.
    pub is_tracked: bool,
}

impl BindGroup {
    #[inline]
    pub(crate) fn new(object: Arc<BindGroupObject>) -> Self {
        let BindGroupObject { slot, dynamic, layout, tracked, .. } = &*object;
        let (offset_count, is_tracked) = (dynamic.len().try_into().unwrap_or(u8::MAX), !tracked.is_empty());
        let brief = Brief { layout: layout.serial, slot: slot.index, offset_count, is_tracked };
        Self(object, brief)
    }
}

pub(crate) struct BindGroupObject {
    pub slot: Slot,
    pub dynamic: Box<[Dynamic]>,
    pub layout: Arc<BindGroupLayoutObject>,
    /// The members that some pass could write. The others never leave their resting state in a pass.
    pub tracked: Vec<Tracked>,
    /// In the order of the layout's entries.
    pub members: SmallVec<[Member; 2]>,
}

/// What a dynamic offset must keep to.
#[derive(Clone, Copy)]
pub(crate) struct Dynamic {
    pub alignment_mask: u32,
    /// Where the range ends at offset zero.
    pub end: u64,
    /// The size of the buffer, or `None` for a list's transient data.
    pub available: Option<u64>,
}

impl Dynamic {
    /// Where in the buffer the program's offset points, in a list with this origin of transient data.
    #[inline(always)]
    pub fn position(&self, offset: u32, transient_origin: u32) -> u32 {
        if self.available.is_some() { offset } else { offset.wrapping_sub(transient_origin) }
    }

    /// What the backend is given for the program's offset, if that is allowed. `transient` gives the list's origin of
    /// transient data, its bytes so far, and its start in the ring.
    #[inline(always)]
    pub fn native_offset(&self, offset: u32, transient: impl FnOnce() -> (u32, usize, u32)) -> Option<u32> {
        let fits =
            |position: u32, bytes: u64| position & self.alignment_mask == 0 && self.end + u64::from(position) <= bytes;
        if let Some(bytes) = self.available {
            return fits(offset, bytes).then_some(offset);
        }
        let (origin, bytes, start) = transient();
        fits(offset.wrapping_sub(origin), bytes as u64).then(|| offset.wrapping_sub(origin) + start)
    }
}

impl Maker<'_> {
    pub fn create_bind_group(&self, desc: &BindGroupDesc) -> Result<BindGroup> {
        let (name, layout) = (BindGroupObject::named(&desc.label), &desc.layout.0);
        layout.slot.check_owner(self.registry())?;
        let (given, sorted);
        // Most programs give them in the layout's order.
        if desc.resources.iter().map(|(binding, _)| *binding).eq(layout.entries.iter().map(|entry| entry.binding)) {
            given = &desc.resources[..];
        } else {
            sorted = desc.in_layout_order()?;
            given = &sorted;
        }
        let (mut members, mut dynamic, mut tracked) =
            (SmallVec::with_capacity(layout.entries.len()), Vec::new(), Vec::new());
        for (entry, &(binding, resource)) in layout.entries.iter().zip(given) {
            let member = self
                .member(entry, resource)
                .map_err(|error| error.during(format_args!("binding {binding} of {name}")))?;
            if let (Member::Buffer { buffer, offset, size }, true) = (&member, entry.dynamic) {
                let available = matches!(resource, Resource::Buffer(_)).then_some(buffer.size);
                let alignment_mask = u32::try_from(self.binding_alignment(entry) - 1).unwrap_or(u32::MAX);
                dynamic.push(Dynamic { alignment_mask, end: offset + size, available });
            }
            tracked.extend(member.tracked(entry));
            members.push(member);
        }
        let (layout, dynamic) = (layout.clone(), dynamic.into());
        self.create(&desc.label, |slot| BindGroupObject { slot, layout, dynamic, tracked, members }).map(BindGroup::new)
    }

    /// A group of the host's own, which is held only to the adapter's limits. It is never set through a pass's checks.
    pub(crate) fn create_host_group(
        &self,
        layout: &Arc<BindGroupLayoutObject>,
        members: Vec<Member>,
    ) -> Result<BindGroup> {
        let tracked: Vec<_> = members.iter().zip(&layout.entries).filter_map(|(it, entry)| it.tracked(entry)).collect();
        let (layout, dynamic, members) = (layout.clone(), Box::default(), members.into());
        self.create("", |slot| BindGroupObject { slot, layout, dynamic, tracked, members }).map(BindGroup::new)
    }
}

impl BindGroupObject {
    /// The program's offsets as logs and captures hold them, which is the same in every run.
    pub fn positions(&self, offsets: &[u32], transient_origin: u32) -> Vec<u32> {
        let position = |(index, &offset): (usize, _)| {
            self.dynamic.get(index).map_or(offset, |dynamic| dynamic.position(offset, transient_origin))
        };
        offsets.iter().enumerate().map(position).collect()
    }

    /// The bytes bound at a place in the layout, if it is a buffer's.
    pub fn bound_size(&self, position: usize) -> u64 {
        if let Some(Member::Buffer { size, .. }) = self.members.get(position) { *size } else { 0 }
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        let layout = BindGroupLayout(self.layout.clone());
        let members: Vec<_> = self.members.iter().filter_map(Member::held).collect();
        let resources: Vec<_> =
            self.layout.entries.iter().zip(&members).map(|(entry, it)| (entry.binding, it.resource())).collect();
        visit(&BindGroupDesc::new(&layout).label(self.slot.label()).with_all(&resources).call());
        Ok(())
    }
}

impl Object for BindGroupObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        self.members.iter().zip(&self.layout.entries).try_for_each(|(member, entry)| member.check_on(entry, adapter))
    }

    #[inline]
    fn is_lowered_on(&self, _: &Adapter) -> bool {
        self.layout.features.contains(Features::RAY_QUERY)
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        self.layout.build_group(driver, self.slot.label(), &self.members)
    }
}

impl BindGroupLayoutObject {
    /// The members fit its entries as the driver has them, and outlive the result.
    #[inline]
    pub fn build_group(&self, driver: &Driver, label: &str, members: &[Member]) -> Result<Handle> {
        let (mut entries, mut layout, native) = (SmallVec::<[_; 16]>::new(), Handle::NULL, self.entries_on(driver));
        let parts = members.iter().map(Member::object).chain([self as &dyn Object]);
        let mut places = members.iter().zip(native.iter());
        driver.realize_all(parts, |object| match places.next() {
            Some((member, &LayoutEntry { binding, kind, .. })) => entries.push(member.entry(binding, kind, object)),
            None => layout = object,
        })?;
        let desc =
            abi::BindGroupDesc { label: label.into(), layout, entries: Array::new(&entries), ..Default::default() };
        // SAFETY: each member has been checked against its entry, or is the host's own.
        unsafe { driver.create(driver.table.create_bind_group, &desc) }
    }
}
