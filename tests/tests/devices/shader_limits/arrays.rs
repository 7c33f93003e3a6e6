//! Arrays that are longer, or are made more often, than Direct3D has registers for.

use super::{assert_everywhere, run, shader};
use crate::setup::open;
use rhi::*;

#[test]
fn a_variable_of_the_largest_size_runs() -> Result<()> {
    let body = "var a: array<i32, 14336>; a[n[0]] = 5; a[n[1]] += 7; n[0] = a[n[0]]; n[1] = a[n[1]] + a[n[2]];";
    assert_everywhere(&shader("", body)?, &[14335, 4097, 9000], &[5, 7, 9000])
}

#[test]
fn each_call_of_a_function_has_a_fresh_array() -> Result<()> {
    let function = "fn sum(at: i32) -> i32 { var a: array<i32, 600>; a[at] += at; return a[at] + a[max(at - 1, 0)]; }";
    let calls = String::from_iter((0..8).map(|call| format!("n[1] += sum(n[0] + {call});")));
    assert_everywhere(&shader(function, &calls)?, &[280, 0], &[280, (280..288).sum()])
}

/// SwiftShader gives each call an array of its own, and would end the process at 33,000 numbers.
#[cfg(not(windows))]
#[test]
fn more_than_swiftshader_can_hold_is_refused_there_and_runs_elsewhere() -> Result<()> {
    let thrice = |length: u32| {
        let function = format!("fn sum(at: i32) -> i32 {{ var a: array<i32, {length}>; a[at] = at; return a[n[0]]; }}");
        shader(&function, "n[1] = sum(6) + sum(7) + sum(8);")
    };
    for device in crate::setup::BACKENDS.iter().filter_map(|backend| open(backend)) {
        let outcome = run(&device, &thrice(11_000)?, &[7, 0]);
        if device.adapter().name.contains("SwiftShader") {
            let error = outcome.unwrap_err();
            assert!(error.to_string().contains("SwiftShader has 512 KiB of stack"), "{error}");
            assert_eq!(run(&device, &thrice(9300)?, &[7, 0])?, [7, 7]);
        } else {
            assert_eq!(outcome?, [7, 7], "on {device:?}");
        }
    }
    Ok(())
}

#[test]
fn a_large_variable_is_zero_again_in_each_round_and_each_call() -> Result<()> {
    // It adds what it finds, and the 1 that it then stores.
    let dirty = |grid: &str, sum: u32| {
        "n[#] += $.first + $.rows[at % 2][at / 2] + $.last[at % 3];
        $.first = 1; $.rows[at % 2][at / 2] = 1; $.last = vec3(1); n[#] += $.rows[at % 2][at / 2];"
            .replace('$', grid)
            .replace('#', &sum.to_string())
    };
    let outside = format!(
        "struct Grid {{ first: i32, rows: array<array<i32, 261>, 2>, last: vec3i }}
        var<private> far: Grid; fn call(at: i32) {{ var own: Grid; {} }}",
        dirty("own", 1)
    );
    let body = format!(
        "for (var round = 0; round < 100; round++) {{
            let at = 521 - round / 2 * 10 - round / 2 % 2 + n[0];
            var near: Grid; {}
            call(at);
            n[3] += far.rows[at % 2][at / 2]; far.rows[at % 2][at / 2] = 1;
        }}",
        dirty("near", 2)
    );
    assert_everywhere(&shader(&outside, &body)?, &[0; 4], &[0, 100, 100, 50])
}

/// Mesa takes minutes to compile such copies.
#[cfg(windows)]
#[test]
fn long_arrays_are_copied_passed_and_returned() -> Result<()> {
    let outside = "struct Item { at: vec3f, is_set: bool, turn: mat2x2f }
        struct All { count: i32, items: array<Item, 100>, more: array<array<i32, 40>, 30> }
        var<private> kept: All;
        fn add(all: ptr<function, All>, at: i32) {
            all.items[at] = Item(vec3(1, 2, f32(at)), true, mat2x2f(1, 2, 3, 4));
            all.more[at % 30][at % 40] = at;
            all.count++;
        }
        fn changed(all: All, at: i32) -> All { var own = all; own.items[at].turn[at % 2].y = 9; return own; }";
    let body = "var all: All;
        add(&all, n[0]);
        let before = all;
        add(&all, n[1]);
        kept = changed(all, n[1]);
        let item = kept.items[n[1]];
        n[2] = i32(item.at.z + item.turn[1].y * 100) + kept.more[n[1] % 30][n[1] % 40] * 1000;
        n[3] = before.count * 100 + i32(before.items[n[0]].is_set) * 10 + i32(before.items[n[1]].is_set);
        n[4] = i32(all.items[n[1]].turn[1].y) + all.count * 10;";
    let Some(device) = open("dx12") else { return Ok(()) };
    assert_eq!(run(&device, &shader(outside, body)?, &[7, 99, 0, 0, 0])?, [7, 99, 99_999, 110, 24]);
    Ok(())
}

