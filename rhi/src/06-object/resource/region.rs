//! Boxes of texels, and how their rows lie in memory.

use super::{Texture, TextureObject, view::check_aspect};
use crate::{Result, backend::Registry};
use rhi_abi::{Aspect, Format, Subresources, TextureKind};
use std::{ops::Range, sync::Arc};

/// A box in one mip of a texture. A `&Texture` converts into all of its mip 0; [`Texture::mip`] gives any other.
///
/// Sizes are in texels. In a compressed texture a box starts on a block, and ends on a block or at the mip's edge.
#[derive(Clone, Copy, Debug)]
pub struct TextureRegion<'a> {
    texture: &'a Texture,
    mip: u32,
    origin: [u32; 3],
    extent: [u32; 3],
    aspect: Aspect,
}

wire!(TextureRegion<'a> { texture, mip, origin, extent, aspect });

impl<'a> From<&'a Texture> for TextureRegion<'a> {
    fn from(texture: &'a Texture) -> Self {
        texture.mip(0)
    }
}

impl<'a> TextureRegion<'a> {
    pub(super) fn new(texture: &'a Texture, mip: u32) -> Self {
        Self { texture, mip, origin: [0; 3], extent: texture.mip_size(mip), aspect: Aspect::All }
    }

    /// Narrows it to a rectangle, counted from the top left.
    #[must_use]
    pub fn rect(self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        Self { origin: [x, y, self.origin[2]], extent: [width, height, self.extent[2]], ..self }
    }

    /// Narrows it to some layers, faces, or slices of a 3D texture.
    #[must_use]
    pub fn layers(mut self, layers: Range<u32>) -> Self {
        // A range that runs backwards wraps to a count that is refused.
        (self.origin[2], self.extent[2]) = (layers.start, layers.end.wrapping_sub(layers.start));
        self
    }

    /// Narrows it to one layer, face, or slice of a 3D texture.
    #[must_use]
    pub fn layer(self, layer: u32) -> Self {
        self.layers(layer..layer.wrapping_add(1))
    }

    setters! {
        /// Chooses the depth or the stencil of a texture that has both.
        aspect: Aspect,
    }

    pub(crate) fn resolve(&self, registry: &Arc<Registry>) -> Result<Part<'a>> {
        let Self { mip, origin, extent, .. } = *self;
        let texture = self.texture.object();
        let TextureObject { slot, format, mips, .. } = &**texture;
        slot.check_owner(registry)?;
        ensure!(mip < *mips, Range, "{slot} has no mip {mip}, only {mips}");
        let size = texture.mip_size(mip);
        let inside = (0..3).all(|axis| origin[axis].checked_add(extent[axis]).is_some_and(|end| end <= size[axis]));
        ensure!(inside, Range, "{extent:?} texels at {origin:?} are not inside mip {mip} of {slot}, which is {size:?}");
        let block = format.block_size();
        let on_blocks = (0..2).all(|axis| {
            let ends_well = extent[axis].is_multiple_of(block[axis]) || origin[axis] + extent[axis] == size[axis];
            origin[axis].is_multiple_of(block[axis]) && ends_well
        });
        ensure!(on_blocks, Alignment, "{extent:?} texels at {origin:?} of {slot} split its blocks of {block:?}");
        let part = Part { texture, mip, origin, extent, aspect: check_aspect(*format, self.aspect)? };
        let whole = texture.samples == 1 || part.is_empty() || part.covers_subresources();
        ensure!(whole, Range, "{slot} is multisampled, so it is copied in whole images");
        Ok(part)
    }
}

/// A region that has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub texture: &'a Arc<TextureObject>,
    pub mip: u32,
    pub origin: [u32; 3],
    pub extent: [u32; 3],
    pub aspect: Aspect,
}

