//! Uniforms, textures and images, and where they land.

use super::{fragment, kernel};
use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    cases.add("uniform-layouts", uniform_layouts).needs(Features::COMPUTE);
    cases.add("storage-image-with-no-format", storage_image).needs(Features::COMPUTE);
    cases.add("opengl-style", opengl_style).needs(Features::DRAW);
    cases.add("subroutines", subroutines).needs(Features::COMPUTE);
    cases.add("textures", textures).needs(Features::DRAW);
    cases.add("array-of-uniform-buffers", uniform_buffers).needs(Features::COMPUTE);
    cases.add("offsets-and-samplers-as-arguments", offsets).needs(Features::DRAW);
    cases.add("depth-at-a-mip", depth_at_a_mip).needs(Features::DRAW);
    cases.add("1d-offsets-and-gradients", row).needs(Features::DRAW);
    cases.add("coordinates-from-an-unwritten-buffer", unwritten_buffer).needs(Features::DRAW | Features::COMPUTE);
}

fn uniform_layouts(gpu: &Gpu) -> Outcome {
    let code = "layout(binding = 0) uniform Data { mat2 small; layout(row_major) mat3x2 rows[2]; vec2 pairs[2]; } data;
        layout(binding = 1) buffer Results { float result[6]; };
        layout(push_constant) uniform Push { layout(offset = 8) float first; float list[3]; } push;
        void main() {
            int one = int(gl_NumWorkGroups.x);
            result = float[](data.small[1].x, data.rows[one][2].y, (data.rows[0] * vec3(0, 1, 0)).x, data.pairs[one].y, push.first, push.list[one]);
        }";
    let (pipeline, counting) =
        (gpu.compute_pipeline(&kernel(gpu, code)?)?, std::array::from_fn::<_, 32, _>(|at| at as f32));
    let (data, result) = (gpu.buffer(BufferUsage::UNIFORM, &counting)?, gpu.output(6)?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&data, &result])?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&[0f32, 1.0, 2.0, 3.0, 4.0, 5.0]);
            pass.dispatch([1; 3]);
        })
    })?;
    same("the members", &gpu.read::<f32>(&result)?, &[4.0, 22.0, 9.0, 29.0, 2.0, 4.0])
}

/// The layout of a WGSL kernel tells the format.
fn storage_image(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var image: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), vec4f()); }";
    let code = "layout(binding = 0) writeonly uniform image2D image;
        void main() { imageStore(image, ivec2(gl_WorkGroupID), vec4(gl_WorkGroupID.xy, imageSize(image))); }";
    let desc = kernel(gpu, code)?.layout(0, &gpu.kernel(wgsl)?.bind_group_layout(0)?);
    let image = gpu.texture(&TextureDesc::d2([3, 2], Format::Rgba16Float).usage(TextureUsage::STORAGE))?;
    gpu.launch(&gpu.compute_pipeline(&desc)?, &[&image], [3, 2, 1])?;
    gpu.expect(&image, EXACT, |x, y| [x, y, 3, 2].map(f64::from))
}

/// Everything is bound and filled in by its name.
fn opengl_style(gpu: &Gpu) -> Outcome {
    let vertex = "#version 330 core
        in vec2 corner;
        uniform mat4 transform; uniform int base;
        flat out int number; out Surface { vec2 uv; mat2 basis; } surface; out float unread;
        void main() {
            number = base + gl_InstanceID; surface.uv = corner; surface.basis = mat2(1, 2, 3, 4);
            gl_Position = transform * vec4(corner, 0, 1);
        }";
    let code = "#version 330 core
        in Surface { vec2 uv; mat2 basis; } given; flat in int number;
        struct Material { sampler2D map; float scale; };
        uniform Material material; uniform float weights[3] = float[](1.0, 2.0, 3.0); uniform bool is_on;
        out vec3 color;
        float texel(Material m) { return texture(m.map, given.uv).r * m.scale; }
        void main() { color = vec3(texel(material), is_on ? weights[2] * given.basis[1].x : 0.0, number); }";
    let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?)
        .fragment_shader(&fragment(gpu, code)?)
        .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x2)]))
        .topology(Topology::TriangleStrip);
    let (pipeline, image) = (
        gpu.pipeline(&desc.color(Format::Rgba32Float))?,
        Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::R8Unorm), 1)?,
    );
    let transform =
        [2f32, 0.0, 0.0, 0.0, 0.0, -2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 1.0, 0.0, 1.0].map(f32::to_bits);
    let values: [(_, &[u32]); 4] =
        [("transform", &transform), ("base", &[7]), ("material.scale", &[0.5f32.to_bits()]), ("is_on", &[1])];
    let (stages, nearest, mut buffers) =
        (pipeline.reflection(), gpu.create_sampler(&SamplerDesc::nearest())?, Vec::new());
    for stage in &stages {
        let loose = &stage.resources[0];
        let mut bytes = loose.initial_bytes.clone().unwrap_or_else(|| vec![0; loose.entry.min_size as usize]);
        for (field, words) in values.iter().filter_map(|(name, words)| Some((stage.field(name)?, words))) {
            bytes[field.offset as usize..][..size_of_val(*words)].copy_from_slice(bytemuck::cast_slice(words));
        }
        buffers.push((loose.entry.binding, gpu.buffer(BufferUsage::UNIFORM, &bytes)?));
    }
    let (layout, map) = (pipeline.bind_group_layout(0)?, stages[1].resources_named("material.map").collect::<Vec<_>>());
    let group = BindGroupDesc::new(&layout)
        .texture(map[0].entry.binding, &image.texture)
        .sampler(map[1].entry.binding, &nearest);
    let group =
        gpu.create_bind_group(&buffers.iter().fold(group, |group, (binding, buffer)| group.buffer(*binding, buffer)))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_data(0, &[[0f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
        pass.draw(0..4, 0..1);
    })?;
    picture.expect(STEP, |x, y| [image.texel(0, [x, y, 0])[0] / 2.0, 9.0, 7.0, 1.0])
}

