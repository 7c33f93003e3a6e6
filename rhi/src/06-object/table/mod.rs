//! Tables of resources, which shaders index by any value.
//!
//! A table is a buffer with the number of a [resident](Residents) for each slot. So setting a slot is a write of four bytes,
//! which takes its turn in the queue as any does.

mod residents;

pub(crate) use residents::{Class, Resident, Residents};

use super::{Buffer, BufferObject, BufferSlice, Creation, Maker, Member, Resource, Sampler, Texture, View};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
};
use parking_lot::Mutex;
use rhi_abi::{BindingKind, BufferUsage, Features, Handle, LayoutEntry, Memory};
use std::sync::Arc;

const MAX_SLOTS: u32 = 1 << 22;

/// How to make a [`ResourceTable`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableDesc {
    /// A name for errors and debuggers.
    pub label: String,
    /// How many slots it has.
    pub slots: u32,
    kind: BindingKind,
}

wire!(TableDesc { label, kind, slots });

impl TableDesc {
    /// For a `binding_array<texture_2d<f32>>`, of formats that can be filtered.
    pub fn textures(slots: u32) -> Self {
        Self { label: String::new(), slots, kind: BindingKind::Texture }
    }

    /// For a `binding_array<sampler>`.
    pub fn samplers(slots: u32) -> Self {
        Self { kind: BindingKind::Sampler, ..Self::textures(slots) }
    }

    /// For a `var<storage>` that is a `binding_array`.
    pub fn buffers(slots: u32) -> Self {
        Self { kind: BindingKind::StorageBuffer, ..Self::textures(slots) }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }
}

/// Slots that each hold a texture, a sampler or a buffer, and keep it alive. They are all empty at first.
#[derive(Clone)]
pub struct ResourceTable(pub(crate) Arc<TableObject>);

/// What a slot can hold. A texture, a view, a sampler, a buffer and a slice of one all convert into it.
#[derive(Clone, Copy, Debug)]
pub struct SlotResource<'a>(pub(crate) Resource<'a>);

macro_rules! slot_resources {
    ($($type:ty => $convert:expr,)*) => {$(
        impl<'a> From<$type> for SlotResource<'a> {
            #[inline]
            fn from(resource: $type) -> Self {
                Self($convert(resource))
            }
        }
    )*};
}

slot_resources! {
    &'a Texture => |texture: &'a Texture| Resource::View(texture.as_ref()),
    &'a View => Resource::View,
    &'a Sampler => Resource::Sampler,
    &'a Buffer => |buffer: &'a Buffer| Resource::Buffer(buffer.into()),
    BufferSlice<'a> => Resource::Buffer,
}

pub(crate) struct TableObject {
    pub slot: Slot,
    pub desc: TableDesc,
    pub class: Class,
    /// The residents' numbers. The queue fills it for each driver.
    pub numbers: Arc<BufferObject>,
    pub slots: Mutex<Vec<Option<Arc<Resident>>>>,
}

impl Maker<'_> {
    pub fn create_table(&self, desc: &TableDesc) -> Result<ResourceTable> {
        let (name, count) = (TableObject::named(&desc.label), desc.slots);
        self.require(Features::BINDLESS, &name)?;
        ensure!((1..=MAX_SLOTS).contains(&count), Limit, "{name} must have 1 to {MAX_SLOTS} slots, not {count}");
        let class = Class::of(desc.kind).ok_or_else(|| invalid!(Descriptor, "no table holds a {:?}", desc.kind))?;
        let numbers = BufferObject::scratch(
            self.registry(),
            &desc.label,
            u64::from(count) * 4,
            BufferUsage::STORAGE,
            Memory::Device,
        );
        let slots = Mutex::new(vec![None; count as usize]);
        let table = self.create(&desc.label, |slot| TableObject { slot, desc: desc.clone(), class, numbers, slots })?;
        self.backend.fill_table(&table)?;
        Ok(ResourceTable(table))
    }

    /// Checks a call that sets or clears a slot, and gives what the slot is to hold.
    pub fn for_slot(&self, table: &TableObject, index: u32, resource: Option<Resource>) -> Result<Option<Member>> {
        let (slot, count) = (&table.slot, table.desc.slots);
        slot.check_owner(self.registry())?;
        ensure!(index < count, Range, "slot {index} is not among the {count} of {slot}");
        let member = resource.map(|resource| self.member(&table.entry(), resource)).transpose();
        let member = member.map_err(|error| error.during(format_args!("slot {index} of {slot}")))?;
        if let Some(Member::View(view)) = &member {
            ensure!(view.texture.memory.is_none(), Usage, "{} shares its memory, so no table can hold it", view.slot);
        }
        Ok(member)
    }
}

impl ResourceTable {
    /// How many slots it has.
    pub fn slots(&self) -> u32 {
        self.0.desc.slots
    }
}

impl TableObject {
    /// What each of its resources must fit.
    pub fn entry(&self) -> LayoutEntry {
        LayoutEntry { kind: self.desc.kind, ..Default::default() }
    }

    /// The slots that hold something.
    pub fn members(&self) -> Vec<(u32, Member)> {
        let slots = self.slots.lock();
        (0..).zip(&*slots).filter_map(|(index, resident)| Some((index, resident.as_ref()?.member.clone()))).collect()
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_table { desc: (&self.desc).into() });
        Ok(())
    }
}

impl Object for TableObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(Features::BINDLESS)?;
        self.members().iter().try_for_each(|(_, member)| member.check_on(&self.entry(), adapter))
    }

    fn is_lowered_on(&self, _: &Adapter) -> bool {
        true
    }

    fn build(&self, _: &Driver) -> Result<Handle> {
        Ok(Handle::NULL)
    }
}
