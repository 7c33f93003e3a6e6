//! A Mac's universal library, which holds one whole library for each processor.

use super::refuse;
use crate::Result;
use object::{
    Architecture, ReadCache, ReadCacheOps, ReadCacheRange, ReadRef,
    read::macho::{FatArch, MachOFatFile32, MachOFatFile64},
};

/// The library for this processor, which is all of a file that is not universal.
pub(super) fn part_for<R: ReadCacheOps>(
    file: &ReadCache<R>,
    ours: Option<Architecture>,
) -> Result<ReadCacheRange<'_, R>> {
    fn list(parts: &[impl FatArch]) -> Vec<(Architecture, (u64, u64))> {
        parts.iter().map(|part| (part.architecture(), part.file_range())).collect()
    }
    let length = file.len().map_err(|()| refuse("it cannot be read"))?;
    let parts = MachOFatFile32::parse(file).map(|it| list(it.arches()));
    let Ok(parts) = parts.or_else(|_| MachOFatFile64::parse(file).map(|it| list(it.arches()))) else {
        return Ok(file.range(0, length));
    };
    match parts.iter().find(|(theirs, _)| Some(*theirs) == ours) {
        Some(&(_, (start, size))) if start.saturating_add(size) <= length => Ok(file.range(start, size)),
        Some(_) => Err(refuse("it is truncated")),
        None => Err(refuse(format_args!("it is universal, and has no part for {}", std::env::consts::ARCH))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Cursor;

    #[test]
    fn the_part_for_the_processor_is_found() {
        // The magic and the count, and for each part its processor, the kind of that, its start, size and alignment.
        let header = [0xcafe_babe_u32, 2, 0x0100_0007, 3, 48, 5, 0, 0x0100_000c, 0, 53, 3, 0];
        let file = [header.map(u32::to_be_bytes).as_flattened(), b"intelarm"].concat();
        let part = |file: &[u8], ours| {
            let file = ReadCache::new(Cursor::new(file));
            let part = part_for(&file, Some(ours)).map_err(|error| error.to_string())?;
            Ok::<_, String>(part.read_bytes_at(0, part.len().unwrap()).unwrap().to_vec())
        };
        assert_eq!(part(&file, Architecture::X86_64).unwrap(), b"intel");
        assert_eq!(part(&file, Architecture::Aarch64).unwrap(), b"arm");
        assert_eq!(part(b"a thin library", Architecture::Aarch64).unwrap(), b"a thin library");
        assert!(part(&file, Architecture::Riscv64).unwrap_err().contains("has no part for"));
        assert!(part(&file[..55], Architecture::Aarch64).unwrap_err().contains("truncated"));
    }
}
