//! The same pictures and results from WGSL, GLSL and SPIR-V.

use crate::cases::prelude::*;
use rhi_shader::{Module, Source};

const VERTEX: &str = "#version 450
    layout(location = 0) in vec2 corner;
    layout(location = 1) out vec2 uv;
    layout(location = 0) flat out int instance;
    layout(push_constant) uniform Place { float height; } place;
    void main() {
        uv = corner;
        instance = gl_InstanceIndex;
        gl_Position = vec4(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0 * place.height, 0.25, 1.0);
    }";

const FRAGMENT: &str = "#version 450
    layout(location = 1) in vec2 uv;
    layout(location = 0) flat in int instance;
    layout(location = 0) out vec4 color;
    layout(set = 0, binding = 0) uniform texture2D image;
    layout(set = 0, binding = 1) uniform sampler nearest;
    layout(set = 0, binding = 2, std140) uniform Tint { vec3 unused; float scale; } tint;
    void main() {
        color = vec4(texture(sampler2D(image, nearest), uv).r * tint.scale, gl_FragCoord.yz, float(instance));
    }";

const COMPUTE: &str = "#version 450
    layout(local_size_x = 4) in;
    layout(set = 0, binding = 0, std430) buffer Words { uint words[]; };
    shared uint cells[4];
    void main() {
        uint i = gl_LocalInvocationIndex;
        cells[i] = words[i] * gl_NumWorkGroups.y;
        barrier();
        if (gl_WorkGroupID.y == 0u) { words[4u + i] = cells[3u - i]; }
    }";

type Language = fn(&str, Stages) -> Outcome<ShaderDesc>;
const LANGUAGES: [(&str, Language); 2] = [("glsl", |text, stage| Ok(ShaderDesc::glsl(text, stage))), ("spirv", spirv)];

pub fn add(cases: &mut Cases) {
    for (name, language) in LANGUAGES {
        cases.add(format!("{name}/draw"), move |gpu| draw(gpu, language)).needs(Features::DRAW);
        cases.add(format!("{name}/compute"), move |gpu| compute(gpu, language)).needs(Features::COMPUTE);
        cases.add(format!("{name}/after-wgsl"), move |gpu| after_wgsl(gpu, language)).needs(Features::DRAW);
    }
    cases.add("glsl/std140", |gpu| std140(gpu, ShaderDesc::glsl(STD140, Stages::FRAGMENT))).needs(Features::DRAW);
    cases.add("spirv/std140", |gpu| std140(gpu, spirv(STD140, Stages::FRAGMENT)?)).needs(Features::DRAW);
    cases.add("glsl/std140-nested", nested_std140).needs(Features::COMPUTE);
    cases.add("glsl/struct-in-both-layouts", both_layouts).needs(Features::COMPUTE);
    cases.add("glsl/padded-array", |gpu| std140(gpu, ShaderDesc::glsl(PADDED, Stages::FRAGMENT))).needs(Features::DRAW);
    cases.add("wgsl/saved-on-windows", saved_on_windows).needs(Features::DRAW);
}

/// The SPIR-V that the library itself writes for Vulkan, which differs much from glslang's that GLSL goes through.
fn spirv(text: &str, stage: Stages) -> Outcome<ShaderDesc> {
    let words = Module::new(&Source::glsl(text, stage)).and_then(|module| module.stage_alone(stage, "main")?.spirv());
    Ok(ShaderDesc::spirv(bytemuck::cast_slice(
        &words.map_err(|error| Stop::wrong(format!("the case's own shader: {error}")))?,
    )))
}

/// A textured quad over the top half.
fn draw(gpu: &Gpu, language: Language) -> Outcome {
    let desc = RenderPipelineDesc::new(&gpu.create_shader(language(VERTEX, Stages::VERTEX)?)?)
        .fragment_shader(&gpu.create_shader(language(FRAGMENT, Stages::FRAGMENT)?)?)
        .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x2)]))
        .topology(Topology::TriangleStrip)
        .cull(Cull::Back)
        .color(Format::Rgba32Float);
    let (pipeline, image) = (gpu.pipeline(&desc)?, Image::noise(gpu, &TextureDesc::d2([16, 4], Format::R8Unorm), 1)?);
    let (nearest, tint) =
        (gpu.create_sampler(&SamplerDesc::nearest())?, gpu.buffer(BufferUsage::UNIFORM, &[9f32, 9.0, 9.0, 0.5])?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&image.texture, &nearest, &tint])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.set_immediates(&0.5f32);
        pass.set_vertex_data(0, &[[0f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
        pass.draw(0..4, 3..4);
    })?;
    picture.expect(STEP, |x, y| {
        if y < 4 { [image.texel(0, [x, y, 0])[0] / 2.0, f64::from(y) + 0.5, 0.25, 3.0] } else { NOTHING }
    })
}

