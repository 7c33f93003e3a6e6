//! Counts of recorded work.

/// What was submitted since the statistics were last taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStatistics {
    /// Lists.
    pub lists: u64,
    /// Render and compute passes.
    pub passes: u64,
    /// Draws; an indirect call counts the most that it may draw.
    pub draws: u64,
    /// Dispatches.
    pub dispatches: u64,
    /// The barriers that the host put into the lists.
    pub barriers: u64,
    /// Bytes written to buffers and textures, transient data included.
    pub uploaded_bytes: u64,
}

impl FrameStatistics {
    pub(crate) fn add(&mut self, other: &Self) {
        self.lists += other.lists;
        self.passes += other.passes;
        self.draws += other.draws;
        self.dispatches += other.dispatches;
        self.barriers += other.barriers;
        self.uploaded_bytes += other.uploaded_bytes;
    }
}
