//! Running in a window.

use super::picture;
use crate::harness::{Key, LONGEST_STEP, Options, Sample, session::Session};
use anyhow::Result;
use rhi::Root;
use std::{
    sync::mpsc::{self, Receiver, TryRecvError},
    time::{Duration, Instant},
};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::WindowId,
};

const TITLE_INTERVAL: Duration = Duration::from_millis(500);
const IDLE_INTERVAL: Duration = Duration::from_millis(50);

pub fn run(event_loop: EventLoop<()>, root: &Root, sample: &Sample, options: &Options) -> Result<()> {
    let now = Instant::now();
    let mut app = App {
        root,
        sample,
        options,
        session: None,
        outcome: Ok(()),
        last_frame: now,
        last_title: (now, 0),
        enters: options.step.then(enters),
        awaits_enter: false,
    };
    event_loop.run_app(&mut app)?;
    app.outcome
}

/// A thread reads the terminal, so that the window goes on answering the system.
fn enters() -> Receiver<()> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(())));
    receiver
}

struct App<'a> {
    root: &'a Root,
    sample: &'a Sample,
    options: &'a Options,
    session: Option<Session<'a>>,
    outcome: Result<()>,
    last_frame: Instant,
    /// When the title was set, and the number of frames then.
    last_title: (Instant, u64),
    enters: Option<Receiver<()>>,
    awaits_enter: bool,
}

impl<'a> App<'a> {
    fn start(&self, event_loop: &ActiveEventLoop) -> Result<Session<'a>> {
        let device =
            self.root.open(&self.sample.device_desc(self.options).window(&event_loop.owned_display_handle()))?;
        let adapter = device.adapter();
        println!("Running {} on {} ({})", self.sample.name, adapter.backend, adapter.name);
        Session::start(self.root, device, self.sample, self.options, Some(event_loop))
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        if session.input.pressed(Key::Escape) {
            event_loop.exit();
            return Ok(());
        }
        let idle = ControlFlow::wait_duration(IDLE_INTERVAL);
        if let Some(enters) = self.enters.as_ref().filter(|_| self.awaits_enter)
            && let Err(error) = enters.try_recv()
        {
            match error {
                TryRecvError::Empty => event_loop.set_control_flow(idle),
                TryRecvError::Disconnected => event_loop.exit(),
            }
            return Ok(());
        }
        let delta = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let has_drawn = session.step(delta.as_secs_f32().min(LONGEST_STEP), Some(event_loop))?;
        event_loop.set_control_flow(if has_drawn { ControlFlow::Poll } else { idle });
        if let Some(window) =
            session.screen.as_window().filter(|_| has_drawn && session.frames == 1 && self.options.minimize)
        {
            window.set_minimized(true);
        }
        if self.options.frames == Some(session.frames) {
            event_loop.exit();
        }

        let (elapsed, frames) = (self.last_title.0.elapsed(), session.frames - self.last_title.1);
        if let Some(window) = session.screen.as_window()
            && has_drawn
            && (session.frames == 1 || elapsed >= TITLE_INTERVAL)
        {
            let title = session.describe(elapsed.div_f64(frames as f64));
            // A problem may quote a file, and X11 takes no NUL in a title. Wayland's messages hold 4 KiB at most.
            window.set_title(&title.chars().filter(|letter| !letter.is_control()).take(500).collect::<String>());
            self.last_title = (Instant::now(), session.frames);
        }
        self.awaits_enter = has_drawn;
        Ok(())
    }

    fn finish(&self, session: Session) -> Result<()> {
        if let Some(path) = &self.options.screenshot {
            picture::save(&picture::latest(&session)?, path)?;
        }
        session.finish()
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        (self.outcome, self.session) = (Err(error), None);
        event_loop.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.session.is_none() {
            match self.start(event_loop) {
                Ok(session) => (self.session, self.last_title.0) = (Some(session), Instant::now()),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.session) {
            (WindowEvent::CloseRequested, _) => event_loop.exit(),
            (event, Some(session)) => session.input.add(event),
            (_, None) => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !event_loop.exiting()
            && let Err(error) = self.frame(event_loop)
        {
            self.fail(event_loop, error);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(session) = self.session.take() {
            self.outcome = self.finish(session);
        }
    }
}
