//! Drawing to windows.

mod convert;
mod display;
mod frame;
mod pace;

pub use display::{DisplayInfo, Shown};
pub use frame::Frame;

use super::{Device, DeviceCall};
use crate::{
    Result,
    object::{SurfaceObject, Texture, TextureDesc, Window},
};
use convert::Converter;
use pace::Pace;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use rhi_abi::{ColorMode, Format, TextureUsage, Vsync};
use std::{fmt, sync::Arc};

/// A window that a device draws to. It owns the window, so that the window outlives it.
pub struct Surface {
    /// None while it has let go of its window.
    object: Option<Arc<SurfaceObject>>,
    is_srgb: bool,
    is_storage: bool,
    vsync: Vsync,
    /// Present unless frames are `ColorMode::Srgb`.
    converter: Option<Converter>,
    white_nits: Option<f32>,
    texture: Option<Texture>,
    pace: Pace,
    device: Device,
}

impl Device {
    pub(crate) fn adopt_window(&self, window: Box<dyn Window>) -> Result<Arc<SurfaceObject>> {
        self.with_maker(|maker| maker.adopt_window(window, &mut self.0.surfaces.lock()))
    }
}

impl Surface {
    pub(crate) fn new(device: &Device, object: Arc<SurfaceObject>) -> Self {
        Self {
            object: Some(object),
            is_srgb: true,
            is_storage: false,
            vsync: Vsync::On,
            converter: None,
            white_nits: None,
            texture: None,
            pace: Pace::new(),
            device: device.clone(),
        }
    }

    /// The format of its frames on every backend: `Rgba8UnormSrgb` at first, `Rgba8Unorm` after `set_srgb(false)`, or that
    /// of another [`ColorMode`].
    pub fn format(&self) -> Format {
        let format = self.color_mode().format();
        if self.is_srgb { format.srgb() } else { format }
    }

    /// Chooses whether what shaders write to an 8-bit frame is encoded as sRGB, as it is at first, or is shown as written.
    pub fn set_srgb(&mut self, srgb: bool) {
        self.is_srgb = srgb;
    }

    /// What the texels of its frames mean.
    pub fn color_mode(&self) -> ColorMode {
        self.converter.as_ref().map_or(ColorMode::Srgb, |converter| converter.mode)
    }

    /// Sets what the texels of its frames mean, and so their format; `Srgb` at first. Every mode works on every backend,
    /// since frames are converted where [the display](Self::display) does not take it.
    pub fn set_color_mode(&mut self, mode: ColorMode) {
        if mode != self.color_mode() {
            self.converter = (mode != ColorMode::Srgb).then(|| Converter::new(mode, self.white_nits));
        }
    }

    /// Sets the luminance that becomes white where an HDR frame is shown as sRGB. At first it is 80 nits for `ScRgb`,
    /// and 203 for `Hdr10`.
    pub fn set_white_nits(&mut self, nits: f32) -> Result<()> {
        ensure!((1.0..=10_000.0).contains(&nits), Range, "white is from 1 to 10000 nits, not {nits}");
        self.white_nits = Some(nits);
        self.converter.iter_mut().for_each(|converter| converter.white_nits = Some(nits));
        Ok(())
    }

    /// Lets shaders write its frames as storage textures. Their format must allow that, which an sRGB one does not, so
    /// call `set_srgb(false)` too. Some GPUs draw more slowly into such a frame.
    pub fn set_storage(&mut self, storage: bool) {
        self.is_storage = storage;
    }

    /// When frames are shown.
    pub fn vsync(&self) -> Vsync {
        self.vsync
    }

    /// Sets when frames are shown; `On` at first.
    pub fn set_vsync(&mut self, vsync: Vsync) {
        self.vsync = vsync;
    }

    /// Sets how many frames may be under way at once, from the one being recorded to those that await the display: from
    /// 1 to 4, and 2 at first. With vsync, a frame is shown at most that many refreshes after it was acquired.
    pub fn set_frames_in_flight(&mut self, frames: u32) {
        self.pace.frames_in_flight = frames.clamp(1, 4);
    }

    /// Whether it has [let go of its window](Surface::release_window), or the device has moved to a backend that cannot
    /// draw there, which does not happen with this project's backends. Nothing is shown until
    /// [`Surface::replace_window`].
    pub fn needs_new_window(&self) -> bool {
        !self.object.as_ref().is_some_and(|object| object.is_usable())
    }

    /// Lets go of the window, as an Android app must before it returns from being suspended. The device, its resources and
    /// this surface's settings are kept. There are no frames until [`Surface::replace_window`].
    pub fn release_window(&mut self) {
        self.pace.finish();
        self.object = None;
    }

    fn object(&self) -> Result<&SurfaceObject> {
        self.object.as_deref().ok_or_else(|| invalid!(Usage, "the surface needs a new window"))
    }

    /// Draws to another window from now on, with the same settings, and drops the old one.
    pub fn replace_window(
        &mut self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<()> {
        let object = self.device.adopt_window(Box::new(window))?;
        self.device.with_maker(|maker| maker.backend.build(&*object))?;
        self.pace.finish();
        self.object = Some(object);
        Ok(())
    }

    /// The next frame, of the window's present size in pixels, or `None` while that is zero or there is no window. The frame
    /// holds what the last one did, or zeroes after a change of size or format.
    ///
    /// It waits while too many frames are [under way](Self::set_frames_in_flight), so read input after it.
    pub fn acquire(&mut self, size: impl Into<[u32; 2]>) -> Result<Option<Frame<'_>>> {
        self.next_frame(size.into(), true)
    }

    /// Like [`Self::acquire`], but gives `None` where that would wait.
    pub fn try_acquire(&mut self, size: impl Into<[u32; 2]>) -> Result<Option<Frame<'_>>> {
        self.next_frame(size.into(), false)
    }

    fn next_frame(&mut self, size: [u32; 2], may_wait: bool) -> Result<Option<Frame<'_>>> {
        let Some(object) = self.object.as_ref().filter(|_| !size.contains(&0)) else { return Ok(None) };
        let has_room = self.pace.make_room(&self.device, object, may_wait);
        if let Ok(false) = has_room {
            return Ok(None);
        }
        self.device.logged(|| DeviceCall::acquire { size }, has_room)?;
        let wanted = (size, self.format(), self.is_storage);
        let fits = |it: &Texture| (it.size(), it.format(), it.usage().contains(TextureUsage::STORAGE)) == wanted;
        let texture = self.texture.take().filter(fits).map_or_else(|| self.create_texture(size), Ok)?;
        self.texture = Some(texture.clone());
        Ok(Some(Frame { surface: self, texture }))
    }

    fn create_texture(&self, size: [u32; 2]) -> Result<Texture> {
        let mut desc = TextureDesc::target(size, self.format()).label("frame");
        ensure!(
            !self.is_storage || !desc.format.is_srgb(),
            Format,
            "an sRGB frame cannot be a storage texture; call `set_srgb(false)`, and encode in the shader"
        );
        desc.usage.set(TextureUsage::STORAGE, self.is_storage);
        frame::create(&self.device, desc)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // The window must be free for another surface on return.
        self.pace.finish();
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface").field("format", &self.format()).field("vsync", &self.vsync).finish_non_exhaustive()
    }
}
