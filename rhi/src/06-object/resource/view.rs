//! Views: parts of textures, as shaders and passes see them.

use super::{Texture, TextureObject, texture::check_shape};
use crate::{
    Result,
    backend::{Driver, Object, Registry, Slot},
    object::{BindGroup, Creation, Maker},
    wire::{Mention, Shared},
};
use rhi_abi::{
    self as abi, Aspect, Encoding, Format, FormatSupport, Handle, SampleType, Subresources, TextureKind, TextureUsage,
};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

/// How to make a [`View`]. The default is all of the texture, as it was declared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewDesc {
    /// A name for errors and debuggers; the texture's own if empty.
    pub label: String,
    /// Its shape, if not the texture's. The four 2D kinds can view one another.
    pub kind: Option<TextureKind>,
    /// The sRGB or linear twin of the texture's format; that needs `TextureUsage::REINTERPRET_SRGB`.
    pub format: Option<Format>,
    /// What shaders read from a depth-stencil texture. With `All` they read the depth.
    pub aspect: Aspect,
    /// The mips, if not all.
    pub mips: Option<Range<u32>>,
    /// The layers, if not all.
    pub layers: Option<Range<u32>>,
}

wire!(ViewDesc { label, kind, format, aspect, mips, layers });

impl ViewDesc {
    /// All of the texture.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Sets its shape.
        kind: TextureKind,
        /// Reads and writes it as the sRGB or linear twin of the texture's format.
        format: Format,
        /// Chooses the depth or the stencil.
        aspect: Aspect,
        /// Chooses the mips.
        mips: Range<u32>,
        /// Chooses the layers.
        layers: Range<u32>,
    }

    /// Chooses one mip.
    #[must_use]
    pub fn mip(self, mip: u32) -> Self {
        self.mips(mip..mip.saturating_add(1))
    }

    /// Chooses one layer or face, as a plain 2D image.
    #[must_use]
    pub fn layer(self, layer: u32) -> Self {
        self.kind(TextureKind::D2).layers(layer..layer.saturating_add(1))
    }
}

/// A part of a texture, to bind or to draw into. It keeps the texture alive.
#[derive(Clone)]
pub struct View(pub(crate) Arc<ViewObject>);

handle!(View, |this| this.0);

impl Shared for View {
    fn mention(&self) -> Mention {
        if self.0.is_whole() { self.0.texture.clone() } else { self.0.clone() }
    }
}

/// What making a bind group reads comes first, to share a cache line, and spares it a look at the texture.
#[repr(C)]
pub(crate) struct ViewObject {
    pub kind: TextureKind,
    pub format: Format,
    /// Those of the texture's uses that this view can serve.
    usage: TextureUsage,
    /// What sampling it gives on every device. Some can also filter what is unfilterable here.
    pub sample_type: SampleType,
    pub is_multisampled: bool,
    pub is_writable_in_passes: bool,
    /// The handle that a backend last gave it, which may be stale.
    last_native: AtomicUsize,
    pub slot: Slot,
    pub texture: Arc<TextureObject>,
    pub aspect: Aspect,
    pub range: Subresources,
    pub helpers: Helpers,
}

/// What the host makes on first use, to do more with a target than backends do.
#[derive(Default)]
pub(crate) struct Helpers {
    pub layers: OnceLock<Vec<View>>,
    /// Of a texture like this image.
    pub twin: OnceLock<View>,
    pub depth: OnceLock<View>,
    pub depth_group: OnceLock<BindGroup>,
}

impl Maker<'_> {
    pub fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        let texture = texture.object();
        texture.slot.check_owner(self.registry())?;
        let view = ViewObject::new(self.registry(), texture, desc, texture.usage)
            .map_err(|error| error.during(format_args!("a view of {}", texture.slot)))?;
        self.backend.build(&*view)?;
        Ok(View(view))
    }
}

impl View {
    /// The width and height of its first mip.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.0.texture.mip_size(self.0.range.first_mip);
        [width, height]
    }

    /// The format that it is read and written as.
    pub fn format(&self) -> Format {
        self.0.format
    }

    /// Samples a texel.
    pub fn samples(&self) -> u32 {
        self.0.texture.samples
    }
}

impl AsRef<View> for View {
    fn as_ref(&self) -> &View {
        self
    }
}

