//! Shows the frames of the capture that was dropped on the page.

use anyhow::{Result, ensure};
use rhi::{
    replay::{Capture, Replay},
    *,
};
use std::{
    collections::{HashMap, hash_map::Entry},
    io::Cursor,
    sync::Arc,
};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{Window, WindowId},
};

/// Shows a picture of any format with float channels.
const SHOW: &str = "
    @group(0) @binding(0) var picture: texture_2d<f32>;
    @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
    }
    @fragment fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
        return textureLoad(picture, vec2u(position.xy), 0);
    }";

struct Viewer {
    replay: Replay,
    frames: u64,
    screen: Option<(Arc<Window>, Surface)>,
    /// What shows a picture, by the surface's format.
    pipelines: HashMap<Format, RenderPipeline>,
}

fn main() {
    rhi_web_stage::attach();
    wasm_bindgen_futures::spawn_local(async { start().await.unwrap_or_else(fail) });
}

fn fail(error: anyhow::Error) {
    rhi_web_stage::fail(&format!("{error:#}"));
}

async fn start() -> Result<()> {
    let (capture, root, events) =
        (Capture::read(Cursor::new(rhi_web_stage::dropped()))?, Root::new(), EventLoop::new()?);
    rhi_bundle::link(&root)?;
    let device = capture.open_device_async(&root, &DeviceDesc::new().window(&events.owned_display_handle())).await?;
    events.spawn_app(Viewer {
        replay: Replay::new(capture, &device),
        frames: 0,
        screen: None,
        pipelines: HashMap::new(),
    });
    Ok(())
}

impl Viewer {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_append(true))?);
        self.screen = Some((window.clone(), self.replay.device().create_surface(window)?));
        Ok(())
    }

    fn show_next(&mut self) -> Result<()> {
        let Some((window, surface)) = &mut self.screen else { return Ok(()) };
        let Some(picture) = self.replay.next_frame()? else {
            ensure!(self.frames > 0, "the capture has no frame");
            rhi_web_stage::tell(&format!("The capture ended after frame {}", self.frames));
            return Ok(());
        };
        let device = self.replay.device();
        // A float picture is linear, as a decoded sRGB one is.
        surface.set_srgb(picture.format().encoding() != Encoding::Unorm);
        let pipeline = match self.pipelines.entry(surface.format()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let shader = device.create_shader(ShaderDesc::wgsl(SHOW))?;
                place.insert(device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(surface.format()))?)
            }
        };
        let group =
            device.create_bind_group(&BindGroupDesc::new(&pipeline.bind_group_layout(0)?).texture(0, &picture))?;
        if let Some(frame) = surface.acquire(picture.size())? {
            let mut list = device.record("showing a frame");
            list.render(&[Target::clear(&frame, Color::BLACK)], |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, 0..1);
            });
            device.submit([list.finish()?])?;
            frame.present()?;
        }
        self.frames += 1;
        rhi_web_stage::tell(&format!("Frame {}", self.frames));
        window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            self.open(events).unwrap_or_else(fail);
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::RedrawRequested {
            self.show_next().unwrap_or_else(fail);
        }
    }
}
