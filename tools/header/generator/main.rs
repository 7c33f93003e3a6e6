//! Reads the source of `rhi-abi`, and writes the C header and the facts on which C and Rust must agree.
//!
//! cbindgen cannot do this on stable Rust, since nearly every type there is declared through a macro.

mod items;
mod macros;
mod write;

use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = Path::new("../../rhi-abi/src");
    println!("cargo::rerun-if-changed={}", source.display());
    // `cargo package` builds this away from the workspace, where there is no header to write.
    if !source.exists() {
        return Ok(());
    }
    let mut items = Vec::new();
    items::read_module(&source.join("lib.rs"), &mut items)?;
    let (declarations, facts) = write::all(&items);
    let out = env::var("OUT_DIR")?;
    fs::write(format!("{out}/rhi_plugin.h"), include_str!("frame.h").replace("/* DECLARATIONS */\n", &declarations))?;
    Ok(fs::write(format!("{out}/facts.rs"), format!("[\n{facts}]"))?)
}
