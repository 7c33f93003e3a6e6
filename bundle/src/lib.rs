//! The backends of `rhi`, each behind a cargo feature of its name: `vulkan`, `gl`, `dx12`, `wgpu`, `webgpu` and `null`.
//!
//! A backend whose feature is on is linked into the program, and is also built as a plugin beside it. So are HLSL
//! and Slang, with the feature `slang`. `gl` brings `gles` too.
//!
//! A web page has only `webgpu`, and other systems all but that, so one list of features serves both.

use rhi::{Plugin, Result, Root};
use std::path::Path;

#[cfg(target_family = "wasm")]
const LINKED: &[(&str, Plugin)] = &[
    #[cfg(feature = "webgpu")]
    ("webgpu", rhi_backend_webgpu::PLUGIN),
];

#[cfg(not(target_family = "wasm"))]
const LINKED: &[(&str, Plugin)] = &[
    #[cfg(feature = "vulkan")]
    ("vulkan", rhi_backend_vulkan::PLUGIN),
    #[cfg(feature = "gl")]
    ("gl", rhi_backend_gl::PLUGIN),
    #[cfg(feature = "dx12")]
    ("dx12", rhi_backend_dx12::PLUGIN),
    #[cfg(feature = "wgpu")]
    ("wgpu", rhi_backend_wgpu::PLUGIN),
    #[cfg(feature = "null")]
    ("null", rhi_backend_null::PLUGIN),
];

/// Registers each linked backend and language that `root` does not have yet.
pub fn link(root: &Root) -> Result<()> {
    #[cfg(all(feature = "slang", not(target_family = "wasm")))]
    if root.components::<dyn rhi::ShaderCompiler>().iter().all(|compiler| compiler.name != "slang") {
        root.link(rhi_language_slang::PLUGIN)?;
    }
    let present = root.backends();
    let mut absent = LINKED.iter().filter(|(name, _)| present.iter().all(|backend| backend.name != *name));
    absent.try_for_each(|(_, plugin)| root.link(*plugin))
}

/// A root with the plugins in `only` and nothing else or, without it, with those that [`Root::discover`] finds and
/// then the linked backends that are still missing.
///
/// # Safety
/// As for [`Root::load`], for each plugin that is found.
pub unsafe fn root(only: Option<&Path>) -> Result<Root> {
    let root = Root::new();
    // SAFETY: the caller's promise.
    unsafe { load(&root, only) }.map(|()| root)
}

/// As [`root`], for a root that has been set up first.
///
/// # Safety
/// As for [`Root::load`], for each plugin that is found.
pub unsafe fn load(root: &Root, only: Option<&Path>) -> Result<()> {
    match only {
        // SAFETY: the caller's promise.
        Some(folder) => unsafe { root.load_folder(folder) },
        // SAFETY: the caller's promise.
        None => unsafe { root.discover() }.and_then(|()| link(root)),
    }
}
