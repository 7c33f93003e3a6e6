//! HLSL and Slang, through the language plugin and the real Slang compiler.

use crate::{
    capture::{captured, replay_on},
    setup::{self, BACKENDS, assert_silent, open},
};
use rhi::*;
use std::{fs, io};

/// `None`, after a visible skip, without the compiler.
fn root() -> Option<Root> {
    let root = setup::root();
    // SAFETY: the workspace's own plugin.
    unsafe { root.load(rhi_testing::plugin("slang")) }.unwrap();
    rhi_testing::have_slang().then_some(root)
}

/// Runs one invocation with `uniforms` at binding 0, and gives the eight words of the buffer `results`.
fn results_of(device: &Device, shader: &Shader, uniforms: &[u32]) -> Result<Vec<u32>> {
    let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(shader))?;
    let uniforms = device.create_buffer_with("uniforms", BufferUsage::UNIFORM, uniforms)?;
    let results = device.create_buffer(&BufferDesc::new(32, BufferUsage::STORAGE).label("results"))?;
    let layout = pipeline.bind_group_layout(0)?;
    let group = layout.bindings().iter().fold(BindGroupDesc::new(&layout), |group, binding| {
        group.buffer(binding.number(), if binding.kind() == BindingKind::UniformBuffer { &uniforms } else { &results })
    });
    let (group, mut list) = (device.create_bind_group(&group)?, device.record("one"));
    list.compute(|pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch([1; 3]);
    });
    device.submit([list.finish()?])?;
    device.read_buffer(&results)?.wait_as()
}

#[test]
fn hlsl_keeps_its_packing_and_its_rules_on_every_backend_and_replays_without_the_compiler() -> Result<()> {
    let Some(root) = root() else { return Ok(()) };
    let text = "
        cbuffer Packed : register(b0) { uint first; uint2 pair; uint spread[2]; uint tucked; float2x2 turn; };
        RWStructuredBuffer<uint> results : register(u0);
        void twice(inout uint value) { value *= 2; }
        [numthreads(1, 1, 1)] void CSMain() {
            uint2 local = pair;
            twice(local.y);
            results[0] = first; results[1] = local.x; results[2] = local.y;
            results[3] = spread[first]; results[4] = tucked; results[5] = asuint(turn[0][1]);
            switch (first) { case 1: results[6] += 1; case 2: results[6] += 2; break; default: results[6] = 9; }
            results[7] = SCALE;
        }";
    let shader = Shader::new(root.shader_in("HLSL", text)?.define("SCALE", "3 * 4"))?;
    let bindings =
        shader.reflect(&shader.entry_points()[0])?.resources.iter().map(|it| it.entry.binding).collect::<Vec<_>>();
    assert_eq!(bindings, [0, 300]);
    // Word `n` holds `n + 1`. An array's last element is not padded, and a matrix has a row of the buffer for each column.
    let (uniforms, expected) = (Vec::from_iter(1..=20), [1, 2, 6, 9, 10, 17, 3, 12]);
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let bytes = captured(&device, "..", || {
            results_of(&device, &shader, &uniforms).map(|got| assert_eq!(got, expected, "on {backend}"))
        });
        assert_silent(&device);
        replay_on(backend, &bytes)?.next_frame()?;
    }
    Ok(())
}

/// The device has no `F16`.
#[test]
fn hlsl_is_read_as_microsofts_compilers_read_it() -> Result<()> {
    let Some(root) = root() else { return Ok(()) };
    let text = "
        cbuffer Packed : register(b0) { half first; min16uint second; unsigned int third; uint4 all; };
        RWStructuredBuffer<uint> results : register(u0);
        [numthreads(1, 1, 1)] void main() {
            uint3 most = all;
            uint2 pair = f32tof16(float2(all.xy) / 4);
            results[0] = asuint(first); results[1] = second + 70000; results[2] = third;
            results[3] = most.z; results[4] = (uint)all + ((float2)all).y;
            results[5] = pair.x; results[6] = pair.y; results[7] = f16tof32(0x70004800 + all.w * 0x10);
        }";
    let shader = Shader::new(root.shader_in("hlsl", text)?)?;
    for device in BACKENDS.iter().filter_map(|backend| open(backend)) {
        let results = results_of(&device, &shader, &Vec::from_iter(1..=8))?;
        assert_eq!(results, [1, 70002, 3, 7, 11, 0x3d00, 0x3e00, 9], "on {device:?}");
    }
    Ok(())
}

