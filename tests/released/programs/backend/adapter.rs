//! Starting the driver, and declaring what it can do. The host refuses whatever is not declared here.

use crate::device::Device;
use rhi_abi::{
    AdapterKind, DeviceDesc, Features, Format, FormatSupport,
    sdk::{Adapter, RenderSystem, Result, Startup},
};

pub struct System {
    adapters: Vec<Adapter>,
}

// SAFETY: it keeps neither the log nor the display.
unsafe impl RenderSystem for System {
    const NAME: &str = "released";
    const DESCRIPTION: &str = "A new backend";

    type Device = Device;

    fn start(_startup: &Startup) -> Result<Self> {
        let mut adapter = Adapter::default();
        adapter.kind = AdapterKind::Software;
        adapter.name = "Plain memory".into();
        adapter.api = "none".into();
        adapter.native = Features::PERSISTENT_MAPPING;
        Ok(Self { adapters: vec![adapter] })
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    fn format_support(&self, _adapter: usize, _format: Format) -> FormatSupport {
        FormatSupport::empty()
    }

    fn open(&self, _desc: &DeviceDesc) -> Result<Device> {
        Ok(Device::default())
    }
}
