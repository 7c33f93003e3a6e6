use crate::{
    Code, ErrorKind, Module, Reflection, Source, Stage, Stages, Type,
    testing::{assert_has, files, squeezed},
};

fn fragment(text: &str) -> Source {
    Source::glsl(format!("#version 330 core\n{text}"), Stages::FRAGMENT).name("a.frag")
}

fn stage(text: &str, stage: Stages) -> Stage {
    Module::new(&Source::glsl(text, stage)).unwrap().stage_alone(stage, "main").unwrap()
}

fn places(reflection: &Reflection) -> Vec<(&str, u32)> {
    reflection.resources.iter().map(|resource| (&*resource.name, resource.entry.binding)).collect()
}

/// The first float that a loose uniform starts as.
fn initial(reflection: &Reflection, path: &str) -> f32 {
    let (field, bytes) = (reflection.field(path).unwrap(), reflection.resources[0].initial_bytes.as_ref().unwrap());
    f32::from_le_bytes(bytes[field.offset as usize..][..4].try_into().unwrap())
}

#[test]
fn macros_conditions_and_includes_are_carried_out() {
    let text = "#include <lib/a.h>\r\n#include \"lib/a.h\"
        #define JOIN(a, b) a ## b
        #define TWICE(f, x) f(f(x))
        #define one one
        #if defined(N) && N * 2 == 0x6 && !UNSET && __VERSION__ < 400
        float JOIN(on, e) = TWICE(NEG,\n -N);
        #elif 1
        #error no
        #endif
        void main() { float two = one + __LINE__; }";
    let includes = files(&[("lib/a.h", "#pragma once\n#define NEG(x) \\\n -x\nfloat zero;")]);
    let module = Module::new(&fragment(text).define("N", "3").includes(includes)).unwrap();
    let Code::Glsl(code, _) = module.code() else { panic!("it is not GLSL") };
    assert_eq!(
        squeezed(code),
        "#version 330 float zero ; float one = - - - 3 ; void main ( ) { float two = one + 13 ; }"
    );
    assert_eq!(module.included(), ["lib/a.h"]);
}

#[test]
fn what_wgsl_lacks_is_written_as_hlsl_too() {
    let text = "uniform mat3 m; in vec3 v; out vec3 color; void main() { color = inverse(m) * outerProduct(v, v)[1]; }";
    let stage = Module::new(&fragment(text)).unwrap().stage_alone(Stages::FRAGMENT, "main").unwrap();
    assert_has(&crate::hlsl::standalone(&stage).unwrap(), &["inverse"]);
}

#[test]
fn a_loop_that_is_sure_to_end_gets_no_counter() {
    let text = "in float v; out float color; void main() { for (int i = 0; i < 4; i++) { if (v < i) color += v; } }";
    let stage = Module::new(&fragment(text)).unwrap().stage_alone(Stages::FRAGMENT, "main").unwrap();
    for program in [stage.isolated().unwrap(), stage.program().unwrap()] {
        assert!(!crate::pass::loop_counters::are_needed(&program.module));
    }
}

#[test]
fn macros_expand_as_in_c() {
    for (text, wanted) in [
        ("#define a (a + 1.)\n#define SAME(x) x\nreturn SAME(SAME(a));", "( a + 1. )"),
        ("#define max(x) max(x, 1.)\n#define SAME(x) x\nreturn SAME(max(max(a)));", "max ( max ( a , 1. ) , 1. )"),
        ("#define a b\n#define b -a\n#define BOTH(x, y) x * y\nreturn BOTH(a, b);", "- a * - b"),
        ("#define NEG(x) -x\nreturn NEG(\n#ifdef NEG\na\n#else\n#error no\nb\n#endif\n);", "- a"),
        ("#define NEG\\\n(x) -x\nre\\\r\nturn NEG(1\\\n\\\n0.) + a+\\\n+ /\\\n/ b \\\n b\n;", "- 10. + a ++"),
    ] {
        let source = fragment(&format!("float f(float a, float b) {{\n{text} }} void main() {{}}"));
        // Code with no defines is kept as it was written.
        let module = Module::new(&source.define("UNUSED", "1")).unwrap();
        let Code::Glsl(code, _) = module.code() else { panic!("it is not GLSL") };
        assert_has(&squeezed(code), &[&format!("return {wanted} ;")]);
    }
}

