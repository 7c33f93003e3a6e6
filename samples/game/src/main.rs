//! The README's game, for the desktop and for a browser.

use rhi::*;
use std::sync::Arc;
use winit::{application::ApplicationHandler, event::WindowEvent, event_loop::*, window::*};

const SHADER: &str = "
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.5, -0.5), vec2f(0.5, -0.5), vec2f(0, 0.5))[i], 0, 1);
    }
    @fragment fn yellow() -> @location(0) vec4f { return vec4f(1, 1, 0, 1); }";

struct Game {
    device: Device,
    pipeline: RenderPipeline,
    screen: Option<(Arc<Window>, Surface)>,
}

impl Game {
    async fn new(events: &EventLoop<()>) -> Result<Self> {
        // SAFETY: the plugins beside the program are its own.
        let root = unsafe { rhi_bundle::root(None) }?;
        let device = root.open_async(&DeviceDesc::new().window(&events.owned_display_handle())).await?;
        let shader = device.create_shader(ShaderDesc::wgsl(SHADER))?;
        let pipeline =
            device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8UnormSrgb))?;
        Ok(Self { device, pipeline, screen: None })
    }

    fn draw(&mut self) -> Result<()> {
        let Some((window, surface)) = &mut self.screen else { return Ok(()) };
        let Some(frame) = surface.acquire(window.inner_size())? else { return Ok(()) };
        let mut list = self.device.record("frame");
        list.render(&[Target::clear(&frame, Color::BLACK)], |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.draw(0..3, 0..1);
        });
        self.device.submit([list.finish()?])?;
        frame.present()
    }
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let attributes = Window::default_attributes().with_title("My game");
        #[cfg(target_family = "wasm")]
        let attributes = winit::platform::web::WindowAttributesExtWebSys::with_append(attributes, true);
        let window = Arc::new(events.create_window(attributes).unwrap());
        self.screen = Some((window.clone(), self.device.create_surface(window).unwrap()));
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => self.draw().unwrap(),
            WindowEvent::CloseRequested => events.exit(),
            _ => {}
        }
    }
}

fn main() {
    let events = EventLoop::new().unwrap();
    #[cfg(not(target_family = "wasm"))]
    {
        let mut game = pollster::block_on(Game::new(&events)).unwrap();
        events.run_app(&mut game).unwrap();
    }
    #[cfg(target_family = "wasm")]
    wasm_bindgen_futures::spawn_local(async {
        let game = Game::new(&events).await.unwrap();
        winit::platform::web::EventLoopExtWebSys::spawn_app(events, game);
    });
}
