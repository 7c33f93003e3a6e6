//! Passes that hold their list, and scopes that are begun and ended by calls of their own.

use crate::{
    bad_use::Scene,
    capture::{captured, replay_on},
    setup::{self, BACKENDS, assert_silent, open},
};
use rhi::*;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

#[test]
fn a_pass_moves_between_threads_and_is_captured() -> Result<()> {
    for backend in BACKENDS {
        let Some(device) = open(backend) else { return Ok(()) };
        let scene = Scene::new(&device)?;
        let bytes = captured(&device, "..", || {
            let mut list = device.record("held");
            list.begin_debug_group("scene");
            let mut pass = list.begin_compute().end().begin_render(&[Target::clear(&scene.picture, Color::BLACK)]);
            pass.set_pipeline(&scene.paint);
            pass.set_bind_group(0, &scene.material, &[0]);
            pass.set_vertex_buffer(0, &scene.corners);
            pass.begin_occlusion_query(&scene.queries, 1);
            let worker = thread::spawn(move || {
                pass.draw(0..3, 0..1);
                pass
            });
            let mut pass = worker.join().unwrap();
            pass.end_occlusion_query();
            let mut list = pass.end();
            list.end_debug_group();
            device.submit([list.finish()?]).and_then(|()| device.end_frame(&scene.picture))
        });
        let green = [0, 255, 0, 255].repeat(16);
        assert_eq!(device.read_texture(&scene.picture)?.wait()?, green, "on {backend}");
        assert_ne!(device.read_buffer(scene.queries.results())?.wait_as::<u64>()?[1], 0, "on {backend}");
        assert_silent(&device);
        let mut replay = replay_on(backend, &bytes)?;
        let picture = replay.next_frame()?.unwrap();
        assert_eq!(replay.device().read_texture(&picture)?.wait()?, green, "on {backend}");
    }
    Ok(())
}

#[test]
fn scopes_that_do_not_nest_are_refused() -> Result<()> {
    type Mistake = fn(&Scene) -> Result<()>;
    let scene = Scene::new(&setup::root().open(&setup::desc("null"))?)?;
    let mistakes: [(&str, Mistake); 8] = [
        ("a debug group has not been ended", |s| s.list(|list| list.begin_debug_group("open"))),
        ("a debug group is ended that was not begun", |s| s.list(CommandList::end_debug_group)),
        ("while a debug group in it is open", |s| s.pass(|pass| pass.begin_debug_group("open"))),
        ("while an occlusion query in it is open", |s| s.pass(|pass| pass.begin_occlusion_query(&s.queries, 0))),
        ("an occlusion query is ended that was not begun", |s| s.pass(|pass| pass.end_occlusion_query())),
        ("a debug group is ended that was not begun", |s| {
            s.list(|list| list.debug_group("outer", |list| list.compute(|pass| pass.end_debug_group())))
        }),
        ("while a debug group in it is open", |s| {
            s.pass(|pass| pass.occlusion_query(&s.queries, 0, |pass| pass.begin_debug_group("open")))
        }),
        ("a panic left it open", |s| {
            s.list(|list| drop(catch_unwind(AssertUnwindSafe(|| list.compute(|_| panic!("on purpose"))))))
        }),
    ];
    for (words, mistake) in mistakes {
        let error = mistake(&scene).expect_err(words);
        assert!(error.rule() == Some(Rule::MissingState) && error.to_string().contains(words), "{words}: {error}");
    }
    Ok(())
}

#[test]
fn a_bundle_is_held_while_it_is_recorded_and_ends_only_as_a_bundle() -> Result<()> {
    let Some(device) = open("vulkan") else { return Ok(()) };
    let scene = Scene::new(&device)?;
    let mut pass = device.begin_bundle("held");
    pass.set_pipeline(&scene.paint);
    pass.set_bind_group(0, &scene.material, &[0]);
    pass.set_vertex_buffer(0, &scene.corners);
    let worker = thread::spawn(move || {
        pass.draw(0..3, 0..1);
        pass
    });
    let bundle = device.end_bundle(worker.join().unwrap())?;
    let (mut list, targets) = (device.record("run"), [Target::clear(&scene.picture, Color::BLACK)]);
    list.render(&targets, |pass| pass.run_bundle(&bundle));
    device.submit([list.finish()?])?;
    assert_eq!(device.read_texture(&scene.picture)?.wait()?, [0, 255, 0, 255].repeat(16));

    let as_pass = device.begin_bundle("held").end().finish().unwrap_err();
    let as_bundle = device.end_bundle(device.record("run").begin_render(&targets)).unwrap_err();
    assert_eq!([as_pass.kind(), as_bundle.kind()], [ErrorKind::Invalid(Rule::Usage); 2]);
    Ok(())
}
