//! Loading plugins as Windows does.

use rhi_testing::{WINDOWS_DIST, under_wine};
use std::{env, fs, path::PathBuf};

/// The null plugin, with one name among its imports changed to another of the same length.
fn plugin_with(name: &str, instead: &str) -> Vec<u8> {
    let dist = PathBuf::from(env::var_os(WINDOWS_DIST).unwrap());
    let mut bytes = fs::read(dist.join("plugins/windows-x86_64/rhi_plugin_null.dll")).unwrap();
    let [name, instead] = [name, instead].map(|name| format!("{name}\0").into_bytes());
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&name)).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at..][..name.len()].copy_from_slice(&instead));
    bytes
}

#[test]
fn a_missing_library_is_named() {
    let Some(mut rhi) = under_wine("rhi") else { return };
    let folder = tempfile::tempdir().unwrap();
    for (file, name, instead) in [
        ("direct.dll", "KERNEL32.dll", "nowhere1.dll"),
        ("indirect.dll", "KERNEL32.dll", "neighbor.lib"),
        ("neighbor.lib", "KERNEL32.dll", "nowhere2.dll"),
    ] {
        fs::write(folder.path().join(file), plugin_with(name, instead)).unwrap();
    }
    let output = rhi.args(["info", "--plugins"]).arg(folder.path()).output().unwrap();
    let words = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    for (file, missing) in [("direct.dll", "nowhere1.dll"), ("indirect.dll", "nowhere2.dll, which neighbor.lib needs")]
    {
        let says = |line: &str| line.contains(&format!("\\{file}")) && line.ends_with(&format!("missing: {missing}"));
        assert!(words.lines().any(says), "{file}: {words}");
    }
}
