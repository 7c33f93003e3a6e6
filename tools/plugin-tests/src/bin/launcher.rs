//! Starts as a game does, and prints what it found and chose. Its arguments are `backend=`, `adapter=`, `state=`,
//! `allow=` and `deny=`.

use rhi::{DeviceDesc, Result, Root};

fn main() -> Result<()> {
    let (root, mut desc) = (Root::new(), DeviceDesc::new());
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("backend", name)) => desc = desc.backend(name),
            Some(("adapter", name)) => desc = desc.adapter(name),
            Some(("state", folder)) => root.set_state_folder(folder),
            Some((switch @ ("allow" | "deny"), name)) => root.allow_backend(name, switch == "allow"),
            _ => panic!("what is {argument}?"),
        }
    }
    // SAFETY: the tests put only their own plugins where this looks.
    unsafe { root.discover() }?;
    for backend in root.backends() {
        println!("found: {}", backend.path.unwrap_or_default().display());
    }
    for skipped in root.skipped() {
        println!("skipped: {}", skipped.error);
    }
    let (device, attempts) = root.open_with_attempts(&desc)?;
    for attempt in attempts {
        println!("passed over: {}", attempt.error);
    }
    println!("backend: {}\nadapter: {}", device.adapter().backend, device.adapter().name);
    if let Err(error) = device.finish_capture() {
        println!("capture: {error}");
    }
    Ok(())
}
