//! From a file to a plugin's entry points.
//!
//! A library is never unmapped, which would crash threads and thread-local destructors that still point into it. The
//! system then answers a path that it has seen with the old code, so new code needs a copy with a new name.

use super::{copy::PrivateCopy, discovery::Stamp, inspect, refuse};
use crate::Result;
use parking_lot::Mutex;
use rhi_abi::{InitialiseFn, InterfaceId, Plugin, StartFn, StopFn};
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(PartialEq)]
enum Contents {
    InPlace(Stamp),
    Copied { length: usize, checksum: u32 },
}

/// Mappings belong to the process, not to a root. Each costs memory and thread-local keys, so none is made twice.
static MAPPED: Mutex<Vec<(PathBuf, Contents, Plugin)>> = Mutex::new(Vec::new());

/// The running program's file, where programs are files.
pub(super) fn program() -> Result<Option<PathBuf>> {
    std::env::current_exe().map(Some).map_err(refuse)
}

/// The interfaces whose first request starts a plugin. If there are none, it starts as soon as it is found.
pub(super) fn on_demand(path: &Path) -> Result<Vec<InterfaceId>> {
    inspect::file(path).map(|manifest| manifest.on_demand)
}

/// The entry points of what the file holds now.
///
/// # Safety
/// As for [`Root::load`](super::Root::load), of the library at the canonical `path`.
pub(super) unsafe fn load(path: &Path, from_copy: bool) -> Result<Plugin> {
    inspect::file(path)?;
    let mut mapped = MAPPED.lock();
    let known = |contents: &Contents| {
        mapped.iter().find(|(file, known, _)| file == path && known == contents).map(|(.., plugin)| *plugin)
    };
    let stamp = Stamp::of(path);
    let is_outdated = mapped
        .iter()
        .any(|(file, contents, _)| file == path && matches!(contents, Contents::InPlace(old) if *old != stamp));
    if from_copy || is_outdated {
        let bytes = fs::read(path).map_err(refuse)?;
        let contents = Contents::Copied { length: bytes.len(), checksum: crc32fast::hash(&bytes) };
        if let Some(plugin) = known(&contents) {
            return Ok(plugin);
        }
        // The file may have been rewritten since it was first inspected.
        inspect::contents(&bytes)?;
        let (copy, is_beside) = match PrivateCopy::beside(path, &bytes) {
            Ok(copy) => (Ok(copy), true),
            Err(_) => (PrivateCopy::in_temporary_folder(path, &bytes), false),
        };
        let copy = copy.map_err(|error| refuse(format_args!("no copy of it can be made: {error}")));
        // SAFETY: the caller's promise, and nobody writes to the copy.
        match copy.and_then(|copy| unsafe { map(&copy.file, path) }) {
            Ok(plugin) => return Ok(mapped.push_mut((path.to_owned(), contents, plugin)).2),
            Err(error) if is_beside || is_outdated => return Err(error),
            Err(error) => log::info!("{} is loaded in place, since a copy fails: {error}", path.display()),
        }
    }
    let contents = Contents::InPlace(stamp);
    if let Some(plugin) = known(&contents) {
        return Ok(plugin);
    }
    // SAFETY: the caller's promise.
    let plugin = unsafe { map(path, path) }?;
    mapped.push((path.to_owned(), contents, plugin));
    Ok(plugin)
}

/// # Safety
/// The library at the absolute path `file`, which is `original` or a copy, keeps the ABI's contract and is not overwritten.
unsafe fn map(file: &Path, original: &Path) -> Result<Plugin> {
    let cause = |error: &libloading::Error| {
        let text = std::error::Error::source(error).unwrap_or(error).to_string();
        text.replace(&*file.to_string_lossy(), &original.to_string_lossy())
    };
    // SAFETY: the caller trusts the library's initialisers.
    let library = unsafe { open(file) }.map_err(|error| {
        // SAFETY: and those of the libraries that it needs.
        #[cfg(windows)]
        if let Some(missing) = unsafe { super::imports::first_missing(file) } {
            return refuse(format_args!("it needs a library or symbol that is missing: {missing}"));
        }
        refuse(format_args!(
            "it needs a library or symbol that is missing, or the system refuses it: {}",
            cause(&error)
        ))
    })?;
    let library = std::mem::ManuallyDrop::new(library);
    // SAFETY: the ABI gives these symbols these types, and the library is never unloaded.
    unsafe {
        let start = *library.get::<StartFn>("dll_start_plugin").map_err(|error| refuse(cause(&error)))?;
        let stop = *library.get::<StopFn>("dll_stop_plugin").map_err(|error| refuse(cause(&error)))?;
        let initialise = library.get::<InitialiseFn>("dll_initialise_plugin").ok().map(|symbol| *symbol);
        Ok(Plugin::from_raw(start, initialise, stop))
    }
}

/// Binds every symbol now, so that a missing one is an error here and not a crash later.
#[cfg(unix)]
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the caller trusts the library.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
}

/// Looks for dependencies beside the plugin and in the system's folders, never in the working directory.
#[cfg(windows)]
pub(super) unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library};
    // Windows refuses this flag with a bare name.
    let beside = if path.is_absolute() { LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR } else { 0 };
    // SAFETY: the caller trusts the library.
    unsafe { Library::load_with_flags(path, beside | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) }.map(Into::into)
}
