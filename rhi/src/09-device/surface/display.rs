//! What is known of the display that a window is on.

use super::Surface;
use crate::Result;
use rhi_abi::ColorMode;
use std::time::Duration;
use web_time::Instant;

/// The display that a window is on, as the backend in use sees it. `None` is what the system does not tell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DisplayInfo {
    /// The modes that are shown as they are. Frames in any other are converted.
    pub color_modes: Vec<ColorMode>,
    /// The luminance of black.
    pub min_nits: Option<f32>,
    /// The highest luminance of a small area.
    pub max_nits: Option<f32>,
    /// The highest luminance of the whole screen.
    pub max_full_frame_nits: Option<f32>,
    /// The luminance that the system gives to white in sRGB windows.
    pub sdr_white_nits: Option<f32>,
    /// The time from one refresh to the next.
    pub refresh_interval: Option<Duration>,
}

/// When a frame reached the display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shown {
    /// Its [`Frame::number`](crate::Frame::number).
    pub frame: u64,
    /// When that was.
    pub time: Instant,
}

impl Surface {
    /// Asks the system, which may take a millisecond. The answer changes when the window moves to another display, when
    /// the player changes a setting, and with a switch.
    pub fn display(&self) -> Result<DisplayInfo> {
        // SAFETY: presenting needs the `Surface` to itself.
        let info = unsafe { self.object()?.ask(&self.device.gpu().driver, |it| it.describe_display()) }?;
        let known = |nits: f32| Some(nits).filter(|&nits| nits > 0.0);
        let refresh_interval = (info.refresh_ns > 0).then(|| Duration::from_nanos(info.refresh_ns));
        Ok(DisplayInfo {
            color_modes: ColorMode::ALL.iter().copied().filter(|&mode| info.takes(mode)).collect(),
            // The black of some displays is zero.
            min_nits: known(info.max_nits).map(|_| info.min_nits),
            max_nits: known(info.max_nits),
            max_full_frame_nits: known(info.max_full_frame_nits),
            sdr_white_nits: known(info.sdr_white_nits),
            refresh_interval: refresh_interval
                .or_else(|| self.object.as_ref()?.refresh_interval(&self.device.gpu().driver)),
        })
    }

    /// The latest frame whose time of showing is known, if the system tells such times. It does not wait.
    pub fn last_shown(&self) -> Result<Option<Shown>> {
        // SAFETY: presenting needs the `Surface` to itself.
        let shown = unsafe { self.object()?.ask(&self.device.gpu().driver, |it| it.last_shown()) }?;
        let time = Instant::now().checked_sub(Duration::from_nanos(shown.age_ns));
        Ok(time.filter(|_| shown.frame > 0).map(|time| Shown { frame: shown.frame, time }))
    }
}