#[test]
fn errors_point_at_the_authors_line() {
    let includes = files(&[("lib.h", "\nfloat f() { return  absent; }")]);
    for (text, parts) in [
        ("#include \"lib.h\"", ["'absent' : undeclared", "lib.h:2:21"]),
        ("#line 40 \"made.frag\"\n\nvoid main() { absent; }", ["undeclared", "made.frag:41:15"]),
        ("#include \"other.h\"", ["no file \"other.h\"", "a.frag:2:1"]),
        ("void\u{a0}main() {}", ["no-break space", "a.frag:2:5"]),
        ("layout(location = 0, index = 1) out vec4 c; void main() { c = vec4(1); }", ["`index = 1`", "just one other"]),
        ("#if 1\n", ["no #endif", "a.frag:2:1"]),
        (
            "uniform sampler2D t; out vec2 c;\nvoid main() {\nc = textureQueryLod(t, c); }",
            ["textureQueryLod", "a.frag:4:1"],
        ),
    ] {
        assert_has(&Module::new(&fragment(text).includes(includes.clone())).unwrap_err().message, &parts);
    }
}

#[test]
fn what_doubles_is_refused_however_it_is_written() {
    let steps = |first: &str, line: &str| {
        (1..40).fold(first.to_owned(), |text, step| {
            text + &line.replace('$', &step.to_string()).replace('~', &(step - 1).to_string())
        })
    };
    for text in [
        format!("#define D(a) a a\n#define CALL(f, x) f(x)\n{}x{}", "CALL(D,".repeat(25), ")".repeat(25)),
        steps("#define J(a) a##a\n#define P0(a) J(a)\n", "#define P$(a) P~(a##a)\n") + "P39(x)",
        steps("struct S0 { float a; };", "struct S$ { S~ a, b; };"),
        steps("const float a0[] = {1.0};", "const float a$[][] = {a~, a~};"),
        "#include \"self.h\"".into(),
    ] {
        let source = fragment(&text).includes(files(&[("self.h", "#include \"self.h\"")]));
        assert_eq!(Module::new(&source).unwrap_err().kind, ErrorKind::Limit, "{text}");
    }
}

#[test]
fn opengls_uniforms_are_found_by_name() {
    let text = "#version 330
        struct Material { sampler2D map; float shine; };
        uniform float weights[3] = float[](1.0, 2.0, 3.0);
        uniform sampler2D unused, sampler;
        uniform Material material;
        layout(std140) uniform Camera { mat4 view; vec3 eye; };
        out vec4 color;
        void main() { color = texture(material.map, eye.xy) * texture2D(sampler, eye.xy) * weights[1] * material.shine; }";
    let stage = stage(text, Stages::FRAGMENT);
    let reflection = stage.reflection();
    let expected = [
        ("rhi_uniforms", 450),
        ("sampler", 452),
        ("material.map", 453),
        ("Camera", 454),
        ("sampler", 952),
        ("material.map", 953),
    ];
    assert_eq!(places(reflection), expected);
    let place = |path| reflection.field(path).map(|field| (field.resource.unwrap().entry.binding, field.offset));
    assert_eq!(
        ["weights[2]", "material.shine", "Camera.eye", "weights[3]"].map(place),
        [Some((450, 32)), Some((450, 52)), Some((454, 64)), None]
    );
    assert_eq!(initial(reflection, "weights[1]"), 2.0);
}

