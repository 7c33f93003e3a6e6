//! The host's side of a plugin's tables. Every call into a render system is made in this module.

mod adapter;
mod aliasing;
mod bindless;
mod budget;
mod cache;
mod call;
mod desc;
mod driver;
mod fault;
mod features;
mod interop;
mod local;
mod natives;
mod object;
mod plugin;
mod presenting;
mod ray_query;
mod system;

pub use adapter::Adapter;
pub use budget::{Heap, Heaps};
pub use cache::{Cache, CacheDesc, CacheStatistics};
pub use desc::DeviceDesc;
pub use fault::Fault;
pub use features::Support;

pub(crate) use cache::{FileStamp, Shelf};
pub(crate) use call::{Logger, call};
pub(crate) use driver::{Driver, NativeList};
pub(crate) use fault::Injector;
pub(crate) use features::LOWERED;
pub(crate) use interop::Interop;
pub(crate) use local::Local;
pub(crate) use natives::Blank;
pub(crate) use object::{Declared, Kind, Object, Registry, Slot, downcast};
pub(crate) use plugin::{Provider, Running, Started};
pub(crate) use presenting::Presenting;
pub(crate) use ray_query::NativeStructure;
pub(crate) use system::{DisplayOwner, System};
