//! What a pipeline writes to its colour targets.

use crate::{
    Result,
    base::MAX_COLOR_TARGETS,
    object::Maker,
    shader::{Scalar, Varying},
};
use rhi_abi::{BlendEquation, BlendFactor, BlendOp, ColorTarget, ColorWrites, Format, FormatSupport};
use std::fmt;

/// How a shader's output is combined with what the target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Blend {
    /// For red, green and blue.
    pub color: BlendEquation,
    /// For alpha.
    pub alpha: BlendEquation,
}

wire!(Blend { color, alpha });

impl Blend {
    /// Over the target, for colours that are not multiplied by their alpha.
    pub const ALPHA: Self = Self::new(sum(BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha), OVER);
    /// Over the target, for colours that are multiplied by their alpha.
    pub const PREMULTIPLIED: Self = Self::new(OVER, OVER);
    /// Added to the target.
    pub const ADD: Self = Self::new(sum(BlendFactor::One, BlendFactor::One), sum(BlendFactor::One, BlendFactor::One));

    /// One equation for red, green and blue, and one for alpha.
    pub const fn new(color: BlendEquation, alpha: BlendEquation) -> Self {
        Self { color, alpha }
    }
}

const OVER: BlendEquation = sum(BlendFactor::One, BlendFactor::OneMinusSrcAlpha);

const fn sum(src: BlendFactor, dst: BlendFactor) -> BlendEquation {
    BlendEquation { src, dst, op: BlendOp::Add }
}

/// One colour output of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ColorOutput {
    /// The target's format. `None` leaves the location unused.
    pub format: Format,
    /// How it is blended, if at all.
    pub blend: Option<Blend>,
    /// The channels that are written.
    pub writes: ColorWrites,
}

wire!(ColorOutput { format, blend, writes });

impl From<Format> for ColorOutput {
    fn from(format: Format) -> Self {
        Self::new(format)
    }
}

impl ColorOutput {
    /// Writes every channel, without blending.
    pub fn new(format: Format) -> Self {
        Self { format, blend: None, writes: ColorWrites::all() }
    }

    setters! {
        /// Blends.
        blend: Blend,
        /// Sets the channels that are written.
        writes: ColorWrites,
    }

    /// `output` is what the fragment stage has at this location.
    pub(super) fn check(&self, maker: &Maker, samples: u32, output: Option<&Varying>) -> Result<ColorTarget> {
        let Self { format, blend, writes } = *self;
        if format == Format::None {
            return Ok(ColorTarget::default());
        }
        ensure!(!format.is_depth_stencil(), Format, "{format:?} is not a colour format; pass it to `depth`");
        ensure!(ColorWrites::all().contains(writes), Descriptor, "the write mask has unknown bits");
        maker.require_format(format, FormatSupport::RENDER_TARGET)?;
        maker.require_samples(format, samples)?;
        let Some(&Varying { scalar, components, .. }) = output else {
            ensure!(
                writes.is_empty(),
                Interface,
                "the fragment stage has no such output; add it, or write no channels"
            );
            return Ok(ColorTarget { format, ..ColorTarget::default() });
        };
        let fits = scalar.widened() == Scalar::from(format.encoding()) && components >= format.channels();
        ensure!(fits, Interface, "the fragment stage gives {components} of {scalar:?}, which do not fill {format:?}");
        let Some(Blend { color, alpha }) = blend else {
            return Ok(ColorTarget { format, writes, ..ColorTarget::default() });
        };
        maker.require_format(format, FormatSupport::BLEND)?;
        for BlendEquation { src, dst, op } in [color, alpha] {
            let has_factors = !matches!(op, BlendOp::Min | BlendOp::Max);
            ensure!(
                has_factors || [src, dst] == [BlendFactor::One; 2],
                Descriptor,
                "with {op:?}, both factors must be One"
            );
        }
        let reads_alpha = [color.src, color.dst].iter().any(|factor| {
            matches!(*factor, BlendFactor::SrcAlpha | BlendFactor::OneMinusSrcAlpha | BlendFactor::SrcAlphaSaturated)
                || matches!(*factor, BlendFactor::Src1Alpha | BlendFactor::OneMinusSrc1Alpha)
        });
        ensure!(
            components == 4 || !reads_alpha,
            Interface,
            "blending reads an alpha that the fragment stage does not give"
        );
        Ok(ColorTarget { format, writes, color, alpha, blends: true, ..ColorTarget::default() })
    }
}

bitflags::bitflags! {
    /// The parts of a depth-stencil target.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Aspects: u8 {
        const DEPTH = 1;
        const STENCIL = 2;
    }
}

/// The formats, sample count and layers on which a pass and its pipelines must agree.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Signature {
    pub colors: [Format; MAX_COLOR_TARGETS],
    pub depth: Format,
    pub samples: u32,
    pub views: u32,
}

impl Signature {
    /// The locations up to the last that is used.
    pub fn color_count(&self) -> usize {
        self.colors.iter().rposition(|&format| format != Format::None).map_or(0, |last| last + 1)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "colours {:?}, depth {:?} and {} samples",
            &self.colors[..self.color_count()],
            self.depth,
            self.samples
        )?;
        if self.views > 1 { write!(f, ", in {} views", self.views) } else { Ok(()) }
    }
}
