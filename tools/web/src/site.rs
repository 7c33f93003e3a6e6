//! Putting the site together.

use anyhow::{Context, Result};
use serde_json::{Map, json};
use std::{
    fs,
    path::{Path, PathBuf},
};
use wasm_bindgen_cli_support::Bindgen;

const HERE: &str = env!("CARGO_MANIFEST_DIR");
/// A page has no compiler of GLSL or HLSL, and cannot wait for a task stage.
const DESKTOP_ONLY: [&str; 2] = ["languages", "meshlets"];

pub fn make(site: &Path, programs: &[PathBuf]) -> Result<()> {
    if site.join("programs.json").exists() {
        fs::remove_dir_all(site)?;
    }
    fs::create_dir_all(site.join("pictures"))?;
    for file in fs::read_dir(Path::new(HERE).join("site"))? {
        let file = file?;
        fs::copy(file.path(), site.join(file.file_name()))?;
    }
    let mut sizes = Map::new();
    for program in programs {
        let name = program.file_stem().and_then(|stem| stem.to_str()).context("a program has no name")?;
        let mut bindgen = Bindgen::new();
        bindgen.input_path(program).web(true)?.typescript(false).remove_name_section(true).generate(site.join(name))?;
        sizes.insert(name.into(), site.join(name).join(format!("{name}_bg.wasm")).metadata()?.len().into());
    }
    fs::write(site.join("programs.json"), json!(sizes).to_string())?;

    let gallery = Path::new(HERE).join("../../docs/gallery");
    let (page, mut samples) = (fs::read_to_string(gallery.join("README.md"))?, Vec::new());
    let captions = page.split('|').filter_map(|cell| cell.trim().split_once("<br>`")?.1.split_once("`: "));
    let showcase = ("showcase", "A small game: roll the ball with W, A, S and D");
    for (name, summary) in [showcase].into_iter().chain(captions).filter(|(name, _)| !DESKTOP_ONLY.contains(name)) {
        let picture = format!("{name}.png");
        fs::copy(gallery.join(&picture), site.join("pictures").join(picture))?;
        samples.push(json!({ "name": name, "summary": summary.replace("FILE's", "A") }));
    }
    Ok(fs::write(site.join("samples.json"), json!(samples).to_string())?)
}

/// The bytes that a visitor downloads for a file or a folder, from a server that deflates.
pub fn compressed_size(path: &Path) -> Result<usize> {
    if path.is_dir() {
        return fs::read_dir(path)?.map(|entry| compressed_size(&entry?.path())).sum();
    }
    Ok(miniz_oxide::deflate::compress_to_vec(&fs::read(path)?, 6).len())
}
