//! Windows as objects.

use super::Maker;
use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, Driver, Object, Slot},
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use rhi_abi::{Display, Handle, Platform, SurfaceDesc};
use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicBool, Ordering},
};

/// A window is boxed before it is asked for its handles, so that they are those of the place where it will stay.
pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

pub(crate) struct SurfaceObject {
    pub slot: Slot,
    desc: SurfaceDesc,
    /// The backend that has made the window unusable by any other.
    keeper: OnceLock<String>,
    is_usable: AtomicBool,
    _window: Box<dyn Window>,
}

impl Maker<'_> {
    /// `others` are the device's surfaces, which the new one joins.
    pub fn create_surface(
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
        let (keeper, is_usable) = (OnceLock::new(), AtomicBool::new(true));
        let make = |slot| SurfaceObject { slot, desc, keeper, is_usable, _window: window };
        let object = self.create("", make)?;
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
        // SAFETY: the window is on the driver's display, has no other surface, and is dropped after the slot.
        unsafe { driver.create(driver.table.create_surface, &self.desc) }
    }
}
