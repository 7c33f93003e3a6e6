//! The `gltf` and `texture` samples, on files that the tests write and, with `RHI_TEST_ASSETS`, on public ones.

mod bad_models;
mod board;
#[cfg(target_os = "linux")]
mod dropping;
mod model;
mod models;
mod public_files;
mod texture_files;
mod textures;

use image::{ImageFormat, RgbaImage};

fn png(image: &RgbaImage) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Checks that a sample refuses a file with a message that names the file and the cause.
#[track_caller]
fn assert_refused(sample: &str, contents: impl AsRef<[u8]>, cause: &str) {
    let folder = tempfile::tempdir().unwrap();
    let message = crate::support::refusal(&[sample, &crate::support::write(&folder, "bad file", contents)]);
    assert!(message.contains("bad file") && message.contains(cause), "{cause:?} is not in: {message}");
}