fn compute(gpu: &Gpu, language: Language) -> Outcome {
    let pipeline =
        gpu.compute_pipeline(&ComputePipelineDesc::new(&gpu.create_shader(language(COMPUTE, Stages::COMPUTE)?)?))?;
    let words = gpu.buffer(BufferUsage::STORAGE, &[1u32, 2, 3, 4, 0, 0, 0, 0])?;
    gpu.launch(&pipeline, &[&words], [1, 5, 1])?;
    same("the words", &gpu.read::<u32>(&words)?, &[1, 2, 3, 4, 20, 15, 10, 5])
}

fn after_wgsl(gpu: &Gpu, language: Language) -> Outcome {
    let text = "#version 450\r\nlayout(location = 0) in vec2 uv;\r\nlayout(location = 0) out vec4 color;\r\n\
        void main() { color = vec4(uv, 0.0, 1.0); }\r\n";
    let code = language(text, Stages::FRAGMENT)?;
    let pipeline =
        gpu.pipeline(&gpu.cover("")?.fragment_shader(&gpu.create_shader(code)?).color(Format::Rgba32Float))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..3, 0..1))?;
    picture.expect(1e-5, |x, y| [(f64::from(x) + 0.5) / 16.0, (f64::from(y) + 0.5) / 8.0, 0.0, 1.0])
}

/// This layout starts a struct, and what follows it, on a multiple of 16 bytes.
const STD140: &str = "#version 450
    struct Inner { float value; };
    layout(set = 0, binding = 0, std140) uniform Data { float first; Inner inner; float next; vec2 last; } data;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(data.first, data.inner.value, data.next, data.last.y); }";

fn std140(gpu: &Gpu, shader: ShaderDesc) -> Outcome {
    let shader = gpu.create_shader(shader)?;
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&shader).color(Format::Rgba32Float))?;
    let data = gpu.buffer(BufferUsage::UNIFORM, &std::array::from_fn::<_, 12, _>(|at| at as f32))?;
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&data])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(EXACT, |_, _| [0.0, 4.0, 8.0, 11.0])
}

const NESTED: &str = "#version 450
    layout(local_size_x = 1) in;
    struct Inner { float value; };
    struct Outer { float before; Inner inner; float after; };";

/// The same holds inside a struct, in an array of them, and in a storage block.
fn nested_std140(gpu: &Gpu) -> Outcome {
    let text = format!(
        "{NESTED}
        layout(binding = 0) uniform Data {{ Outer one; Outer many[2]; float last; }} data;
        layout(binding = 1, std140) readonly buffer Stored {{ float first; Inner inner; float next; }} stored;
        layout(binding = 2) buffer Found {{ float found[6]; }};
        void main() {{
            found = float[](
                data.one.inner.value, data.one.after, data.many[1].after, data.last, stored.inner.value, stored.next);
        }}"
    );
    let shader = gpu.create_shader(ShaderDesc::glsl(text, Stages::COMPUTE))?;
    let counting: [f32; 40] = std::array::from_fn(|at| at as f32);
    let (data, stored) = (gpu.buffer(BufferUsage::UNIFORM, &counting)?, gpu.buffer(BufferUsage::STORAGE, &counting)?);
    let found = gpu.buffer(BufferUsage::STORAGE, &[0f32; 6])?;
    gpu.launch(&gpu.compute_pipeline(&ComputePipelineDesc::new(&shader))?, &[&data, &stored, &found], [1; 3])?;
    same("the members", &gpu.read::<f32>(&found)?, &[4.0, 8.0, 32.0, 36.0, 4.0, 8.0])
}

fn both_layouts(gpu: &Gpu) -> Outcome {
    let text = format!(
        "{NESTED}
        layout(binding = 0) uniform Padded {{ Outer padded; }};
        layout(binding = 1) buffer Packed {{ Outer tight; }};
        void main() {{ tight = padded; }}"
    );
    let shader = gpu.create_shader(ShaderDesc::glsl(text, Stages::COMPUTE))?;
    let padded = gpu.buffer(BufferUsage::UNIFORM, &std::array::from_fn::<_, 12, _>(|at| at as f32))?;
    let tight = gpu.buffer(BufferUsage::STORAGE, &[-1f32; 3])?;
    gpu.launch(&gpu.compute_pipeline(&ComputePipelineDesc::new(&shader))?, &[&padded, &tight], [1; 3])?;
    same("the members", &gpu.read::<f32>(&tight)?, &[0.0, 4.0, 8.0])
}

/// WGSL cannot state this layout.
const PADDED: &str = "#version 450
    layout(set = 0, binding = 0, std140) uniform Data { float weights[3]; } data;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(data.weights[0], data.weights[gl_FragCoord.x > 0.0 ? 1 : 0], data.weights[2], 11.0); }";

fn saved_on_windows(gpu: &Gpu) -> Outcome {
    let wgsl = "\u{feff}// Blue, with a byte-order mark.\r\n@fragment\r\nfn blue() -> @location(0) vec4f {\r\n\
        \treturn vec4f(0, 0, 1, 1); // And CRLF.\r\n}\r\n";
    gpu.expect(&gpu.shade([4, 4], Format::Rgba8Unorm, wgsl, &[])?, EXACT, |_, _| BLUE)
}
