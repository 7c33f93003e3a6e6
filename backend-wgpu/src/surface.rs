//! Windows, and showing a texture in one.

use crate::{device::Device, shader};
use rhi_abi::{
    sdk::{Error, Presenting, Result},
    *,
};
use std::{
    thread,
    time::{Duration, Instant},
};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, SurfaceColorSpace, TextureFormat};

/// The formats that can show a mode, in order of preference. An 8-bit frame is read with the swapchain's own curve, so
/// any of them keeps its bytes.
fn formats(mode: ColorMode) -> (&'static [TextureFormat], SurfaceColorSpace) {
    use TextureFormat as F;
    match mode {
        ColorMode::Srgb10 => (&[F::Rgb10a2Unorm], SurfaceColorSpace::Srgb),
        ColorMode::ScRgb => (&[F::Rgba16Float], SurfaceColorSpace::ExtendedSrgbLinear),
        ColorMode::Hdr10 => (&[F::Rgb10a2Unorm], SurfaceColorSpace::Bt2100Pq),
        _ => (&[F::Bgra8Unorm, F::Rgba8Unorm, F::Bgra8UnormSrgb, F::Rgba8UnormSrgb], SurfaceColorSpace::Srgb),
    }
}

fn format_for(offered: &wgpu::SurfaceCapabilities, mode: ColorMode) -> Option<TextureFormat> {
    let (formats, space) = formats(mode);
    let space = space.to_color_spaces()?;
    formats.iter().copied().find(|&format| offered.color_spaces(format).contains(space))
}

/// Nothing else paces a window that cannot be seen.
const COVERED_FRAME_TIME: Duration = Duration::from_millis(16);

pub(crate) struct Surface {
    color_mode: ColorMode,
    format: TextureFormat,
    modes: Vec<PresentMode>,
    /// What the swapchain was made for, while there is a usable one.
    swapchain: Option<Shape>,
    /// The next frame's image, if it was acquired early.
    held: Option<wgpu::SurfaceTexture>,
    raw: wgpu::Surface<'static>,
    copy: wgpu::RenderPipeline,
    /// After `raw`, which draws to it.
    #[cfg(target_os = "macos")]
    _layer: crate::layer::Layer,
    #[cfg(target_os = "linux")]
    pacer: Option<rhi_wayland_pacing::Pacer>,
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    size: [u32; 2],
    mode: PresentMode,
    frames_in_flight: u32,
}

fn lost(cause: impl std::fmt::Display) -> Error {
    Error::new(Status::SurfaceLost, cause)
}

impl Surface {
    pub fn new(device: &Device, desc: &SurfaceDesc) -> Result<Self> {
        #[cfg(target_os = "macos")]
        // SAFETY: the window outlives its surface.
        let _layer = unsafe { crate::layer::Layer::new(desc) }?;
        #[cfg(target_os = "macos")]
        let target = wgpu::SurfaceTargetUnsafe::CoreAnimationLayer(_layer.as_ptr());
        #[cfg(not(target_os = "macos"))]
        let target = {
            let (display, window) = device.display.to_raw().zip(desc.to_raw()).ok_or_else(|| {
                Error::unsupported(format_args!(
                    "no {:?} window is on a {:?} display",
                    desc.platform, device.display.platform
                ))
            })?;
            wgpu::SurfaceTargetUnsafe::RawHandle { raw_display_handle: Some(display), raw_window_handle: window }
        };
        // SAFETY: the display outlives the render system, and the window its surface.
        let raw = unsafe { device.instance.create_surface_unsafe(target) }.map_err(lost)?;
        let offered = raw.get_capabilities(&device.adapter);
        let format = format_for(&offered, ColorMode::Srgb)
            .ok_or_else(|| Error::unsupported("this adapter cannot present to the window"))?;
        let copy = device.errors.capture(|| copy_pipeline(&device.raw, format))?;
        Ok(Self {
            #[cfg(target_os = "linux")]
            pacer: match offered.present_modes.contains(&PresentMode::Mailbox) {
                // SAFETY: as for the surface.
                true => unsafe { rhi_wayland_pacing::Pacer::new(device.display, desc) },
                false => None,
            },
            #[cfg(target_os = "macos")]
            _layer,
            raw,
            color_mode: ColorMode::Srgb,
            held: None,
            format,
            modes: offered.present_modes,
            swapchain: None,
            copy,
        })
    }

    /// Shows `frame`, or drops it if the window cannot take one now.
    pub fn present(&mut self, device: &Device, frame: &wgpu::Texture, desc: &PresentDesc) -> Result<()> {
        self.set_color_mode(device, desc.color_mode)?;
        let (vsync, frames_in_flight) =
            (desc.vsync, if desc.frames_in_flight == 0 { 2 } else { desc.frames_in_flight });
        #[cfg(target_os = "linux")]
        let vsync = self.pacer.as_mut().map_or(Ok(vsync), |pacer| pacer.pace(desc))?;
        let shape = Shape { size: [frame.width(), frame.height()], mode: self.mode(vsync), frames_in_flight };
        let Some(image) = self.acquire(device, shape)? else { return Ok(()) };
        let copy = device.errors.capture(|| Ok(self.encode_copy(&device.raw, frame, &image.texture)))?;
        // The copy is one pass, and presenting takes a command buffer too.
        device.submit_buffers([copy], 8)?;
        let presented = device.errors.attempt(|| {
            device.queue.raw.present(image);
            Ok(())
        })?;
        presented.or_else(|reason| self.give_up(device, &reason))
    }

