//! What a render pass draws into.

use super::{Owner, Recording};
use crate::{
    Result,
    base::MAX_COLOR_TARGETS,
    object::{Signature, Use, View, ViewObject},
};
use rhi_abi::{
    Encoding, Format, FormatSupport, TextureKind, TextureUsage,
    command::{BeginRenderPass, ColorAttachment, DepthAttachment, EndRenderPass, LoadOp, StoreOp},
};
use std::sync::Arc;

/// A colour with linear channels, even for an sRGB target. For an integer target, the integers themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f64,
    /// Green.
    pub g: f64,
    /// Blue.
    pub b: f64,
    /// Alpha.
    pub a: f64,
}

wire!(Color { r, g, b, a });

impl Color {
    /// All zeroes.
    pub const TRANSPARENT: Self = Self::new(0.0, 0.0, 0.0, 0.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);

    /// A colour with this alpha.
    pub const fn new(r: f64, g: f64, b: f64, a: f64) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour.
    pub const fn rgb(r: f64, g: f64, b: f64) -> Self {
        Self::new(r, g, b, 1.0)
    }

    pub(super) fn channels(self) -> [f64; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// APIs disagree on values that the format cannot hold, so those are clamped here.
    fn bits(self, format: Format) -> [u32; 4] {
        let bits = |channel| match format {
            Format::Rgb10a2Uint => [10, 10, 10, 2][channel],
            _ => format.block_bytes() * 8 / format.channels(),
        };
        std::array::from_fn(|channel| {
            let (value, levels) = (self.channels()[channel], 2f64.powi(bits(channel) as i32));
            match format.encoding() {
                Encoding::Uint => value.clamp(0.0, levels - 1.0) as u32,
                Encoding::Sint => value.clamp(-levels / 2.0, levels / 2.0 - 1.0) as i32 as u32,
                Encoding::Unorm | Encoding::Srgb | Encoding::Snorm if value.is_nan() => 0,
                Encoding::Unorm | Encoding::Srgb => (value.clamp(0.0, 1.0) as f32).to_bits(),
                Encoding::Snorm => (value.clamp(-1.0, 1.0) as f32).to_bits(),
                _ => (value as f32).to_bits(),
            }
        })
    }
}

impl<T: Into<f64>> From<[T; 4]> for Color {
    fn from([r, g, b, a]: [T; 4]) -> Self {
        Self::new(r.into(), g.into(), b.into(), a.into())
    }
}

/// A texture or view that a pass draws into. Colour targets take the `@location`s in their order, and a pass may have
/// one depth-stencil target anywhere among them.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    view: Option<&'a View>,
    resolve: Option<&'a View>,
    color: Option<Color>,
    depth: Option<f32>,
    stencil: Option<u8>,
    slice: u32,
    discard: bool,
    read_only: bool,
}

