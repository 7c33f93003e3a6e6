//! The records that only a capture holds.

use super::replay::CaptureInfo;
use crate::{
    device::{Band, BandPlace, Device},
    object::{Buffer, Texture},
    wire::{Arg, Bytes},
};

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
}