/// Only Direct3D's compiler has trouble with these.
#[cfg(windows)]
#[test]
fn thousands_of_loads_compile_and_so_do_as_many_values_as_may_be_held() -> Result<()> {
    let Some(device) = open("dx12") else { return Ok(()) };
    let summing = |count: usize| {
        Shader::new(ShaderDesc::wgsl(format!(
            "@group(0) @binding(0) var<storage, read_write> n: array<vec4i, {count}>;
            @compute @workgroup_size(1) fn main() {{ var sum = vec4i(); {} n[0] = sum; }}",
            String::from_iter((0..count).map(|at| format!("sum = sum * 3 + n[{at}];")))
        )))
    };
    // The compiler gives up past 4,096 loads, unless there are fences. Mesa takes minutes to run these two.
    for shader in [summing(4200)?, shader("", &held_values(14000, 1000))?] {
        device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    }
    let sum = |first: i32| (first..1040).step_by(4).fold(0i32, |sum, number| sum.wrapping_mul(3).wrapping_add(number));
    assert_eq!(run(&device, &summing(260)?, &Vec::from_iter(0..1040))?[..5], [sum(0), sum(1), sum(2), sum(3), 4]);
    Ok(())
}

/// Direct3D's compiler takes each read of `id` for one of the whole struct, and has too many words to order.
#[test]
fn hundreds_of_reads_of_a_member_of_large_elements_run() -> Result<()> {
    let body = format!(
        "var a: array<Item, 4>; a[n[0]].id = n[1]; var sum = 0; {}
        a[n[2]].id = sum; a[n[2]].is_set = true; n[0] = a[n[3]].id; n[1] = i32(a[n[3]].is_set);",
        String::from_iter((0..400).map(|at| format!("sum += a[n[0] - {}].id;", at % 2)))
    );
    let item = "struct Item { turns: array<mat4x4f, 3>, id: i32, is_set: bool }";
    assert_everywhere(&shader(item, &body)?, &[2, 7, 3, 3], &[1400, 1, 3, 3])
}

/// Direct3D's compiler gives up on the copies, and would on the reads that follow them. Mesa takes minutes over such copies.
#[cfg(windows)]
#[test]
#[ignore = "takes minutes; `cargo xtask shaders --windows` runs it"]
fn more_reads_of_an_array_than_direct3d_can_order_run() -> Result<()> {
    let copies =
        String::from_iter((0..20).map(|at| format!("a[n[0] + {at}] = vec4(n[1]); if n[2] > {at} {{ b = a; }}")));
    let body = format!(
        "var a: array<vec4i, 250>; var b: array<vec4i, 250>; {copies}
        var m: array<mat4x4f, 2>; m[n[0]][3].w = f32(n[1]); var sum = mat4x4f(); {}
        m[0] = sum; n[0] = i32(m[n[0] - 1][3].w); n[1] = b[n[2]].y; n[2] = b[n[2] + 1].y;",
        "sum += m[1];".repeat(1050)
    );
    let Some(device) = open("dx12") else { return Ok(()) };
    assert_eq!(run(&device, &shader("", &body)?, &[1, 7, 12])?, [7350, 7, 0]);
    Ok(())
}

/// Reverses `count` numbers by holding them all, beside an array.
fn held_values(length: u32, count: u32) -> String {
    let loads = String::from_iter((0..count).map(|at| format!("let v{at} = n[{at}];")));
    let stores = String::from_iter((0..count).map(|at| format!("n[{}] = v{at};", count - 1 - at)));
    format!("var a: array<i32, {length}>; a[n[1]] = n[2]; {loads} {stores} n[3] += a[n[4]];")
}

#[test]
fn more_than_direct3d_can_hold_is_refused_everywhere() {
    let table = |name, value| format!("const {name} = array({});", format!("vec4({value}),").repeat(2000));
    let two_arrays =
        |length| format!("var<private> p: array<vec4i, {length}>; var<private> q: array<vec4i, {length}>;");
    for (outside, body, what) in [
        ("", "var a: array<i32, 14337>; a[n[0]] = 1; n[0] = a[1];", "at one time"),
        ("var<private> p: array<i32, 8000>;", "var a: array<i32, 8000>; a[n[0]] = 1; p = a;", "at one time"),
        ("fn f() { var a: array<i32, 8000>; n[0] = a[n[0]]; }", "var a: array<i32, 8000>; f();", "at one time"),
        ("", &held_values(14000, 1400), "variables and values"),
        (&two_arrays(4), &"p[n[0]] = vec4(n[1]); q[n[0]] = vec4(n[1]);".repeat(2000), "write 15968 numbers"),
        (&two_arrays(1750), &"p[n[0]] = vec4(n[1]); q[n[0]] = vec4(n[1]);".repeat(63), "write 500 numbers"),
        (&(table("a", 1) + &table("b", 2)), "n[0] = a[n[0]].x + b[n[1]].w;", "constant"),
    ] {
        let error = shader(outside, body).expect_err(body);
        assert!(error.rule() == Some(Rule::Limit) && error.to_string().contains(what), "{error}");
    }
}
