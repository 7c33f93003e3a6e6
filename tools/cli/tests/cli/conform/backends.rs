//! The whole kit on each backend.
#![cfg(any(feature = "vulkan", feature = "gl", feature = "wgpu"))]

use super::{cases_with, conform, has_driver, report_of};
use rhi::Features;
use rhi_testing::plugin_folder;

/// Runs every case, and gives the API that was called.
#[track_caller]
fn conforms(backend: &str, environment: &[(&str, &str)]) -> Option<String> {
    let plugins = plugin_folder(&[backend]);
    if !has_driver(plugins.path(), backend) {
        return None;
    }
    let report = report_of(conform(plugins.path(), backend).envs(environment.iter().copied()));
    let failures = cases_with(&report, "failed");
    assert!(failures.is_empty(), "{failures:#?}");
    let optional = Features::OPT_IN | Features::ANISOTROPY | Features::CLIP_CONTROL;
    for (name, reason) in cases_with(&report, "skipped") {
        assert!(optional.iter_names().any(|(feature, _)| reason.contains(feature)), "{name} is skipped: {reason}");
    }
    Some(report["adapter"]["api"].as_str().unwrap().into())
}

#[cfg(any(feature = "vulkan", feature = "wgpu"))]
#[track_caller]
fn conforms_under_the_layer(backend: &str) {
    let Some(api) = conforms(backend, &[]) else { return };
    assert!(api.starts_with("Vulkan"), "{api}");
    if !api.contains("under validation layer 1.4") {
        rhi_testing::skip(format_args!("hazards between submissions need layer 1.4, and this ran on {api}"));
    }
}

#[test]
#[cfg(feature = "vulkan")]
fn vulkan_conforms() {
    conforms_under_the_layer("vulkan");
}

#[test]
#[cfg(feature = "gl")]
fn gl_conforms() {
    conforms("gl", &[]).inspect(|api| assert!(api.starts_with("OpenGL"), "{api}"));
}

#[test]
#[cfg(feature = "gl")]
fn gl_conforms_when_held_to_4_3() {
    if conforms("gl", &rhi_testing::GL_4_3).is_some_and(|api| api != "OpenGL 4.3") {
        rhi_testing::skip("only Mesa can be held to OpenGL 4.3");
    }
}

#[test]
#[cfg(feature = "wgpu")]
fn wgpu_conforms() {
    if cfg!(target_os = "macos") {
        conforms("wgpu", &[]);
    } else {
        conforms_under_the_layer("wgpu");
    }
}
