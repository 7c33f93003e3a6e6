{
let root = rhi::Root::new();
// SAFETY: the plugins were installed with the game.
unsafe { root.discover() }?;
for skipped in root.skipped() {
    eprintln!("{}", skipped.error);
}
let device = root.open(&rhi::DeviceDesc::new())?;
Ok::<(), rhi::Error>(())
}
