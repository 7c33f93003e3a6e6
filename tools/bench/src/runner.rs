//! Running jobs against each other: each in a process of its own, taking turns.

use crate::job::{Job, Task};
use anyhow::{Context, Result, ensure};
use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};
use tempfile::TempDir;

/// Without this, how often malloc returns memory to the kernel can decide a comparison.
const STEADY_MALLOC: &str = "glibc.malloc.trim_threshold=4000000000:glibc.malloc.mmap_max=0:glibc.malloc.mxfast=0";

/// One job's figures. Those at the same place in a comparison were taken one right after the other.
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn median(&self) -> f64 {
        median(self.0.clone())
    }

    /// The median of the paired ratios, which cancels the machine's drift.
    pub fn over(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(this, other)| this / other).collect())
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

pub struct Runner {
    scratch: TempDir,
    /// How often each job's process is started, since its memory lies differently each time.
    launches: usize,
}

impl Runner {
    pub fn new(launches: usize) -> Result<Self> {
        Ok(Self { scratch: tempfile::tempdir()?, launches })
    }

    /// Takes `rounds` figures from each launch of each job.
    pub fn compare<const N: usize>(&self, jobs: [Job; N], rounds: usize) -> Result<[Samples; N]> {
        let mut samples = jobs.map(|_| Samples(Vec::new()));
        for launch in 0..self.launches {
            let mut workers = jobs.iter().map(|&job| self.start(job)).collect::<Result<Vec<_>>>()?;
            for round in 0..rounds {
                for index in (0..N).map(|turn| (turn + round + launch) % N) {
                    samples[index].0.push(workers[index].sample()?);
                }
            }
        }
        Ok(samples)
    }

    /// Takes one figure from each of `rounds` times as many launches, with only one process alive at a time.
    pub fn compare_launches<const N: usize>(&self, jobs: [Job; N], rounds: usize) -> Result<[Samples; N]> {
        let mut samples = jobs.map(|_| Samples(Vec::new()));
        for round in 0..rounds * self.launches {
            for index in (0..N).map(|turn| (turn + round) % N) {
                samples[index].0.push(self.once(jobs[index])?);
            }
        }
        Ok(samples)
    }

    pub fn once(&self, job: Job) -> Result<f64> {
        let start = Instant::now();
        let mut worker = self.start(job)?;
        if let Task::FirstFrame(_) = job.task { Ok(start.elapsed().as_nanos() as f64) } else { worker.sample() }
    }

    fn start(&self, job: Job) -> Result<Worker> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("work").arg(serde_json::to_string(&job)?).stdin(Stdio::piped()).stdout(Stdio::piped());
        job.driver.select(&mut command, self.scratch.path())?;
        // What is measured once has no steady state, and pays for its memory as a game would.
        if !matches!(job.task, Task::FirstFrame(_) | Task::Level(_)) {
            command.env("GLIBC_TUNABLES", STEADY_MALLOC);
        }
        if let Task::Pipeline(..) | Task::Hitch(..) = job.task {
            command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0");
        }
        let mut child = command.spawn()?;
        let answers = BufReader::new(child.stdout.take().context("the worker has no output")?);
        let mut worker = Worker { job, child, answers };
        worker.answer()?;
        Ok(worker)
    }
}

struct Worker {
    job: Job,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn sample(&mut self) -> Result<f64> {
        self.child.stdin.as_mut().context("the worker has no input")?.write_all(b"\n")?;
        self.answer()
    }

    fn answer(&mut self) -> Result<f64> {
        let mut line = String::new();
        ensure!(self.answers.read_line(&mut line)? > 0, "{:?} ended with {}", self.job, self.child.wait()?);
        line.trim().parse().with_context(|| format!("{:?} answered {line:?}", self.job))
    }
}

impl Drop for Worker {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
