//! The device that a case gets, with shorthand for the steps that most cases take.

use crate::{
    canvas::CANVAS,
    case::{Outcome, Stop},
    check::{Picture, Texel},
    waiting,
};
use bytemuck::{NoUninit, Pod};
use parking_lot::Mutex;
use rhi::*;
use std::{collections::HashMap, ops::Deref};

/// One counter-clockwise triangle over the whole viewport, at depth 0. `uv` runs from 0 at the top left to 1.
const COVER: &str = "
    struct Cover { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn cover(@builtin(vertex_index) index: u32) -> Cover {
        let uv = vec2f(f32(index & 2), f32((index & 1) * 2));
        return Cover(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
    }";

pub struct Gpu {
    pipelines: Mutex<HashMap<(String, Format), RenderPipeline>>,
    kernels: Mutex<HashMap<String, ComputePipeline>>,
    device: Device,
    root: Root,
    desc: DeviceDesc,
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

/// What a bind group can hold.
pub trait Resource {
    fn bind<'a>(&'a self, desc: BindGroupDesc<'a>, binding: u32) -> BindGroupDesc<'a>;
}

macro_rules! resource {
    ($($type:ty => $method:ident),*) => {$(
        impl Resource for $type {
            fn bind<'a>(&'a self, desc: BindGroupDesc<'a>, binding: u32) -> BindGroupDesc<'a> {
                desc.$method(binding, self)
            }
        }
    )*};
}
resource!(Buffer => buffer, Texture => texture, View => texture, Sampler => sampler);
resource!(ResourceTable => table, AccelerationStructure => acceleration_structure);

impl Resource for BufferSlice<'_> {
    fn bind<'a>(&'a self, desc: BindGroupDesc<'a>, binding: u32) -> BindGroupDesc<'a> {
        desc.buffer(binding, *self)
    }
}

impl Gpu {
    pub fn open(root: &Root, desc: DeviceDesc) -> Result<Self> {
        let (pipelines, kernels) = Default::default();
        Ok(Self { pipelines, kernels, device: waiting::open(root, &desc)?, root: root.clone(), desc })
    }

    /// A second device like this one.
    pub fn open_another(&self) -> Outcome<Self> {
        Ok(Self::open(&self.root, self.desc.clone())?)
    }

    /// Skips the case unless the adapter has these features.
    pub fn skip_without(&self, features: Features) -> Outcome {
        Stop::unless_offered(features, self.adapter().features())
    }

    /// Skips the case unless the adapter can do this with a format. One that draws cannot leave out what is portable,
    /// which `capabilities/formats` checks.
    pub fn skip_without_format(&self, format: Format, support: FormatSupport) -> Outcome {
        let lacking: Vec<_> = (support - self.adapter().format_support(format)).iter_names().map(|(n, _)| n).collect();
        if lacking.is_empty() { Ok(()) } else { Err(Stop::Lacks(format!("{} for {format:?}", lacking.join(" and ")))) }
    }

    /// Makes a texture, or skips the case if the adapter declares no such texture.
    pub fn texture(&self, desc: &TextureDesc) -> Outcome<Texture> {
        let mut support = FormatSupport::SAMPLED | FormatSupport::samples(desc.samples).unwrap_or_default();
        support.set(FormatSupport::RENDER_TARGET, desc.usage.contains(TextureUsage::RENDER_TARGET));
        support.set(FormatSupport::STORAGE, desc.usage.contains(TextureUsage::STORAGE));
        // A format that the device has in spite of the adapter is one that the host emulates.
        self.skip_without_format(desc.format, support - self.format_support(desc.format))?;
        Ok(self.create_texture(desc)?)
    }

    pub fn shader(&self, wgsl: &str) -> Outcome<Shader> {
        Ok(self.create_shader(ShaderDesc::wgsl(wgsl).label("case"))?)
    }

    /// A pipeline's description whose vertices `0..3` cover the viewport. The fragment entry point takes a `Cover`.
    pub fn cover(&self, fragment_wgsl: &str) -> Outcome<RenderPipelineDesc> {
        Ok(RenderPipelineDesc::new(&self.shader(&format!("{fragment_wgsl}\n{COVER}"))?))
    }

    pub fn pipeline(&self, desc: &RenderPipelineDesc) -> Outcome<RenderPipeline> {
        self.skip_without(Features::DRAW)?;
        Ok(self.create_render_pipeline(desc)?)
    }

    /// Makes a pipeline only once for each shader and format, or a sweep would spend most of its time on that.
    pub fn shared_pipeline(
        &self,
        wgsl: &str,
        format: Format,
        desc: impl FnOnce() -> Outcome<RenderPipelineDesc>,
    ) -> Outcome<RenderPipeline> {
        let key = (wgsl.to_owned(), format);
        let known = self.pipelines.lock().get(&key).cloned();
        let pipeline = known.map_or_else(|| self.pipeline(&desc()?), Ok)?;
        self.pipelines.lock().insert(key, pipeline.clone());
        Ok(pipeline)
    }

    pub fn compute_pipeline(&self, desc: &ComputePipelineDesc) -> Outcome<ComputePipeline> {
        self.skip_without(Features::COMPUTE)?;
        Ok(self.create_compute_pipeline(desc)?)
    }

    /// A texture to draw into and to sample.
    pub fn target(&self, size: [u32; 2], format: Format) -> Outcome<Texture> {
        self.texture(&TextureDesc::target(size, format).label("target"))
    }

    pub fn buffer<T: NoUninit>(&self, usage: BufferUsage, data: &[T]) -> Outcome<Buffer> {
        Ok(self.create_buffer_with("data", usage, data)?)
    }

    /// A storage buffer of zeroes.
    pub fn output(&self, words: usize) -> Outcome<Buffer> {
        Ok(self.create_buffer(&BufferDesc::new(words as u64 * 4, BufferUsage::STORAGE).label("output"))?)
    }

    /// A bind group with `resources` at bindings 0, 1 and so on.
    pub fn group(&self, layout: &BindGroupLayout, resources: &[&dyn Resource]) -> Outcome<BindGroup> {
        let desc =
            (0..).zip(resources).fold(BindGroupDesc::new(layout), |desc, (at, resource)| resource.bind(desc, at));
        Ok(self.create_bind_group(&desc)?)
    }

    /// Records one list and submits it.
    pub fn run(&self, record: impl FnOnce(&mut CommandList)) -> Outcome {
        let mut list = self.record("case");
        record(&mut list);
        Ok(self.submit([list.finish()?])?)
    }

    /// Submits one render pass.
    pub fn render(&self, targets: &[Target], record: impl FnOnce(&mut RenderPass)) -> Outcome {
        self.run(|list| list.render(targets, record))
    }

    /// Runs a fragment shader, as for [`Self::cover`], over a new target. `resources` are group 0.
    pub fn shade(&self, size: [u32; 2], format: Format, wgsl: &str, resources: &[&dyn Resource]) -> Outcome<Texture> {
        let target = self.target(size, format)?;
        self.shade_into(Target::clear(&target, Color::TRANSPARENT), format, wgsl, resources)?;
        Ok(target)
    }

    /// As [`Self::shade`], over a target that exists.
    pub fn shade_into(&self, target: Target, format: Format, wgsl: &str, resources: &[&dyn Resource]) -> Outcome {
        let pipeline = self.shared_pipeline(wgsl, format, || Ok(self.cover(wgsl)?.color(format)))?;
        let group =
            (!resources.is_empty()).then(|| self.group(&pipeline.bind_group_layout(0)?, resources)).transpose()?;
        self.render(&[target], |pass| {
            pass.set_pipeline(&pipeline);
            group.iter().for_each(|group| pass.set_bind_group(0, group, &[]));
            pass.draw(0..3, 0..1);
        })
    }

    /// Draws on a new canvas of zeroes, in a pass that starts with `pipeline`.
    pub fn paint(
        &self,
        format: Format,
        pipeline: &RenderPipeline,
        record: impl FnOnce(&mut RenderPass),
    ) -> Outcome<Picture> {
        let target = self.target(CANVAS, format)?;
        self.render(&[Target::clear(&target, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(pipeline);
            record(pass);
        })?;
        self.picture(&target, 0)
    }

    /// A view to draw into one layer, face or slice of a mip, and the slice that its target must name.
    pub fn image_view(&self, texture: &Texture, mip: u32, layer: u32) -> Outcome<(View, u32)> {
        let desc = ViewDesc::new().mip(mip);
        let (desc, slice) = if texture.kind() == TextureKind::D3 { (desc, layer) } else { (desc.layer(layer), 0) };
        Ok((self.create_view(texture, &desc)?, slice))
    }

    /// The depth or the stencil of mip 0, whose bytes are as in `stored`.
    pub fn aspect(&self, texture: &Texture, aspect: Aspect, stored: Format) -> Outcome<Picture> {
        Ok(Picture::decode(texture.size(), stored, &waiting::bytes(self.read_texture(texture.mip(0).aspect(aspect))?)?))
    }

    /// The depths of a 2D texture in any format, as a shader reads them.
    pub fn depths(&self, texture: &Texture) -> Outcome<Picture> {
        let wgsl = "@group(0) @binding(0) var image: texture_depth_2d;
            @fragment fn main(in: Cover) -> @location(0) f32 { return textureLoad(image, vec2u(in.position.xy), 0); }";
        self.picture(&self.shade(texture.size(), Format::R32Float, wgsl, &[texture])?, 0)
    }

    /// A compute pipeline with nothing but its shader.
    pub fn kernel(&self, wgsl: &str) -> Outcome<ComputePipeline> {
        self.compute_pipeline(&ComputePipelineDesc::new(&self.shader(wgsl)?))
    }

    /// As [`Self::kernel`], made only once.
    pub fn shared_kernel(&self, wgsl: &str) -> Outcome<ComputePipeline> {
        let known = self.kernels.lock().get(wgsl).cloned();
        let pipeline = known.map_or_else(|| self.kernel(wgsl), Ok)?;
        Ok(self.kernels.lock().entry(wgsl.into()).or_insert(pipeline).clone())
    }

    /// Runs a compute shader once. `resources` are group 0.
    pub fn dispatch(&self, wgsl: &str, resources: &[&dyn Resource], workgroups: [u32; 3]) -> Outcome {
        self.launch(&self.kernel(wgsl)?, resources, workgroups)
    }

    /// As [`Self::dispatch`], with a pipeline that exists.
    pub fn launch(&self, pipeline: &ComputePipeline, resources: &[&dyn Resource], workgroups: [u32; 3]) -> Outcome {
        let group = self.group(&pipeline.bind_group_layout(0)?, resources)?;
        self.run(|list| {
            list.compute(|pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.dispatch(workgroups);
            })
        })
    }

    pub fn read<'a, T: Pod>(&self, slice: impl Into<BufferSlice<'a>>) -> Outcome<Vec<T>> {
        Ok(waiting::values(self.read_buffer(slice)?)?)
    }

    /// One mip of a colour texture. Its layers or slices lie one below the other.
    pub fn picture(&self, texture: &Texture, mip: u32) -> Outcome<Picture> {
        let [width, height, layers] = texture.mip_size(mip);
        let bytes = waiting::bytes(self.read_texture(texture.mip(mip))?)?;
        Ok(Picture::decode([width, height * layers], texture.format(), &bytes))
    }

    /// Compares mip 0, laid out as by [`Self::picture`], with what `expected` gives for each column and row.
    pub fn expect(&self, texture: &Texture, tolerance: f64, expected: impl Fn(u32, u32) -> Texel) -> Outcome {
        self.picture(texture, 0)?.expect(tolerance, expected)
    }
}
