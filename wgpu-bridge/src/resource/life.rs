//! Destroying a resource, and knowing at a submission whether all that it uses is still there.
//!
//! In `rhi` a view, a group or a bundle keeps its resources alive. So destroying one takes with it all that was derived
//! from it, and its memory is free once the GPU has finished.

use crate::failure::Result;
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard};
use smallvec::SmallVec;
use std::{
    fmt,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// Something that may have been destroyed or mapped by the time that commands which use it are submitted.
pub(crate) trait Resource: Send + Sync + 'static {
    fn ties(&self) -> &Ties;

    /// With an index of zero, it only checks.
    fn enter_submission(&self, _index: u64) -> Result<()> {
        self.ties().check()
    }
}

trait Dependent: Send + Sync {
    fn sources(&self) -> &Uses;
    fn end(&self, cause: &Arc<str>);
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

/// What a device has derived since it last destroyed something. Their sources learn of them only then, which most
/// groups do not live to see.
#[derive(Default)]
pub(crate) struct Offspring(Arc<Mutex<Generation>>);

#[derive(Default)]
struct Generation {
    number: u64,
    members: Vec<Option<Weak<dyn Dependent>>>,
    free: Vec<usize>,
}

/// A place in a generation. Leaving it frees the member's memory at once, which a weak reference would hold.
struct Membership {
    generation: Arc<Mutex<Generation>>,
    number_and_index: OnceLock<(u64, usize)>,
}

impl Drop for Membership {
    fn drop(&mut self) {
        let mut generation = self.generation.lock();
        if let Some(&(_, index)) = self.number_and_index.get().filter(|(number, _)| *number == generation.number) {
            generation.members[index] = None;
            generation.free.push(index);
        }
    }
}

impl Offspring {
    pub fn derive<T: fmt::Debug + Send + Sync + 'static>(&self, raw: T, sources: Uses) -> Arc<Derived<T>> {
        let had_mapped_source = sources.enter_submission(0).is_err();
        let membership = Membership { generation: self.0.clone(), number_and_index: OnceLock::new() };
        let derived = Arc::new(Derived { raw: Destroyable::new(raw), sources, had_mapped_source, membership });
        let Generation { number, members, free } = &mut *self.0.lock();
        let index = free.pop().unwrap_or_else(|| {
            members.push(None);
            members.len() - 1
        });
        members[index] = Some(Arc::downgrade(&derived) as _);
        derived.membership.number_and_index.get_or_init(|| (*number, index));
        derived
    }

    fn end_generation(&self) -> impl Iterator<Item = Arc<dyn Dependent>> + use<> {
        let mut generation = self.0.lock();
        let next = Generation { number: generation.number + 1, ..Generation::default() };
        std::mem::replace(&mut *generation, next).members.into_iter().flatten().filter_map(|it| it.upgrade())
    }

    pub fn destroy<T: fmt::Debug>(&self, resource: &Destroyable<T>) {
        for dependent in self.end_generation() {
            for ties in dependent.sources().all.iter().map(|source| source.ties()) {
                ties.dependents.add(Arc::downgrade(&dependent));
                // Another thread may be destroying it.
                ties.destroyed.get().inspect(|cause| dependent.end(cause));
            }
        }
        resource.end(&resource.to_string().into());
    }
}

/// Here and in what holds it, the fields that each use reads come first, to share a cache line.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Ties {
    /// The set that it was last added to.
    noted_by: AtomicU64,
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
    pub fn new(value: T) -> Self {
        Self { ties: Ties::default(), value: RwLock::new(Some(value)) }
    }

    #[inline]
    pub fn get(&self) -> Result<Held<'_, T>> {
        RwLockReadGuard::try_map(self.value.read_recursive(), Option::as_ref).map_err(|_| self.gone())
    }

    #[cold]
    fn gone(&self) -> crate::failure::Failure {
        invalid!("{self} has been destroyed")
    }

    /// The caller holds neither it nor anything that is derived from it.
    fn end(&self, cause: &Arc<str>) {
        self.ties.destroyed.get_or_init(|| cause.clone());
        self.ties.dependents.take().for_each(|dependent| dependent.end(cause));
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
    sources: Uses,
    membership: Membership,
}

impl<T: fmt::Debug + Send + Sync> Dependent for Derived<T> {
    fn sources(&self) -> &Uses {
        &self.sources
    }

    fn end(&self, cause: &Arc<str>) {
        self.raw.end(cause);
    }
}

impl<T: Send + Sync + 'static> Resource for Derived<T> {
    fn ties(&self) -> &Ties {
        &self.raw.ties
    }

    fn enter_submission(&self, index: u64) -> Result<()> {
        self.raw.ties.check()?;
        if self.had_mapped_source { self.sources.enter_submission(index) } else { Ok(()) }
    }
}

/// Some resources. One that other sets take in turns with this one is here more than once.
pub(crate) struct Uses {
    id: u64,
    all: SmallVec<[Arc<dyn Resource>; 2]>,
}

const NO_SET: u64 = 0;

impl Default for Uses {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(NO_SET + 1);
        Self { id: NEXT.fetch_add(1, Relaxed), all: SmallVec::new() }
    }
}

impl Uses {
    #[inline]
    pub fn add(&mut self, resource: &Arc<impl Resource>) {
        if self.note(resource.ties()).is_some() {
            self.all.push(resource.clone());
        }
    }

    /// Many groups are dropped straight after their first use. For that use their sources stand in, so that the next
    /// group gets memory that is still in the cache.
    #[inline]
    pub fn add_group(&mut self, group: &Arc<Derived<rhi::BindGroup>>) {
        match self.note(group.ties()) {
            Some(NO_SET) => self.all.extend(group.sources.all.iter().cloned()),
            Some(_) => self.all.push(group.clone()),
            None => {}
        }
    }

    /// Gives the set that last took the resource, unless that is this one.
    #[inline]
    fn note(&self, ties: &Ties) -> Option<u64> {
        let last = ties.noted_by.load(Relaxed);
        if last == self.id {
            return None;
        }
        ties.noted_by.store(self.id, Relaxed);
        Some(last)
    }

    pub fn enter_submission(&self, index: u64) -> Result<()> {
        self.all.iter().try_for_each(|resource| resource.enter_submission(index))
    }

    /// Takes a few at a time: checking them overlaps their cache misses, which the atomic step of letting go cannot.
    pub fn submit(mut self, index: u64) -> Result<()> {
        while !self.all.is_empty() {
            let rest = self.all.len().saturating_sub(64);
            self.all[rest..].iter().try_for_each(|resource| resource.enter_submission(index))?;
            self.all.truncate(rest);
        }
        Ok(())
    }
}
