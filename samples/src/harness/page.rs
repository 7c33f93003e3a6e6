//! Running in a web page, which has one thread and draws when the browser asks.

use super::{LONGEST_STEP, Options, Sample, TIME_STEP, find, session::Session};
use anyhow::Result;
use clap::Parser;
use rhi::{Device, Root};
use std::{collections::VecDeque, process::ExitCode, time::Duration};
use web_time::Instant;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{WindowAttributes, WindowId},
};

const STATUS_INTERVAL: Duration = Duration::from_millis(500);

/// Starts the sample that the page's query names, and returns to the browser.
pub fn main(samples: &'static [Sample]) -> ExitCode {
    rhi_web_stage::attach();
    wasm_bindgen_futures::spawn_local(async move { start(samples).await.unwrap_or_else(fail) });
    ExitCode::SUCCESS
}

fn fail(error: anyhow::Error) {
    rhi_web_stage::fail(&format!("{error:#}"));
}

async fn start(samples: &'static [Sample]) -> Result<()> {
    let options: &Options = Box::leak(Options::try_parse_from(rhi_web_stage::command_line())?.into());
    let (sample, root, event_loop) = (find(samples, options)?, &*Box::leak(Root::new().into()), EventLoop::new()?);
    rhi_bundle::link(root)?;
    root.link(rhi_plugin_minimap::PLUGIN)?;
    let device = root.open_async(&sample.device_desc(options).window(&event_loop.owned_display_handle())).await?;
    let (device, now) = (Some(device), Instant::now());
    event_loop.spawn_app(App { root, sample, options, device, session: None, last_frame: now, last_status: (now, 0) });
    Ok(())
}

/// The page's style sizes the canvas, unless the options do.
pub fn place(attributes: WindowAttributes, size: PhysicalSize<u32>, options: &Options) -> WindowAttributes {
    if options.size.is_some() { attributes.with_inner_size(size) } else { attributes }.with_append(true)
}

struct App {
    root: &'static Root,
    sample: &'static Sample,
    options: &'static Options,
    /// Until the session has it.
    device: Option<Device>,
    session: Option<Session<'static>>,
    last_frame: Instant,
    /// When the status was shown, and the number of frames then.
    last_status: (Instant, u64),
}

impl App {
    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(session) = self.session.as_mut().filter(|it| Some(it.frames) != self.options.frames) else {
            return Ok(());
        };
        let delta = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32().min(LONGEST_STEP);
        let has_drawn =
            session.step(if self.options.frames.is_some() { TIME_STEP } else { delta }, Some(event_loop))?;
        let (elapsed, frames) = (self.last_status.0.elapsed(), session.frames - self.last_status.1);
        if has_drawn && (session.frames == 1 || elapsed >= STATUS_INTERVAL) {
            rhi_web_stage::tell(&session.describe(elapsed.div_f64(frames as f64)));
            self.last_status = (Instant::now(), session.frames);
        }
        session.screen.as_window().inspect(|window| window.request_redraw());
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let start = |device| Session::start(self.root, device, self.sample, self.options, Some(event_loop));
        if let Some(started) = self.device.take().map(start) {
            self.session = started.map_err(fail).ok();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.session) {
            (WindowEvent::RedrawRequested, _) => {
                if let Err(error) = self.frame(event_loop) {
                    self.session = None;
                    fail(error);
                }
            }
            (event, Some(session)) => session.input.add(event),
            (_, None) => {}
        }
    }
}

pub fn on_threads<T>(count: u32, work: impl Fn(u32) -> T) -> Vec<T> {
    (0..count).map(work).collect()
}

/// Does one job in each frame.
pub struct Worker<Job, Done> {
    jobs: VecDeque<Job>,
    work: Box<dyn Fn(Job) -> Done>,
}

impl<Job, Done> Worker<Job, Done> {
    pub fn start(work: impl Fn(Job) -> Done + 'static) -> Self {
        Self { jobs: VecDeque::new(), work: Box::new(work) }
    }

    pub fn ask(&mut self, job: Job) {
        self.jobs.push_back(job);
    }

    pub fn take(&mut self, count: usize, waits: bool) -> Vec<Done> {
        self.jobs.drain(..if waits { count } else { count.min(1) }).map(&self.work).collect()
    }
}