    fn set_color_mode(&mut self, device: &Device, mode: ColorMode) -> Result<()> {
        if mode != self.color_mode {
            let format = format_for(&self.raw.get_capabilities(&device.adapter), mode)
                .ok_or_else(|| Error::unsupported(format_args!("the window takes no {mode:?} frames")))?;
            self.copy = device.errors.capture(|| copy_pipeline(&device.raw, format))?;
            (self.color_mode, self.format, self.swapchain) = (mode, format, None);
        }
        Ok(())
    }

    fn mode(&self, vsync: Vsync) -> PresentMode {
        let wanted: &[_] = match vsync {
            Vsync::Off => &[PresentMode::Immediate, PresentMode::Mailbox],
            Vsync::Latest => &[PresentMode::Mailbox],
            _ => &[],
        };
        wanted.iter().copied().find(|mode| self.modes.contains(mode)).unwrap_or(PresentMode::Fifo)
    }

    fn acquire(&mut self, device: &Device, shape: Shape) -> Result<Option<wgpu::SurfaceTexture>> {
        if let Some(image) = self.held.take().filter(|_| self.swapchain == Some(shape)) {
            return Ok(Some(image));
        }
        // The second round is for a swapchain that turns out to be out of date.
        for _ in 0..2 {
            let acquired = match self.configure(device, shape)? {
                Ok(()) => device.errors.attempt(|| Ok(self.raw.get_current_texture()))?,
                Err(reason) => Err(reason),
            };
            match acquired {
                Ok(Acquired::Success(image) | Acquired::Suboptimal(image)) => return Ok(Some(image)),
                Ok(Acquired::Outdated) => self.swapchain = None,
                Ok(Acquired::Timeout) => break,
                Ok(Acquired::Occluded) => {
                    thread::sleep(COVERED_FRAME_TIME);
                    break;
                }
                Ok(Acquired::Lost | Acquired::Validation) => return Err(lost("wgpu lost the window")),
                Err(reason) => return self.give_up(device, &reason).map(|()| None),
            }
        }
        Ok(None)
    }

    /// Makes sure of a swapchain of this shape. The inner error is why wgpu would not make it.
    fn configure(&mut self, device: &Device, shape: Shape) -> Result<Result<(), String>> {
        if self.swapchain == Some(shape) {
            return Ok(Ok(()));
        }
        self.swapchain = None;
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: self.format,
            color_space: formats(self.color_mode).1,
            width: shape.size[0],
            height: shape.size[1],
            present_mode: shape.mode,
            desired_maximum_frame_latency: shape.frames_in_flight,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        let configured = device.errors.attempt(|| {
            self.raw.configure(&device.raw, &configuration);
            Ok(())
        })?;
        self.swapchain = configured.is_ok().then_some(shape);
        Ok(configured)
    }

    /// Drops a frame that wgpu refused. It reports a window that is being resized just as one that is gone, so only
    /// asking the window tells them apart.
    fn give_up(&mut self, device: &Device, reason: &str) -> Result<()> {
        self.swapchain = None;
        if self.raw.get_capabilities(&device.adapter).formats.is_empty() {
            return Err(lost(reason));
        }
        device.log.write(LogKind::Debug, format_args!("a frame was dropped: {reason}"));
        Ok(())
    }

    fn encode_copy(&self, device: &wgpu::Device, frame: &wgpu::Texture, image: &wgpu::Texture) -> wgpu::CommandBuffer {
        let frame = frame.create_view(&wgpu::TextureViewDescriptor {
            format: Some(match self.format.has_srgb_suffix() {
                true => frame.format().add_srgb_suffix(),
                false => frame.format().remove_srgb_suffix(),
            }),
            usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
            ..Default::default()
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("present"),
            layout: &self.copy.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&frame) }],
        });
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("present") });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &image.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.copy);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        encoder.finish()
    }
}

impl Presenting for Device {
    fn describe_display(&self, surface: &mut Surface) -> Result<DisplayInfo> {
        let offered = surface.raw.get_capabilities(&self.adapter);
        let mut info =
            DisplayInfo::taking(ColorMode::ALL.iter().copied().filter(|&mode| format_for(&offered, mode).is_some()));
        if let Some(nits) = surface.raw.display_hdr_info(&self.adapter).luminance {
            [info.min_nits, info.max_nits, info.max_full_frame_nits, info.sdr_white_nits] =
                [nits.min_nits, nits.max_nits, nits.max_full_frame_nits, nits.sdr_white_nits]
                    .map(Option::unwrap_or_default);
        }
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            info.refresh_ns = pacer.timing()?.refresh_ns;
        }
        Ok(info)
    }

    /// wgpu waits for the display as it gives an image, and takes no timeout. So a poll learns nothing.
    fn await_room(&self, surface: &mut Surface, timeout: Duration) -> Result<bool> {
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            return pacer.await_room(timeout);
        }
        if let Some(shape) = surface.swapchain.filter(|shape| shape.mode == PresentMode::Fifo && !timeout.is_zero()) {
            surface.held = surface.acquire(self, shape)?;
        }
        Ok(true)
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn last_shown(&self, surface: &mut Surface) -> Result<Option<(u64, Instant)>> {
        #[cfg(target_os = "linux")]
        if let Some(pacer) = &mut surface.pacer {
            return Ok(pacer.timing()?.last_shown);
        }
        Ok(None)
    }
}

fn copy_pipeline(device: &wgpu::Device, format: TextureFormat) -> Result<wgpu::RenderPipeline> {
    let module = &shader::compile(device, Some("present"), include_str!("present.wgsl"), false)?;
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("present"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    }))
}
