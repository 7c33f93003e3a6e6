//! Opening devices on the plugins that cargo built.

use rhi::{Device, DeviceDesc, Features, Root};

/// The backends that draw on this platform.
pub const BACKENDS: &[&str] = &[
    "vulkan",
    "gl",
    #[cfg(windows)]
    "dx12",
    #[cfg(feature = "wgpu")]
    "wgpu",
];

/// Those and `null`, or under memcheck only `null`.
pub fn all_backends() -> impl Iterator<Item = &'static str> {
    let real = if std::env::var_os(rhi_testing::NULL_ONLY).is_some() { &[] } else { BACKENDS };
    real.iter().copied().chain(["null"])
}

pub fn root() -> Root {
    let root = Root::new();
    for backend in all_backends() {
        // SAFETY: the workspace's own plugins.
        unsafe { root.load(rhi_testing::plugin(backend)) }.unwrap();
    }
    root
}

pub fn desc(backend: &str) -> DeviceDesc {
    DeviceDesc::new().backend(backend).optional_features(Features::BC | Features::TIMESTAMPS).debug(true)
}

/// `None`, after a visible skip, if a backend has no driver here.
#[track_caller]
pub fn open(backend: &str) -> Option<Device> {
    let root = root();
    for backend in BACKENDS {
        if let Err(error) = root.adapters(backend) {
            rhi_testing::skip(error);
            return None;
        }
    }
    Some(root.open(&desc(backend)).unwrap())
}

#[track_caller]
pub fn assert_silent(device: &Device) {
    let reports = device.take_debug_reports();
    assert!(reports.is_empty(), "the debug layers reported:\n{}", reports.join("\n"));
}
