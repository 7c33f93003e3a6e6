//! Running drivers in a child process, so that one that crashes or hangs costs only its own answers.

use anyhow::{Context, Result, bail, ensure};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    env,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

/// Tells an answer from whatever a driver prints.
const MARK: &str = "rhi-probe: ";
const PATIENCE: Duration = Duration::from_secs(60);

/// The child's side.
pub fn answer(answer: &impl Serialize) -> Result<()> {
    println!("\n{MARK}{}", serde_json::to_string(answer)?);
    Ok(())
}

/// This program again, with one of its subcommands.
pub fn command(subcommand: &str, plugins: Option<&Path>) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    // The parent has already logged the plugins that it skipped.
    command.arg(subcommand).env("RUST_LOG", env::var("RUST_LOG").unwrap_or("off".into()));
    if let Some(folder) = plugins {
        command.arg("--plugins").arg(folder);
    }
    Ok(command)
}

/// Gives `take` each answer for as long as it returns true. An error completes the sentence "the child …".
pub fn listen<T: DeserializeOwned + Send + 'static>(
    command: &mut Command,
    doing: &str,
    mut take: impl FnMut(T) -> bool,
) -> Result<()> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("could not be run")?;
    let output = BufReader::new(child.stdout.take().context("has no output")?);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let lines = output.split(b'\n').map_while(Result::ok);
        let mut answers =
            lines.filter_map(|line| serde_json::from_slice::<T>(line.strip_prefix(MARK.as_bytes())?).ok());
        answers.try_for_each(|answer| sender.send(answer))
    });
    let end = loop {
        match receiver.recv_timeout(PATIENCE).map(&mut take) {
            Ok(true) => {}
            end => break end.err(),
        }
    };
    if end != Some(RecvTimeoutError::Disconnected) {
        child.kill()?;
    }
    let status = child.wait()?;
    if end == Some(RecvTimeoutError::Timeout) {
        bail!("did not answer within {PATIENCE:?} while {doing}");
    }
    ensure!(end.is_none() || status.success(), "crashed while {doing} ({status})");
    Ok(())
}

/// The first answer of a child that gives its own error as text.
pub fn ask<T: DeserializeOwned + Send + 'static>(command: &mut Command, doing: &str) -> Result<Result<T, String>> {
    let mut first = None;
    listen(command, doing, |answer| first.replace(answer).is_some())?;
    first.context("ended without an answer")
}
