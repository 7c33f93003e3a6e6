//! Captures: the file, the recorder that writes it, and the replay that reads it.

mod calls;
mod file;
mod recorder;
pub mod replay;
mod start;
