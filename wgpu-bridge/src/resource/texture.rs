//! Textures and their views.

use super::{
    Uses,
    life::{Derived, Destroyable, Held, Raw, Resource},
};
use crate::{capability, context::Context, convert, failure::Result, object::Made};
use rhi::{TextureKind, TextureUsage};
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};
use wgpu::{TextureDimension, TextureUsages as Usages, custom::*};

const BINDINGS: [(Usages, TextureUsage); 3] = [
    (Usages::TEXTURE_BINDING, TextureUsage::SAMPLED),
    (Usages::STORAGE_BINDING, TextureUsage::STORAGE),
    (Usages::RENDER_ATTACHMENT, TextureUsage::RENDER_TARGET),
];

pub(crate) struct Texture {
    pub raw: Destroyable<rhi::Texture>,
    pub usage: Usages,
    pub format: wgpu::TextureFormat,
    pub has_had_stencil_view: AtomicBool,
}

pub(crate) struct View {
    derived: Arc<Derived<rhi::View>>,
    pub texture: Arc<Texture>,
    pub kind: TextureKind,
    pub layers: u32,
    usage: Usages,
}

impl Texture {
    pub fn new(context: &Context, desc: &wgpu::TextureDescriptor) -> Result<Self> {
        let wgpu::TextureDescriptor { size, usage, .. } = *desc;
        ensure!(!usage.is_empty() && Usages::all().contains(usage), "{usage:?} is not a usage");
        let is_atomic = usage.contains(Usages::STORAGE_ATOMIC);
        ensure!(!is_atomic || capability::takes_atomics(desc.format), "{:?} takes no atomic operations", desc.format);
        let format = convert::format(desc.format)?;
        ensure!(size == size.physical_size(desc.format), "{size:?} is not whole blocks of {format:?}");
        let kind = match desc.dimension {
            TextureDimension::D1 => TextureKind::D1,
            TextureDimension::D2 if size.depth_or_array_layers == 1 => TextureKind::D2,
            TextureDimension::D2 => TextureKind::D2Array,
            TextureDimension::D3 => TextureKind::D3,
        };
        let mut bindings: TextureUsage = convert::flags(BINDINGS.map(|(theirs, ours)| (usage.contains(theirs), ours)));
        bindings |= convert::flags([(is_atomic, TextureUsage::STORAGE)]);
        for &other in desc.view_formats.iter().filter(|&&other| other != desc.format) {
            ensure!(convert::format(other)?.linear() == format.linear(), "{format:?} cannot be seen as {other:?}");
            bindings |= TextureUsage::REINTERPRET_SRGB;
        }
        let can_be_written = usage.contains(Usages::COPY_DST) && desc.sample_count == 1 && !format.is_depth_stencil();
        let lasting = if can_be_written { context.contents() } else { rhi::Contents::Preserve };
        let is_transient = usage.contains(Usages::TRANSIENT_ATTACHMENT);
        let raw = context.rhi.create_texture(
            &rhi::TextureDesc::new(kind, [size.width, size.height, size.depth_or_array_layers], format)
                .label(desc.label.unwrap_or_default())
                .mips(desc.mip_level_count)
                .samples(desc.sample_count)
                .usage(bindings)
                .contents(if is_transient { rhi::Contents::Transient } else { lasting }),
        )?;
        Ok(Self::wrap(context, &raw, usage, desc.format))
    }

    pub fn wrap(context: &Context, raw: &rhi::Texture, usage: Usages, format: wgpu::TextureFormat) -> Self {
        let raw = Destroyable::new(&context.offspring, raw.clone());
        Self { raw, usage, format, has_had_stencil_view: AtomicBool::new(false) }
    }

