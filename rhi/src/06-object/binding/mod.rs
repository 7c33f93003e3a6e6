//! Bind groups and their layouts.

mod desc;
mod group;
mod layout;
mod member;
mod recent;

pub use desc::BindGroupDesc;
pub use group::BindGroup;
pub use layout::{BindGroupLayout, Binding};

pub(crate) use desc::Resource;
pub(crate) use group::{BindGroupObject, Brief, Dynamic};
pub(crate) use layout::{BindGroupLayoutObject, check_binding_counts, lowered_entry};
pub(crate) use member::{Member, Tracked};
pub(crate) use recent::RecentGroups;
