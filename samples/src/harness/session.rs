//! One run of a sample on one device, with or without a window.

use super::{
    Controls, Draw, Frame, Input, Key, Options, Profiling, Sample, Screen, Setup, VSYNC_MODES, switching::Switcher,
    tracing::Tracer,
};
use anyhow::{Result, ensure};
use rhi::{Device, Fault, Root, Texture, Vsync};
use std::time::Duration;
use winit::{event_loop::ActiveEventLoop, window::Window};

/// A device that is lost more often than this will not get better.
const MOST_ACCIDENTS: u32 = 5;

pub struct Session<'a> {
    pub screen: Screen,
    pub input: Input,
    pub controls: Controls,
    pub device: Device,
    /// The frames drawn so far.
    pub frames: u64,
    draw: Draw,
    time: f64,
    pub latest: Option<Texture>,
    switcher: Switcher<'a>,
    tracer: Tracer,
    profiling: Profiling,
    /// The frame after which the device is to be lost.
    planned_loss: Option<u64>,
    /// Losses that nobody asked for.
    accidents: u32,
    root: &'a Root,
    sample: &'a Sample,
    options: &'a Options,
}

impl<'a> Session<'a> {
    pub fn start(
        root: &'a Root,
        device: Device,
        sample: &'a Sample,
        options: &'a Options,
        event_loop: Option<&ActiveEventLoop>,
    ) -> Result<Self> {
        let tracer = Tracer::start(&device, sample.name, options)?;

        let mut setup = Setup::new(root, &device, options, event_loop);
        Ok(Self {
            draw: (sample.start)(&mut setup)?,
            screen: setup.open_screen(sample.name)?,
            input: Input::default(),
            controls: Controls { vsync: options.vsync, ..Controls::default() },
            frames: 0,
            time: options.time.into(),
            latest: None,
            switcher: Switcher::new(root, &device, options),
            tracer,
            profiling: Profiling::start(&device, options)?,
            planned_loss: options.lose_device,
            accidents: 0,
            device,
            root,
            sample,
            options,
        })
    }

    /// Draws a frame `delta` seconds after the last, and returns whether there was anything to draw to.
    pub fn step(&mut self, delta: f32, event_loop: Option<&ActiveEventLoop>) -> Result<bool> {
        self.obey_keys();
        let delta = if self.frames == 0 { 0.0 } else { delta };
        self.time += f64::from(delta);

        let is_planned = self.planned_loss.take_if(|frame| *frame == self.frames).is_some();
        if is_planned {
            self.device.inject_fault(Fault::DeviceLost, 0);
        }
        let mut outcome = self.frame(delta, event_loop);
        if let Err(error) = &outcome
            && self.device.is_lost()
        {
            // A run that is there to be checked must not hide a loss.
            self.accidents += u32::from(!is_planned);
            let bearable = if event_loop.is_none() || self.options.debug { 0 } else { MOST_ACCIDENTS };
            if self.accidents <= bearable {
                eprintln!("The device was lost: {error:#}");
                outcome = self.recover(event_loop).and_then(|()| self.frame(0.0, event_loop));
            }
        }
        self.input.end_frame();
        check_debug_reports(&self.device)?;
        outcome
    }

    fn frame(&mut self, delta: f32, event_loop: Option<&ActiveEventLoop>) -> Result<bool> {
        self.switcher.before_frame(self.frames, &mut self.controls)?;
        self.tracer.between_frames(&mut self.controls)?;
        self.screen.set_vsync(self.controls.vsync);

        self.profiling.before_frame(&self.controls);
        let Self { device, input, profiling, controls, draw, time, screen, .. } = self;
        let (time, scale_factor) = (*time as f32, screen.as_window().map_or(1.0, Window::scale_factor) as f32);
        let draw = |target: &Texture| {
            let drawn = draw(&mut Frame { device, target, time, delta, scale_factor, input, profiling, controls });
            drawn.and(profiling.profiler.end_frame().map_err(Into::into))
        };
        let Some(texture) = screen.show(draw)? else { return Ok(false) };
        if event_loop.is_none() {
            self.device.end_frame(&texture)?;
        }
        self.latest = Some(texture);
        self.frames += 1;
        if self.frames == 1 {
            self.options.resize.map_or(Ok(()), |size| self.screen.resize(&self.device, size))?;
        }
        Ok(true)
    }

    fn obey_keys(&mut self) {
        if self.input.pressed(Key::KeyV) {
            let mut from_here = VSYNC_MODES.iter().cycle().skip_while(|(mode, _)| *mode != self.controls.vsync);
            self.controls.vsync = from_here.nth(1).map_or(Vsync::On, |(mode, _)| *mode);
        }
        if self.input.pressed(Key::Tab) {
            self.switcher.cycle(&mut self.controls);
        }
        if self.input.pressed(Key::F8) {
            self.planned_loss = Some(self.frames);
        }
        if self.input.pressed(Key::F9) {
            self.tracer.toggle_log();
        }
        self.controls.capture |= self.input.pressed(Key::F12);
    }

    /// Every handle survives, the window's too. A game would refill what the report names; the harness cannot know how,
    /// so it has the sample start again.
    fn recover(&mut self, event_loop: Option<&ActiveEventLoop>) -> Result<()> {
        let lost = self.device.recover()?;
        let (buffers, textures) = (lost.lost_buffers.len(), lost.lost_textures.len());
        let backend = self.device.adapter().backend;
        eprintln!("Recovered on {backend}; {buffers} buffers and {textures} textures lost their contents.");
        self.draw = (self.sample.start)(&mut Setup::new(self.root, &self.device, self.options, event_loop))?;
        Ok(())
    }

    /// A line about it, for a title.
    pub fn describe(&self, frame_time: Duration) -> String {
        let (adapter, frame_time) = (self.device.adapter(), format!("{:.1} ms", frame_time.as_secs_f64() * 1e3));
        let (vsync, status) = (format!("vsync {:?}", self.controls.vsync).to_lowercase(), &self.controls.status);
        let problem = self.controls.problem.as_deref().and_then(|text| text.lines().next()).unwrap_or_default();
        let parts = [self.sample.name, &adapter.backend, &adapter.name, &frame_time, &vsync, status, problem];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | ")
    }

    /// Ends the run. Destroying the sample's objects is a chance for a debug layer to complain, so that comes first.
    pub fn finish(mut self) -> Result<()> {
        self.tracer.finish()?;
        let Self { device, draw, screen, latest, profiling, .. } = self;
        drop((draw, screen, latest));
        device.wait_idle()?;
        profiling.finish()?;
        check_debug_reports(&device)
    }
}

fn check_debug_reports(device: &Device) -> Result<()> {
    let reports = device.take_debug_reports();
    ensure!(reports.is_empty(), "the debug layer reported:\n{}", reports.join("\n"));
    Ok(())
}
