//! Flat values from a primitive's first vertex, where the driver takes them from its last.
//!
//! Such a draw runs from other indices: a list of the same primitives, each turned so that its first vertex comes last.

use super::index_guard::Span;
use crate::{context::Context, resource::Buffer};
use glow::HasContext;
use rhi_abi::sdk::Result;
use std::collections::HashMap;

const MOST_SPANS_OF_A_BUFFER: usize = 1 << 12;

/// A buffer of 32-bit indices, and how many of them to draw.
type Indices = (glow::Buffer, u32);

#[derive(Default)]
pub(crate) struct Reordered {
    /// By topology, for draws without indices, with the vertices that it serves.
    counting: HashMap<u32, (glow::Buffer, u32)>,
    /// Kept until the buffer is written.
    spans: HashMap<glow::Buffer, HashMap<(Span, u32), Indices>>,
}

/// The topology of the reordered indices.
pub(super) fn list_of(topology: u32) -> u32 {
    if matches!(topology, glow::LINES | glow::LINE_STRIP) { glow::LINES } else { glow::TRIANGLES }
}

/// `u32::MAX` restarts a strip.
pub(super) fn turn(topology: u32, indices: &[u32]) -> Vec<u32> {
    let strips = indices.split(|&index| index == u32::MAX);
    match topology {
        glow::LINES => indices.as_chunks().0.iter().flat_map(|&[a, b]| [b, a]).collect(),
        glow::LINE_STRIP => strips.flat_map(<[_]>::array_windows).flat_map(|&[a, b]| [b, a]).collect(),
        glow::TRIANGLE_STRIP => strips
            .flat_map(|strip| strip.array_windows().enumerate())
            .flat_map(|(place, &[a, b, c])| if place % 2 == 0 { [b, c, a] } else { [c, b, a] })
            .collect(),
        _ => indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [b, c, a]).collect(),
    }
}

impl Reordered {
    /// For a draw of so many vertices from the first.
    pub(super) fn counting(&mut self, context: &Context, topology: u32, vertices: u32) -> Result<Indices> {
        let buffer = match self.counting.get(&topology) {
            Some(&(buffer, served)) if served >= vertices => buffer,
            _ => {
                let served = vertices.saturating_add(vertices / 2).max(1 << 12);
                let buffer = Buffer::holding(context, &turn(topology, &Vec::from_iter(0..served)))?;
                delete(context, self.counting.insert(topology, (buffer, served)));
                buffer
            }
        };
        let count = match topology {
            glow::LINES => vertices / 2 * 2,
            glow::LINE_STRIP => vertices.saturating_sub(1).saturating_mul(2),
            glow::TRIANGLE_STRIP => vertices.saturating_sub(2).saturating_mul(3),
            _ => vertices / 3 * 3,
        };
        Ok((buffer, count))
    }

    /// For a span of an index buffer.
    pub(super) fn span(
        &mut self,
        context: &Context,
        topology: u32,
        buffer: glow::Buffer,
        span: Span,
    ) -> Result<Indices> {
        let known = self.spans.entry(buffer).or_default();
        if let Some(&indices) = known.get(&(span, topology)) {
            return Ok(indices);
        }
        if known.len() >= MOST_SPANS_OF_A_BUFFER {
            delete(context, known.drain().map(|(_, indices)| indices));
        }
        let original: Vec<_> = span.read(context, buffer)?.map(|index| index.unwrap_or(u32::MAX)).collect();
        let turned = turn(topology, &original);
        Ok(*known.entry((span, topology)).or_insert((Buffer::holding(context, &turned)?, turned.len() as u32)))
    }

    pub fn forget(&mut self, context: &Context, buffer: glow::Buffer) {
        if !self.spans.is_empty() {
            delete(context, self.spans.remove(&buffer).into_iter().flat_map(HashMap::into_values));
        }
    }
}

fn delete(context: &Context, buffers: impl IntoIterator<Item = Indices>) {
    // SAFETY: the context is current, and OpenGL keeps the storage until the GPU is done with it.
    buffers.into_iter().for_each(|(buffer, _)| unsafe { context.gl.delete_buffer(buffer) });
}
