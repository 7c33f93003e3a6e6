//! Compute shaders that grow deeper in one way each. All add their depth to a buffer of one `u32` that holds 1.

use super::spirv;
use rhi::{ShaderDesc, Stages};

pub struct Shape {
    pub name: &'static str,
    /// A depth close to the limit, at which it must run.
    pub fits: usize,
    /// The depths at which it must be refused.
    pub too_deep: &'static [usize],
    pub make: fn(usize) -> ShaderDesc,
}

const fn shape(name: &'static str, fits: usize, too_deep: &'static [usize], make: fn(usize) -> ShaderDesc) -> Shape {
    Shape { name, fits, too_deep, make }
}

fn wgsl(globals: &str, body: &str) -> ShaderDesc {
    ShaderDesc::wgsl(format!(
        "@group(0) @binding(0) var<storage, read_write> x: u32;\n@compute @workgroup_size(1) fn main() {{\n{body}\n}}\n{globals}"
    ))
}

fn glsl(globals: &str, body: &str) -> ShaderDesc {
    let head = "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer B { uint x; };";
    ShaderDesc::glsl(format!("{head}\n{globals}\nvoid main() {{\n{body}\n}}\n"), Stages::COMPUTE)
}

fn nest(depth: usize, open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

/// A line for each of 1 to `depth`, in which `$` is that number and `~` the one before, after `first`.
fn steps(depth: usize, first: &str, line: &str) -> String {
    let lines = (1..=depth).map(|step| line.replace('$', &step.to_string()).replace('~', &(step - 1).to_string()));
    [first.into()].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

fn add(depth: usize) -> String {
    format!("x += {depth}u;")
}

const LONG: &[usize] = &[2100, 100_000];
const NESTED: &[usize] = &[130, 650, 1000, 2000, 100_000];

pub const WGSL: &[Shape] = &[
    shape("sum", 2000, LONG, |n| wgsl("", &format!("let v = x; x = v{};", "+v".repeat(n)))),
    shape("sum with an override", 2000, LONG, |n| wgsl("override o = 1u;", &format!("x = x{};", "+o".repeat(n)))),
    shape("sum of templates", 200, LONG, |n| wgsl("", &format!("x = x{};", "+array<u32,1>(x)[0]".repeat(n)))),
    shape("sums in brackets", 40, &[50, 150], |n| {
        wgsl("", &format!("let z = x - 1; x += {};", nest(n, "(", "z", &format!("{}+1)", "+z".repeat(45)))))
    }),
    shape("brackets", 150, NESTED.split_at(1).1, |n| {
        wgsl("", &format!("x += {};", nest(n, "(", &format!("{n}u"), ")")))
    }),
    shape("negations", 2000, LONG, |n| wgsl("", &format!("x = {}x + {n}u;", "~".repeat(n)))),
    shape("swizzles", 2000, LONG, |n| wgsl("", &format!("x = vec2(x){}.x + {n}u;", ".yx".repeat(n)))),
    shape("conjunctions", 120, LONG, |n| wgsl("", &format!("let b = x > 0; if b{} {{ {} }}", "&&b".repeat(n), add(n)))),
    shape("branches", 120, NESTED, |n| wgsl("", &nest(n, "if x > 0 {", &add(n), "}"))),
    shape("else if", 120, NESTED, |n| {
        wgsl("override o = 0u;", &format!("{} {{ {} }}", "if x == o { x = 9; } else ".repeat(n), add(n)))
    }),
    shape("loops", 40, NESTED, |n| {
        wgsl("", &format!("let one = x; {}", nest(n, "for (var i = 0u; i < one; i++) { x++;", "", "}")))
    }),
    shape("loops around a barrier", 16, &[17], |n| {
        wgsl("", &nest(n, "for (var i = 0; i < 1; i++) { x++;", "storageBarrier();", "}"))
    }),
    shape("loops around calls", 16, &[17], |n| {
        let each = "fn f$(one: u32) { for (var i = 0u; i < one * one; i++) { for (var j = 0u; j < one; j++) { x++; f~(one); } } }";
        wgsl(&steps(n, "fn f0(one: u32) {}", each), &format!("f{n}(x);"))
    }),
    shape("returns", 200, &[], |n| {
        let body = steps(n, "", "if x == ~ { x++; return 0; } x++;");
        wgsl(&format!("fn f() -> u32 {{ {body} return x; }}"), "x = f();")
    }),
    shape("cases that return", 200, &[], |n| {
        let cases = steps(n, "default { return; }", "case $ { x += $; return; }");
        wgsl(&format!("fn f(key: u32) {{ switch key {{ {cases} }} x = 0; }}"), &format!("f(x * {n});"))
    }),
    shape("continues", 200, &[], |n| {
        wgsl("", &format!("while x == 1 {{ {} }}", steps(n, "", "x++; if x == ~ { continue; }")))
    }),
    shape("calls in branches", 32, &[33], |n| {
        wgsl(&steps(n, "fn f0() {}", "fn f$(){if x>0{if x<99{x++;f~();}}}"), &format!("f{n}();"))
    }),
    shape("calls in branches, around loops around a barrier", 31, &[], |n| {
        let leaf = nest(3, "for (var j = 0; j < 1; j++) {", "x = max(x, 1);", "}");
        let loops = nest(15, "for (var i = 0; i < 1; i++) {", &format!("storageBarrier(); {leaf}"), "}");
        let first = format!("override go = true; fn f0() {{ {loops} }}");
        wgsl(&steps(n, &first, "fn f$(){if go{if go{x++;f~();}}}"), &format!("f{n}();"))
    }),
    shape("calls", 60, &[70, 30_000, 100_000], |n| {
        wgsl(&steps(n, "fn f0() {}", "fn f$(){x++;f~();}"), &format!("f{n}();"))
    }),
    shape("doubling calls", 4, &[40], |n| {
        wgsl(&steps(n, "fn f0() { x *= x; }", "fn f$(){f~();f~();}"), &format!("f{n}(); {}", add(n)))
    }),
    shape("constants", 30_000, &[100_000], |n| {
        let forwards = steps(n, &format!("const c{n} = {n}u;"), "const c~=c$;");
        wgsl(&forwards, "x += c0;")
    }),
    shape("structs", 30, &[40, 30_000], |n| {
        wgsl(&steps(n, "struct S0{a:u32}", "struct S${a:S~}"), &format!("var s = S{n}(); {}", add(n)))
    }),
    shape("a large variable", 1000, &[20_000, 100_000_000], |n| {
        wgsl("", &format!("var a: array<u32, {n}>; a[x] = {n}u; x += a[1];"))
    }),
    shape("comments", 100_000, &[2_000_000], |n| wgsl(&nest(n, "/*(", "", "*/"), &add(n))),
    shape("a table", 2000, &[], |n| {
        wgsl(&format!("const t = array({});", format!("{n}u << 0u,").repeat(n)), "x += t[7];")
    }),
];

pub const GLSL: &[Shape] = &[
    shape("sum", 2000, LONG, |n| glsl("", &format!("x = x{};", "+x".repeat(n)))),
    shape("brackets", 2000, LONG, |n| glsl("", &format!("x += {};", nest(n, "(", &format!("{n}u"), ")")))),
    shape("functions", 2000, LONG, |n| glsl("", &format!("x = {} + {n}u;", nest(n, "max(0u,", "x", ")")))),
    shape("negations", 2000, LONG, |n| glsl("", &format!("x = {}x + {n}u;", "~".repeat(n)))),
    shape("assignments", 2000, LONG, |n| glsl("", &format!("uint v; x += {}{n}u;", "v=".repeat(n)))),
    shape("choices", 120, NESTED, |n| glsl("", &format!("x += {}{n}u;", "x == 0u ? 9u : ".repeat(n)))),
    shape("commas", 20_000, &[], |n| glsl("", &format!("x += ({}{n}u);", "0,".repeat(n)))),
    shape("braces", 120, LONG, |n| glsl("", &nest(n, "{", &add(n), "}"))),
    shape("branches", 120, NESTED, |n| glsl("", &nest(n, "if (x > 0u) ", &add(n), ""))),
    shape("loops", 30, NESTED, |n| glsl("", &nest(n, "do {", &add(n), "} while (false);"))),
    shape("loops without braces", 1, LONG, |n| glsl("", &nest(n, "do ", &add(n), " while (false);"))),
    shape("else if", 120, NESTED, |n| glsl("", &nest(n, "if (x == 0u) x = 9u; else ", &add(n), ""))),
    shape("else if around loops", 10, NESTED, |n| {
        glsl("", &nest(n, "if (x == 0u) { do x++; while (false); } else ", &add(n), ""))
    }),
    shape("arrays", 30, &[40, 2000, 100_000], |n| {
        glsl("", &format!("uint a{}; a{} = x; {}", "[1]".repeat(n), "[0]".repeat(n), add(n)))
    }),
    shape("#if", 1000, LONG, |n| glsl(&format!("#if {}\n#endif", nest(n, "(", "1", ")")), &add(n))),
    shape("macros in macros", 60, &[70, 100_000], |n| {
        glsl(&steps(n, "#define M0 1u", "#define M$ M~"), &format!("x += M{n} * {n}u;"))
    }),
    shape("macros in arguments", 60, &[70, 100_000], |n| {
        glsl("#define F(a) a+1u", &format!("x = {};", nest(n, "F(", "x", ")")))
    }),
    shape("doubling macros", 10, &[40], |n| {
        glsl(&steps(n, "#define M0", "#define M$ M~ M~"), &format!("M{n} {}", add(n)))
    }),
    shape("doubling arguments", 10, &[40], |n| {
        glsl("#define D(a) a a\n#define E D", &format!("{} {}", nest(n, "E(", ";", ")"), add(n)))
    }),
    shape("a sum by macros", 8, &[13], |n| {
        glsl(&steps(n, "#define M0 +0u", "#define M$ M~ M~"), &format!("x = x M{n} + {n}u;"))
    }),
];

pub const SPIRV: &[Shape] = &[
    shape("sum", 5000, &[300_000], spirv::sum),
    shape("branches", 120, &[130, 8000, 50_000], spirv::branches),
    shape("calls", 60, &[70, 30_000, 60_000], spirv::calls),
    shape("arrays", 30, &[40, 30_000, 200_000], spirv::arrays),
];
