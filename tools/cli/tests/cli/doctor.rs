//! `rhi doctor`.
#![cfg(all(feature = "vulkan", feature = "gl"))]

use crate::{complaint_of, output_of, rhi};
use rhi_testing::{Xvfb, plugin_file_name, plugin_folder};
use std::fs;

#[test]
fn the_page_has_each_adapter_and_switch_and_none_of_the_user_s_folders() {
    let Some(x11) = Xvfb::start() else { return };
    let (built, home) = (plugin_folder(&["vulkan", "gl", "null"]), tempfile::tempdir().unwrap());
    let (plugins, page) = (home.path().join("Zoë & Müller"), home.path().join("report.html"));
    fs::create_dir(&plugins).unwrap();
    for file in fs::read_dir(&built).unwrap().flatten() {
        std::os::unix::fs::symlink(file.path(), plugins.join(file.file_name())).unwrap();
    }
    fs::write(plugins.join(plugin_file_name("<script>")), "no library").unwrap();
    let mut command = rhi();
    x11.attach(&mut command)
        .args(["doctor", "--cases", "depth/bias", "--plugins"])
        .arg(&plugins)
        .arg("--html")
        .arg(&page);
    assert!(output_of(&mut command).starts_with("No problem was found"));

    let page = fs::read_to_string(page).unwrap();
    for wanted in [
        "<h2>vulkan on ",
        "<h2>gl on ",
        "gl to vulkan",
        "vulkan to gl",
        " ns<",
        "depth/bias/constant",
        "&lt;script&gt;",
    ] {
        assert!(page.contains(wanted), "{wanted} is not in {page}");
    }
    for unwanted in
        ["Müller", home.path().to_str().unwrap(), env!("CARGO_MANIFEST_DIR"), "<script>", "<h2>null", "FAILED"]
    {
        assert!(!page.contains(unwanted), "{unwanted} is in {page}");
    }
}

#[test]
fn a_machine_without_a_driver_or_a_display_gets_a_page_that_says_so() {
    let (plugins, mut command) = (plugin_folder(&["vulkan"]), rhi());
    let page = plugins.path().join("report.html");
    command.args(["doctor", "--plugins"]).arg(plugins.path()).arg("--html").arg(&page);
    complaint_of(command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json"));
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("1 problem was found") && page.contains("no Vulkan driver is installed"), "{page}");
}
