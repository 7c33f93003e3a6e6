//! `cargo xtask dist`: the folder and archive that users download.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::{EXAMPLE_PLUGIN, LANGUAGE_PLUGIN, PROGRAMS, Platform, Profile, TEST_FEATURES};
use crate::process::Run;
use crate::workspace::Metadata;
use crate::{cross, packages};

/// A filled dist folder.
pub struct Dist {
    pub folder: PathBuf,
}

impl Dist {
    /// Builds the programs and plugins, and lays them out under `target/dist/`.
    pub fn build(platform: &Platform, profile: Profile) -> Result<Self> {
        let target = Metadata::read()?.target_directory;
        let parent = target.join(if profile == Profile::Debug { "dist/debug" } else { "dist" });
        Self::build_in(&parent, platform, profile)
    }

    /// Like [`Dist::build`], in a folder of the caller's.
    pub fn build_in(parent: &Path, platform: &Platform, profile: Profile) -> Result<Self> {
        let built = compile(platform, profile)?;
        let folder = parent.join(format!("rhi-{}", platform.name()));
        if folder.exists() {
            fs::remove_dir_all(&folder).with_context(|| format!("cannot replace {}", folder.display()))?;
        }
        for (_, stem) in PROGRAMS {
            copy_into(&built.join(platform.program_file(stem)), &folder)?;
        }
        for plugin in platform.backends(profile).iter().chain([&LANGUAGE_PLUGIN]) {
            copy_into(&built.join(platform.plugin_file(plugin)), &folder.join("plugins").join(platform.name()))?;
        }
        let root = Metadata::read()?.workspace_root;
        for file in files_in(&root)? {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with("LICENSE") || name == "README.md" || name == "CHANGELOG.md" {
                copy_into(&file, &folder)?;
            }
        }
        copy_tree(&root.join("docs"), &folder.join("docs"))?;
        copy_tree(&root.join("rhi-abi/include"), &folder.join("include"))?;
        copy_into(&root.join("samples/plugins/c-backend/backend.c"), &folder.join("examples"))?;
        copy_into(&built.join(platform.plugin_file(EXAMPLE_PLUGIN)), &folder.join("examples"))?;
        Ok(Self { folder })
    }

    /// Packs the folder into an archive beside it, and returns that.
    pub fn archive(&self, platform: &Platform) -> Result<PathBuf> {
        let (tool, flags, extension) = match platform {
            Platform::Windows(_) => {
                packages::install(&["zip"]);
                ("zip", "-qr", "zip")
            }
            // Windows' own tar writes zip files.
            Platform::Host if cfg!(windows) => ("tar", "-acf", "zip"),
            Platform::Host => ("tar", "-czf", "tar.gz"),
        };
        packages::require(tool, "to make the archive")?;
        let archive = self.folder.with_added_extension(extension);
        // zip would add to the old one.
        if archive.exists() {
            fs::remove_file(&archive)?;
        }
        let (parent, name) = self.folder.parent().zip(self.folder.file_name()).context("the folder has no name")?;
        Command::new(tool).arg(flags).arg(&archive).arg(name).current_dir(parent).run()?;
        Ok(archive)
    }
}

/// The command that builds what is shipped.
pub fn build_command(platform: &Platform, profile: Profile) -> Result<Command> {
    let mut cargo = platform.cargo("build")?;
    cargo.args(platform.shipped_packages(profile)).args(["--lib", "--bins"]);
    cargo.arg(if profile == Profile::Debug { TEST_FEATURES } else { "--release" });
    Ok(cargo)
}

/// Returns the folder that holds the results.
fn compile(platform: &Platform, profile: Profile) -> Result<PathBuf> {
    build_command(platform, profile)?.run()?;
    let folder = if profile == Profile::Debug { "debug" } else { "release" };
    let target = Metadata::read()?.target_directory;
    Ok(match platform {
        Platform::Host => target.join(folder),
        Platform::Windows(_) => target.join(cross::TARGET).join(folder),
    })
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    files_in(from)?.iter().try_for_each(|path| match path.is_dir() {
        true => copy_tree(path, &to.join(path.file_name().unwrap_or_default())),
        false => copy_into(path, to),
    })
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let copy = folder.join(file.file_name().unwrap_or_default());
    fs::copy(file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
    Ok(())
}
