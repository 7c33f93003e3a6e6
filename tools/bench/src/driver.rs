//! The drivers that are measured on. Each is chosen through the environment, so each needs a process of its own.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::{
    env::{
        self,
        consts::{DLL_PREFIX, DLL_SUFFIX},
    },
    fs,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Driver {
    /// lavapipe, with every `vkCmd` call emptied.
    VulkanNull,
    Lavapipe,
    /// That of Mesa 26, whose manifest `RHI_BENCH_LAVAPIPE_26` names.
    Lavapipe26,
    /// Mesa's OpenGL front end over a driver that does nothing.
    GlNoop,
    Llvmpipe,
    /// Whatever Direct3D 12 runs on.
    Dx12,
    /// The machine's own Vulkan driver.
    GpuVulkan,
    /// The machine's own OpenGL driver.
    GpuGl,
}

impl Driver {
    pub fn is_gl(self) -> bool {
        matches!(self, Self::GlNoop | Self::Llvmpipe | Self::GpuGl)
    }

    pub fn backend(self) -> &'static str {
        match self {
            Self::VulkanNull | Self::Lavapipe | Self::Lavapipe26 | Self::GpuVulkan => "vulkan",
            Self::GlNoop | Self::Llvmpipe | Self::GpuGl => "gl",
            Self::Dx12 => "dx12",
        }
    }

    /// Whether threads of the driver stand for a GPU.
    pub fn draws_on_threads(self) -> bool {
        matches!(self, Self::Lavapipe | Self::Lavapipe26 | Self::Dx12)
    }

    /// Has `command` use this driver, and one of the same sort for the other API. It leaves a file in `scratch`.
    pub fn select(self, command: &mut Command, scratch: &Path) -> Result<()> {
        for unwanted in ["VK_INSTANCE_LAYERS", "RHI_LOG_CALLS", "RHI_CAPTURE"] {
            command.env_remove(unwanted);
        }
        let (name, library) = match self {
            Self::Dx12 | Self::GpuVulkan | Self::GpuGl => return Ok(()),
            Self::Lavapipe26 => {
                let manifest =
                    env::var_os("RHI_BENCH_LAVAPIPE_26").context("run this part through `cargo xtask bench`")?;
                command
                    .env("VK_ICD_FILENAMES", &manifest)
                    .env("VK_DRIVER_FILES", &manifest)
                    .env("XDG_RUNTIME_DIR", scratch);
                return Ok(());
            }
            Self::VulkanNull => ("null.json", built_library("null_vulkan_driver")?),
            _ => ("lavapipe.json", "libvulkan_lvp.so".into()),
        };
        let icd = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
        let manifest = scratch.join(name);
        if !manifest.exists() {
            fs::write(&manifest, serde_json::json!({ "file_format_version": "1.0.0", "ICD": icd }).to_string())?;
        }
        command.env("VK_ICD_FILENAMES", &manifest).env("VK_DRIVER_FILES", &manifest);
        command.env("LIBGL_ALWAYS_SOFTWARE", "1").env("GALLIUM_DRIVER", "llvmpipe");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("XDG_RUNTIME_DIR", scratch);
        if self == Self::GlNoop {
            command.env("GALLIUM_NOOP", "1").env("GALLIUM_THREAD", "0");
        }
        Ok(())
    }
}

/// A library that cargo built as a dependency of this program.
pub fn built_library(name: &str) -> Result<PathBuf> {
    let (program, file) = (env::current_exe()?, format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    // Cargo refreshes the copies beside the program only when a library is built by name.
    let places = [program.with_file_name("deps").join(&file), program.with_file_name(&file)];
    places.into_iter().find(|path| path.is_file()).with_context(|| format!("{file} was not built"))
}
