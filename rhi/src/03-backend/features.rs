//! The three things that the public [`Features`] hold in one set: what an adapter offers, what a device has opted
//! into, and a backend's warnings.

use super::DeviceDesc;
use rhi_abi::{AdapterInfo, Features};

/// What the host provides where a backend does not.
const DECODED: Features = match cfg!(feature = "decode") {
    true => Features::BC.union(Features::ETC2).union(Features::ASTC).union(Features::UNALIGNED_BLOCKS),
    false => Features::empty(),
};

/// What the host rewrites shaders and lists for, and emulates where a backend lacks it.
pub(crate) const LOWERED: Features = Features::BINDLESS.union(Features::RAY_QUERY).union(Features::MESH_SHADERS);

/// How an adapter has a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Support {
    /// The driver does it.
    Native,
    /// The backend or the host does it in the driver's place, at some cost.
    Emulated,
    /// It cannot be had.
    Absent,
}

/// What an adapter can do. It decides whether an object can be built there, and never whether a call is valid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    native: Features,
    by_plugin: Features,
    with_host: Features,
}

impl Offer {
    pub(super) fn of(info: &AdapterInfo) -> Self {
        let known = Features::all() - Features::WARNINGS;
        let by_plugin = (info.native | info.emulated) & known;
        let mut given = Features::ADAPTER_FORMATS;
        given.set(
            Features::STORAGE_DERIVATIVES,
            !Warnings::of(info).all().contains(Features::LACKS_STORAGE_DERIVATIVES),
        );
        let mut with_host = by_plugin | given;
        if by_plugin.contains(Features::DRAW | Features::COMPUTE) {
            with_host |= Features::MULTI_DRAW_COUNT | LOWERED;
        }
        if by_plugin.contains(Features::DRAW) {
            with_host |= DECODED;
        }
        Self { native: info.native & known | given, by_plugin, with_host }
    }

    /// As if the plugin lacked those of `features` that the host can lower.
    pub(super) fn emulating(self, features: Features) -> Self {
        let hidden = features & LOWERED;
        Self { native: self.native - hidden, by_plugin: self.by_plugin - hidden, ..self }
    }

    /// All that can be had, with the host's emulations.
    pub fn all(self) -> Features {
        self.with_host
    }

    /// What the plugin does itself, natively or not.
    pub fn of_plugin(self) -> Features {
        self.by_plugin
    }

    pub(super) fn support(self, features: Features) -> Support {
        if self.native.contains(features) {
            Support::Native
        } else if self.with_host.contains(features) {
            Support::Emulated
        } else {
            Support::Absent
        }
    }
}

/// What a device has opted into. It decides whether a call is valid, in the same way on every backend.
#[derive(Clone, Copy)]
pub(crate) struct Enabled(Features);

impl Enabled {
    pub(super) fn grant(desc: &DeviceDesc, offer: Offer) -> Self {
        Self((desc.features | desc.optional_features) & offer.all() & Features::OPT_IN)
    }

    pub fn all(self) -> Features {
        self.0
    }

    /// With what it takes to do all that the adapter can do with each format, if that is asked for.
    pub(super) fn for_backend(self) -> Features {
        let of_formats = Features::FLOAT32_FILTER | Features::FLOAT32_BLEND | Features::RG11B10_TARGET;
        if self.0.contains(Features::ADAPTER_FORMATS) { self.0 | of_formats } else { self.0 }
    }

    /// The name of the first of these opt-in features that is off.
    pub fn lacking(self, features: Features) -> Option<&'static str> {
        debug_assert!(Features::OPT_IN.contains(features), "{features:?} are the adapter's to offer");
        (features - self.0).iter_names().next().map(|(name, _)| name)
    }
}

/// What a backend warns of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Warnings(Features);

impl Warnings {
    pub(super) fn of(info: &AdapterInfo) -> Self {
        // On Windows a backend keeps only a child window of its own.
        let harmless = if cfg!(windows) { Features::KEEPS_WINDOWS } else { Features::empty() };
        Self((info.native | info.emulated) & (Features::WARNINGS - harmless))
    }

    pub(super) fn all(self) -> Features {
        self.0
    }

    pub fn keeps_windows(self) -> bool {
        self.0.contains(Features::KEEPS_WINDOWS)
    }
}
