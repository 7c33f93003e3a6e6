//! A driver's native objects, by the slot of the host's object.

use super::Object;
use rhi_abi::{Handle, ObjectKind, command::ObjectRef};
use smallvec::SmallVec;
use std::{
    any::Any,
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// For a wrapped texture, what keeps the program's own alive.
type Owner = Box<dyn Send>;

/// What a native buffer or texture still needs before it reads as zero.
#[derive(Clone, Default)]
pub(crate) struct Blank {
    /// The texture has had no barrier yet.
    pub undefined: bool,
    /// For each mip, and in it for each layer: whether it holds garbage. A buffer has one entry.
    pub parts: SmallVec<[bool; 16]>,
}

impl Blank {
    /// Whether none of it holds anything.
    pub fn is_whole(&self) -> bool {
        !self.parts.is_empty() && !self.parts.contains(&false)
    }
}

/// What is known of a native object's contents. Bind groups come and go by the thousand, and leave theirs untouched.
#[derive(Default)]
pub(super) struct Native {
    pub blank: Blank,
    /// The version of the contents that it held when the device last moved from or to it.
    pub version: u64,
    /// For a texture that is decoded, its compressed contents. Empty until they are first needed.
    pub blocks: Vec<u8>,
    pub owner: Option<Owner>,
    bytes: u64,
    /// The slot is in `fresh`. This outlasts the object, so that reusing a slot does not list it twice.
    listed: bool,
}

/// What a slot had, to be destroyed in this order once nothing is locked.
pub(super) struct Removed {
    pub lowered: Option<Arc<dyn Any + Send + Sync>>,
    pub native: Option<(ObjectKind, Handle)>,
    pub owner: Option<Owner>,
}

#[derive(Default)]
pub(super) struct Natives {
    pub by_slot: Vec<Native>,
    /// The kind is `None` while a slot has no native object.
    references: Vec<ObjectRef>,
    /// For each, how many were built before it.
    places: Vec<u64>,
    built: u64,
    /// Of all the buffers and textures.
    pub bytes: u64,
    /// Slots that have been given a blank object since the last submission.
    fresh: Vec<u32>,
    /// By slot, what stands for the objects that have no native form.
    pub lowered: HashMap<u32, Arc<dyn Any + Send + Sync>>,
    /// Every list, idle or not.
    pub lists: HashSet<Handle>,
    pub idle_lists: Vec<Handle>,
}

impl Natives {
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Native> {
        self.reference(slot).and(self.by_slot.get(slot as usize))
    }

    #[inline]
    pub fn reference(&self, slot: u32) -> Option<ObjectRef> {
        self.references.get(slot as usize).filter(|reference| reference.kind != ObjectKind::None).copied()
    }

    /// The same slots, without their native objects.
    pub fn ghost(&self) -> Self {
        let ghost = |native: &Native| Native { blank: native.blank.clone(), ..Native::default() };
        let references = self.references.iter().map(|it| ObjectRef { handle: Handle::NULL, kind: it.kind }).collect();
        Self {
            by_slot: self.by_slot.iter().map(ghost).collect(),
            references,
            places: self.places.clone(),
            ..Self::default()
        }
    }

    pub fn insert(&mut self, object: &dyn Object, handle: Handle, bytes: u64) {
        let slot = object.slot();
        if self.by_slot.len() <= slot.index as usize {
            self.by_slot.resize_with(slot.index as usize + 1, Native::default);
            self.references.resize(self.by_slot.len(), ObjectRef::default());
            self.places.resize(self.by_slot.len(), 0);
        }
        self.references[slot.index as usize] = ObjectRef { handle, kind: slot.kind.native };
        self.places[slot.index as usize] = self.built;
        self.built += 1;
        if slot.kind.native == ObjectKind::BindGroup {
            return;
        }
        let (native, blank) = (&mut self.by_slot[slot.index as usize], object.blank());
        if !blank.parts.is_empty() && !std::mem::replace(&mut native.listed, true) {
            self.fresh.push(slot.index);
        }
        (native.blank, native.bytes) = (blank, bytes);
        self.bytes += bytes;
    }

    /// The order in which they can be destroyed, since each is built after all that it is made from.
    pub fn newest_first(&self) -> Vec<ObjectRef> {
        let mut live =
            Vec::from_iter(self.places.iter().zip(&self.references).filter(|(_, it)| it.kind != ObjectKind::None));
        live.sort_unstable_by_key(|(place, _)| std::cmp::Reverse(**place));
        live.into_iter().map(|(_, reference)| *reference).collect()
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) -> Removed {
        let lowered = if self.lowered.is_empty() { None } else { self.lowered.remove(&slot) };
        let Some(ObjectRef { handle, kind }) = self.reference(slot) else {
            return Removed { lowered, native: None, owner: None };
        };
        self.references[slot as usize] = ObjectRef::default();
        let mut owner = None;
        if kind != ObjectKind::BindGroup {
            let native = &mut self.by_slot[slot as usize];
            self.bytes -= native.bytes;
            (native.blank, native.version, native.blocks) = (Blank::default(), 0, Vec::new());
            owner = native.owner.take();
        }
        Removed { lowered, native: Some((kind, handle)), owner }
    }

    pub fn pop_fresh(&mut self) -> Option<u32> {
        let slot = self.fresh.pop()?;
        self.by_slot[slot as usize].listed = false;
        Some(slot)
    }

    pub fn push_fresh(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.by_slot[slot as usize].listed, true) {
            self.fresh.push(slot);
        }
    }
}
