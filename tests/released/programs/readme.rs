use rhi::*;
use std::sync::Arc;
use winit::{application::ApplicationHandler, event::WindowEvent, event_loop::*, window::*};

const SHADER: &str = "
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.5, -0.5), vec2f(0.5, -0.5), vec2f(0, 0.5))[i], 0, 1);
    }
    @fragment fn yellow() -> @location(0) vec4f { return vec4f(1, 1, 0, 1); }";

struct Game {
    window: Arc<Window>,
    device: Device,
    surface: Surface,
    pipeline: RenderPipeline,
}

impl Game {
    fn new(window: Arc<Window>) -> Result<Self> {
        // SAFETY: the plugins beside the program are its own.
        let root = unsafe { rhi_bundle::root(None) }?;
        let device = root.open(&DeviceDesc::new().window(&window))?;
        let surface = device.create_surface(window.clone())?;
        let shader = device.create_shader(ShaderDesc::wgsl(SHADER))?;
        let pipeline = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(surface.format()))?;
        Ok(Self { window, device, surface, pipeline })
    }

    fn draw(&mut self) -> Result<()> {
        let Some(frame) = self.surface.acquire(self.window.inner_size())? else { return Ok(()) };
        let mut list = self.device.record("frame");
        list.render(&[Target::clear(&frame, Color::BLACK)], |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.draw(0..3, 0..1);
        });
        self.device.submit([list.finish()?])?;
        frame.present()
    }
}

struct App(Option<Game>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = events.create_window(Window::default_attributes().with_title("My game")).unwrap();
        self.0 = Some(Game::new(Arc::new(window)).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::RedrawRequested, Some(game)) => game.draw().unwrap(),
            (WindowEvent::CloseRequested, _) => events.exit(),
            _ => {}
        }
    }
}

fn main() {
    EventLoop::new().unwrap().run_app(&mut App(None)).unwrap();
}
