//! Every sample of `--list`, on every backend and across switches.

use crate::support::{backends, program, render, samples, screenshot, succeed};
use rhi_testing::{
    GL_4_3,
    picture::{check_same, coverage},
};

#[test]
fn every_sample_draws_the_same_on_every_backend() {
    let list = succeed(program().arg("--list"));
    let names: Vec<_> = list.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"triangle"), "{list}");
    let faults: Vec<_> = names.into_iter().flat_map(faults_of).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

fn faults_of(sample: &str) -> Vec<String> {
    let backends = backends();
    let Some((first, others)) = backends.split_first() else { return Vec::new() };
    let args = [sample, "--size=320x180", "--time=1.5", "--frames=4"];
    let reference = render(first, &args);
    assert!(coverage(&reference, reference.get_pixel(0, 0).0, 2) < 0.99, "{sample} is blank on {first}");

    let mut pictures: Vec<_> = others.iter().map(|backend| (backend.to_string(), render(backend, &args))).collect();
    if backends.contains(&"gl") {
        pictures.push(("OpenGL 4.3".into(), screenshot(samples("gl").envs(GL_4_3).arg("--headless").args(args))));
    }
    let switch = format!("--switch={}", backends.join(","));
    pictures.push((switch.clone(), screenshot(samples(first).arg("--headless").args(args).arg(&switch))));

    // APIs may disagree on a pixel whose centre lies on an edge.
    let outliers = reference.pixels().len() / 1000;
    let fault =
        |(how, picture)| Some(format!("{sample}, {how}: {}", check_same(&picture, &reference, 2, outliers).err()?));
    pictures.into_iter().filter_map(fault).collect()
}
