//! Checks the archive as a user meets it: unpacked somewhere else, with a space in the path.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::dist::Dist;
use crate::platform::{Platform, Profile};
use crate::process::Run;

pub fn check() -> Result<()> {
    let platform = Platform::Host;
    let dist = Dist::build(&platform, Profile::Debug)?;
    let scratch = tempfile::Builder::new().prefix("rhi dist check ").tempdir()?;
    Command::new("tar").arg("-xf").arg(dist.archive(&platform)?).current_dir(&scratch).run()?;
    let folder = scratch.path().join(dist.folder.file_name().unwrap_or_default());
    let rhi = folder.join(platform.program_file("rhi"));

    let all = platform.backends(Profile::Debug);
    let (listed, expected) = (backends(&rhi)?, registered_by(all.iter()));
    ensure!(listed == expected, "`rhi info` lists {listed:?}, not {expected:?}");

    for gone in all {
        let plugin = folder.join("plugins").join(platform.name()).join(platform.plugin_file(gone));
        let aside = scratch.path().join("set aside");
        fs::rename(&plugin, &aside)?;
        let listed = backends(&rhi)?;
        let rest = registered_by(all.iter().filter(|plugin| *plugin != gone));
        ensure!(listed == rest, "without the {gone} plugin, `rhi info` lists {listed:?}, not {rest:?}");
        fs::rename(&aside, &plugin)?;
    }
    Ok(())
}

fn registered_by<'a>(plugins: impl Iterator<Item = &'a &'a str>) -> Vec<&'a str> {
    plugins.flat_map(|&plugin| [Some(plugin), (plugin == "gl").then_some("gles")]).flatten().collect()
}

/// The names that `rhi info` lists, sorted.
fn backends(rhi: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Info {
        backends: Vec<Backend>,
    }
    #[derive(Deserialize)]
    struct Backend {
        name: String,
    }

    let mut info = Command::new(rhi);
    // Neither the checkout nor the search path that cargo set may help it find a plugin.
    info.args(["info", "--json"]).current_dir(std::env::temp_dir()).env_remove("LD_LIBRARY_PATH");
    let info: Info = serde_json::from_str(&info.read()?)?;
    let mut names: Vec<_> = info.backends.into_iter().map(|backend| backend.name).collect();
    names.sort();
    Ok(names)
}
