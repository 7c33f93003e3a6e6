//! The disk cache of translated shaders and driver pipelines. Plugins see only a table with `get` and `put`.

mod folder;
mod shelf;

pub(crate) use shelf::{FileStamp, Shelf};

use crate::{Error, ErrorKind, Result};
use folder::Folder;
use std::{fmt, path::PathBuf, sync::Arc};

/// How to open a [`Cache`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CacheDesc {
    /// Where its files go. It is made if need be, and files whose names do not end in `.rhicache` are left alone.
    pub folder: PathBuf,
    /// The most that its files may take; 256 MiB by default. Those that were used longest ago go first.
    pub max_bytes: u64,
    /// Entries made under another version are not used. Changes of driver and of this library's version need none.
    pub version: String,
}

impl CacheDesc {
    /// A cache in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), max_bytes: 256 << 20, version: String::new() }
    }

    setters! {
        /// Sets the most that its files may take.
        max_bytes: u64,
        /// Sets the program's own version.
        version: impl Into<String>,
    }
}

/// What a [`Cache`] has done since it was opened. One pipeline has several entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStatistics {
    /// Entries that were found.
    pub hits: u64,
    /// Entries that were not, damaged ones included.
    pub misses: u64,
    /// Entries that failed their checksum.
    pub damaged: u64,
    /// Entries that were written.
    pub writes: u64,
    /// Entries that were deleted to make room.
    pub evictions: u64,
}

/// A folder in which devices keep translated shaders and driver pipelines from one launch to the next. Give it to
/// [`DeviceDesc::cache`](crate::DeviceDesc::cache).
///
/// A clone is the same cache. Any number of devices, backends and processes may share the folder.
#[derive(Clone)]
pub struct Cache {
    folder: Arc<Folder>,
    version: Arc<str>,
}

impl Cache {
    /// Opens a cache. Once this has succeeded, trouble with the disk makes no call fail.
    ///
    /// # Safety
    /// What the folder holds goes to the driver as compiled code. Damage is noticed, but forgery is not, so only those
    /// who may change the program may be able to write there.
    pub unsafe fn open(desc: &CacheDesc) -> Result<Self> {
        let folder = Folder::open(&desc.folder, desc.max_bytes).map_err(|error| {
            Error::new(ErrorKind::Cache, format_args!("cannot keep a cache in {:?}: {error}", desc.folder))
        })?;
        Ok(Self { folder: Arc::new(folder), version: desc.version.as_str().into() })
    }

    /// What it has done since it was opened.
    pub fn statistics(&self) -> CacheStatistics {
        *self.folder.statistics.lock()
    }
}

impl fmt::Debug for Cache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cache in {:?}", self.folder.path)
    }
}
