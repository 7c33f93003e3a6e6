//! Starting a capture, as the program or the environment asks.

use super::recorder::FileRecorder;
use crate::{
    Error, ErrorKind, Result,
    device::{CaptureDesc, Device},
};
use std::{
    env,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

impl Device {
    /// Writes frames to a file that `rhi replay` runs on any backend. A frame ends at each [present](crate::Frame::present)
    /// and each [`Device::end_frame`].
    ///
    /// `RHI_CAPTURE` names a file for the first device of a process, and `RHI_CAPTURE_FRAMES` its
    /// [frames](CaptureDesc::parse_frames).
    pub fn capture(&self, desc: &CaptureDesc) -> Result<()> {
        self.capture_with(desc, |path| Ok(Box::new(FileRecorder::create(path)?)))
    }

    /// A failure ends the log or the capture, not the program.
    pub(crate) fn trace_as_environment_asks(&self) {
        static CAPTURE_IS_TAKEN: AtomicBool = AtomicBool::new(false);
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        if let Some(Err(error)) = variable("RHI_LOG_CALLS").map(|target| self.log_as_asked(&target)) {
            tell_user(&error);
        }
        let Some(path) = variable("RHI_CAPTURE").filter(|_| !CAPTURE_IS_TAKEN.swap(true, Relaxed)) else { return };
        let frames = variable("RHI_CAPTURE_FRAMES").unwrap_or_else(|| "..".into());
        let desc = CaptureDesc::new(path).parse_frames(&frames.to_string_lossy());
        let started = desc
            .map_err(|error| error.during("RHI_CAPTURE_FRAMES"))
            .and_then(|desc| self.capture(&desc).map_err(|error| error.during("RHI_CAPTURE")));
        if let Err(error) = started {
            tell_user(&error);
            self.fail_to_capture(error);
        }
    }

    fn log_as_asked(&self, target: &std::ffi::OsStr) -> Result<()> {
        match target.to_str().map(|word| word.trim().to_lowercase()).as_deref() {
            Some("0" | "false" | "off" | "no") => {}
            Some("1" | "true" | "on" | "yes") => self.log_calls(io::stderr()),
            _ => self.log_calls(std::fs::File::create(target).map_err(|error| {
                Error::new(ErrorKind::Config, format_args!("RHI_LOG_CALLS: cannot write {target:?}: {error}"))
            })?),
        }
        Ok(())
    }
}

/// Whoever sets a variable may be running somebody else's program, which need not have a logger.
fn tell_user(error: &Error) {
    if log::log_enabled!(log::Level::Error) {
        log::error!("{error}");
    } else {
        let _ = writeln!(io::stderr(), "rhi: {error}");
    }
}
