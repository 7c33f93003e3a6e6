//! What the workspace's tests share: skips, built plugins, driver settings, private displays, Wine and picture checks.
//!
//! It depends on neither `rhi` nor a backend, so that any of them can use it. Being test code, it panics when the
//! machine lets it down.

mod drivers;
mod memcheck;
mod mock;
#[cfg(feature = "pictures")]
pub mod picture;
mod plugins;
mod process;
mod skip;
#[cfg(feature = "pictures")]
mod weston;
mod wine;
#[cfg(feature = "pictures")]
mod x11;
mod xvfb;

pub use drivers::{GL_4_3, GLES_3_1, have_vulkan_validation, vulkan_complaints};
pub use memcheck::{MEMCHECK, NULL_ONLY};
pub use mock::{Journal, Mock, c_backend};
pub use plugins::{broken_plugin_folder, plugin, plugin_file_name, plugin_folder};
pub use process::{Running, Tether, eventually, on_path};
pub use skip::{FORBID_SKIPS, asset, assets, have_slang, have_tools, skip, skip_without_assets};
pub use wine::{WINDOWS_DIST, XTASK, under_wine};
pub use xvfb::Xvfb;
#[cfg(feature = "pictures")]
pub use {weston::Weston, x11::Window};
