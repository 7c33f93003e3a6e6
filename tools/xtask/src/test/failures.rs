//! Repeats what failed tests said, since the summary is often all of a long log that anyone sees.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::process::{cannot_start, failed};

/// Of each test.
const MOST_LINES: usize = 30;

/// Runs `cargo test`, and passes its output on.
pub fn run_tests(cargo: &mut Command) -> Result<()> {
    let mut child = cargo.stdout(Stdio::piped()).spawn().with_context(|| cannot_start(cargo))?;
    let reports = pass_on(BufReader::new(child.stdout.take().context("cargo has no output")?), &mut io::stdout())?;
    let status = child.wait()?;
    ensure!(status.success(), "{}{reports}", failed(cargo, status));
    Ok(())
}

/// Gives the start of each failed test's report, without its backtrace.
fn pass_on(output: impl BufRead, to: &mut impl Write) -> io::Result<String> {
    let (mut reports, mut room) = (String::new(), 0);
    for line in output.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        writeln!(to, "{line}")?;
        match line.trim_end() {
            title if title.starts_with("---- ") && title.ends_with(" stdout ----") => room = MOST_LINES,
            "stack backtrace:" | "failures:" => room = 0,
            _ => {}
        }
        if room > 0 && !line.trim().is_empty() {
            reports += &format!("\n    {}", line.trim_end());
            room -= 1;
        }
    }
    Ok(reports)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_of_each_failure_are_kept_and_everything_is_passed_on() {
        let output = "test a ... FAILED\ntest b ... FAILED\n\nfailures:\n\n---- a stdout ----\n\nit is 2, not 3\n\
                      stack backtrace:\n   0: main\n---- b stdout ----\nno driver\n\nfailures:\n    a\n    b\n";
        let mut passed_on = Vec::new();
        let reports = pass_on(output.as_bytes(), &mut passed_on).unwrap();
        assert_eq!(reports, "\n    ---- a stdout ----\n    it is 2, not 3\n    ---- b stdout ----\n    no driver");
        assert_eq!(passed_on, output.as_bytes());
    }
}
