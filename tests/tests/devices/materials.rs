//! What a material system needs: permutations of one file, with includes, through reloads and captures.

use crate::{
    capture::{captured, replay_on},
    setup::{assert_silent, open},
};
use rhi::*;
use std::{fs, path::Path, thread, time::Duration};

const GLSL: &str = "#version 450\n#include \"lib/base.h\"
    layout(binding = 0) buffer Out { uint value; };
    void main() { value = BASE + EXTRA; }";
const WGSL: &str = "import package::lib::base::BASE;
    @group(0) @binding(0) var<storage, read_write> value: u32;
    @compute @workgroup_size(1) fn main() { value = BASE + EXTRA; }";

fn result(device: &Device, pipeline: &ComputePipeline) -> Result<u32> {
    let value = device.create_buffer_with("value", BufferUsage::STORAGE, &[0u32])?;
    let group = device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).buffer(0, &value))?;
    let mut list = device.record("material");
    list.compute(|pass| {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch([1; 3]);
    });
    device.submit([list.finish()?])?;
    Ok(device.read_buffer(&value)?.wait_as()?[0])
}

/// Saves a file, whose length must change, and gives what the watcher makes of that.
fn save(watcher: &mut Watcher, path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).unwrap();
    for _ in 0..200 {
        if let Some(reload) = watcher.poll().pop() {
            assert_eq!(reload.path, path);
            return reload.result;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("{} is not followed", path.display());
}

#[test]
fn a_reload_follows_includes_and_keeps_each_permutations_defines() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let glsl = [("main.comp", GLSL), ("base.h", "#include \"more.h\""), ("more.h", "#define BASE $")];
    let wgsl = [("main.wgsl", WGSL), ("base.wesl", "const BASE = super::more::N;"), ("more.wgsl", "const N = $;")];
    for [(main, code), (base, forward), (more, number)] in [glsl, wgsl] {
        let folder = tempfile::tempdir().unwrap();
        let (main, lib) = (folder.path().join(main), folder.path().join("lib"));
        let (base, more) = (lib.join(base), lib.join(more));
        fs::create_dir(&lib).and_then(|()| fs::write(&main, code)).unwrap();
        fs::write(&base, number.replace('N', "BASE").replace('$', "10")).unwrap();
        let permutation = |extra: u32| {
            let shader = device.create_shader(ShaderDesc::from_file(&main)?.label("lit").define("EXTRA", extra))?;
            device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))
        };
        let (pipelines, mut watcher) = ([permutation(1)?, permutation(2)?], Watcher::new(&device));
        let results = || pipelines.iter().map(|pipeline| result(&device, pipeline)).collect::<Result<Vec<_>>>();
        assert!(watcher.poll().is_empty());
        assert_eq!(results()?, [11, 12]);

        // The mistake is in a file that no working code has included yet.
        fs::write(&more, number.replace('$', "absent")).unwrap();
        let error = save(&mut watcher, &base, forward).unwrap_err();
        assert!(error.to_string().contains("absent"), "{error}");
        assert_eq!(results()?, [11, 12]);
        save(&mut watcher, &more, &number.replace('$', "20"))?;
        assert_eq!(results()?, [21, 22]);
        save(&mut watcher, &main, &code.replace("+ EXTRA", "* 2 * EXTRA"))?;
        assert_eq!(results()?, [40, 80]);
    }
    assert_silent(&device);
    Ok(())
}

#[test]
fn a_capture_needs_neither_the_includes_nor_the_defines() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let includes = |name: &str, _: &str| {
        let text = if name.ends_with(".h") { "#define BASE 40" } else { "const BASE = 40;" };
        Ok(Included { path: format!("pack:{name}"), text: text.into() })
    };
    let run = |desc: ShaderDesc| {
        let shader = device.create_shader(desc.includes(includes).define("EXTRA", 2))?;
        assert_eq!(result(&device, &device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?)?, 42);
        Ok(())
    };
    let descs = [ShaderDesc::glsl(GLSL, Stages::COMPUTE), ShaderDesc::wgsl(WGSL)];
    let mut replay = replay_on("gl", &captured(&device, "..", || descs.into_iter().try_for_each(run)))?;
    while replay.next_frame()?.is_some() {}
    assert_silent(replay.device());
    Ok(())
}

#[test]
fn reflection_gives_names_places_and_types() -> Result<()> {
    let shader = Shader::new(ShaderDesc::wgsl(
        "struct Light { color: vec3f, range: f32 }
         struct Scene { view: mat4x4f, lights: array<Light, 4> }
         @group(1) @binding(2) var<uniform> scene: Scene;
         @group(0) @binding(0) var unused: sampler;
         @id(4) override gain = 1.0;
         @vertex fn place(@location(3) at: vec4f) -> @builtin(position) vec4f { return scene.view * at * gain; }",
    ))?;
    let reflection = shader.reflect(&shader.entry_points()[0])?;
    let [scene] = &reflection.resources[..] else { panic!("{reflection:?}") };
    assert_eq!((&*scene.name, scene.group, scene.entry.binding, scene.entry.min_size), ("scene", 1, 2, 128));
    let field = reflection.field("scene.lights[2].range").unwrap();
    assert_eq!((field.offset, field.ty.to_string()), (108, "f32".into()));
    assert_eq!(reflection.field("lights").unwrap().ty.to_string(), "array<Light, 4>");
    let input = &reflection.inputs[0];
    assert_eq!((&*input.name, input.location, input.components), ("at", 3, 4));
    assert_eq!((&*shader.overrides()[0].name, shader.overrides()[0].id), ("gain", Some(4)));
    Ok(())
}
