//! Destroying a resource, and knowing at a submission whether all that it uses is still there.
//!
//! In `rhi` a view, a group or a bundle keeps its resources alive. So destroying one takes with it all that was derived
//! from it, and its memory is free once the open passes have ended and the GPU has finished.

use super::{
    Uses,
    readers::{Period, Readers},
};
use crate::failure::Result;
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};
use std::{
    fmt,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

/// Something that may have been destroyed or mapped by the time that commands which use it are submitted.
pub(crate) trait Resource: Send + Sync + 'static {
    fn raw(&self) -> &dyn Raw;

    #[inline(always)]
    fn ties(&self) -> &Ties {
        self.raw().ties()
    }

    /// With an index of zero, it only checks.
    fn enter_submission(&self, _index: u64) -> Result<()> {
        self.ties().check()
    }
}

/// A [`Destroyable`] of any type.
pub(crate) trait Raw: fmt::Display {
    fn ties(&self) -> &Ties;

    /// Drops `rhi`'s handle.
    ///
    /// # Safety
    /// It is marked as destroyed, and each [`Reader`] of its device that began before that has ended.
    unsafe fn release(&self);
}

trait Dependent: Resource {
    fn sources(&self) -> &Uses;
}

/// The caller holds neither it nor anything that is derived from it.
fn end(resource: Arc<dyn Resource>, cause: &Arc<str>) {
    let Ties { destroyed, dependents, family, .. } = resource.ties();
    destroyed.get_or_init(|| cause.clone());
    dependents.take().for_each(|dependent| end(dependent, cause));
    // SAFETY: it has just been marked, and the step waits for the readers so far.
    family.clone().readers.afterwards(move || unsafe { resource.raw().release() });
}

/// Some dependents, of which most are soon dropped.
#[derive(Default)]
struct Dependents(Mutex<Vec<Weak<dyn Dependent>>>);

impl Dependents {
    fn add(&self, dependent: Weak<dyn Dependent>) {
        let mut all = self.0.lock();
        if all.len() == all.capacity() {
            all.retain(|it| it.strong_count() > 0);
            // Otherwise a list that stays nearly full would be searched for each addition.
            let live = all.len();
            all.reserve(live);
        }
        all.push(dependent);
    }

    fn take(&self) -> impl Iterator<Item = Arc<dyn Dependent>> + use<> {
        std::mem::take(&mut *self.0.lock()).into_iter().filter_map(|it| it.upgrade())
    }
}

/// All that a device has made and that can be destroyed.
#[derive(Default)]
pub(crate) struct Offspring(Arc<Family>);

#[derive(Default)]
struct Family {
    generation: Mutex<Generation>,
    readers: Readers,
}

/// What a device has derived since it last destroyed something. Their sources learn of them only then, which most
/// groups do not live to see.
#[derive(Default)]
struct Generation {
    number: u64,
    members: Vec<Option<Weak<dyn Dependent>>>,
    free: Vec<usize>,
}

/// An open pass. What is destroyed meanwhile keeps its handle until this is dropped.
pub(crate) struct Reader {
    family: Arc<Family>,
    _period: Arc<Period>,
}

impl Offspring {
    #[inline]
    pub fn derive<T: fmt::Debug + Send + Sync + 'static>(&self, raw: T, sources: Uses) -> Arc<Derived<T>> {
        let had_mapped_source = sources.enter_submission(0).is_err();
        let (raw, place) = (Destroyable::new(self, raw), Default::default());
        let derived = Arc::new(Derived { raw, sources, had_mapped_source, place });
        let Generation { number, members, free } = &mut *self.0.generation.lock();
        let index = free.pop().unwrap_or_else(|| {
            members.push(None);
            members.len() - 1
        });
        members[index] = Some(Arc::downgrade(&derived) as _);
        derived.place.0.store(*number, Relaxed);
        derived.place.1.store(index, Relaxed);
        derived
    }

    pub fn begin_reading(&self) -> Reader {
        Reader { family: self.0.clone(), _period: self.0.readers.enter() }
    }

    fn end_generation(&self) -> impl Iterator<Item = Arc<dyn Dependent>> + use<> {
        let mut generation = self.0.generation.lock();
        let next = Generation { number: generation.number + 1, ..Generation::default() };
        std::mem::replace(&mut *generation, next).members.into_iter().flatten().filter_map(|it| it.upgrade())
    }

    pub fn destroy(&self, resource: &Arc<impl Resource>) {
        for dependent in self.end_generation() {
            for ties in dependent.sources().all.iter().map(|source| source.ties()) {
                ties.dependents.add(Arc::downgrade(&dependent));
                // Another thread may be destroying it.
                ties.destroyed.get().inspect(|cause| end(dependent.clone(), cause));
            }
        }
        end(resource.clone(), &resource.raw().to_string().into());
    }
}

