//! What all of a device's objects share: a dense slot, and the ability to be built on any backend.

use super::{Adapter, Blank, Driver, Injector};
use crate::{Result, wire::Mentioned};
use parking_lot::Mutex;
use rhi_abi::{Handle, ObjectKind};
use smallvec::SmallVec;
use std::{
    any::Any,
    fmt,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

/// What one row of the table of kinds says.
pub(crate) struct Kind {
    /// What messages call it.
    pub noun: &'static str,
    /// What backends know it as.
    pub native: ObjectKind,
}

/// The part of an [`Object`] that follows from its row in the table of kinds.
pub(crate) trait Declared: Mentioned {
    fn kind() -> &'static Kind
    where
        Self: Sized;

    fn slot(&self) -> &Slot;

    /// One that is yet to be made, as messages name it.
    fn named(label: &str) -> Named<'_>
    where
        Self: Sized,
    {
        Named(Self::kind(), label)
    }
}

/// The host's side of an object: its whole description, and whatever it was made from.
///
/// The [`Slot`] must be the first field, so that the native object is destroyed before those that it depends on.
pub(crate) trait Object: Declared {
    /// Checks what it needs beyond the portable baseline. It was valid where it was made, but devices move.
    fn check_on(&self, _adapter: &Adapter) -> Result<()> {
        Ok(())
    }

    /// For a buffer or texture, about how much memory its native form takes.
    fn native_bytes(&self, _adapter: &Adapter) -> Option<u64> {
        None
    }

    /// Whether it has no native form there, and the queue puts something else in its place.
    fn is_lowered_on(&self, _adapter: &Adapter) -> bool {
        false
    }

    /// Makes the native object. First creation and every rebuild come through here.
    fn build(&self, driver: &Driver) -> Result<Handle>;

    /// Reads the counts of what it keeps alive, so that they are in the cache when it is dropped.
    fn fetch_parts(&self) -> usize {
        0
    }

    /// What a new native form needs before it reads as zero.
    fn blank(&self) -> Blank {
        Blank::default()
    }
}

/// A device's live objects, and the drivers that may hold native forms of them.
#[derive(Default)]
pub(crate) struct Registry {
    /// It is locked before a driver's natives, never after.
    slots: Mutex<Slots>,
    numbered: AtomicU32,
    pub injector: Arc<Injector>,
}

#[derive(Default)]
struct Slots {
    objects: Vec<Option<Weak<dyn Object>>>,
    free: Vec<u32>,
    drivers: Vec<Weak<Driver>>,
}

impl Registry {
    /// Gives an object its slot. It has no native form until a driver is asked for one.
    pub fn add<T: Object>(self: &Arc<Self>, label: &str, make: impl FnOnce(Slot) -> T) -> Arc<T> {
        self.add_as(T::kind(), label, make)
    }

    #[inline(always)]
    pub(super) fn add_as<T: Object>(
        self: &Arc<Self>,
        kind: &'static Kind,
        label: &str,
        make: impl FnOnce(Slot) -> T,
    ) -> Arc<T> {
        // The slot is taken with its entry, which finds nothing until the object is whole.
        Arc::new_cyclic(|object: &Weak<T>| make(self.enter(kind, label, object.clone())))
    }

    fn enter(self: &Arc<Self>, kind: &'static Kind, label: &str, object: Weak<dyn Object>) -> Slot {
        let mut slots = self.slots.lock();
        let index = slots.free.pop().unwrap_or_else(|| {
            slots.objects.push(None);
            slots.objects.len() as u32 - 1
        });
        slots.objects[index as usize] = Some(object);
        drop(slots);
        Slot { registry: self.clone(), index, kind, label: label.into(), number: OnceLock::new() }
    }

    pub fn attach(&self, driver: &Arc<Driver>) {
        let drivers = &mut self.slots.lock().drivers;
        drivers.retain(|driver| driver.strong_count() > 0);
        drivers.push(Arc::downgrade(driver));
    }

    pub fn get(&self, index: u32) -> Option<Arc<dyn Object>> {
        self.slots.lock().objects.get(index as usize)?.as_ref()?.upgrade()
    }

    pub fn live(&self) -> Vec<Arc<dyn Object>> {
        self.slots.lock().objects.iter().flatten().filter_map(Weak::upgrade).collect()
    }
}

/// The object as its own type, if it is a `T`.
pub(crate) fn downcast<T: Object>(object: &Arc<dyn Object>) -> Option<Arc<T>> {
    (object.clone() as Arc<dyn Any + Send + Sync>).downcast().ok()
}

/// An object's place in its registry. Dropping it destroys the native objects, which is safe at once because work in
/// flight owns all that it uses.
#[repr(C)]
pub(crate) struct Slot {
    pub registry: Arc<Registry>,
    pub index: u32,
    pub kind: &'static Kind,
    label: Box<str>,
    number: OnceLock<u32>,
}

impl Slot {
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Its name in logs and captures. It is given on first use, so that the host's own objects shift no others'.
    pub fn number(&self) -> u32 {
        *self.number.get_or_init(|| self.registry.numbered.fetch_add(1, Relaxed) + 1)
    }

    /// How the log names it.
    pub fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.number())?;
        if self.label.is_empty() { Ok(()) } else { write!(f, " {:?}", self.label) }
    }

    #[inline]
    pub fn check_owner(&self, registry: &Arc<Registry>) -> Result<()> {
        ensure!(Arc::ptr_eq(&self.registry, registry), ForeignObject, "{self} belongs to another device");
        Ok(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let (mut slots, mut removed) = (self.registry.slots.lock(), SmallVec::<[_; 2]>::new());
        for driver in slots.drivers.iter().filter_map(Weak::upgrade) {
            let native = driver.natives.lock().remove(self.index);
            removed.push((driver, native));
        }
        slots.objects[self.index as usize] = None;
        slots.free.push(self.index);
        // Destroying may be slow, and may drop other objects.
        drop(slots);
        removed.iter_mut().for_each(|(driver, native)| driver.dispose(native));
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Named(self.kind, &self.label).fmt(f)
    }
}

/// An object as messages name it. The label is quoted and escaped, so that it stays text in a log.
pub(crate) struct Named<'a>(&'static Kind, &'a str);

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = self.0.noun;
        if self.1.is_empty() { write!(f, "an unlabelled {noun}") } else { write!(f, "{noun} {:?}", self.1) }
    }
}
