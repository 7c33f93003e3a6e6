//! The conformance kit in Chromium.

use crate::browser::Browser;
use anyhow::{Context, Result, ensure};
use rhi_conformance::{Run, Status};
use serde_json::json;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(clap::Args)]
pub struct Options {
    /// Run only the cases whose names contain one of these
    filters: Vec<String>,
    /// Write what `rhi conform --json` prints to this file
    #[arg(long)]
    json: Option<PathBuf>,
    /// Hide Chromium's immediates, which other browsers lack
    #[arg(long)]
    without_immediates: bool,
    /// Be the child process that has the browser
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn run(site: &Path, options: &Options) -> Result<()> {
    if options.worker {
        return relay(site, options);
    }
    let mut worker = Command::new(env::current_exe()?);
    worker.args(env::args_os().skip(1)).arg("--worker");
    let report = Run::new(worker).run(&rhi_conformance::select(&options.filters)?, |result| {
        if matches!(result.status, Status::Failed | Status::DriverBug) {
            eprintln!("{} {}: {}", result.status, result.name, result.message);
        }
    })?;
    if let Some(path) = &options.json {
        fs::write(path, serde_json::to_string_pretty(&report)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("{}: {report}", report.adapter);
    ensure!(report.failed == 0, "{} cases failed", report.failed);
    Ok(())
}

fn relay(site: &Path, options: &Options) -> Result<()> {
    let mut browser = Browser::start(site)?;
    if options.without_immediates {
        browser.prepare_pages(
            "delete GPUSupportedLimits.prototype.maxImmediateSize; delete GPURenderPassEncoder.prototype.setImmediates",
        )?;
    }
    browser.open("stage.html?program=kit")?;
    rhi_conformance::relay(|name| {
        let answer = browser.evaluate(&format!("program.then(it => it.answer({}))", json!(name)))?;
        answer.as_str().map(String::from).context("the page gave no answer")
    })
}
