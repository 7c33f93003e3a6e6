//! What an adapter can do, with the host's own emulations added.

use super::features::{Offer, Support, Warnings};
use crate::{
    Error, ErrorKind, Result,
    base::{MAX_BIND_GROUPS, MAX_COLOR_TARGETS, MAX_DYNAMIC_OFFSETS, MAX_IMMEDIATE_WORDS, MAX_VERTEX_BUFFERS},
};
use rhi_abi::{AdapterInfo, AdapterKind, Features, Format, FormatSupport, Limits};
use std::ops::RangeInclusive;

/// One GPU or software driver, as one backend sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// The name of the backend.
    pub backend: String,
    /// The driver's name for it.
    pub name: String,
    /// What it is.
    pub kind: AdapterKind,
    /// The driver's name and version.
    pub driver: String,
    /// The API that is really called, with its version.
    pub api: String,
    /// The PCI vendor id, or zero.
    pub vendor_id: u32,
    /// The PCI device id, or zero.
    pub device_id: u32,
    /// The best limits that a device can ask for.
    pub limits: Limits,
    /// What `subgroup_size` can be. Where the driver does not tell, it is all that WGSL allows.
    pub subgroup_sizes: RangeInclusive<u32>,
    pub(crate) index: u32,
    pub(crate) offer: Offer,
    pub(crate) warnings: Warnings,
    formats: Vec<FormatSupport>,
}

impl Adapter {
    /// `formats` is in the order of [`Format::ALL`].
    pub(super) fn new(
        backend: &str,
        index: u32,
        info: &AdapterInfo,
        mut limits: Limits,
        formats: Vec<FormatSupport>,
    ) -> Self {
        for (limit, ceiling) in [
            (&mut limits.max_bind_groups, MAX_BIND_GROUPS),
            (&mut limits.max_color_targets, MAX_COLOR_TARGETS),
            (&mut limits.max_dynamic_uniform_buffers, MAX_DYNAMIC_OFFSETS / 2),
            (&mut limits.max_dynamic_storage_buffers, MAX_DYNAMIC_OFFSETS / 2),
            (&mut limits.max_immediate_size, MAX_IMMEDIATE_WORDS * 4),
            (&mut limits.max_vertex_buffers, MAX_VERTEX_BUFFERS),
            // One row must fit a staging chunk.
            (&mut limits.max_texture_size, 1 << 16),
            (&mut limits.max_texture_size_3d, 1 << 16),
        ] {
            *limit = (*limit).min(ceiling as u64);
        }
        Self {
            backend: backend.to_owned(),
            name: info.name.get().to_owned(),
            kind: info.kind,
            driver: info.driver.get().to_owned(),
            api: info.api.get().to_owned(),
            vendor_id: info.vendor_id,
            device_id: info.device_id,
            limits,
            subgroup_sizes: match (info.min_subgroup_size, info.max_subgroup_size) {
                (least @ 1.., most) if least <= most => least..=most,
                _ => 4..=128,
            },
            index,
            offer: Offer::of(info),
            warnings: Warnings::of(info),
            formats,
        }
    }

    /// Every feature that can be had, natively or not.
    pub fn features(&self) -> Features {
        self.offer.all() | self.warnings.all()
    }

    /// How the adapter has all of `features`.
    pub fn support(&self, features: Features) -> Support {
        self.offer.support(features - self.warnings.all())
    }

    /// As a device with this descriptor sees it.
    pub(crate) fn seen_by(&self, desc: &super::DeviceDesc) -> Self {
        Self { offer: self.offer.emulating(desc.emulated_features), ..self.clone() }
    }

    /// What the host does in the plugin's place.
    #[inline]
    pub(crate) fn emulated(&self) -> Features {
        self.offer.all() - self.offer.of_plugin()
    }

    #[inline]
    pub(crate) fn require(&self, features: Features) -> Result<()> {
        if self.offer.all().contains(features) {
            return Ok(());
        }
        match (features - self.offer.all()).iter_names().next() {
            Some((name, _)) => Err(Error::new(ErrorKind::Unsupported, format_args!("the adapter lacks {name}"))),
            None => Ok(()),
        }
    }

    pub(crate) fn require_format(&self, format: Format, needed: FormatSupport) -> Result<()> {
        self.require(format.required_features())?;
        let missing = needed - self.format_support(format);
        if missing.is_empty() {
            return Ok(());
        }
        let name = missing.iter_names().next().map_or("", |(name, _)| name);
        Err(Error::new(ErrorKind::Unsupported, format_args!("the adapter lacks {name} for {format:?}")))
    }

    /// Whether the host unpacks an uncompressed format for it. Wine's Direct3D 12 has no `Rgb9e5Ufloat`.
    pub(crate) fn unpacks(&self, format: Format) -> bool {
        cfg!(feature = "decode")
            && format == Format::Rgb9e5Ufloat
            && self.offer.of_plugin().contains(Features::DRAW)
            && self.formats.get(format.raw() as usize).is_some_and(FormatSupport::is_empty)
    }

    /// All that the adapter can do with a format. A device does only the portable part of this, unless it asks for
    /// [`Features::ADAPTER_FORMATS`].
    pub fn format_support(&self, format: Format) -> FormatSupport {
        let needed = format.required_features();
        if self.offer.all().contains(needed) && !self.offer.of_plugin().contains(needed) || self.unpacks(format) {
            return FormatSupport::SAMPLED | FormatSupport::FILTER;
        }
        let known = self.formats.get(format.raw() as usize).filter(|_| format != Format::None);
        known.copied().filter(|_| self.offer.of_plugin().contains(needed)).unwrap_or_default()
    }
}
