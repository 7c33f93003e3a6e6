//! Carrying contents from one driver to another, in batches that bound the memory on the way.

use crate::{
    Result,
    backend::Object,
    device::{Device, Piece},
    object::{Contents, Stored},
    queue::{Gpu, Loan, Readback},
};
use std::{mem, sync::Arc};

const BATCH_BYTES: u64 = 4 << 20;
/// The least staging memory that a read takes.
const LEAST_READ_BYTES: u64 = 64 << 10;

/// Gives the resources on `target` what they hold on `source` or, without one, in their shadows. Returns the bytes.
pub(super) fn carry(objects: &[Arc<dyn Object>], source: Option<&Device>, target: &Device) -> Result<u64> {
    let mut batch = Batch {
        source,
        target,
        reads: Vec::new(),
        under_way: Vec::new(),
        staged_bytes: 0,
        previous: 0,
        carried_bytes: 0,
    };
    for object in objects {
        batch.add(object).map_err(|error| error.during(format_args!("moving {}", object.slot())))?;
    }
    // Once to start the last reads, and once to write them.
    batch.finish().and_then(|()| batch.finish())?;
    target.wait_idle()?;
    for device in source.into_iter().chain([target]) {
        let driver = &device.gpu().driver;
        for object in objects {
            Stored::of(&**object).inspect(|stored| driver.set_version(object.slot(), stored.version()));
        }
    }
    Ok(batch.carried_bytes)
}

enum Read {
    Lent(Arc<Gpu>, Loan),
    Copied(Readback),
}

struct Batch<'a> {
    source: Option<&'a Device>,
    target: &'a Device,
    reads: Vec<(Piece, Read)>,
    /// The reads of the batch before this one.
    under_way: Vec<(Piece, Read)>,
    staged_bytes: u64,
    /// The target's serial after which all that it has been given is written.
    previous: u64,
    carried_bytes: u64,
}

impl Batch<'_> {
    fn add(&mut self, object: &Arc<dyn Object>) -> Result<()> {
        let (slot, Some(stored)) = (object.slot(), Stored::of(&**object)) else { return Ok(()) };
        let target = self.target.gpu().driver.clone();
        if stored.policy != Contents::Transient && stored.version() == target.version(slot) {
            return Ok(());
        }
        target.forget_contents(slot);
        let shadow = stored.shadow().filter(|_| stored.shadow_is_exact() || self.source.is_none());
        let source = self.source.filter(|source| {
            stored.policy != Contents::Transient && !source.gpu().driver.with_blank(slot, |blank| blank.is_whole())
        });
        if shadow.is_none() && source.is_none() {
            return Ok(());
        }
        for piece in Piece::all_of(object)? {
            self.staged_bytes += piece.staged_bytes()?.max(LEAST_READ_BYTES);
            if let Some(shadow) = shadow {
                self.write(&piece, piece.in_shadow(&shadow.lock())?)?;
            } else if let Some(source) = source {
                let gpu = source.gpu().clone();
                let read = match piece.lend(&gpu)? {
                    Some(loan) => Read::Lent(gpu, loan),
                    None => Read::Copied(piece.read(source)?),
                };
                self.reads.push((piece, read));
            }
            if self.staged_bytes >= BATCH_BYTES {
                self.finish()?;
            }
        }
        Ok(())
    }

    fn write(&mut self, piece: &Piece, bytes: &[u8]) -> Result<()> {
        self.carried_bytes += bytes.len() as u64;
        piece.write(self.target, bytes)
    }

    /// Has the source start on this batch, and gives the target the one before.
    fn finish(&mut self) -> Result<()> {
        self.source.map(|source| source.gpu().flush()).transpose()?;
        let target = self.target.gpu();
        target.wait(self.previous)?;
        for (piece, read) in mem::replace(&mut self.under_way, mem::take(&mut self.reads)) {
            match read {
                Read::Lent(gpu, loan) => {
                    self.carried_bytes += gpu.redeem(loan, |bytes| piece.write_lent(self.target, bytes))?;
                }
                Read::Copied(read) => self.write(&piece, &read.wait()?)?,
            }
        }
        (self.previous, self.staged_bytes) = (target.flush()?, 0);
        Ok(())
    }
}
