//! Making new and discarded resources read as zero, unless they are overwritten first.

use super::Queue;
use crate::{
    Result,
    backend::downcast,
    object::{BufferObject, Footprint, Part, Pitches, TextureObject, View, ViewDesc, ViewObject},
    record::{BufferRows, FirstUse, Recording},
};
use rhi_abi::{Aspect, BufferUsage, Memory, Subresources, TextureKind, TextureUsage};
use smallvec::SmallVec;
use std::{ops::Range, sync::Arc};

/// Enough for the longest row.
const ZEROES_BYTES: u64 = 1 << 20;

/// Whether a part of a target held nothing before the submission under way changed that.
pub(super) struct BlankBefore {
    texture: Arc<TextureObject>,
    index: usize,
    was_blank: bool,
}

impl Queue<'_> {
    /// Zeroes every new resource, since a list could read it.
    pub(super) fn zero_fresh(&mut self) -> Result<()> {
        let gpu = self.gpu;
        while let Some(slot) = gpu.driver.pop_fresh() {
            let Some(object) = gpu.pool.store.registry.get(slot) else { continue };
            let zeroed = match (downcast::<TextureObject>(&object), downcast::<BufferObject>(&object)) {
                (Some(texture), _) => self.zero_texture(&texture, texture.whole()),
                (_, Some(buffer)) => self.zero_buffer_around(&buffer, 0..0),
                _ => Ok(()),
            };
            zeroed.inspect_err(|_| gpu.driver.push_fresh(slot))?;
        }
        Ok(())
    }

    /// Zeroes the discarded targets that a list does not overwrite.
    pub(super) fn zero_discarded(&mut self, list: &Recording) -> Result<()> {
        for (texture, cells) in list.discardable() {
            self.gpu.driver.with_blank(&texture.slot, |blank| {
                for (index, (&was_blank, cell)) in blank.parts.iter().zip(cells).enumerate() {
                    if cell.first_use != FirstUse::None && (was_blank || cell.discarded) {
                        self.state.blanks_before.push(BlankBefore { texture: texture.clone(), index, was_blank });
                    }
                }
            });
            self.zero_parts(&texture, |index| cells[index].first_use == FirstUse::Keeps)?;
        }
        Ok(())
    }

    /// Undoes [`Self::zero_discarded`] and [`Self::note_discards`], for lists that will not run after all.
    pub(super) fn restore_blanks(&mut self) {
        for BlankBefore { texture, index, was_blank } in self.state.blanks_before.drain(..).rev() {
            self.gpu.driver.with_blank(&texture.slot, |blank| blank.parts[index] = was_blank);
        }
    }

    /// Whether [`Self::restore_blanks`] would change this texture.
    pub(super) fn may_restore(&self, texture: &Arc<TextureObject>) -> bool {
        self.state.blanks_before.iter().any(|before| Arc::ptr_eq(&before.texture, texture))
    }

    /// Ends a submission, which can no longer be taken back.
    pub(super) fn forget_blanks(&mut self) {
        self.state.blanks_before.clear();
    }

    /// Notes what a list, which is about to run, leaves with and without contents.
    pub(super) fn note_discards(&mut self, list: &Recording) {
        for (texture, cells) in list.discardable() {
            self.gpu.driver.with_blank(&texture.slot, |blank| {
                let touched = blank.parts.iter_mut().zip(cells).filter(|(_, cell)| cell.first_use != FirstUse::None);
                touched.for_each(|(blank, cell)| *blank = cell.discarded);
            });
        }
    }

    /// If a realized buffer is new, zeroes all of it but the words that are about to be written.
    pub(super) fn zero_buffer_around(&mut self, buffer: &Arc<BufferObject>, written: Range<u64>) -> Result<()> {
        if buffer.starts_zeroed() && self.gpu.driver.with_blank(&buffer.slot, |blank| blank.parts.pop().is_some()) {
            self.uploads().clear_buffer(buffer, 0..written.start)?;
            self.uploads().clear_buffer(buffer, written.end..buffer.native_size())?;
        }
        Ok(())
    }

    /// Gives a new texture its first barrier.
    pub(super) fn define(&mut self, texture: &Arc<TextureObject>) -> Result<()> {
        self.gpu.driver.realize(&**texture)?;
        if self.gpu.driver.with_blank(&texture.slot, |blank| std::mem::take(&mut blank.undefined)) {
            self.uploads().start_undefined(texture);
        }
        Ok(())
    }

    /// Zeroes what holds nothing in a range.
    pub(super) fn zero_texture(&mut self, texture: &Arc<TextureObject>, range: Subresources) -> Result<()> {
        self.zero_parts(texture, |index| contains(texture, range, index))
    }

    pub(super) fn mark_written(&mut self, texture: &TextureObject, range: Subresources) {
        self.gpu.driver.with_blank(&texture.slot, |blank| {
            (0..).zip(&mut blank.parts).for_each(|(index, blank)| *blank &= !contains(texture, range, index));
        });
    }

    fn zero_parts(&mut self, texture: &Arc<TextureObject>, wanted: impl Fn(usize) -> bool) -> Result<()> {
        self.define(texture)?;
        let driver = &self.gpu.driver;
        let parts: SmallVec<[_; 16]> = driver.with_blank(&texture.slot, |blank| {
            (0..blank.parts.len()).filter(|&index| blank.parts[index] && wanted(index)).collect()
        });
        for index in parts {
            let (mip, layer) = place(texture, index);
            if texture.native_usage().contains(TextureUsage::RENDER_TARGET) {
                self.zero_by_drawing(texture, mip, layer)?;
            } else {
                self.zero_by_copying(texture, mip, layer)?;
            }
            driver.with_blank(&texture.slot, |blank| blank.parts[index] = false);
        }
        Ok(())
    }

    fn zero_by_drawing(&mut self, texture: &Arc<TextureObject>, mip: u32, layer: u32) -> Result<()> {
        let (desc, slices) = match texture.kind {
            TextureKind::D3 => (ViewDesc::new(), texture.mip_size(mip)[2]),
            _ => (ViewDesc::new().layer(layer), 1),
        };
        let view =
            View(ViewObject::new(&self.gpu.pool.store.registry, texture, &desc.mip(mip), TextureUsage::RENDER_TARGET)?);
        // The view is built as the uploads are encoded, outside the lock.
        (0..slices).try_for_each(|slice| self.uploads().zero_target(&view, slice))
    }

    fn zero_by_copying(&mut self, texture: &Arc<TextureObject>, mip: u32, layer: u32) -> Result<()> {
        let [width, height, depth] = texture.mip_size(mip);
        let extent = [width, height, if texture.kind == TextureKind::D3 { depth } else { 1 }];
        let part = Part { texture, mip, origin: [0, 0, layer], extent, aspect: Aspect::All };
        if let Some(codec) = texture.codec_on(&self.gpu.driver.adapter) {
            return self.zero_decoded(codec, &part);
        }
        let (zeroes, footprint) = (self.zeroes()?, part.footprint(true)?);
        for (piece, ..) in part.pieces(&footprint, footprint.fast_pitch(), ZEROES_BYTES) {
            let Footprint { rows, .. } = piece.footprint(true)?;
            let rows =
                BufferRows { buffer: &zeroes, offset: 0, pitches: Pitches { row: footprint.fast_pitch(), rows } };
            self.uploads().copy_buffer_to_texture(rows, &piece)?;
        }
        Ok(())
    }

    fn zeroes(&mut self) -> Result<Arc<BufferObject>> {
        if let Some(zeroes) = &self.state.zeroes {
            return Ok(zeroes.clone());
        }
        let zeroes = BufferObject::scratch(
            &self.gpu.pool.store.registry,
            "zeroes",
            ZEROES_BYTES,
            BufferUsage::empty(),
            Memory::Device,
        );
        self.gpu.driver.realize(&*zeroes)?;
        self.uploads().clear_buffer(&zeroes, 0..ZEROES_BYTES)?;
        Ok(self.state.zeroes.insert(zeroes).clone())
    }
}

/// The mip and layer of a place in [`Blank::parts`](crate::backend::Blank).
fn place(texture: &TextureObject, index: usize) -> (u32, u32) {
    (index as u32 / texture.layers(), index as u32 % texture.layers())
}

fn contains(texture: &TextureObject, range: Subresources, index: usize) -> bool {
    let (mip, layer) = place(texture, index);
    mip.wrapping_sub(range.first_mip) < range.mips && layer.wrapping_sub(range.first_layer) < range.layers
}
