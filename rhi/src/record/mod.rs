//! Command lists: validated, given their barriers and packed into a stream, with no lock or allocation a draw.

mod binder;
mod compute;
mod copy;
mod indirect;
mod list;
mod mips;
mod query;
mod recording;
mod render;
mod scope;
mod target;
mod tracker;
mod transient;
mod vertices;

pub use compute::ComputePass;
pub use indirect::Indirect;
pub use list::{CommandList, FinishedList};
pub use render::RenderPass;
pub use target::{Color, Target};

pub(crate) use copy::BufferRows;
pub(crate) use recording::{Pool, Recording};
pub(crate) use tracker::{FirstUse, Use};

pub(crate) const MAX_BIND_GROUPS: usize = 8;
pub(crate) const MAX_COLOR_TARGETS: usize = 8;
pub(crate) const MAX_DYNAMIC_OFFSETS: usize = 32;
pub(crate) const MAX_IMMEDIATE_WORDS: usize = 64;
pub(crate) const MAX_VERTEX_BUFFERS: usize = 16;

/// The host's own pipelines, each made on first use. None may own the device, which owns them.
#[derive(Default)]
pub(crate) struct Builtins {
    checker: parking_lot::Mutex<Option<indirect::Checker>>,
    mip_pipelines: parking_lot::Mutex<mips::Pipelines>,
    pub movers: parking_lot::Mutex<crate::rebuild::Movers>,
}
