//! Textures.

use super::{SharedMemoryObject, TextureRegion, View, ViewDesc, ViewObject};
use crate::{
    Result,
    backend::{Adapter, Blank, Declared, Driver, Object, Registry, Slot},
    object::{Contents, Creation, Maker, Stored},
    wire::{Mention, Shared},
};
use rhi_abi::{
    self as abi, Features, Format, FormatSupport, Handle, Limits, Subresources, TextureKind, TextureUsage,
    command::State,
};
use smallvec::smallvec;
use std::{any::Any, sync::Arc};

/// How to make a [`Texture`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureDesc {
    /// A name for errors and debuggers.
    pub label: String,
    /// Its shape.
    pub kind: TextureKind,
    /// Width, height, and the depth of a 3D texture or else the number of layers.
    pub size: [u32; 3],
    /// Its format.
    pub format: Format,
    /// The number of mips.
    pub mips: u32,
    /// Samples a texel: 1, or 4 for a multisampled target.
    pub samples: u32,
    /// How it may be bound; `SAMPLED` by default.
    pub usage: TextureUsage,
    /// What a switch or a loss does to its contents.
    pub contents: Contents,
}

wire!(TextureDesc { label, kind, size, format, mips, samples, usage, contents });

impl TextureDesc {
    /// A texture of any shape, with one mip.
    pub fn new(kind: TextureKind, size: [u32; 3], format: Format) -> Self {
        let (usage, contents) = (TextureUsage::SAMPLED, Contents::Preserve);
        Self { label: String::new(), kind, size, format, mips: 1, samples: 1, usage, contents }
    }

    /// One image.
    pub fn d2([width, height]: [u32; 2], format: Format) -> Self {
        Self::new(TextureKind::D2, [width, height, 1], format)
    }

    /// One image that is drawn into and then sampled.
    pub fn target(size: [u32; 2], format: Format) -> Self {
        Self::d2(size, format).usage(TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED)
    }

    /// Six square faces.
    pub fn cube(side: u32, format: Format) -> Self {
        Self::new(TextureKind::Cube, [side, side, 6], format)
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Sets the number of mips.
        mips: u32,
        /// Sets the samples a texel.
        samples: u32,
        /// Sets how it may be bound.
        usage: TextureUsage,
        /// Sets what a switch or a loss does to its contents.
        contents: Contents,
    }

    /// Gives it every mip down to one texel.
    #[must_use]
    pub fn all_mips(self) -> Self {
        Self { mips: self.most_mips(), ..self }
    }

    fn most_mips(&self) -> u32 {
        let [width, height, depth] = self.size;
        match self.kind {
            TextureKind::D1 => 1,
            TextureKind::D3 => (width | height | depth | 1).ilog2() + 1,
            _ => (width | height | 1).ilog2() + 1,
        }
    }

    /// The bytes that the texture would hold, if the device would make it.
    pub(crate) fn checked_bytes(&self, maker: &Maker) -> Result<u64> {
        self.check(maker).map_err(|error| error.during(TextureObject::named(&self.label)))?;
        Ok(bytes(self.kind, self.size, self.format, self.mips) * u64::from(self.samples))
    }

    pub(crate) fn resolve(&self, maker: &Maker) -> Result<impl FnOnce(Slot) -> TextureObject + use<>> {
        let Self { kind, size, format, mips, samples, usage, .. } = *self;
        let bytes = self.checked_bytes(maker)?;
        let stored = maker.patiently(|| Stored::new(self.contents, bytes))?;
        Ok(move |slot| TextureObject {
            slot,
            kind,
            size,
            format,
            mips,
            samples,
            usage,
            stored,
            is_wrapped: false,
            memory: None,
        })
    }

    fn check(&self, maker: &Maker) -> Result<()> {
        let Self { kind, size: size @ [width, height, layers], format, mips, samples, usage, .. } = *self;
        ensure!(!size.contains(&0), Descriptor, "the size {size:?} is empty");
        ensure!(TextureUsage::all().contains(usage), Descriptor, "the usage has unknown bits");
        ensure!(kind != TextureKind::D1 || height == 1, Descriptor, "a 1D texture has a height of 1, not {height}");
        check_size(maker.limits(), kind, size)?;
        if kind != TextureKind::D3 {
            check_shape(kind, [width, height], layers)?;
        }
        let most = self.most_mips();
        ensure!(
            (1..=most).contains(&mips),
            Descriptor,
            "a {kind:?} texture of {size:?} has 1 to {most} mips, not {mips}"
        );

        maker.require_format(format, needed_support(usage))?;
        maker.require_samples(format, samples)?;
        let flat = !matches!(kind, TextureKind::D1 | TextureKind::D3);
        let needs_flat = format.is_compressed() || format.is_depth_stencil();
        ensure!(flat || !needs_flat, Format, "a {kind:?} texture cannot be {format:?}");
        let is_target = usage.contains(TextureUsage::RENDER_TARGET);
        ensure!(kind != TextureKind::D1 || !is_target, Usage, "a 1D texture cannot be a render target");
        let has_twin = format.srgb() != format.linear();
        ensure!(has_twin || !usage.contains(TextureUsage::REINTERPRET_SRGB), Format, "{format:?} has no sRGB twin");
        ensure!(
            samples == 1 || kind == TextureKind::D2 && mips == 1 && is_target && !usage.contains(TextureUsage::STORAGE),
            Descriptor,
            "a multisampled texture is a D2 render target with one mip, and is not for storage"
        );
        let is_shadowed = self.contents == Contents::Shadow;
        ensure!(
            !is_shadowed || samples == 1 && !format.is_depth_stencil(),
            Descriptor,
            "a depth-stencil or multisampled texture gets its contents by drawing, so it cannot have a shadow"
        );
        Ok(())
    }
}

