//! What goes into a vertex or fragment shader, and what comes out.

use super::fragment;
use crate::cases::prelude::*;

pub fn add(cases: &mut Cases) {
    cases.add("slope-after-discard", slope_after_discard).needs(Features::DRAW);
    cases.add("matrix-between-stages", matrix_between_stages).needs(Features::DRAW);
    cases.add("pixel-center-integer", whole_centres).needs(Features::DRAW);
    cases.add("points", points).needs(Features::DRAW);
    cases.add("f16-between-stages", halves).needs(Features::DRAW | Features::F16);
}

/// Only `discard` ends the loop of an odd column.
fn slope_after_discard(gpu: &Gpu) -> Outcome {
    let code = "#version 330
        out vec4 color;
        void main() {
            for (int step = 0; int(gl_FragCoord.x) % 2 == 1; step++) { if (step >= 3) discard; }
            float sum = 0.0;
            for (int i = 0; i < 4; i++) sum += gl_FragCoord.x;
            color = vec4(dFdx(sum), 0, 0, 1);
        }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..3, 0..1))?;
    picture.expect(EXACT, |x, _| if x % 2 == 0 { red(4) } else { NOTHING })
}

fn whole_centres(gpu: &Gpu) -> Outcome {
    let code = "#version 330
        layout(pixel_center_integer) in vec4 gl_FragCoord; out vec4 color;
        void main() { color = vec4(gl_FragCoord.xy, 0, gl_FragCoord.w); }";
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment(gpu, code)?).color(Format::Rgba32Float))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| pass.draw(0..3, 0..1))?;
    picture.expect(EXACT, |x, y| [x, y, 0, 1].map(f64::from))
}

/// Its numbers come from `fma` on a part of a vector, and its column is chosen as the shader runs.
fn matrix_between_stages(gpu: &Gpu) -> Outcome {
    let numbers = "layout(binding = 0) uniform Numbers { vec4 a, b, c; int column; };";
    let vertex = format!(
        "#version 450\n{numbers} layout(location = 0) flat out mat3 m; layout(location = 3) flat out vec4 tint;
        void main() {{
            gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
            m = mat3(a.xyz, b.xyz, c.xyz);
            tint = a;
            if (fma(a.x, b.x, c.x) != 7.0) tint.x = 0.0;
            if (fma(a.xy, b.xy, c.xy) != vec2(7, 16)) tint.x = -1.0;
            if (fma(a.xyz, b.xyz, c.xyz) != vec3(7, 16, 27)) tint.x = -2.0;
        }}"
    );
    let code = format!(
        "#version 450\n{numbers} layout(location = 0) flat in mat3 m; layout(location = 3) flat in vec4 tint;
        layout(location = 0) out vec4 color;
        void main() {{ color = m[column] == c.xyz ? tint : b; }}"
    );
    let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?);
    let pipeline = gpu.pipeline(&desc.fragment_shader(&fragment(gpu, &code)?).color(Format::Rgba32Float))?;
    let numbers = [[1f32, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [2.0, 4.0, 6.0, 8.0], [f32::from_bits(2); 4]];
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&gpu.buffer(BufferUsage::UNIFORM, &numbers)?])?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(EXACT, |_, _| [1.0, 2.0, 3.0, 4.0])
}

/// An integer output need not be marked flat, and a point is one pixel.
fn points(gpu: &Gpu) -> Outcome {
    let desc = |size: &str| {
        let vertex = format!(
            "#version 450\nlayout(location = 0) out int number;
            void main() {{ number = gl_VertexIndex; gl_PointSize = {size}; gl_Position = vec4(-0.9375, 0.875, 0, 1); }}"
        );
        let code = "#version 450\nlayout(location = 0) flat in int number; layout(location = 0) out vec4 color;
            void main() { color = vec4(gl_PointCoord, number, 1); }";
        let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?);
        Outcome::Ok(desc.fragment_shader(&fragment(gpu, code)?).topology(Topology::Points).color(Format::Rgba32Float))
    };
    let refusal = gpu.create_render_pipeline(&desc("8.0")?).err();
    holds(
        refusal.is_some_and(|error| error.to_string().contains("point size")),
        "a larger point is not refused by name",
    )?;
    let picture = gpu.paint(Format::Rgba32Float, &gpu.pipeline(&desc("1.0")?)?, |pass| pass.draw(5..6, 0..1))?;
    picture.expect(EXACT, |x, y| if (x, y) == (0, 0) { [0.5, 0.5, 5.0, 1.0] } else { NOTHING })
}

fn halves(gpu: &Gpu) -> Outcome {
    let head = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require";
    let vertex = format!(
        "{head}\nlayout(location = 0) in f16vec4 given; layout(location = 0) out f16vec4 tint;
        void main() {{ gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1); tint = given; }}"
    );
    let code = format!("{head}\nin f16vec4 tint; out f16vec4 color; void main() {{ color = tint * 0.5hf; }}");
    let desc = RenderPipelineDesc::new(&gpu.create_shader(ShaderDesc::glsl(vertex, Stages::VERTEX))?)
        .fragment_shader(&fragment(gpu, &code)?)
        .vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x4)]));
    let picture = gpu.paint(Format::Rgba16Float, &gpu.pipeline(&desc.color(Format::Rgba16Float))?, |pass| {
        pass.set_vertex_data(0, &[[1f32, 3.0, -2.0, 0.5]; 3]);
        pass.draw(0..3, 0..1);
    })?;
    picture.expect(2e-3, |_, _| [0.5, 1.5, -1.0, 0.25])
}
