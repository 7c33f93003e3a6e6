//! Running a list, on the device's thread.

mod bias;
mod bindings;
mod compute;
mod copy;
mod draw;
mod index_guard;
mod kernels;
mod render;
mod reorder;
mod stencil;
mod transfer;

pub(crate) use index_guard::IndexGuard;
pub(crate) use kernels::Kernels;
pub(crate) use reorder::Reordered;
pub(crate) use transfer::{Place, copy_image};

use crate::{device::Device, gpu::Gpu};
use glow::HasContext;
use rhi_abi::{
    Command, ObjectKind,
    command::{Barrier, ResolveQueries, State},
    sdk::{Error, Result},
};

type List<'a> = &'a rhi_abi::sdk::List<'a, Device>;

impl Gpu {
    pub fn run(&mut self, list: List) -> Result<()> {
        self.framebuffers.trim(&self.context);
        let named = !list.label().is_empty();
        if named {
            self.push_group(list.label());
        }
        let mut commands = list.commands();
        while let Some(command) = commands.next() {
            match command {
                Command::BeginRenderPass(begin, colors) => render::run(self, list, &mut commands, begin, colors)?,
                Command::BeginComputePass(_) => compute::run(self, list, &mut commands)?,
                Command::ClearBuffer(clear) => self.clear_buffer(list, clear)?,
                Command::CopyBuffer(copy) => self.copy_buffer(list, copy),
                Command::CopyBufferToTexture(copy) => self.copy_buffer_to_texture(list, copy)?,
                Command::CopyTextureToBuffer(copy) => self.copy_texture_to_buffer(list, copy)?,
                Command::CopyTexture(copy) => self.copy_texture(list, copy)?,
                Command::ResolveQueries(resolve) => self.resolve_queries(list, resolve),
                other => self.anywhere(list, other)?,
            }
        }
        if named {
            self.pop_group();
        }
        // Lest the next allocation take this list's error for its own.
        self.context.check_alive()
    }

    /// The commands that may stand both inside and outside passes.
    #[inline(never)]
    fn anywhere(&mut self, list: List, command: Command) -> Result<()> {
        let text = |bytes| str::from_utf8(bytes).unwrap_or_default();
        match command {
            Command::Barriers(barriers) => {
                let bits =
                    list.barriers(barriers).fold(0, |bits, barrier| bits | barrier_bits(barrier.before, barrier.after));
                if bits != 0 {
                    // SAFETY: the context is current.
                    unsafe { self.context.gl.memory_barrier(bits) }
                }
                if self.index_guard.is_some() || self.context.abilities.is_es() {
                    list.barriers(barriers).for_each(|barrier| self.note_write(list, &barrier));
                }
            }
            Command::WriteTimestamp(write) => {
                let query = list.query_set(write.set).queries[write.query as usize];
                // SAFETY: the context is current.
                unsafe { self.context.gl.query_counter(query, glow::TIMESTAMP) }
            }
            Command::BeginStatisticsQuery(begin) => list.query_set(begin.set).begin(&self.context, begin.query),
            Command::EndStatisticsQuery(end) => list.query_set(end.set).end(&self.context),
            Command::PushDebugGroup(_, name) => self.push_group(text(name)),
            Command::PopDebugGroup(_) => self.pop_group(),
            // SAFETY: the context is current, and the text goes with its length.
            Command::DebugMarker(_, name) => unsafe {
                self.context.gl.debug_message_insert(
                    glow::DEBUG_SOURCE_APPLICATION,
                    glow::DEBUG_TYPE_MARKER,
                    0,
                    glow::DEBUG_SEVERITY_NOTIFICATION,
                    self.debug_text(text(name)),
                )
            },
            other => return Err(Error::unknown(other)),
        }
        Ok(())
    }

    fn note_write(&mut self, list: List, barrier: &Barrier) {
        match barrier.kind {
            ObjectKind::Buffer if barrier.after.writes() => self.forget_indices(list.buffer(barrier.object).name),
            ObjectKind::Texture if barrier.before.writes() => {
                list.texture(barrier.object).mirrors.iter().for_each(|mirrors| mirrors.note_write(barrier.range));
            }
            _ => {}
        }
    }

    /// Never empty: some drivers take a length of zero to mean a terminated text.
    fn debug_text<'a>(&self, text: &'a str) -> &'a str {
        if text.is_empty() { " " } else { self.context.debug.shorten(text) }
    }

    fn push_group(&mut self, name: &str) {
        self.groups += 1;
        if self.groups <= self.context.debug.max_groups {
            // SAFETY: the context is current, and the text goes with its length.
            unsafe { self.context.gl.push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, self.debug_text(name)) }
        }
    }

    fn pop_group(&mut self) {
        if self.groups <= self.context.debug.max_groups {
            // SAFETY: the context is current.
            unsafe { self.context.gl.pop_debug_group() }
        }
        self.groups -= 1;
    }

    fn resolve_queries(&self, list: List, resolve: &ResolveQueries) {
        let (gl, buffer) = (&self.context.gl, list.buffer(resolve.buffer).name);
        let set = list.query_set(resolve.set);
        let queries = set.range(resolve.first, resolve.count);
        let places = queries.iter().zip((resolve.offset as usize..).step_by(8));
        // SAFETY: the context is current, and a result goes to an offset only while a query buffer is bound.
        unsafe {
            if self.context.abilities.query_buffer {
                gl.bind_buffer(glow::QUERY_BUFFER, Some(buffer));
                places.for_each(|(&query, offset)| {
                    gl.get_query_parameter_u64_with_offset(query, glow::QUERY_RESULT, offset)
                });
                gl.bind_buffer(glow::QUERY_BUFFER, None);
            } else {
                gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
                for (&query, offset) in places {
                    // OpenGL ES has the wide form only along with timestamps.
                    let result = match set.is_boolean() {
                        true => gl.get_query_parameter_u32(query, glow::QUERY_RESULT).into(),
                        false => gl.get_query_parameter_u64(query, glow::QUERY_RESULT),
                    };
                    gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset as i32, &result.to_ne_bytes());
                }
            }
        }
    }
}

/// OpenGL orders everything but shaders' own accesses to storage.
fn barrier_bits(before: State, after: State) -> u32 {
    match (before, after) {
        (_, State::Storage) => glow::SHADER_STORAGE_BARRIER_BIT | glow::SHADER_IMAGE_ACCESS_BARRIER_BIT,
        // Any use may follow, and its barrier will not tell that the last write was a shader's.
        (State::Storage, _) => glow::ALL_BARRIER_BITS,
        _ => 0,
    }
}
