//! `cargo xtask gallery`: a picture of each sample, and the page that shows them.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::packages;
use crate::platform::Platform;
use crate::process::{Run, step};
use crate::workspace::{self, Metadata};

const COLUMNS: usize = 3;
const HEAD: &str = "# Gallery

`cargo xtask gallery` draws these pictures and writes this page. [Samples](../samples.md) tells how to run each one.

![The showcase](showcase.png)

The same frame on each backend, as `rhi-samples --headless` writes it:

![The showcase on each backend](backends.png)

| | | |
| --- | --- | --- |
";

pub fn regenerate() -> Result<()> {
    packages::install(packages::RUN);
    crate::slang::provide()?;
    step("Building", || workspace::cargo().args(["build", "--package=rhi-samples"]).run())?;
    let metadata = Metadata::read()?;
    let program = metadata.target_directory.join("debug").join(Platform::Host.program_file("rhi-samples"));
    let list = Command::new(&program).arg("--list").read()?;

    // The old pictures stay until all of the new ones exist.
    let docs = metadata.workspace_root.join("docs");
    let fresh = tempfile::tempdir_in(&docs)?;
    let draw = |file: &str, args: &[&str]| {
        let path = fresh.path().join(file).with_extension("png");
        let mut command = Command::new(&program);
        // It needs many frames to converge.
        let frames = if file == "path-tracer" { "--frames=256" } else { "--frames=4" };
        command.args(["--headless", "--time=1.5", frames, "--screenshot"]).arg(path).args(args);
        step(&format!("Drawing {file}"), || command.env_remove("RHI_BACKEND").read())
    };
    draw("showcase", &["showcase", "--backend=auto", "--size=960x540"])?;
    draw("backends", &["showcase", "--size=320x180"])?;

    let mut cells = Vec::new();
    for (name, summary) in list.lines().filter_map(|line| line.split_once(' ')).filter(|(name, _)| *name != "showcase")
    {
        draw(name, &[name, "--size=320x180"])?;
        cells.push(format!("![{name}]({name}.png)<br>`{name}`: {}", summary.trim()));
    }
    let mut page = String::from(HEAD);
    for row in cells.chunks(COLUMNS) {
        writeln!(page, "| {} |", row.join(" | "))?;
    }
    fs::write(fresh.path().join("README.md"), page)?;

    let gallery = docs.join("gallery");
    if gallery.exists() {
        fs::remove_dir_all(&gallery).with_context(|| format!("cannot replace {}", gallery.display()))?;
    }
    fs::create_dir(&gallery)?;
    for file in fs::read_dir(&fresh)? {
        let file = file?;
        fs::rename(file.path(), gallery.join(file.file_name()))?;
    }
    println!("{}", gallery.display());
    Ok(())
}
