//! The resources that are in a device's tables. Each has one number, however many slots hold it.

use crate::{Result, backend::Adapter, object::Member};
use parking_lot::Mutex;
use rhi_abi::{BINDLESS_BUFFERS, BINDLESS_SAMPLERS, BINDLESS_TEXTURES, BindingKind, Features, LayoutEntry, Stages};
use smallvec::SmallVec;
use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

/// The residents of one kind, which are numbered from 1. Shaders find each at a row of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Class {
    pub kind: BindingKind,
    /// Of its array, where a backend has one.
    pub binding: u32,
    /// That of the number 0, which stands for no resource.
    pub first_row: u32,
    pub rows: u32,
}

impl Class {
    pub const ALL: [Self; 3] = [
        Self { kind: BindingKind::Texture, binding: 1, first_row: 0, rows: BINDLESS_TEXTURES },
        Self { kind: BindingKind::Sampler, binding: 2, first_row: BINDLESS_TEXTURES, rows: BINDLESS_SAMPLERS },
        Self {
            kind: BindingKind::StorageBuffer,
            binding: 3,
            first_row: BINDLESS_TEXTURES + BINDLESS_SAMPLERS,
            rows: BINDLESS_BUFFERS,
        },
    ];

    pub fn of(kind: BindingKind) -> Option<Self> {
        Self::ALL.into_iter().find(|class| class.kind == kind)
    }

    pub fn of_row(row: u32) -> Self {
        Self::ALL.into_iter().rfind(|class| class.first_row <= row).unwrap_or(Self::ALL[0])
    }

    /// The layout of the group in which these stages find residents, as `rhi-shader` lowers tables.
    pub fn layout(adapter: &Adapter, stages: Stages) -> Vec<LayoutEntry> {
        let entry = |binding, kind, count| LayoutEntry { binding, kind, stages, count, ..Default::default() };
        let rows = entry(0, BindingKind::StorageBuffer, 0);
        match adapter.emulated().contains(Features::BINDLESS) {
            true => vec![rows, entry(1, BindingKind::Texture, 0)],
            false => [rows].into_iter().chain(Self::ALL.map(|it| entry(it.binding, it.kind, it.rows))).collect(),
        }
    }
}

/// Slots share it, and so do the submissions that may still read it through a slot that has changed.
pub(crate) struct Resident {
    pub row: u32,
    pub member: Member,
    left: Arc<Mutex<Vec<u32>>>,
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.left.lock().push(self.row);
    }
}

#[derive(Default)]
pub(crate) struct Residents {
    /// It keeps each resource until the backend has been told that it has left.
    pub by_row: HashMap<u32, Member>,
    /// By the slot of the view, sampler or buffer, and the range of a buffer.
    shared: HashMap<(u32, u64, u64), Weak<Resident>>,
    /// The rows of each texture and buffer, by its slot.
    of_resource: HashMap<u32, SmallVec<[u32; 1]>>,
    /// For each class, the numbers that were given back, and the highest that was given.
    free: [(Vec<u32>, u32); 3],
    /// The rows of the residents that are gone.
    pub left: Arc<Mutex<Vec<u32>>>,
}

impl Member {
    fn identity(&self) -> (u32, u64, u64) {
        let (offset, size) = self.range();
        (self.object().slot().index, offset, size)
    }

    /// The slot of the texture or buffer.
    pub fn resource(&self) -> Option<u32> {
        match self {
            Self::View(view) => Some(view.texture.slot.index),
            Self::Buffer { buffer, .. } => Some(buffer.slot.index),
            _ => None,
        }
    }
}

impl Residents {
    pub fn find(&self, member: &Member) -> Option<Arc<Resident>> {
        self.shared.get(&member.identity())?.upgrade()
    }

    pub fn rows_of(&self, slot: u32) -> &[u32] {
        self.of_resource.get(&slot).map_or(&[], |rows| rows)
    }

    pub fn is_full(&self, class: Class) -> bool {
        let (free, highest) = &self.free[class.binding as usize - 1];
        free.is_empty() && highest + 1 == class.rows
    }

    pub fn admit(&mut self, class: Class, member: Member) -> Result<Arc<Resident>> {
        ensure!(
            !self.is_full(class),
            Limit,
            "a device's tables hold at most {} of the kind {:?}",
            class.rows - 1,
            class.kind
        );
        let (free, highest) = &mut self.free[class.binding as usize - 1];
        *highest += u32::from(free.is_empty());
        let row = class.first_row + free.pop().unwrap_or(*highest);
        self.by_row.insert(row, member.clone());
        member.resource().into_iter().for_each(|slot| self.of_resource.entry(slot).or_default().push(row));
        let resident = Arc::new(Resident { row, member, left: self.left.clone() });
        self.shared.insert(resident.member.identity(), Arc::downgrade(&resident));
        Ok(resident)
    }

    /// Gives back the row of a resident that has left.
    pub fn dismiss(&mut self, row: u32) {
        let (class, Some(member)) = (Class::of_row(row), self.by_row.remove(&row)) else { return };
        self.free[class.binding as usize - 1].0.push(row - class.first_row);
        // The resource may have come again, with another row.
        if self.shared.get(&member.identity()).is_some_and(|resident| resident.strong_count() == 0) {
            self.shared.remove(&member.identity());
        }
        if let Some(slot) = member.resource()
            && let Some(rows) = self.of_resource.get_mut(&slot)
        {
            rows.retain(|other| *other != row);
            if rows.is_empty() {
                self.of_resource.remove(&slot);
            }
        }
    }
}
