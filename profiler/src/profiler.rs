//! Opening scopes, and collecting frames.

use crate::{
    Frame, Pass, Recorder, Scope, Statistics,
    queries::{Queries, Query, Results},
};
use parking_lot::Mutex;
use rhi::{Clocks, Device, Error, Features, QueryKind, Result};
use std::{
    collections::VecDeque,
    mem,
    thread::{self, ThreadId},
    time::Duration,
};
use web_time::Instant;

/// Older frames that nobody has polled are dropped.
const MOST_WAITING: usize = 64;
/// The clocks drift apart by some microseconds in this time.
const CALIBRATION_LIFE: Duration = Duration::from_secs(1);

/// Times the scopes of one device, from any number of threads.
///
/// It uses those of [`Features::TIMESTAMPS`], [`Features::PASS_TIMESTAMPS`] and [`Features::PIPELINE_STATISTICS`] that the
/// device has at the time, and goes without the others.
pub struct Profiler {
    device: Device,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_paused: bool,
    frames: u64,
    open: Open,
    waiting: VecDeque<Waiting>,
    clocks: Option<Clocks>,
    /// Each with the number of its open scopes.
    threads: Vec<(ThreadId, usize)>,
}

/// The frame that is being recorded.
struct Open {
    scopes: Vec<(Scope, Places)>,
    timestamps: Queries,
    statistics: Queries,
    /// As of its first timestamp.
    clocks: Option<Clocks>,
    failure: Option<Error>,
}

/// Where a scope's results are among its frame's.
struct Places {
    timestamps: Option<[usize; 2]>,
    statistics: Option<usize>,
}

struct Waiting {
    number: u64,
    scopes: Vec<(Scope, Places)>,
    results: [Results; 2],
    clocks: Option<Clocks>,
}

/// Ends a scope, even if what it holds panics.
struct Begun<'a> {
    profiler: &'a Profiler,
    frame: u64,
    scope: usize,
    thread: usize,
    timestamps: Option<[Query; 2]>,
    statistics: Option<Query>,
}

impl Default for Open {
    fn default() -> Self {
        let [timestamps, statistics] = [QueryKind::Timestamp, QueryKind::Statistics].map(Queries::new);
        Self { scopes: Vec::new(), timestamps, statistics, clocks: None, failure: None }
    }
}

impl Profiler {
    /// One that measures from its first scope on.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), state: Mutex::default() }
    }

    /// While it is paused, a scope is only a debug group.
    pub fn set_paused(&self, is_paused: bool) {
        self.state.lock().is_paused = is_paused;
    }

    /// Times what `record` records, and puts it in a debug group. Submit the list before the frame ends.
    pub fn scope<T: Recorder, R>(&self, recorder: &mut T, name: &str, record: impl FnOnce(&mut T) -> R) -> R {
        let begun = self.begin(name, recorder.takes_timestamps(self.device.features()), false);
        timed(recorder, name, begun.as_ref(), record)
    }

    /// As [`Self::scope`], with [`Statistics`], unless it is inside another such scope. In a compute pass, an indirect
    /// dispatch must be the first thing in it.
    pub fn counted_scope<T: Pass, R>(&self, pass: &mut T, name: &str, record: impl FnOnce(&mut T) -> R) -> R {
        let begun = self.begin(name, pass.takes_timestamps(self.device.features()), pass.takes_statistics());
        timed(pass, name, begun.as_ref(), |pass| match begun.as_ref().and_then(|begun| begun.statistics.as_ref()) {
            Some(query) => pass.count(&query.set, query.index, record),
            None => record(pass),
        })
    }

    /// Times work of the CPU alone.
    pub fn cpu_scope<R>(&self, name: &str, work: impl FnOnce() -> R) -> R {
        let _begun = self.begin(name, false, false);
        work()
    }

    fn begin(&self, name: &str, is_timed: bool, is_counted: bool) -> Option<Begun<'_>> {
        let state = &mut *Some(self.state.lock()).filter(|state| !state.is_paused)?;
        let has = |feature| self.device.features().contains(feature);
        let timestamps = (is_timed && has(Features::TIMESTAMPS)).then(|| state.take_timestamps(&self.device));
        let timestamps = state.open.unless_failed(timestamps);
        let statistics = is_counted && has(Features::PIPELINE_STATISTICS);
        let statistics = statistics.then(|| state.open.statistics.take(&self.device));
        let statistics = state.open.unless_failed(statistics);

        let id = thread::current().id();
        let thread = state.threads.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            state.threads.push((id, 0));
            state.threads.len() - 1
        });
        let (depth, now) = (state.threads[thread].1, Instant::now());
        state.threads[thread].1 += 1;
        let places = Places {
            timestamps: timestamps.as_ref().map(|both| both.each_ref().map(|query| query.place)),
            statistics: statistics.as_ref().map(|query| query.place),
        };
        let scope = Scope { name: name.into(), depth, thread, cpu: now..now, gpu: None, statistics: None };
        state.open.scopes.push((scope, places));
        let (frame, scope) = (state.frames, state.open.scopes.len() - 1);
        Some(Begun { profiler: self, frame, scope, thread, timestamps, statistics })
    }

    /// Starts to read the frame's results. Call it after the frame's last submission.
    ///
    /// # Errors
    /// If the device failed to make or read a query.
    pub fn end_frame(&self) -> Result<()> {
        let state = &mut *self.state.lock();
        let (Open { scopes, timestamps, statistics, clocks, failure }, number) =
            (mem::take(&mut state.open), state.frames);
        state.frames += 1;
        failure.map_or(Ok(()), Err)?;
        if !scopes.is_empty() {
            let results = [timestamps.read(&self.device)?, statistics.read(&self.device)?];
            // After a switch in mid-frame, nothing tells whose clock a timestamp is of.
            let clocks = clocks.filter(|clocks| clocks.is_current(&self.device));
            state.waiting.drain(..state.waiting.len().saturating_sub(MOST_WAITING - 1));
            state.waiting.push_back(Waiting { number, scopes, results, clocks });
        }
        Ok(())
    }

    /// The oldest frame that has ended and not been given yet, if the GPU is done with it. The last 64 are kept.
    ///
    /// # Errors
    /// If the device was lost before the results arrived. That frame is dropped.
    pub fn poll(&self) -> Result<Option<Frame>> {
        let is_under_way = |results: &Results| matches!(results.have_arrived(), Ok(false));
        let oldest = self.state.lock().waiting.pop_front_if(|frame| !frame.results.iter().any(is_under_way));
        oldest.map(Waiting::finish).transpose()
    }
}

