//! The host's side of a backend's tables. Every call into a render system is made in this module.

mod adapter;
mod call;
mod driver;
mod interop;
mod natives;
mod system;

pub use adapter::{Adapter, Support};
pub(crate) use call::{Logger, call};
pub(crate) use driver::{Driver, NativeList};
pub(crate) use interop::Interop;
pub(crate) use natives::Blank;
pub(crate) use system::{DisplayOwner, System};
