//! Makes and serves the site, and drives it in Chromium. `cargo xtask web` builds what it needs, and runs it.

mod browser;
mod checks;
mod kit;
mod server;
mod site;

use anyhow::Result;
use browser::Browser;
use clap::{Parser, Subcommand};
use std::path::PathBuf;

#[derive(Parser)]
struct Arguments {
    /// The site's folder
    site: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Fill the folder with the pages, and with these WebAssembly programs
    Make { programs: Vec<PathBuf> },
    /// Serve it on localhost
    Serve { port: u16 },
    /// Run the conformance kit
    Conform(kit::Options),
    /// Try the game's page and, given the desktop's `rhi-samples`, all the others
    Check { samples: Option<PathBuf> },
    /// Measure draws beside wgpu
    Bench,
}

fn main() -> Result<()> {
    let Arguments { site, task } = Arguments::parse();
    match task {
        Task::Make { programs } => site::make(&site, &programs),
        Task::Serve { port } => {
            let (address, serving) = server::start(&site, port)?;
            println!("Serving {} at {address}", site.display());
            serving.join().map_err(|_| anyhow::anyhow!("the server stopped"))
        }
        Task::Conform(options) => kit::run(&site, &options),
        Task::Check { samples } => checks::run(&site, samples.as_deref()),
        Task::Bench => {
            let mut browser = Browser::start(&site)?;
            browser.open("stage.html?program=draws")?;
            let rows: Vec<String> = serde_json::from_value(browser.evaluate("program.then(it => it.measure())")?)?;
            println!(
                "{:<18}{:>8}{:>8}{:>8}{:>12}\n{}",
                "ns for a draw",
                "draws",
                "rhi",
                "wgpu",
                "wgpu ÷ rhi",
                rows.join("\n")
            );
            Ok(())
        }
    }
}
