//! `rhi doctor`: one page on how rhi works on this machine, to attach to a bug report.

mod benchmark;
mod page;
mod privacy;
mod tour;

use crate::{child, conform::Progress, info};
use anyhow::{Context, Error, Result};
use rhi_conformance::Run;
use std::{
    fs::File,
    io::Write,
    path::PathBuf,
    process::{Command, ExitCode},
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the page
    #[arg(long, value_name = "FILE", default_value = "rhi-doctor.html")]
    html: PathBuf,
    /// Load the plugins in this folder and nothing else
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Run only the cases whose names contain one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    cases: Vec<String>,
    /// Be the child process that times this backend and adapter
    #[arg(long, hide = true, num_args = 2, allow_hyphen_values = true)]
    time: Vec<String>,
    /// Be the child process that shows a window on these backends
    #[arg(long, hide = true)]
    tour: Vec<String>,
}

/// What was found on one adapter.
struct Checkup {
    backend: String,
    adapter: String,
    kit: Result<rhi_conformance::Report>,
    timing: Result<benchmark::Timing>,
}

struct Findings {
    info: info::Report,
    checkups: Vec<Checkup>,
    tour: tour::Tour,
}

impl Findings {
    /// A backend without a driver is none, nor is a machine without a display.
    fn problems(&self) -> usize {
        let of_one = |it: &Checkup| it.kit.as_ref().map_or(1, |kit| kit.failed) + usize::from(it.timing.is_err());
        self.checkups.iter().map(of_one).sum::<usize>() + self.tour.problems() + usize::from(self.checkups.is_empty())
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    // SAFETY: the user installed or named these plugins, and so trusts them.
    let root = unsafe { rhi_bundle::root(args.plugins.as_deref()) }?;
    if let [backend, adapter] = &args.time[..] {
        let timing = benchmark::run(&root, backend, adapter).map_err(|error| error.to_string());
        return child::answer(&timing).map(|()| ExitCode::SUCCESS);
    }
    if !args.tour.is_empty() {
        return tour::show(&root, &args.tour).map(|()| ExitCode::SUCCESS);
    }
    let cases = rhi_conformance::select(&args.cases)?;
    // Before the run, so that a wrong path does not cost its results.
    let mut file = File::create(&args.html).with_context(|| format!("cannot write {}", args.html.display()))?;
    let command = |subcommand| child::command(subcommand, args.plugins.as_deref());

    let info = info::gather(&root, args.plugins.as_deref());
    // The null backend accepts draws, but makes no picture.
    let real = info.backends.iter().filter(|backend| backend.name != "null");
    let drawing = real.filter(|backend| backend.adapters.iter().any(info::Adapter::draws));
    // The window comes first, while the user is still watching.
    let tour = tour::watch(command("doctor")?, drawing.clone().map(|backend| &*backend.name));
    let mut checkups = Vec::new();
    for backend in drawing {
        let mut names: Vec<_> = backend.adapters.iter().map(|adapter| &adapter.name).collect();
        // Twins cannot be told apart by name.
        names.dedup();
        for adapter in names {
            eprintln!("Checking {} on {}", backend.name, crate::printable(adapter));
            let timing = child::ask(command("doctor")?.args(["--time", &backend.name, adapter]), "drawing");
            checkups.push(Checkup {
                timing: timing.context("the benchmark").and_then(|timing| timing.map_err(Error::msg)),
                kit: run_kit(command("conform")?, &backend.name, adapter, &cases),
                backend: backend.name.clone(),
                adapter: adapter.clone(),
            });
        }
    }

    let findings = Findings { info, checkups, tour };
    let page = privacy::without_folders(page::html(&findings)?, &findings.info, args.plugins.as_deref());
    file.write_all(page.as_bytes()).context("cannot write the page")?;
    println!("{}; attach {} to your report", page::verdict(&findings), args.html.display());
    Ok(if findings.problems() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_kit(mut worker: Command, backend: &str, adapter: &str, cases: &[String]) -> Result<rhi_conformance::Report> {
    worker.args(["--worker", &format!("--backend={backend}"), &format!("--adapter={adapter}")]);
    let mut progress = Progress::new(cases.len())?;
    Run::new(worker).run(cases, |result| progress.show(result))
}