fn timed<T: Recorder, R>(recorder: &mut T, name: &str, begun: Option<&Begun>, record: impl FnOnce(&mut T) -> R) -> R {
    let timestamps = begun.and_then(|begun| begun.timestamps.as_ref());
    timestamps.inspect(|[start, _]| recorder.stamp(&start.set, start.index));
    let outcome = recorder.group(name, record);
    timestamps.inspect(|[_, end]| recorder.stamp(&end.set, end.index));
    outcome
}

impl Drop for Begun<'_> {
    fn drop(&mut self) {
        let state = &mut *self.profiler.state.lock();
        state.threads[self.thread].1 -= 1;
        if state.frames == self.frame {
            state.open.scopes[self.scope].0.cpu.end = Instant::now();
        }
    }
}

impl State {
    fn take_timestamps(&mut self, device: &Device) -> Result<[Query; 2]> {
        if self.open.clocks.is_none() {
            // Where a reading stalls, one has to do for as long as the backend does.
            let is_good =
                |it: &Clocks| it.is_current(device) && (it.has_waited || it.instant.elapsed() < CALIBRATION_LIFE);
            self.clocks = Some(self.clocks.take().filter(is_good).map_or_else(|| device.calibrate_clocks(), Ok)?);
            self.open.clocks.clone_from(&self.clocks);
        }
        Ok([self.open.timestamps.take(device)?, self.open.timestamps.take(device)?])
    }
}

impl Open {
    fn unless_failed<T>(&mut self, outcome: Option<Result<T>>) -> Option<T> {
        outcome?.map_err(|error| _ = self.failure.get_or_insert(error)).ok()
    }
}

impl Waiting {
    fn finish(self) -> Result<Frame> {
        let [ticks, counts] = self.results.map(Results::numbers);
        let (ticks, counts) = (ticks?, counts?);
        // A query of a list that was not submitted reads as zero.
        let instant = |place: usize| self.clocks.as_ref()?.instant_of(Some(ticks[place]).filter(|&ticks| ticks > 0)?);
        let statistics = |place: usize| {
            let [vertices, primitives, clipped_primitives, fragments, computed] = counts.as_chunks().0[place];
            Statistics { vertices, primitives, clipped_primitives, fragments, computed }
        };
        let scopes = self.scopes.into_iter().map(|(scope, places)| Scope {
            gpu: places.timestamps.and_then(|[start, end]| Some(instant(start)?..instant(end)?.max(instant(start)?))),
            statistics: places.statistics.map(statistics),
            ..scope
        });
        Ok(Frame { number: self.number, scopes: scopes.collect() })
    }
}
