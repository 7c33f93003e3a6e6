//! Sets of resources for shaders.

use super::{BindGroupDesc, BindGroupLayout, BindGroupLayoutObject, Member, Resource, Tracked};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{Creation, Maker},
};
use rhi_abi::{self as abi, Array, Features, Handle, LayoutEntry};
use smallvec::SmallVec;
use std::sync::Arc;

/// Resources that are bound together. It keeps them alive.
#[derive(Clone)]
pub struct BindGroup(pub(crate) Arc<BindGroupObject>, pub(crate) Brief);

/// What setting a group again reads. It is in the handle, since thousands of groups do not fit a core's cache.
#[derive(Clone, Copy)]
pub(crate) struct Brief {
    /// The serial of its layout, which also tells its device.
    pub layout: u64,
    pub slot: u32,
    /// These two are wide enough to leave no padding, with which a handle is slow to move.
    pub offset_count: u16,
    /// Not zero if some pass could write a member.
    pub tracked: u16,
}

impl BindGroup {
    #[inline]
    pub(crate) fn new(object: Arc<BindGroupObject>) -> Self {
        let BindGroupObject { slot, dynamic, layout, tracked, .. } = &*object;
        let [offset_count, tracked] = [dynamic.len(), tracked.len()].map(|count| count.try_into().unwrap_or(u16::MAX));
        let brief = Brief { layout: layout.serial, slot: slot.index, offset_count, tracked };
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
        if desc.resources().iter().map(|(binding, _)| *binding).eq(layout.entries.iter().map(|entry| entry.binding)) {
            given = desc.resources();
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

    fn fetch_parts(&self) -> usize {
        let count = |member: &Member| match member {
            Member::Buffer { buffer, .. } => Arc::strong_count(buffer),
            Member::View(view) => Arc::strong_count(view),
            _ => 0,
        };
        self.members.iter().map(count).sum()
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
