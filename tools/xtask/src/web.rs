//! `cargo xtask web`: building for a browser, and then running `rhi-web`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::dist::Dist;
use crate::drivers::Driver;
use crate::packages;
use crate::platform::{Platform, Profile};
use crate::process::Run;
use crate::standard_library::StandardLibrary;
use crate::workspace::{self, Metadata};

const TARGET: &str = "wasm32-unknown-unknown";

/// Each with its package and the features that it needs.
type Program = (&'static str, &'static str, &'static str);

const GAME: Program = ("game", "rhi-game", "");
const SAMPLES: Program = ("rhi-samples", "rhi-samples", "");
const REPLAY: Program = ("replay", "rhi-web-pages", "rhi-web-pages/replay");
const KIT: Program = ("kit", "rhi-web-pages", "rhi-web-pages/kit");
const DRAWS: Program = ("draws", "rhi-web-pages", "rhi-web-pages/draws");

/// A few of each kind of case, for the tests.
const SOME_CASES: [&str; 9] = [
    "buffers/",
    "uploads/shape/",
    "coordinates/",
    "bindings/",
    "depth-textures/",
    "draws/multi/",
    "idioms/loops-30-deep",
    "layout/",
    "queries/",
];

#[derive(clap::Args)]
pub struct Options {
    /// The port of localhost to serve on
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Only make the site, in target/site/
    #[arg(long, group = "task")]
    build: bool,
    /// Try every page of the site in Chromium
    #[arg(long, group = "task")]
    check: bool,
    /// Measure draws in Chromium, beside wgpu
    #[arg(long, group = "task")]
    bench: bool,
    /// Run the conformance kit in Chromium
    #[arg(long, group = "task")]
    conform: bool,
    /// Write what `rhi conform --json` prints to this file
    #[arg(long, value_name = "FILE", requires = "conform")]
    json: Option<PathBuf>,
    /// Hide Chromium's immediates, which other browsers lack
    #[arg(long, requires = "conform")]
    without_immediates: bool,
    /// Run only the cases whose names contain one of these
    #[arg(requires = "conform")]
    filters: Vec<String>,
}

pub fn cargo(subcommand: impl AsRef<OsStr>) -> Result<Command> {
    StandardLibrary::prepare(TARGET)?.cargo(subcommand)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    if options.conform || options.check || options.bench {
        packages::install(packages::BROWSER);
    }
    if options.conform {
        let mut command = Site::make("site-for-tests", "dev", &[GAME, KIT])?.task("conform");
        command.args(options.json.iter().flat_map(|file| [OsStr::new("--json"), file.as_ref()]));
        return command
            .args(options.without_immediates.then_some("--without-immediates"))
            .args(&options.filters)
            .exit_code();
    }
    if options.bench {
        return Site::make("site-for-tests", "release", &[DRAWS])?.task("bench").exit_code();
    }
    let site = Site::make("site", "web", &[GAME, SAMPLES, REPLAY])?;
    if options.check {
        packages::install(packages::RUN);
        let (dist, mut check) = (Dist::build(&Platform::Host, Profile::Debug)?.folder, site.task("check"));
        // The page's showcase has its minimap.
        check.arg(dist.join("rhi-samples")).env("RHI_PLUGIN_PATH", dist.join("examples"));
        check.envs(Driver::Swiftshader.install()?).exit_code()
    } else if options.build {
        println!("{}", site.folder.display());
        Ok(ExitCode::SUCCESS)
    } else {
        site.task("serve").arg(options.port.to_string()).exit_code()
    }
}

/// The game's page, and a part of the kit with and without the browser's immediates.
pub fn short_check() -> Result<()> {
    packages::install(packages::BROWSER);
    let site = Site::make("site-for-tests", "dev", &[GAME, KIT])?;
    site.task("check").run()?;
    site.task("conform").args(SOME_CASES).run()?;
    site.task("conform").args(["--without-immediates", "bindings/"]).run()
}

/// Clippy on all that builds only for a browser.
pub fn clippy() -> Result<Command> {
    let mut cargo = cargo("clippy")?;
    choose(&mut cargo, &[GAME, SAMPLES, REPLAY, KIT, DRAWS]);
    Ok(cargo)
}

fn choose<'a>(cargo: &'a mut Command, programs: &[Program]) -> &'a mut Command {
    for (name, package, features) in programs {
        cargo.args([format!("--bin={name}"), format!("--package={package}"), format!("--features={features}")]);
    }
    cargo.arg("--no-default-features")
}

struct Site {
    folder: PathBuf,
    tool: PathBuf,
}

impl Site {
    fn make(name: &str, profile: &str, programs: &[Program]) -> Result<Self> {
        // With the features of the whole workspace, it shares the tests' build.
        workspace::cargo().args(["build", "--workspace", "--bin=rhi-web"]).run()?;
        choose(cargo("build")?.args(["--profile", profile]), programs).run()?;
        let target = Metadata::read()?.target_directory;
        let built = target.join(TARGET).join(if profile == "dev" { "debug" } else { profile });
        let site = Self { folder: target.join(name), tool: target.join(Path::new("debug/rhi-web")) };
        site.task("make").args(programs.iter().map(|(name, ..)| built.join(format!("{name}.wasm")))).run()?;
        Ok(site)
    }

    fn task(&self, name: &str) -> Command {
        let mut command = Command::new(&self.tool);
        command.arg(&self.folder).arg(name);
        command
    }
}
