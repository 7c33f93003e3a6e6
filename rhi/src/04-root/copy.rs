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

/// Windows does not remove a library that is loaded. There the runs of one build share a copy, lest each leave its own.
const STAYS: bool = cfg!(windows);

/// A file that nobody writes to.
pub(super) struct PrivateCopy {
    pub file: PathBuf,
    /// The file or its folder, to be removed when this is dropped.
    temporary: Option<PathBuf>,
}

impl PrivateCopy {
    /// There it finds the libraries that were shipped with it.
    pub fn beside(original: &Path, bytes: &[u8]) -> io::Result<Self> {
        let shared = STAYS.then(|| named(original, crc32fast::hash(bytes).into()));
        let is_right = |file: &&PathBuf| fs::read(file).is_ok_and(|held| held == bytes);
        if let Some(file) = shared.as_ref().filter(is_right) {
            return Ok(Self { file: file.clone(), temporary: None });
        }
        let file = unused_name(original);
        let copy = Self { temporary: Some(file.clone()), file }.write(bytes)?;
        // If another process has got there first, this copy serves as it is.
        Ok(shared
            .filter(|file| fs::rename(&copy.file, file).is_ok())
            .map_or(copy, |file| Self { file, temporary: None }))
    }

    /// It gets a folder of its own, since the system looks beside it for libraries and anyone can write to this one.
    pub fn in_temporary_folder(original: &Path, bytes: &[u8]) -> io::Result<Self> {
        let name = original.file_name().unwrap_or_default();
        let folder = unused_name(&std::path::absolute(env::temp_dir())?.join(name));
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&folder)?;
        Self { file: folder.join(name), temporary: Some(folder) }.write(bytes)
    }

    fn write(self, bytes: &[u8]) -> io::Result<Self> {
        fs::File::create_new(&self.file)?.write_all(bytes).map(|()| self)
    }
}

impl Drop for PrivateCopy {
    fn drop(&mut self) {
        self.temporary.iter().for_each(|path| remove(path));
    }
}

fn named(original: &Path, number: u64) -> PathBuf {
    original.with_added_extension(format!("{number:016x}.{EXTENSION}"))
}

/// A name beside `original`. The copies that earlier runs left there, of it or of files that are gone, are removed.
fn unused_name(original: &Path) -> PathBuf {
    let is_outdated = |copy: &PathBuf| {
        let (of, written) =
            (copy.with_extension("").with_extension(""), copy.metadata().and_then(|file| file.modified()));
        (of == original || !of.exists())
            && written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > LEFT_BEHIND_AFTER))
    };
    let files = original.with_file_name("").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let copies = files.filter(|file| file.extension() == Some(EXTENSION.as_ref()));
    copies.filter(is_outdated).for_each(|copy| remove(&copy));
    named(original, RandomState::new().hash_one(()))
}

/// What cannot be removed is in use, or is somebody else's.
fn remove(copy: &Path) {
    let _ = fs::remove_file(copy).or_else(|_| fs::remove_dir_all(copy));
}
