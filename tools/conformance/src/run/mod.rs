//! Running cases in a child process that can be replaced.

mod answer;
mod serve;
mod worker;

pub use answer::Answerer;
pub use serve::{relay, serve};

use crate::{AdapterSummary, CaseResult, DriverBug, Report, Status, cases, driver_bug::judge};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::{
    process::Command,
    time::{Duration, Instant},
};
use wildmatch::WildMatch;
use worker::Worker;

/// Starts each of a worker's replies, since drivers write to the standard output too.
const MARK: &str = "\u{1e}rhi-conform ";

/// The request to close the devices and exit. Every other request is the name of a case.
const CLOSE: &str = "close";

#[derive(Serialize, Deserialize)]
enum Reply {
    Ready(AdapterSummary),
    Unavailable(String),
    Done(Findings),
}

/// What became of a case, before debug reports and declarations are weighed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Findings {
    pub result: CaseResult,
    /// Whether it failed by a comparison, and not by a call's error, a crash or a hang.
    pub has_wrong_values: bool,
    pub reports: Vec<String>,
}

/// The names of the cases that contain one of `filters`, in which `*` stands for any text; with none, of all cases.
pub fn select(filters: &[String]) -> Result<Vec<String>> {
    let names: Vec<_> = cases::all().into_iter().map(|case| case.name).collect();
    let mut chosen = vec![filters.is_empty(); names.len()];
    for filter in filters {
        let pattern = WildMatch::new_case_insensitive(&format!("*{}*", filter.trim()));
        ensure!(names.iter().any(|name| pattern.matches(name)), "no case has {filter:?} in its name");
        names.iter().zip(&mut chosen).for_each(|(name, chosen)| *chosen |= pattern.matches(name));
    }
    Ok(names.into_iter().zip(chosen).filter_map(|(name, chosen)| chosen.then_some(name)).collect())
}

/// How to run cases.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run {
    /// Starts a program that calls [`serve`].
    pub worker: Command,
    /// How long one case may take before it counts as hung.
    pub timeout: Duration,
    /// Declarations besides those that the kit holds.
    pub driver_bugs: Vec<DriverBug>,
}

impl Run {
    /// A run with a minute for each case.
    pub fn new(worker: Command) -> Self {
        Self { worker, timeout: Duration::from_secs(60), driver_bugs: Vec::new() }
    }

    /// Runs the cases that [`select`] gave, and passes each result to `progress`. It fails only if no device opens.
    pub fn run(mut self, names: &[String], mut progress: impl FnMut(&CaseResult)) -> Result<Report> {
        self.driver_bugs.extend(DriverBug::built_in()?);
        // Vulkan's layer would fall silent after ten reports with one id, and later cases would pass.
        self.worker.env("VK_KHRONOS_VALIDATION_ENABLE_MESSAGE_LIMIT", "false");
        let (first, adapter) = Worker::start(&mut self.worker, self.timeout)?;
        let mut worker = Some(first);
        let mut results = Vec::new();
        for name in names {
            let start = Instant::now();
            let findings = self.run_case(&mut worker, name).unwrap_or_else(|error| Findings {
                result: failure(name, &error),
                has_wrong_values: false,
                reports: Vec::new(),
            });
            let bugs: Vec<_> = self.driver_bugs.iter().filter(|bug| bug.covers(&adapter, name)).collect();
            let result = CaseResult { milliseconds: start.elapsed().as_millis() as u64, ..judge(findings, &bugs) };
            progress(results.push_mut(result));
        }
        if let Some(Err(error)) = worker.map(|worker| worker.close(self.timeout)) {
            progress(results.push_mut(failure("closing the device", &error)));
        }
        Ok(Report::new(adapter, results))
    }

    /// Leaves a worker in `idle` only if it has answered.
    fn run_case(&mut self, idle: &mut Option<Worker>, name: &str) -> Result<Findings> {
        let mut worker = match idle.take() {
            Some(worker) => worker,
            None => Worker::start(&mut self.worker, self.timeout)?.0,
        };
        let findings = worker.run(name, self.timeout)?;
        *idle = Some(worker);
        Ok(findings)
    }
}

fn failure(name: &str, error: &anyhow::Error) -> CaseResult {
    CaseResult::new(name, Status::Failed, format!("{error:#}"))
}
