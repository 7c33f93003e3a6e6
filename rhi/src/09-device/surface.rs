//! Drawing to windows.

use super::{Device, DeviceCall};
use crate::{
    Result,
    object::{SurfaceObject, Texture, TextureDesc, View, Window},
    queue::Gpu,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use rhi_abi::{Format, TextureUsage, Vsync};
use std::{
    collections::VecDeque,
    fmt,
    ops::Deref,
    sync::{Arc, Weak},
};

/// A window that a device draws to. It owns the window, so that the window outlives it.
pub struct Surface {
    object: Arc<SurfaceObject>,
    format: Format,
    vsync: Vsync,
    frames_in_flight: usize,
    texture: Option<Texture>,
    /// The latest presents, oldest first.
    presents: VecDeque<Present>,
    device: Device,
}

struct Present {
    gpu: Weak<Gpu>,
    serial: u64,
}

impl Device {
    /// Makes a surface for a window of the display that the device was opened with. A window has one at a time.
    pub fn create_surface(
        &self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Surface> {
        Ok(Surface {
            object: self.logged(|| DeviceCall::create_surface {}, self.adopt_window(Box::new(window)))?,
            format: Format::Rgba8UnormSrgb,
            vsync: Vsync::On,
            frames_in_flight: 2,
            texture: None,
            presents: VecDeque::new(),
            device: self.clone(),
        })
    }

    fn adopt_window(&self, window: Box<dyn Window>) -> Result<Arc<SurfaceObject>> {
        self.with_maker(|maker| maker.create_surface(window, &mut self.0.surfaces.lock()))
    }
}

impl Surface {
    /// The format of its frames on every backend: `Rgba8UnormSrgb`, or `Rgba8Unorm` after `set_srgb(false)`.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Chooses whether what shaders write is encoded as sRGB, as it is at first, or is shown as written.
    pub fn set_srgb(&mut self, srgb: bool) {
        self.format = if srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
    }

    /// When frames are shown.
    pub fn vsync(&self) -> Vsync {
        self.vsync
    }

    /// Sets when frames are shown; `On` at first.
    pub fn set_vsync(&mut self, vsync: Vsync) {
        self.vsync = vsync;
    }

    /// Sets how many frames may be under way at once, the one being recorded included: from 1 to 4, and 2 at first.
    pub fn set_frames_in_flight(&mut self, frames: u32) {
        self.frames_in_flight = frames.clamp(1, 4) as usize;
    }

    /// Whether the device has moved to a backend that cannot draw to this window, as after Direct3D 12 has. Nothing is
    /// shown until [`Surface::replace_window`].
    pub fn needs_new_window(&self) -> bool {
        !self.object.is_usable()
    }

    /// Draws to another window from now on, with the same settings, and drops the old one.
    pub fn replace_window(
        &mut self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<()> {
        let object = self.device.adopt_window(Box::new(window))?;
        self.finish_presents();
        self.object = object;
        Ok(())
    }

    /// The next frame, of the window's present size in pixels, or `None` while that is zero. It waits if the GPU is
    /// too many frames behind. The frame holds what the last one did, or zeroes after a change of size or format.
    pub fn acquire(&mut self, size: impl Into<[u32; 2]>) -> Result<Option<Frame<'_>>> {
        let size = size.into();
        if size.contains(&0) {
            return Ok(None);
        }
        let waited = self.wait_until_fewer_than(self.frames_in_flight);
        self.device.logged(|| DeviceCall::acquire { size }, waited)?;
        let texture =
            match self.texture.take().filter(|texture| texture.size() == size && texture.format() == self.format) {
                Some(texture) => texture,
                None => {
                    let usage = TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET | TextureUsage::REINTERPRET_SRGB;
                    let desc = TextureDesc::d2(size, self.format).usage(usage).label("frame");
                    self.device
                        .create_texture(&desc)
                        .inspect(|texture| texture.0.0.texture.stored.never_report_loss())?
                }
            };
        self.texture = Some(texture.clone());
        Ok(Some(Frame { surface: self, texture }))
    }

    fn wait_until_fewer_than(&mut self, presents: usize) -> Result<()> {
        while self.presents.len() >= presents
            && let Some(Present { gpu, serial }) = self.presents.pop_front()
        {
            gpu.upgrade().map_or(Ok(()), |gpu| gpu.wait(serial))?;
        }
        Ok(())
    }

    fn finish_presents(&mut self) {
        for Present { gpu, serial } in self.presents.drain(..) {
            // A device that cannot wait runs nothing more.
            let _ = gpu.upgrade().map(|gpu| gpu.wait(serial));
        }
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // The window must be free for another surface on return.
        self.finish_presents();
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surface").field("format", &self.format).field("vsync", &self.vsync).finish_non_exhaustive()
    }
}

/// A picture on its way to a window. It is an ordinary [`Texture`], so it can be sampled, copied and read back too.
#[derive(Debug)]
pub struct Frame<'a> {
    surface: &'a mut Surface,
    texture: Texture,
}

impl Frame<'_> {
    /// The texture.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// Shows it, as it is after everything submitted so far. A frame that is dropped instead is not shown.
    pub fn present(mut self) -> Result<()> {
        let shown = self.show();
        let Surface { device, vsync, .. } = &*self.surface;
        device.logged(|| DeviceCall::present { vsync: *vsync }, shown)?;
        device.end_frame(&self.texture)
    }

    fn show(&mut self) -> Result<()> {
        let Surface { object, vsync, presents, device, .. } = &mut *self.surface;
        let gpu = device.gpu();
        if !object.is_usable() {
            return gpu.driver.check_alive();
        }
        let serial = gpu.present(object, self.texture.object(), *vsync)?;
        object.note_present(&gpu.driver.adapter);
        presents.push_back(Present { gpu: Arc::downgrade(&gpu), serial });
        Ok(())
    }
}

impl Deref for Frame<'_> {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        &self.texture
    }
}

impl AsRef<View> for Frame<'_> {
    fn as_ref(&self) -> &View {
        self.texture.as_ref()
    }
}
