//! Windows, each with a flip-model swapchain that frames are copied into.

mod display;
mod pace;

use crate::{
    command::{Recorder, recorder::subresource},
    device::Device,
    gpu::Gpu,
    resource::Texture,
};
use pace::Pace;
use rhi_abi::{
    sdk::{Error, Presenting, Result},
    *,
};
use std::{
    iter, ptr,
    sync::Arc,
    time::{Duration, Instant},
};
use windows::{
    Win32::{
        Foundation::{E_OUTOFMEMORY, HWND},
        Graphics::{
            Direct3D12::*,
            Dxgi::{Common::*, *},
        },
    },
    core::{BOOL, Interface},
};

const BUFFERS: u32 = 3;

pub(crate) struct Surface {
    /// Empty after a resize that failed.
    buffers: Vec<BackBuffer>,
    size: [u32; 2],
    color_mode: ColorMode,
    pace: Pace,
    swapchain: IDXGISwapChain3,
    flags: DXGI_SWAP_CHAIN_FLAG,
    window: usize,
    factory: IDXGIFactory4,
}

struct BackBuffer {
    copy: Recorder,
    /// When the last copy into it is complete.
    serial: u64,
    raw: ID3D12Resource,
    gpu: Arc<Gpu>,
}

impl Surface {
    pub fn new(device: &Device, desc: &SurfaceDesc) -> Result<Self> {
        if desc.platform != Platform::Win32 {
            return Err(Error::unsupported(format_args!("Direct3D cannot draw to a {:?} window", desc.platform)));
        }
        let window = HWND(desc.window as _);
        let mut flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
        if can_tear(&device.factory) {
            flags |= DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING;
        }
        // The first frame brings the real size.
        let native = DXGI_SWAP_CHAIN_DESC1 {
            Width: 1,
            Height: 1,
            Format: display::swapchain_format(ColorMode::Srgb).0,
            SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            BufferUsage: DXGI_USAGE_RENDER_TARGET_OUTPUT,
            BufferCount: BUFFERS,
            Scaling: DXGI_SCALING_STRETCH,
            SwapEffect: DXGI_SWAP_EFFECT_FLIP_DISCARD,
            AlphaMode: DXGI_ALPHA_MODE_IGNORE,
            Flags: flags.0 as u32,
            ..Default::default()
        };
        // SAFETY: the window outlives its surface.
        let swapchain = unsafe {
            device.factory.CreateSwapChainForHwnd(&device.queue.raw, window, &native, None, None).and_then(
                |swapchain| {
                    // The window is the program's, so Alt+Enter must not change it.
                    let _ = device
                        .factory
                        .MakeWindowAssociation(window, DXGI_MWA_NO_WINDOW_CHANGES | DXGI_MWA_NO_ALT_ENTER);
                    swapchain.cast()
                },
            )
        };
        let swapchain = outcome(device, "CreateSwapChainForHwnd", swapchain)?;
        Ok(Self {
            buffers: Vec::new(),
            size: [1, 1],
            color_mode: ColorMode::Srgb,
            pace: Pace::new(&swapchain),
            swapchain,
            flags,
            window: desc.window as usize,
            factory: device.factory.clone(),
        })
    }