impl ViewObject {
    /// A view with no native form yet, for those of `usage` that it can serve.
    pub fn new(
        registry: &Arc<Registry>,
        texture: &Arc<TextureObject>,
        desc: &ViewDesc,
        mut usage: TextureUsage,
    ) -> Result<Arc<Self>> {
        let span = |chosen: &Option<Range<u32>>, count: u32, noun: &str| {
            let Range { start, end } = chosen.clone().unwrap_or(0..count);
            ensure!(start < end && end <= count, Range, "{noun} {start}..{end} are not among its {count}");
            Ok((start, end - start))
        };
        let (first_mip, mips) = span(&desc.mips, texture.mips, "mips")?;
        let (first_layer, layers) = span(&desc.layers, texture.layers(), "layers")?;
        let kind = desc.kind.unwrap_or(texture.kind);
        let is_flat = |kind| !matches!(kind, TextureKind::D1 | TextureKind::D3);
        let related = kind == texture.kind || is_flat(kind) && is_flat(texture.kind) && texture.samples == 1;
        ensure!(related, Descriptor, "this {:?} texture cannot be seen as {kind:?}", texture.kind);
        check_shape(kind, [texture.size[0], texture.size[1]], layers)?;

        let format = desc.format.unwrap_or(texture.format);
        ensure!(
            format.linear() == texture.format.linear(),
            Format,
            "{:?} cannot be seen as {format:?}",
            texture.format
        );
        let allowed = format == texture.format || texture.usage.contains(TextureUsage::REINTERPRET_SRGB);
        ensure!(allowed, Usage, "to be seen as {format:?}, it needs `TextureUsage::REINTERPRET_SRGB`");
        let aspect = check_aspect(format, desc.aspect)?;

        usage.remove(TextureUsage::REINTERPRET_SRGB);
        if mips > 1 || format.is_srgb() || matches!(kind, TextureKind::Cube | TextureKind::CubeArray) {
            usage.remove(TextureUsage::STORAGE);
        }
        if mips > 1 || layers > 1 || aspect != Aspect::All {
            usage.remove(TextureUsage::RENDER_TARGET);
        }
        let range = Subresources { first_mip, mips, first_layer, layers };
        let label = if desc.label.is_empty() { texture.slot.label() } else { &desc.label };
        let sample_type = match format.encoding() {
            _ if aspect == Aspect::Stencil || format == Format::Stencil8 => SampleType::Uint,
            _ if format.has_depth() => SampleType::Depth,
            Encoding::Uint => SampleType::Uint,
            Encoding::Sint => SampleType::Sint,
            _ if FormatSupport::portable(format, format.required_features()).contains(FormatSupport::FILTER) => {
                SampleType::Float
            }
            _ => SampleType::UnfilterableFloat,
        };
        Ok(registry.add(label, |slot| Self {
            slot,
            texture: texture.clone(),
            sample_type,
            is_multisampled: texture.samples > 1,
            last_native: AtomicUsize::new(0),
            is_writable_in_passes: texture.is_writable_in_passes(),
            kind,
            format,
            aspect,
            range,
            usage,
            helpers: Helpers::default(),
        }))
    }

    /// A view of each of its layers, to draw into.
    pub fn layers(&self) -> Result<&[View]> {
        if let Some(layers) = self.helpers.layers.get() {
            return Ok(layers);
        }
        let Subresources { first_mip, mips, first_layer, layers } = self.range;
        let desc = ViewDesc::new().label(self.slot.label()).format(self.format).aspect(self.aspect);
        let (desc, usage) = (desc.mips(first_mip..first_mip + mips), self.texture.usage & TextureUsage::RENDER_TARGET);
        let view = |layer| Self::new(&self.slot.registry, &self.texture, &desc.clone().layer(layer), usage).map(View);
        let made = (first_layer..first_layer + layers).map(view).collect::<Result<_>>()?;
        Ok(self.helpers.layers.get_or_init(|| made))
    }

    #[inline]
    pub fn check_usage(&self, usage: TextureUsage) -> Result<()> {
        if self.usage.contains(usage) { Ok(()) } else { self.refuse_usage(usage) }
    }

    #[cold]
    fn refuse_usage(&self, usage: TextureUsage) -> Result<()> {
        let texture = &self.texture.slot;
        ensure!(
            self.texture.usage.contains(usage),
            Usage,
            "{texture} was not made with {usage:?}; add it to its usage"
        );
        let needs = match usage {
            TextureUsage::STORAGE => "one mip, and neither sRGB nor a cube",
            _ if self.range.layers > 1 => "one mip, one layer and every aspect",
            _ => "one mip and every aspect",
        };
        Err(invalid!(Usage, "for {usage:?}, make a view of {texture} with {needs}"))
    }

    /// Whether its texture could stand for it.
    pub fn is_whole(&self) -> bool {
        let texture = &self.texture;
        (self.kind, self.format, self.aspect, self.range, self.slot.label())
            == (texture.kind, texture.format, Aspect::All, texture.whole(), texture.slot.label())
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        let Subresources { first_mip, mips, first_layer, layers } = self.range;
        let desc = ViewDesc::new().label(self.slot.label()).kind(self.kind).format(self.format).aspect(self.aspect);
        let desc = desc.mips(first_mip..first_mip + mips).layers(first_layer..first_layer + layers);
        visit(&Creation::create_view {
            texture: &Texture::new(&self.slot.registry, &self.texture)?,
            desc: (&desc).into(),
        });
        Ok(())
    }
}

/// Checks that the format has the aspect, and gives `All` where that means the same.
pub(super) fn check_aspect(format: Format, aspect: Aspect) -> Result<Aspect> {
    let present = match aspect {
        Aspect::Depth => format.has_depth(),
        Aspect::Stencil => format.has_stencil(),
        _ => true,
    };
    ensure!(present, Format, "{format:?} has no {aspect:?} aspect");
    Ok(if format.has_depth() && format.has_stencil() { aspect } else { Aspect::All })
}

impl ViewObject {
    /// A handle is mostly the address of what the backend reads to make a bind group. Among thousands of textures that is in
    /// no cache, and fetching it takes about as long as the host's own work on the group.
    #[inline]
    pub(in crate::object) fn prefetch_native(&self) {
        #[cfg(target_arch = "x86_64")]
        for line in [0, 63] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let address = std::ptr::without_provenance(self.last_native.load(Relaxed).wrapping_add(line));
            // SAFETY: every x86-64 has SSE, and a prefetch of any address is only a hint.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
        }
    }
}

impl Object for ViewObject {
    fn build(&self, driver: &Driver) -> Result<Handle> {
        let Self { kind, format, aspect, range, usage, .. } = *self;
        let format = self.texture.native_format(&driver.adapter, format);
        let desc =
            abi::ViewDesc { label: self.slot.label().into(), usage, kind, format, aspect, range, ..Default::default() };
        // SAFETY: `new` checked these fields against the texture, which this view owns.
        let handle = unsafe { driver.create_child(driver.table.create_view, &*self.texture, &desc) }?;
        self.last_native.store(handle.0.addr(), Relaxed);
        Ok(handle)
    }
}
