//! `rhi conform`.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rhi::DeviceDesc;
use rhi_conformance::{CaseResult, DriverBug, Run, Status};
use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::Duration,
};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the cases whose names contain one of these; `*` stands for any text
    filters: Vec<String>,
    /// Leave out the cases whose names contain one of these
    #[arg(long, value_name = "FILTER", value_delimiter = ',')]
    without: Vec<String>,
    /// The backend to check
    #[arg(long, value_name = "NAME")]
    backend: Option<String>,
    /// `software`, `discrete`, `integrated`, or part of the adapter's name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Load the plugins in this folder and nothing else
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Write a page with the expected, actual and difference pictures of each failure
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the names of the cases instead of running them
    #[arg(long)]
    list: bool,
    /// How long one case may take before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Read more declarations of driver bugs from this JSON file
    #[arg(long, value_name = "FILE")]
    driver_bugs: Option<PathBuf>,
    /// Be the child process that runs the cases
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    if args.worker {
        return serve(args);
    }
    let mut names = rhi_conformance::select(&args.filters)?;
    if !args.without.is_empty() {
        let unwanted = rhi_conformance::select(&args.without)?;
        names.retain(|name| !unwanted.contains(name));
    }
    if args.list {
        writeln!(io::stdout(), "{}", if args.json { serde_json::to_string(&names)? } else { names.join("\n") })?;
        return Ok(ExitCode::SUCCESS);
    }

    let mut worker = Command::new(env::current_exe()?);
    worker.args(["conform", "--worker"]).args(env::args_os().skip(2));
    let mut run = Run::new(worker);
    run.timeout = Duration::from_secs(args.timeout.into());
    if let Some(path) = &args.driver_bugs {
        run.driver_bugs = read_driver_bugs(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    // Before the run, so that a wrong path does not cost its results.
    let create = |path: &PathBuf| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let page = args.html.as_ref().map(create).transpose()?;

    let mut progress = Progress::new(names.len())?;
    let report = run.run(&names, |result| progress.show(result));
    drop(progress);
    let report = report?;

    if let Some(mut page) = page {
        page.write_all(report.html().as_bytes()).context("cannot write the HTML report")?;
    }
    let text = if args.json { serde_json::to_string_pretty(&report)? } else { format!("{}: {report}", report.adapter) };
    writeln!(io::stdout(), "{text}")?;
    Ok(if report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve(args: &Args) -> Result<ExitCode> {
    let mut desc = DeviceDesc::new();
    desc.backend.clone_from(&args.backend);
    desc.adapter.clone_from(&args.adapter);
    // SAFETY: the user asks for these plugins to be run, and a crash ends only this worker.
    rhi_conformance::serve(unsafe { rhi_bundle::root(args.plugins.as_deref()) }, &desc)?;
    Ok(ExitCode::SUCCESS)
}

fn read_driver_bugs(path: &Path) -> Result<Vec<DriverBug>> {
    DriverBug::parse(&fs::read_to_string(path)?)
}

/// A bar on a terminal, and elsewhere a line for each group of cases.
pub struct Progress {
    bar: ProgressBar,
    total: usize,
    group: String,
}

impl Progress {
    pub fn new(total: usize) -> Result<Self> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?;
        Ok(Self {
            bar: ProgressBar::new(total as u64).with_style(style).with_finish(ProgressFinish::AndClear),
            total,
            group: String::new(),
        })
    }

    pub fn show(&mut self, CaseResult { name, status, message, .. }: &CaseResult) {
        self.bar.inc(1);
        self.bar.set_message(name.clone());
        if let Some((group, _)) = name.split_once('/').filter(|(group, _)| self.bar.is_hidden() && *group != self.group)
        {
            eprintln!("[{}/{}] {group}", self.bar.position(), self.total);
            self.group = group.into();
        }
        if matches!(status, Status::Failed | Status::DriverBug) {
            // The reports have the evidence for a declared bug.
            let lines = message.lines().take(if *status == Status::Failed { usize::MAX } else { 1 });
            self.bar.suspend(|| eprintln!("{status} {name}: {}", lines.collect::<Vec<_>>().join("\n    ")));
        }
    }
}
