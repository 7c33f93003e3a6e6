//! A capture that has been opened, and the device that it needs.

use super::allowance::NativeShaders;
use crate::{
    Error, ErrorKind, Features, Limits, Result,
    backend::{Adapter, DeviceDesc},
    device::Device,
    root::{Root, once_answered},
    trace::{calls::FileCall, file::Source},
    wire::{Reader, Record, Table, corrupt},
};
use std::{fmt, io::Read, path::Path};

const MAX_TRANSIENT_CAPACITY: u32 = 1 << 30;

/// Where a capture was made. The names are its author's text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaptureInfo {
    /// The version of this library.
    pub library: String,
    /// The backend.
    pub backend: String,
    /// The adapter.
    pub adapter: String,
    /// The frames that the program had ended before it.
    pub first_frame: u64,
    /// The opt-in features that were on.
    pub features: Features,
    limits: Vec<(String, u64)>,
    transient_capacity: u32,
}

wire!(CaptureInfo { library, backend, adapter, first_frame, features, limits, transient_capacity });

impl CaptureInfo {
    pub(crate) fn of(device: &Device, first_frame: u64) -> Self {
        let (adapter, desc) = (device.adapter(), &device.0.desc);
        Self {
            library: env!("CARGO_PKG_VERSION").into(),
            backend: adapter.backend,
            adapter: adapter.name,
            first_frame,
            features: device.features(),
            limits: desc.limits.entries().map(|(name, value)| (name.into(), value)).collect(),
            transient_capacity: desc.transient_capacity,
        }
    }

    /// The program's limits, as far as they lie between the portable ones and those that are offered.
    fn limits_within(&self, offered: &Limits) -> Limits {
        let mut limits = Limits::PORTABLE;
        for ((name, value), (_, offered)) in limits.entries_mut().zip(offered.entries()) {
            let Some(&(_, asked)) = self.limits.iter().find(|(limit, _)| limit == name) else { continue };
            let within = asked.clamp(offered.min(*value), offered.max(*value));
            *value = if name.starts_with("min_") { within.next_power_of_two() } else { within };
        }
        limits
    }
}

/// A capture whose header has been read. The rest is read as a [`Replay`](super::Replay) goes.
pub struct Capture {
    pub(super) source: Source,
    pub(super) info: CaptureInfo,
    pub(super) native_shaders: NativeShaders,
    pub(super) memory_limit: u64,
}

impl Capture {
    /// The bytes of buffers and textures that a capture may hold at once, unless [`Capture::memory_limit`] is called.
    pub const DEFAULT_MEMORY_LIMIT: u64 = 8 << 30;

    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let file = std::fs::File::open(&path).map_err(|error| Error::new(ErrorKind::Capture, error));
        file.and_then(Self::read).map_err(|error| error.during(path.as_ref().display()))
    }

    /// Opens a stream.
    pub fn read(input: impl Read + Send + 'static) -> Result<Self> {
        let (mut source, mut bytes, table) = (Source::new(Box::new(input))?, Vec::new(), Table::new());
        source.read(&mut bytes)?;
        let record = Record::take(&mut Reader { bytes: &bytes, table: &table, version: source.version })?;
        let Some(FileCall::header { info }) = record.is::<FileCall>().then(|| record.call()).transpose()? else {
            return Err(corrupt("it has no header"));
        };
        let mut info = CaptureInfo::clone(&info);
        if source.version == 1 {
            // Every device had it then.
            info.features |= Features::STORAGE_DERIVATIVES;
        }
        if info.transient_capacity > MAX_TRANSIENT_CAPACITY {
            let message = format_args!("a capture may have {MAX_TRANSIENT_CAPACITY} bytes of transient data a list");
            return Err(Error::new(ErrorKind::Capture, message));
        }
        Ok(Self { source, info, native_shaders: NativeShaders::Refused, memory_limit: Self::DEFAULT_MEMORY_LIMIT })
    }

    /// Where it was made.
    pub fn info(&self) -> &CaptureInfo {
        &self.info
    }

    setters! {
        /// Sets the bytes of buffers and textures that it may hold at once.
        memory_limit: u64,
    }

    /// Runs its [native shaders](Device::create_native_shader), which are otherwise refused.
    ///
    /// # Safety
    /// They are not checked, so the capture's author must have kept the promise of `create_native_shader`.
    #[must_use]
    pub unsafe fn allow_native_shaders(self) -> Self {
        Self { native_shaders: NativeShaders::Run, ..self }
    }

    /// Runs, in place of each native shader, the portable one that declares it. That is enough to list a capture's
    /// contents on any backend.
    #[must_use]
    pub fn skip_native_shaders(self) -> Self {
        Self { native_shaders: NativeShaders::Skipped, ..self }
    }

    /// Opens a device as `desc` says, with as much of the captured program's features and limits as its adapter has.
    pub fn open_device(&self, root: &Root, desc: &DeviceDesc) -> Result<Device> {
        let desc = desc.clone().optional_features(self.info.features).transient_capacity(self.info.transient_capacity);
        let probe = root.probe(&desc)?;
        let Adapter { backend, name, limits, .. } = probe.adapter();
        root.open(&desc.backend(backend).adapter(name).limits(self.info.limits_within(limits)))
    }

    /// As [`Capture::open_device`], in the way of [`Root::open_async`].
    pub async fn open_device_async(&self, root: &Root, desc: &DeviceDesc) -> Result<Device> {
        once_answered(|| self.open_device(root, desc)).await
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture").field("info", &self.info).finish_non_exhaustive()
    }
}
