//! A resource's contents, cut into pieces of bounded size that can each be read and written as bytes.

use super::{Device, opaque::Band};
use crate::{
    Result,
    backend::{Object, downcast},
    object::{BufferObject, Part, Pitches, TextureObject},
    queue::{Gpu, Loan, Readback},
};
use rhi_abi::Aspect;
use std::{ops::Range, sync::Arc};

pub(super) const PIECE_BYTES: u64 = 4 << 20;

pub(crate) enum Piece {
    Bytes(Arc<BufferObject>, Range<u64>),
    Texels(Texels),
    Drawn(Band),
}

pub(crate) struct Texels {
    pub texture: Arc<TextureObject>,
    pub mip: u32,
    pub origin: [u32; 3],
    pub extent: [u32; 3],
}

impl Texels {
    fn part(&self) -> Part<'_> {
        Part { texture: &self.texture, mip: self.mip, origin: self.origin, extent: self.extent, aspect: Aspect::All }
    }
}

impl Piece {
    /// All of a buffer or texture.
    pub fn all_of(object: &Arc<dyn Object>) -> Result<Vec<Self>> {
        if let Some(buffer) = downcast::<BufferObject>(object) {
            let piece = |start| Self::Bytes(buffer.clone(), start..buffer.size.min(start + PIECE_BYTES));
            return Ok((0..buffer.size).step_by(PIECE_BYTES as usize).map(piece).collect());
        }
        let Some(texture) = &downcast::<TextureObject>(object) else { return Ok(Vec::new()) };
        if texture.is_opaque() {
            return Ok(Band::all_of(texture).into_iter().map(Self::Drawn).collect());
        }
        let mut pieces = Vec::new();
        for mip in 0..texture.mips {
            let whole = Part { texture, mip, origin: [0; 3], extent: texture.mip_size(mip), aspect: Aspect::All };
            let footprint = whole.footprint(false)?;
            pieces.extend(whole.pieces(&footprint, footprint.fast_pitch(), PIECE_BYTES).map(|(part, ..)| {
                Self::Texels(Texels { texture: texture.clone(), mip, origin: part.origin, extent: part.extent })
            }));
        }
        Ok(pieces)
    }

    /// The staging memory that it takes, gaps between rows included.
    pub fn staged_bytes(&self) -> Result<u64> {
        Ok(match self {
            Self::Bytes(_, range) => range.end - range.start,
            Self::Texels(texels) => texels.part().footprint(false)?.staged_bytes(),
            Self::Drawn(band) => band.staged_bytes(),
        })
    }

    /// Starts to read it. The bytes arrive once the device's queue has been flushed.
    pub fn read(&self, device: &Device) -> Result<Readback> {
        let gpu = device.gpu();
        let pending = match self {
            Self::Bytes(buffer, range) => gpu.read_buffer(buffer, range.clone())?,
            Self::Texels(texels) => gpu.read_texture(&texels.part(), &texels.part().footprint(false)?)?,
            Self::Drawn(band) => return band.read(device),
        };
        Ok(Readback::new(device.0.clone(), &gpu, pending))
    }

    /// Writes what [`Self::read`] gave, into a resource that holds zeroes there.
    pub fn write(&self, device: &Device, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Bytes(buffer, range) => device.gpu().write_buffer(buffer, range.start, bytes),
            Self::Texels(texels) => {
                let footprint = texels.part().footprint(true)?;
                let tight = Pitches { row: footprint.row_bytes, rows: footprint.rows };
                device.gpu().write_texture(&texels.part(), &footprint, bytes, tight)
            }
            Self::Drawn(band) => band.write(device, bytes),
        }
    }

    /// As [`Self::read`], for a piece that can be used straight from staging memory.
    pub fn lend(&self, gpu: &Gpu) -> Result<Option<Loan>> {
        match self {
            Self::Bytes(buffer, range) => gpu.lend_buffer(buffer, range.clone()).map(Some),
            Self::Texels(texels) => gpu.lend_texture(&texels.part()),
            Self::Drawn(_) => Ok(None),
        }
    }

    /// Writes what [`Self::lend`] gave, and says how many of those bytes are not gaps.
    pub fn write_lent(&self, device: &Device, bytes: &[u8]) -> Result<u64> {
        let Self::Texels(texels) = self else { return self.write(device, bytes).map(|()| bytes.len() as u64) };
        let footprint = texels.part().footprint(true)?;
        device.gpu().write_texture(&texels.part(), &footprint, bytes, footprint.staged_pitches())?;
        Ok(footprint.bytes())
    }

    /// Its bytes in its resource's shadow, where they lie without gaps.
    pub fn in_shadow<'a>(&self, shadow: &'a [u8]) -> Result<&'a [u8]> {
        Ok(match self {
            Self::Bytes(_, range) => &shadow[range.start as usize..range.end as usize],
            Self::Texels(texels) => {
                &shadow[texels.part().in_shadow().0..][..texels.part().footprint(true)?.bytes() as usize]
            }
            Self::Drawn(_) => &[],
        })
    }
}
