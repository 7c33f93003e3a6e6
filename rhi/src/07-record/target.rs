//! What a render pass draws into.

use super::{Owner, Recording, ending::Resolve};
use crate::{
    Result,
    base::{MAX_COLOR_TARGETS, MAX_VIEWS},
    object::{Aspects, Signature, Use, View, ViewObject},
};
use rhi_abi::{
    Aspect, Encoding, Format, FormatSupport, TextureKind, TextureUsage,
    command::{BeginRenderPass, ColorAttachment, DepthAttachment, EndRenderPass, LoadOp, StoreOp},
};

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

/// Which of its samples gives a texel its depth, as a depth target is [resolved](Target::resolve).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DepthResolve {
    /// Sample 0.
    #[default]
    First,
    /// The least.
    Min,
    /// The greatest.
    Max,
}

wire_enum!(DepthResolve { 0 First, 1 Min, 2 Max });

/// A texture or view that a pass draws into. Colour targets take the `@location`s in their order, and a pass may have
/// one depth-stencil target anywhere among them.
///
/// Targets with 2 to 16 layers get every draw in each layer, from pipelines with as many
/// [`views`](crate::RenderPipelineDesc::views).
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
    read_only_aspect: Aspect,
    depth_resolve: DepthResolve,
}

wire!(Target<'a> { view, resolve, color, depth, stencil, slice, discard, read_only,
    read_only_aspect [since 2: Aspect::All], depth_resolve [since 2: DepthResolve::First] });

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
        read_only_aspect: Aspect::All,
        depth_resolve: DepthResolve::First,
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

    /// A depth-stencil target whose depth is only tested against and may be sampled, while its stencil is written. It
    /// costs two copies of the target, and the memory of one.
    pub fn read_only_depth(view: &'a impl AsRef<View>) -> Self {
        Self { read_only_aspect: Aspect::Depth, ..Self::read_only(view) }
    }

    /// As [`Self::read_only_depth`], with the aspects the other way round.
    pub fn read_only_stencil(view: &'a impl AsRef<View>) -> Self {
        Self { read_only_aspect: Aspect::Stencil, ..Self::read_only(view) }
    }

    /// Starts the depth at one value.
    #[must_use]
    pub fn with_depth(self, depth: f32) -> Self {
        Self { depth: Some(depth), ..self }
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

    /// Averages the samples into `view` as the pass ends. For a depth target, `view` gets
    /// [one of the depths](Self::depth_resolve) and, if it has a stencil, zeroes there.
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
        /// Chooses which depth is resolved.
        depth_resolve: DepthResolve,
    }

    /// Its view, if one aspect of that is read-only and the other is not.
    #[inline]
    pub(super) fn partly_read_only(&self) -> Option<&'a View> {
        let has_both = |view: &&View| view.format().has_depth() && view.format().has_stencil();
        self.view.filter(|_| self.read_only && self.read_only_aspect != Aspect::All).filter(has_both)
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
    pub read_only: Aspects,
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
        let image = if range.layers > 1 { first_layer(recording, view)? } else { view };
        image.0.check_usage(TextureUsage::RENDER_TARGET)?;
        if self.signature.samples == 0 {
            self.signature.views = range.layers;
            (self.begin.size, self.begin.samples, self.signature.samples) =
                (view.size(), texture.samples, texture.samples);
        }
        let (own, first) = ((view.size(), texture.samples), (self.begin.size, self.begin.samples));
        ensure!(own == first, Target, "{slot} has the size and samples {own:?}, and the first target {first:?}");
        let (layers, views) = (range.layers, self.signature.views);
        ensure!(layers == views, Target, "{slot} has {layers} layers, and the first target {views}");
        let slices = if *kind == TextureKind::D3 { texture.mip_size(range.first_mip)[2] } else { 1 };
        ensure!(target.slice < slices, Range, "{slot} has no slice {}, only {slices}", target.slice);
        ensure!(slices == 1 || !target.discard, Target, "one slice of {slot} cannot be discarded");
        let clears_what_it_has = (target.color.is_none() || !format.is_depth_stencil())
            && (target.depth.is_none() || format.has_depth())
            && (target.stencil.is_none() || format.has_stencil());
        ensure!(clears_what_it_has, Target, "{slot} is {format:?}; use `clear` for colour and `clear_depth` for depth");

        if format.is_depth_stencil() {
            self.add_depth(recording, target, view, image)?;
        } else {
            ensure!(!target.read_only, Target, "{slot} is a colour target, which cannot be read-only");
            recording.use_texture(texture, *range, Use::ColorTarget, target.color.is_some() && slices == 1)?;
            self.signature.colors[location] = *format;
            // No list knows what its shaders read through tables, so none could zero it first.
            let is_in_reach_of_tables =
                recording.store.has_tables && texture.samples == 1 && texture.usage.contains(TextureUsage::SAMPLED);
            self.colors[location] = ColorAttachment {
                view: recording.retain(&image.0),
                slice: target.slice,
                resolve: target.resolve.map(|into| add_resolve(recording, view, into)).transpose()?.unwrap_or_default(),
                load: load(target.color),
                store: if is_in_reach_of_tables { StoreOp::Store } else { target.store() },
                clear: target.color.map_or([0; 4], |color| color.bits(*format)),
            };
        }
        // The samples of depth are read after the pass.
        if target.discard && !(format.is_depth_stencil() && target.resolve.is_some()) {
            recording.discard(texture, *range);
        }
        Ok(())
    }

    /// `image` is the first layer of `view`.
    fn add_depth(&mut self, recording: &mut Recording, target: &Target, view: &View, image: &View) -> Result<()> {
        let (Target { depth, stencil, .. }, ViewObject { slot, format, .. }) = (*target, &*view.0);
        ensure!(self.signature.depth == Format::None, Target, "{slot} is a second depth-stencil target");
        ensure!(
            depth.is_none_or(|depth| (0.0..=1.0).contains(&depth)),
            Range,
            "the depth of {slot} must be cleared to 0 to 1"
        );
        self.read_only = match target.read_only_aspect {
            _ if !target.read_only => Aspects::empty(),
            Aspect::Depth if format.has_depth() => Aspects::DEPTH,
            Aspect::Stencil if format.has_stencil() => Aspects::STENCIL,
            Aspect::All => Aspects::all(),
            other => return Err(invalid!(Format, "{slot} is {format:?}, which has no {other:?} aspect")),
        };
        let mut cleared = if target.discard { Aspects::all() } else { Aspects::empty() };
        cleared.extend(depth.map(|_| Aspects::DEPTH).into_iter().chain(stencil.map(|_| Aspects::STENCIL)));
        ensure!(!cleared.intersects(self.read_only), Target, "{slot} is read-only, so it is not cleared or discarded");
        if let Some(into) = target.resolve {
            check_resolve(recording, view, into)?;
            let fits = view.size() == into.size() && format.has_depth() && into.format().has_depth();
            ensure!(fits, Target, "{view:?} and {into:?} must have depth, and the same size");
            let (from, into, mode) = (view.clone(), into.clone(), target.depth_resolve);
            recording.ending.resolve = Some(Resolve { from, into, mode, discards: target.discard });
        }
        let twin = recording.ending.twin.as_ref().map(|[_, twin]| twin.clone());
        let (view, image) = twin.as_ref().map_or((view, image), |twin| (twin, twin));
        let read_only = target.read_only && twin.is_none();
        let overwrites = (depth.is_some(), stencil.is_some()) == (format.has_depth(), format.has_stencil());
        let usage = if read_only { Use::Sampled } else { Use::DepthTarget };
        recording.use_texture(&view.0.texture, view.0.range, usage, overwrites)?;
        let store = |has_aspect| if has_aspect && target.resolve.is_none() { target.store() } else { StoreOp::Store };
        self.signature.depth = *format;
        self.begin.depth = DepthAttachment {
            view: recording.retain(&image.0),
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

#[cold]
fn first_layer<'a>(recording: &mut Recording, view: &'a View) -> Result<&'a View> {
    let count = view.0.range.layers;
    ensure!(count <= MAX_VIEWS, Limit, "{view:?} has {count} layers, and a pass at most {MAX_VIEWS}; view fewer");
    let first = &view.0.layers()?[0];
    let id = recording.retain(&first.0);
    recording.ending.layered.push((id, view.clone()));
    Ok(first)
}

fn check_resolve(recording: &Recording, from: &View, into: &View) -> Result<()> {
    into.0.slot.check_owner(&recording.registry)?;
    into.0.check_usage(TextureUsage::RENDER_TARGET)?;
    ensure!(
        from.samples() > 1 && into.samples() == 1,
        Target,
        "to be resolved, {from:?} must have several samples and {into:?} one"
    );
    Ok(())
}

fn add_resolve(recording: &mut Recording, from: &View, into: &View) -> Result<rhi_abi::command::ObjectId> {
    check_resolve(recording, from, into)?;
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
