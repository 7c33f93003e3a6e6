//! Render and compute pipelines.

mod check;
mod compute;
mod desc;
mod layout;
mod mesh;
mod output;
mod reload;
mod render;
mod vertex;

pub use check::CheckedEntryPoint;
pub use compute::{ComputePipeline, ComputePipelineDesc};
pub use desc::RenderPipelineDesc;
pub use output::{Blend, ColorOutput};
pub use render::RenderPipeline;
pub use vertex::VertexLayout;

pub(crate) use compute::ComputePipelineObject;
pub(crate) use layout::{Bindings, PipelineLayoutObject};
pub(crate) use mesh::MeshEmulation;
pub(crate) use output::{Aspects, Signature};
pub(crate) use render::RenderPipelineObject;
