//! Moving texels by drawing, where no API's copies reach: samples, and parts of depth and stencil images.

mod copy;

use super::{CommandList, DepthResolve, Pool, Target};
use crate::{
    Result,
    object::{
        BindGroup, BindGroupDesc, Maker, RenderPipeline, RenderPipelineDesc, TextureObject, View, ViewDesc, ViewObject,
    },
    shader::{Scalar, Shader, ShaderDesc},
};
use rhi_abi::{Aspect, Compare, Format, SampleType, StencilFace, StencilOp, TextureUsage};
use smallvec::SmallVec;
use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

/// Zeroing, and then each bit.
const WHOLE_STENCIL: [u8; 9] = [0, 1, 2, 4, 8, 16, 32, 64, 128];

/// A rectangle of one aspect, from one image to another.
pub(crate) struct Drawing<'a> {
    pub from: &'a View,
    pub from_origin: [u32; 2],
    pub from_sample: u32,
    /// Takes the place of `from_sample`.
    pub resolve: DepthResolve,
    pub to: &'a View,
    pub to_origin: [u32; 2],
    pub to_sample: u32,
    /// `All` for colour.
    pub to_aspect: Aspect,
    pub size: [u32; 2],
    /// A draw for each, which sets that bit where the source has it. The draw for 0 zeroes all bits.
    pub stencil_bits: &'a [u8],
}

/// What one pipeline draws from and to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Route {
    entry_point: &'static str,
    from: (&'static str, u32),
    to: (Format, u32),
    to_sample: u32,
    to_aspect: Aspect,
    stencil_bit: u8,
}

pub(super) type Pipelines = HashMap<Route, RenderPipeline>;

impl<'a> Drawing<'a> {
    /// All of `to`, from the top left of `from`.
    pub fn new(from: &'a View, to: &'a View, to_aspect: Aspect) -> Self {
        let (from_origin, from_sample, resolve, to_origin, to_sample) = Default::default();
        let (size, stencil_bits) = (to.size(), &WHOLE_STENCIL);
        Self { from, from_origin, from_sample, resolve, to, to_origin, to_sample, to_aspect, size, stencil_bits }
    }

    fn route(&self, stencil_bit: u8) -> Route {
        let (from, to) = (self.from.format(), self.to.format());
        let scalar = match Scalar::from(from.encoding()) {
            _ if self.from.0.sample_type == SampleType::Depth => "f32",
            Scalar::Sint => "i32",
            Scalar::Float if !from.is_depth_stencil() => "f32",
            _ => "u32",
        };
        let entry_point = match (self.to_aspect, self.resolve) {
            (Aspect::Stencil, _) => "stencil",
            (Aspect::Depth, DepthResolve::Min) => "least_depth",
            (Aspect::Depth, DepthResolve::Max) => "greatest_depth",
            (Aspect::Depth, _) if from == Format::R16Uint => "depth_of_bits",
            (Aspect::Depth, _) => "depth",
            _ if (from, to) == (Format::Depth16Unorm, Format::R16Uint) => "bits_of_depth",
            _ => "color",
        };
        let (from, to) = ((scalar, self.from.samples()), (to, self.to.samples()));
        Route { entry_point, from, to, to_sample: self.to_sample, to_aspect: self.to_aspect, stencil_bit }
    }
}

impl View {
    /// One image of a texture. One that copies cannot reach can be sampled and drawn into, whatever its own usage.
    pub(crate) fn of_image(
        texture: &Arc<TextureObject>,
        [mip, layer]: [u32; 2],
        aspect: Aspect,
        usage: TextureUsage,
    ) -> Result<Self> {
        let desc = ViewDesc::new().mip(mip).layer(layer).aspect(aspect);
        ViewObject::new(&texture.slot.registry, texture, &desc, usage).map(Self)
    }
}

impl CommandList {
    /// Runs `record` as one call of the program's, whose own calls no log or capture sees.
    pub(crate) fn for_host(&mut self, call: &'static str, mut record: impl FnMut(&mut Self, &Maker) -> Result<()>) {
        let (journal, owner) = (self.recording.journal.take(), self.owner.clone());
        self.attempt(call, |list| owner.hold(&mut |maker| record(list, maker)));
        self.recording.journal = journal;
    }

    /// `target` is that of `drawing.to`. `group` keeps the bind group of `drawing.from`, for a caller that comes again.
    pub(crate) fn draw_texels(
        &mut self,
        maker: &Maker,
        target: Target,
        drawing: &Drawing,
        group: &OnceLock<BindGroup>,
    ) -> Result<()> {
        let bits = if drawing.to_aspect == Aspect::Stencil { drawing.stencil_bits } else { &[0] };
        let pipelines = bits.iter().map(|&bit| self.owner.pool().drawing_pipeline(maker, drawing.route(bit)));
        let pipelines = pipelines.collect::<Result<SmallVec<[_; WHOLE_STENCIL.len()]>>>()?;
        let group = match (group.get(), pipelines.first()) {
            (_, None) => return Ok(()),
            (Some(group), _) => group,
            (None, Some(pipeline)) => {
                let layout = pipeline.bind_group_layout(0)?;
                let made = maker.create_bind_group(&BindGroupDesc::new(&layout).texture(0, drawing.from))?;
                group.get_or_init(|| made)
            }
        };
        let [x, y] = [0, 1].map(|axis| drawing.from_origin[axis].wrapping_sub(drawing.to_origin[axis]));
        self.render(&[target], |pass| {
            pass.set_scissor(drawing.to_origin, drawing.size);
            for (pipeline, &bit) in pipelines.iter().zip(bits) {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, group, &[]);
                pass.set_stencil_reference(bit);
                pass.set_immediates(&[x, y, drawing.from_sample, bit.into()]);
                pass.draw(0..3, 0..1);
            }
        });
        Ok(())
    }
}

impl Pool {
    fn drawing_pipeline(&self, maker: &Maker, route: Route) -> Result<RenderPipeline> {
        let mut pipelines = self.drawing_pipelines.lock();
        if let Some(pipeline) = pipelines.get(&route) {
            return Ok(pipeline.clone());
        }
        let Route { from: (scalar, samples), to: (format, to_samples), .. } = route;
        let image = if samples > 1 { "texture_multisampled_2d" } else { "texture_2d" };
        let names = format!("alias Scalar = {scalar}; alias Image = {image}<Scalar>; const SAMPLES = {samples};");
        let code = ShaderDesc::wgsl(format!("{names}\n{}", include_str!("texels.wgsl")));
        let desc =
            RenderPipelineDesc::new(&Shader::new(code.label("moving texels"))?).fragment_entry(route.entry_point);
        let desc = desc.samples(to_samples).sample_mask(1 << route.to_sample);
        let pipeline = maker.create_render_pipeline(&match route.to_aspect {
            Aspect::Depth => desc.depth(format, Compare::Always),
            Aspect::Stencil => desc
                .depth(format, Compare::Always)
                .depth_write(false)
                .stencil(StencilFace { pass: StencilOp::Replace, ..StencilFace::default() })
                .stencil_write_mask(if route.stencil_bit == 0 { u8::MAX } else { route.stencil_bit }),
            _ => desc.color(format),
        })?;
        Ok(pipelines.entry(route).or_insert(pipeline).clone())
    }
}
