//! Making a context and finding out what it can do. No other module knows the window system or the version of OpenGL.

mod abilities;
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

/// The oldest OpenGL that will do.
const OLDEST: [i32; 2] = [4, 3];
/// What to ask for, in turn. NVIDIA's and AMD's drivers give no more than that.
const VERSIONS: [[i32; 2]; 3] = [[4, 6], [4, 5], OLDEST];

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
            let abilities = Abilities::probe(&gl)?;
            let [renderer, version] = [glow::RENDERER, glow::VERSION].map(|name| gl.get_parameter_string(name));
            let workarounds = Workarounds::for_driver(&Driver::named(&renderer, &version));
            let more = Functions::load(&gl, |name| native.function(name))?;
            let debug = DebugOutput::new(&mut gl, startup);

            gl.enable(glow::FRAMEBUFFER_SRGB);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            gl.disable(glow::DITHER);
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            (more.provoking_vertex)(glow::FIRST_VERTEX_CONVENTION);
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

    /// Names an object for debuggers.
    pub fn label(&self, kind: u32, object: NonZeroU32, label: &str) {
        if !label.is_empty() {
            // SAFETY: the context is current, and the text goes with its length.
            unsafe { self.gl.object_label(kind, object.get(), Some(self.debug.shorten(label))) }
        }
    }
}
