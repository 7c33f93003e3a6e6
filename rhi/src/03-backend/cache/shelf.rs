//! The part of a cache that belongs to one build of one backend on one driver.

use super::{Cache, folder::Digest};
use crate::backend::Adapter;
use rhi_abi::{AnswerSink, CacheTable, Handle, Slice, sdk::CacheKey};
use sha2::{Digest as _, Sha256};
use std::{panic::AssertUnwindSafe, path::Path, ptr, time::SystemTime};

/// Tells one build of a plugin's file from the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FileStamp(#[expect(dead_code, reason = "keys hold its debug text")] (u64, SystemTime));

impl FileStamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self((metadata.len(), metadata.modified().ok()?)))
    }
}

pub(crate) struct Shelf {
    cache: Cache,
    /// Has been fed all that sets this shelf apart.
    scope: Sha256,
}

impl Shelf {
    pub fn new(cache: &Cache, adapter: &Adapter, plugin: Option<FileStamp>) -> Self {
        let Adapter { backend, name, driver, api, vendor_id, device_id, .. } = adapter;
        let scope = CacheKey::new("rhicache/1", env!("CARGO_PKG_VERSION"))
            .value((&cache.version, std::env::consts::OS, std::env::consts::ARCH))
            .value((backend, plugin, name, driver, api, vendor_id, device_id));
        Self { cache: cache.clone(), scope: Sha256::new_with_prefix(scope.as_bytes()) }
    }

    /// A shader's author chooses much of a key, so a weaker hash would let one shader take another's place.
    fn digest(&self, key: &[u8]) -> Digest {
        self.scope.clone().chain_update(key).finalize().into()
    }

    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.cache.folder.get(&self.digest(key))
    }

    pub fn put(&self, key: &[u8], value: &[u8]) {
        self.cache.folder.put(&self.digest(key), value);
    }

    /// Valid for as long as `self` stays where it is.
    pub fn table(&self) -> CacheTable {
        unsafe extern "C" fn get(context: Handle, key: Slice<'_, u8>, answer: &AnswerSink) {
            // SAFETY: a driver keeps its shelf in place until its device is destroyed, and the sink is this call's.
            unsafe {
                if let Some(value) = (*context.0.cast::<Shelf>()).get(key.get()) {
                    (answer.write)(answer.context, value.as_slice().into());
                }
            }
        }
        unsafe extern "C" fn put(context: Handle, key: Slice<'_, u8>, value: Slice<'_, u8>) {
            // SAFETY: a driver keeps its shelf in place until its device is destroyed.
            let shelf = unsafe { &*context.0.cast::<Shelf>() };
            // The program's logger may panic, which must not unwind into the plugin.
            let _ = std::panic::catch_unwind(AssertUnwindSafe(|| shelf.put(key.get(), value.get())));
        }
        let context = Handle(ptr::from_ref(self).cast_mut().cast());
        CacheTable { context, get: Some(get), put: Some(put), ..CacheTable::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{CacheDesc, Started, System};

    #[test]
    fn another_backend_adapter_or_driver_finds_nothing() {
        let (plugin, place) = (Started::new(rhi_backend_null::PLUGIN, None).unwrap(), tempfile::tempdir().unwrap());
        let adapter = System::start(&plugin.providers[0], None, false).unwrap().adapters[0].clone();
        // SAFETY: the folder is this test's own.
        let cache = unsafe { Cache::open(&CacheDesc::new(place.path())) }.unwrap();
        Shelf::new(&cache, &adapter, None).put(b"key", b"value");

        let found_after = |change: fn(&mut Adapter)| {
            let mut adapter = adapter.clone();
            change(&mut adapter);
            Shelf::new(&cache, &adapter, None).get(b"key")
        };
        assert_eq!(found_after(|_| ()).unwrap(), b"value");
        assert_eq!(found_after(|adapter| adapter.backend.push('2')), None);
        assert_eq!(found_after(|adapter| adapter.name.push('2')), None);
        assert_eq!(found_after(|adapter| adapter.driver.push('2')), None);
        assert_eq!(found_after(|adapter| adapter.api.push('2')), None);
        assert_eq!(found_after(|adapter| adapter.device_id += 1), None);
    }
}
