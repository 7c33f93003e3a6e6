//! What the host knows of a resource's contents.

use crate::{
    Error, ErrorKind, Result,
    backend::Object,
    object::{BufferObject, Footprint, Part, Pitches, TextureObject},
};
use parking_lot::Mutex;
use std::{
    any::Any,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

/// What becomes of a buffer's or texture's contents when its device switches backend or is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contents {
    /// They survive a switch, at no cost until then. After a loss they are zero, and are reported.
    #[default]
    Preserve,
    /// As `Preserve`, and the host keeps a copy of what the device's `write_` methods write, which a loss does not
    /// take. If a list has written to the resource too, it gets that copy back and is reported.
    Shadow,
    /// They are zero after a switch or a loss, and are not reported: for what is drawn anew in every frame.
    Transient,
}

wire_enum!(Contents { 0 Preserve, 1 Shadow, 2 Transient });

/// Its atomics change while the backend is held, and are read while the device is locked for a move.
#[derive(Default)]
pub(crate) struct Stored {
    pub policy: Contents,
    /// Rises with each write. At zero the contents are all zeroes.
    version: AtomicU64,
    /// For a texture, its mips in order, without gaps.
    shadow: Option<Mutex<Vec<u8>>>,
    /// Something has been written that the shadow lacks.
    diverged: AtomicBool,
    /// The program did not make it, and so would not know it among the lost.
    unreported: AtomicBool,
}

impl Stored {
    pub fn new(policy: Contents, bytes: u64) -> Result<Self> {
        if policy != Contents::Shadow {
            return Ok(Self { policy, ..Self::default() });
        }
        let (mut shadow, size) = (Vec::new(), usize::try_from(bytes).unwrap_or(usize::MAX));
        shadow.try_reserve_exact(size).map_err(|_| {
            Error::new(ErrorKind::OutOfMemory, format_args!("there is no memory for a shadow of {size} bytes"))
        })?;
        shadow.resize(size, 0);
        Ok(Self { policy, shadow: Some(Mutex::new(shadow)), ..Self::default() })
    }

    pub fn of(object: &dyn Object) -> Option<&Self> {
        let any: &dyn Any = object;
        let buffer = any.downcast_ref::<BufferObject>().filter(|buffer| !buffer.scratch);
        buffer.map(|buffer| &buffer.stored).or_else(|| Some(&any.downcast_ref::<TextureObject>()?.stored))
    }

    pub fn version(&self) -> u64 {
        self.version.load(Relaxed)
    }

    pub fn never_report_loss(&self) {
        self.unreported.store(true, Relaxed);
    }

    pub fn note_list_write(&self) {
        self.version.fetch_add(1, Relaxed);
        self.diverged.store(true, Relaxed);
    }

    /// Does a write of the program's, which `mirror` repeats in the shadow. One that failed may be partly done.
    pub fn write(&self, write: impl FnOnce() -> Result<()>, mirror: impl FnOnce(&mut [u8])) -> Result<()> {
        // Held throughout, so that two threads' writes reach the shadow in the order in which they reach the GPU.
        let shadow = self.shadow.as_ref().map(Mutex::lock);
        let outcome = write();
        self.version.fetch_add(1, Relaxed);
        match (&outcome, shadow) {
            (Ok(()), Some(mut shadow)) => mirror(&mut shadow),
            (Err(error), _) if error.kind() != ErrorKind::DeviceLost => self.diverged.store(true, Relaxed),
            _ => {}
        }
        outcome
    }

    pub fn shadow(&self) -> Option<&Mutex<Vec<u8>>> {
        self.shadow.as_ref()
    }

    pub fn shadow_is_exact(&self) -> bool {
        self.shadow.is_some() && !self.diverged.load(Relaxed)
    }

    /// Notes that only the shadow, if any, is left, and says whether the program must be told.
    pub fn note_loss(&self) -> bool {
        let lost = self.version() != 0 && self.policy != Contents::Transient && !self.shadow_is_exact();
        self.diverged.store(false, Relaxed);
        if self.shadow.is_none() {
            self.version.store(0, Relaxed);
        }
        lost && !self.unreported.load(Relaxed)
    }
}

impl Part<'_> {
    /// Where its first block lies in its texture's shadow, and how the rows lie from there.
    pub fn in_shadow(&self) -> (usize, Pitches) {
        let (format, [x, y, z]) = (self.texture.format, self.origin);
        let [block_width, block_height] = format.block_size();
        let layout = |mip| {
            let [width, height, images] = self.texture.mip_size(mip);
            let row = width.div_ceil(block_width) * format.block_bytes();
            (Pitches { row, rows: height.div_ceil(block_height) }, images)
        };
        let above: u64 = (0..self.mip).map(layout).map(|(pitches, images)| pitches.offset(images, 0)).sum();
        let (pitches, _) = layout(self.mip);
        let start = above + pitches.offset(z, y / block_height) + u64::from(x / block_width * format.block_bytes());
        (start as usize, pitches)
    }

    pub fn mirror(&self, footprint: &Footprint, bytes: &[u8], source: Pitches, shadow: &mut [u8]) {
        if self.is_empty() {
            return;
        }
        let ((start, pitches), length) = (self.in_shadow(), footprint.row_bytes as usize);
        for image in 0..footprint.images {
            for row in 0..footprint.rows {
                let (from, to) = (source.offset(image, row) as usize, start + pitches.offset(image, row) as usize);
                shadow[to..][..length].copy_from_slice(&bytes[from..][..length]);
            }
        }
    }
}