fn subroutines(gpu: &Gpu) -> Outcome {
    let code = "subroutine int Change(int); subroutine void Finish(inout int value, const int list[2]);
        subroutine uniform Change changes[4]; layout(location = 7) subroutine uniform Finish finish;
        layout(binding = 0) buffer Results { int result[5]; };
        subroutine(Change) int negate(int x) { return -x; }
        layout(index = 0) subroutine(Change) int twice(int x) { return 2 * x; }
        subroutine(Finish) void ignore(inout int x, const int list[2]) {}
        subroutine(Finish) void add(inout int x, const int list[2]) { x += changes[0](list[1]); }
        subroutine(Change) int square(int x) { return x * x; }
        void main() {
            for (int i = 0; i < changes.length(); i++) result[i] = changes[i](changes[1](5));
            result[4] = 100; finish(result[4], int[](1, 3));
        }";
    let pipeline = gpu.compute_pipeline(&kernel(gpu, code)?)?;
    let (reflection, mut words) = (pipeline.reflection(), [0u32; 20]);
    for (name, number) in [("changes[0]", 4), ("changes[1]", 0), ("changes[2]", 1), ("changes[3]", 99), ("finish", 3)] {
        reflection.field(name).into_iter().for_each(|field| words[field.offset as usize / 4] = number);
    }
    let (layout, chosen, result) =
        (pipeline.bind_group_layout(0)?, gpu.buffer(BufferUsage::UNIFORM, &words)?, gpu.output(5)?);
    let group = gpu.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, &result).buffer(400, &chosen))?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([1; 3]);
        })
    })?;
    same("the results", &gpu.read::<i32>(&result)?, &[100, 20, -10, -10, 109])
}

fn textures(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        layout(binding = 0) uniform sampler2D maps[2];
        layout(input_attachment_index = 0, binding = 2) uniform subpassInput earlier;
        layout(push_constant) uniform Push { int one; };
        in vec2 uv; out vec4 color;
        float projected(sampler2D map) { return textureProj(map, vec3(uv, 1) * 2.0).r; }
        void main() {
            vec2 corner = uv + 0.5 / vec2(textureSize(maps[0], 0));
            color = vec4(
                projected(maps[one]), textureGatherOffset(maps[0], corner, ivec2(-one, 0)).z, subpassLoad(earlier).r,
                texelFetchOffset(maps[1], ivec2(gl_FragCoord.x, 0), 0, ivec2(0, 2)).r);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = |seed| Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::R8Unorm), seed);
    let (images, nearest, layout) = (
        [image(1)?, image(2)?, image(3)?],
        gpu.create_sampler(&SamplerDesc::nearest())?,
        pipeline.bind_group_layout(0)?,
    );
    let group = BindGroupDesc::new(&layout).sampler(500, &nearest).sampler(501, &nearest);
    let group =
        gpu.create_bind_group(&(0..).zip(&images).fold(group, |group, (at, image)| group.texture(at, &image.texture)))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_immediates(&1i32);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(STEP, |x, y| [(1, y), (0, y), (2, y), (1, 2)].map(|(image, y)| images[image].texel(0, [x, y, 0])[0]))
}

fn uniform_buffers(gpu: &Gpu) -> Outcome {
    let code = "layout(binding = 0) uniform Light { int first; ivec2 pair; } lights[3];
        layout(binding = 3) buffer Results { int result[]; };
        void main() { result[gl_WorkGroupID.x] = lights[gl_WorkGroupID.x].pair.y * 100 + lights[1].first; }";
    let light = |first: i32| gpu.buffer(BufferUsage::UNIFORM, &[first, 0, 0, first + 1]);
    let (pipeline, result) = (gpu.compute_pipeline(&kernel(gpu, code)?)?, gpu.output(3)?);
    gpu.launch(&pipeline, &[&light(10)?, &light(20)?, &light(30)?, &result], [3, 1, 1])?;
    same("the results", &gpu.read::<i32>(&result)?, &[1120, 2120, 3120])
}

