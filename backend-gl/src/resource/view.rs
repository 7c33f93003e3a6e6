//! Views of textures.

use super::{
    Image, Mirror, Texture,
    mirror::LazyMirror,
    texture::{bind_new, target_of},
};
use crate::{
    binding::{BoundImage, BoundTexture},
    context::Context,
    convert,
    device::Device,
    framebuffer::Attachment,
    gpu::Garbage,
    worker::Worker,
};
use glow::HasContext;
use rhi_abi::{
    Access, Aspect, Format, Subresources, TextureUsage, ViewDesc,
    sdk::{Error, Result},
};
use std::sync::Arc;

pub(crate) struct View {
    name: glow::Texture,
    owns_name: bool,
    target: u32,
    pub format: Format,
    /// Its samples if it has several, and otherwise its mips.
    count: u32,
    /// The mip and the layer of `name` at which it starts.
    start: [u32; 2],
    /// What passes draw into.
    pub attachment: Attachment,
    /// The mirror that `attachment` is of, if any.
    pub drawn: Option<Arc<Mirror>>,
    /// What shaders get, where `name` will not do.
    sampled: Option<Box<LazyMirror>>,
    stored: Option<Box<LazyMirror>>,
}

impl View {
    pub fn new(Device { worker, abilities, .. }: &Device, texture: &Texture, desc: &ViewDesc) -> Result<Self> {
        let image = texture.images().find(|image| image.format == desc.format).unwrap_or(&texture.image);
        let (target, range) = (target_of(abilities, desc.kind, texture.samples)?, desc.range);
        let reads_stencil = desc.aspect == Aspect::Stencil || desc.format == Format::Stencil8;
        let reinterpreted = image.format != desc.format;
        let has_all_layers = target == image.target && range.layers == texture.whole.layers;
        let reshaped = !has_all_layers || range != texture.whole || reads_stencil && desc.format != Format::Stencil8;
        let differs = reinterpreted || reshaped && desc.usage != TextureUsage::RENDER_TARGET;
        let owns_name = differs && !abilities.lacks_views;
        let name = match owns_name {
            true => worker.call(|gpu| texture_view(&gpu.context, image, target, reads_stencil, desc))?,
            false => image.name,
        };

        let mirror = |format| LazyMirror::new(texture, image, range, (target, format, reads_stencil));
        let sampled = (differs && !owns_name).then(|| mirror(desc.format));
        let stored = match desc.format {
            // OpenGL ES has no images of two channels, so shaders split their texels into four.
            Format::Rg32Float | Format::Rg32Uint | Format::Rg32Sint if abilities.is_es() => Some(Format::Rgba16Uint),
            _ if owns_name || !reinterpreted && (has_all_layers || target == glow::TEXTURE_2D) => None,
            format => Some(format),
        };
        let stored = stored.filter(|_| desc.usage.contains(TextureUsage::STORAGE)).map(mirror);
        let drawn = sampled.as_ref().filter(|_| reinterpreted && desc.usage.contains(TextureUsage::RENDER_TARGET));
        let drawn = drawn.map(|mirror| mirror.get(worker)).transpose()?;
        let attachment = match &drawn {
            Some(mirror) => mirror.image.attachment(0, 0),
            None if reinterpreted => Image { name, target, ..*image }.attachment(0, 0),
            None => image.attachment(range.first_mip, range.first_layer),
        };
        let count = if texture.samples > 1 { texture.samples } else { range.mips };
        let start = if owns_name { [0; 2] } else { [range.first_mip, range.first_layer] };
        Ok(Self { name, owns_name, target, format: desc.format, count, start, attachment, drawn, sampled, stored })
    }

    /// What a shader samples, with the mirror that it is.
    pub fn as_texture(&self, worker: &Worker) -> Result<(BoundTexture, Option<Arc<Mirror>>)> {
        let mirror = self.sampled.as_ref().map(|mirror| mirror.get(worker)).transpose()?;
        let name = mirror.as_ref().map_or(self.name, |mirror| mirror.image.name);
        Ok((BoundTexture { name, target: self.target, count: self.count }, mirror))
    }

    /// What a shader takes for a storage texture, with the mirror that it is.
    pub fn as_image(&self, worker: &Worker, access: Access) -> Result<(BoundImage, Option<Arc<Mirror>>)> {
        let mirror = self.stored.as_ref().map(|mirror| mirror.get(worker)).transpose()?;
        let (name, format, [mip, layer]) = match &mirror {
            Some(mirror) => (mirror.image.name, mirror.image.format, [0; 2]),
            None => (self.name, self.format, self.start),
        };
        let layered = matches!(self.target, glow::TEXTURE_2D_ARRAY | glow::TEXTURE_3D);
        let (access, format) = (convert::access(access)?, convert::texel(format)?.internal);
        Ok((BoundImage { name, mip, layered, layer, access, format }, mirror))
    }

    pub fn delete(self, worker: &Worker) {
        let mirrors = [self.sampled, self.stored].into_iter().flatten().filter_map(|mirror| mirror.made());
        mirrors.chain(self.owns_name.then_some(self.name)).for_each(|name| worker.delete(Garbage::Texture(name)));
    }
}

pub(super) fn texture_view(
    context: &Context,
    image: &Image,
    target: u32,
    reads_stencil: bool,
    desc: &ViewDesc,
) -> Result<glow::Texture> {
    let (gl, internal) = (&context.gl, convert::texel(desc.format)?.internal);
    let Subresources { first_mip, mips, first_layer, layers } = desc.range;
    let make = context.more.texture_view.ok_or_else(|| Error::unsupported("the driver has no texture views"))?;
    // SAFETY: the context is current.
    unsafe {
        let name = gl.create_texture().map_err(Error::failed)?;
        let [view, original] = [name, image.name].map(|name| name.0.get());
        context
            .allocating(|| make(view, target, original, internal, first_mip, mips, first_layer, layers))
            .inspect_err(|_| gl.delete_texture(name))?;
        bind_new(context, target, name, reads_stencil);
        context.label(glow::TEXTURE, name.0, desc.label.get());
        Ok(name)
    }
}
