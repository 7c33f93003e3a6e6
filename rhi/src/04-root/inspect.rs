//! Reading a library without running any of its code. The system's loader crashes on some files that this refuses.

use super::refuse;
use crate::Result;
use object::{
    Architecture, ExportTarget, NameOrOrdinal, NativeFile, Object, ObjectSection, ObjectSegment, ReadCache, ReadRef,
};
use rhi_abi::{ABI_VERSION, AbiVersion, InterfaceId};
use std::{
    env::consts,
    fs::File,
    io::{Cursor, Read, Seek},
    path::Path,
};

/// What a plugin's file says of itself.
pub(super) struct Manifest {
    /// The interfaces whose first request starts it. If there are none, it starts as soon as it is found.
    pub on_demand: Vec<InterfaceId>,
}

pub(super) fn file(path: &Path) -> Result<Manifest> {
    // Opening a pipe would block.
    if !path.metadata().map_err(refuse)?.is_file() {
        return Err(refuse("it is not a file"));
    }
    stream(&mut File::open(path).map_err(refuse)?)
}

pub(super) fn contents(bytes: &[u8]) -> Result<Manifest> {
    stream(&mut Cursor::new(bytes))
}

/// Files and bytes share one copy of the reader, which is large.
trait Stream: Read + Seek {}

impl<T: Read + Seek> Stream for T {}

fn stream(stream: &mut dyn Stream) -> Result<Manifest> {
    let data = &ReadCache::new(stream);
    #[cfg(target_vendor = "apple")]
    let data = super::universal::part_for(data, architecture())?;
    let library = parse(data)?;
    let address = |symbol: &str| {
        library.exports().ok()?.map_while(Result::ok).find_map(|export| match (export.name(), export.target()) {
            // Mach-O puts an underscore before each name.
            (NameOrOrdinal::Name(name), ExportTarget::Address { address })
                if name.strip_prefix(b"_").unwrap_or(name) == symbol.as_bytes() =>
            {
                Some(address)
            }
            _ => None,
        })
    };
    // `data_range` would read every section on the way, whole.
    let read = |address: u64, size| {
        library.sections().find_map(|section| {
            let (start, length) = section.file_range()?;
            let offset =
                address.checked_sub(section.address()).filter(|offset| length.saturating_sub(*offset) >= size)?;
            data.read_bytes_at(start.checked_add(offset)?, size).ok()
        })
    };

    let version = address("rhi_abi_version")
        .ok_or_else(|| refuse("it is not an rhi plugin: it does not export `rhi_abi_version`"))?;
    let Some(&[a, b, c, d]) = read(version, 4) else { return Err(refuse("its `rhi_abi_version` has no value")) };
    let version = AbiVersion { major: u16::from_ne_bytes([a, b]), minor: u16::from_ne_bytes([c, d]) };
    if version.major != ABI_VERSION.major {
        let (age, outdated) = if version < ABI_VERSION { ("old", "plugin") } else { ("new", "program") };
        return Err(refuse(format_args!(
            "it is too {age}: it has ABI {version} and this program has ABI {ABI_VERSION}; update the {outdated}"
        )));
    }
    if let Some(entry) = ["dll_start_plugin", "dll_stop_plugin"].into_iter().find(|entry| address(entry).is_none()) {
        return Err(refuse(format_args!("it does not export the entry point `{entry}`")));
    }

    let addresses = std::iter::successors(address("rhi_on_demand"), |address| address.checked_add(8));
    let ids = addresses.map_while(|address| Some(u64::from_ne_bytes(read(address, 8)?.try_into().ok()?)));
    Ok(Manifest { on_demand: ids.take_while(|&id| id != 0).map(InterfaceId).collect() })
}

/// A whole library for this machine.
fn parse<'a, R: ReadRef<'a>>(data: R) -> Result<NativeFile<'a, R>> {
    const MAGIC: [(&[u8], &str); 4] =
        [(b"\x7fELF", "so"), (b"MZ", "dll"), (b"\xcf\xfa\xed\xfe", "dylib"), (b"\xca\xfe\xba", "dylib")];
    let length = data.len().map_err(|()| refuse("it cannot be read"))?;
    let starts_with = |magic: &[u8]| data.read_bytes_at(0, magic.len() as u64) == Ok(magic);
    let library =
        NativeFile::parse(data).map_err(|error| match MAGIC.iter().find(|(magic, _)| starts_with(magic)) {
            _ if length == 0 => refuse("it is empty"),
            None => refuse("it is not a library"),
            Some(&(_, extension)) if extension != consts::DLL_EXTENSION => {
                refuse(format_args!("it is built for another system than {}", consts::OS))
            }
            _ if has_other_width(data) => {
                refuse(format_args!("it is not built for {} bits, as this program is", usize::BITS))
            }
            _ => refuse(format_args!("it is truncated or damaged ({error})")),
        })?;
    if architecture().is_some_and(|ours| ours != library.architecture()) {
        let theirs = format!("{:?}", library.architecture()).to_lowercase();
        return Err(refuse(format_args!("it is built for {theirs}, and this program for {}", consts::ARCH)));
    }
    if library.segments().any(|segment| segment.file_range().0.saturating_add(segment.file_range().1) > length) {
        return Err(refuse("it is truncated"));
    }
    Ok(library)
}

/// This program's, unless it is a rare one.
fn architecture() -> Option<Architecture> {
    Some(match consts::ARCH {
        "x86" => Architecture::I386,
        "x86_64" => Architecture::X86_64,
        "arm" => Architecture::Arm,
        "aarch64" => Architecture::Aarch64,
        "riscv64" => Architecture::Riscv64,
        _ => return None,
    })
}

fn has_other_width<'a>(data: impl ReadRef<'a>) -> bool {
    // The kinds are named as `Elf32` and `Pe64` are.
    object::FileKind::parse(data).is_ok_and(|kind| !format!("{kind:?}").ends_with(&usize::BITS.to_string()))
}
