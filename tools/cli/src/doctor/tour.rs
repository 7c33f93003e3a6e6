//! One window, shown through a switch from each backend to each other one.

use crate::{child, window::Events};
use anyhow::{Context, Result, ensure};
use rhi::{Device, DeviceDesc, Root, Surface, Target};
use serde::{Deserialize, Serialize};
use std::{
    process::Command,
    time::{Duration, Instant},
};
use winit::{event_loop::EventLoop, platform::pump_events::EventLoopExtPumpEvents};

const STOP_LENGTH: Duration = Duration::from_millis(600);

#[derive(Default)]
pub struct Tour {
    pub stops: Vec<Stop>,
    /// Why there was no window, which is no fault.
    pub absence: Option<String>,
    pub failure: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub route: String,
    pub outcome: Result<Shown, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Shown {
    pub adapter: String,
    pub switch_milliseconds: u128,
    pub frames_a_second: f64,
    /// Whether the system said that one of the frames reached the display.
    pub is_confirmed: bool,
    pub display: String,
}

#[derive(Serialize, Deserialize)]
enum News {
    NoWindow(String),
    /// It stands if the child is not heard from again.
    Begun(Stop),
    Ended(Stop),
}

impl Tour {
    pub fn problems(&self) -> usize {
        self.stops.iter().filter(|stop| stop.outcome.is_err()).count().max(self.failure.iter().count())
    }
}

/// The parent's side.
pub fn watch<'a>(mut command: Command, backends: impl Iterator<Item = &'a str>) -> Tour {
    let (mut tour, flags) = (Tour::default(), backends.map(|backend| format!("--tour={backend}")).collect::<Vec<_>>());
    if flags.is_empty() {
        return Tour { absence: Some("no backend can draw".into()), ..tour };
    }
    eprintln!("Showing a window, whose colour should never stand still");
    let outcome = child::listen(command.args(flags), "switching", |news| {
        match news {
            News::NoWindow(reason) => tour.absence = Some(reason),
            News::Begun(stop) => tour.stops.push(stop),
            News::Ended(stop) => tour.stops.last_mut().into_iter().zip([stop]).for_each(|(last, stop)| *last = stop),
        }
        true
    });
    Tour { failure: outcome.err().map(|error| format!("The window's process {error:#}")), ..tour }
}

/// A walk from the first place that takes each step between two places once.
fn route(places: usize) -> Vec<usize> {
    fn from(home: usize, places: usize, route: &mut Vec<usize>) {
        route.push(home);
        if home + 1 < places {
            route.extend((home + 2..places).flat_map(|away| [away, home]));
            from(home + 1, places, route);
            route.push(home);
        }
    }
    let mut route = Vec::new();
    from(0, places, &mut route);
    route
}

/// The child's side.
pub fn show(root: &Root, backends: &[String]) -> Result<()> {
    let event_loop = match EventLoop::new() {
        Ok(event_loop) => event_loop,
        Err(error) => return child::answer(&News::NoWindow(error.to_string())),
    };
    let mut screen = Screen { target: None, events: Events::new("rhi doctor", [480, 270]), event_loop };
    for backend in route(backends.len()).into_iter().map(|place| &backends[place]) {
        let from = screen.target.as_ref().map(|(device, _)| device.adapter().backend);
        let route = from.map_or_else(|| format!("opening {backend}"), |from| format!("{from} to {backend}"));
        child::answer(&News::Begun(Stop { route: route.clone(), outcome: Err("it did not finish".into()) }))?;
        let outcome = screen.visit(root, backend).map_err(|error| format!("{error:#}"));
        child::answer(&News::Ended(Stop { route, outcome }))?;
    }
    Ok(())
}

struct Screen {
    target: Option<(Device, Surface)>,
    events: Events,
    event_loop: EventLoop<()>,
}

impl Screen {
    fn visit(&mut self, root: &Root, backend: &str) -> Result<Shown> {
        self.event_loop.pump_app_events(Some(Duration::ZERO), &mut self.events);
        let (window, start) = (self.events.window()?.context("no window opened")?, Instant::now());
        window.set_title(&format!("rhi doctor: {backend}"));
        let (device, surface) = match &mut self.target {
            Some(target) => target.0.switch_to(backend).map(|_| target)?,
            none => {
                let device = root.open(&DeviceDesc::new().backend(backend).window(&window))?;
                let surface = device.create_surface(window.clone())?;
                none.insert((device, surface))
            }
        };
        ensure!(!surface.needs_new_window(), "the backend cannot use the window");
        let (switch_milliseconds, start, mut numbers) = (start.elapsed().as_millis(), Instant::now(), Vec::new());
        while start.elapsed() < STOP_LENGTH || numbers.len() == 1 {
            self.event_loop.pump_app_events(Some(Duration::ZERO), &mut self.events);
            let Some(frame) = surface.acquire(window.inner_size())? else { continue };
            let (progress, mut list) = (start.elapsed().div_duration_f32(STOP_LENGTH).min(1.0), device.record("tour"));
            list.render(&[Target::clear(&frame, [progress, 0.2, 1.0 - progress, 1.0])], |_| {});
            device.submit([list.finish()?])?;
            numbers.push(frame.number());
            frame.present()?;
        }
        device.wait_idle()?;
        let display = surface.display()?;
        let hertz = display.refresh_interval.map(|interval| format!(", {:.2} Hz", 1.0 / interval.as_secs_f64()));
        let nits = display.max_nits.map(|nits| format!(", {nits:.0} nits"));
        Ok(Shown {
            adapter: device.adapter().name,
            switch_milliseconds,
            frames_a_second: numbers.len() as f64 / start.elapsed().as_secs_f64(),
            is_confirmed: surface.last_shown()?.is_some_and(|shown| numbers.contains(&shown.frame)),
            display: format!("{:?}{}{}", display.color_modes, hertz.unwrap_or_default(), nits.unwrap_or_default()),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_route_takes_each_step_once() {
        for places in 1..6 {
            let mut steps: Vec<_> = super::route(places).windows(2).map(|pair| (pair[0], pair[1])).collect();
            steps.sort_unstable();
            let pairs = (0..places).flat_map(|from| (0..places).map(move |to| (from, to)));
            assert_eq!(steps, pairs.filter(|(from, to)| from != to).collect::<Vec<_>>());
        }
    }
}
