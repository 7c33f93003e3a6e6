//! Telling a Linux user how to see Direct3D 12.

use crate::harness::Options;
use anyhow::{Result, bail};

/// Fails, with the command that works, if the options ask for Direct3D 12 on Linux.
pub fn check(options: &Options) -> Result<()> {
    let is_direct3d = |name: &String| {
        ["dx12", "d3d12", "direct3d12", "directx12"].contains(&&*name.to_lowercase().replace([' ', '-', '_'], ""))
    };
    if !cfg!(target_os = "linux") || !options.backend.iter().chain(&options.switch).any(is_direct3d) {
        return Ok(());
    }
    // A folder of Linux plugins is of no use to the Windows program, which comes with its own.
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let mut command = String::from("cargo xtask run");
    while let Some(argument) = arguments.next() {
        if argument == "--plugins" {
            arguments.next();
        } else if !argument.starts_with("--plugins=") {
            command = format!("{command} {}", shlex::try_quote(&argument)?);
        }
    }
    bail!(
        "Direct3D 12 needs Windows. In a checkout of the source, this runs the same sample under Wine:\n\n    {command}"
    )
}
