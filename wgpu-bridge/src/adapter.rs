//! The adapter, and the devices that it gives out.

use crate::{capability, context::Context, convert, device::Device, failure::Result, instance::Devices, queue::Queue};
use std::{fmt, future::ready, pin::Pin, sync::Arc};
use wgpu::custom::*;

#[derive(Clone)]
pub(crate) enum Source {
    /// Every wgpu device is this one, so the adapter offers just what it was opened with.
    Device(rhi::Device),
    /// Every wgpu device is opened anew. The probe names the adapter, and keeps its driver running.
    Root { root: rhi::Root, desc: Box<rhi::DeviceDesc>, probe: rhi::Device },
}

#[derive(Clone)]
pub(crate) struct Adapter {
    source: Source,
    pub devices: Devices,
}

impl Adapter {
    pub fn new(source: Source) -> Self {
        Self { source, devices: Devices::default() }
    }

    fn described(&self) -> rhi::Adapter {
        let (Source::Device(device) | Source::Root { probe: device, .. }) = &self.source;
        device.adapter()
    }

    pub fn wrap(&self, device: rhi::Device) -> (Device, Queue) {
        let context = Context::new(device);
        self.devices.add(&context);
        (Device::new(&context), Queue(Arc::clone(&context)))
    }

    fn open(&self, request: &wgpu::DeviceDescriptor) -> Result<rhi::Device> {
        let remedy =
            if let Source::Device(_) = self.source { "; it has what the rhi device was opened with" } else { "" };
        let missing = request.required_features - self.features();
        ensure!(missing.is_empty(), "the adapter lacks the features {missing}{remedy}");
        let mut beyond = Vec::new();
        request.required_limits.check_limits_with_fail_fn(&self.limits(), false, |name, asked, offered| {
            beyond.push(format!("`{name}` of {asked} (it has {offered})"));
        });
        ensure!(beyond.is_empty(), "the adapter lacks {}{remedy}", beyond.join(", "));
        match &self.source {
            Source::Device(device) => Ok(device.clone()),
            Source::Root { root, desc, .. } => {
                let features = desc.features | capability::needed_features(request.required_features);
                let limits = capability::raise_limits(desc.limits, &request.required_limits);
                let rhi::Adapter { backend, name, .. } = self.described();
                Ok(root.open(&desc.clone().backend(backend).adapter(name).features(features).limits(limits))?)
            }
        }
    }
}

impl AdapterInterface for Adapter {
    fn request_device(&self, desc: &wgpu::DeviceDescriptor) -> Pin<Box<dyn RequestDeviceFuture>> {
        Box::pin(ready(match self.open(desc).map(|device| self.wrap(device)) {
            Ok((device, queue)) => Ok((DispatchDevice::custom(device), DispatchQueue::custom(queue))),
            Err(failure) => Err(wgpu::RequestDeviceError::from_message(failure.to_string())),
        }))
    }

    fn is_surface_supported(&self, surface: &DispatchSurface) -> bool {
        surface.as_custom::<crate::surface::Surface>().is_some()
            && self.described().features().contains(rhi::Features::PRESENT)
    }

    fn features(&self) -> wgpu::Features {
        capability::features(match &self.source {
            Source::Device(device) => device.features(),
            Source::Root { probe, .. } => probe.adapter().features(),
        })
    }

    fn limits(&self) -> wgpu::Limits {
        match &self.source {
            Source::Device(device) => capability::limits(device.limits(), device.features()),
            Source::Root { probe, .. } => capability::limits(&probe.adapter().limits, probe.adapter().features()),
        }
    }

    fn get_texture_format_features(&self, format: wgpu::TextureFormat) -> wgpu::TextureFormatFeatures {
        let support = match (convert::format(format), &self.source) {
            (Ok(format), Source::Device(device)) => device.format_support(format),
            (Ok(format), Source::Root { probe, .. }) => probe.adapter().format_support(format),
            (Err(_), _) => rhi::FormatSupport::empty(),
        };
        let has_atomics = self.features().contains(wgpu::Features::TEXTURE_ATOMIC) && capability::takes_atomics(format);
        capability::format_features(support, has_atomics)
    }

    fn downlevel_capabilities(&self) -> wgpu::DownlevelCapabilities {
        capability::downlevel(&self.described())
    }

    fn get_info(&self) -> wgpu::AdapterInfo {
        capability::info(&self.described())
    }

    fn get_presentation_timestamp(&self) -> wgpu::PresentationTimestamp {
        wgpu::PresentationTimestamp::INVALID_TIMESTAMP
    }

    fn cooperative_matrix_properties(&self) -> Vec<wgpu::wgt::CooperativeMatrixProperties> {
        Vec::new()
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rhi::Adapter { backend, name, .. } = self.described();
        write!(f, "{name} on {backend}")
    }
}
