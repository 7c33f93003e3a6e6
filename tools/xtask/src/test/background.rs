//! A command that runs beside another, with its output held back until it is asked for.

use std::fs::File;
use std::io::{self, Seek};
use std::process::{Child, Command};

use anyhow::{Result, ensure};

pub struct Background {
    child: Child,
    output: File,
}

impl Background {
    pub fn start(command: &mut Command) -> Result<Self> {
        let output = tempfile::tempfile()?;
        Ok(Self { child: command.stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?, output })
    }

    /// Waits for it, and prints its output.
    pub fn finish(mut self) -> Result<()> {
        let status = self.child.wait()?;
        self.output.rewind()?;
        io::copy(&mut self.output, &mut io::stderr())?;
        ensure!(status.success(), "it ended with {status}");
        Ok(())
    }
}

/// The same command, which gives way to others where the system has `nice`.
pub fn at_low_priority(command: Command) -> Command {
    if !cfg!(unix) {
        return command;
    }
    let mut nice = Command::new("nice");
    nice.args(["-n", "19"]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => nice.env(name, value),
            None => nice.env_remove(name),
        };
    }
    nice
}
