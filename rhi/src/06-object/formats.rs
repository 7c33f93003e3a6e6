//! What a device may do with each format.

use super::Maker;
use crate::Result;
use rhi_abi::{Features, Format, FormatSupport};

impl Maker<'_> {
    pub fn format_support(&self, format: Format) -> FormatSupport {
        let features = self.backend.driver().enabled.all();
        if !features.contains(format.required_features()) {
            return FormatSupport::empty();
        }
        let offered = self.backend.driver().adapter.format_support(format);
        if features.contains(Features::ADAPTER_FORMATS) { offered } else { offered & portable(format, features) }
    }

    pub(crate) fn require_format(&self, format: Format, needed: FormatSupport) -> Result<()> {
        ensure!(format != Format::None, Format, "a format must be chosen");
        self.require(format.required_features(), format_args!("{format:?}"))?;
        let Some((name, missing)) = (needed - self.format_support(format)).iter_names().next() else { return Ok(()) };
        let adds = |(_, feature): &(_, Features)| {
            (portable(format, *feature) - portable(format, Features::empty())).contains(missing)
        };
        Err(match Features::OPT_IN.iter_names().find(adds) {
            Some((feature, _)) => invalid!(Format, "{format:?} supports {name} only with `Features::{feature}`"),
            None => invalid!(Format, "{format:?} does not support {name} on this device; use another format"),
        })
    }

    pub(crate) fn require_samples(&self, format: Format, samples: u32) -> Result<()> {
        match FormatSupport::samples(samples) {
            Some(flag) => self.require_format(format, flag),
            None if samples == 1 => Ok(()),
            None => Err(invalid!(Descriptor, "{samples} is not a sample count; 1 and 4 work everywhere")),
        }
    }
}

/// WebGPU's table of format capabilities.
fn portable(format: Format, features: Features) -> FormatSupport {
    use {Format as F, FormatSupport as S};
    let when = |feature, support| if features.contains(feature) { support } else { S::empty() };
    let multisampled = S::RENDER_TARGET | S::SAMPLES_4;
    let color = multisampled | S::FILTER | S::BLEND | S::RESOLVE;
    let storage_target = S::RENDER_TARGET | S::STORAGE;
    let float32 = storage_target | when(Features::FLOAT32_FILTER, S::FILTER) | when(Features::FLOAT32_BLEND, S::BLEND);
    S::SAMPLED
        | match format {
            F::R8Unorm | F::Rg8Unorm | F::Rgba8UnormSrgb | F::Bgra8Unorm | F::Bgra8UnormSrgb => color,
            F::R16Float | F::Rg16Float | F::Rgb10a2Unorm => color,
            F::Rgba8Unorm | F::Rgba16Float => color | S::STORAGE,
            F::Rgba8Snorm => S::FILTER | S::STORAGE,
            F::Rgba8Uint | F::Rgba8Sint | F::Rgba16Uint | F::Rgba16Sint => multisampled | S::STORAGE,
            F::R32Uint | F::R32Sint => storage_target | S::STORAGE_READ_WRITE,
            F::R32Float => float32 | S::SAMPLES_4 | S::STORAGE_READ_WRITE,
            F::Rg32Uint | F::Rg32Sint | F::Rgba32Uint | F::Rgba32Sint => storage_target,
            F::Rg32Float | F::Rgba32Float => float32,
            F::Rg11b10Ufloat => S::FILTER | when(Features::RG11B10_TARGET, color),
            _ if format.is_integer() || format.is_depth_stencil() => multisampled,
            _ => S::FILTER,
        }
}
