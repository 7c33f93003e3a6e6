use crate::{
    Code, ErrorKind, Module, Reflection, Source, Stage, Stages,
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
fn errors_point_at_the_authors_line() {
    let includes = files(&[("lib.h", "\nfloat f() { return  absent; }")]);
    for (text, parts) in [
        ("#include \"lib.h\"", ["'absent' : undeclared", "lib.h:2:21"]),
        ("#line 40 \"made.frag\"\n\nvoid main() { absent; }", ["undeclared", "made.frag:41:15"]),
        ("#include \"other.h\"", ["no file \"other.h\"", "a.frag:2:1"]),
        ("void\u{a0}main() {}", ["no-break space", "a.frag:2:5"]),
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
    assert_eq!(reflection.resources[0].initial_bytes.as_ref().unwrap()[16..20], 2f32.to_le_bytes());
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
        void main() { gl_FragColor = texture2D(image, uv) * tint.x; }";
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
