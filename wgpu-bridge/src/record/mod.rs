//! Encoders, passes and bundles. Each call goes straight to its twin in `rhi`, after the checks that only WebGPU has.

mod bundle;
mod clear;
mod compute;
mod copy;
mod draws;
mod encoder;
mod nesting;
mod pass;
mod recording;
mod render;
mod signature;
mod targets;

pub(crate) use bundle::BundleEncoder;
pub(crate) use encoder::Encoder;
pub(crate) use pass::Slots;
pub(crate) use recording::CommandBuffer;
pub(crate) use signature::Signature;
