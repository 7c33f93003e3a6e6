//! Textures.
//!
//! Where there are views, every layered kind is stored as a 2D array, and a cube is a view of one.

use super::{mirror::Mirrors, view::texture_view};
use crate::{
    context::{Abilities, Context},
    convert::{self, Texel},
    device::Device,
    framebuffer::Attachment,
    gpu::Garbage,
    worker::Worker,
};
use glow::HasContext;
use rhi_abi::{
    Features, Format, Subresources, TextureDesc, TextureKind, TextureUsage, ViewDesc,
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
        bind_new(context, target, self.name, self.format == Format::Stencil8);
        // SAFETY: the context is current.
        unsafe {
            context.allocating(|| match target {
                glow::TEXTURE_1D => gl.tex_storage_1d(target, mips, internal, width),
                glow::TEXTURE_2D | glow::TEXTURE_CUBE_MAP => gl.tex_storage_2d(target, mips, internal, width, height),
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
pub(super) fn bind_new(Context { gl, .. }: &Context, target: u32, name: glow::Texture, reads_stencil: bool) {
    // SAFETY: the context is current.
    unsafe {
        gl.bind_texture(target, Some(name));
        if target != glow::TEXTURE_2D_MULTISAMPLE {
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
        }
        if reads_stencil {
            gl.tex_parameter_i32(target, glow::DEPTH_STENCIL_TEXTURE_MODE, glow::STENCIL_INDEX as i32);
        }
    }
}

pub(crate) struct Texture {
    /// It has the texture's own format, since some drivers ignore whether a view is sRGB.
    pub image: Image,
    /// The same bytes in the twin format, where no view can show them so. Only copies write such formats, and they write both.
    twin: Option<Image>,
    pub size: [u32; 3],
    pub(super) whole: Subresources,
    pub(super) samples: u32,
    /// Only on OpenGL ES.
    pub mirrors: Option<Mirrors>,
    /// Its images are those of shared memory, which deletes them.
    is_lent: bool,
}

impl Texture {
    pub fn new(device: &Device, desc: &TextureDesc) -> Result<Self> {
        let (target, TextureDesc { size, mips, samples, .. }) = (storage_target(&device.abilities, desc)?, *desc);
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
        let mirrors = device.abilities.is_es().then(Mirrors::default);
        Ok(Self { image, twin, size, whole: whole(desc), samples, mirrors, is_lent: false })
    }

    pub fn lend(&self) -> Self {
        Self { is_lent: true, mirrors: self.mirrors.clone(), ..*self }
    }

    pub fn delete(&self, worker: &Worker) {
        self.images().filter(|_| !self.is_lent).for_each(|image| worker.delete(Garbage::Texture(image.name)));
    }

    /// A view of the program's texture, which so keeps its own name, target and parameters.
    pub fn around(context: &Context, desc: &TextureDesc, name: glow::Texture) -> Result<Self> {
        if context.abilities.lacks_views {
            return Err(Error::unsupported("wrapping a texture takes a view, and this OpenGL ES has none"));
        }
        let both_ways = desc.usage.contains(TextureUsage::REINTERPRET_SRGB);
        if both_ways && !Image::reinterprets(desc.format) {
            return Err(Error::unsupported(format_args!("OpenGL cannot view {:?} in another format", desc.format)));
        }
        let (target, format) = (storage_target(&context.abilities, desc)?, desc.format);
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
        let (image, mirrors) = (Image { name, ..original }, context.abilities.is_es().then(Mirrors::default));
        Ok(Self {
            image,
            twin: None,
            size: desc.size,
            whole: whole(desc),
            samples: desc.samples,
            mirrors,
            is_lent: false,
        })
    }

    pub fn images(&self) -> impl Iterator<Item = &Image> {
        std::iter::once(&self.image).chain(&self.twin)
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        let [width, height, depth] = self.size.map(|side| (side >> mip).max(1));
        [width, height, if self.image.target == glow::TEXTURE_3D { depth } else { self.size[2] }]
    }
}

fn storage_target(abilities: &Abilities, desc: &TextureDesc) -> Result<u32> {
    match desc.kind {
        TextureKind::Cube | TextureKind::CubeArray if !abilities.lacks_views => Ok(glow::TEXTURE_2D_ARRAY),
        kind => target_of(abilities, kind, desc.samples),
    }
}

pub(super) fn target_of(abilities: &Abilities, kind: TextureKind, samples: u32) -> Result<u32> {
    match kind {
        _ if samples > 1 => Ok(glow::TEXTURE_2D_MULTISAMPLE),
        TextureKind::D1 if abilities.is_es() => Ok(glow::TEXTURE_2D),
        kind => convert::target(kind),
    }
}

fn whole(desc: &TextureDesc) -> Subresources {
    Subresources { first_mip: 0, mips: desc.mips, first_layer: 0, layers: desc.layers() }
}
