//! Entries as files. Each is named by its digest, and holds a checksum of that digest and its value, then the value.

use super::CacheStatistics;
use parking_lot::Mutex;
use std::{
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io::{self, Read},
    path::{self, Path, PathBuf},
    time::SystemTime,
};

const EXTENSION: &str = "rhicache";
/// Files count in whole blocks, as a disk stores them.
const BLOCK_BYTES: u64 = 4096;

pub(super) type Digest = [u8; 32];

pub(super) struct Folder {
    pub path: PathBuf,
    max_bytes: u64,
    /// What may be written before the folder is measured again.
    room: Mutex<u64>,
    pub statistics: Mutex<CacheStatistics>,
}

impl Folder {
    pub fn open(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let folder = Self { path: path::absolute(path)?, max_bytes, room: Mutex::new(0), statistics: Mutex::default() };
        *folder.room.lock() = folder.make_room(0)?;
        Ok(folder)
    }

    fn file(&self, digest: &Digest) -> PathBuf {
        let name: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        self.path.join(name).with_extension(EXTENSION)
    }

    /// One entry may not push out most of the others.
    fn most_entry_bytes(&self) -> u64 {
        self.max_bytes / 4
    }

    pub fn get(&self, digest: &Digest) -> Option<Vec<u8>> {
        let (path, mut bytes) = (self.file(digest), Vec::new());
        let read = File::open(&path).and_then(|file| file.take(self.most_entry_bytes()).read_to_end(&mut bytes));
        let whole = bytes.split_first_chunk().filter(|(sum, value)| **sum == checksum(digest, value));
        if whole.is_some() {
            // Marks it as recently used. A folder that cannot be written is still good for reading.
            let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        let mut statistics = self.statistics.lock();
        statistics.hits += u64::from(whole.is_some());
        statistics.misses += u64::from(whole.is_none());
        statistics.damaged += u64::from(whole.is_none() && read.is_ok());
        whole.map(|(_, value)| value.to_vec())
    }

    pub fn put(&self, digest: &Digest, value: &[u8]) {
        let bytes = [&checksum(digest, value), value].concat();
        let cost = cost(bytes.len() as u64);
        if cost > self.most_entry_bytes() {
            return;
        }
        // Held over the write, so that a measurement sees every file that was given room.
        let mut room = self.room.lock();
        let measured = if cost > *room { self.make_room(cost) } else { Ok(*room) };
        match measured.and_then(|free| replace(&self.file(digest), &bytes).map(|()| free - cost)) {
            Ok(left) => {
                *room = left;
                self.statistics.lock().writes += 1;
            }
            Err(error) => {
                *room = 0;
                log::debug!("cannot write to the cache in {:?}: {error}", self.path);
            }
        }
    }

    /// Deletes the least recently used files if `needed` bytes do not fit, and gives the room, which is at least that.
    fn make_room(&self, needed: u64) -> io::Result<u64> {
        fs::create_dir_all(&self.path)?;
        let describe = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok().filter(fs::Metadata::is_file)?);
            (path.extension()? == EXTENSION).then_some((metadata.modified().ok()?, cost(metadata.len()), path))
        };
        let mut files: Vec<_> = fs::read_dir(&self.path)?.flatten().filter_map(describe).collect();
        let mut total = files.iter().fold(0u64, |total, (_, cost, _)| total.saturating_add(*cost));
        // Other processes write too, and are noticed after this much at the latest.
        let wanted = needed.max(self.max_bytes / 8);
        if total > self.max_bytes - needed {
            files.sort_unstable();
            for (_, cost, path) in files {
                if total > self.max_bytes - wanted && fs::remove_file(path).is_ok() {
                    total -= cost;
                    self.statistics.lock().evictions += 1;
                }
            }
        }
        let room = self.max_bytes.saturating_sub(total).min(wanted);
        if room < needed { Err(io::ErrorKind::StorageFull.into()) } else { Ok(room) }
    }
}

fn cost(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK_BYTES)
}

fn checksum(digest: &Digest, value: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(digest);
    hasher.update(value);
    hasher.finalize().to_le_bytes()
}

/// Readers see the old file or the new one. The checksum covers a power cut, and a draft that a crash leaves behind is
/// evicted like any entry.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft =
        path.with_file_name(format!("draft-{:016x}.{EXTENSION}", RandomState::new().hash_one(std::process::id())));
    fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{thread, time::Duration};

    #[test]
    fn the_entries_used_longest_ago_go_first_and_other_files_stay() {
        let place = tempfile::tempdir().unwrap();
        fs::write(place.path().join("save.dat"), [0; 100_000]).unwrap();
        let folder = Folder::open(place.path(), 8 * BLOCK_BYTES).unwrap();
        for number in 0..8 {
            folder.put(&[number; 32], &[number]);
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000 + 10 * u64::from(number));
            File::options().write(true).open(folder.file(&[number; 32])).unwrap().set_modified(written).unwrap();
        }
        assert_eq!(folder.get(&[0; 32]), Some(vec![0]));
        folder.put(&[8; 32], &[8]);
        folder.put(&[9; 32], &[0; 2 * BLOCK_BYTES as usize]);

        let kept: Vec<_> = (0..10).filter(|&number| folder.get(&[number; 32]).is_some()).collect();
        assert_eq!(kept, [0, 2, 3, 4, 5, 6, 7, 8]);
        assert!(place.path().join("save.dat").exists());
    }

    #[test]
    fn a_reader_never_sees_half_of_what_another_writes() {
        let place = tempfile::tempdir().unwrap();
        let open = || Folder::open(place.path(), 64 << 20).unwrap();
        let reader = open();
        reader.put(&[0; 32], &[0; 200_000]);
        thread::scope(|scope| {
            let write = |byte| scope.spawn(move || (0..50).for_each(|_| open().put(&[0; 32], &vec![byte; 200_000])));
            let writers = [1, 2].map(write);
            while writers.iter().any(|writer| !writer.is_finished()) {
                reader.get(&[0; 32]);
            }
        });
        assert_ne!(reader.get(&[0; 32]).unwrap()[0], 0);
        assert_eq!(reader.statistics.lock().damaged, 0);
        assert_eq!(fs::read_dir(place.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_that_is_deleted_comes_back() {
        let place = tempfile::tempdir().unwrap();
        let folder = Folder::open(&place.path().join("my game/кэш"), 1 << 20).unwrap();
        fs::remove_dir_all(&folder.path).unwrap();
        (0..2).for_each(|_| folder.put(&[1; 32], b"value"));
        assert_eq!(folder.get(&[1; 32]).unwrap(), b"value");
    }
}
