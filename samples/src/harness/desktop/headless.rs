//! Running without a window: a fixed time step, so that a run can be repeated exactly.

use super::picture;
use crate::harness::{Options, Sample, TIME_STEP, can_draw, session::Session};
use anyhow::{Result, ensure};
use image::RgbaImage;
use rhi::{ErrorKind, Root};

pub fn run(root: &Root, sample: &Sample, options: &Options) -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_chosen = options.backend.is_some() || !options.switch.is_empty() || is_set("RHI_BACKEND");
    let picture = if sample.compares_backends && !is_chosen {
        on_every_backend(root, sample, options)?
    } else {
        render(root, sample, options)?.1
    };
    let path = options.screenshot.clone().unwrap_or_else(|| format!("rhi-{}.png", sample.name).into());
    picture::save(&picture, &path)
}

/// The last frame, with the name of what drew it.
fn render(root: &Root, sample: &Sample, options: &Options) -> Result<(String, RgbaImage)> {
    let mut session = Session::start(root, root.open(&sample.device_desc(options))?, sample, options, None)?;
    while session.frames < options.frames.unwrap_or(1 + options.switch.len() as u64) {
        session.step(TIME_STEP, None)?;
    }
    let (adapter, picture) = (session.device.adapter(), picture::latest(&session)?);
    let status = std::mem::take(&mut session.controls.status);
    session.finish()?;
    let colon = if status.is_empty() { "" } else { ": " };
    println!("Drew {} on {} ({}){colon}{status}", sample.name, adapter.backend, adapter.name);
    Ok((format!("{}: {}", adapter.backend, adapter.name), picture))
}

fn on_every_backend(root: &Root, sample: &Sample, options: &Options) -> Result<RgbaImage> {
    let (mut pictures, mut options) = (Vec::new(), options.clone());
    for backend in root.backends().into_iter().filter(can_draw) {
        match render(root, sample, &Options { backend: Some(backend.name), ..options.clone() }) {
            Ok(picture) => {
                pictures.push(picture);
                // Every backend is given the same calls.
                (options.log_calls, options.capture) = (None, None);
            }
            Err(error) if error.downcast_ref().map(rhi::Error::kind) == Some(ErrorKind::Unavailable) => {
                eprintln!("Left out: {error}");
            }
            Err(error) => return Err(error),
        }
    }
    ensure!(!pictures.is_empty(), "no backend can draw here; `rhi info` tells which plugins were found");
    Ok(picture::side_by_side(&pictures))
}
