//! The capture file: a magic number, a version, and then records inside one LZ4 frame.

use crate::{Error, ErrorKind, Result, wire::corrupt};
use lz4_flex::frame::{BlockMode, BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use std::{
    fs::File,
    io::{self, Read, Write},
};

const MAGIC: &[u8; 8] = b"RHICAPT\n";
/// What is written. Every earlier version is read too.
const VERSION: u32 = 2;
const MAX_RECORD_BYTES: u64 = 1 << 30;
const HEAD_BYTES: usize = 14;

fn check_length(length: u64) -> Result<()> {
    if length <= MAX_RECORD_BYTES {
        return Ok(());
    }
    let message = format_args!("a call or list has {length} bytes, and in a capture may have {MAX_RECORD_BYTES}");
    Err(Error::new(ErrorKind::Capture, message))
}

fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Capture, error)
}

pub(super) struct Sink(FrameEncoder<File>);

impl Sink {
    pub fn create(path: &std::path::Path) -> Result<Self> {
        let mut file = File::create(path).map_err(unwritable)?;
        file.write_all(&[MAGIC.as_slice(), &VERSION.to_le_bytes()].concat()).map_err(unwritable)?;
        let frame = FrameInfo::new().block_size(BlockSize::Max256KB).block_mode(BlockMode::Linked);
        Ok(Self(FrameEncoder::with_frame_info(frame.block_checksums(true), file)))
    }

    pub fn write(&mut self, record: &[u8]) -> Result<()> {
        check_length((record.len() - HEAD_BYTES) as u64)?;
        self.0.write_all(record).map_err(unwritable)
    }

    /// Hands all that was written to the operating system, where a crash of the program leaves it.
    pub fn flush(&mut self) -> Result<()> {
        self.0.flush().map_err(unwritable)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.0.try_finish().map_err(unwritable)
    }
}

pub(crate) struct Source {
    records: FrameDecoder<Box<dyn Read + Send>>,
    pub version: u32,
}

impl Source {
    pub fn new(mut input: Box<dyn Read + Send>) -> Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(12).read_to_end(&mut start).map_err(unreadable)?;
        let refuse = |message: &str| Err(Error::new(ErrorKind::Capture, message));
        match start.strip_prefix(MAGIC).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes) {
            Some(version @ 1..=VERSION) => Ok(Self { records: FrameDecoder::new(input), version }),
            Some(0) => Err(corrupt("its version is 0")),
            Some(version) => refuse(&format!(
                "the capture has format version {version}, and this release reads up to {VERSION}; update rhi"
            )),
            None if MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) => Err(truncated()),
            None => refuse("this is not a capture"),
        }
    }

    /// Reads one whole record. Memory grows with the bytes that arrive, not with the length that is declared.
    pub fn read(&mut self, record: &mut Vec<u8>) -> Result<()> {
        let mut head = [0; HEAD_BYTES];
        self.records.read_exact(&mut head).map_err(unreadable)?;
        let length = u64::from_le_bytes(bytemuck::pod_read_unaligned(&head[HEAD_BYTES - 8..]));
        check_length(length)?;
        record.clear();
        record.extend(head);
        let arrived = self.records.by_ref().take(length).read_to_end(record).map_err(unreadable)?;
        if arrived as u64 == length { Ok(()) } else { Err(truncated()) }
    }
}

fn truncated() -> Error {
    Error::new(ErrorKind::Capture, "the capture is cut short: its program may have crashed, or a copy is incomplete")
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => truncated(),
        io::ErrorKind::InvalidData | io::ErrorKind::Other => corrupt(error),
        _ => Error::new(ErrorKind::Capture, format_args!("cannot read the capture: {error}")),
    }
}
