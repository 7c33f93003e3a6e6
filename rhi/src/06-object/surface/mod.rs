//! Windows as objects.

#[cfg_attr(windows, path = "win32.rs")]
#[cfg_attr(not(windows), path = "elsewhere.rs")]
mod child;
#[cfg_attr(target_family = "wasm", path = "no_x11.rs")]
mod x11;

use super::Maker;
use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, Driver, Object, Presenting, Slot},
};
use child::Child;
use parking_lot::Mutex;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use rhi_abi::{Display, Handle, Platform, SurfaceDesc};
use std::{
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// A window is boxed before it is asked for its handles, so that they are those of the place where it will stay.
pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

pub(crate) struct SurfaceObject {
    pub slot: Slot,
    desc: SurfaceDesc,
    /// What the latest native form draws to, unless that is the window itself.
    child: Mutex<Option<Child>>,
    /// Held while the backend is asked about it.
    asking: Mutex<()>,
    /// The backend that has made the window unusable by any other.
    keeper: OnceLock<String>,
    is_usable: AtomicBool,
    _window: Box<dyn Window>,
}

impl Maker<'_> {
    /// Leaves it without a native form. `others` are the device's surfaces, which it joins.
    pub fn adopt_window(
        &self,
        window: Box<dyn Window>,
        others: &mut Vec<Weak<SurfaceObject>>,
    ) -> Result<Arc<SurfaceObject>> {
        let gone = |error| Error::new(ErrorKind::SurfaceLost, error);
        let (raw, display) =
            (window.window_handle().map_err(gone)?.as_raw(), window.display_handle().map_err(gone)?.as_raw());
        let unknown = || Error::new(ErrorKind::Unsupported, format_args!("no backend knows the window {raw:?}"));
        let desc = SurfaceDesc::from_raw(raw).ok_or_else(unknown)?;
        let opened_with = self.backend.driver().system.display;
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

        others.retain(|surface| surface.strong_count() > 0);
        let taken = others
            .iter()
            .filter_map(Weak::upgrade)
            .any(|other| (other.desc.window, other.desc.object) == (desc.window, desc.object));
        ensure!(!taken, Usage, "the window already has a surface; drop that first");
        let ((child, asking, keeper), is_usable) = (Default::default(), AtomicBool::new(true));
        let make = |slot| SurfaceObject { slot, desc, child, asking, keeper, is_usable, _window: window };
        let object = self.registry().add("", make);
        others.push(Arc::downgrade(&object));
        Ok(object)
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

    /// Comes before each frame is presented, and gives how many times that must be done.
    pub fn prepare(&self, finish_presents: impl FnOnce() -> Result<()>) -> Result<u32> {
        self.child.lock().as_mut().map_or(Ok(1), |child| child.prepare(finish_presents))
    }

    /// Calls the backend's presenting extension.
    ///
    /// # Safety
    /// No frame is being presented to it, and `driver` is held as the one in use.
    pub unsafe fn ask<T>(&self, driver: &Driver, ask: impl FnOnce(Presenting) -> Result<T>) -> Result<T> {
        ensure!(self.is_usable(), Usage, "the surface needs a new window");
        let _asking = self.asking.lock();
        // SAFETY: the caller's promise, and the lock keeps questions apart.
        ask(unsafe { driver.presenting(driver.realize(self)?) })
    }

    /// As the window system states it.
    pub fn refresh_interval(&self, driver: &Driver) -> Option<Duration> {
        match &*self.child.lock() {
            Some(child) => child.refresh_rate().map(|hertz| Duration::from_secs(1) / hertz),
            // SAFETY: the render system keeps its display open.
            None => unsafe { x11::refresh_interval(driver.system.display, self.desc.window as u32) },
        }
    }

    /// Notes that a backend has presented to the window.
    pub fn note_present(&self, adapter: &Adapter) {
        if adapter.warnings.keeps_windows() {
            self.keeper.get_or_init(|| adapter.backend.clone());
        }
    }

    pub fn is_usable(&self) -> bool {
        self.is_usable.load(Ordering::Relaxed)
    }

    pub fn set_usable(&self, is_usable: bool) {
        self.is_usable.store(is_usable, Ordering::Relaxed);
    }
}

impl Object for SurfaceObject {
    fn build(&self, driver: &Driver) -> Result<Handle> {
        let child = Child::over(&self.desc)?;
        let desc = child.as_ref().map_or(self.desc, Child::desc);
        // SAFETY: the window is on the driver's display and has no other surface. It is dropped after the slot or, if it
        // is a child, once this native form has been destroyed and the next one built.
        let handle = unsafe { driver.create(driver.table.create_surface, &desc) }.inspect_err(|error| {
            if error.kind() == ErrorKind::Unsupported {
                driver.system.note_refused_window(&driver.adapter);
            }
        })?;
        *self.child.lock() = child;
        Ok(handle)
    }
}
