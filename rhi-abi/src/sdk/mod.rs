//! Writing a plugin in Rust. For a backend, implement [`RenderSystem`] and [`Device`], and export
//! [`Plugin::render_system`]. For a component, see [`interface!`](crate::interface); for several things, [`Lifecycle`].
//!
//! The tables made from them catch panics, copy descriptors across releases and resolve handles to your own types.
//! The traits' methods trust the host to have validated their arguments, so keep the implementing types private.
//!
//! [`Plugin::render_system`]: crate::Plugin::render_system

mod aliasing;
mod bindless;
mod budget;
mod cache;
mod checked;
mod clock;
mod component;
mod device_table;
mod error;
pub mod extension;
mod interface;
mod interop;
mod lifecycle;
mod list;
mod mapped;
mod presenting;
mod progress;
mod ray_query;
mod source;
mod system_table;
mod traits;
mod value;
mod workaround;

pub use aliasing::{Aliasing, TextureLikeness};
pub use bindless::Bindless;
pub use budget::Budget;
pub use cache::{Cache, CacheKey};
pub use clock::Clock;
pub use component::{Component, Implementation, ImplementedBy, Table};
pub use error::{Error, Log, Result, guard};
pub use interface::{Interface, Method, Remote, respond};
pub use interop::{Interop, NativeDevice};
pub use lifecycle::{Host, Lifecycle};
pub use list::List;
pub use mapped::MappedMemory;
pub use presenting::Presenting;
pub use progress::{note_progress, wake_on_progress};
pub use ray_query::{RayQuery, Structure};
pub use source::SOURCE;
pub use traits::{Adapter, Binding, Bound, Device, RenderSystem, Startup};
pub use value::{Answer, Argument, PodKind, digest, pod_field_size};
pub use workaround::workaround_is_on;
