//! Textures and views.
//!
//! Every layered kind is stored as a 2D array, so that copies need not know about faces. A cube is a view of one.

use crate::{
    context::Context,
    convert::{self, Texel},
    device::Device,
    framebuffer::Attachment,
    gpu::Garbage,
    worker::Worker,
};
use glow::HasContext;
use rhi_abi::{
    Aspect, Features, Format, Subresources, TextureDesc, TextureKind, TextureUsage, ViewDesc,
    sdk::{Error, Result},
};

/// The arguments of [`Image::new`].
pub(crate) type ImageShape = (u32, Format, [u32; 3], u32, u32);

/// An OpenGL texture with storage of its own.
#[derive(Clone, Copy)]
pub(crate) struct Image {
    pub name: glow::Texture,
    pub target: u32,
    pub format: Format,
    pub texel: Texel,
}

impl Image {
    /// Leaves it bound.
    pub fn new(
        context: &Context,
        target: u32,
        format: Format,
        size: [u32; 3],
        mips: u32,
        samples: u32,
    ) -> Result<Self> {
        let (gl, texel) = (&context.gl, convert::texel(format)?);
        // SAFETY: the context is current.
        unsafe {
            let image = Self { name: gl.create_texture().map_err(Error::failed)?, target, format, texel };
            image.allocate(context, size, mips, samples).inspect_err(|_| gl.delete_texture(image.name))?;
            Ok(image)
        }
    }

    fn allocate(&self, context: &Context, size: [u32; 3], mips: u32, samples: u32) -> Result<()> {
        let (gl, target, internal) = (&context.gl, self.target, self.texel.internal);
        let ([width, height, depth], mips) = (size.map(|side| side as i32), mips as i32);
        bind_new(context, target, self.name);
        // SAFETY: the context is current.
        unsafe {
            context.allocating(|| match target {
                glow::TEXTURE_1D => gl.tex_storage_1d(target, mips, internal, width),
                glow::TEXTURE_2D => gl.tex_storage_2d(target, mips, internal, width, height),
                glow::TEXTURE_2D_MULTISAMPLE => {
                    gl.tex_storage_2d_multisample(target, samples as i32, internal, width, height, true)
                }
                _ => gl.tex_storage_3d(target, mips, internal, width, height, depth),
            })
        }
    }

    /// Whether OpenGL can view and copy it as its format's sRGB or linear twin. ETC2 and ASTC are in no view class.
    pub fn reinterprets(format: Format) -> bool {
        !format.required_features().intersects(Features::ETC2 | Features::ASTC)
    }

    pub fn attachment(&self, mip: u32, layer: u32) -> Attachment {
        Attachment { name: self.name, target: self.target, mip, layer, stencil: self.format.has_stencil() }
    }
}

/// Binds a new texture, and gives it the filters with which every format can be copied and every mip loaded from.
fn bind_new(Context { gl, .. }: &Context, target: u32, name: glow::Texture) {
    // SAFETY: the context is current.
    unsafe {
        gl.bind_texture(target, Some(name));
        if target != glow::TEXTURE_2D_MULTISAMPLE {
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
        }
    }
}

pub(crate) struct Texture {
    /// It has the texture's own format, since some drivers ignore whether a view is sRGB.
    pub image: Image,
    /// The same bytes in the twin format, where no view can show them so. Only copies write such formats, and they write both.
    twin: Option<Image>,
    pub size: [u32; 3],
    whole: Subresources,
    samples: u32,
    /// Its images are those of shared memory, which deletes them.
    is_lent: bool,
}

impl Texture {
    pub fn new(device: &Device, desc: &TextureDesc) -> Result<Self> {
        let (target, TextureDesc { size, mips, samples, .. }) = (storage_target(desc)?, *desc);
        // With mips, this is at most twice the real size.
        let blocks = size.into_iter().zip(desc.format.block_size().into_iter().chain([1])).map(|(a, b)| a.div_ceil(b));
        let bytes = blocks.chain([desc.format.block_bytes(), samples, mips.min(2)]).map(u64::from).product();
        let take = |format| -> Result<_> {
            let make = |context: &Context| Image::new(context, target, format, size, mips, samples);
            let image = device.images.take(&device.worker, (target, format, size, mips, samples), bytes, make)?;
            device.worker.label(glow::TEXTURE, image.name.0, desc.label.get());
            Ok(image)
        };
        let both_ways = desc.usage.contains(TextureUsage::REINTERPRET_SRGB);
        let image = take(desc.format)?;
        let other = if desc.format.is_srgb() { desc.format.linear() } else { desc.format.srgb() };
        let twin = (both_ways && !Image::reinterprets(desc.format)).then(|| take(other)).transpose();
        let twin = twin.inspect_err(|_| device.worker.delete(Garbage::Texture(image.name)))?;
        Ok(Self { image, twin, size, whole: whole(desc), samples, is_lent: false })
    }

    pub fn lend(&self) -> Self {
        Self { is_lent: true, ..*self }
    }

