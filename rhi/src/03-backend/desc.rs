//! What a device is asked to be.

use super::{Adapter, Cache, DisplayOwner};
use raw_window_handle::HasDisplayHandle;
use rhi_abi::{Features, Limits};
use std::{fmt, sync::Arc};

/// How to open a [`Device`](crate::Device). The default is headless and portable, on the best backend.
#[derive(Clone)]
#[non_exhaustive]
pub struct DeviceDesc {
    /// The backend's name. `None` and `"auto"` take the best that works.
    pub backend: Option<String>,
    /// `software`, `discrete`, `integrated`, or part of the adapter's name.
    pub adapter: Option<String>,
    /// Whether an integrated GPU comes before a discrete one, where neither `adapter` nor `rhi.toml` names one.
    pub low_power: bool,
    /// Features without which opening fails.
    pub features: Features,
    /// Features that are turned on if the adapter has them.
    pub optional_features: Features,
    /// Those of `BINDLESS`, `RAY_QUERY` and `MESH_SHADERS` that the host emulates even where the adapter has them. It turns
    /// none of them on.
    pub emulated_features: Features,
    /// What every call is checked against. Opening fails if the adapter offers less.
    pub limits: Limits,
    /// The bytes of transient data that one list may hold. On first use, the device takes that much GPU memory and
    /// half as much again, though at most 16 MiB more.
    pub transient_capacity: u32,
    /// Whether to turn on the API's own debug layers. The host's validation is always on.
    pub debug: bool,
    /// Where translated shaders and driver pipelines are kept between launches. By default they are not.
    pub cache: Option<Cache>,
    pub(crate) display: Option<DisplayOwner>,
}

impl Default for DeviceDesc {
    fn default() -> Self {
        Self {
            backend: None,
            adapter: None,
            low_power: false,
            features: Features::empty(),
            optional_features: Features::empty(),
            emulated_features: Features::empty(),
            limits: Limits::PORTABLE,
            transient_capacity: 32 << 20,
            debug: false,
            cache: None,
            display: None,
        }
    }
}

impl DeviceDesc {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the backend.
    #[must_use]
    pub fn backend(mut self, name: impl Into<String>) -> Self {
        self.backend = Some(name.into());
        self
    }

    /// Chooses the adapter by kind or by part of its name.
    #[must_use]
    pub fn adapter(mut self, adapter: impl Into<String>) -> Self {
        self.adapter = Some(adapter.into());
        self
    }

    /// Lets the device draw to the windows of this window's display.
    ///
    /// The device keeps a clone, so that the display outlives the driver. To be able to close the first window while
    /// others stay open, pass the display itself, such as winit's `OwnedDisplayHandle`.
    #[must_use]
    pub fn window(mut self, window: &(impl HasDisplayHandle + Clone + Send + Sync + 'static)) -> Self {
        self.display = Some(DisplayOwner(Arc::new(window.clone())));
        self
    }

    setters! {
        /// Sets whether an integrated GPU comes before a discrete one.
        low_power: bool,
        /// Sets the features without which opening fails.
        features: Features,
        /// Sets the features that are turned on if the adapter has them.
        optional_features: Features,
        /// Sets the features that are emulated even where the adapter has them.
        emulated_features: Features,
        /// Sets the limits.
        limits: Limits,
        /// Sets the bytes of transient data that one list may hold.
        transient_capacity: u32,
        /// Turns the API's own debug layers on or off.
        debug: bool,
        /// Keeps translated shaders and driver pipelines in a cache.
        cache: impl Into<Option<Cache>>,
    }

    /// What this asks for and `adapter` does not have.
    pub(crate) fn lack_of(&self, adapter: &Adapter) -> Option<String> {
        let mut needed = self.features;
        needed.set(Features::PRESENT, self.display.is_some() || needed.contains(Features::PRESENT));
        let features = (needed - adapter.features()).iter_names().map(|(name, _)| format!("the feature {name}"));
        let limits = self.limits.entries().zip(adapter.limits.entries()).filter_map(|((name, asked), (_, offered))| {
            let met =
                if name.starts_with("min_") { asked.is_power_of_two() && asked >= offered } else { asked <= offered };
            (!met).then(|| format!("`{name}` of {asked} (it has {offered})"))
        });
        let lacks: Vec<_> = features.chain(limits).collect();
        (!lacks.is_empty()).then(|| lacks.join(", "))
    }
}

impl fmt::Debug for DeviceDesc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceDesc")
            .field("backend", &self.backend)
            .field("adapter", &self.adapter)
            .field("features", &self.features)
            .finish_non_exhaustive()
    }
}
