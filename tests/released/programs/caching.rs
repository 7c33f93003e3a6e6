use rhi::*;

fn open(root: &Root, folder: &std::path::Path) -> Result<Device> {
    // SAFETY: only this user can write to the folder.
    let cache = unsafe { Cache::open(&CacheDesc::new(folder).version(env!("CARGO_PKG_VERSION"))) }?;
    root.open(&DeviceDesc::new().cache(cache))
}
