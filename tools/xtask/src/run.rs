//! `cargo xtask run`: the samples, under Wine when they are asked for Direct3D 12.

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;

use crate::dist::Dist;
use crate::platform::{Platform, Profile};
use crate::process::Run;
use crate::wine::{self, Wine};
use crate::{packages, workspace};

pub fn samples(mut args: Vec<OsString>) -> Result<ExitCode> {
    let words = || args.iter().map(|arg| arg.to_string_lossy().to_lowercase());
    if words().any(|word| word == "languages" || word.ends_with(".hlsl") || word.ends_with(".slang")) {
        crate::slang::provide()?;
    }
    if env::consts::OS != "linux" || !normalize_dx12(&mut args) {
        packages::install(packages::RUN);
        return workspace::cargo().args(["run", "--package=rhi-samples", "--"]).args(args).exit_code();
    }

    eprintln!("Direct3D 12 needs Windows, so the sample is built for Windows and run under Wine.");
    let wine = Wine::prepare()?;
    let scratch = tempfile::tempdir()?;
    let dist = Dist::build_in(scratch.path(), &Platform::windows()?, Profile::Debug)?;
    // Wine's private display would otherwise hold a window that nobody can see or close.
    if !wine::has_display() && !args.iter().any(|arg| arg == "--headless") {
        eprintln!("There is no X11 display, so the sample runs headless.");
        args.insert(0, "--headless".into());
    }
    wine.run(dist.folder.join("rhi-samples.exe"), &args)
}

/// Rewrites each spelling of Direct3D 12 in `--backend` and `--switch` as `dx12`, and returns whether there was one.
fn normalize_dx12(args: &mut [OsString]) -> bool {
    let is_flag = |word: &str| matches!(word, "--backend" | "--switch");
    let is_dx12 = |name: &str| {
        ["dx12", "d3d12", "direct3d12", "directx12"].contains(&&*name.to_lowercase().replace([' ', '-', '_'], ""))
    };
    let (mut found, mut after_flag) = (false, false);
    for arg in args.iter_mut().take_while(|arg| *arg != "--") {
        let word = arg.to_str().unwrap_or_default();
        let start = match word.split_once('=') {
            _ if after_flag => Some(0),
            Some((flag, _)) if is_flag(flag) => Some(flag.len() + 1),
            _ => None,
        };
        after_flag = is_flag(word);
        let Some((flag, names)) = start.map(|start| word.split_at(start)) else { continue };
        if names.split(',').any(is_dx12) {
            let names: Vec<_> = names.split(',').map(|name| if is_dx12(name) { "dx12" } else { name }).collect();
            *arg = format!("{flag}{}", names.join(",")).into();
            found = true;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(OsString::from).collect()
    }

    #[test]
    fn every_spelling_of_the_backend_becomes_dx12() {
        for (typed, passed) in [
            ("--backend dx12", "--backend dx12"),
            ("cube --backend=DX12", "cube --backend=dx12"),
            ("--backend D3D12 shader d3d12", "--backend dx12 shader d3d12"),
            ("--backend gl --switch vulkan,d3d12", "--backend gl --switch vulkan,dx12"),
        ] {
            let mut args = words(typed);
            assert!(normalize_dx12(&mut args), "{typed}");
            assert_eq!(args, words(passed));
        }
    }

    #[test]
    fn other_arguments_do_not_lead_to_wine() {
        for typed in ["", "--backend", "--backend gl dx12", "--adapter=dx12", "--backend dx11", "-- --backend=dx12"] {
            let mut args = words(typed);
            assert!(!normalize_dx12(&mut args), "{typed}");
            assert_eq!(args, words(typed));
        }
    }
}
