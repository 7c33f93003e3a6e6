//! Private copies of plugin files. The system runs a library from its file, so writing to that would crash the program.

use std::{
    env, fs,
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

const EXTENSION: &str = "rhi-copy";

/// A younger copy may be one that another process is about to load.
const LEFT_BEHIND_AFTER: Duration = Duration::from_secs(60);

/// A file whose name nobody else knows. Dropping it removes it. Windows refuses that while it is mapped, so there a
/// later run does.
pub(super) struct PrivateCopy {
    pub file: PathBuf,
    folder: Option<PathBuf>,
}

impl PrivateCopy {
    /// There it finds the libraries that were shipped with it.
    pub fn beside(original: &Path, bytes: &[u8]) -> io::Result<Self> {
        Self { file: unused_name(original), folder: None }.write(bytes)
    }

    /// It gets a folder of its own, since the system looks beside it for libraries and anyone can write to this one.
    pub fn in_temporary_folder(original: &Path, bytes: &[u8]) -> io::Result<Self> {
        let name = original.file_name().unwrap_or_default();
        let folder = unused_name(&std::path::absolute(env::temp_dir())?.join(name));
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&folder)?;
        Self { file: folder.join(name), folder: Some(folder) }.write(bytes)
    }

    fn write(self, bytes: &[u8]) -> io::Result<Self> {
        fs::File::create_new(&self.file)?.write_all(bytes).map(|()| self)
    }
}

impl Drop for PrivateCopy {
    fn drop(&mut self) {
        remove(self.folder.as_ref().unwrap_or(&self.file));
    }
}

/// A name beside `path`. The copies that earlier runs left there are removed.
fn unused_name(path: &Path) -> PathBuf {
    let is_old = |entry: &fs::DirEntry| {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > LEFT_BEHIND_AFTER))
    };
    for entry in path.with_file_name("").read_dir().into_iter().flatten().flatten() {
        if entry.path().extension() == Some(EXTENSION.as_ref()) && is_old(&entry) {
            remove(&entry.path());
        }
    }
    path.with_added_extension(format!("{:016x}.{EXTENSION}", RandomState::new().hash_one(())))
}

/// What cannot be removed is in use, or is somebody else's.
fn remove(copy: &Path) {
    let _ = fs::remove_file(copy).or_else(|_| fs::remove_dir_all(copy));
}
