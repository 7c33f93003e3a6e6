//! The sizes of the host's fixed arrays. No adapter reports limits above them.

pub(crate) const MAX_BIND_GROUPS: usize = 8;
pub(crate) const MAX_COLOR_TARGETS: usize = 8;
pub(crate) const MAX_DYNAMIC_OFFSETS: usize = 32;
pub(crate) const MAX_IMMEDIATE_WORDS: usize = 64;
pub(crate) const MAX_VERTEX_BUFFERS: usize = 16;
pub(crate) const MAX_VIEWS: u32 = 16;
