//! Named scopes that time a frame on the CPU and the GPU. Results arrive a few frames later, and nothing waits for them.
//!
//! ```
//! # fn frame(device: &rhi::Device, profiler: &rhi_profiler::Profiler, targets: &[rhi::Target]) -> rhi::Result<()> {
//! let mut list = device.record("frame");
//! profiler.scope(&mut list, "scene", |list| {
//!     list.render(targets, |pass| profiler.counted_scope(pass, "terrain", |pass| pass.draw(0..3, 0..1)));
//! });
//! device.submit([list.finish()?])?;
//! profiler.end_frame()?;
//! while let Some(frame) = profiler.poll()? {
//!     println!("frame {} took the GPU {:?}", frame.number, frame.gpu_time());
//! }
//! # Ok(()) }
//! ```

mod chrome;
mod frame;
mod profiler;
mod queries;
mod recorder;

pub use chrome::write_chrome_trace;
pub use frame::{Frame, Scope, Statistics};
pub use profiler::Profiler;
pub use recorder::{Pass, Recorder};
