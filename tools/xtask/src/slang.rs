//! The Slang compiler, for HLSL and Slang shaders. Its makers ship it in their Python package.

use std::env;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cache::Entry;
use crate::packages::{self, MissingTool};
use crate::process::Run;

const PACKAGE: &str = "slangtorch==1.3.22";
/// The second is for programs under Wine. Their files have different names, so one folder holds both.
const PLATFORMS: [&str; 2] = ["manylinux_2_27_x86_64", "win_amd64"];
const FOLDER_VARIABLE: &str = "RHI_SLANG_DIR";

/// Has every program that is started from now on find it, unless the user has named one or it cannot be fetched here.
pub fn provide() -> Result<()> {
    if env::var_os(FOLDER_VARIABLE).is_some() || !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Ok(());
    }
    let entry = Entry::new("slang-1")?;
    let fetched = entry.install("Fetching the Slang compiler", |folder| {
        if !rhi_testing::on_path("pip3") {
            packages::install(&["python3-pip"]);
        }
        packages::require("pip3", "to fetch the Slang compiler")?;
        for platform in PLATFORMS {
            let scratch = tempfile::tempdir_in(folder)?;
            let mut pip = Command::new("pip3");
            pip.args(["install", "--quiet", "--no-deps", "--only-binary=:all:", "--platform", platform, PACKAGE]);
            // Its remarks on its own version and on the root user read like errors.
            let output = pip.arg("--target").arg(scratch.path()).output()?;
            ensure!(output.status.success(), "pip failed: {}", String::from_utf8_lossy(&output.stderr).trim());
            for file in fs::read_dir(scratch.path().join("slangtorch/bin"))? {
                let file = file?;
                fs::rename(file.path(), folder.join(file.file_name()))?;
            }
        }
        Command::new("chmod").arg("+x").arg(folder.join("slangc")).run()
    });
    match fetched {
        Err(error) if error.is::<MissingTool>() => eprintln!("note: {}", error.root_cause()),
        // SAFETY: xtask has no other thread that reads the environment.
        fetched => fetched.map(|()| unsafe { env::set_var(FOLDER_VARIABLE, &entry.folder) })?,
    }
    Ok(())
}