fn offsets(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        #extension GL_EXT_texture_offset_non_const : require
        layout(binding = 0) uniform texture2D image; layout(binding = 1) uniform sampler how;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        vec4 far(texture2D t, sampler s, int x) { return textureLodOffset(sampler2D(t, s), uv, 0.0, ivec2(x, 0)); }
        void main() {
            const ivec2 around[] = {{0, 0}, {-2, 1}, {3, -1}, {0, 0}};
            vec2 corner = uv + 0.5 / vec2(textureSize(sampler2D(image, how), 0));
            color = vec4(textureGatherOffsets(sampler2D(image, how), corner, around).xyz, far(image, how, 9).r);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::R8Unorm), 1)?;
    let nearest = gpu.create_sampler(&SamplerDesc::nearest().wrap(Wrap::Repeat))?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&image.texture, &nearest])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(STEP, |x, y| {
        [(0, 0), (-2, 1), (3, -1), (9, 0)].map(|(right, down)| {
            image.texel(0, [x.wrapping_add_signed(right) % CANVAS[0], y.wrapping_add_signed(down) % CANVAS[1], 0])[0]
        })
    })
}

/// It is a texture of depths since it is compared too.
fn depth_at_a_mip(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        layout(binding = 0) uniform texture2D image;
        layout(binding = 1) uniform sampler plain; layout(binding = 2) uniform samplerShadow compared;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        void main() {
            float depth = textureLod(sampler2D(image, plain), uv, floor(uv.x * 2.0)).r;
            color = vec4(depth, textureLod(sampler2DShadow(image, compared), vec3(uv, uv.y), 0.0), 0, 1);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = gpu.texture(&TextureDesc::target([4, 4], Format::Depth32Float).mips(2))?;
    for (mip, depth) in [(0, 0.5), (1, 0.25)] {
        gpu.render(&[Target::clear_depth(&gpu.image_view(&image, mip, 0)?.0, depth)], |_| {})?;
    }
    let plain = gpu.create_sampler(&SamplerDesc::nearest())?;
    let compared = gpu.create_sampler(&SamplerDesc::nearest().compare(Compare::Less))?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&image, &plain, &compared])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(EXACT, |x, y| [if x < CANVAS[0] / 2 { 0.5 } else { 0.25 }, f64::from(y < CANVAS[1] / 2), 0.0, 1.0])
}

fn row(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        layout(binding = 0) uniform sampler1D row;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        void main() {
            float texel = 1.0 / float(textureSize(row, 0)), past = uv.x + texel / 4.0;
            color = vec4(
                textureLodOffset(row, uv.x, 0.0, -2).r, textureOffset(row, 0.5 * texel, 3).r,
                textureGradOffset(row, past, 0.0, texel / 2.0, 1).r, textureGrad(row, past, -2.0 * texel, 0.0).r);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = Image::noise(gpu, &TextureDesc::new(TextureKind::D1, [CANVAS[0], 1, 1], Format::R8Unorm), 1)?;
    let sampler = gpu.create_sampler(&SamplerDesc::nearest().min_filter(Filter::Linear).wrap(Wrap::Repeat))?;
    let layout = pipeline.bind_group_layout(0)?;
    let group =
        gpu.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &image.texture).sampler(500, &sampler))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    let texel = |x: u32| image.texel(0, [x % CANVAS[0], 0, 0])[0];
    picture.expect(FILTERED, |x, _| {
        [texel(x + CANVAS[0] - 2), texel(3), texel(x + 1), 0.75 * texel(x) + 0.25 * texel(x + 1)]
    })
}

/// It does not say `readonly`.
fn unwritten_buffer(gpu: &Gpu) -> Outcome {
    let code = "#version 450
        layout(binding = 0) buffer Material { vec2 shift; };
        layout(binding = 1) uniform texture2D image; layout(binding = 2) uniform sampler how;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
        void main() { color = texture(sampler2D(image, how), uv + shift); }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let image = Image::noise(gpu, &TextureDesc::d2(CANVAS, Format::Rgba8Unorm), 1)?;
    let (material, nearest) = (
        gpu.buffer(BufferUsage::STORAGE, &[0.5f32, 0.0])?,
        gpu.create_sampler(&SamplerDesc::nearest().wrap(Wrap::Repeat))?,
    );
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&material, &image.texture, &nearest])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(STEP, |x, y| image.texel(0, [(x + CANVAS[0] / 2) % CANVAS[0], y, 0]))
}
