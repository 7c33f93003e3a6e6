//! An example component: a round radar that turns with the player.

mod canvas;

use canvas::Canvas;
use rhi_abi::{
    Plugin,
    sdk::{Component, Error, Implementation, Result},
};
use rhi_minimap_api::{Marker, Minimap, Player, Zoom};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The plugin, for a web page, which must link it.
pub const PLUGIN: Plugin = Plugin::component::<Radar>();

rhi_abi::export_plugin!(PLUGIN, on_demand: [dyn Minimap, dyn Zoom]);

/// Where the world ends and the frame begins, with the picture's edge at 1.
const RIM: f32 = 0.9;

struct Radar(Mutex<State>);

struct State {
    range: f32,
    /// All that does not move, at the size that was last asked for.
    dial: Vec<[u8; 4]>,
}

impl Component for Radar {
    const NAME: &str = "minimap";
    const DESCRIPTION: &str = "A radar that turns with the player";
    const INTERFACES: &[Implementation<Self>] =
        &[Implementation::of::<dyn Minimap>(), Implementation::of::<dyn Zoom>()];

    fn create() -> Result<Self> {
        Ok(Self(Mutex::new(State { range: 40.0, dial: Vec::new() })))
    }
}

impl Radar {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Zoom for Radar {
    fn range(&self) -> Result<f32> {
        Ok(self.state().range)
    }

    fn set_range(&self, range: f32) -> Result<()> {
        if !(range.is_finite() && range > 0.0) {
            return Err(Error::failed(format_args!("a range is above zero, and {range} is not")));
        }
        self.state().range = range;
        Ok(())
    }
}

impl Minimap for Radar {
    fn paint(&self, player: &Player, markers: &[Marker], side: u32, pixels: &mut [[u8; 4]]) -> Result<()> {
        if pixels.len() as u64 != u64::from(side).pow(2) {
            return Err(Error::failed(format_args!("{} pixels are not a square of {side}", pixels.len())));
        }
        let mut state = self.state();
        if state.dial.len() != pixels.len() {
            state.dial = vec![[0; 4]; pixels.len()];
            paint_dial(&mut Canvas::new(&mut state.dial, side));
        }
        pixels.copy_from_slice(&state.dial);
        let mut canvas = Canvas::new(pixels, side);

        let (sin, cos) = player.forward[0].atan2(-player.forward[1]).sin_cos();
        let turn = |[x, z]: [f32; 2], scale: f32| [(x * cos + z * sin) * scale, (z * cos - x * sin) * scale];
        let scale = RIM / state.range;
        for marker in markers {
            let [x, y] = turn([0, 1].map(|axis| marker.position[axis] - player.position[axis]), scale);
            let distance = x.hypot(y);
            if marker.pinned == 0 {
                let radius = (marker.radius * scale).max(0.012);
                if distance - radius < RIM {
                    canvas.fill([x, y], radius, marker.color, 0.85, |u, v| {
                        (u.hypot(v) - radius).max((x + u).hypot(y + v) - RIM)
                    });
                }
            } else {
                let (pull, radius) = ((RIM / distance).min(1.0), (marker.radius * scale).clamp(0.04, 0.07));
                canvas.disc([x * pull, y * pull], radius + 0.02, [8, 12, 20], 0.9);
                canvas.disc([x * pull, y * pull], radius, marker.color, 1.0);
            }
        }
        canvas.disc(turn([0.0, -1.0], 0.945), 0.04, [255, 96, 80], 1.0);
        // An arrowhead: two edges that meet at the tip, less a notch.
        canvas.fill([0.0, 0.0], 0.12, [255; 3], 1.0, |x, y| {
            (x.abs() * 0.92 - (y + 0.1) * 0.39).max((y - 0.035 - x.abs() * 0.55) * 0.87)
        });
        Ok(())
    }
}

fn paint_dial(canvas: &mut Canvas) {
    const LINES: [u8; 3] = [140, 200, 235];
    canvas.disc([0.0; 2], 0.98, [10, 20, 34], 0.8);
    // The player's field of view.
    canvas.fill([0.0; 2], 1.0, LINES, 0.13, |x, y| (x.abs() * 0.8 + y * 0.6).max(x.hypot(y) - RIM));
    for ring in [RIM / 3.0, RIM * 2.0 / 3.0] {
        canvas.fill([0.0; 2], 1.0, LINES, 0.2, |x, y| (x.hypot(y) - ring).abs() - 0.004);
    }
    canvas.fill([0.0; 2], 1.0, LINES, 0.12, |x, y| (x.abs().min(y.abs()) - 0.004).max(x.hypot(y) - RIM));
    canvas.fill([0.0; 2], 1.0, [225, 235, 245], 0.95, |x, y| (x.hypot(y) - 0.945).abs() - 0.012);
}
