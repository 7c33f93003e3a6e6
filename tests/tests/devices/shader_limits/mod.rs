//! Shaders that are deep or long: below the limits they run on every backend, and past them they are refused.

mod arrays;
mod shapes;
mod spirv;

use crate::setup::{BACKENDS, assert_silent, open};
use rhi::*;
use shapes::Shape;
use std::thread;

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn assert_refused(shapes: &[Shape]) {
    for Shape { name, too_deep, make, .. } in shapes {
        for &depth in *too_deep {
            println!("{name}, {depth} deep");
            let error = on_small_stack(|| Shader::new(make(depth).label("deep")).map(drop)).expect_err(name);
            let message = error.to_string();
            // WGSL's parser has limits of its own, which some shapes meet first.
            let names_a_limit = error.rule() == Some(Rule::Limit) || message.contains("limit");
            assert!(names_a_limit && message.contains("\"deep\""), "{name}, {depth} deep: {message:.500}");
        }
    }
}

/// What one invocation makes of the numbers in its buffer.
fn run(device: &Device, shader: &Shader, numbers: &[i32]) -> Result<Vec<i32>> {
    let pipeline = on_small_stack(|| device.create_compute_pipeline(&ComputePipelineDesc::new(shader)))?;
    let (layout, buffer) =
        (pipeline.bind_group_layout(0)?, device.create_buffer_with("", BufferUsage::STORAGE, numbers)?);
    let (group, mut list) =
        (device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, &buffer))?, device.record("run"));
    list.compute(|pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch([1; 3]);
    });
    device.submit([list.finish()?])?;
    let results = device.read_buffer(&buffer)?.wait_as()?;
    assert_silent(device);
    Ok(results)
}

fn assert_run(shapes: &[Shape]) -> Result<()> {
    let Some(devices) = BACKENDS.iter().map(|backend| open(backend)).collect::<Option<Vec<_>>>() else { return Ok(()) };
    for Shape { name, fits, make, .. } in shapes {
        let shader = on_small_stack(|| Shader::new(make(*fits).label(*name)))?;
        // Wine runs the other drivers on a small stack, which their longest chains overflow.
        for device in
            devices.iter().filter(|device| !cfg!(windows) || *fits <= 200 || device.adapter().backend == "dx12")
        {
            println!("{name}, {fits} deep, on {device:?}");
            assert_eq!(run(device, &shader, &[1])?, [1 + *fits as i32], "{name} on {device:?}");
        }
        on_small_stack(|| drop(shader));
    }
    Ok(())
}

#[test]
fn wgsl_past_the_limits_is_refused() {
    assert_refused(shapes::WGSL);
}

#[test]
fn glsl_past_the_limits_is_refused() {
    assert_refused(shapes::GLSL);
}

#[test]
fn spirv_past_the_limits_is_refused() {
    assert_refused(shapes::SPIRV);
}

#[test]
fn wgsl_near_the_limits_runs() -> Result<()> {
    assert_run(shapes::WGSL)
}

#[test]
fn glsl_near_the_limits_runs() -> Result<()> {
    assert_run(shapes::GLSL)
}

#[test]
fn spirv_near_the_limits_runs() -> Result<()> {
    assert_run(shapes::SPIRV)
}

/// It has the size of that of marching cubes. lavapipe would take minutes to compile it.
#[test]
fn a_long_table_in_glsl_reaches_the_backends_that_read_wgsl() -> Result<()> {
    let value = |index: i32| index * 7 % 13 - index / 300;
    let row = |row: i32| Vec::from_iter((0..16).map(|column| value(16 * row + column).to_string())).join(", ");
    let Some(device) = open(if cfg!(windows) { "dx12" } else { "gl" }) else { return Ok(()) };
    for (declaration, between, around) in [
        ("const int table[256][16]", "][", ["{", "}"]),
        ("const int table[4096]", " * 16 + ", ["", ""]),
        ("int table[4096]", " * 16 + ", ["", ""]),
    ] {
        let rows = Vec::from_iter((0..256).map(|at| around.join(&row(at)))).join(", ");
        let reads = String::from_iter((0..6).map(|at| format!("n[{at}] = table[n[{at}] * 51{between}n[{at}] * 3];")));
        let glsl = format!(
            "#version 450\nlayout(binding = 0) buffer Numbers {{ int n[]; }};
            {declaration} = {{ {rows} }}; void main() {{ {reads} }}"
        );
        let shader = Shader::new(ShaderDesc::glsl(glsl, Stages::COMPUTE))?;
        let found = run(&device, &shader, &[0, 1, 2, 3, 4, 5])?;
        assert_eq!(found, Vec::from_iter((0..6).map(|at| value(at * 51 * 16 + at * 3))), "{declaration}");
    }
    Ok(())
}
