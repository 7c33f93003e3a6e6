//! What the clients of wgpu share: a device of wgpu's own, or of the bridge over one backend.

use anyhow::Result;
use pollster::block_on;
use rhi_wgpu_bridge::wgpu::*;

/// The variable that names the subject: a backend of rhi, or `reference` for wgpu itself.
pub const SUBJECT: &str = "RHI_ECOSYSTEM_SUBJECT";

/// A device with all that its adapter has.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Subject {
    pub instance: Instance,
    pub adapter: Adapter,
    pub device: Device,
    pub queue: Queue,
}

impl Subject {
    /// The one that [`SUBJECT`] names. All that follows the making of the instance is the same for each.
    pub fn open() -> Result<Self> {
        let instance = match &*std::env::var(SUBJECT).unwrap_or_else(|_| "auto".into()) {
            "reference" => Instance::new(InstanceDescriptor::new_without_display_handle_from_env()),
            backend => {
                // SAFETY: the plugins that are found are this project's.
                let root = unsafe { rhi_bundle::root(None) }?;
                rhi_wgpu_bridge::instance(&root, &rhi::DeviceDesc::new().backend(backend))?
            }
        };
        let adapter = block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = block_on(adapter.request_device(&DeviceDescriptor {
            required_features: adapter.features()
                - Features::MAPPABLE_PRIMARY_BUFFERS
                - Features::all_experimental_mask(),
            required_limits: adapter.limits(),
            ..Default::default()
        }))?;
        Ok(Self { instance, adapter, device, queue })
    }
}
