//! Finding a live bind group that is just like one that is asked for.
//!
//! Many programs make a group for each draw and drop it, mostly with what an earlier draw or frame had.

use super::{BindGroup, BindGroupDesc, BindGroupObject};
use crate::backend::Registry;
use std::{
    any::Any,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

const PLACES: usize = 1 << 14;
const SLOT: u64 = u32::MAX as u64;

/// The lower half of a description's hash gives a place, which has the upper half and a slot. Places only hint: they keep
/// nothing alive, and are never cleared.
pub(crate) struct RecentGroups(Box<[AtomicU64]>);

impl Default for RecentGroups {
    fn default() -> Self {
        Self(std::iter::repeat_with(AtomicU64::default).take(PLACES).collect())
    }
}

impl RecentGroups {
    #[inline]
    pub fn find(&self, registry: &Registry, desc: &BindGroupDesc, hash: u64) -> Option<BindGroup> {
        let hint = self.0[hash as usize % PLACES].load(Relaxed);
        let object = registry.get(u32::try_from(hint ^ hash & !SLOT).ok()?)?;
        let group = (object as Arc<dyn Any + Send + Sync>).downcast::<BindGroupObject>().ok()?;
        desc.describes(&group).then(|| BindGroup::new(group))
    }

    #[inline]
    pub fn note(&self, group: &BindGroup, hash: u64) {
        self.0[hash as usize % PLACES].store(hash & !SLOT | u64::from(group.1.slot), Relaxed);
    }
}