fn check_size(limits: &Limits, kind: TextureKind, [width, height, layers]: [u32; 3]) -> Result<()> {
    if kind == TextureKind::D3 {
        ensure_limit!(limits, max_texture_size_3d, width.max(height).max(layers), "the longest side");
    } else {
        ensure_limit!(limits, max_texture_size, width.max(height), "the longest side");
        ensure_limit!(limits, max_texture_layers, layers, "the number of layers");
    }
    Ok(())
}

fn needed_support(usage: TextureUsage) -> FormatSupport {
    let mut needed = FormatSupport::SAMPLED;
    needed.set(FormatSupport::STORAGE, usage.contains(TextureUsage::STORAGE));
    needed.set(FormatSupport::RENDER_TARGET, usage.contains(TextureUsage::RENDER_TARGET));
    needed
}

/// Of all its mips, without gaps.
fn bytes(kind: TextureKind, size: [u32; 3], format: Format, mips: u32) -> u64 {
    let [block_width, block_height] = format.block_size();
    let blocks = (0..mips).map(|mip| mip_size(kind, size, mip)).map(|[width, height, depth]| {
        u64::from(width.div_ceil(block_width)) * u64::from(height.div_ceil(block_height)) * u64::from(depth)
    });
    blocks.sum::<u64>() * u64::from(format.block_bytes())
}

fn mip_size(kind: TextureKind, size: [u32; 3], mip: u32) -> [u32; 3] {
    let [width, height, depth] = size.map(|side| side.checked_shr(mip).unwrap_or(0).max(1));
    [width, height, if kind == TextureKind::D3 { depth } else { size[2] }]
}

/// Checks the layers of a texture or view against its kind.
pub(super) fn check_shape(kind: TextureKind, [width, height]: [u32; 2], layers: u32) -> Result<()> {
    let (fits, rule) = match kind {
        TextureKind::D2Array => (true, ""),
        TextureKind::Cube => (layers == 6 && width == height, "6 square layers"),
        TextureKind::CubeArray => (layers.is_multiple_of(6) && width == height, "a multiple of 6 square layers"),
        _ => (layers == 1, "1 layer"),
    };
    ensure!(fits, Descriptor, "{kind:?} means {rule}, not {layers} of {width}×{height}");
    Ok(())
}

/// Images in GPU memory. A clone is the same texture, and dropping one that the GPU still uses is fine.
///
/// Wherever a [`View`] is wanted, a texture stands for the view of all of it.
#[derive(Clone)]
pub struct Texture(pub(crate) View);

handle!(Texture, |this| this.0.0.texture);

impl Shared for Texture {
    fn mention(&self) -> Mention {
        self.object().clone()
    }

    fn stands_for(&self) -> Option<&dyn Any> {
        Some(&self.0)
    }
}

pub(crate) struct TextureObject {
    pub slot: Slot,
    pub kind: TextureKind,
    pub size: [u32; 3],
    pub format: Format,
    pub mips: u32,
    pub samples: u32,
    pub usage: TextureUsage,
    pub stored: Stored,
    /// Whether it began as the program's own, whose state between lists the manual fixes.
    pub is_wrapped: bool,
    /// What it shares with other targets.
    pub memory: Option<Arc<SharedMemoryObject>>,
}

impl Maker<'_> {
    pub fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(self.registry(), &self.create(&desc.label, desc.resolve(self)?)?)
    }
}

impl Texture {
    /// The whole view is built on first use, since many textures are only ever seen through other views.
    pub(crate) fn new(registry: &Arc<Registry>, texture: &Arc<TextureObject>) -> Result<Self> {
        ViewObject::new(registry, texture, &ViewDesc::new(), texture.usage).map(|view| Self(View(view)))
    }

    pub(crate) fn object(&self) -> &Arc<TextureObject> {
        &self.0.0.texture
    }

    /// Its shape.
    pub fn kind(&self) -> TextureKind {
        self.object().kind
    }

    /// The width and height of mip 0.
    pub fn size(&self) -> [u32; 2] {
        self.0.size()
    }

