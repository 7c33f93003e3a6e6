//! Windows, and showing a texture in one.

use crate::{device::Device, shader};
use rhi_abi::{
    sdk::{Error, Result},
    *,
};
use std::{thread, time::Duration};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureFormat};

/// In order of preference. A frame is read with the swapchain's own curve, so any of them keeps its bytes.
const FORMATS: [TextureFormat; 4] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
];

/// Nothing else paces a window that cannot be seen.
const COVERED_FRAME_TIME: Duration = Duration::from_millis(16);

pub(crate) struct Surface {
    raw: wgpu::Surface<'static>,
    format: TextureFormat,
    modes: Vec<PresentMode>,
    /// What the swapchain was made for, while there is a usable one.
    swapchain: Option<Shape>,
    copy: wgpu::RenderPipeline,
    #[cfg(target_os = "linux")]
    pacer: Option<rhi_wayland_pacing::Pacer>,
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    size: [u32; 2],
    mode: PresentMode,
}

#[cfg(target_vendor = "apple")]
unsafe extern "C" {
    safe fn pthread_main_np() -> std::ffi::c_int;
}

fn lost(cause: impl std::fmt::Display) -> Error {
    Error::new(Status::SurfaceLost, cause)
}

impl Surface {
    pub fn new(device: &Device, desc: &SurfaceDesc) -> Result<Self> {
        #[cfg(target_vendor = "apple")]
        if pthread_main_np() == 0 {
            return Err(Error::unsupported("on macOS only the main thread can make a surface"));
        }
        let (display, window) = device.display.to_raw().zip(desc.to_raw()).ok_or_else(|| {
            Error::unsupported(format_args!(
                "no {:?} window is on a {:?} display",
                desc.platform, device.display.platform
            ))
        })?;
        let target =
            wgpu::SurfaceTargetUnsafe::RawHandle { raw_display_handle: Some(display), raw_window_handle: window };
        // SAFETY: the display outlives the render system, and the window its surface.
        let raw = unsafe { device.instance.create_surface_unsafe(target) }.map_err(lost)?;
        let offered = raw.get_capabilities(&device.adapter);
        let format = FORMATS.into_iter().find(|format| offered.formats.contains(format));
        let format = format.ok_or_else(|| lost("this adapter cannot show 8-bit frames in the window"))?;
        let copy = device.errors.capture(|| copy_pipeline(&device.raw, format))?;
        Ok(Self {
            #[cfg(target_os = "linux")]
            pacer: match offered.present_modes.contains(&PresentMode::Mailbox) {
                // SAFETY: as for the surface.
                true => unsafe { rhi_wayland_pacing::Pacer::new(device.display, desc) },
                false => None,
            },
            raw,
            format,
            modes: offered.present_modes,
            swapchain: None,
            copy,
        })
    }

    /// Shows `frame`, or drops it if the window cannot take one now.
    pub fn present(&mut self, device: &Device, frame: &wgpu::Texture, vsync: Vsync) -> Result<()> {
        #[cfg(target_os = "linux")]
        let vsync = self.pacer.as_mut().map_or(Ok(vsync), |pacer| pacer.pace(vsync))?;
        let shape = Shape { size: [frame.width(), frame.height()], mode: self.mode(vsync) };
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

    fn mode(&self, vsync: Vsync) -> PresentMode {
        let wanted: &[_] = match vsync {
            Vsync::Off => &[PresentMode::Immediate, PresentMode::Mailbox],
            Vsync::Latest => &[PresentMode::Mailbox],
            _ => &[],
        };
        wanted.iter().copied().find(|mode| self.modes.contains(mode)).unwrap_or(PresentMode::Fifo)
    }

    fn acquire(&mut self, device: &Device, shape: Shape) -> Result<Option<wgpu::SurfaceTexture>> {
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
            color_space: wgpu::SurfaceColorSpace::Auto,
            width: shape.size[0],
            height: shape.size[1],
            present_mode: shape.mode,
            desired_maximum_frame_latency: 2,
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
            format: Some(if self.format.has_srgb_suffix() {
                TextureFormat::Rgba8UnormSrgb
            } else {
                TextureFormat::Rgba8Unorm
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
