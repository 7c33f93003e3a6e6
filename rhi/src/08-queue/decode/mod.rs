//! The writes, reads and copies of textures that the host [decodes](crate::object::Codec) for its driver.

mod copies;
mod transfer;

pub(super) use copies::HostCopy;
