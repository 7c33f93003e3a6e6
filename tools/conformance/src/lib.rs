//! Checks that a backend gives the results that the portable API promises. `rhi conform` is its command line.
//!
//! A [`Run`] hands cases one at a time to a worker, a child process that calls [`serve`]. When a case crashes or hangs,
//! it fails and a new worker takes the next. Cases use only the public API, so any plugin can be checked.

mod canvas;
mod case;
mod cases;
mod check;
mod driver_bug;
mod gpu;
mod image_data;
mod report;
mod run;
#[cfg_attr(target_family = "wasm", path = "waiting/page.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "waiting/desktop.rs")]
mod waiting;

pub use check::texel;
pub use driver_bug::DriverBug;
pub use report::{AdapterSummary, CaseResult, Pictures, Report, Status};
pub use run::{Answerer, Run, relay, select, serve};
