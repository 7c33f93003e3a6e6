//! Moving a device to another driver: to switch backend, to recover from a loss, or to run a plugin's new code.
//!
//! The host owns every description, so a move builds the live objects again and carries their contents over.

mod blockers;
mod carry;
mod recover;
mod structures;
mod transaction;
mod watch;
mod window;

pub use recover::Recovery;
pub use transaction::{SwitchDesc, Switched};
pub use watch::{Reload, Watcher};
