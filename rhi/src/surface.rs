//! Drawing to windows.

use crate::{
    Device, Error, ErrorKind, Result, Texture, TextureDesc, View,
    backend::Driver,
    object::{Object, Slot},
    trace::Call,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use rhi_abi::{Display, Features, Format, Handle, ObjectKind, Platform, SurfaceDesc, TextureUsage, Vsync};
use std::{
    collections::VecDeque,
    fmt,
    ops::Deref,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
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
    gpu: Weak<crate::queue::Gpu>,
    serial: u64,
}

pub(crate) struct SurfaceObject {
    pub slot: Slot,
    desc: SurfaceDesc,
    /// The backend that has made the window unusable by any other.
    keeper: OnceLock<String>,
    is_usable: AtomicBool,
    _window: Box<dyn Send + Sync>,
}

impl Device {
    /// Makes a surface for a window of the display that the device was opened with. A window has one at a time.
    pub fn create_surface(
        &self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Surface> {
        Ok(Surface {
            object: self.logged(|| Call::create_surface {}, self.adopt_window(window))?,
            format: Format::Rgba8UnormSrgb,
            vsync: Vsync::On,
            frames_in_flight: 2,
            texture: None,
            presents: VecDeque::new(),
            device: self.clone(),
        })
    }

    fn adopt_window(
        &self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Arc<SurfaceObject>> {
        // Boxed first, so that the handles are those of the window where it will stay.
        let window = Box::new(window);
        let gone = |error| Error::new(ErrorKind::SurfaceLost, error);
        let (raw, display) =
            (window.window_handle().map_err(gone)?.as_raw(), window.display_handle().map_err(gone)?.as_raw());
        let unknown = || Error::new(ErrorKind::Unsupported, format_args!("no backend knows the window {raw:?}"));
        let desc = SurfaceDesc::from_raw(raw).ok_or_else(unknown)?;
        let gpu = self.gpu();
        let opened_with = gpu.driver.system.display;
        ensure!(
            opened_with.platform != Platform::None,
            Descriptor,
            "the device is headless; open it with `DeviceDesc::window`"
        );
        ensure!(
            Display::from_raw(display) == Some(opened_with),
            ForeignObject,
            "the window is not on the device's display"
        );

        let mut surfaces = self.0.surfaces.lock();
        surfaces.retain(|surface| surface.strong_count() > 0);
        let mut others = surfaces.iter().filter_map(Weak::upgrade);
        let taken = others.any(|other| (other.desc.window, other.desc.object) == (desc.window, desc.object));
        ensure!(!taken, Usage, "the window already has a surface; drop that first");
        let (keeper, is_usable) = (OnceLock::new(), AtomicBool::new(true));
        let make = |slot| SurfaceObject { slot, desc, keeper, is_usable, _window: window };
        let object = self.create(ObjectKind::Surface, "", make)?;
        surfaces.push(Arc::downgrade(&object));
        Ok(object)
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
        !self.object.is_usable.load(Ordering::Relaxed)
    }

    /// Draws to another window from now on, with the same settings, and drops the old one.
    pub fn replace_window(
        &mut self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<()> {
        let object = self.device.adopt_window(window)?;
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
        self.device.logged(|| Call::acquire { size }, waited)?;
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
        device.logged(|| Call::present { vsync: *vsync }, shown)?;
        device.end_frame(&self.texture)
    }

    fn show(&mut self) -> Result<()> {
        let Surface { object, vsync, presents, device, .. } = &mut *self.surface;
        let gpu = device.gpu();
        if !object.is_usable.load(Ordering::Relaxed) {
            return gpu.driver.check_alive();
        }
        let serial = gpu.queue().present(object, self.texture.object(), *vsync)?;
        if gpu.driver.adapter.features().contains(Features::KEEPS_WINDOWS) {
            object.keeper.get_or_init(|| gpu.driver.adapter.backend.clone());
        }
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

impl SurfaceObject {
    /// Builds it on a driver that the device is moving to, and says whether that can use the window.
    pub fn adopt(&self, driver: &Driver) -> Result<bool> {
        if self.keeper.get().is_some_and(|keeper| *keeper != driver.adapter.backend) {
            return Ok(false);
        }
        match driver.realize(self) {
            Err(error) if error.kind() == ErrorKind::SurfaceLost => Ok(false),
            built => built.map(|_| true),
        }
    }

    pub fn set_usable(&self, is_usable: bool) {
        self.is_usable.store(is_usable, Ordering::Relaxed);
    }
}

impl Object for SurfaceObject {
    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        // SAFETY: the window is on the driver's display, has no other surface, and is dropped after the slot.
        unsafe { driver.create(driver.table.create_surface, &self.desc) }
    }
}
