//! Opening a device, which brings every layer together.

use crate::{
    Result,
    backend::DeviceDesc,
    device::Device,
    root::{Attempt, Root, once_answered},
};

impl Root {
    /// Opens a device.
    ///
    /// The backend is the one that `desc` names, or else the one in `RHI_BACKEND`, or else the one in `rhi.toml`, or else
    /// `auto`. A name from the first two is the only one tried, unless it is a list such as `"gl,vulkan"` or `"gl,auto"`.
    /// `auto` takes the first backend with a hardware adapter, then the first with a software one, and never `null`.
    ///
    /// An error tells why each backend failed. After a success, those that were passed over are logged.
    pub fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        self.open_with_attempts(desc).map(|(device, _)| device)
    }

    /// As [`Root::open`], to be awaited on any executor. A web page must open its devices so. Elsewhere drivers cannot
    /// start in the background, so the first poll does it all.
    pub async fn open_async(&self, desc: &DeviceDesc) -> Result<Device> {
        once_answered(|| self.open(desc)).await
    }

    /// Like [`Root::open`], and also gives the backends that were passed over.
    pub fn open_with_attempts(&self, desc: &DeviceDesc) -> Result<(Device, Vec<Attempt>)> {
        self.select(desc, Device::open).inspect(|(device, _)| {
            self.device_opened();
            device.trace_as_environment_asks();
        })
    }
}
