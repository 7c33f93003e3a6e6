//! Bind groups and their layouts.

mod group;
mod layout;

pub use group::{BindGroup, BindGroupDesc};
pub use layout::{BindGroupLayout, Binding};

pub(crate) use group::{BindGroupObject, Dynamic, Resource, Tracked};
pub(crate) use layout::BindGroupLayoutObject;