    /// The width, height, and depth or layers of a mip.
    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        self.object().mip_size(mip)
    }

    /// The number of layers, which is 1 for a 3D texture.
    pub fn layers(&self) -> u32 {
        self.object().layers()
    }

    /// The number of mips.
    pub fn mips(&self) -> u32 {
        self.object().mips
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.object().format
    }

    /// Samples a texel.
    pub fn samples(&self) -> u32 {
        self.object().samples
    }

    /// How it may be bound.
    pub fn usage(&self) -> TextureUsage {
        self.object().usage
    }

    /// All of one mip, for a write, read or copy. Narrow it with the region's own methods.
    pub fn mip(&self, mip: u32) -> TextureRegion<'_> {
        TextureRegion::new(self, mip)
    }
}

impl AsRef<View> for Texture {
    fn as_ref(&self) -> &View {
        &self.0
    }
}

impl TextureObject {
    pub fn layers(&self) -> u32 {
        if self.kind == TextureKind::D3 { 1 } else { self.size[2] }
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        mip_size(self.kind, self.size, mip)
    }

    pub fn whole(&self) -> Subresources {
        Subresources { first_mip: 0, mips: self.mips, first_layer: 0, layers: self.layers() }
    }

    pub fn subresource_count(&self) -> usize {
        self.mips as usize * self.layers() as usize
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.kind, self.size, self.format, self.mips) * u64::from(self.samples)
    }

    /// Whether a pass can write it. One that cannot needs no tracking in passes.
    pub fn is_writable_in_passes(&self) -> bool {
        self.usage.intersects(TextureUsage::RENDER_TARGET | TextureUsage::STORAGE)
    }

    /// Whether copies cannot reach all of it, so that the host must zero and move its contents by drawing.
    pub fn is_opaque(&self) -> bool {
        self.samples > 1 || self.format.is_depth_stencil()
    }

    pub fn target_state(&self) -> State {
        if self.format.is_depth_stencil() { State::DepthTarget } else { State::ColorTarget }
    }

    /// The state that it is in between lists. A GPU may have to decompress a depth or multisampled target for sampling,
    /// so only a list that samples one takes it there.
    pub fn resting_state(&self) -> State {
        let rests_as_target = !self.is_wrapped && self.is_opaque() || self.memory.is_some();
        let is_sampled = self.usage.contains(TextureUsage::SAMPLED) && !rests_as_target;
        if is_sampled || !self.is_writable_in_passes() {
            State::Sampled
        } else if self.usage.contains(TextureUsage::RENDER_TARGET) {
            self.target_state()
        } else {
            State::Storage
        }
    }

    fn memory_on(&self, adapter: &Adapter) -> Option<&SharedMemoryObject> {
        self.memory.as_deref().filter(|_| adapter.offer.of_plugin().contains(Features::ALIASING))
    }

    /// For the calls that reach a texture between lists.
    pub fn check_lasting(&self) -> Result<()> {
        let slot = &self.slot;
        ensure!(
            self.memory.is_none(),
            Usage,
            "{slot} shares its memory, and holds nothing between lists; copy it in one"
        );
        Ok(())
    }

    pub fn native_desc(&self, adapter: &Adapter) -> abi::TextureDesc<'_> {
        let Self { kind, size, format, mips, samples, .. } = *self;
        let (label, usage, format) =
            (self.slot.label().into(), self.native_usage(), self.native_format(adapter, format));
        abi::TextureDesc { label, usage, kind, size, format, mips, samples, ..Default::default() }
    }

    /// The usage, with what the host itself needs added.
    pub fn native_usage(&self) -> TextureUsage {
        let mut usage = self.usage;
        if self.is_opaque() {
            usage |= TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED;
        }
        if self.resting_state() == State::Sampled {
            usage |= TextureUsage::SAMPLED;
        }
        usage
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        let Self { kind, size, format, mips, samples, usage, .. } = *self;
        let (label, contents) = (self.slot.label().into(), self.stored.policy);
        visit(&Creation::create_texture {
            desc: (&TextureDesc { label, kind, size, format, mips, samples, usage, contents }).into(),
        });
        Ok(())
    }
}

impl Object for TextureObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        check_size(&adapter.limits, self.kind, self.size)?;
        adapter.require(self.native_features())?;
        let samples = FormatSupport::samples(self.samples).unwrap_or_default();
        adapter.require_format(self.format, needed_support(self.usage) | samples)
    }

    fn native_bytes(&self, adapter: &Adapter) -> Option<u64> {
        let Self { kind, size, format, mips, samples, .. } = *self;
        let own = bytes(kind, size, self.native_format(adapter, format), mips) * u64::from(samples);
        Some(if self.memory_on(adapter).is_some() { 0 } else { own })
    }

    fn blank(&self) -> Blank {
        Blank { undefined: true, parts: smallvec![self.memory.is_none(); self.subresource_count()] }
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let desc = self.native_desc(&driver.adapter);
        // SAFETY: `TextureDesc::check` accepted these fields, and the texture owns the memory that was described with them.
        unsafe {
            match self.memory_on(&driver.adapter) {
                Some(memory) => driver.create_texture_in(memory, &desc),
                None => driver.create(driver.table.create_texture, &desc),
            }
        }
    }
}
