use super::Binary;
use crate::{Module, Source, Stages, front::glsl, source::Files, testing::assert_has};

fn compiled(text: &str, stage: Stages) -> Binary {
    let source = Source::glsl("", stage);
    glsl::to_spirv(&format!("#version 460\n{text}"), stage, &source, &mut Files::new(&source)).unwrap().1
}

#[test]
fn what_no_backend_can_do_is_named() {
    for (stage, text, name) in [
        (Stages::VERTEX, "void main() { gl_CullDistance[0] = 1.0; }", "`gl_CullDistance`"),
        (
            Stages::VERTEX,
            "void main() { gl_Position = vec4(gl_InstanceIndex - gl_BaseInstance); }",
            "`gl_BaseInstance`",
        ),
        (
            Stages::FRAGMENT,
            "out float c; void main() { c = float(double(gl_FragCoord.x) / 3.0); }",
            "a float of 64 bits",
        ),
        (
            Stages::FRAGMENT,
            "uniform samplerBuffer b; out vec4 c; void main() { c = texelFetch(b, 0); }",
            "`samplerBuffer`",
        ),
        (
            Stages::FRAGMENT,
            "#extension GL_ARB_post_depth_coverage : require\nlayout(post_depth_coverage) in; void main() {}",
            "`post_depth_coverage`",
        ),
        (
            Stages::COMPUTE,
            "layout(r32ui) uniform uimage2D i; void main() { imageAtomicExchange(i, ivec2(0), 1u); }",
            "`imageAtomicExchange`",
        ),
        (
            Stages::COMPUTE,
            "layout(r32ui) uniform uimage2D i; shared uint s; void main() { s = imageAtomicAdd(i, ivec2(0), 1u); }",
            "on an image",
        ),
        (
            Stages::COMPUTE,
            "uniform B { uint x; } b[2][2]; shared uint s; void main() { s = b[1][0].x; }",
            "an array of arrays of buffers, such as `b`",
        ),
        (
            Stages::FRAGMENT,
            "#extension GL_EXT_texture_offset_non_const : enable
            uniform sampler2D t; out vec4 c; void main() { c = textureOffset(t, vec2(0), ivec2(gl_FragCoord)); }",
            "an offset that is computed or outside -8 to 7",
        ),
        (Stages::COMPUTE, "shared int s; void main() { s = int(int16_t(s) / int16_t(3)); }", "an integer of 16 bits"),
        (Stages::COMPUTE, "shared uint64_t s; void main() { s = bitCount(s); }", "the bits of a 64-bit integer"),
        (
            Stages::COMPUTE,
            "buffer B { uint count; float16_t h; }; void main() { h = float16_t(atomicAdd(count, 1u)); }",
            "numbers of 16 or 64 bits beside atomics",
        ),
    ] {
        let text = format!("#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : enable\n{text}");
        let error = Module::new(&Source::glsl(text, stage)).unwrap_err();
        assert_has(&error.message, &[name, "cannot run on every backend"]);
    }
}

#[test]
fn a_damaged_module_is_refused_or_translated_and_nothing_panics() {
    let text = "layout(binding = 0) uniform sampler2D maps[2];
        layout(binding = 4) buffer B { uint count; layout(row_major) mat2x3 m[]; };
        layout(constant_id = 0) const int N = 2; in vec2 uv; out vec4 color;
        void add(inout float x) { for (int i = 0; i < N + 1; i++) { switch (i) { case 0: x += 1.0; default: if (x > 2.0) continue; } } }
        void main() { color = texture(maps[count], uv) * m[atomicAdd(count, 1u)][1].y; add(color.x); }";
    let words = compiled(text, Stages::FRAGMENT).words;
    let mut accepted = 0;
    for (at, change) in (5..words.len()).flat_map(|at| [(at, 1), (at, u32::MAX)]) {
        let mut damaged = words.clone();
        damaged[at] = damaged[at].wrapping_add(change);
        match Module::new(&Source::spirv(damaged.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(!error.message.contains("it is malformed"), "word {at} + {change}: {error}"),
        }
    }
    assert!(accepted > 100, "{accepted}");
}