#[test]
fn modules_and_includes_come_from_the_games_resolver() -> Result<()> {
    let (Some(root), Some(device)) = (root(), open("vulkan")) else { return Ok(()) };
    let from_archive = |name: &str, _from: &str| {
        let text = match name {
            "sky/sun-light.slang" => "module sun_light;\n__include \"rays\";\npublic uint lux() { return rays() + 1; }",
            "rays.slang" => "implementing sun_light;\n#include <count.h>\nuint rays() { return COUNT; }",
            "count.h" => "\u{feff}#define COUNT 40\r\n",
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        Ok(Included { path: format!("archive:{name}"), text: text.into() })
    };
    let text = "import sky.sun_light;\n#if 0\n#include \"absent.h\"\n#endif\nRWStructuredBuffer<uint> results;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { results[0] = lux(); }";
    let shader = device.create_shader(root.shader_in("slang", text)?.includes(from_archive))?;
    assert_eq!(results_of(&device, &shader, &[0])?[0], 41);
    Ok(())
}

#[test]
fn a_file_is_reloaded_with_its_includes_and_defines_and_errors_name_its_lines() -> Result<()> {
    let Some(root) = root().filter(|_| open("vulkan").is_some()) else { return Ok(()) };
    let (device, folder) = (root.open(&setup::desc("vulkan"))?, tempfile::tempdir().unwrap());
    let [main, included] = ["Größe -x.HLSL", "my lib.hlsli"].map(|name| folder.path().join(name));
    let text = "\u{feff}#include \"my lib.hlsli\"\r\nRWStructuredBuffer<uint> results;\r\n\
        [numthreads(1, 1, 1)] void main() { results[0] = base * FACTOR; }\r\n";
    fs::write(&main, text).and_then(|()| fs::write(&included, "static const uint base = 2;")).unwrap();
    let shader = device.create_shader(root.read_shader(&main)?.define("FACTOR", 10))?;
    let _followed = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let mut watcher = Watcher::new(&device);
    watcher.poll();
    assert_eq!(results_of(&device, &shader, &[0])?[0], 20);

    let mut change = |text: &str| {
        fs::write(&included, text).unwrap();
        rhi_testing::eventually(|| watcher.poll().pop().ok_or("nothing was reloaded")).result
    };
    let error = change("\n\nstatic const uint base = oops;").unwrap_err().to_string();
    assert!(error.contains("my lib.hlsli:3") && error.contains("oops") && !error.contains("rhi-file"), "{error}");
    change("static const uint base = 3;")?;
    assert_eq!(results_of(&device, &shader, &[0])?[0], 30);
    Ok(())
}

#[test]
fn an_entry_point_that_nothing_gives_away_can_be_named() -> Result<()> {
    let Some(root) = root() else { return Ok(()) };
    let desc = root.shader_in("hlsl", "void cut(float4 place : SV_Position) { clip(place.x - 4); }")?;
    let error = Shader::new(desc.clone()).unwrap_err();
    assert!(error.to_string().contains("no entry point"), "{error}");
    let entries = Shader::new(desc.clone().entry_point("cut", Stages::FRAGMENT))?.entry_points();
    assert_eq!((&*entries[0].name, entries[0].stage), ("cut", Stages::FRAGMENT));
    assert!(Shader::new(desc.entry_point("-o", Stages::FRAGMENT)).unwrap_err().to_string().contains("not a name"));
    Ok(())
}

#[test]
fn without_the_plugin_the_error_names_it() {
    let error = setup::root().shader_in("hlsl", "").unwrap_err();
    assert!(error.to_string().contains("feature `slang`"), "{error}");
}
