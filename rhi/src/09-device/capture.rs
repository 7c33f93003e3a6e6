//! Starting and ending captures.

use super::{Device, DeviceCall};
use crate::{
    Error, ErrorKind, Result,
    backend::Object,
    object::{Contents, Texture},
    record::Journal,
};
use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// What [`Device::capture`] writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaptureDesc {
    /// The file, whose name by custom ends in `.rhicap`.
    pub path: PathBuf,
    /// The frames, of which the one under way is 0.
    pub frames: Range<u64>,
}

impl CaptureDesc {
    /// Everything from now until [`Device::finish_capture`], or until the device is dropped.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), frames: 0..u64::MAX }
    }

    setters! {
        /// Chooses the frames, of which the one under way is 0.
        frames: Range<u64>,
    }

    /// Chooses the frames as a user types them: `100` for that one, `100..110` for ten, or `100..` for all from there.
    pub fn parse_frames(self, text: &str) -> Result<Self> {
        let number = |text: &str, absent| if text.trim().is_empty() { Some(absent) } else { text.trim().parse().ok() };
        let frames = match text.split_once("..") {
            Some((start, end)) => number(start, 0).zip(number(end, u64::MAX)),
            None => text.trim().parse().ok().map(|frame: u64| (frame, frame.saturating_add(1))),
        };
        let mistake = || Error::new(ErrorKind::Config, format_args!("{text:?} are no frames; write 5, 5..8 or 5.."));
        frames.filter(|(start, end)| start < end).map(|(start, end)| self.frames(start..end)).ok_or_else(mistake)
    }
}

/// A capture that has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Captured {
    /// The file.
    pub path: PathBuf,
    /// The frames that ended in it.
    pub frames: u64,
}

/// What a capture is told. `trace` implements it, and reads contents through the pinned device that it is given.
pub(crate) trait Recorder: Send {
    /// Writes the header, and every buffer and texture with its contents. Nothing else is using the device.
    fn start(&mut self, device: &Device, first_frame: u64) -> Result<()>;

    fn write(&mut self, call: &DeviceCall) -> Result<()>;

    fn write_list(&mut self, label: &str, journal: &Journal) -> Result<()>;

    /// Writes what resources hold now, for changes that no captured call explains.
    fn restate(&mut self, device: &Device, wanted: &dyn Fn(Contents) -> bool) -> Result<()>;

    /// As [`Self::restate`], for one buffer or texture.
    fn restate_one(&mut self, device: &Device, object: Arc<dyn Object>) -> Result<()>;

    fn end_frame(&mut self) -> Result<()>;

    fn finish(&mut self) -> Result<()>;
}

#[derive(Default)]
pub(super) struct Capturing {
    session: Option<Session>,
    ended: Option<Result<Captured>>,
}

struct Session {
    recorder: Box<dyn Recorder>,
    desc: CaptureDesc,
    frames_ended: u64,
    has_started: bool,
}

impl Capturing {
    /// Runs `write` if a capture has started. A failure ends the capture, not the program's call.
    pub fn record(&mut self, write: impl FnOnce(&mut dyn Recorder) -> Result<()>) {
        let session = self.session.as_mut().filter(|session| session.has_started);
        if let Some(Err(error)) = session.map(|session| write(&mut *session.recorder)) {
            self.end(Err(error));
        }
    }

    fn end(&mut self, so_far: Result<()>) {
        let Some(Session { mut recorder, desc, frames_ended, has_started }) = self.session.take() else { return };
        let CaptureDesc { path, frames: Range { start, .. } } = desc;
        let outcome = so_far.and_then(|()| {
            if has_started {
                return recorder.finish();
            }
            drop(recorder);
            // It holds nothing, and the error says why.
            let _ = std::fs::remove_file(&path);
            Err(Error::new(ErrorKind::Capture, format_args!("it was to start at frame {start} of {frames_ended}")))
        });
        let outcome = outcome.map_err(|error| error.during(format_args!("cannot capture to {path:?}")));
        let frames = frames_ended.saturating_sub(start);
        match &outcome {
            Ok(()) => log::info!("captured {frames} frames to {path:?}"),
            Err(error) => log::error!("{error}"),
        }
        self.ended = Some(outcome.map(|()| Captured { path, frames }));
    }
}

impl Drop for Capturing {
    fn drop(&mut self) {
        self.end(Ok(()));
    }
}

impl Device {
    /// As [`Self::capture`], to the recorder that `open` makes.
    pub(crate) fn capture_with(&self, desc: &CaptureDesc, open: fn(&Path) -> Result<Box<dyn Recorder>>) -> Result<()> {
        ensure!(!desc.frames.is_empty(), Range, "the frames {:?} are none", desc.frames);
        let mut capturing = self.0.tracer.capturing.lock();
        ensure!(capturing.session.is_none(), Usage, "a capture is under way; finish that first");
        let recorder = open(&desc.path).map_err(|error| error.during(format_args!("cannot write {:?}", desc.path)))?;
        let session = Session { recorder, desc: desc.clone(), frames_ended: 0, has_started: false };
        (capturing.session, capturing.ended) = (Some(session), None);
        self.0.tracer.may_capture.store(true, Relaxed);
        drop(capturing);
        self.start_capture_if_due();
        self.0.tracer.capturing.lock().ended.take_if(|outcome| outcome.is_err()).transpose().map(drop)
    }

    /// Keeps the error for [`Device::finish_capture`].
    pub(crate) fn fail_to_capture(&self, error: Error) {
        self.0.tracer.capturing.lock().ended = Some(Err(error));
    }

    /// Whether a capture is being written, or waits for its first frame.
    pub fn is_capturing(&self) -> bool {
        self.0.tracer.capturing.lock().session.is_some()
    }

    /// Ends the capture if it has not ended by itself, and tells, once, how it went. `None` if there was none.
    pub fn finish_capture(&self) -> Result<Option<Captured>> {
        let mut capturing = self.0.tracer.capturing.lock();
        capturing.end(Ok(()));
        self.0.tracer.may_capture.store(false, Relaxed);
        capturing.ended.take().transpose()
    }

    /// Says that `picture` is a finished frame, in a program that has no window. Only logs and captures take notice.
    pub fn end_frame(&self, picture: &Texture) -> Result<()> {
        self.traced(|| DeviceCall::end_frame { picture }, |_| picture.object().slot.check_owner(self.registry()))?;
        let tracer = &self.0.tracer;
        tracer.frames.fetch_add(1, Relaxed);
        if tracer.may_capture.load(Relaxed) {
            let mut capturing = tracer.capturing.lock();
            capturing.record(|recorder| recorder.end_frame());
            if let Some(session) = &mut capturing.session {
                session.frames_ended += 1;
                if session.frames_ended >= session.desc.frames.end {
                    capturing.end(Ok(()));
                }
            }
            tracer.may_capture.store(capturing.session.is_some(), Relaxed);
            drop(capturing);
            self.start_capture_if_due();
        }
        Ok(())
    }

    fn start_capture_if_due(&self) {
        let tracer = &self.0.tracer;
        let is_due = |session: &Session| !session.has_started && session.frames_ended >= session.desc.frames.start;
        if !tracer.capturing.lock().session.as_ref().is_some_and(is_due) {
            return;
        }
        // Calls that began unseen must end before the contents are read.
        let gpu = self.0.active.write();
        let mut capturing = tracer.capturing.lock();
        if let Some(session) = capturing.session.as_mut().filter(|session| is_due(session)) {
            session.has_started = true;
            capturing.record(|recorder| recorder.start(&self.pinned(&gpu), tracer.frames.load(Relaxed)));
        }
    }
}
