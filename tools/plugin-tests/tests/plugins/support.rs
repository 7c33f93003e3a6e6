//! Loading the tests' own plugins into this process.

use rhi::{BufferUsage, Device, DeviceDesc, Result, Root};
use std::{fmt::Display, path::Path};
use tempfile::TempDir;

pub fn folder() -> TempDir {
    tempfile::Builder::new().prefix("rhi plügins ").tempdir().unwrap()
}

pub fn load(root: &Root, file: impl AsRef<Path>) -> Result<()> {
    // SAFETY: the tests made the file, and overwrite none that runs in place.
    unsafe { root.load(file) }
}

pub fn root_of(folder: impl AsRef<Path>) -> Root {
    let root = Root::new();
    // SAFETY: as for `load`.
    unsafe { root.load_folder(folder) }.unwrap();
    root
}

pub fn backends(root: &Root) -> Vec<String> {
    root.backends().into_iter().map(|backend| backend.name).collect()
}

pub fn open(root: &Root, backend: &str) -> Result<Device> {
    root.open(&DeviceDesc::new().backend(backend))
}

/// What comes back of 1, 2 and 3 from a new buffer.
pub fn round_trip(device: &Device) -> Result<Vec<u32>> {
    let buffer = device.create_buffer_with("numbers", BufferUsage::empty(), &[1u32, 2, 3])?;
    device.read_buffer(&buffer)?.wait_as()
}

#[track_caller]
pub fn assert_says(message: impl Display, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in:\n{message}");
    }
}
