//! Showing a frame in another colour mode, where the backend or the display lacks its own.

use super::frame;
use crate::{
    ErrorKind, Result,
    device::Device,
    object::{
        BindGroup, BindGroupDesc, Contents, RenderPipeline, RenderPipelineDesc, SurfaceObject, Texture, TextureDesc,
    },
    queue::Gpu,
    record::{Color, Target},
    shader::ShaderDesc,
};
use rhi_abi::ColorMode;
use std::{
    sync::{Arc, Weak},
    time::Duration,
};
use web_time::Instant;

/// Asking is slow, so a mode that a display gains is taken up only after this long.
const ASK_EVERY: Duration = Duration::from_secs(1);

/// Presents a texture in a mode, and gives the serial.
type Present<'a> = &'a dyn Fn(&Texture, ColorMode) -> Result<u64>;

pub(super) struct Converter {
    pub mode: ColorMode,
    pub white_nits: Option<f32>,
    choice: Option<Choice>,
    pass: Option<Pass>,
    /// Held here, so that a program with only sRGB frames links none of this.
    show: fn(&mut Self, &Device, &SurfaceObject, &Texture, Present) -> Result<u64>,
}

struct Choice {
    mode: ColorMode,
    gpu: Weak<Gpu>,
    made: Instant,
}

struct Pass {
    source: Texture,
    target: Texture,
    pipeline: RenderPipeline,
    group: BindGroup,
}

/// The modes that can stand in for one, best first.
fn stand_ins(mode: ColorMode) -> &'static [ColorMode] {
    match mode {
        ColorMode::ScRgb => &[ColorMode::ScRgb, ColorMode::Hdr10, ColorMode::Srgb10],
        ColorMode::Hdr10 => &[ColorMode::Hdr10, ColorMode::ScRgb, ColorMode::Srgb10],
        _ => &[ColorMode::Srgb10],
    }
}

impl Converter {
    pub fn new(mode: ColorMode, white_nits: Option<f32>) -> Self {
        Self { mode, white_nits, choice: None, pass: None, show: Self::show_as_taken }
    }

    /// `device` is pinned, since this work is not the program's.
    pub fn show(&mut self, device: &Device, surface: &SurfaceObject, frame: &Texture, present: Present) -> Result<u64> {
        match (self.show)(self, device, surface, frame, present) {
            // The display has lost a mode since it was asked.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                self.choice = None;
                (self.show)(self, device, surface, frame, present)
            }
            outcome => outcome,
        }
    }

    fn show_as_taken(
        &mut self,
        device: &Device,
        surface: &SurfaceObject,
        frame: &Texture,
        present: Present,
    ) -> Result<u64> {
        let shown_as = self.choose(&device.gpu(), surface)?;
        if shown_as == self.mode {
            self.pass = None;
            return present(frame, shown_as);
        }
        let fits = |pass: &Pass| pass.source == *frame && pass.target.format() == shown_as.format();
        let pass = self.pass.take().filter(fits).map_or_else(|| Pass::new(device, frame, shown_as), Ok)?;
        let Pass { target, pipeline, group, .. } = self.pass.insert(pass);
        // The white of scRGB's own standard, or that of BT.2408.
        let white = self.white_nits.unwrap_or(if self.mode == ColorMode::ScRgb { 80.0 } else { 203.0 });
        let mut list = device.record("converting a frame");
        list.render(&[Target::clear(target, Color::BLACK)], |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.set_immediates(&[self.mode.raw(), shown_as.raw(), white.to_bits()]);
            pass.draw(0..3, 0..1);
        });
        device.submit([list.finish()?])?;
        present(target, shown_as)
    }

    fn choose(&mut self, gpu: &Arc<Gpu>, surface: &SurfaceObject) -> Result<ColorMode> {
        let holds = |choice: &&Choice| choice.gpu.as_ptr() == Arc::as_ptr(gpu) && choice.made.elapsed() < ASK_EVERY;
        if let Some(choice) = self.choice.as_ref().filter(holds) {
            return Ok(choice.mode);
        }
        // SAFETY: the caller has the `Surface` to itself, and presents only after this.
        let display = unsafe { surface.ask(&gpu.driver, |it| it.describe_display()) }?;
        let mode = stand_ins(self.mode).iter().copied().find(|&mode| display.takes(mode)).unwrap_or(ColorMode::Srgb);
        self.choice = Some(Choice { mode, gpu: Arc::downgrade(gpu), made: Instant::now() });
        Ok(mode)
    }
}

impl Pass {
    fn new(device: &Device, frame: &Texture, mode: ColorMode) -> Result<Self> {
        let desc = TextureDesc::target(frame.size(), mode.format()).contents(Contents::Transient);
        let target = frame::create(device, desc.label("converted frame"))?;
        let shader =
            device.create_shader(ShaderDesc::wgsl(include_str!("convert.wgsl")).label("converting a frame"))?;
        let pipeline = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(mode.format()))?;
        let group = device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).texture(0, frame))?;
        Ok(Self { source: frame.clone(), target, pipeline, group })
    }
}
