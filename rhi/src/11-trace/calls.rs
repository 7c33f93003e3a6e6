//! The records that only a capture holds.

use super::replay::CaptureInfo;
use crate::{
    Result,
    device::{Band, BandPlace, Device},
    object::{AccelerationStructure, Buffer, Built, Texture},
    wire::{Arg, Bytes},
};
use rhi_abi::GeometryDesc;
use std::sync::Arc;

/// What is left to do after one of them.
pub(crate) enum Outcome {
    Nothing,
    Drop(u32),
    List(String, Vec<u8>),
    End,
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

calls! {
    enum FileCall<'a>: |device: &Device| -> Outcome;

    1 header(info: Arg<'a, CaptureInfo>);
    2 end_capture() => Outcome::End;
    3 drop(number: u32) => Outcome::Drop(number);
    4 zero_buffer(buffer: &'a Buffer) => device.zero(&*buffer.0);
    5 zero_texture(texture: &'a Texture) => device.zero(&**texture.object());
    6 write_band(texture: &'a Texture, place: BandPlace, data: Bytes<'a>)
        => Band::new(texture.object(), place)?.write(device, data.0)?;
    7 list(label: &'a str, calls: Bytes<'a>) => Outcome::List(label.into(), calls.0.into());
    8 set_built(structure: &'a AccelerationStructure, built: Option<(Vec<GeometryDesc>, Vec<&'a AccelerationStructure>)>)
        => set_built(structure, built)?;
}

/// Says what a structure's source holds.
fn set_built(
    AccelerationStructure(structure): &AccelerationStructure,
    built: Option<(Vec<GeometryDesc>, Vec<&AccelerationStructure>)>,
) -> Result<()> {
    let built = built.map(|(geometries, parts)| Built {
        geometries,
        parts: parts.into_iter().cloned().collect(),
        ..Built::default()
    });
    built.iter().try_for_each(|built| structure.check_build(built))?;
    structure.set_built(built.map(Arc::new));
    Ok(())
}
