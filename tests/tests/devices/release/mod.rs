//! What users hold of a release goes on working. The files are in `tests/released`.

pub mod captures;
mod config;
mod programs;
mod results;
