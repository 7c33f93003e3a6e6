//! The thread that owns a device's context, and the way to reach it.

use crate::{
    context::{Display, Sibling},
    device::Device,
    gpu::{Garbage, Gpu},
    surface::Frame,
};
use rhi_abi::{
    Status,
    sdk::{Error, List, Result, Startup},
};
use std::{
    collections::VecDeque,
    iter,
    num::NonZeroU32,
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// OpenGL cannot wait for a fence and for a new job at once, so the thread looks at one this often while it waits for
/// the other.
const GLANCE: Duration = Duration::from_millis(1);

/// Resources are made in bursts, and waking a thread takes ten times as long as making one. So each side looks for the
/// other's answer for this long before it sleeps.
const EAGERNESS: Duration = Duration::from_micros(100);

type Call<'a> = Box<dyn FnOnce(&mut Gpu) + Send + 'a>;

/// A kind of object, its name, and what debuggers shall call it.
type Label = (u32, NonZeroU32, String);

/// What depends on no queued work, and so need not wait behind it.
enum Errand {
    Call(Call<'static>),
    Delete(Garbage),
    Label(Vec<Label>),
}

pub(crate) enum Work {
    Run(List<'static, Device>),
    Present(Frame),
    Call(Call<'static>),
    /// Completes a serial once the GPU has done all earlier work.
    Signal(u64),
}

#[derive(Default)]
struct Mailbox {
    labels: Vec<Label>,
    errands: VecDeque<Errand>,
    work: VecDeque<Work>,
    completed: u64,
    /// The number of threads in `wait`.
    waiters: usize,
    /// Once this is set, no list is being read and none will be.
    loss: Option<Error>,
    closing: bool,
    /// The thread waits for mail, and nobody has woken it yet.
    is_asleep: bool,
}

#[derive(Default)]
struct Shared {
    /// Not a fair lock, which would be handed to the thread while that has no core, and hold up a submission.
    mailbox: Mutex<Mailbox>,
    posted: Condvar,
    /// Something has been posted since the thread last looked in the mailbox.
    has_mail: AtomicBool,
    progressed: Condvar,
}

pub(crate) struct Worker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// # Safety
    /// `startup` stays valid while the result lives.
    pub unsafe fn start(display: &Display, startup: &Startup, sibling: Option<Sibling>) -> Result<Self> {
        let shared = Arc::new(Shared::default());
        let (theirs, display, startup) = (shared.clone(), display.clone(), *startup);
        let (report, started) = mpsc::sync_channel(1);
        // Drivers compile shaders on this thread, and expect the stack of a main thread.
        let thread = thread::Builder::new().name("rhi-gl".into()).stack_size(8 << 20).spawn(move || {
            // SAFETY: the thread is new and makes one context, and dropping the worker joins it.
            match Error::catch(|| unsafe { Gpu::new(&display, &startup, sibling) }) {
                Ok(mut gpu) => {
                    let _ = report.send(Ok(()));
                    stop_preempting();
                    theirs.serve(&mut gpu);
                }
                Err(error) => _ = report.send(Err(error)),
            }
        });
        let worker = Self { shared, thread: Some(thread.map_err(Error::failed)?) };
        started.recv().map_err(Error::failed)??;
        Ok(worker)
    }

    /// Runs `work` on the thread, and waits for it.
    pub fn call<T: Send>(&self, work: impl FnOnce(&mut Gpu) -> Result<T> + Send) -> Result<T> {
        self.call_by(|mailbox, call| mailbox.errands.push_back(Errand::Call(call)), work)
    }

    /// As [`Self::call`], without waiting.
    pub fn post(&self, work: impl FnOnce(&mut Gpu) + Send + 'static) {
        let errand = Errand::Call(Box::new(work));
        self.shared.post(|mailbox| mailbox.errands.push_back(errand));
    }

    /// As [`Self::call`], behind all that has been submitted.
    pub fn call_after_work<T: Send>(&self, work: impl FnOnce(&mut Gpu) -> Result<T> + Send) -> Result<T> {
        self.call_by(|mailbox, call| mailbox.work.extend(mailbox.loss.is_none().then_some(Work::Call(call))), work)
    }

    fn call_by<T: Send>(
        &self,
        post: fn(&mut Mailbox, Call<'static>),
        work: impl FnOnce(&mut Gpu) -> Result<T> + Send,
    ) -> Result<T> {
        let (answer, answered) = mpsc::sync_channel(1);
        // A call that is dropped unrun lets go of `work` before `answer`, as a tuple's fields go in order.
        let both = (work, answer);
        let call: Call = Box::new(move |gpu| {
            let (work, answer) = { both };
            _ = answer.send(Error::catch(|| work(gpu)));
        });
        // SAFETY: only a lifetime changes. This function does not return before `work` has been run or dropped.
        let call = unsafe { std::mem::transmute::<Call<'_>, Call<'static>>(call) };
        self.shared.post(|mailbox| post(mailbox, call));
        let unanswered = |error| self.shared.mailbox().loss.clone().unwrap_or(Error::new(Status::Panicked, error));
        spin(|| answered.try_recv().ok()).map_or_else(|| answered.recv().map_err(unanswered), Ok)?
    }

    /// Names an object before anything that is posted later, and does not wake the thread for that.
    pub fn label(&self, kind: u32, object: NonZeroU32, label: &str) {
        if !label.is_empty() {
            self.shared.mailbox().labels.push((kind, object, label.into()));
        }
    }

    pub fn delete(&self, garbage: Garbage) {
        self.shared.post(|mailbox| mailbox.errands.push_back(Errand::Delete(garbage)));
    }

    pub fn submit(&self, work: impl IntoIterator<Item = Work>, serial: u64) -> Result<()> {
        self.shared.post(|mailbox| {
            mailbox.loss.clone().map_or(Ok(()), Err)?;
            mailbox.work.extend(work.into_iter().chain([Work::Signal(serial)]));
            Ok(())
        })
    }

    pub fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        let mut mailbox = self.shared.mailbox();
        let pending = |mailbox: &mut Mailbox| mailbox.completed < serial && mailbox.loss.is_none();
        if pending(&mut mailbox) && timeout != Some(Duration::ZERO) {
            drop(mailbox);
            self.shared.post(|mailbox| mailbox.waiters += 1);
            let timeout = timeout.unwrap_or(Duration::MAX);
            let waited = self.shared.progressed.wait_timeout_while(self.shared.mailbox(), timeout, pending);
            (mailbox, _) = waited.unwrap_or_else(PoisonError::into_inner);
            mailbox.waiters -= 1;
        }
        mailbox.loss.clone().map_or(Ok(mailbox.completed), Err)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.post(|mailbox| mailbox.closing = true);
        self.thread.take().map(JoinHandle::join);
    }
}

/// With every core busy, Linux would run this thread in place of the one that wakes it, in the middle of that one's call.
/// As a batch thread it waits its turn, and has the same share of time.
fn stop_preempting() {
    // SAFETY: both calls concern only this thread, and the parameter is plain numbers.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    unsafe {
        // A program that has chosen another policy keeps it.
        if libc::sched_getscheduler(0) == 0 {
            libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        }
    }
}

/// Asks again and again, for [`EAGERNESS`]. It yields, since the other side may be waiting for this very core.
fn spin<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    iter::repeat_with(thread::yield_now).take_while(|()| start.elapsed() < EAGERNESS).find_map(|()| ask())
}

impl Shared {
    fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the mailbox, and has the thread look.
    fn post<T>(&self, change: impl FnOnce(&mut Mailbox) -> T) -> T {
        let mut mailbox = self.mailbox();
        let (outcome, is_asleep) = (change(&mut mailbox), std::mem::take(&mut mailbox.is_asleep));
        drop(mailbox);
        self.has_mail.store(true, Relaxed);
        if is_asleep {
            self.posted.notify_one();
        }
        outcome
    }

    fn serve(&self, gpu: &mut Gpu) {
        let mut has_answered = false;
        loop {
            let mut mailbox = self.mailbox();
            if has_answered && mailbox.errands.is_empty() && mailbox.work.is_empty() {
                self.has_mail.store(false, Relaxed);
                drop(mailbox);
                spin(|| self.has_mail.load(Relaxed).then_some(()));
                mailbox = self.mailbox();
            }
            let (errand, work) = match mailbox.labels.is_empty() {
                true => (mailbox.errands.pop_front(), mailbox.work.pop_front()),
                false => (Some(Errand::Label(std::mem::take(&mut mailbox.labels))), None),
            };
            has_answered = matches!(errand, Some(Errand::Call(_)));
            let mut patience = Duration::ZERO;
            if errand.is_none() && work.is_none() {
                if mailbox.closing {
                    return;
                }
                let in_flight = gpu.is_busy() && mailbox.loss.is_none();
                if in_flight && mailbox.waiters > 0 {
                    patience = GLANCE;
                } else {
                    let pause = in_flight.then_some(GLANCE).or(gpu.context.native.attend_every());
                    mailbox.is_asleep = true;
                    let waited = self.posted.wait_timeout(mailbox, pause.unwrap_or(Duration::MAX));
                    (mailbox, _) = waited.unwrap_or_else(PoisonError::into_inner);
                    mailbox.is_asleep = false;
                }
            }
            drop(mailbox);
            let Some(outcome) = Error::catch(|| step(gpu, errand, work, patience)).transpose() else { continue };
            let mut mailbox = self.mailbox();
            match outcome {
                Ok(serial) => mailbox.completed = serial,
                Err(error) => {
                    let status = if error.status == Status::Panicked { error.status } else { Status::DeviceLost };
                    mailbox.loss.get_or_insert(Error { status, ..error });
                    mailbox.work.clear();
                }
            }
            let has_waiters = mailbox.waiters > 0;
            drop(mailbox);
            if has_waiters {
                self.progressed.notify_all();
            }
        }
    }
}

/// Returns the highest serial that has just become complete.
fn step(gpu: &mut Gpu, errand: Option<Errand>, work: Option<Work>, patience: Duration) -> Result<Option<u64>> {
    match errand {
        Some(Errand::Call(call)) => call(gpu),
        Some(Errand::Delete(garbage)) => gpu.delete(garbage),
        Some(Errand::Label(all)) => all.iter().for_each(|(kind, name, label)| gpu.context.label(*kind, *name, label)),
        None => {}
    }
    match work {
        Some(Work::Run(list)) => gpu.run(&list)?,
        Some(Work::Present(frame)) => gpu.present(frame)?,
        Some(Work::Call(call)) => call(gpu),
        Some(Work::Signal(serial)) => gpu.signal(serial)?,
        None => {}
    }
    gpu.context.native.attend();
    gpu.retire(patience)
}
