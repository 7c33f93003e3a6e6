//! Four languages draw the same scene.

use crate::support::{backends, render, samples};
use image::imageops::crop_imm;
use rhi_testing::picture::{check_same, coverage};

#[test]
fn each_quarter_is_the_same_on_every_backend() {
    for backend in backends().into_iter().filter(|_| rhi_testing::have_slang()) {
        let picture = render(backend, &["languages", "--size=320x180", "--time=1.5"]);
        let [wgsl, others @ ..] =
            [(0, 0), (160, 0), (0, 90), (160, 90)].map(|(x, y)| crop_imm(&picture, x, y, 160, 90).to_image());
        assert!(coverage(&wgsl, wgsl.get_pixel(0, 0).0, 2) < 0.9, "the cube is missing on {backend}");
        for (quarter, language) in others.iter().zip(["GLSL", "HLSL", "SPIR-V"]) {
            // Each viewport rounds the corners for itself, which may move an edge past a pixel's centre.
            assert_eq!(check_same(quarter, &wgsl, 1, 2), Ok(()), "{language} on {backend}");
        }
    }
}

#[test]
fn without_the_slang_compiler_the_error_says_what_to_install() {
    let (folder, shader) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../shaders/languages/lit.hlsl"));
    let output =
        samples("null").env("RHI_SLANG_DIR", folder.path()).args(["--headless", "shader", shader]).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && error.contains("pip install --no-deps slangtorch"), "{error}");
}
