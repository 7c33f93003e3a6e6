//! Keeping indices inside the vertex buffers, where the context is not robust.
//!
//! The indices of a draw are read back, and their least and greatest are remembered until the buffer is written. A draw
//! that reaches outside runs from a copy in which those indices name the first vertex.

use crate::context::Context;
use rhi_abi::sdk::Result;
use std::collections::HashMap;

const MOST_SPANS_OF_A_BUFFER: usize = 1 << 16;

/// The indices that one draw reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub offset: u32,
    pub count: u32,
    pub index_bytes: u32,
    /// Whether the largest index restarts a strip, and so names no vertex.
    pub restarts: bool,
}

#[derive(Default)]
pub(crate) struct IndexGuard {
    /// The least and the greatest index. With none, the first is above the second.
    extremes: HashMap<glow::Buffer, HashMap<Span, [u32; 2]>>,
}

impl IndexGuard {
    pub fn forget(&mut self, buffer: glow::Buffer) {
        self.extremes.remove(&buffer);
    }

    /// `None` if each index of the span names one of the `vertices`. Otherwise 32-bit indices that do, and that
    /// include `base_vertex`. The buffer holds the span.
    pub(super) fn replacement(
        &mut self,
        context: &Context,
        buffer: glow::Buffer,
        span: Span,
        base_vertex: i32,
        vertices: u32,
    ) -> Result<Option<Vec<u32>>> {
        let vertex = |index: u32| index.checked_add_signed(base_vertex).filter(|&vertex| vertex < vertices);
        let known = self.extremes.entry(buffer).or_default();
        let [least, greatest] = match known.get(&span) {
            Some(&extremes) => extremes,
            None => {
                let widen = |[least, greatest]: [u32; 2], index: u32| [least.min(index), greatest.max(index)];
                let extremes = span.read(context, buffer)?.flatten().fold([u32::MAX, 0], widen);
                if known.len() >= MOST_SPANS_OF_A_BUFFER {
                    known.clear();
                }
                *known.entry(span).or_insert(extremes)
            }
        };
        if least > greatest || vertex(least).and(vertex(greatest)).is_some() {
            return Ok(None);
        }
        let replace = |index: Option<u32>| index.map_or(u32::MAX, |index| vertex(index).unwrap_or(0));
        Ok(Some(span.read(context, buffer)?.map(replace).collect()))
    }
}

impl Span {
    /// Each index, or `None` for a restart.
    pub fn read(self, context: &Context, buffer: glow::Buffer) -> Result<impl Iterator<Item = Option<u32>>> {
        let width = self.index_bytes as usize;
        let mut bytes = vec![0; self.count as usize * width];
        context.read_buffer(buffer, self.offset, &mut bytes)?;
        let restart = self.restarts.then_some(u32::MAX >> (32 - 8 * width));
        Ok((0..self.count as usize).map(move |place| {
            let index = bytes[place * width..][..width].iter().rfold(0, |index, &byte| index << 8 | u32::from(byte));
            Some(index).filter(|&index| Some(index) != restart)
        }))
    }
}
