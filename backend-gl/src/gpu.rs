//! All that a device's thread owns.

use crate::{
    binding::INDIRECT_SLOT,
    command::{IndexGuard, Kernels, Reordered},
    context::{Context, Display, Sibling},
    framebuffer::Framebuffers,
    resource::Image,
    state::State,
};
use glow::HasContext;
use rhi_abi::{
    Format, Status,
    sdk::{Error, Result, Startup},
};
use std::{collections::VecDeque, time::Duration};

pub(crate) struct Gpu {
    pub state: State,
    pub framebuffers: Framebuffers,
    pub kernels: Kernels,
    pub bias_scales: Vec<(Format, f32)>,
    /// With its size, for the workaround `present_from_linear_copy`.
    pub linear_frame: Option<(Image, [i32; 2])>,
    /// Only where the context is not robust.
    pub index_guard: Option<IndexGuard>,
    pub reordered: Reordered,
    /// One indirect record. Its first word is what shaders read at [`INDIRECT_SLOT`].
    pub scratch: glow::Buffer,
    /// The debug groups that are open, including any past the driver's limit.
    pub groups: u32,
    fences: VecDeque<(u64, glow::Fence)>,
    /// Destroying it frees whatever is left of the above.
    pub context: Context,
}

pub(crate) enum Garbage {
    Buffer(glow::Buffer),
    Texture(glow::Texture),
    Sampler(glow::Sampler),
    Queries(Vec<glow::Query>),
    Program(glow::Program),
}

impl Gpu {
    /// # Safety
    /// As for [`Context::new`].
    pub unsafe fn new(display: &Display, startup: &Startup, sibling: Option<Sibling>) -> Result<Self> {
        // SAFETY: the caller's promise, after which the context is current.
        unsafe {
            let context = Context::new(display, startup, sibling)?;
            let scratch = context.gl.create_buffer().map_err(Error::failed)?;
            context.gl.bind_buffer_base(glow::UNIFORM_BUFFER, INDIRECT_SLOT, Some(scratch));
            context.gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, &[0; 32], glow::DYNAMIC_COPY);
            context.check()?;
            let (state, framebuffers, bias_scales, fences) = Default::default();
            let is_robust = context.abilities.robust_access && !context.workarounds.distrust_robustness;
            let index_guard = (!is_robust).then(IndexGuard::default);
            Ok(Self {
                state,
                framebuffers,
                kernels: Kernels::default(),
                bias_scales,
                linear_frame: None,
                index_guard,
                reordered: Reordered::default(),
                scratch,
                groups: 0,
                fences,
                context,
            })
        }
    }

    /// Drops what was worked out from a buffer's indices.
    pub fn forget_indices(&mut self, buffer: glow::Buffer) {
        self.index_guard.iter_mut().for_each(|guard| guard.forget(buffer));
        self.reordered.forget(&self.context, buffer);
    }

    pub fn delete(&mut self, garbage: Garbage) {
        if let Garbage::Buffer(buffer) = garbage {
            self.forget_indices(buffer);
        }
        let gl = &self.context.gl;
        // SAFETY: the context is current, and the host uses neither the object nor its mapping again.
        unsafe {
            match garbage {
                Garbage::Buffer(buffer) => gl.delete_buffer(buffer),
                Garbage::Texture(texture) => {
                    self.framebuffers.forget(&self.context, texture);
                    gl.delete_texture(texture);
                }
                Garbage::Sampler(sampler) => gl.delete_sampler(sampler),
                Garbage::Queries(queries) => queries.into_iter().for_each(|query| gl.delete_query(query)),
                Garbage::Program(program) => gl.delete_program(program),
            }
        }
    }

    pub fn signal(&mut self, serial: u64) -> Result<()> {
        // SAFETY: the context is current.
        unsafe {
            if self.context.workarounds.finish_before_fences {
                self.context.gl.finish();
            }
            let fence = self.context.gl.fence_sync(glow::SYNC_GPU_COMMANDS_COMPLETE, 0).map_err(Error::failed)?;
            self.fences.push_back((serial, fence));
            self.context.gl.flush();
        }
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        !self.fences.is_empty()
    }

    /// Waits up to `patience` for the oldest fence, and gives the highest serial that has just become complete.
    pub fn retire(&mut self, mut patience: Duration) -> Result<Option<u64>> {
        let (gl, mut highest) = (&self.context.gl, None);
        while let Some(&(serial, fence)) = self.fences.front() {
            // SAFETY: the context is current, and a fence is deleted only as it leaves the queue.
            unsafe {
                match gl.client_wait_sync(fence, 0, std::mem::take(&mut patience).subsec_nanos() as i32) {
                    glow::TIMEOUT_EXPIRED => break,
                    glow::WAIT_FAILED => return Err(Error::new(Status::DeviceLost, "a wait for the GPU failed")),
                    _ => gl.delete_sync(fence),
                }
            }
            self.fences.pop_front();
            highest = Some(serial);
        }
        // A reset signals every fence.
        highest.map(|serial| self.context.check_alive().map(|()| serial)).transpose()
    }
}
