//! Building the shipped programs and plugins, for this machine or for Windows.

use std::env::consts;
use std::process::Command;

use anyhow::Result;

use crate::{cross, workspace};

/// The shipped programs, as package and file stem.
pub const PROGRAMS: [(&str, &str); 2] = [("rhi-cli", "rhi"), ("rhi-samples", "rhi-samples")];

/// Shipped outside the plugin folder, for users to drop in.
pub const EXAMPLE_PLUGIN: &str = "minimap";

/// Shipped beside the backends.
pub const LANGUAGE_PLUGIN: &str = "slang";

/// Asking for examples switches on the features that dev-dependencies add. Every debug command then sees the same
/// features as `cargo test`, and no dependency is compiled twice.
pub const TEST_FEATURES: &str = "--examples";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Debug,
    Release,
}

pub enum Platform {
    Host,
    /// Windows, from another system.
    Windows(cross::Toolchain),
}

impl Platform {
    /// Windows, with whatever it takes to build for it installed.
    pub fn windows() -> Result<Self> {
        Ok(if cfg!(windows) { Self::Host } else { Self::Windows(cross::Toolchain::prepare()?) })
    }

    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        match self {
            Self::Host => {
                let mut cargo = workspace::cargo();
                cargo.arg(subcommand);
                Ok(cargo)
            }
            Self::Windows(toolchain) => toolchain.cargo(subcommand),
        }
    }

    /// `<os>-<arch>`, as in the name of the plugin folder.
    pub fn name(&self) -> String {
        match self {
            Self::Host => format!("{}-{}", consts::OS, consts::ARCH),
            Self::Windows(_) => "windows-x86_64".to_owned(),
        }
    }

    pub fn backends(&self, profile: Profile) -> &'static [&'static str] {
        match self {
            // Compiling wgpu a second time would add minutes to every test run.
            Self::Windows(_) if profile == Profile::Debug => &["dx12", "gl", "null", "vulkan"],
            Self::Host if cfg!(target_os = "macos") => &["null", "wgpu"],
            Self::Host if !cfg!(windows) => &["gl", "null", "vulkan", "wgpu"],
            _ => &["dx12", "gl", "null", "vulkan", "wgpu"],
        }
    }

    pub fn program_file(&self, stem: &str) -> String {
        match self {
            Self::Host => format!("{stem}{}", consts::EXE_SUFFIX),
            Self::Windows(_) => format!("{stem}.exe"),
        }
    }

    pub fn plugin_file(&self, name: &str) -> String {
        match self {
            Self::Host => rhi_testing::plugin_file_name(name),
            Self::Windows(_) => format!("rhi_plugin_{name}.dll"),
        }
    }

    /// Cargo's arguments that select the shipped packages, with no backend linked into a program.
    pub fn shipped_packages(&self, profile: Profile) -> Vec<String> {
        let mut args = vec!["--no-default-features".to_owned()];
        if matches!((self, profile), (Self::Host, Profile::Debug)) {
            // Selecting what the tests select reuses their build. Windows cannot replace the running xtask.
            args.extend(["--workspace", "--exclude=xtask"].map(String::from));
        } else {
            args.extend(PROGRAMS.map(|(package, _)| format!("--package={package}")));
            let plugins = self.backends(profile).iter().chain([&LANGUAGE_PLUGIN, &EXAMPLE_PLUGIN]);
            args.extend(plugins.map(|plugin| format!("--package=rhi-plugin-{plugin}")));
        }
        if matches!((self, profile), (Self::Windows(_), Profile::Debug)) {
            // Selecting them here too gives the dependencies the features that their tests will see.
            args.extend(TESTED_UNDER_WINE.map(|package| format!("--package={package}")));
        }
        args
    }
}

/// The packages with tests that need Direct3D 12.
pub const TESTED_UNDER_WINE: [&str; 2] = ["rhi-backend-dx12", "rhi-tests"];
