//! A second context, on which a game's other threads compile while its frames go on.

use crate::{context::Display, gpu::Gpu, worker::Worker};
use rhi_abi::{
    LogKind,
    sdk::{Result, Startup},
};
use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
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

    /// Runs work that makes a program: aside if another thread may be drawing, and otherwise on `main`.
    pub fn call<T: Send>(&self, main: &Worker, work: impl FnOnce(&mut Gpu) -> Result<T> + Send) -> Result<T> {
        let is_alone = [NO_THREAD, this_thread()].contains(&self.submitter.load(Relaxed));
        let Some(aside) = (!is_alone).then(|| self.worker.get_or_init(|| self.start(main)).as_ref()).flatten() else {
            return main.call(work);
        };
        aside.call(|gpu| {
            let made = work(gpu)?;
            // Another context is sure to see only what has finished.
            // SAFETY: the context is current.
            unsafe { glow::HasContext::finish(&gpu.context.gl) };
            Ok(made)
        })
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