    pub fn adopt(context: &Arc<Context>, raw: &rhi::Texture) -> wgpu::Texture {
        let bindings: Usages = convert::flags(BINDINGS.map(|(theirs, ours)| (raw.usage().contains(ours), theirs)));
        let ([width, height, depth_or_array_layers], format) = (raw.mip_size(0), convert::wgpu_format(raw.format()));
        let desc = wgpu::TextureDescriptor {
            label: Some(raw.label()),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: raw.mips(),
            sample_count: raw.samples(),
            dimension: match raw.kind() {
                TextureKind::D1 => TextureDimension::D1,
                TextureKind::D3 => TextureDimension::D3,
                _ => TextureDimension::D2,
            },
            format: format.unwrap_or(wgpu::TextureFormat::Rgba8Unorm),
            usage: bindings | Usages::COPY_SRC | Usages::COPY_DST,
            view_formats: &[],
        };
        let made = context.make("Bridge::texture", desc.label, || {
            let format = format.ok_or_else(|| invalid!("wgpu has no format {:?}", raw.format()))?;
            Ok(Arc::new(Self::wrap(context, raw, desc.usage, format)))
        });
        wgpu::Texture::from_custom(made, &desc)
    }

    fn view(self: &Arc<Self>, context: &Context, desc: &wgpu::TextureViewDescriptor) -> Result<View> {
        let raw = self.raw.get()?.clone();
        let usage = desc.usage.filter(|usage| !usage.is_empty()).unwrap_or(self.usage);
        ensure!(self.usage.contains(usage), "{raw:?} was not made with {usage:?}");
        let kind = desc.dimension.map(convert::view_kind).unwrap_or(match raw.kind() {
            kind @ (TextureKind::D1 | TextureKind::D3) => kind,
            _ if raw.layers() == 1 => TextureKind::D2,
            _ => TextureKind::D2Array,
        });
        let layers = desc.array_layer_count.or(match kind {
            TextureKind::D2Array | TextureKind::CubeArray => None,
            TextureKind::Cube => Some(6),
            _ => Some(1),
        });
        let layers = convert::span(desc.base_array_layer, layers, raw.layers());
        let mut ours = rhi::ViewDesc::new()
            .label(desc.label.unwrap_or_default())
            .kind(kind)
            .aspect(convert::aspect(desc.aspect)?)
            .mips(convert::span(desc.base_mip_level, desc.mip_level_count, raw.mips()))
            .layers(layers.clone());
        // wgpu names a view of one aspect by that aspect's own format.
        let own_format = self.format.aspect_specific_format(desc.aspect);
        ours.format = desc.format.filter(|&format| Some(format) != own_format).map(convert::format).transpose()?;
        self.has_had_stencil_view.fetch_or(desc.aspect == wgpu::TextureAspect::StencilOnly, Relaxed);
        let mut source = Uses::of_derived();
        source.add(self);
        let derived = context.offspring.derive(context.rhi.create_view(&raw, &ours)?, source);
        Ok(View { derived, texture: self.clone(), kind, layers: layers.len() as u32, usage })
    }
}

impl View {
    pub fn raw(&self) -> Result<Held<'_, rhi::View>> {
        self.derived.raw.get()
    }

    /// Adds it to `uses`, for one of these usages.
    #[inline]
    pub fn use_as(&self, any_of: Usages, uses: &mut Uses) -> Result<Held<'_, rhi::View>> {
        ensure!(self.usage.intersects(any_of), "{} was not made with {any_of:?}", self.derived.raw);
        uses.add(&self.derived);
        self.raw()
    }
}

impl Resource for Texture {
    #[inline(always)]
    fn raw(&self) -> &dyn Raw {
        &self.raw
    }
}

impl TextureInterface for Made<Arc<Texture>> {
    fn create_view(&self, desc: &wgpu::TextureViewDescriptor) -> DispatchTextureView {
        let create = || self.get()?.view(&self.context, desc);
        DispatchTextureView::custom(self.context.make("create_view", desc.label, create))
    }

    fn destroy(&self) {
        self.value.iter().for_each(|texture| self.context.offspring.destroy(texture));
    }
}

impl TextureViewInterface for Made<View> {}
