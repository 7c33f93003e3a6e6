//! Each key of a released `rhi.toml` has its effect.

use crate::setup::open;
use rhi::*;
use std::fs;

#[test]
fn every_key_of_version_1_is_followed() -> Result<()> {
    let Some(_) = open("gl") else { return Ok(()) };
    let game = tempfile::tempdir().unwrap();
    let path = |relative: &str| game.path().join(relative);
    fs::write(path("rhi.toml"), include_bytes!("../../../released/rhi.toml")).unwrap();
    for (folder, backend) in [("my mods", "vulkan"), ("more/mods", "gl")] {
        fs::create_dir_all(path(folder)).unwrap();
        fs::copy(rhi_testing::plugin(backend), path(folder).join(rhi_testing::plugin_file_name(backend))).unwrap();
    }
    let launch = || {
        let root = Root::new();
        // SAFETY: the file names only the folders above.
        unsafe { root.configure(path("rhi.toml")) }?;
        let mut found: Vec<_> = root.backends().into_iter().map(|backend| backend.name).collect();
        found.sort();
        assert_eq!(found, ["gl", "gles", "vulkan"]);
        root.open_with_attempts(&DeviceDesc::new())
    };

    // The first choice is absent, and the next is switched off.
    let (device, attempts) = launch()?;
    assert_eq!((&*device.adapter().backend, device.adapter().kind), ("gl", AdapterKind::Software));
    assert!(attempts.iter().any(|attempt| attempt.error.to_string().contains("console")), "{attempts:?}");

    fs::write(path("saved/state/gl.starting"), "").unwrap();
    let error = launch().unwrap_err();
    assert!(error.to_string().contains("gl.starting"), "{error}");
    Ok(())
}