    pub fn delete(&self, worker: &Worker) {
        self.images().filter(|_| !self.is_lent).for_each(|image| worker.delete(Garbage::Texture(image.name)));
    }

    /// A view of the program's texture, which so keeps its own name, target and parameters.
    pub fn around(context: &Context, desc: &TextureDesc, name: glow::Texture) -> Result<Self> {
        let both_ways = desc.usage.contains(TextureUsage::REINTERPRET_SRGB);
        if both_ways && !Image::reinterprets(desc.format) {
            return Err(Error::unsupported(format_args!("OpenGL cannot view {:?} in another format", desc.format)));
        }
        let (target, format) = (storage_target(desc)?, desc.format);
        let original = Image { name, target, format, texel: convert::texel(format)? };
        let view = ViewDesc { label: desc.label, format, range: whole(desc), ..Default::default() };
        let name = texture_view(context, &original, target, false, &view).map_err(|error| {
            let rule = "it must be a texture with storage from `glTexStorage*`, of this kind and format";
            Error::new(error.status, format_args!("{rule} ({error})"))
        })?;
        let gl = &context.gl;
        // SAFETY: the context is current, and the view is bound.
        unsafe {
            let sides = [glow::TEXTURE_WIDTH, glow::TEXTURE_HEIGHT, glow::TEXTURE_DEPTH];
            let size = sides.map(|side| gl.get_tex_level_parameter_i32(target, 0, side) as u32);
            let mips = gl.get_tex_parameter_i32(target, glow::TEXTURE_VIEW_NUM_LEVELS) as u32;
            if (size, mips) != (desc.size, desc.mips) {
                gl.delete_texture(name);
                return Err(Error::failed(format_args!("its real size is {size:?}, with {mips} of the mips")));
            }
        }
        let image = Image { name, ..original };
        Ok(Self { image, twin: None, size: desc.size, whole: whole(desc), samples: desc.samples, is_lent: false })
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        std::iter::once(&self.image).chain(&self.twin)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| (side >> mip).max(1));
        [width, height, if self.image.target == glow::TEXTURE_3D { depth } else { self.size[2] }]
    }
}

fn storage_target(desc: &TextureDesc) -> Result<u32> {
    match desc.kind {
        _ if desc.samples > 1 => Ok(glow::TEXTURE_2D_MULTISAMPLE),
        TextureKind::Cube | TextureKind::CubeArray => Ok(glow::TEXTURE_2D_ARRAY),
        kind => convert::target(kind),
    }
}

fn whole(desc: &TextureDesc) -> Subresources {
    Subresources { first_mip: 0, mips: desc.mips, first_layer: 0, layers: desc.layers() }
}

pub(crate) struct View {
    /// What shaders read.
    pub name: glow::Texture,
    pub owns_name: bool,
    pub target: u32,
    pub format: Format,
    pub samples: u32,
    /// What passes draw into.
    pub attachment: Attachment,
}

impl View {
    pub fn new(worker: &Worker, texture: &Texture, desc: &ViewDesc) -> Result<Self> {
        let image = texture.images().find(|image| image.format == desc.format).unwrap_or(&texture.image);
        let target = if texture.samples > 1 { image.target } else { convert::target(desc.kind)? };
        let reads_stencil = desc.aspect == Aspect::Stencil || desc.format == Format::Stencil8;
        let reinterpreted = image.format != desc.format;
        let reshaped = target != image.target || desc.range != texture.whole || reads_stencil;
        let owns_name = reinterpreted || reshaped && desc.usage != TextureUsage::RENDER_TARGET;
        let name = match owns_name {
            true => worker.call(|gpu| texture_view(&gpu.context, image, target, reads_stencil, desc))?,
            false => image.name,
        };
        let attachment = match reinterpreted {
            true => Image { name, target, ..*image }.attachment(0, 0),
            false => image.attachment(desc.range.first_mip, desc.range.first_layer),
        };
        Ok(Self { name, owns_name, target, format: desc.format, samples: texture.samples, attachment })
    }
}

fn texture_view(
    context: &Context,
    image: &Image,
    target: u32,
    stencil: bool,
    desc: &ViewDesc,
) -> Result<glow::Texture> {
    let (gl, internal) = (&context.gl, convert::texel(desc.format)?.internal);
    let Subresources { first_mip, mips, first_layer, layers } = desc.range;
    // SAFETY: the context is current.
    unsafe {
        let name = gl.create_texture().map_err(Error::failed)?;
        let [view, original] = [name, image.name].map(|name| name.0.get());
        context
            .allocating(|| {
                (context.more.texture_view)(view, target, original, internal, first_mip, mips, first_layer, layers)
            })
            .inspect_err(|_| gl.delete_texture(name))?;
        bind_new(context, target, name);
        if stencil {
            gl.tex_parameter_i32(target, glow::DEPTH_STENCIL_TEXTURE_MODE, glow::STENCIL_INDEX as i32);
        }
        context.label(glow::TEXTURE, name.0, desc.label.get());
        Ok(name)
    }
}
