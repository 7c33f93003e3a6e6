//! A viewer of KTX2, DDS, PNG and JPEG files. `images` reads one, and `sheet` puts a part of it on the GPU.

mod dds;
mod images;
mod ktx2;
mod sheet;
mod unpack;

use super::{ViewerOptions, accept_drop, check_choice};
use crate::harness::{Draw, Frame, Input, Key, Setup};
use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use images::{Hints, Images};
use rhi::*;
use sheet::{Choice, Sheet};
use std::path::Path;

/// Where the driver lacks one of these, the host decodes it.
pub const FEATURES: Features = Features::BC.union(Features::ETC2).union(Features::ASTC);

const BACKGROUND: Color = Color::rgb(0.1, 0.1, 0.12);

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Placement {
    swizzle: [u32; 4],
    is_flipped: [u32; 2],
    screen: Vec2,
    corner: Vec2,
    size: Vec2,
    layer: u32,
    is_signed: u32,
    is_light: u32,
    is_premultiplied: u32,
}

pub fn start(setup: &mut Setup) -> Result<Draw> {
    // Stored values go to the screen as they are.
    setup.format = Format::Rgba8Unorm;
    let (device, options) = (setup.device, &setup.options.viewer);
    let is_raw = options.raw;

    let texture = Binding::texture(0, TextureKind::D2Array, SampleType::UnfilterableFloat);
    let layout = device.create_bind_group_layout(&[texture])?;
    let shader = device.create_shader(shaders::texture())?;
    let pipeline = RenderPipelineDesc::new(&shader).fragment_entry(if is_raw { "raw" } else { "shown" });
    let pipeline = device.create_render_pipeline(&pipeline.layout(0, &layout).color(setup.format))?;

    let mut viewer = match &setup.options.file {
        Some(path) => Viewer::open(device, &layout, path, options)?,
        None => Viewer::new(device, &layout, Images::demo(), options)?,
    };
    if is_raw {
        setup.size = viewer.images.shape.mip_size(viewer.sheet.choice.mip);
    }
    Ok(Box::new(move |frame| {
        let (device, options) = (frame.device, ViewerOptions { raw: is_raw, ..Default::default() });
        accept_drop(frame, &mut viewer, |path| Viewer::open(device, &layout, path, &options));
        let choice = viewer.choice_after(frame.input);
        if choice != viewer.sheet.choice {
            match Sheet::new(device, &layout, &viewer.images, choice) {
                Ok(sheet) => viewer.sheet = sheet,
                Err(error) => log::error!("{error:#}"),
            }
        }
        viewer.steer(frame);
        frame.controls.status = viewer.status();

        let mut list = device.record("frame");
        list.render(&[Target::clear(frame.target, BACKGROUND)], |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &viewer.sheet.group, &[]);
            for placement in viewer.placements(frame) {
                pass.set_immediates(&placement);
                pass.draw(0..6, 0..1);
            }
        });
        Ok(device.submit([list.finish()?])?)
    }))
}

/// A file, and what the user has chosen to see of it.
struct Viewer {
    images: Images,
    sheet: Sheet,
    is_raw: bool,
    /// Against the scale at which the sheet fits the screen.
    zoom: f32,
    /// In pixels, from the middle of the screen.
    shift: Vec2,
}

impl Viewer {
    fn open(device: &Device, layout: &BindGroupLayout, path: &Path, options: &ViewerOptions) -> Result<Self> {
        let open = || Self::new(device, layout, Images::open(path, device.limits().max_texture_size as u32)?, options);
        open().with_context(|| format!("cannot show {}", path.display()))
    }

