//! The extension of a device that knows its displays: their colours, and when they show frames.

use crate::{DestroyFn, ErrorSink, Format, Handle, InterfaceId, QueryFn, Status};

/// Its table is a [`PresentingTable`]. Without it, a backend is given only [`ColorMode::Srgb`] frames.
pub const PRESENTING: InterfaceId = InterfaceId::new("rhi.presenting/1");

abi_enum! {
    /// What the texels of a frame mean.
    ColorMode {
        /// sRGB with 8 bits a channel.
        Srgb = 0,
        /// sRGB with 10 bits a channel, in `Rgb10a2Unorm`. Shaders write encoded values.
        Srgb10 = 1,
        /// Linear light with sRGB's primaries, in `Rgba16Float`. 1 is 80 nits, and a colour outside sRGB has a negative
        /// channel.
        ScRgb = 2,
        /// BT.2020's primaries and the PQ curve of BT.2100, in `Rgb10a2Unorm`. Shaders write encoded values.
        Hdr10 = 3,
    }
}

impl ColorMode {
    /// The format that stores its values as shaders write them.
    pub const fn format(self) -> Format {
        match self {
            Self::Srgb10 | Self::Hdr10 => Format::Rgb10a2Unorm,
            Self::ScRgb => Format::Rgba16Float,
            _ => Format::Rgba8Unorm,
        }
    }
}

abi_struct! {
    /// The display that a window is on now. A number that is not known is zero.
    DisplayInfo {
        /// Has the bit `1 << mode` for each [`ColorMode`] that `present` takes. `Srgb` is always taken.
        color_modes: u32,
        /// The luminance of black.
        min_nits: f32,
        /// The highest luminance of a small area.
        max_nits: f32,
        /// The highest luminance of the whole screen.
        max_full_frame_nits: f32,
        /// The luminance that the system gives to white in sRGB windows.
        sdr_white_nits: f32,
        /// The time from one refresh to the next.
        refresh_ns: u64,
    }
}

impl DisplayInfo {
    /// A display that takes these modes, and of which nothing else is known.
    pub fn taking(modes: impl IntoIterator<Item = ColorMode>) -> Self {
        Self { color_modes: modes.into_iter().fold(0, |bits, mode| bits | 1 << mode.raw()), ..Self::default() }
    }

    /// Whether `present` takes frames in this mode.
    pub fn takes(&self, mode: ColorMode) -> bool {
        mode == ColorMode::Srgb || self.color_modes >> mode.raw() & 1 != 0
    }
}

abi_struct! {
    /// The latest frame whose time of showing is known.
    ShownFrame {
        /// Its [`PresentDesc::frame`](crate::PresentDesc::frame), or zero if there is none.
        frame: u64,
        /// How long ago it reached the display.
        age_ns: u64,
    }
}

abi_struct! {
    /// Its functions take the device and a surface. For one surface, they overlap neither each other nor `present`.
    PresentingTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Fills in as much of `out` as its size allows. The answer may change at any time, and `present` then gives
        /// `Unsupported` for a mode that has gone.
        describe_display:
            Option<unsafe extern "C" fn(device: Handle, surface: Handle, out: *mut DisplayInfo, error: &ErrorSink) -> Status>,
        /// Waits at most `timeout_ns` until fewer presents are yet to be shown than the last one's `frames_in_flight`, and
        /// says whether that is so. The host calls it any number of times between presents, and may present regardless.
        await_room: Option<
            unsafe extern "C" fn(device: Handle, surface: Handle, timeout_ns: u64, has_room: *mut bool, error: &ErrorSink) -> Status,
        >,
        /// Fills in as much of `out` as its size allows, without waiting.
        last_shown:
            Option<unsafe extern "C" fn(device: Handle, surface: Handle, out: *mut ShownFrame, error: &ErrorSink) -> Status>,
    }
}
