//! The path tracer and the meshlets. `cargo xtask test` runs these again on Mesa 26, where only OpenGL emulates.

use crate::support::{backends, render, samples, screenshot};
use image::RgbaImage;
use rhi_testing::picture::{check_same, coverage};

fn switching(args: &[&str]) -> RgbaImage {
    let backends = backends();
    screenshot(samples(backends[0]).arg("--headless").args(args).arg("--switch").arg(backends.join(",")))
}

/// The root of the mean square of the differences.
fn distance(one: &RgbaImage, other: &RgbaImage) -> f64 {
    let squares = one.iter().zip(other.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    (squares.sum::<f64>() / one.len() as f64).sqrt()
}

#[test]
fn the_path_tracer_goes_on_converging_through_switches() {
    let Some(&first) = backends().first() else { return };
    let args = |frames| ["path-tracer", "--size=96x54", "--frames", frames];
    let [one, some, many] = ["1", "9", "200"].map(|frames| render(first, &args(frames)));
    let switched = switching(&args("9"));
    assert!(distance(&switched, &many) < 0.5 * distance(&one, &many), "nine paths are no better than one");
    // A path that grazes an edge may go another way on another backend.
    assert_eq!(check_same(&switched, &some, 2, some.pixels().len() / 200), Ok(()));
}

#[test]
fn meshlets_are_the_same_on_every_backend() {
    let args = ["meshlets", "--size=160x90", "--frames=1"];
    let pictures: Vec<_> = backends().into_iter().map(|backend| render(backend, &args)).collect();
    for picture in &pictures {
        assert!((0.05..0.7).contains(&coverage(picture, crate::support::srgb([0.02, 0.03, 0.05]), 1)));
        assert_eq!(check_same(picture, &pictures[0], 2, picture.pixels().len() / 1000), Ok(()));
    }
}
