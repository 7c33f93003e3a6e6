//! What the kit cannot show of bundles: refusals, switches, captures and reloaded shaders.

use crate::{
    bad_use::Scene,
    capture::{captured, replay_on},
    setup::{self, BACKENDS, assert_silent, open},
};
use rhi::{replay::Event, *};

fn bundle(scene: &Scene, more: impl FnOnce(&mut RenderPass)) -> Result<Bundle> {
    scene.device.create_bundle("static", |pass| {
        pass.set_pipeline(&scene.paint);
        pass.set_bind_group(0, &scene.material, &[0]);
        pass.set_vertex_buffer(0, &scene.corners);
        pass.draw(0..3, 0..1);
        more(pass);
    })
}

fn picture(scene: &Scene, bundle: &Bundle) -> Result<Vec<u8>> {
    scene.pass(|pass| pass.run_bundle(bundle))?;
    scene.device.read_texture(&scene.picture)?.wait()
}

#[test]
fn a_bundle_from_before_survives_each_switch_and_is_captured() -> Result<()> {
    let Some(device) = open(BACKENDS[0]) else { return Ok(()) };
    let (scene, green) = (Scene::new(&device)?, [0, 255, 0, 255].repeat(16));
    let bundle = bundle(&scene, |_| ())?;
    for backend in BACKENDS.iter().rev() {
        device.switch_to(backend)?;
        assert_eq!(picture(&scene, &bundle)?, green, "on {backend}");
        let bytes = captured(&device, "..", || picture(&scene, &bundle).and_then(|_| device.end_frame(&scene.picture)));
        assert_silent(&device);
        let (mut replay, mut calls) = (replay_on(backend, &bytes)?, Vec::new());
        while let Some(event) = replay.next_event()? {
            match event {
                Event::List(list) => {
                    replay.describe(&list, |step| calls.push((step.kind, step.pipeline.is_some())))?;
                    replay.run(&list, list.steps)?;
                }
                Event::Frame(frame) => assert_eq!(replay.device().read_texture(&frame)?.wait()?, green, "on {backend}"),
                _ => {}
            }
        }
        assert_eq!(calls, [(replay::StepKind::Pass, false), (replay::StepKind::Draw, true)]);
    }
    Ok(())
}

#[test]
fn a_bundle_runs_the_latest_code_and_is_checked_against_it() -> Result<()> {
    let Some(device) = open(BACKENDS[0]) else { return Ok(()) };
    let code = |color: &str, parameter: &str| {
        ShaderDesc::wgsl(format!(
            "@vertex fn place(@builtin(vertex_index) i: u32, {parameter}) -> @builtin(position) vec4f {{
                return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
            }}
            @fragment fn shade() -> @location(0) vec4f {{ return vec4f({color}, 1); }}"
        ))
    };
    let (scene, shader) = (Scene::new(&device)?, device.create_shader(code("1, 0, 0", ""))?);
    let unread = VertexLayout::packed(&[(0, VertexFormat::Float32x4)]);
    let desc = RenderPipelineDesc::new(&shader).vertices(unread).color(scene.picture.format());
    let pipeline = device.create_render_pipeline(&desc)?;
    let record = || {
        device.create_bundle("sky", |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_vertex_buffer(0, scene.cells.slice(..48));
            pass.draw(0..3, 0..1);
        })
    };
    let mut bundles = vec![record()?];
    for (color, bytes) in [("0, 1, 0", [0, 255, 0, 255]), ("0, 0, 1", [0, 0, 255, 255])] {
        device.reload_shader(&shader, code(color, "@location(0) more: vec4f"))?;
        bundles.push(record()?);
        for bundle in &bundles {
            assert_eq!(picture(&scene, bundle)?, bytes.repeat(16));
        }
    }
    assert_silent(&device);
    Ok(())
}

#[test]
fn a_bundle_keeps_its_objects_only_while_it_or_its_lists_live() -> Result<()> {
    let device = setup::root().open(&setup::desc("null"))?;
    let scene = Scene::new(&device)?;
    scene.assert_draws();
    let bytes = || device.wait_idle().map(|()| device.memory_statistics().buffer_bytes);
    let before = bytes()?;
    let own = scene.buffer(1024, BufferUsage::VERTEX)?;
    let bundle = bundle(&scene, move |pass| pass.set_vertex_buffer(1, &own))?;
    let mut list = device.record("frame");
    list.render(&[Target::load(&scene.picture)], |pass| pass.run_bundle(&bundle));
    drop(bundle);
    assert_eq!(bytes()?, before + 1024);
    device.take_frame_statistics();
    device.submit([list.finish()?])?;
    assert_eq!((bytes()?, device.take_frame_statistics().draws), (before, 1));
    Ok(())
}