    fn new(device: &Device, layout: &BindGroupLayout, images: Images, options: &ViewerOptions) -> Result<Self> {
        let shape = images.shape;
        let fits =
            |mip: &u32| shape.mip_size(*mip).iter().all(|&side| u64::from(side) <= device.limits().max_texture_size);
        let mip = match options.mip {
            Some(mip) => check_choice("mip", mip, shape.mips as usize)? as u32,
            None => (0..shape.mips).find(fits).filter(|_| !options.raw).unwrap_or(0),
        };
        let image = options.layer.or(options.raw.then_some(0));
        let image = image.map(|image| check_choice("layer, face or slice", image, shape.count(mip) as usize));
        let choice = Choice { mip, image: image.transpose()?.map(|image| image as u32) };
        let sheet = Sheet::new(device, layout, &images, choice)?;
        Ok(Self { images, sheet, is_raw: options.raw, zoom: 1.0, shift: Vec2::ZERO })
    }

    fn choice_after(&self, input: &Input) -> Choice {
        let step = |back, on| i32::from(input.pressed(on)) - i32::from(input.pressed(back));
        let (shape, Choice { mip, image }) = (self.images.shape, self.sheet.choice);
        let mip = mip.saturating_add_signed(step(Key::ArrowUp, Key::ArrowDown)).min(shape.mips - 1);
        // Before the first image comes the sheet of them all.
        let place = image.map_or(0, |image| image + 1).saturating_add_signed(step(Key::ArrowLeft, Key::ArrowRight));
        Choice { mip, image: place.clamp(self.is_raw.into(), shape.count(mip)).checked_sub(1) }
    }

    fn steer(&mut self, frame: &Frame) {
        let zoom = (self.zoom * 1.25f32.powf(frame.input.scroll)).clamp(0.1, 1000.0);
        // What is under the cursor stays there.
        let cursor = frame.input.cursor - screen(frame) / 2.0;
        self.shift = cursor + (self.shift - cursor) * (zoom / self.zoom) + frame.input.motion;
        self.zoom = zoom;
        if frame.input.pressed(Key::KeyF) {
            (self.zoom, self.shift) = (1.0, Vec2::ZERO);
        }
    }

    fn placements(&self, frame: &Frame) -> impl Iterator<Item = Placement> + use<> {
        let (screen, (corners, extent)) = (screen(frame), self.sheet.arrange(frame.aspect()));
        let scale = (screen / extent).min_element() * self.zoom;
        let origin = (screen - extent * scale) / 2.0 + self.shift;
        let (scale, origin, hints) =
            if self.is_raw { (1.0, Vec2::ZERO, Hints::default()) } else { (scale, origin, self.images.hints) };

        let Images { format, channels, .. } = self.images;
        let swizzle = hints.swizzle.unwrap_or(match channels {
            1 => *b"rrr1",
            4 => *b"rgba",
            _ => *b"rgb1",
        });
        let placement = Placement {
            swizzle: swizzle.map(|letter| b"rgba01".iter().take_while(|&&known| known != letter).count() as u32),
            is_flipped: hints.is_flipped.map(u32::from),
            screen,
            is_signed: (format.encoding() == Encoding::Snorm).into(),
            is_light: (format.encoding() == Encoding::Float).into(),
            is_premultiplied: hints.is_premultiplied.into(),
            ..Placement::zeroed()
        };
        let image_size = self.sheet.image_size;
        (0..).zip(corners).map(move |(layer, corner)| {
            // On whole pixels, every backend covers the same ones.
            let [start, end] = [corner, corner + image_size].map(|point| (origin + point * scale).round());
            Placement { corner: start, size: (end - start).max(Vec2::ONE), layer, ..placement }
        })
    }

    fn status(&self) -> String {
        let (Images { encoding, shape, .. }, Choice { mip, image }) = (&self.images, self.sheet.choice);
        let ([width, height], mips, count) = (shape.mip_size(mip), shape.mips, shape.count(mip));
        let image = image.map_or("sheet".into(), |image| format!("image {image}"));
        format!("{encoding} {width}×{height}, mip {mip} of {mips} (↑↓), {image} of {count} (←→)")
    }
}

fn screen(frame: &Frame) -> Vec2 {
    frame.target.size().map(|side| side as f32).into()
}
