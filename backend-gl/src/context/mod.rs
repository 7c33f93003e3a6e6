//! Making a context and finding out what it can do. No other module knows the window system or the version of OpenGL.

mod abilities;
mod api;
mod debug;
#[cfg(unix)]
mod egl;
mod functions;
#[cfg(unix)]
mod wayland;
#[cfg(windows)]
mod wgl;
mod workarounds;

pub(crate) use abilities::Abilities;
pub(crate) use api::Api;
#[cfg(unix)]
use egl as platform;
pub(crate) use platform::{Display, Sibling, Window};
#[cfg(windows)]
use wgl as platform;

use debug::DebugOutput;
use functions::Functions;
use glow::HasContext;
use rhi_abi::{
    LogKind, Status,
    sdk::{Error, Result, Startup},
};
use std::{marker::PhantomData, num::NonZeroU32};
use workarounds::{Driver, Workarounds};

/// A context that is current on the thread that made it, which it cannot leave, for as long as it lives.
pub(crate) struct Context {
    pub gl: glow::Context,
    pub more: Functions,
    pub abilities: Abilities,
    pub workarounds: Workarounds,
    pub debug: DebugOutput,
    /// Dropped last, since `gl` calls OpenGL as it is dropped.
    pub native: platform::Context,
    thread: PhantomData<*const ()>,
}

impl Context {
    /// # Safety
    /// The thread makes no other context current, and `startup` stays valid, while the result lives.
    pub unsafe fn new(display: &Display, startup: &Startup, sibling: Option<Sibling>) -> Result<Self> {
        let alone = |robust| platform::Context::new(display, startup.debug, robust);
        let native = sibling.map_or_else(|| alone(true).or_else(|_| alone(false)), Sibling::enter)?;
        // SAFETY: the new context is current, and `function` finds its entry points.
        unsafe {
            let mut gl = glow::Context::from_loader_function(|name| native.function(name));
            let abilities = Abilities::probe(&gl, display.api())?;
            let find = |name: &str| match abilities.api {
                Api::Desktop => native.function(name),
                Api::Es => native.function(&api::es_name(&gl, name)),
            };
            let more = Functions::load(&gl, &abilities, find)?;
            if abilities.is_es() {
                gl = glow::Context::from_loader_function(find);
            } else {
                // OpenGL ES always does both.
                gl.enable(glow::FRAMEBUFFER_SRGB);
                gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            }
            let [renderer, version] = [glow::RENDERER, glow::VERSION].map(|name| gl.get_parameter_string(name));
            let workarounds = Workarounds::for_driver(&Driver::named(&renderer, &version));
            let abilities = Abilities { hides_readonly: workarounds.hide_readonly, ..abilities };
            let debug = DebugOutput::new(&mut gl, startup);

            gl.disable(glow::DITHER);
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            more.provoking_vertex.inspect(|choose| choose(glow::FIRST_VERTEX_CONVENTION));
            more.clip_control.inspect(|control| control(glow::LOWER_LEFT, glow::ZERO_TO_ONE));
            // A core context draws only with a vertex array. This one stays bound and goes with the context.
            gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(Error::failed)?));
            Ok(Self { gl, more, abilities, workarounds, debug, native, thread: PhantomData })
        }
    }

    /// Takes the error that OpenGL has recorded, if any.
    pub fn check(&self) -> Result<()> {
        // SAFETY: the context is current.
        let next = || Some(unsafe { self.gl.get_error() }).filter(|&code| code != glow::NO_ERROR);
        let Some(code) = next() else { return Ok(()) };
        // There is a flag for each kind of error, and a lost context may never clear its own.
        std::iter::from_fn(next).take(8).for_each(drop);
        Err(match code {
            glow::OUT_OF_MEMORY => Error::new(Status::OutOfMemory, "the OpenGL driver is out of memory"),
            glow::CONTEXT_LOST => Error::new(Status::DeviceLost, "the GPU was reset"),
            _ => Error::failed(format_args!("OpenGL reported the error {code:#06x}")),
        })
    }

    /// Fails if the GPU was reset or memory ran out since the last check. Any other error is only logged.
    pub fn check_alive(&self) -> Result<()> {
        // SAFETY: the context is current.
        if self.more.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR) {
            return Err(Error::new(Status::DeviceLost, "the GPU was reset"));
        }
        match self.check() {
            Err(error) if error.status == Status::Failed => self.debug.log.write(LogKind::Error, error),
            Err(error) => return Err(Error::new(Status::DeviceLost, error)),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Runs calls that may run out of memory, which is then their error rather than a report of misuse.
    pub fn allocating(&self, calls: impl FnOnce()) -> Result<()> {
        self.debug.quietly(calls);
        self.check()
    }

    /// Waits for the GPU, and reads a range of a buffer.
    pub fn read_buffer(&self, buffer: glow::Buffer, offset: u32, bytes: &mut [u8]) -> Result<()> {
        let (gl, source, copy, size) = (&self.gl, glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER, bytes.len() as i32);
        // SAFETY: the context is current, OpenGL refuses a range that is outside the buffer, and a mapping is as long as
        // it was asked to be.
        unsafe {
            gl.bind_buffer(source, Some(buffer));
            if !self.abilities.is_es() {
                return self.allocating(|| gl.get_buffer_sub_data(source, offset as i32, bytes));
            }
            // OpenGL ES reads only by mapping, which the buffer may not allow.
            let readable = gl.create_buffer().map_err(Error::failed)?;
            gl.bind_buffer(copy, Some(readable));
            let read = self.allocating(|| {
                gl.buffer_data_size(copy, size, glow::STREAM_READ);
                gl.copy_buffer_sub_data(source, copy, offset as i32, 0, size);
                let start = gl.map_buffer_range(copy, 0, size, glow::MAP_READ_BIT);
                if !start.is_null() {
                    start.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len());
                    gl.unmap_buffer(copy);
                }
            });
            gl.delete_buffer(readable);
            read
        }
    }

    /// Sets the viewport to the whole of a target, with every depth.
    pub fn cover(&self, [width, height]: [u32; 2]) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.viewport(0, 0, width as i32, height as i32);
            self.gl.depth_range_f32(0.0, 1.0);
        }
    }

    /// Turns the encoding of sRGB targets on or off. OpenGL ES always encodes.
    pub fn encode_srgb(&self, on: bool) {
        // SAFETY: the context is current.
        unsafe {
            match on {
                _ if self.abilities.is_es() => {}
                true => self.gl.enable(glow::FRAMEBUFFER_SRGB),
                false => self.gl.disable(glow::FRAMEBUFFER_SRGB),
            }
        }
    }

    /// Names an object for debuggers.
    pub fn label(&self, kind: u32, object: NonZeroU32, label: &str) {
        if !label.is_empty() {
            // SAFETY: the context is current, and the text goes with its length.
            unsafe { self.gl.object_label(kind, object.get(), Some(self.debug.shorten(label))) }
        }
    }
}
