//! Looking at a replay's buffers and textures, and putting their contents back.

use super::Replay;
use crate::{
    Aspect, Format, Result,
    backend::Object,
    device::{Band, Piece},
    object::{Buffer, Texture},
    wire::Item,
};
use std::{fmt, sync::Arc};

/// A buffer or texture of a replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// The object.
    pub object: ResourceObject,
    pub(super) holds_queries: bool,
}

/// The handle of a [`Resource`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceObject {
    /// A buffer.
    Buffer(Buffer),
    /// A texture.
    Texture(Texture),
}

impl Resource {
    pub(super) fn of(item: &Item) -> Option<Self> {
        let buffer = item.get().cloned().map(ResourceObject::Buffer);
        let object = buffer.or_else(|| item.get().cloned().map(ResourceObject::Texture))?;
        Some(Self { object, holds_queries: false })
    }

    pub(super) fn erased(&self) -> Arc<dyn Object> {
        match &self.object {
            ResourceObject::Buffer(buffer) => buffer.0.clone(),
            ResourceObject::Texture(texture) => texture.object().clone(),
        }
    }

    /// The number by which steps name it. It is the same in every replay of a capture.
    pub fn number(&self) -> u32 {
        self.erased().slot().number()
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> u64 {
        match &self.object {
            ResourceObject::Buffer(buffer) => buffer.size(),
            ResourceObject::Texture(texture) => texture.object().bytes(),
        }
    }
}

/// Its number and label.
impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.erased().show(f)
    }
}

/// One aspect of one layer, face or slice of one mip.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// Which mip.
    pub mip: u32,
    /// Which layer, face or slice.
    pub layer: u32,
    /// `All` for colour.
    pub aspect: Aspect,
    /// The texture's, except that depth is `R32Float` and stencil is `R8Uint`.
    pub format: Format,
    /// In texels.
    pub size: [u32; 2],
    /// For each sample, tightly packed rows with the top row first.
    pub samples: Vec<Vec<u8>>,
}

/// Contents that [`Replay::restore`] puts back.
pub struct Saved(Vec<SavedResource>);

struct SavedResource {
    object: Arc<dyn Object>,
    pieces: Vec<(Piece, Vec<u8>)>,
}

impl Replay {
    /// Reads all of a texture, be it depth, stencil or multisampled.
    pub fn images(&self, texture: &Texture) -> Result<Vec<Image>> {
        let mut images: Vec<Image> = Vec::new();
        if !texture.object().is_opaque() {
            for mip in 0..texture.mips() {
                let ([width, height, layers], format) = (texture.mip_size(mip), texture.format());
                let bytes = self.device.read_texture(texture.mip(mip))?.wait()?;
                images.extend((0..).zip(bytes.chunks(bytes.len() / layers as usize)).map(|(layer, bytes)| Image {
                    mip,
                    layer,
                    aspect: Aspect::All,
                    format,
                    size: [width, height],
                    samples: vec![bytes.into()],
                }));
            }
            return Ok(images);
        }
        texture.object().slot.check_owner(self.device.registry())?;
        for band in Band::all_of(texture.object()) {
            let (place, mut bytes) = (&band.place, band.read(&self.device)?.wait()?);
            if (place.sample, place.rows.start) == (0, 0) {
                let ([width, height, _], samples) = (texture.mip_size(place.mip), texture.samples() as usize);
                let (format, size, samples) = (band.plain_format(), [width, height], vec![Vec::new(); samples]);
                images.push(Image { mip: place.mip, layer: place.layer, aspect: place.aspect, format, size, samples });
            }
            if let Some(image) = images.last_mut() {
                image.samples[place.sample as usize].append(&mut bytes);
            }
        }
        Ok(images)
    }

    /// Keeps what these resources hold, so that a list can be run more than once from the same state.
    pub fn save(&self, resources: &[Resource]) -> Result<Saved> {
        let mut saved = Vec::new();
        for object in resources.iter().map(Resource::erased) {
            object.slot().check_owner(self.device.registry())?;
            let mut pieces = Vec::new();
            for piece in Piece::all_of(&object)? {
                let read = piece.read(&self.device)?;
                self.device.wait_idle()?;
                pieces.push((piece, read.wait()?));
            }
            saved.push(SavedResource { object, pieces });
        }
        Ok(Saved(saved))
    }

    /// Puts back what [`Replay::save`] kept.
    pub fn restore(&self, saved: &Saved) -> Result<()> {
        for SavedResource { object, pieces } in &saved.0 {
            object.slot().check_owner(self.device.registry())?;
            self.device.zero(&**object);
            pieces.iter().try_for_each(|(piece, bytes)| piece.write(&self.device, bytes))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the contents of {} resources", self.0.len())
    }
}