#[test]
fn each_uniform_of_a_declaration_keeps_its_initialiser() {
    let text = "#version 430
        layout(row_major) uniform;
        const int step = 3; layout(location = step) uniform float early = 0.5; float branched = early > 0.0 ? early * 2.0 : 1.0;
        uniform highp float first = 1.0, plain, list[] = float[](2.0, 3.0), last = max(4.0, 0.0);
        uniform float[] grid[] = float[2][3](float[](5.0, 6.0, 7.0), float[](8.0, 9.0, 10.0));
        uniform struct { float part; } whole = {11.0};
        uniform mat2 turn = mat2(12, 13, 14, 15);
        out vec4 color;
        void main() { color = vec4(first + plain + last, list[list.length() - 1], grid[1][2], whole.part * turn[1].x); }";
    let stage = stage(text, Stages::FRAGMENT);
    let reflection = stage.reflection();
    let values = ["first", "plain", "list[1]", "last", "grid[1][2]", "whole.part"].map(|it| initial(reflection, it));
    assert_eq!(values, [1.0, 0.0, 3.0, 4.0, 10.0, 11.0]);
    let turn = reflection.field("turn").unwrap();
    let Type::Matrix { row_major, .. } = *turn.ty else { panic!("it is no matrix") };
    let second = &reflection.resources[0].initial_bytes.as_ref().unwrap()[turn.offset as usize + 4..][..4];
    assert_eq!(second, if row_major { 14f32 } else { 13f32 }.to_le_bytes());

    let unknown = fragment("uniform mat2 turn = inverse(mat2(2)); out vec2 color; void main() { color = turn[0]; }");
    assert_has(&Module::new(&unknown).unwrap_err().message, &["initialiser of the uniform `turn`"]);
}

#[test]
fn either_stage_may_have_the_initialiser_of_a_uniform() {
    let vertex = "#version 330
        uniform float scale, unused = 3.0; void main() { gl_Position = vec4(scale); }";
    let fragment = "#version 330
        uniform float unused, scale = 2.0; out vec4 color; void main() { color = vec4(unused); }";
    let [vertex, fragment] = Stage::link(stage(vertex, Stages::VERTEX), stage(fragment, Stages::FRAGMENT)).unwrap();
    assert_eq!([initial(vertex.reflection(), "scale"), initial(fragment.reflection(), "unused")], [2.0, 3.0]);
}

