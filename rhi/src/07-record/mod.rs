//! Command lists: validated, given their barriers and packed into a stream, with no lock or allocation a draw.

#[macro_use]
mod journal;

mod binder;
mod bundle;
mod calls;
mod compute;
mod copy;
mod drawn;
mod ending;
mod indirect;
mod kernels;
mod list;
mod mesh;
mod mips;
mod player;
mod query;
mod recording;
mod render;
mod ring;
mod scope;
mod statistics;
mod structure;
mod target;
mod tracker;
mod transient;
mod vertices;

pub use bundle::Bundle;
pub use calls::StepKind;
pub use compute::ComputePass;
pub use indirect::Indirect;
pub use list::{CommandList, FinishedList};
pub use render::RenderPass;
pub use statistics::FrameStatistics;
pub use structure::{RayGeometry, RayInstances};
pub use target::{Color, DepthResolve, Target};

pub(crate) use calls::ListCall;
pub(crate) use copy::BufferRows;
pub(crate) use drawn::Drawing;
pub(crate) use journal::Journal;
pub(crate) use kernels::{KernelFile, Kernels, storage_layout};
pub(crate) use list::Owner;
pub(crate) use mesh::is_mesh_grid;
pub(crate) use player::Player;
pub(crate) use recording::{Pool, Recording};
pub(crate) use structure::{Build, BuildMark};
pub(crate) use tracker::{FirstUse, WHOLE_BUFFER};
