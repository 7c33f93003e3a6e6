//! A child process, as its parent sees it.

use super::{CLOSE, Findings, MARK, Reply};
use crate::AdapterSummary;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

/// A short limit for cases must not fail a driver that is only slow to start.
const LEAST_TIME_TO_START: Duration = Duration::from_secs(120);

/// It is killed when dropped.
pub struct Worker {
    child: Child,
    replies: Receiver<Reply>,
}

impl Worker {
    pub fn start(command: &mut Command, timeout: Duration) -> Result<(Self, AdapterSummary)> {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start a worker")?;
        let (sender, replies) = mpsc::channel();
        let output = child.stdout.take().context("the worker has no output")?;
        thread::spawn(move || relay(output, &sender));
        let mut worker = Self { child, replies };
        match worker.reply(timeout.max(LEAST_TIME_TO_START)).context("cannot open a device")? {
            Reply::Ready(adapter) => Ok((worker, adapter)),
            Reply::Unavailable(cause) => bail!(cause),
            Reply::Done(_) => bail!("the worker answered out of turn"),
        }
    }

    pub fn run(&mut self, name: &str, timeout: Duration) -> Result<Findings> {
        self.request(name);
        let Reply::Done(findings) = self.reply(timeout)? else { bail!("the worker answered out of turn") };
        Ok(findings)
    }

    pub fn close(mut self, timeout: Duration) -> Result<()> {
        self.request(CLOSE);
        let status = self.exit_status(timeout)?;
        ensure!(status.success(), crashed(status));
        Ok(())
    }

    fn request(&mut self, line: &str) {
        // A write fails only if the worker is gone, which waiting for it reports.
        let _ = self.child.stdin.as_mut().map(|input| input.write_all(format!("{line}\n").as_bytes()));
    }

    fn reply(&mut self, timeout: Duration) -> Result<Reply> {
        match self.replies.recv_timeout(timeout) {
            Ok(reply) => Ok(reply),
            Err(RecvTimeoutError::Timeout) => Err(hung(timeout)),
            Err(RecvTimeoutError::Disconnected) => Err(crashed(self.exit_status(timeout)?)),
        }
    }

    fn exit_status(&mut self, timeout: Duration) -> Result<ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < timeout {
            match self.child.try_wait()? {
                Some(status) => return Ok(status),
                None => thread::sleep(Duration::from_millis(10)),
            }
        }
        Err(hung(timeout))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn hung(timeout: Duration) -> anyhow::Error {
    anyhow!("hung: no answer in {timeout:?}")
}

fn crashed(status: ExitStatus) -> anyhow::Error {
    anyhow!("crashed: the process ended with {status}")
}

/// Passes replies to `replies`, and whatever a driver prints to the standard error, where it cannot spoil the JSON.
fn relay(output: ChildStdout, replies: &Sender<Reply>) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match line.split_once(MARK).and_then(|(_, json)| serde_json::from_str(json).ok()) {
            Some(reply) => drop(replies.send(reply)),
            None => eprintln!("{line}"),
        }
    }
}
