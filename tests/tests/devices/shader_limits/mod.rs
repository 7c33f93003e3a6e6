//! Shaders that are deep or long: below the limits they run on every backend, and past them they are refused.

mod arrays;
mod shapes;
mod spirv;
mod tables;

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

fn shader(outside: &str, body: &str) -> Result<Shader> {
    Shader::new(ShaderDesc::wgsl(format!(
        "@group(0) @binding(0) var<storage, read_write> n: array<i32>;
        {outside} @compute @workgroup_size(1) fn main() {{ {body} }}"
    )))
}

fn assert_everywhere(shader: &Shader, given: &[i32], wanted: &[i32]) -> Result<()> {
    // The others write the same code on Linux, and Wine's drivers would add many minutes.
    let backends = if cfg!(windows) { &["dx12"] } else { BACKENDS };
    for device in backends.iter().filter_map(|backend| open(backend)) {
        assert_eq!(run(&device, shader, given)?, wanted, "on {device:?}");
    }
    Ok(())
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

#[test]
fn a_derivative_of_writable_memory_needs_a_feature_that_direct3d_lacks() -> Result<()> {
    let shader = Shader::new(ShaderDesc::wgsl(
        "@group(0) @binding(0) var<storage, read_write> scale: f32;
        @vertex fn place() -> @builtin(position) vec4f { return vec4f(); }
        @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return dpdx(at * scale); }",
    ))?;
    let desc = RenderPipelineDesc::new(&shader).color(Format::Rgba8Unorm);
    for &backend in crate::setup::BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let error = device.create_render_pipeline(&desc).unwrap_err();
        assert!(error.to_string().contains("STORAGE_DERIVATIVES"), "{error}");
        let asking = crate::setup::desc(backend).optional_features(Features::STORAGE_DERIVATIVES);
        let outcome = crate::setup::root().open(&asking)?.create_render_pipeline(&desc);
        assert_eq!(outcome.is_ok(), backend != "dx12", "{backend}: {outcome:?}");
    }
    Ok(())
}

/// Direct3D's compiler takes it without the optimiser.
#[cfg(windows)]
#[test]
fn long_code_with_no_branches_runs() -> Result<()> {
    let Some(device) = open("dx12") else { return Ok(()) };
    let lines = (0..1200).map(|line| format!("sum += (i + {line}) * max(j, {line}) - min(i, {line});"));
    let shader =
        shader("", &format!("let i = n[0]; let j = n[1]; var sum = 0; {} n[0] = sum;", String::from_iter(lines)))?;
    let terms = (0..1200).map(|line: i32| (1000 + line) * line.max(700) - line.min(1000));
    assert_eq!(run(&device, &shader, &[1000, 700])?, [terms.fold(0, i32::wrapping_add), 700]);
    Ok(())
}