impl Part<'_> {
    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    pub fn subresources(&self) -> Subresources {
        let (first_layer, layers) =
            if self.texture.kind == TextureKind::D3 { (0, 1) } else { (self.origin[2], self.extent[2]) };
        Subresources { first_mip: self.mip, mips: 1, first_layer, layers }
    }

    fn covers_subresources(&self) -> bool {
        let axes = if self.texture.kind == TextureKind::D3 { 3 } else { 2 };
        self.extent[..axes] == self.texture.mip_size(self.mip)[..axes]
    }

    /// Whether it is a rectangle of depth or stencil, which only drawing reaches.
    pub fn is_drawn(&self) -> bool {
        self.texture.is_opaque() && !self.is_empty() && !self.covers_subresources()
    }

    /// Whether writing it leaves nothing of what its subresources held.
    pub fn overwrites(&self) -> bool {
        self.aspect == Aspect::All && self.covers_subresources()
    }

    /// Its size as bytes, if it can be read as bytes or, with `write`, written as bytes.
    pub fn footprint(&self, write: bool) -> Result<Footprint> {
        let TextureObject { slot, format, samples, .. } = &**self.texture;
        ensure!(*samples == 1, Usage, "{slot} is multisampled; resolve it, and copy the result");
        let block_bytes = format.copy_bytes(self.aspect).ok_or_else(|| match self.aspect {
            Aspect::All if format.has_stencil() => invalid!(Format, "{slot} has depth and stencil; choose an aspect"),
            _ => invalid!(Format, "the depth of {slot} has no layout as bytes; use Depth32Float or Depth16Unorm"),
        })?;
        let writes_depth = write && format.has_depth() && self.aspect != Aspect::Stencil;
        ensure!(
            !writes_depth || *format == Format::Depth16Unorm,
            Format,
            "the depth of {slot} can only be drawn, not written"
        );
        let ([width, height, images], [block_width, block_height]) = (self.extent, format.block_size());
        Ok(Footprint {
            block_bytes,
            row_bytes: width.div_ceil(block_width) * block_bytes,
            rows: height.div_ceil(block_height),
            images,
        })
    }

    /// Splits it into parts of whole rows that each take at most `budget` bytes at `pitch`, where the format allows.
    /// Each comes with its first image and its first row of blocks.
    pub fn pieces(self, footprint: &Footprint, pitch: u32, budget: u64) -> impl Iterator<Item = (Self, u32, u32)> {
        let Footprint { rows, images, .. } = *footprint;
        let rows_that_fit = (budget / u64::from(pitch)).clamp(1, u32::MAX.into()) as u32;
        let row_step = if self.texture.is_opaque() { rows } else { rows_that_fit.min(rows) };
        let image_step = (rows_that_fit / rows).max(1);
        let block_height = self.texture.format.block_size()[1];
        (0..images).step_by(image_step as usize).flat_map(move |image| {
            (0..rows).step_by(row_step as usize).map(move |row| {
                let ([x, y, z], [width, height, _], top) = (self.origin, self.extent, row * block_height);
                let extent = [width, (row_step * block_height).min(height - top), image_step.min(images - image)];
                (Self { origin: [x, y + top, z + image], extent, ..self }, image, row)
            })
        })
    }
}

/// The size of a part in rows of blocks.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    pub block_bytes: u32,
    pub row_bytes: u32,
    pub rows: u32,
    pub images: u32,
}

impl Footprint {
    pub fn bytes(&self) -> u64 {
        u64::from(self.row_bytes) * u64::from(self.rows) * u64::from(self.images)
    }

    /// The pitch that every API copies without a detour.
    pub fn fast_pitch(&self) -> u32 {
        self.row_bytes.next_multiple_of(256)
    }

    /// How its rows lie in staging memory.
    pub fn staged_pitches(&self) -> Pitches {
        Pitches { row: self.fast_pitch(), rows: self.rows }
    }

    /// The staging memory that it takes, gaps between rows included.
    pub fn staged_bytes(&self) -> u64 {
        self.staged_pitches().offset(self.images, 0)
    }
}

/// How rows of texels, or of blocks, lie in memory or in a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rows {
    /// Bytes from one row to the next, if there are gaps. In a buffer, a multiple of the block's bytes.
    pub pitch: Option<u32>,
    /// Rows from one layer or slice to the next, if there are gaps.
    pub per_image: Option<u32>,
}

wire!(Rows { pitch, per_image });

impl Rows {
    /// No gaps.
    pub const TIGHT: Self = Self { pitch: None, per_image: None };

    setters! {
        /// Sets the bytes from one row to the next.
        pitch: u32,
        /// Sets the rows from one layer or slice to the next.
        per_image: u32,
    }

    pub(crate) fn resolve(self, footprint: &Footprint, available: u64, part: &Part) -> Result<Pitches> {
        let (Footprint { row_bytes, rows, images, .. }, slot) = (*footprint, &part.texture.slot);
        let pitches = Pitches { row: self.pitch.unwrap_or(row_bytes), rows: self.per_image.unwrap_or(rows) };
        ensure!(
            pitches.row >= row_bytes,
            Range,
            "a pitch of {} is less than a row of {slot}, {row_bytes} bytes",
            pitches.row
        );
        ensure!(pitches.rows >= rows, Range, "{} rows an image are fewer than the {rows} of {slot}", pitches.rows);
        let needed =
            if part.is_empty() { 0 } else { pitches.offset(images - 1, rows - 1).saturating_add(row_bytes.into()) };
        ensure!(
            needed <= available,
            Range,
            "{:?} texels of {slot} take {needed} bytes, but there are {available}",
            part.extent
        );
        Ok(pitches)
    }
}

/// [`Rows`] that have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Pitches {
    pub row: u32,
    pub rows: u32,
}

impl Pitches {
    pub fn offset(&self, image: u32, row: u32) -> u64 {
        (u64::from(image) * u64::from(self.rows) + u64::from(row)).saturating_mul(self.row.into())
    }
}
