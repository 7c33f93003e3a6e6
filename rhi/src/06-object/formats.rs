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
        if features.contains(Features::ADAPTER_FORMATS) {
            offered
        } else {
            offered & FormatSupport::portable(format, features)
        }
    }

    pub(crate) fn require_format(&self, format: Format, needed: FormatSupport) -> Result<()> {
        ensure!(format != Format::None, Format, "a format must be chosen");
        self.require(format.required_features(), format_args!("{format:?}"))?;
        let Some((name, missing)) = (needed - self.format_support(format)).iter_names().next() else { return Ok(()) };
        let adds = |(_, feature): &(_, Features)| {
            (FormatSupport::portable(format, *feature) - FormatSupport::portable(format, Features::empty()))
                .contains(missing)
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
