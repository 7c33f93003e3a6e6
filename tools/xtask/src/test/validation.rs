//! Vulkan's validation layer 1.4. Debian's is older, and does not follow timeline semaphores.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cache::Entry;
use crate::{conda, packages};

/// The conformance kit declares this version's false reports. It needs a later C++ library than Debian 12's.
const PACKAGES: [&str; 3] = ["vulkan-validation-layers=1.4.341", "libstdcxx", "libgcc"];

/// The installed layer.
pub struct Layer(PathBuf);

impl Layer {
    pub fn prepare() -> Result<Self> {
        let entry = Entry::new("vulkan-layer-1")?;
        entry.install("Fetching Vulkan's validation layer", |folder| {
            packages::require(conda::CLIENT, "to fetch Vulkan's validation layer")?;
            conda::unpack(&PACKAGES, "linux-64", folder).map(drop)
        })?;
        Ok(Self(entry.folder.join("package")))
    }

    /// Makes it the only layer that the command can turn on.
    pub fn attach(&self, command: &mut Command) -> Result<()> {
        // Its manifest names only a file, so without this the system's layer would load in its place.
        let own = command.get_envs().find(|(name, _)| *name == "LD_LIBRARY_PATH").and_then(|(_, paths)| paths);
        let others = own.map(Into::into).or_else(|| env::var_os("LD_LIBRARY_PATH"));
        let libraries = [self.0.join("lib")].into_iter().chain(others.iter().flat_map(env::split_paths));
        command.env("LD_LIBRARY_PATH", env::join_paths(libraries)?);
        command.env("VK_LAYER_PATH", self.0.join("share/vulkan/explicit_layer.d"));
        Ok(())
    }
}
