//! Draws vello's scenes, and compares pictures.

mod scenes;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use rhi_ecosystem_clients::Subject;
use std::path::{Path, PathBuf};
use vello::{AaConfig, RenderParams, Renderer, Scene, peniko::color::palette::css, wgpu::*};

#[derive(Parser)]
enum Task {
    /// Draw each scene, with each kind of antialiasing, into a folder
    Vello { folder: PathBuf },
    /// Print the greatest and the mean difference of a channel, and the share of pixels that differ by more than 8
    Compare { one: PathBuf, other: PathBuf },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Vello { folder } => draw_scenes(&folder),
        Task::Compare { one, other } => compare(&one, &other),
    }
}

fn draw_scenes(folder: &Path) -> Result<()> {
    let Subject { device, queue, .. } = &Subject::open()?;
    let mut renderer = Renderer::new(device, Default::default()).map_err(|error| anyhow!("{error}"))?;
    let (width, height) = (scenes::SIDE, scenes::SIDE);
    let target = device.create_texture(&TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    for (name, describe) in scenes::ALL {
        let mut scene = Scene::new();
        describe(&mut scene);
        for antialiasing_method in [AaConfig::Area, AaConfig::Msaa8, AaConfig::Msaa16] {
            let params = RenderParams { base_color: css::WHITE, width, height, antialiasing_method };
            let drawn =
                renderer.render_to_texture(device, queue, &scene, &target.create_view(&Default::default()), &params);
            drawn.map_err(|error| anyhow!("{name}: {error}"))?;
            let path = folder.join(format!("{name}-{antialiasing_method:?}.png").to_lowercase());
            image::save_buffer(path, &read(device, queue, &target)?, width, height, image::ColorType::Rgba8)?;
        }
    }
    Ok(())
}

fn read(device: &Device, queue: &Queue, texture: &Texture) -> Result<Vec<u8>> {
    let (row, usage) = (texture.width() * 4, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
    let size = (row * texture.height()).into();
    let buffer = &device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let layout = TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(texture.as_image_copy(), TexelCopyBufferInfo { buffer, layout }, texture.size());
    encoder.map_buffer_on_submit(buffer, MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

fn compare(one: &Path, other: &Path) -> Result<()> {
    let open = |path| image::open(path).map(|it| it.into_rgba8()).with_context(|| format!("cannot read {path:?}"));
    let (one, other) = (open(one)?, open(other)?);
    ensure!(one.dimensions() == other.dimensions(), "the sizes differ");
    ensure!(one.pixels().any(|pixel| pixel != one.get_pixel(0, 0)), "the first picture is blank");
    let pixels = one.pixels().zip(other.pixels());
    let gaps: Vec<_> = pixels.map(|(a, b)| (0..4).map(|at| a[at].abs_diff(b[at])).max().unwrap_or_default()).collect();
    let mean = gaps.iter().copied().map(f64::from).sum::<f64>() / gaps.len() as f64;
    let share = gaps.iter().filter(|&&gap| gap > 8).count() as f64 / gaps.len() as f64;
    println!("{} {mean} {share}", gaps.iter().max().unwrap_or(&0));
    Ok(())
}
