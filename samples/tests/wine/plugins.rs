//! Loading plugins as Windows does.

use rhi_testing::{WINDOWS_DIST, under_wine};
use std::{env, fs, path::PathBuf};

fn null_plugin() -> Vec<u8> {
    let dist = PathBuf::from(env::var_os(WINDOWS_DIST).unwrap());
    fs::read(dist.join("plugins/windows-x86_64/rhi_plugin_null.dll")).unwrap()
}

/// Changes one name among a library's imports to another of the same length.
fn renamed(mut bytes: Vec<u8>, name: &str, instead: &str) -> Vec<u8> {
    let [name, instead] = [name, instead].map(|name| format!("{name}\0").into_bytes());
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&name)).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at..][..name.len()].copy_from_slice(&instead));
    bytes
}

#[test]
fn a_missing_library_or_function_is_named() {
    let Some(mut rhi) = under_wine("rhi") else { return };
    let folder = tempfile::tempdir().unwrap();
    for (file, name, instead) in [
        ("direct.dll", "KERNEL32.dll", "nowhere1.dll"),
        ("indirect.dll", "KERNEL32.dll", "neighbor.lib"),
        ("neighbor.lib", "KERNEL32.dll", "nowhere2.dll"),
    ] {
        fs::write(folder.path().join(file), renamed(null_plugin(), name, instead)).unwrap();
    }
    // Wine loads a library that only lacks a function, so this one also lacks a library that comes later by name.
    let unloadable = renamed(null_plugin(), "ntdll.dll", "zzdll.dll");
    fs::write(folder.path().join("function.dll"), renamed(unloadable, "GetLastError", "GetLostError")).unwrap();
    let output = rhi.args(["info", "--plugins"]).arg(folder.path()).output().unwrap();
    let words = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    for (file, missing) in [
        ("direct.dll", "nowhere1.dll"),
        ("function.dll", "GetLostError in kernel32.dll"),
        ("indirect.dll", "nowhere2.dll, which neighbor.lib needs"),
    ] {
        let says = |line: &str| {
            line.contains(&format!("\\{file}"))
                && line.to_lowercase().ends_with(&format!("missing: {missing}").to_lowercase())
        };
        assert!(words.lines().any(says), "{file}: {words}");
    }
}

#[test]
fn every_run_of_one_build_uses_the_same_copy() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let Some(mut rhi) = under_wine("rhi") else { return };
        fs::write(folder.path().join("null.dll"), null_plugin()).unwrap();
        let output = rhi.args(["info", "--plugins"]).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(folder.path().read_dir().unwrap().count(), 2, "the file and one copy");
    }
}
