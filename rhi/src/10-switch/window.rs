//! Finding an adapter that can draw to a window. Of a laptop's two GPUs, the better one may be unable to.

use super::transaction::Left;
use crate::{
    Result,
    device::{Device, DeviceCall, Surface},
    object::SurfaceObject,
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

impl Device {
    /// Makes a surface for a window of the display that the device was opened with. A window has one at a time.
    ///
    /// If the adapter cannot draw to it, the device moves to the backend's next that can, unless
    /// [`DeviceDesc::adapter`](crate::DeviceDesc::adapter) rules that out.
    pub fn create_surface(
        &self,
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    ) -> Result<Surface> {
        let object = self.adopt_window(Box::new(window));
        let object = object.and_then(|object| self.build_surface_anywhere(&object).map(|()| object));
        self.logged(|| DeviceCall::create_surface {}, object).map(|object| Surface::new(self, object))
    }

    fn build_surface_anywhere(&self, surface: &SurfaceObject) -> Result<()> {
        let (system, error) = {
            let driver = &self.gpu().driver;
            match self.with_maker(|maker| maker.backend.build(surface)) {
                Err(error) if driver.system.has_refused_a_window(&driver.adapter) => (driver.system.clone(), error),
                outcome => return outcome,
            }
        };
        let choose = || self.0.root.choose_adapter(&system.provider, &self.0.desc);
        match choose()? {
            (_, adapter) if system.has_refused_a_window(&adapter) => return Err(error),
            (_, adapter) => log::warn!("{error}; trying {}", adapter.name),
        }
        // A move builds every surface, this one too.
        self.move_to_best(&choose, Left::Closed).map(drop)
    }
}