/// Here and in what holds it, the fields that each use reads come first, to share a cache line.
#[repr(C)]
pub(crate) struct Ties {
    /// The set that it was last added to.
    pub(super) noted_by: AtomicU64,
    family: Arc<Family>,
    /// The name of what was destroyed: itself, or what it was derived from.
    destroyed: OnceLock<Arc<str>>,
    dependents: Dependents,
}

impl Ties {
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.destroyed.get().map_or(Ok(()), |name| Err(invalid!("{name} has been destroyed")))
    }
}

/// A destruction waits while it is held.
pub(crate) type Held<'a, T> = MappedRwLockReadGuard<'a, T>;

/// One of `rhi`'s handles, which the program may take away while it still has wgpu's.
#[repr(C)]
pub(crate) struct Destroyable<T> {
    value: RwLock<Option<T>>,
    pub ties: Ties,
}

impl<T: fmt::Debug> Destroyable<T> {
    #[inline]
    pub fn new(offspring: &Offspring, value: T) -> Self {
        let (noted_by, destroyed, dependents) = Default::default();
        Self { ties: Ties { noted_by, family: offspring.0.clone(), destroyed, dependents }, value: Some(value).into() }
    }

    #[inline]
    pub fn get(&self) -> Result<Held<'_, T>> {
        let held = RwLockReadGuard::try_map(self.value.read_recursive(), Option::as_ref);
        held.ok().filter(|_| self.ties.destroyed.get().is_none()).ok_or_else(|| self.unusable())
    }

    /// As [`Self::get`], without the lock, which would be a third of the cost of a pass's call.
    #[inline(always)]
    pub fn read<'a>(&'a self, reader: &'a Reader) -> Result<&'a T> {
        let is_safe = Arc::ptr_eq(&self.ties.family, &reader.family) && self.ties.destroyed.get().is_none();
        // SAFETY: only `release` writes it. The mark was not there when the reader began, so that waits for the reader.
        is_safe.then(|| unsafe { &*self.value.data_ptr() }.as_ref()).flatten().ok_or_else(|| self.unusable())
    }

    #[cold]
    fn unusable(&self) -> crate::failure::Failure {
        match self.ties.destroyed.get() {
            Some(_) => invalid!("{self} has been destroyed"),
            None => invalid!("{self} belongs to another device"),
        }
    }
}

impl<T: fmt::Debug> Raw for Destroyable<T> {
    #[inline(always)]
    fn ties(&self) -> &Ties {
        &self.ties
    }

    unsafe fn release(&self) {
        let _value = self.value.write().take();
    }
}

impl<T: fmt::Debug> fmt::Display for Destroyable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.value.read_recursive() {
            Some(value) => value.fmt(f),
            None => f.write_str(self.ties.destroyed.get().map_or("", |name| name)),
        }
    }
}

/// A view, a bind group or a bundle.
#[repr(C)]
pub(crate) struct Derived<T> {
    /// A buffer that can be bound is mapped only from its creation, so one that was not mapped never will be.
    had_mapped_source: bool,
    pub raw: Destroyable<T>,
    pub(super) sources: Uses,
    /// The number of its generation, and its index there.
    place: (AtomicU64, AtomicUsize),
}

/// Leaving the generation frees its memory at once, which a weak reference would hold.
impl<T> Drop for Derived<T> {
    fn drop(&mut self) {
        let (mut generation, index) = (self.raw.ties.family.generation.lock(), *self.place.1.get_mut());
        if *self.place.0.get_mut() == generation.number {
            generation.members[index] = None;
            generation.free.push(index);
        }
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> Dependent for Derived<T> {
    fn sources(&self) -> &Uses {
        &self.sources
    }
}

impl<T: fmt::Debug + Send + Sync + 'static> Resource for Derived<T> {
    #[inline(always)]
    fn raw(&self) -> &dyn Raw {
        &self.raw
    }

    fn enter_submission(&self, index: u64) -> Result<()> {
        self.raw.ties.check()?;
        if self.had_mapped_source { self.sources.enter_submission(index) } else { Ok(()) }
    }
}
