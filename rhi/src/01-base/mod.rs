//! Plain vocabulary, which knows no device.

#[macro_use]
mod macros;

mod ceilings;
mod discrete;
mod error;
mod successor;

pub use error::{Error, ErrorKind, Result, Rule};

pub(crate) use ceilings::{
    MAX_BIND_GROUPS, MAX_COLOR_TARGETS, MAX_DYNAMIC_OFFSETS, MAX_IMMEDIATE_WORDS, MAX_VERTEX_BUFFERS, MAX_VIEWS,
};
pub(crate) use successor::Successor;

/// Whether this is a web page, which has no threads and no files, and must not block.
pub(crate) const IS_PAGE: bool = cfg!(target_family = "wasm");
