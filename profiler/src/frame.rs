//! What was measured.

use std::{ops::Range, time::Duration};
use web_time::Instant;

/// The scopes between two calls of [`Profiler::end_frame`](crate::Profiler::end_frame).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// How many frames ended before it.
    pub number: u64,
    /// In the order in which they began.
    pub scopes: Vec<Scope>,
}

/// One named stretch of work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scope {
    /// As it was given.
    pub name: String,
    /// How many scopes of its thread are around it.
    pub depth: usize,
    /// Threads are numbered from 0, in the order in which the profiler first saw them.
    pub thread: usize,
    /// When it was recorded.
    pub cpu: Range<Instant>,
    /// When the GPU ran it, on the CPU's clock, if it could be timed there.
    pub gpu: Option<Range<Instant>>,
    /// The work of a [counted scope](crate::Profiler::counted_scope), if it could be counted.
    pub statistics: Option<Statistics>,
}

/// GPUs differ in how much of this work they share or leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Invocations of vertex shaders.
    pub vertices: u64,
    /// Primitives before clipping.
    pub primitives: u64,
    /// Primitives after clipping.
    pub clipped_primitives: u64,
    /// Invocations of fragment shaders.
    pub fragments: u64,
    /// Invocations of compute shaders.
    pub computed: u64,
}

impl Frame {
    /// From the start of its first scope on the GPU to the end of its last.
    pub fn gpu_time(&self) -> Option<Duration> {
        extent(self.scopes.iter().filter_map(|scope| scope.gpu.clone()))
    }

    /// As [`Self::gpu_time`], on the CPU.
    pub fn cpu_time(&self) -> Option<Duration> {
        extent(self.scopes.iter().map(|scope| scope.cpu.clone()))
    }
}

fn extent(spans: impl Iterator<Item = Range<Instant>>) -> Option<Duration> {
    spans.reduce(|all, span| all.start.min(span.start)..all.end.max(span.end)).map(|all| all.end - all.start)
}
