//! The resources that commands use, or that something is derived from.

use super::life::{Derived, Resource, Ties};
use crate::failure::Result;
use smallvec::SmallVec;
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// Some resources. One that other sets take in turns with this one is here more than once.
pub(crate) struct Uses {
    id: u64,
    pub(super) all: SmallVec<[Arc<dyn Resource>; 2]>,
}

const NO_SET: u64 = 0;

impl Default for Uses {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(NO_SET + 1);
        Self { id: NEXT.fetch_add(1, Relaxed), all: SmallVec::new() }
    }
}

impl Uses {
    /// For what a view or a group is made from. It leaves no mark on them, which would undo that of an open encoder.
    #[inline]
    pub fn of_derived() -> Self {
        Self { id: NO_SET, all: SmallVec::new() }
    }

    #[inline]
    pub fn add(&mut self, resource: &Arc<impl Resource>) {
        if self.id == NO_SET || self.note(resource.ties()).is_some() {
            self.all.push(resource.clone());
        }
    }

    /// Many groups are dropped straight after their first use. For that use their sources stand in, so that the next
    /// group gets memory that is still in the cache.
    #[inline]
    pub fn add_group(&mut self, group: &Arc<Derived<rhi::BindGroup>>) {
        match self.note(group.ties()) {
            Some(NO_SET) => {
                for source in &group.sources.all {
                    if self.note(source.ties()).is_some() {
                        self.all.push(source.clone());
                    }
                }
            }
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