    pub fn present(&mut self, device: &Device, frame: &Texture, desc: &PresentDesc) -> Result<()> {
        if self.buffers.is_empty() || (self.size, self.color_mode) != (frame.shape.size, desc.color_mode) {
            self.resize(device, frame.shape.size, desc.color_mode)?;
        }
        let frames_in_flight = if desc.frames_in_flight == 0 { 2 } else { desc.frames_in_flight };
        outcome(device, "SetMaximumFrameLatency", self.pace.take_room(frames_in_flight))?;
        // SAFETY: it takes no pointers.
        let buffer = &mut self.buffers[unsafe { self.swapchain.GetCurrentBackBufferIndex() } as usize];
        device.queue.wait(buffer.serial, None)?;
        buffer.copy.record(|out| {
            let changes = [
                (frame.raw(), [frame.state(command::State::Sampled)?, D3D12_RESOURCE_STATE_COPY_SOURCE]),
                (&buffer.raw, [D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_COPY_DEST]),
            ];
            changes.iter().for_each(|&(resource, states)| out.transition(resource, 0, states));
            out.flush_barriers();
            out.copy_texture(subresource(&buffer.raw, 0), [0; 3], subresource(frame.raw(), 0), None);
            changes.iter().for_each(|&(resource, [usual, copying])| out.transition(resource, 0, [copying, usual]));
            out.flush_barriers();
            Ok(())
        })?;
        device.queue.execute(iter::once(&mut buffer.copy), desc.serial);
        buffer.serial = desc.serial;

        let (interval, flags) = match desc.vsync {
            Vsync::Off if self.flags.contains(DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING) => (0, DXGI_PRESENT_ALLOW_TEARING),
            Vsync::Off | Vsync::Latest => (0, DXGI_PRESENT(0)),
            _ => (1, DXGI_PRESENT(0)),
        };
        device.gpu.check(|checker| checker.presented(&buffer.raw));
        // SAFETY: it takes no pointers. A window that cannot be seen gives a success code of its own.
        let presented = outcome(device, "Present", unsafe { self.swapchain.Present(interval, flags) }.ok());
        self.pace.note_frame(desc.frame);
        device.queue.signal(desc.serial)?;
        // After an error the host does not wait for the copy, and may destroy the frame.
        presented.or_else(|error| device.queue.drain().and(Err(error)))
    }

    fn resize(&mut self, device: &Device, size: [u32; 2], mode: ColorMode) -> Result<()> {
        let (format, space) = display::swapchain_format(mode);
        // Nothing may refer to the old buffers, on the GPU or here.
        device.queue.drain()?;
        self.buffers.clear();
        // SAFETY: it takes no pointers.
        let resized = unsafe { self.swapchain.ResizeBuffers(BUFFERS, size[0], size[1], format, self.flags) };
        outcome(device, "ResizeBuffers", resized)?;
        if space != display::swapchain_format(self.color_mode).1 {
            // SAFETY: it takes no pointers.
            unsafe { self.swapchain.SetColorSpace1(space) }
                .map_err(|error| Error::unsupported(format_args!("the window takes no {mode:?} frames: {error}")))?;
        }
        self.color_mode = mode;
        let buffers = (0..BUFFERS).map(|index| {
            // SAFETY: the swapchain has this many.
            let raw = outcome(device, "GetBuffer", unsafe { self.swapchain.GetBuffer(index) })?;
            let copy = Recorder::new(&device.gpu)?;
            device.gpu.check(|checker| checker.back_buffer(&raw));
            Ok(BackBuffer { copy, serial: 0, raw, gpu: device.gpu.clone() })
        });
        (self.buffers, self.size) = (buffers.collect::<Result<_>>()?, size);
        Ok(())
    }
}

impl Presenting for Device {
    fn describe_display(&self, surface: &mut Surface) -> Result<DisplayInfo> {
        display::describe(&mut surface.factory, HWND(surface.window as _))
    }

    fn await_room(&self, surface: &mut Surface, timeout: Duration) -> Result<bool> {
        Ok(surface.pace.await_room(timeout))
    }

    fn last_shown(&self, surface: &mut Surface) -> Result<Option<(u64, Instant)>> {
        Ok(surface.pace.last_shown())
    }
}

impl Drop for BackBuffer {
    fn drop(&mut self) {
        self.gpu.check(|checker| checker.released(&self.raw));
    }
}

fn outcome<T>(device: &Device, call: &str, result: windows::core::Result<T>) -> Result<T> {
    result.map_err(|error| {
        let status = if error.code() == E_OUTOFMEMORY { Status::OutOfMemory } else { Status::SurfaceLost };
        device.gpu.failure(status, format_args!("{call} failed: {error}"))
    })
}

fn can_tear(factory: &IDXGIFactory4) -> bool {
    let mut allowed = BOOL(0);
    // SAFETY: this feature's data is one `BOOL`.
    let asked = factory.cast::<IDXGIFactory5>().and_then(|factory| unsafe {
        factory.CheckFeatureSupport(
            DXGI_FEATURE_PRESENT_ALLOW_TEARING,
            ptr::from_mut(&mut allowed).cast(),
            size_of::<BOOL>() as u32,
        )
    });
    asked.is_ok() && allowed.as_bool()
}
