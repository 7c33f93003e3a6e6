//! The shape of the text. What it computes is tested on drivers.

use crate::{
    Module, Source, Stages,
    glsl::{Target, write},
    testing::{assert_has, squeezed},
};

fn glsl(wgsl: &str, stage: Stages, version: u16) -> String {
    let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(stage, "main").unwrap();
    write(stage.program().unwrap(), &Target { version, ..Target::for_stage(&stage) }, &mut Vec::new()).unwrap()
}

/// On one line, and without the numbers that end names.
fn outline(wgsl: &str, stage: Stages) -> String {
    let text = glsl(wgsl, stage, 430);
    let unnumbered = |part| {
        if str::starts_with(part, char::is_numeric) {
            part.trim_start_matches(char::is_numeric).into()
        } else {
            format!("_{part}")
        }
    };
    squeezed(&text.split('_').map(unnumbered).collect::<String>())
}

fn computing(functions: &str, body: &str) -> String {
    let wgsl = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>; {functions}
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{ {body} }}"
    );
    outline(&wgsl, Stages::COMPUTE)
}

#[test]
fn a_value_has_a_variable_only_if_it_is_reused_or_outlives_a_statement() {
    let body =
        "let old = out[0]; let once = id.x + 1; let twice = id.y * 2; out[0] = once + twice * twice; out[1] = old;";
    assert_has(
        &computing("", body),
        &[
            "main() { uint old = out[0]; uint twice = gl_WorkGroupID.y * 2u; out[0] = (gl_WorkGroupID.x + 1u) + (twice * twice); out[1] = old; }",
        ],
    );
}

#[test]
fn a_pointer_keeps_the_index_that_it_was_made_with() {
    let text = computing("", "let p = &out[out[0]]; out[0] = 2; *p = 3;");
    assert_has(&text, &["uint v = out[0]; out[0] = 2u; out[min(v, 3u)] = 3u;"]);
}

#[test]
fn only_a_function_with_one_call_and_no_return_from_a_loop_is_written_in_its_caller() {
    let functions = "fn once(x: u32) -> u32 { return x + 1; } fn twice(x: u32) -> u32 { return x + 2; }
        fn early(x: u32) -> u32 { loop { if x == 0 { return 1; } break; } return 2; }";
    let text = computing(functions, "out[0] = twice(twice(early(once(id.x))));");
    assert_has(&text, &["uint twice(uint x) {", "uint early(uint x) {", "early(gl_WorkGroupID.x + 1u);"]);
    assert!(!text.contains("once"), "{text}");
}

#[test]
fn a_loop_has_a_flag_only_if_a_continue_must_reach_more_than_assignments() {
    let text = |continuing| {
        let body = format!(
            "loop {{ if out[0] == 1 {{ if id.x == 0 {{ continue; }} }} if out[1] == 1 {{ break; }} continuing {{ {continuing} }} }}"
        );
        computing("", &body)
    };
    assert_has(&text("out[2]++; out[3] = 0;"), &["for (;; out[2] = out[2] + 1u, out[3] = 0u) {"]);
    assert_has(&text("break if out[2] == 1;"), &["again = true) { if (again) { if (out[2] == 1u) break; }"]);
}

#[test]
fn no_derivative_is_left_to_a_condition() {
    let wgsl = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 {
        return select(0, dpdx(x), (x > 0) & (dpdy(x) > 0));
    }";
    assert_has(
        &outline(wgsl, Stages::FRAGMENT),
        &["bool v = dFdy(_group_varying0) > 0.0;", "float v = dFdx(", "&& v) ? v : 0.0;"],
    );
}

#[test]
fn a_long_sum_is_cut_into_steps() {
    let text = computing("", &format!("out[0] = id.x{};", " + id.y".repeat(200)));
    assert!(!text.contains(&"(".repeat(25)) && text.matches("uint v").count() < 12, "{text}");
}

/// No driver that the tests run on has all of this.
#[test]
fn the_reference_compiler_takes_subgroups() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> out: vec4u;
        @compute @workgroup_size(64) fn main(
            @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32,
            @builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32,
        ) {
            var n = subgroupAdd(size) + subgroupMul(id) + subgroupMin(count) + subgroupMax(lane) + subgroupAnd(lane);
            n += subgroupOr(n) + subgroupXor(n) + subgroupExclusiveAdd(n) + subgroupInclusiveMul(n);
            n += subgroupBroadcast(n, 1u) + subgroupBroadcastFirst(n) + subgroupShuffle(n, id) + subgroupShuffleXor(n, id);
            n += subgroupShuffleUp(n, id) + subgroupShuffleDown(n, id) + quadBroadcast(n, 2u);
            n += quadSwapX(n) + quadSwapY(n) + quadSwapDiagonal(n);
            subgroupBarrier();
            out = subgroupBallot(subgroupAll(n > 1) | subgroupAny(n > 2));
        }";
    for version in [430, 450, 310, 320] {
        let text = glsl(wgsl, Stages::COMPUTE, version);
        let read = Module::new(&Source::glsl(&text, Stages::COMPUTE)).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let again = read.stage_alone(Stages::COMPUTE, "main").unwrap().wgsl().unwrap().text.into_owned();
        assert_has(&again, &["subgroupShuffleUp(", "subgroupInclusiveMul(", "quadSwapY(", "subgroupBarrier("]);
    }
}

#[test]
fn the_version_is_the_least_that_the_shader_needs() {
    let version = |derivative, driver| {
        let wgsl = format!("@fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ return {derivative}(x); }}");
        glsl(&wgsl, Stages::FRAGMENT, driver).lines().next().unwrap().to_owned()
    };
    assert_eq!(version("dpdx", 450), "#version 430 core");
    assert_eq!(version("dpdxFine", 450), "#version 450 core");
    assert_eq!(version("dpdxFine", 430), "#version 430 core");
    assert_eq!(version("dpdx", 320), "#version 320 es");
}
