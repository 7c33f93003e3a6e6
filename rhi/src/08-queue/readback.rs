//! Reads from buffers and textures.

use super::{Gpu, Queue, chunk::Chunk, staging::PIECE_BYTES, waking::completion};
use crate::{
    Error, ErrorKind, Result,
    object::{BufferObject, Footprint, Part},
    record::BufferRows,
};
use bytemuck::Pod;
use parking_lot::Mutex;
use rhi_abi::Memory;
use std::{
    fmt,
    ops::Range,
    pin::Pin,
    sync::{Arc, Weak},
};

/// Bytes on their way from the GPU. Dropping it gives them up.
///
/// Awaiting it, on any executor, gives the bytes.
#[must_use]
pub struct Readback {
    pending: Pending,
    gpu: Weak<Gpu>,
    _device: Arc<dyn Send + Sync>,
}

pub(crate) struct Pending {
    serial: u64,
    size: usize,
    /// Grows as the pieces arrive, which they do in order.
    bytes: Arc<Mutex<Vec<u8>>>,
}

/// Rows that one submission copies into a chunk.
pub(super) struct Piece {
    pub serial: u64,
    pub chunk: Chunk,
    pitch: usize,
    rows: usize,
    /// The bytes that are wanted of each row.
    wanted: Range<usize>,
    into: Weak<Mutex<Vec<u8>>>,
}

impl Readback {
    pub(crate) fn new(device: Arc<dyn Send + Sync>, gpu: &Arc<Gpu>, pending: Pending) -> Self {
        Self { pending, gpu: Arc::downgrade(gpu), _device: device }
    }

    /// Whether the bytes are here, so that [`Readback::wait`] returns at once. It never waits for the GPU.
    pub fn poll(&self) -> Result<bool> {
        // Whoever holds the lock is still delivering them.
        let is_here = || self.pending.bytes.try_lock().is_some_and(|bytes| bytes.len() == self.pending.size);
        if !is_here() {
            self.gpu()?.poll()?;
        }
        Ok(is_here())
    }

    /// Waits for the bytes.
    pub fn wait(self) -> Result<Vec<u8>> {
        if !self.pending.is_complete() {
            self.gpu()?.wait(self.pending.serial).map_err(|error| error.or_else_await("readback.await"))?;
        }
        Ok(std::mem::take(&mut self.pending.bytes.lock()))
    }

    /// Waits for the bytes, and gives them as whole values.
    pub fn wait_as<T: Pod>(self) -> Result<Vec<T>> {
        let (size, each) = (self.pending.size, size_of::<T>());
        ensure!(each > 0 && size.is_multiple_of(each), Alignment, "{size} bytes are not whole values of {each} bytes");
        Ok(self.wait()?.chunks_exact(each).map(bytemuck::pod_read_unaligned).collect())
    }

    /// As [`Readback::wait_as`], to be awaited.
    pub async fn values<T: Pod>(self) -> Result<Vec<T>> {
        self.arrival().await.and_then(|()| self.wait_as())
    }

    async fn arrival(&self) -> Result<()> {
        if self.poll()? { Ok(()) } else { completion(&self.gpu, self.pending.serial).await }
    }

    fn gpu(&self) -> Result<Arc<Gpu>> {
        self.gpu
            .upgrade()
            .ok_or_else(|| Error::new(ErrorKind::DeviceLost, "the device was lost before the bytes arrived"))
    }
}

impl IntoFuture for Readback {
    type Output = Result<Vec<u8>>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.arrival().await.and_then(|()| self.wait()) })
    }
}

impl fmt::Debug for Readback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a readback of {} bytes", self.pending.size)
    }
}

impl Pending {
    fn new(size: u64) -> Result<Self> {
        let (mut bytes, size) = (Vec::new(), usize::try_from(size).unwrap_or(usize::MAX));
        let too_large =
            |_| Error::new(ErrorKind::OutOfMemory, format_args!("there is no memory to read {size} bytes into"));
        bytes.try_reserve_exact(size).map_err(too_large)?;
        Ok(Self { serial: 0, size, bytes: Arc::new(Mutex::new(bytes)) })
    }

    /// Where the bytes arrive, for a caller that never waits.
    pub(super) fn into_destination(self) -> Arc<Mutex<Vec<u8>>> {
        self.bytes
    }

    fn is_complete(&self) -> bool {
        self.bytes.lock().len() == self.size
    }
}

