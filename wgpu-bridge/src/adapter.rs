//! The adapter, and the devices that it gives out.

use crate::{capability, context::Context, convert, device::Device, failure::Result, instance::Devices, queue::Queue};
use std::{fmt, future::ready, pin::Pin, sync::Arc};
use wgpu::custom::*;

#[derive(Clone)]
pub(crate) enum Source {
    /// Every wgpu device is this one, so the adapter offers just what it was opened with.
    Device(rhi::Device),
    /// Every wgpu device is opened anew.
    Root { root: rhi::Root, desc: Box<rhi::DeviceDesc>, probe: Box<rhi::Probe> },
}

impl Source {
    pub fn probe(root: &rhi::Root, desc: rhi::DeviceDesc) -> rhi::Result<Self> {
        Ok(Self::Root { root: root.clone(), probe: root.probe(&desc)?.into(), desc: desc.into() })
    }
}

#[derive(Clone)]
pub(crate) struct Adapter {
    source: Source,
    hidden: wgpu::Features,
    pub devices: Devices,
}

impl Adapter {
    pub fn new(source: Source, hidden: wgpu::Features) -> Self {
        Self { source, hidden, devices: Devices::default() }
    }

    fn described(&self) -> rhi::Adapter {
        match &self.source {
            Source::Device(device) => device.adapter(),
            Source::Root { probe, .. } => probe.adapter().clone(),
        }
    }

    /// The adapter that a changed descriptor chooses. One that the program has named is not changed.
    fn changed(&self, change: impl FnOnce(rhi::DeviceDesc) -> rhi::DeviceDesc) -> Option<Self> {
        let Source::Root { root, desc, .. } = &self.source else { return None };
        let source = Source::probe(root, change(desc.adapter.is_none().then(|| (**desc).clone())?)).ok()?;
        Some(Self { source, hidden: self.hidden, devices: self.devices.clone() })
    }

    /// The one that suits a request.
    pub fn choose(&self, options: &wgpu::RequestAdapterOptions) -> Option<Self> {
        let is_software = self.described().kind == rhi::AdapterKind::Software;
        if options.force_fallback_adapter && !is_software {
            return self.changed(|desc| desc.adapter("software"));
        }
        let preferred = match options.power_preference {
            wgpu::PowerPreference::None => None,
            preference => Some(preference == wgpu::PowerPreference::LowPower),
        };
        let is_other =
            |low_power: &bool| matches!(&self.source, Source::Root { desc, .. } if desc.low_power != *low_power);
        let other = preferred.filter(|low_power| is_other(low_power) && !options.force_fallback_adapter);
        other.and_then(|low_power| self.changed(|desc| desc.low_power(low_power))).or_else(|| Some(self.clone()))
    }

    /// Itself, and then the others of its backend.
    pub fn with_others(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        if let Source::Root { probe, .. } = &self.source {
            for rhi::Adapter { backend, name, .. } in probe.adapters() {
                if all.iter().all(|known| known.described().name != *name) {
                    all.extend(self.changed(|desc| desc.backend(backend).adapter(name)));
                }
            }
        }
        all
    }

    pub fn wrap(&self, device: rhi::Device) -> (Device, Queue) {
        let context = Context::new(device, self.hidden);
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
                // wgpu allows those without asking.
                let optional =
                    desc.optional_features | rhi::Features::DEPTH_FILTER | rhi::Features::STORAGE_DERIVATIVES;
                Ok(root.open(&desc.clone().features(features).optional_features(optional).limits(limits))?)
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
        }) - self.hidden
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