wire!(Target<'a> { view, resolve, color, depth, stencil, slice, discard, read_only });

impl<'a> Target<'a> {
    /// Leaves a `@location` without a target.
    pub const UNUSED: Self = Self {
        view: None,
        resolve: None,
        color: None,
        depth: None,
        stencil: None,
        slice: 0,
        discard: false,
        read_only: false,
    };

    /// A target of any kind that starts with what it holds.
    pub fn load(view: &'a impl AsRef<View>) -> Self {
        Self { view: Some(view.as_ref()), ..Self::UNUSED }
    }

    /// A colour target that starts as one colour.
    pub fn clear(view: &'a impl AsRef<View>, color: impl Into<Color>) -> Self {
        Self { color: Some(color.into()), ..Self::load(view) }
    }

    /// A depth target that starts at one depth and, if it has a stencil, with a stencil of zero.
    pub fn clear_depth(view: &'a impl AsRef<View>, depth: f32) -> Self {
        Self { depth: Some(depth), stencil: view.as_ref().format().has_stencil().then_some(0), ..Self::load(view) }
    }

    /// A depth-stencil target that is only tested against, and so may be sampled in the same pass.
    pub fn read_only(view: &'a impl AsRef<View>) -> Self {
        Self { read_only: true, ..Self::load(view) }
    }

    /// Starts the stencil at one value.
    #[must_use]
    pub fn clear_stencil(self, stencil: u8) -> Self {
        Self { stencil: Some(stencil), ..self }
    }

    /// Starts the stencil with what it holds.
    #[must_use]
    pub fn load_stencil(self) -> Self {
        Self { stencil: None, ..self }
    }

    /// Averages the samples into `view` as the pass ends.
    #[must_use]
    pub fn resolve(self, view: &'a impl AsRef<View>) -> Self {
        Self { resolve: Some(view.as_ref()), ..self }
    }

    /// Does not keep the result, which saves memory traffic. Later lists find zeroes, and this one may not read it.
    #[must_use]
    pub fn discard(self) -> Self {
        Self { discard: true, ..self }
    }

    setters! {
        /// Chooses the slice of a 3D texture.
        slice: u32,
    }

    pub(crate) fn kept(self) -> Self {
        Self { discard: false, ..self }
    }

    fn store(&self) -> StoreOp {
        if self.discard { StoreOp::Discard } else { StoreOp::Store }
    }
}

/// The checked targets of a pass.
#[derive(Default)]
pub(super) struct Attachments {
    pub begin: BeginRenderPass,
    pub signature: Signature,
    colors: [ColorAttachment; MAX_COLOR_TARGETS],
}

impl Attachments {
    pub fn colors(&self) -> &[ColorAttachment] {
        &self.colors[..self.signature.color_count()]
    }

    /// Checks the targets, and adds their uses to the current scope.
    pub fn add_all(&mut self, recording: &mut Recording, targets: &[Target], owner: &dyn Owner) -> Result<()> {
        let mut location = 0;
        for target in targets {
            if target.view.is_some_and(|view| view.format().is_depth_stencil()) {
                self.add(recording, target, 0)?;
                continue;
            }
            ensure_limit!(recording.store.limits, max_color_targets, location + 1, "the number of colour targets");
            self.add(recording, target, location)?;
            if let Some(resolve) = target.resolve {
                owner.hold(&mut |maker| maker.require_format(resolve.format(), FormatSupport::RESOLVE))?;
            }
            location += 1;
        }
        ensure!(self.signature.samples > 0, Target, "a pass needs a target");
        Ok(())
    }

    fn add(&mut self, recording: &mut Recording, target: &Target, location: usize) -> Result<()> {
        let Some(view) = target.view else { return Ok(()) };
        let ViewObject { slot, texture, format, range, kind, .. } = &*view.0;
        slot.check_owner(&recording.registry)?;
        view.0.check_usage(TextureUsage::RENDER_TARGET)?;
        if self.signature.samples == 0 {
            (self.begin.size, self.begin.samples, self.signature.samples) =
                (view.size(), texture.samples, texture.samples);
        }
        let (own, first) = ((view.size(), texture.samples), (self.begin.size, self.begin.samples));
        ensure!(own == first, Target, "{slot} has the size and samples {own:?}, and the first target {first:?}");
        let slices = if *kind == TextureKind::D3 { texture.mip_size(range.first_mip)[2] } else { 1 };
        ensure!(target.slice < slices, Range, "{slot} has no slice {}, only {slices}", target.slice);
        ensure!(slices == 1 || !target.discard, Target, "one slice of {slot} cannot be discarded");
        let clears_what_it_has = (target.color.is_none() || !format.is_depth_stencil())
            && (target.depth.is_none() || format.has_depth())
            && (target.stencil.is_none() || format.has_stencil());
        ensure!(clears_what_it_has, Target, "{slot} is {format:?}; use `clear` for colour and `clear_depth` for depth");

        if format.is_depth_stencil() {
            self.add_depth(recording, target, &view.0)?;
        } else {
            ensure!(!target.read_only, Target, "{slot} is a colour target, which cannot be read-only");
            recording.use_texture(texture, *range, Use::ColorTarget, target.color.is_some() && slices == 1)?;
            self.signature.colors[location] = *format;
            self.colors[location] = ColorAttachment {
                view: recording.retain(&view.0),
                slice: target.slice,
                resolve: target.resolve.map(|into| add_resolve(recording, view, into)).transpose()?.unwrap_or_default(),
                load: load(target.color),
                store: target.store(),
                clear: target.color.map_or([0; 4], |color| color.bits(*format)),
            };
        }
        if target.discard {
            recording.discard(texture, *range);
        }
        Ok(())
    }

    fn add_depth(&mut self, recording: &mut Recording, target: &Target, view: &Arc<ViewObject>) -> Result<()> {
        let (Target { depth, stencil, read_only, .. }, ViewObject { slot, format, .. }) = (*target, &**view);
        ensure!(self.signature.depth == Format::None, Target, "{slot} is a second depth-stencil target");
        ensure!(target.resolve.is_none(), Target, "{slot} is depth-stencil, which cannot be resolved");
        ensure!(
            depth.is_none_or(|depth| (0.0..=1.0).contains(&depth)),
            Range,
            "the depth of {slot} must be cleared to 0 to 1"
        );
        ensure!(
            !read_only || depth.is_none() && stencil.is_none() && !target.discard,
            Target,
            "{slot} is read-only, so it is not cleared or discarded"
        );
        let overwrites = (depth.is_some(), stencil.is_some()) == (format.has_depth(), format.has_stencil());
        recording.use_texture(
            &view.texture,
            view.range,
            if read_only { Use::Sampled } else { Use::DepthTarget },
            overwrites,
        )?;
        let store = |has_aspect| if has_aspect { target.store() } else { StoreOp::Store };
        self.signature.depth = *format;
        self.begin.depth = DepthAttachment {
            view: recording.retain(view),
            read_only: read_only.into(),
            depth_load: load(depth),
            depth_store: store(format.has_depth()),
            clear_depth: depth.unwrap_or_default(),
            stencil_load: load(stencil),
            stencil_store: store(format.has_stencil()),
            clear_stencil: stencil.unwrap_or_default().into(),
        };
        Ok(())
    }
}

fn add_resolve(recording: &mut Recording, from: &View, into: &View) -> Result<rhi_abi::command::ObjectId> {
    into.0.slot.check_owner(&recording.registry)?;
    into.0.check_usage(TextureUsage::RENDER_TARGET)?;
    ensure!(
        from.samples() > 1 && into.samples() == 1,
        Target,
        "to be resolved, {from:?} must have several samples and {into:?} one"
    );
    let fits = (from.size(), from.format()) == (into.size(), into.format()) && into.0.kind != TextureKind::D3;
    ensure!(fits, Target, "{into:?} must be 2D, with the size and format of {from:?}");
    recording.use_texture(&into.0.texture, into.0.range, Use::ResolveTarget, true)?;
    Ok(recording.retain(&into.0))
}

fn load<T>(clear: Option<T>) -> LoadOp {
    if clear.is_some() { LoadOp::Clear } else { LoadOp::Load }
}

impl Recording {
    /// Zeroes a view that can be drawn into, or one slice of it, with a pass that draws nothing.
    pub(crate) fn zero_target(&mut self, view: &View, slice: u32) -> Result<()> {
        let format = view.format();
        let target = Target {
            color: (!format.is_depth_stencil()).then_some(Color::TRANSPARENT),
            depth: format.has_depth().then_some(0.0),
            stencil: format.has_stencil().then_some(0),
            slice,
            ..Target::load(view)
        };
        let mut attachments = Attachments::default();
        self.begin_scope();
        attachments.add(self, &target, 0)?;
        self.emit_barriers();
        self.stream.push_with(attachments.begin, attachments.colors());
        self.stream.push(EndRenderPass {});
        Ok(())
    }
}
