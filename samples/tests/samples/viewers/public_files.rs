//! Public models and textures, from the `gltf` and `textures` folders in the one that `RHI_TEST_ASSETS` names.

use crate::support::{backends, refusal, render, screenshot, windows_samples};
use image::{GenericImageView, RgbaImage};
use rhi_testing::picture::{check_same, coverage, load};
use std::path::Path;

/// The files at any depth with one of these extensions.
fn files(folder: &Path, extensions: &[&str]) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted = |path: &Path| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
    let found = entries.flat_map(|path| match path.is_dir() {
        true => files(&path, extensions),
        false => Vec::from_iter(is_wanted(&path).then(|| path.display().to_string())),
    });
    found.collect()
}

/// The picture on every backend, all of which must agree.
fn agreed(args: &[&str], outliers: usize) -> Vec<RgbaImage> {
    let mut pictures = Vec::from_iter(backends().into_iter().map(|backend| render(backend, args)));
    if cfg!(target_os = "linux") {
        pictures.extend(windows_samples("dx12").map(|mut samples| screenshot(samples.arg("--headless").args(args))));
    }
    for pair in pictures.windows(2) {
        check_same(&pair[1], &pair[0], 2, outliers).expect(args[1]);
    }
    pictures
}

#[test]
fn every_public_model_is_the_same_on_every_backend() {
    let Some(folder) = rhi_testing::asset("gltf") else { return };
    let paths = files(&folder, &["gltf", "glb"]);
    assert!(!paths.is_empty());
    for path in &paths {
        if path.contains("Draco") {
            assert!(refusal(&["gltf", path]).contains("KHR_draco_mesh_compression"));
            continue;
        }
        for picture in agreed(&["gltf", path, "--size=320x240", "--time=1.3"], 320 * 240 / 1000) {
            assert!(coverage(&picture, picture[(0, 0)].0, 2) < 0.98, "{path} is blank");
        }
    }
}

#[test]
fn every_public_dds_file_matches_its_reference() {
    let Some(folder) = rhi_testing::asset("textures") else { return };
    let paths = files(&folder, &["dds"]);
    assert!(!paths.is_empty());
    for path in &paths {
        let reference = load(Path::new(path).with_extension("png"));
        for picture in agreed(&["texture", path, "--raw"], 0) {
            let (width, height) = picture.dimensions();
            // A cube's reference is unfolded, with +X third in its middle row.
            let (x, y) = if reference.width() == 4 * width { (2 * width, height) } else { (0, 0) };
            // BC1 to BC5 leave the rounding between a block's two ends open.
            check_same(&picture, &reference.view(x, y, width, height).to_image(), 2, 0).expect(path);
        }
    }
}

#[test]
fn every_public_ktx2_file_is_the_same_on_every_backend_unless_it_is_basis() {
    let Some(folder) = rhi_testing::asset("textures") else { return };
    let paths = files(&folder, &["ktx2"]);
    assert!(!paths.is_empty());
    for path in &paths {
        let header = ktx2::Header::from_bytes(std::fs::read(path).unwrap().first_chunk().unwrap()).unwrap();
        match header.format {
            Some(_) => drop(agreed(&["texture", path, "--size=320x240"], 0)),
            None => assert!(refusal(&["texture", path]).contains("Basis Universal")),
        }
    }
}
