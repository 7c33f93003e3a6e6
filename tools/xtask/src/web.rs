use std::{
    ffi::OsStr,
    process::{Command, ExitCode},
};
#[derive(clap::Args)]
pub struct Options {}
pub fn run(_: &Options) -> anyhow::Result<ExitCode> {
    Ok(ExitCode::SUCCESS)
}
pub fn cargo(subcommand: impl AsRef<OsStr>) -> anyhow::Result<Command> {
    crate::standard_library::StandardLibrary::prepare("wasm32-unknown-unknown")?.cargo(subcommand)
}
