//! Building the clients, and starting them on a driver.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::dist::Dist;
use crate::drivers::Driver;
use crate::platform::{Platform, Profile};
use crate::process::Run;

/// What stands for wgpu itself, where a backend's name would. rhi has a backend that is called `wgpu`.
pub const REFERENCE: &str = "reference";

pub struct Programs {
    pub driver: Driver,
    /// Cargo's messages.
    built: Vec<Value>,
    /// The wgpu backend is not linked into the clients, which saves building a second wgpu.
    wgpu_plugin: Option<PathBuf>,
}

/// All of the workspace is always selected, so that its dependencies are built with one set of features.
pub fn in_workspace<'a>(cargo: &'a mut Command, target: &Path) -> &'a mut Command {
    cargo.current_dir(super::FOLDER).env("CARGO_TARGET_DIR", target).args(["--workspace", "--ignore-rust-version"])
}

impl Programs {
    pub fn build(driver: Driver, target: &Path) -> Result<Self> {
        let platform = if driver == Driver::Wine { Platform::windows()? } else { Platform::Host };
        let mut cargo = platform.cargo("build")?;
        // Nothing is timed under Wine, and optimising takes twice as long.
        cargo.args((driver != Driver::Wine).then_some("--release"));
        let messages = in_workspace(&mut cargo, target)
            .args(["--all-targets", "--message-format=json-render-diagnostics"])
            .read()?;
        let built = messages.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let dist =
            driver.backends().iter().any(|(name, _)| *name == "wgpu").then(|| Dist::build(&platform, Profile::Debug));
        let wgpu_plugin = dist.transpose()?.map(|dist| dist.folder.join("plugins").join(platform.name()));
        Ok(Self { driver, built, wgpu_plugin })
    }

    pub fn backends(&self) -> impl Iterator<Item = &'static str> {
        self.driver.backends().iter().map(|(name, _)| *name)
    }

    /// One of cargo's targets, on a backend or on the [`REFERENCE`].
    pub fn command(&self, name: &str, subject: &str) -> Result<Command> {
        let is_it = |it: &&Value| {
            it["target"]["name"] == name && (it["profile"]["test"] == true) == (it["target"]["kind"][0] == "test")
        };
        let path = self.built.iter().filter(is_it).find_map(|it| it["executable"].as_str());
        let path = path.with_context(|| format!("cargo did not build {name}"))?;
        let mut command =
            Command::new(if self.driver == Driver::Wine { std::env::current_exe()? } else { path.into() });
        command.args(["wine", path].into_iter().filter(|_| self.driver == Driver::Wine));
        command.envs(self.driver.install()?).envs([("RHI_ECOSYSTEM_SUBJECT", subject), ("WGPU_BACKEND", "vulkan")]);
        command.envs(self.wgpu_plugin.iter().filter(|_| subject == "wgpu").map(|folder| ("RHI_PLUGIN_PATH", folder)));
        Ok(command)
    }

    /// Bevy's example.
    pub fn scene(&self, subject: &str) -> Result<Command> {
        let mut command = self.command("scene", subject)?;
        command.args(if subject == REFERENCE { vec!["--wgpu"] } else { vec!["--backend", subject] });
        Ok(command)
    }
}
