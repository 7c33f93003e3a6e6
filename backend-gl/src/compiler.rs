//! Where shaders are compiled. A game's other threads have a second context, so that its frames go on.

use crate::{
    context::{Context, Display},
    gpu::Gpu,
    worker::Worker,
};
use glow::HasContext;
use rhi_abi::{
    LogKind,
    sdk::{Result, Startup},
};
use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
    mpsc::{self, Receiver},
};

const NO_THREAD: usize = 0;
const SEVERAL_THREADS: usize = 1;

pub(crate) struct Compiler {
    /// It starts when it is first needed, and is none if the driver shares no context.
    worker: OnceLock<Option<Worker>>,
    /// Who has submitted so far.
    submitter: AtomicUsize,
    display: Display,
    startup: Startup,
}

/// Unlike a `ThreadId`, it leaves no destructor in a thread that outlives the plugin.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Compiler {
    /// # Safety
    /// `startup` stays valid while the result lives.
    pub unsafe fn new(display: &Display, startup: &Startup) -> Self {
        Self { worker: OnceLock::new(), submitter: NO_THREAD.into(), display: display.clone(), startup: *startup }
    }

    pub fn note_submission(&self) {
        if self
            .submitter
            .compare_exchange(NO_THREAD, this_thread(), Relaxed, Relaxed)
            .is_err_and(|it| it != this_thread())
        {
            self.submitter.store(SEVERAL_THREADS, Relaxed);
        }
    }

    /// Where to make a program: aside if another thread may be drawing, and otherwise on `main`.
    pub fn job<'a>(&'a self, main: &'a Worker) -> Job<'a> {
        let is_alone = [NO_THREAD, this_thread()].contains(&self.submitter.load(Relaxed));
        let aside = (!is_alone).then(|| self.worker.get_or_init(|| self.start(main)).as_ref()).flatten();
        let worker = aside.unwrap_or(main);
        // Its thread takes as long to wake as a small shader to translate.
        worker.post(|_| {});
        Job { worker, is_aside: aside.is_some(), first: None }
    }

    fn start(&self, main: &Worker) -> Option<Worker> {
        let sibling = main.call(|gpu| gpu.context.native.sibling());
        // SAFETY: promised to `new`.
        let started = sibling.and_then(|sibling| unsafe { Worker::start(&self.display, &self.startup, Some(sibling)) });
        let tell =
            |error: &_| self.startup.log.write(LogKind::Info, format_args!("frames will wait for shaders: {error}"));
        started.inspect_err(tell).ok()
    }
}

/// The making of one program.
pub(crate) struct Job<'a> {
    worker: &'a Worker,
    is_aside: bool,
    first: Option<Receiver<glow::Shader>>,
}

impl Job<'_> {
    /// Lets the driver compile the first stage while the next is translated.
    pub fn begin(&mut self, stage: u32, glsl: String) {
        let (send, first) = mpsc::sync_channel(1);
        self.first = Some(first);
        self.worker.post(move |gpu| _ = compile(&gpu.context, stage, &glsl).map(|shader| send.send(shader)));
    }

    /// `work` is given the shader from [`Self::begin`], and deletes it.
    pub fn finish<T: Send>(
        mut self,
        work: impl FnOnce(&mut Gpu, Option<glow::Shader>) -> Result<T> + Send,
    ) -> Result<T> {
        let (first, is_aside) = (self.first.take(), self.is_aside);
        self.worker.call(move |gpu| {
            let made = work(gpu, first.and_then(|first| first.try_recv().ok()))?;
            if is_aside {
                // Another context is sure to see only what has finished.
                // SAFETY: the context is current.
                unsafe { gpu.context.gl.finish() };
            }
            Ok(made)
        })
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        if let Some(first) = self.first.take() {
            // SAFETY: the context is current.
            self.worker.post(move |gpu| _ = first.try_recv().map(|it| unsafe { gpu.context.gl.delete_shader(it) }));
        }
    }
}

/// It does not wait to learn whether the driver takes the GLSL.
pub(crate) fn compile(context: &Context, stage: u32, glsl: &str) -> std::result::Result<glow::Shader, String> {
    let gl = &context.gl;
    // SAFETY: the context is current.
    unsafe {
        let shader = gl.create_shader(stage)?;
        gl.shader_source(shader, glsl);
        gl.compile_shader(shader);
        Ok(shader)
    }
}
