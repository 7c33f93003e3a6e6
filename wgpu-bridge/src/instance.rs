//! The instance.

use crate::{
    adapter::{Adapter, Source},
    context::Context,
    surface::Surface,
};
use parking_lot::Mutex;
use std::{
    future::ready,
    pin::Pin,
    sync::{Arc, Weak},
};
use wgpu::{Backends, WgslLanguageFeatures as Wgsl, custom::*};

/// Stands in for `wgpu::Instance::new`, in a program that asks for its adapter and device itself.
///
/// Its adapter is the one that `root` chooses for `desc` and the request's `power_preference`. Each device is opened
/// from `desc`, with the features and limits of the request added; [`rhi_device`](crate::rhi_device) gives it. For
/// surfaces, `desc` needs its [`window`](rhi::DeviceDesc::window).
pub fn instance(root: &rhi::Root, desc: &rhi::DeviceDesc) -> rhi::Result<wgpu::Instance> {
    let source = Source::probe(root, desc.clone())?;
    Ok(wgpu::Instance::from_custom(Instance(Some(Adapter::new(source, wgpu::Features::empty())))))
}

#[derive(Debug)]
pub(crate) struct Instance(pub Option<Adapter>);

/// The devices that an adapter has given out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Devices(Arc<Mutex<Vec<Weak<Context>>>>);

impl Devices {
    pub fn add(&self, context: &Arc<Context>) {
        let mut known = self.0.lock();
        known.retain(|context| context.strong_count() > 0);
        known.push(Arc::downgrade(context));
    }

    fn live(&self) -> Vec<Arc<Context>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

impl InstanceInterface for Instance {
    /// wgpu never calls it, and it has no way to name a root.
    fn new(_: wgpu::InstanceDescriptor) -> Self {
        Self(None)
    }

    unsafe fn create_surface(
        &self,
        target: wgpu::SurfaceTargetUnsafe,
    ) -> Result<DispatchSurface, wgpu::CreateSurfaceError> {
        // SAFETY: wgpu's caller keeps the window alive for as long as the surface.
        Ok(DispatchSurface::custom(unsafe { Surface::new(target) }))
    }

    fn request_adapter(&self, options: &wgpu::RequestAdapterOptions) -> Pin<Box<dyn RequestAdapterFuture>> {
        let adapter = self.0.as_ref().and_then(|adapter| adapter.choose(options));
        let ours = Backends::BROWSER_WEBGPU;
        Box::pin(ready(adapter.map(DispatchAdapter::custom).ok_or(wgpu::RequestAdapterError::NotFound {
            active_backends: ours,
            requested_backends: ours,
            supported_backends: ours,
            no_fallback_backends: ours,
            no_adapter_backends: Backends::empty(),
            incompatible_surface_backends: Backends::empty(),
        })))
    }

    fn enumerate_adapters(&self, backends: Backends) -> Pin<Box<dyn EnumerateAdapterFuture>> {
        let adapters = self.0.iter().filter(|_| !backends.is_empty()).flat_map(Adapter::with_others);
        Box::pin(ready(adapters.map(DispatchAdapter::custom).collect()))
    }

    fn poll_all_devices(&self, force_wait: bool) -> bool {
        let goal = || if force_wait { wgpu::wgt::PollType::wait_indefinitely() } else { wgpu::wgt::PollType::Poll };
        let devices = self.0.iter().flat_map(|adapter| adapter.devices.live());
        devices.filter(|device| !device.poll(goal()).is_ok_and(|status| status.is_queue_empty())).count() == 0
    }

    fn wgsl_language_features(&self) -> Wgsl {
        Wgsl::ReadOnlyAndReadWriteStorageTextures | Wgsl::Packed4x8IntegerDotProduct | Wgsl::PointerCompositeAccess
    }
}