impl Piece {
    pub fn deliver(&self) -> Result<()> {
        if let Some(into) = self.into.upgrade() {
            let mut into = into.lock();
            for row in self.chunk.read((self.pitch * self.rows) as u64)?.chunks_exact(self.pitch) {
                into.extend_from_slice(&row[self.wanted.clone()]);
            }
        }
        Ok(())
    }
}

/// A read is under way once the queue has been flushed.
impl Gpu {
    pub fn read_buffer(&self, buffer: &Arc<BufferObject>, range: Range<u64>) -> Result<Pending> {
        let mut pending = self.patiently(|| Pending::new(range.end - range.start))?;
        for start in (range.start & !3..range.end).step_by(PIECE_BYTES as usize) {
            let end = range.end.min(start + PIECE_BYTES);
            let size = (end - start).next_multiple_of(4);
            let wanted = range.start.saturating_sub(start) as usize..(end - start) as usize;
            let (mut queue, chunk) = self.copy_buffer_out(buffer, start..start + size)?;
            queue.expect(&mut pending, chunk, size as usize, 1, wanted);
        }
        Ok(pending)
    }

    pub fn read_texture(&self, part: &Part, footprint: &Footprint) -> Result<Pending> {
        let (mut pending, pitch) = (self.patiently(|| Pending::new(footprint.bytes()))?, footprint.fast_pitch());
        if part.is_empty() {
            return Ok(pending);
        }
        if part.texture.codec_on(&self.driver.adapter).is_some() {
            self.patiently(|| self.queue().zero_texture(part.texture, part.subresources()))?;
            self.read_decoded(part, &mut pending.bytes.lock())?;
            return Ok(pending);
        }
        for (piece, ..) in part.pieces(footprint, pitch, PIECE_BYTES) {
            let Footprint { rows, images, row_bytes, .. } = piece.footprint(false)?;
            let (mut queue, chunk) = self.copy_texture_out(&piece)?;
            queue.expect(&mut pending, chunk, pitch as usize, (rows * images) as usize, 0..row_bytes as usize);
        }
        Ok(pending)
    }

    /// Submits a read, and waits for it.
    pub(super) fn complete(&self, pending: Pending) -> Result<Vec<u8>> {
        if !pending.is_complete() {
            self.wait_idle()?;
        }
        let bytes = pending.is_complete().then(|| std::mem::take(&mut *pending.bytes.lock()));
        bytes.ok_or_else(|| Error::new(ErrorKind::DeviceLost, "the device was lost before the bytes arrived"))
    }

    /// The range is of whole words. The queue is still locked, so its next serial is that of the copy.
    pub(super) fn copy_buffer_out(&self, buffer: &Arc<BufferObject>, range: Range<u64>) -> Result<(Queue<'_>, Chunk)> {
        self.realize(&**buffer)?;
        let chunk = self.take_chunk(Memory::Readback, range.end - range.start)?;
        let mut queue = self.queue();
        queue.zero_buffer_around(buffer, 0..0)?;
        queue.uploads().copy_buffer(buffer, range, &chunk.buffer, 0)?;
        Ok((queue, chunk))
    }

    /// As [`Self::copy_buffer_out`]. The rows arrive at the fast pitch.
    pub(super) fn copy_texture_out(&self, part: &Part) -> Result<(Queue<'_>, Chunk)> {
        let footprint = part.footprint(false)?;
        let chunk = self.take_chunk(Memory::Readback, footprint.staged_bytes())?;
        let mut queue = self.patiently(|| {
            let mut queue = self.queue_for(part.texture);
            queue.zero_texture(part.texture, part.subresources()).map(|()| queue)
        })?;
        let rows = BufferRows { buffer: &chunk.buffer, offset: 0, pitches: footprint.staged_pitches() };
        queue.uploads().copy_texture_to_buffer(part, rows)?;
        Ok((queue, chunk))
    }
}

impl Queue<'_> {
    fn expect(&mut self, pending: &mut Pending, chunk: Chunk, pitch: usize, rows: usize, wanted: Range<usize>) {
        let (serial, into) = (self.next_serial(), Arc::downgrade(&pending.bytes));
        pending.serial = serial;
        self.state.staging.mark_busy(&chunk);
        self.state.reads.push_back(Piece { serial, chunk, pitch, rows, wanted, into });
    }
}
