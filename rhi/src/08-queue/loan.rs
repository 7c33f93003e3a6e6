//! Reads whose bytes are used where they arrive, in staging memory, which saves copying them out.

use super::{Gpu, chunk::Chunk};
use crate::{
    Result,
    object::{BufferObject, Part},
};
use std::{ops::Range, sync::Arc};

/// It is under way once the queue has been flushed. The borrower bounds how many there are.
pub(crate) struct Loan {
    serial: u64,
    chunk: Chunk,
    size: u64,
}

impl Gpu {
    /// The range starts at a whole word.
    pub fn lend_buffer(&self, buffer: &Arc<BufferObject>, range: Range<u64>) -> Result<Loan> {
        let (queue, chunk) = self.copy_buffer_out(buffer, range.start..range.end.next_multiple_of(4))?;
        Ok(Loan { serial: queue.next_serial(), chunk, size: range.end - range.start })
    }

    /// The rows lie at the fast pitch. A decoded texture has no blocks on the GPU to lend.
    pub fn lend_texture(&self, part: &Part) -> Result<Option<Loan>> {
        if part.texture.codec_on(&self.driver.adapter).is_some() {
            return Ok(None);
        }
        let size = part.footprint(false)?.staged_bytes();
        let (queue, chunk) = self.copy_texture_out(part)?;
        Ok(Some(Loan { serial: queue.next_serial(), chunk, size }))
    }

    /// Waits for the bytes of one of its loans, and takes their memory back after `visit`.
    pub fn redeem<R>(&self, Loan { serial, chunk, size }: Loan, visit: impl FnOnce(&[u8]) -> Result<R>) -> Result<R> {
        if self.state.lock().completed < serial {
            self.wait(serial)?;
        }
        let outcome = visit(chunk.read(size)?);
        self.state.lock().staging.keep(chunk);
        self.release_spare_staging();
        outcome
    }
}
