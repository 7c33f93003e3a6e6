//! Screenshots.

use crate::harness::session::Session;
use anyhow::{Context, Result};
use font8x8::{BASIC_FONTS, UnicodeFonts};
use image::{
    Rgba, RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
    imageops,
};
use std::{fs, path::Path};

const GLYPH: u32 = 8;
const PAPER: Rgba<u8> = Rgba([24, 24, 28, 255]);
const INK: Rgba<u8> = Rgba([240, 240, 240, 255]);

/// The latest frame's stored values.
pub fn latest(session: &Session) -> Result<RgbaImage> {
    let texture = session.latest.as_ref().context("no frame was drawn")?;
    let [width, height] = texture.size();
    RgbaImage::from_raw(width, height, session.device.read_texture(texture)?.wait()?).context("the frame is not RGBA8")
}

pub fn save(picture: &RgbaImage, path: &Path) -> Result<()> {
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new_with_quality(
        &mut png,
        CompressionType::Default,
        FilterType::Adaptive,
    ))?;
    fs::write(path, png).with_context(|| format!("cannot write {}", path.display()))?;
    println!("Wrote {}", std::path::absolute(path)?.display());
    Ok(())
}

/// Pictures of one size in a row, each under its label.
pub fn side_by_side(pictures: &[(String, RgbaImage)]) -> RgbaImage {
    let (width, height) = pictures.first().map_or((0, 0), |(_, picture)| picture.dimensions());
    let scale = (width / 400).max(1);
    let band = 2 * GLYPH * scale;
    let mut sheet = RgbaImage::new(width * pictures.len() as u32, band + height);
    for (left, (label, picture)) in (0..).step_by(width.max(1) as usize).zip(pictures) {
        imageops::replace(&mut sheet, &caption(label, width, scale), left, 0);
        imageops::replace(&mut sheet, picture, left, band.into());
    }
    sheet
}

fn caption(text: &str, width: u32, scale: u32) -> RgbaImage {
    let glyphs: Vec<_> = text.chars().map(|letter| BASIC_FONTS.get(letter).unwrap_or_default()).collect();
    let is_inked = |x: u32, y: u32| {
        let (x, y) = (x.checked_sub(GLYPH / 2)?, y.checked_sub(GLYPH / 2)?);
        Some(glyphs.get((x / GLYPH) as usize)?.get(y as usize)? >> (x % GLYPH) & 1 == 1)
    };
    RgbaImage::from_fn(width, 2 * GLYPH * scale, |x, y| match is_inked(x / scale, y / scale) {
        Some(true) => INK,
        _ => PAPER,
    })
}