#[test]
fn a_mistake_in_a_subroutine_is_named() {
    let start = "subroutine vec4 Paint(float); out vec4 color;\n";
    for (text, parts) in [
        (
            "const int A = 0; layout(index = A) subroutine(Paint) vec4 a(float x); subroutine(Paint) vec4 b(float x);",
            ["every subroutine needs an `index`", "a.frag:3:33"],
        ),
        ("subroutine uniform Other paint;", ["no subroutine type \"Other\"", "a.frag:3:1"]),
        ("subroutine uniform Paint paint; void main() { color = paint(1.0); }", ["no subroutine has", "a.frag:2:12"]),
        (
            "subroutine(Paint) vec4 red(vec2 at) { return vec4(1); }
             subroutine uniform Paint paint; void main() { color = paint(1.0); }",
            ["'red' : no matching", "a.frag:3:24"],
        ),
    ] {
        assert_has(&Module::new(&fragment(&[start, text].concat())).unwrap_err().message, &parts);
    }
    let parameters = vec!["int"; 300].join(", ");
    let members: String = (0..300).map(|index| format!("subroutine(Wide) void f{index}() {{}}")).collect();
    let text = format!(
        "subroutine void Wide({parameters}); subroutine uniform Wide wide; {members} void main() {{ wide(); }}"
    );
    assert_eq!(Module::new(&fragment(&text)).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn code_that_is_cut_short_or_lacks_a_token_is_refused_without_a_panic() {
    let text = "subroutine vec4 [ 1 ] Paint ( in float [ 2 ] a , int ) ; subroutine uniform Paint paints [ 2 ] , one ;
        layout ( index = 1 ) subroutine ( Paint ) vec4 [ 1 ] red ( float a [ 2 ] , int b ) { return vec4 [ ] ( vec4 ( 1 ) ) ; }
        uniform struct S { float a ; } s [ ] = S [ ] ( S ( 1 ) ) , t ; in vec2 gl_PointCoord ; float abs ( float x ) { return x ; }
        void main ( ) { gl_FragData [ 0 ] = paints [ 1 ] ( float [ 2 ] ( 0 , 0 ) , 1 ) [ 0 ] * abs ( s [ 0 ] . a ) ; }";
    Module::new(&fragment(text)).unwrap();
    let words: Vec<_> = text.split_whitespace().collect();
    for at in 0..words.len() {
        for text in [words[..at].join(" "), [&words[..at], &words[at + 1..]].concat().join(" ")] {
            // Called directly, so that nothing turns a panic into an error.
            let source = fragment(&text);
            let code = format!("#version 330\n{text}");
            let outcome = super::to_spirv(&code, Stages::FRAGMENT, &source, &mut crate::source::Files::new(&source));
            assert!(outcome.is_err() || text.contains("main"), "{text}");
        }
    }
}

#[test]
fn names_of_later_versions_are_free() {
    let text = "#version 300 es
        precision mediump float; uniform float buffer; out vec4 color;
        float ldexp(float x, int power) { return x * exp2(float(power)); }
        void main() { float shared = ldexp(buffer, 2); color = vec4(shared); }";
    assert!(stage(text, Stages::FRAGMENT).reflection().field("buffer").is_some());
}

#[test]
fn variables_may_have_the_names_of_built_in_functions() {
    let text = "#version 300 es
        precision mediump float; struct Ray { float length; sampler2D texture; };
        uniform Ray ray; uniform sampler2D texture; out vec4 color;
        vec2 list[2] = vec2[](vec2(ray.length), vec2(1));
        void main() { color = texture2D(texture, list[list.length() - 2]) * length(texture(ray.texture, list[1])); }";
    let stage = stage(text, Stages::FRAGMENT);
    let reflection = stage.reflection();
    assert!(reflection.field("ray.length").is_some());
    assert_eq!(["texture", "ray.texture"].map(|name| reflection.resources_named(name).count()), [2, 2]);
}

#[test]
fn what_drivers_allow_beyond_glslang_is_read() {
    let text = "#version 330
        #extension GL_ARB_texture_query_levels : require
        in vec2 gl_PointCoord; in int gl_SampleID; out int gl_SampleMask[];
        varying float lists[gl_MaxVaryingVectors - 13]; uniform sampler2D image;
        void main() {
            gl_FragData[0] = gl_PointCoord.xyxy; gl_FragData[2] = vec4(textureQueryLevels(image) * lists[1]);
            gl_SampleMask[0] = gl_SampleID;
        }";
    let stage = stage(text, Stages::FRAGMENT);
    let Reflection { inputs, outputs, writes_sample_mask, .. } = stage.reflection();
    assert_eq!((inputs.len(), outputs.len(), writes_sample_mask), (2, 3, &true));
}

#[test]
fn stages_are_linked_by_name_and_numbers_that_clash_move() {
    let vertex = "#version 420
        in vec2 second; in mat2 third; layout(location = 0) in vec4 first;
        layout(binding = 0) uniform Place { vec4 shift; };
        out float unread; out Surface { vec2 uv; } given; out vec3 tint;
        void main() { tint = vec3(third[1], 1); given.uv = second; gl_Position = first + shift; }";
    let fragment = "#version 420
        flat in vec3 tint; in Surface { vec2 uv; } taken; out vec3 color;
        layout(binding = 0) uniform sampler2D image;
        void main() { color = tint * texture(image, taken.uv).rgb; }";
    let link = |fragment: &str| Stage::link(stage(vertex, Stages::VERTEX), stage(fragment, Stages::FRAGMENT));
    let [vertex, linked] = link(fragment).unwrap();
    let (vertex, linked) = (vertex.reflection(), linked.reflection());
    let names: Vec<_> = vertex.inputs.iter().map(|input| (input.location, &*input.name)).collect();
    assert_eq!(names, [(0, "first"), (1, "second"), (2, "third[0]"), (3, "third[1]")]);
    for input in &linked.inputs {
        assert!(vertex.outputs.iter().any(|output| output.name == input.name && output.matches(input)), "{input:?}");
    }
    assert_eq!([places(vertex), places(linked)], [vec![("Place", 0)], vec![("image", 200), ("image", 500)]]);
    assert_has(&link(&fragment.replace("tint", "hue")).unwrap_err().message, &["no output called `hue`"]);
}

#[test]
fn a_binding_may_be_any_expression() {
    let text = "#version 450
        const int BASE = 4;
        layout(binding = BASE | 1, std140) uniform A { vec4 a; }; layout(BINDING = 1 << 3) uniform B { vec4 b; };
        layout(binding = (BASE + 2), shared) uniform C { vec4 c; }; layout(Binding = 0) uniform D { vec4 d; };
        void main() { gl_Position = a + b + c + d; }";
    assert_eq!(places(stage(text, Stages::VERTEX).reflection()), [("D", 0), ("A", 5), ("C", 6), ("B", 8)]);
}

#[test]
fn atomic_counters_have_a_buffer_of_their_own() {
    let text = "#version 430
        layout(binding = 2, offset = 8) uniform atomic_uint count; layout(binding = 2) buffer List { uint list[]; };
        void main() { list[atomicCounterIncrement(count)] = 1u; }";
    let stage = stage(text, Stages::COMPUTE);
    assert_eq!(places(stage.reflection()), [("List", 2), ("gl_AtomicCounterBlock_2", 401)]);
    assert_eq!(stage.reflection().field("count").unwrap().offset, 8);
}

#[test]
fn every_version_is_read() {
    for version in ["330", "400 core", "410", "430 compatibility", "460", "300 es", "310 es", "320 es"] {
        let text = format!(
            "#version {version}\nin highp vec4 p; uniform mat4 m; void main() {{ gl_Position = m * p + float(gl_VertexID); }}"
        );
        assert_eq!(places(stage(&text, Stages::VERTEX).reflection()), [("rhi_uniforms", 400)], "{version}");
    }
}

#[test]
fn what_the_compatibility_profile_keeps_is_read() {
    let text = "#version 330 compatibility
        varying vec2 uv; uniform sampler2D image; layout(shared) uniform Tint { float first; vec3 tint; };
        vec4 texture2D(sampler2D map, float x, float y) { return texture2D(map, vec2(x, y)); }
        vec4 texture3D(sampler2D map, vec3 at) { return texture2DProj(map, at) + texture2DLod(map, at.xy, at.z); }
        void main() { gl_FragColor = texture2D(image, uv.x, uv.y) * texture3D(image, tint); }";
    let stage = stage(text, Stages::FRAGMENT);
    assert_eq!((stage.reflection().outputs[0].location, stage.reflection().field("tint").unwrap().offset), (0, 16));
}

#[test]
fn a_sampler_that_is_passed_on_is_the_declared_one_or_is_refused() {
    let text = "#version 450
        layout(binding = 0) uniform texture2D image; layout(binding = 1) uniform sampler how; layout(location = 0) out vec4 color;
        vec4 read(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }
        void main() { color = read(image, how); }";
    assert_eq!(places(stage(text, Stages::FRAGMENT).reflection()), [("image", 0), ("how", 1)]);
    let text = "struct Layer { sampler2D map; }; uniform Layer layers[2]; uniform int chosen; out vec4 color;
        void main() { color = texture(layers[chosen].map, vec2(0)); }";
    assert_has(&Module::new(&fragment(text)).unwrap_err().message, &["takes only constant indices", "a.frag:3"]);
}

#[test]
fn resources_of_different_types_with_one_binding_are_named() {
    let text = "#version 450
        layout(binding = 0) uniform sampler2D flat_map; layout(binding = 0) uniform samplerCube cube_map; out vec4 color;
        void main() { color = texture(flat_map, vec2(0)) + texture(cube_map, vec3(1)); }";
    let error = Module::new(&Source::glsl(text, Stages::FRAGMENT)).unwrap_err();
    assert_has(&error.message, &["`flat_map`", "`cube_map`", "have one binding"]);
}
