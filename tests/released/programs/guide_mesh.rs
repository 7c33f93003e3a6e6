use rhi::*;

const SHADER: &str = "
    var<immediate> transform: mat4x4f;
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var smoothly: sampler;
    struct Corner { @builtin(position) place: vec4f, @location(0) uv: vec2f }
    @vertex fn corner(@location(0) place: vec3f, @location(1) uv: vec2f) -> Corner {
        return Corner(transform * vec4f(place, 1), uv);
    }
    @fragment fn shade(corner: Corner) -> @location(0) vec4f { return textureSample(image, smoothly, corner.uv); }";

fn main() -> Result<()> {
    let root = Root::new();
    rhi_bundle::link(&root)?;
    let device = root.open(&DeviceDesc::new().backend("auto,null"))?;
    let color = device.create_texture(&TextureDesc::target([320, 180], Format::Rgba8UnormSrgb))?;
    let depth = device.create_texture(&TextureDesc::target(color.size(), Format::Depth32Float))?;

    let corners = [[-1f32, -1., 0., 0., 1.], [1., -1., 0., 1., 1.], [0., 1., 0., 0.5, 0.]];
    let vertices = device.create_buffer_with("mesh", BufferUsage::VERTEX, &corners)?;
    let image = device.create_texture(&TextureDesc::d2([2, 2], Format::Rgba8UnormSrgb).all_mips().label("bricks"))?;
    device.write_texture(&image, &[[200u8, 80, 40, 255]; 4])?;

    let pipeline = device.create_render_pipeline(
        &RenderPipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER))?)
            .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x3), (1, VertexFormat::Float32x2)]))
            .color(color.format())
            .depth(depth.format(), Compare::Less),
    )?;
    let (layout, sampler) = (pipeline.bind_group_layout(0)?, device.create_sampler(&SamplerDesc::linear())?);
    let material = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &image).sampler(1, &sampler))?;

    let mut list = device.record("frame");
    list.generate_mips(&image);
    list.render(&[Target::clear(&color, Color::BLACK), Target::clear_depth(&depth, 1.0).discard()], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &material, &[]);
        pass.set_vertex_buffer(0, &vertices);
        pass.set_immediates(&[[1f32, 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]]);
        pass.draw(0..3, 0..1);
    });
    device.submit([list.finish()?])?;
    let pixels = device.read_texture(&color)?.wait()?;
    assert_eq!(pixels.len(), 320 * 180 * 4);
    Ok(())
}
