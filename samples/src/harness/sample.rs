//! What a sample is given, and what it gives back.

use super::{Input, Options, Profiling, Screen, platform, screen::window_size};
use anyhow::Result;
use rhi::{Device, DeviceDesc, Features, Format, Root, SwitchDesc, Texture, Vsync};
use std::path::PathBuf;
use winit::{event_loop::ActiveEventLoop, window::Window};

const DEFAULT_SIZE: [u32; 2] = [960, 540];

/// Draws one frame of a sample. It owns the sample's resources.
pub type Draw = Box<dyn FnMut(&mut Frame) -> Result<()>>;

/// An entry in the list of samples.
pub struct Sample {
    pub name: &'static str,
    pub summary: &'static str,
    pub(super) start: fn(&mut Setup) -> Result<Draw>,
    pub(super) takes_file: bool,
    pub(super) features: Features,
    pub(super) compares_backends: bool,
}

impl Sample {
    pub const fn new(name: &'static str, summary: &'static str, start: fn(&mut Setup) -> Result<Draw>) -> Self {
        Self { name, summary, start, takes_file: false, features: Features::empty(), compares_backends: false }
    }

    pub const fn takes_file(self) -> Self {
        Self { takes_file: true, ..self }
    }

    /// Asks for these features where the adapter has them.
    pub const fn wants(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// When headless with no backend named, draws on all of them, side by side.
    pub const fn compares_backends(self) -> Self {
        Self { compares_backends: true, ..self }
    }

    pub(super) fn device_desc(&self, options: &Options) -> DeviceDesc {
        let mut desc = DeviceDesc::new().optional_features(self.features).debug(options.debug);
        (desc.backend, desc.adapter) = (options.backend.clone(), options.adapter.clone());
        desc
    }
}

/// What a sample starts with.
pub struct Setup<'a> {
    pub root: &'a Root,
    pub device: &'a Device,
    pub options: &'a Options,
    /// The format of the frames: `Rgba8UnormSrgb`. Set it to `Rgba8Unorm` to store colours as they are written.
    pub format: Format,
    /// The size of the first frame, which the sample may change.
    pub size: [u32; 2],
    pub(super) event_loop: Option<&'a ActiveEventLoop>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(
        root: &'a Root,
        device: &'a Device,
        options: &'a Options,
        event_loop: Option<&'a ActiveEventLoop>,
    ) -> Self {
        let size = options.size.unwrap_or(DEFAULT_SIZE);
        Self { root, device, options, format: Format::Rgba8UnormSrgb, size, event_loop }
    }

    pub fn is_headless(&self) -> bool {
        self.event_loop.is_none()
    }

    /// Opens a window or, when headless, makes a texture in its place.
    pub fn open_screen(&self, title: &str) -> Result<Screen> {
        let attributes = Window::default_attributes().with_title(title).with_decorations(!self.options.borderless);
        match self.event_loop {
            Some(event_loop) => {
                let attributes = platform::place(attributes, window_size(self.device, self.size)?, self.options);
                Screen::window(self.device, event_loop, attributes, self.format)
            }
            None => Screen::texture(self.device, self.size, self.format),
        }
    }
}

/// What a sample draws one frame with.
pub struct Frame<'a> {
    pub device: &'a Device,
    /// The picture to fill.
    pub target: &'a Texture,
    /// The sample's clock, in seconds.
    pub time: f32,
    /// The seconds since the last frame; zero in the first.
    pub delta: f32,
    /// The pixels in one point of a user interface.
    pub scale_factor: f32,
    pub input: &'a Input,
    pub profiling: &'a Profiling,
    pub controls: &'a mut Controls,
}

impl Frame<'_> {
    /// The target's width over its height.
    pub fn aspect(&self) -> f32 {
        let [width, height] = self.target.size();
        width as f32 / height as f32
    }
}

/// What a sample may ask of the harness. It is done between frames.
#[derive(Default)]
pub struct Controls {
    /// Added to the window's title.
    pub status: String,
    pub vsync: Vsync,
    /// Has the profiler run even without `--profile`.
    pub shows_times: bool,
    /// A backend or adapter to move to.
    pub switch_to: Option<SwitchDesc>,
    /// Captures the next frame, or ends the capture that is under way.
    pub capture: bool,
    /// The file of the latest capture.
    pub captured: Option<PathBuf>,
    /// Why the last switch, reload or capture failed, if it did.
    pub problem: Option<String>,
    /// How many files `--watch` has reloaded, so that what a shader drew once can be drawn again.
    pub reloads: u32,
}

impl Controls {
    /// The sample runs on after a failure, which is shown until something else succeeds.
    pub(super) fn report(&mut self, outcome: Result<(), impl Into<anyhow::Error>>) {
        let problem = outcome.err().map(|error| format!("{:#}", error.into()));
        self.problem = problem.inspect(|problem| eprintln!("error: {problem}"));
    }
}