#[test]
fn misuse_is_refused_by_name() -> Result<()> {
    type Mistake = fn(&Scene) -> Result<()>;
    fn run(scene: &Scene, targets: &[Target], bundle: &Bundle) -> Result<()> {
        scene.list(|list| list.render(targets, |pass| pass.run_bundle(bundle)))
    }
    let mistakes: [(Rule, &str, Mistake); 12] = [
        (Rule::Range, "draw in bundle \"static\", in debug group \"trees\" > \"oak\":", |s| {
            bundle(s, |pass| pass.debug_group("trees", |pass| pass.debug_group("oak", |pass| pass.draw(0..4, 0..1))))
                .map(drop)
        }),
        (Rule::Usage, "set_scissor in bundle", |s| bundle(s, |pass| pass.set_scissor([0; 2], [1; 2])).map(drop)),
        (Rule::Usage, "occlusion_query in bundle", |s| {
            bundle(s, |pass| pass.occlusion_query(&s.queries, 0, |_| ())).map(drop)
        }),
        (Rule::MissingState, "a debug group in it is open", |s| bundle(s, |pass| pass.begin_debug_group("")).map(drop)),
        (Rule::MissingState, "was not begun here", |s| bundle(s, |pass| pass.end_debug_group()).map(drop)),
        (Rule::MissingState, "no pipeline is set", |s| {
            let empty = s.device.create_bundle("empty", |_| ())?;
            s.draw(|pass| {
                pass.run_bundle(&empty);
                pass.draw(0..3, 0..1);
            })
        }),
        (Rule::Target, "and the bundle has colours [Rgba8Unorm]", |s| {
            let other = s.pipeline(|desc| desc.color(Format::Rgba16Float))?;
            bundle(s, |pass| pass.set_pipeline(&other)).map(drop)
        }),
        (Rule::Target, "bundle \"static\": it draws to colours [Rgba8Unorm]", |s| {
            run(s, &[Target::load(&s.depth)], &bundle(s, |_| ())?)
        }),
        (Rule::Target, "writes to a read-only depth-stencil target", |s| {
            let writing = s.pipeline(|desc| desc.color(s.picture.format()).depth(s.depth.format(), Compare::Less))?;
            let bundle = s.device.create_bundle("solid", |pass| pass.set_pipeline(&writing))?;
            run(s, &[Target::load(&s.picture), Target::read_only(&s.depth)], &bundle)
        }),
        (Rule::Hazard, "texture \"picture\" is used as ColorTarget and as Sampled", |s| {
            let mirror = s.material(s.tints.slice(..16), &s.picture)?;
            run(s, &[Target::load(&s.picture)], &bundle(s, |pass| pass.set_bind_group(0, &mirror, &[0]))?)
        }),
        (Rule::ForeignObject, "belongs to another device", |s| {
            let other = Scene::new(&setup::root().open(&setup::desc("null"))?)?;
            run(s, &[Target::load(&s.picture)], &bundle(&other, |_| ())?)
        }),
        (Rule::Range, "set_scissor in list \"frame\", in debug group \"scene\" > \"hud\":", |s| {
            s.list(|list| {
                list.debug_group("earlier", |_| ());
                list.begin_debug_group("scene");
                list.render(&[Target::load(&s.picture)], |pass| {
                    pass.debug_group("hud", |pass| pass.set_scissor([0; 2], [5; 2]));
                });
                list.end_debug_group();
            })
        }),
    ];
    for is_logged in [false, true] {
        let scene = Scene::new(&setup::root().open(&setup::desc("null"))?)?;
        if is_logged {
            scene.device.log_calls(std::io::sink());
        }
        for (rule, words, mistake) in mistakes {
            let error = mistake(&scene).expect_err(words);
            assert!(error.rule() == Some(rule) && error.to_string().contains(words), "{words}: {error}");
        }
    }
    Ok(())
}
