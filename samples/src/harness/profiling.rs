//! The times of recent frames, and `--profile`.

use super::{Controls, Options};
use anyhow::{Context, Result};
use rhi::{Device, Features};
use rhi_profiler::{Frame, Profiler, write_chrome_trace};
use std::{collections::VecDeque, fs::File, path::PathBuf};

/// What a sample with scopes asks for.
pub const PROFILING: Features =
    Features::TIMESTAMPS.union(Features::PASS_TIMESTAMPS).union(Features::PIPELINE_STATISTICS);
const MOST_FRAMES: usize = 3600;

pub struct Profiling {
    pub profiler: Profiler,
    /// Oldest first.
    pub frames: VecDeque<Frame>,
    file: Option<(File, PathBuf)>,
}

impl Profiling {
    pub(super) fn start(device: &Device, options: &Options) -> Result<Self> {
        let create = |path: &PathBuf| -> Result<_> {
            Ok((File::create(path).with_context(|| format!("cannot write {}", path.display()))?, path.clone()))
        };
        let file = options.profile.as_ref().map(create).transpose()?;
        Ok(Self { profiler: Profiler::new(device), frames: VecDeque::new(), file })
    }

    pub(super) fn before_frame(&mut self, controls: &Controls) {
        self.profiler.set_paused(self.file.is_none() && !controls.shows_times);
        self.collect();
    }

    /// A frame that was lost with the device is left out.
    fn collect(&mut self) {
        self.frames.extend(std::iter::from_fn(|| self.profiler.poll().transpose()).flatten());
        self.frames.drain(..self.frames.len().saturating_sub(MOST_FRAMES));
    }

    /// The device must be idle.
    pub(super) fn finish(mut self) -> Result<()> {
        self.collect();
        let Some((file, path)) = self.file else { return Ok(()) };
        write_chrome_trace(file, self.frames.make_contiguous())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
