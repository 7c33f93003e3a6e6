//! `rhi info`: the plugins that were found, and what their backends can do.

mod probe;
mod report;
mod text;

use anyhow::Result;
pub use report::{Adapter, Report};
use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Use the plugins in this folder and no others
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Start one backend in this process, and print its adapters for the parent
    #[arg(long, hide = true, value_name = "BACKEND")]
    probe: Option<String>,
}

pub fn gather(root: &rhi::Root, plugins: Option<&Path>) -> Report {
    Report::new(root, |backend| probe::ask(backend, plugins))
}

pub fn run(args: Args) -> Result<()> {
    // SAFETY: the user installed or named these plugins, and so trusts them.
    let root = unsafe { rhi_bundle::root(args.plugins.as_deref()) }?;
    if let Some(backend) = &args.probe {
        return probe::answer(&root, backend);
    }
    root.check_config()?;
    let report = gather(&root, args.plugins.as_deref());
    let text = if args.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    match writeln!(io::stdout(), "{}", text.trim_end()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
