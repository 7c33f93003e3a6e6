//! A program that makes every call that a capture can hold.

use rhi::*;

const SHADER: &str = "
    override gain: f32;
    var<immediate> shift: vec2f;
    @group(0) @binding(0) var<uniform> tint: vec4f;
    @group(0) @binding(1) var image: texture_2d<f32>;
    @group(0) @binding(2) var nearest: sampler;
    @vertex fn place(@location(0) corner: vec2f) -> @builtin(position) vec4f { return vec4f(corner + shift, 0.5, 1); }
    @fragment fn shade() -> @location(0) vec4f { return tint * gain * textureSample(image, nearest, vec2f(0.5)); }";

const COUNTER: &str = "#version 450
    layout(local_size_x = 1) in;
    layout(set = 0, binding = 0) buffer Count { uint count; };
    layout(push_constant) uniform Step { uint step; };
    void main() { count += step; }";

pub struct Tour {
    device: Device,
    picture: Texture,
    depth: Texture,
    image: Texture,
    copy: Texture,
    count: Buffer,
    relay: Buffer,
    corners: Buffer,
    indices: Buffer,
    arguments: Buffer,
    visible: QuerySet,
    times: QuerySet,
    paint: (RenderPipeline, BindGroup),
    counter: (ComputePipeline, BindGroup),
}

impl Tour {
    pub fn new(device: &Device) -> Result<Self> {
        let target = |label: &str, size, format| TextureDesc::target([size; 2], format).label(label);
        let picture = device.create_texture(&target("picture", 8, Format::Rgba8Unorm))?;
        let depth = device.create_texture(&target("depth", 8, Format::Depth24PlusStencil8))?;
        let image = device.create_texture(&target("image", 2, Format::Rgba8Unorm).all_mips())?;
        let copy = device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8Unorm).label("copy"))?;
        let count = device.create_buffer_with("count", BufferUsage::STORAGE, &[0u32])?;
        let relay = device.create_buffer(&BufferDesc::new(12, BufferUsage::empty()).label("relay"))?;
        let corners = device.create_buffer_with("corners", BufferUsage::VERTEX, &[-1f32, -1., -0.1, -1., -1., -0.2])?;
        let indices = device.create_buffer_with("indices", BufferUsage::INDEX, &[0u32, 1, 2])?;
        let arguments = device.create_buffer_with("arguments", BufferUsage::INDIRECT, &[3u32, 1, 0, 0, 0, 1, 1, 1])?;

        let layout = device.create_bind_group_layout(&[
            Binding::uniform(0).dynamic(),
            Binding::texture(1, TextureKind::D2, SampleType::Float),
            Binding::sampler(2, SamplerKind::Filtering),
        ])?;
        let scaled = BlendEquation { src: BlendFactor::Constant, dst: BlendFactor::One, op: BlendOp::Add };
        let paint = RenderPipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER).label("paint"))?)
            .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x2)]))
            .color(ColorOutput::new(Format::Rgba8Unorm).blend(Blend::new(scaled, scaled)))
            .depth(Format::Depth24PlusStencil8, Compare::GreaterEqual)
            .stencil(StencilFace { pass: StencilOp::Replace, ..StencilFace::default() });
        let paint = device.create_render_pipeline(&paint.layout(0, &layout).constant("gain", 0.5))?;
        let smallest = device.create_view(&image, &ViewDesc::new().mip(1))?;
        let nearest = device.create_sampler(&SamplerDesc::nearest())?;
        let group = BindGroupDesc::new(&layout).transient(0, 16).texture(1, &smallest).sampler(2, &nearest);
        let paint = (paint, device.create_bind_group(&group)?);

        let counter = device.create_shader(ShaderDesc::glsl(COUNTER, Stages::COMPUTE).label("counter"))?;
        let counter = device.create_compute_pipeline(&ComputePipelineDesc::new(&counter))?;
        let group = device.create_bind_group(&BindGroupDesc::new(&counter.bind_group_layout(0)?).buffer(0, &count))?;
        Ok(Self {
            visible: device.create_query_set("visible", QueryKind::Occlusion, 1)?,
            times: device.create_query_set("times", QueryKind::Timestamp, 1)?,
            counter: (counter, group),
            device: device.clone(),
            picture,
            depth,
            image,
            copy,
            count,
            relay,
            corners,
            indices,
            arguments,
            paint,
        })
    }

    /// Gives the frame's pixels. The top right one is the count, which rises by 4 × (`number` + 1).
    pub fn frame(&self, number: u32) -> Result<Vec<u8>> {
        let Self { device, picture, .. } = self;
        device.write_texture(&self.image, &[200u8.saturating_add(number as u8 * 20); 16])?;
        let scrap = device.create_buffer_with("scrap", BufferUsage::empty(), &[number])?;
        let mut list = device.record("tour");
        list.write_timestamp(&self.times, 0);
        list.generate_mips(&self.image);
        list.compute(|pass| {
            pass.set_pipeline(&self.counter.0);
            pass.set_bind_group(0, &self.counter.1, &[]);
            pass.set_immediates(&(number + 1));
            pass.debug_group("direct", |pass| (0..3).for_each(|_| pass.dispatch([1; 3])));
            pass.dispatch_indirect(&self.arguments, 20);
        });
        list.render(&[Target::load(picture), Target::load(&self.depth)], |pass| self.draw(pass));
        list.debug_group("copies", |list| {
            list.debug_marker("count");
            list.clear_buffer(&self.relay);
            list.copy_buffer(&scrap, &self.relay, 8);
            list.copy_buffer_to_texture(&self.count, Rows::TIGHT, &self.copy);
            list.copy_texture(&self.copy, picture.mip(0).rect([7, 0], [1, 1]));
            list.copy_texture_to_buffer(&self.copy, &self.relay, Rows::TIGHT);
        });
        device.submit([list.finish()?])?;
        let pixels = device.read_texture(picture)?.wait()?;
        drop(scrap);
        device.end_frame(picture).map(|()| pixels)
    }

    fn draw(&self, pass: &mut RenderPass) {
        let tint = |pass: &mut RenderPass, color: [f32; 4], shift: [f32; 2]| {
            let offset = pass.push_uniform(&color);
            pass.set_bind_group(0, &self.paint.1, &[offset]);
            pass.set_immediates(&shift);
        };
        pass.set_pipeline(&self.paint.0);
        pass.set_viewport([0.0, 0.0], [8.0, 8.0], 0.0..1.0);
        pass.set_scissor([1, 0], [7, 8]);
        pass.set_blend_constant([0.5; 4]);
        pass.set_stencil_reference(5);
        pass.set_vertex_buffer(0, &self.corners);
        pass.set_index_buffer(&self.indices, IndexFormat::Uint32);
        tint(pass, [1., 0., 0., 1.], [0., 0.]);
        pass.occlusion_query(&self.visible, 0, |pass| pass.draw(0..3, 0..1));
        tint(pass, [0., 1., 0., 1.], [1., 0.]);
        pass.draw_indirect(&self.arguments);
        tint(pass, [0., 0., 1., 1.], [0., 1.]);
        pass.draw_indexed_indirect(Indirect::new(&self.arguments, 0).count(&self.arguments, 20));
        pass.set_vertex_data(0, &[0f32, 0., 0.9, 0., 0., 0.8]);
        pass.set_index_data(&[0u16, 1, 2], IndexFormat::Uint16);
        tint(pass, [1., 1., 0., 1.], [0., 0.]);
        pass.draw_indexed(0..3, 0, 0..1);
    }
}
