//! Work on other threads.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
};

/// Runs `work` for each number below `count`, all at once. A game would keep its threads, in a pool.
pub fn on_threads<T: Send>(count: u32, work: impl Fn(u32) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("the work does not panic")).collect()
    })
}

/// Does jobs in order, while frames go on.
pub struct Worker<Job, Done> {
    jobs: Sender<Job>,
    results: Receiver<Done>,
    /// After the channels, whose end is what stops it.
    _thread: Joined,
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl<Job: Send + 'static, Done: Send + 'static> Worker<Job, Done> {
    pub fn start(work: impl Fn(Job) -> Done + Send + 'static) -> Self {
        let ((jobs, wanted), (done, results)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::spawn(move || _ = wanted.iter().try_for_each(|job| done.send(work(job)).ok()));
        Self { jobs, results, _thread: Joined(Some(thread)) }
    }

    pub fn ask(&mut self, job: Job) {
        self.jobs.send(job).expect("the work does not panic");
    }

    /// What has been done so far or, if it `waits`, all that was asked for. `count` jobs are open.
    pub fn take(&mut self, count: usize, waits: bool) -> Vec<Done> {
        if waits { self.results.iter().take(count).collect() } else { self.results.try_iter().collect() }
    }
}
