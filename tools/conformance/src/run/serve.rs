//! The child process, as a run speaks to it.

use super::{Answerer, CLOSE, MARK};
use anyhow::Result;
use rhi::{DeviceDesc, Root};
use std::{
    io::{self, Write},
    process,
    sync::mpsc::{self, Receiver},
    thread,
};

/// Answers a [`Run`](crate::Run) on the standard input and output, with devices that are opened as `desc` says.
///
/// `root` is a `Result` so that the run can tell why there is none. The process exits if the run goes away.
pub fn serve(root: rhi::Result<Root>, desc: &DeviceDesc) -> Result<()> {
    let mut answerer = std::cell::LazyCell::new(|| Answerer::new(root, desc));
    relay(|name| answerer.answer(name))
}

/// As [`serve`], for an [`Answerer`] that is elsewhere, such as in a browser.
pub fn relay(mut answer: impl FnMut(Option<&str>) -> Result<String>) -> Result<()> {
    let requests = requests();
    send(&answer(None)?)?;
    requests.iter().take_while(|request| request != CLOSE).try_for_each(|name| send(&answer(Some(&name))?))
}

/// Reads on a thread of its own, so that even a worker that hangs ends with its parent.
fn requests() -> Receiver<String> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        process::exit(1);
    });
    requests
}

fn send(reply: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(format!("{MARK}{reply}\n").as_bytes())?;
    Ok(output.flush()?)
}
