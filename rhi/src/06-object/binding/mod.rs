//! Bind groups and their layouts.

mod group;
mod layout;
mod member;

pub use group::{BindGroup, BindGroupDesc};
pub use layout::{BindGroupLayout, Binding};

pub(crate) use group::{BindGroupObject, Brief, Dynamic, Resource};
pub(crate) use layout::{BindGroupLayoutObject, check_binding_counts, lowered_entry};
pub(crate) use member::{Member, Tracked};
