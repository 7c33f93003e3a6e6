//! Remembering that a driver took the process down while it was starting.
//!
//! A marker file exists, locked, for as long as a driver is starting. One that nobody has locked was left by a crash.

use super::Root;
use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

impl Root {
    /// Gives the root a folder in which to note that a driver is starting. If the driver crashes the program, later
    /// launches pass that backend over and say so. This beats the `state` of `rhi.toml`.
    pub fn set_state_folder(&self, folder: impl AsRef<Path>) {
        self.0.state.lock().state_folder = std::path::absolute(folder).ok();
    }

    fn marker(&self, backend: &str) -> Option<PathBuf> {
        let state = self.0.state.lock();
        let stem = backend.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
        Some(state.state_folder.as_ref().or(state.config.state.as_ref())?.join(format!("{stem}.starting")))
    }

    /// The marker that an earlier crash of this backend left.
    pub(super) fn crash_marker(&self, backend: &str) -> Option<PathBuf> {
        self.marker(backend).filter(|marker| File::open(marker).is_ok_and(|file| file.try_lock().is_ok()))
    }

    /// Runs a part of a driver's start under a marker.
    pub(super) fn watching_for_crash<T>(&self, backend: &str, start: impl FnOnce() -> T) -> T {
        let Some(marker) = self.marker(backend) else { return start() };
        let lock = create_locked(&marker).inspect_err(|error| log::warn!("cannot write {}: {error}", marker.display()));
        let outcome = start();
        // Another launch may have removed it already.
        let _ = fs::remove_file(marker);
        drop(lock);
        outcome
    }
}

fn create_locked(marker: &Path) -> io::Result<File> {
    fs::create_dir_all(marker.with_file_name(""))?;
    let file = File::options().read(true).write(true).create(true).truncate(false).open(marker)?;
    file.lock_shared()?;
    Ok(file)
}
