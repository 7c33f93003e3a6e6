//! A list's copies to and from decoded textures, which the host does in the backend's place.

use crate::{
    Result,
    backend::Adapter,
    object::{BufferObject, Footprint, Part, Pitches, TextureObject},
    queue::Gpu,
    record::Recording,
};
use rhi_abi::{
    Aspect,
    command::{BufferRegion, Command, TextureRegion},
};
use std::sync::Arc;

pub(in crate::queue) struct HostCopy {
    source: Side,
    destination: Side,
    extent: [u32; 3],
}

enum Side {
    Buffer { buffer: Arc<BufferObject>, offset: u64, pitches: Pitches },
    Texture { texture: Arc<TextureObject>, mip: u32, origin: [u32; 3] },
}

impl HostCopy {
    /// A command of `list`, if it is a copy with a decoded texture on either side.
    pub fn of(command: Command, list: &Recording, adapter: &Adapter) -> Option<Self> {
        let buffer = |region: &BufferRegion| {
            let pitches = Pitches { row: region.row_pitch, rows: region.rows_per_image };
            Some(Side::Buffer { buffer: list.shared(region.buffer)?, offset: region.offset, pitches })
        };
        let texture = |region: &TextureRegion| {
            Some(Side::Texture { texture: list.shared(region.texture)?, mip: region.mip, origin: region.origin })
        };
        let (source, destination, extent) = match command {
            Command::CopyBufferToTexture(copy) => (buffer(&copy.source)?, texture(&copy.destination)?, copy.extent),
            Command::CopyTextureToBuffer(copy) => (texture(&copy.source)?, buffer(&copy.destination)?, copy.extent),
            Command::CopyTexture(copy) => (texture(&copy.source)?, texture(&copy.destination)?, copy.extent),
            _ => return None,
        };
        let is_decoded = |side: &Side| side.part(extent).and_then(|part| part.texture.codec_on(adapter)).is_some();
        (is_decoded(&source) || is_decoded(&destination)).then_some(Self { source, destination, extent })
    }

    /// It waits for the GPU, unless the source is itself decoded.
    pub fn run(&self, gpu: &Gpu) -> Result<()> {
        let (from, to) = (self.source.part(self.extent), self.destination.part(self.extent));
        let Some(footprint) = from.or(to).map(|part| part.footprint(true)).transpose()? else { return Ok(()) };
        let Footprint { row_bytes, rows, images, .. } = footprint;

        let (read, layout) = match &self.source {
            Side::Buffer { buffer, offset, pitches } => {
                let end = offset + pitches.offset(images - 1, rows - 1) + u64::from(row_bytes);
                (gpu.read_buffer(buffer, *offset..end)?, *pitches)
            }
            Side::Texture { texture, mip, origin } => (
                gpu.read_texture(&part(texture, *mip, *origin, self.extent), &footprint)?,
                Pitches { row: row_bytes, rows },
            ),
        };
        let bytes = gpu.complete(read).map_err(|error| error.during("a copy into a decoded texture"))?;

        match &self.destination {
            Side::Buffer { buffer, offset, pitches } => {
                let starts =
                    (0..images).flat_map(|image| (0..rows).map(move |row| offset + pitches.offset(image, row)));
                let mut rows = starts.zip(bytes.chunks(row_bytes as usize));
                rows.try_for_each(|(start, row)| gpu.write_buffer(buffer, start, row))
            }
            Side::Texture { texture, mip, origin } => {
                gpu.write_texture(&part(texture, *mip, *origin, self.extent), &footprint, &bytes, layout)
            }
        }
    }
}

impl Side {
    fn part(&self, extent: [u32; 3]) -> Option<Part<'_>> {
        match self {
            Self::Texture { texture, mip, origin } => Some(part(texture, *mip, *origin, extent)),
            Self::Buffer { .. } => None,
        }
    }
}

fn part(texture: &Arc<TextureObject>, mip: u32, origin: [u32; 3], extent: [u32; 3]) -> Part<'_> {
    Part { texture, mip, origin, extent, aspect: Aspect::All }
}
