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
    fn end(&self, cause: &Arc<str>);
}

#[derive(Default)]
pub(crate) struct Ties {
    /// The set that it was last added to.
    noted_by: AtomicU64,
    /// The name of what was destroyed: itself, or what it was derived from.
    destroyed: OnceLock<Arc<str>>,
    dependents: Mutex<Vec<Weak<dyn Dependent>>>,
}

impl Ties {
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.destroyed.get().map_or(Ok(()), |name| Err(invalid!("{name} has been destroyed")))
    }

    fn add<T: Dependent + 'static>(&self, dependent: &Arc<T>) {
        let mut all = self.dependents.lock();
        if let Some(cause) = self.destroyed.get() {
            drop(all);
            return dependent.end(cause);
        }
        if all.len() == all.capacity() {
            all.retain(|it| it.strong_count() > 0);
            // Otherwise a list that stays nearly full would be searched for each addition.
            let live = all.len();
            all.reserve(live);
        }
        all.push(Arc::downgrade(dependent) as _);
    }
}

/// A destruction waits while it is held.
pub(crate) type Held<'a, T> = MappedRwLockReadGuard<'a, T>;

/// One of `rhi`'s handles, which the program may take away while it still has wgpu's.
pub(crate) struct Destroyable<T> {
    pub ties: Ties,
    value: RwLock<Option<T>>,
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

    pub fn destroy(&self) {
        self.end(&self.to_string().into());
    }

    /// The caller holds neither it nor anything that is derived from it.
    fn end(&self, cause: &Arc<str>) {
        self.ties.destroyed.get_or_init(|| cause.clone());
        let dependents = std::mem::take(&mut *self.ties.dependents.lock());
        dependents.iter().filter_map(Weak::upgrade).for_each(|dependent| dependent.end(cause));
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
pub(crate) struct Derived<T> {
    pub raw: Destroyable<T>,
    sources: Uses,
    /// A buffer that can be bound is mapped only from its creation, so one that was not mapped never will be.
    had_mapped_source: bool,
}

impl<T: fmt::Debug + Send + Sync + 'static> Derived<T> {
    pub fn new(raw: T, sources: Uses) -> Arc<Self> {
        let had_mapped_source = sources.enter_submission(0).is_err();
        let this = Arc::new(Self { raw: Destroyable::new(raw), sources, had_mapped_source });
        this.sources.all.iter().for_each(|source| source.ties().add(&this));
        this
    }
}

impl<T: fmt::Debug + Send + Sync> Dependent for Derived<T> {
    fn end(&self, cause: &Arc<str>) {
        self.raw.end(cause);
    }
}

impl<T: Send + Sync + 'static> Resource for Derived<T> {
    fn ties(&self) -> &Ties {
        &self.raw.ties
    }

    fn enter_submission(&self, index: u64) -> Result<()> {
        if self.had_mapped_source { self.sources.enter_submission(index) } else { self.raw.ties.check() }
    }
}

/// Some resources. One that other sets take in turns with this one is here more than once.
pub(crate) struct Uses {
    id: u64,
    all: SmallVec<[Arc<dyn Resource>; 2]>,
}

impl Default for Uses {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { id: NEXT.fetch_add(1, Relaxed), all: SmallVec::new() }
    }
}

impl Uses {
    #[inline]
    pub fn add(&mut self, resource: &Arc<impl Resource>) {
        let noted_by = &resource.ties().noted_by;
        if noted_by.load(Relaxed) != self.id {
            noted_by.store(self.id, Relaxed);
            self.all.push(resource.clone());
        }
    }

    pub fn enter_submission(&self, index: u64) -> Result<()> {
        self.all.iter().try_for_each(|resource| resource.enter_submission(index))
    }
}
