//! Samplers.

use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{Creation, Maker},
};
use rhi_abi::{self as abi, BorderColor, Compare, Features, Filter, Handle, SamplerKind, Wrap};
use std::sync::Arc;

/// How to make a [`Sampler`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SamplerDesc {
    /// A name for errors and debuggers.
    pub label: String,
    /// The filter when magnifying.
    pub mag_filter: Filter,
    /// The filter when minifying.
    pub min_filter: Filter,
    /// The filter between mips.
    pub mip_filter: Filter,
    /// For U, V and W.
    pub wrap_axes: [Wrap; 3],
    /// The lowest and highest level of detail.
    pub lod: [f32; 2],
    /// Makes it a comparison sampler.
    pub compare: Option<Compare>,
    /// From 1 to 16. Above 1, every filter must be linear.
    pub anisotropy: u32,
    /// For the axes that wrap as [`Wrap::Border`], which needs `Features::BORDER_COLORS`.
    pub border_color: BorderColor,
    /// What is added to the level of detail, from -15 to 15. Any but 0 needs `Features::LOD_BIAS`.
    pub lod_bias: f32,
}

wire!(SamplerDesc { label, mag_filter, min_filter, mip_filter, wrap_axes, lod, compare, anisotropy,
    border_color [since 2: BorderColor::Transparent], lod_bias [since 2: 0.0] });

impl SamplerDesc {
    /// Takes the closest texel, and clamps to the edge.
    pub fn nearest() -> Self {
        Self::with_filter(Filter::Nearest)
    }

    /// Interpolates between texels and between mips, and clamps to the edge.
    pub fn linear() -> Self {
        Self::with_filter(Filter::Linear)
    }

    fn with_filter(filter: Filter) -> Self {
        Self {
            label: String::new(),
            mag_filter: filter,
            min_filter: filter,
            mip_filter: filter,
            wrap_axes: [Wrap::Clamp; 3],
            lod: [0.0, 32.0],
            compare: None,
            anisotropy: 1,
            border_color: BorderColor::Transparent,
            lod_bias: 0.0,
        }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Sets the filter when magnifying.
        mag_filter: Filter,
        /// Sets the filter when minifying.
        min_filter: Filter,
        /// Sets the filter between mips.
        mip_filter: Filter,
        /// Sets the wrapping of U, V and W.
        wrap_axes: [Wrap; 3],
        /// Sets the lowest and highest level of detail.
        lod: [f32; 2],
        /// Makes it a comparison sampler.
        compare: Compare,
        /// Sets the anisotropy.
        anisotropy: u32,
        /// Sets what is added to the level of detail.
        lod_bias: f32,
    }

    /// Sets the wrapping of every axis.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        self.wrap_axes([wrap; 3])
    }

    /// Gives a colour outside the texture, on every axis.
    #[must_use]
    pub fn border(self, border_color: BorderColor) -> Self {
        Self { border_color, ..self.wrap(Wrap::Border) }
    }

    fn features(&self) -> Features {
        let mut features = Features::empty();
        features.set(Features::BORDER_COLORS, self.wrap_axes.contains(&Wrap::Border));
        features.set(Features::LOD_BIAS, self.lod_bias != 0.0);
        features
    }

    fn filters(&self) -> [Filter; 3] {
        [self.mag_filter, self.min_filter, self.mip_filter]
    }
}

/// How shaders filter and wrap textures.
#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<SamplerObject>);

pub(crate) struct SamplerObject {
    pub slot: Slot,
    pub desc: SamplerDesc,
}

impl Maker<'_> {
    pub fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        let (name, [low, high], anisotropy) = (SamplerObject::named(&desc.label), desc.lod, desc.anisotropy);
        ensure!(
            0.0 <= low && low <= high,
            Descriptor,
            "the levels of detail of {name}, {low} to {high}, must rise from 0"
        );
        ensure!(
            (1..=16).contains(&anisotropy),
            Descriptor,
            "the anisotropy of {name} must be 1 to 16, not {anisotropy}"
        );
        let linear = desc.filters() == [Filter::Linear; 3];
        ensure!(anisotropy == 1 || linear, Descriptor, "{name} is anisotropic, so every filter must be linear");
        let bias = desc.lod_bias;
        ensure!((-15.0..=15.0).contains(&bias), Descriptor, "the bias of {name} must be -15 to 15, not {bias}");
        self.require(desc.features(), &name)?;
        self.create(&desc.label, |slot| SamplerObject { slot, desc: desc.clone() }).map(Sampler)
    }
}

impl SamplerObject {
    pub fn fits(&self, kind: SamplerKind) -> bool {
        let filters = self.desc.filters().contains(&Filter::Linear);
        self.desc.compare.is_some() == (kind == SamplerKind::Comparison)
            && !(filters && kind == SamplerKind::NonFiltering)
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_sampler { desc: (&self.desc).into() });
        Ok(())
    }
}

impl Object for SamplerObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(self.desc.features())
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let SamplerDesc { mag_filter, min_filter, mip_filter, wrap_axes, lod, compare, anisotropy, .. } = self.desc;
        let desc = abi::SamplerDesc {
            label: self.slot.label().into(),
            anisotropy,
            mag_filter,
            min_filter,
            mip_filter,
            wrap: wrap_axes,
            lod: lod.map(|level| level.min(32.0)),
            compare: compare.unwrap_or_default(),
            compares: compare.is_some(),
            border: self.desc.border_color,
            lod_bias: self.desc.lod_bias,
            ..Default::default()
        };
        // SAFETY: `create_sampler` checked these fields.
        unsafe { driver.create(driver.table.create_sampler, &desc) }
    }
}
