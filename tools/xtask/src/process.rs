//! Running other programs, with failures that name them.

use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Ways to run a command to its end.
pub trait Run {
    /// Runs it and returns its exit code, to be passed on.
    fn exit_code(&mut self) -> Result<ExitCode>;
    /// Runs it; anything but success is an error.
    fn run(&mut self) -> Result<()>;
    /// Like [`Run::run`], but returns its trimmed output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn exit_code(&mut self) -> Result<ExitCode> {
        let status = self.status().with_context(|| cannot_start(self))?;
        let code = status.code().with_context(|| failed(self, status))?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), failed(self, status));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        ensure!(output.status.success(), failed(self, output.status));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

pub fn failed(command: &Command, status: ExitStatus) -> String {
    let words: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
    format!("`{} {}` ended with {status}", command.get_program().display(), words.join(" "))
}

/// Announces a long piece of work, does it, and says how long it took.
pub fn step<T>(title: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {title}");
    let start = Instant::now();
    let result = work().with_context(|| format!("{title} failed"))?;
    eprintln!("    done in {:.0} s", start.elapsed().as_secs_f32());
    Ok(result)
}
