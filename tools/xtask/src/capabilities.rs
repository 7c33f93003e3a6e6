//! `cargo xtask capabilities`: docs/capabilities.md, from what `rhi info` prints.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::dist::Dist;
use crate::platform::{Platform, Profile};
use crate::process::{Run, step};
use crate::workspace::{self, Metadata};
use crate::{packages, wine};

const HEAD: &str = "# Capabilities

This page shows the features, limits and formats of each backend on the drivers below. Yours will differ, and `rhi info`
prints them. A device gets only the [portable limits](conventions.md#limits) and formats unless it asks for more.

`cargo xtask capabilities` writes the page from the output of `rhi info --json`.";

const FEATURES: &str = "## Features

A feature is `native` if the driver provides it, and `absent` if it cannot be had. It is `emulated` if the backend or the
host provides it with the same results. The documentation of `Features` says what each one is, and which a device must ask for.

`PRESENT` and `KEEPS_WINDOWS` are left out, since they depend on a display and `rhi info` opens none. Given a display,
every backend here has `PRESENT`, and none has `KEEPS_WINDOWS`.";

const FORMATS: &str = "## Formats

The letters say what a device with `Features::ADAPTER_FORMATS` can do with a format. Formats that are alike share a row.
The host [decodes](compressed-textures.md) the compressed formats that a driver lacks, and `Rgb9e5Ufloat` too.

| Letter | The format can be |
| --- | --- |
| S | Sampled |
| F | Filtered |
| T | A render target |
| B | Blended |
| R | Resolved |
| W | A storage texture |
| X | A storage texture that is both read and written |
| A number | Multisampled with that many samples |";

const LETTERS: [(&str, &str); 7] = [
    ("SAMPLED", "S"),
    ("FILTER", "F"),
    ("RENDER_TARGET", "T"),
    ("BLEND", "B"),
    ("RESOLVE", "R"),
    ("STORAGE", "W"),
    ("STORAGE_READ_WRITE", "X"),
];

#[derive(Deserialize)]
struct Report {
    backends: Vec<Backend>,
}

#[derive(Deserialize)]
struct Backend {
    name: String,
    adapters: Vec<Adapter>,
}

#[derive(Deserialize, PartialEq)]
struct Adapter {
    name: String,
    api: String,
    driver: String,
    features: BTreeMap<String, String>,
    limits: BTreeMap<String, u64>,
    formats: BTreeMap<String, Vec<String>>,
}

/// An adapter, under the name of its backend.
type Column = (String, Adapter);

pub fn regenerate(saved: &[PathBuf]) -> Result<()> {
    let read = |path: &PathBuf| fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    let reports = if saved.is_empty() { ask_this_machine()? } else { saved.iter().map(read).collect::<Result<_>>()? };
    let path = Metadata::read()?.workspace_root.join("docs/capabilities.md");
    fs::write(&path, page(&columns(&reports)?))?;
    println!("{}", path.display());
    Ok(())
}

fn ask_this_machine() -> Result<Vec<String>> {
    const INFO: [&str; 2] = ["info", "--json"];
    packages::install(packages::RUN);
    let native = |settings: &[(&str, &str)]| {
        let mut cargo = workspace::cargo();
        cargo.args(["run", "--quiet", "--package=rhi-cli", "--"]).args(INFO).envs(settings.iter().copied()).read()
    };
    let mut reports = step("Asking the drivers", || Ok(vec![native(&[])?, native(&rhi_testing::GL_4_3)?]))?;
    if wine::SUPPORTED {
        let scratch = tempfile::tempdir()?;
        let dist =
            step("Building for Windows", || Dist::build_in(scratch.path(), &Platform::windows()?, Profile::Debug))?;
        let mut wine = Command::new(std::env::current_exe()?);
        reports.push(step("Asking Wine", || wine.arg("wine").arg(dist.folder.join("rhi.exe")).args(INFO).read())?);
    }
    Ok(reports)
}

/// Each adapter once, in the order of the reports.
fn columns(reports: &[String]) -> Result<Vec<Column>> {
    let mut columns = Vec::<(String, Column)>::new();
    for report in reports {
        let report = report.trim_start_matches('\u{feff}');
        let Report { backends } = serde_json::from_str(report).context("that is not what `rhi info --json` prints")?;
        for Backend { name, adapters } in backends.into_iter().filter(|backend| backend.name != "null") {
            for adapter in adapters {
                let kin: Vec<_> = columns.iter().filter(|(backend, _)| *backend == name).collect();
                if kin.iter().all(|(_, (_, other))| *other != adapter) {
                    let title = if kin.is_empty() { name.clone() } else { format!("{name} ({})", kin.len() + 1) };
                    columns.push((name.clone(), (title, adapter)));
                }
            }
        }
    }
    ensure!(!columns.is_empty(), "no backend has an adapter");
    Ok(columns.into_iter().map(|(_, column)| column).collect())
}

fn page(columns: &[Column]) -> String {
    let adapters = columns.iter().map(|(title, adapter)| row(title, [&adapter.api, &adapter.name, &adapter.driver]));
    let adapters = table(["API", "Adapter", "Driver"], adapters);
    let titled = |rows: Vec<String>| table(columns.iter().map(|(title, _)| title), rows);
    let listed = |cells: Cells| titled(cells.iter().map(|(name, cells)| row(&format!("`{name}`"), cells)).collect());
    let features = listed(cells(columns, |adapter| &adapter.features, String::clone));
    let limits = listed(cells(columns, |adapter| &adapter.limits, u64::to_string));

    let mut alike = Vec::<(Vec<&str>, Vec<String>)>::new();
    for (name, cells) in cells(columns, |adapter| &adapter.formats, |uses| letters(uses)) {
        match alike.iter_mut().find(|(_, other)| *other == cells) {
            Some((names, _)) => names.push(name),
            None => alike.push((vec![name], cells)),
        }
    }
    let formats = titled(alike.iter().map(|(names, cells)| row(&names.join(", "), cells)).collect());
    [HEAD, &adapters, FEATURES, &features, "## Limits", &limits, FORMATS, &formats].join("\n\n") + "\n"
}

type Cells<'a> = BTreeMap<&'a str, Vec<String>>;

fn cells<T: 'static>(
    columns: &[Column],
    of: fn(&Adapter) -> &BTreeMap<String, T>,
    show: fn(&T) -> String,
) -> Cells<'_> {
    let names = columns.iter().flat_map(|(_, adapter)| of(adapter).keys());
    let cells = |name| columns.iter().map(|(_, adapter)| of(adapter).get(name).map(show).unwrap_or_default()).collect();
    names.map(|name: &String| (name.as_str(), cells(name))).collect()
}

fn letters(uses: &[String]) -> String {
    let letters: String =
        LETTERS.iter().filter(|(name, _)| uses.iter().any(|used| used == name)).map(|(_, letter)| *letter).collect();
    let samples = uses.iter().filter_map(|used| used.strip_prefix("SAMPLES_"));
    samples.fold(if letters.is_empty() { "none".into() } else { letters }, |text, count| format!("{text} {count}"))
}

fn row(first: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    cells.into_iter().fold(format!("| {first} |"), |row, cell| format!("{row} {} |", cell.as_ref().replace('|', "\\|")))
}

fn table(titles: impl IntoIterator<Item = impl AsRef<str>> + Clone, rows: impl IntoIterator<Item = String>) -> String {
    let head = [row("", titles.clone()), row("---", titles.into_iter().map(|_| "---"))];
    head.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapter_is_listed_once_and_like_formats_share_a_row() {
        let report = |api: &str, support: &str| {
            let adapter = serde_json::json!({
                "name": "a|b", "api": api, "driver": "d", "features": { "BC": support }, "limits": { "max_x": 4 },
                "formats": { "R8": ["SAMPLED", "SAMPLES_4"], "Rg8": ["SAMPLED", "SAMPLES_4"], "Z": [] },
            });
            serde_json::json!({ "backends": [{ "name": "gl", "adapters": [adapter] }] }).to_string()
        };
        let reports = [report("4.6", "native"), report("4.6", "native"), report("4.3", "emulated")];
        let page = page(&columns(&reports).unwrap());
        for line in [
            "| gl (2) | 4.3 | a\\|b | d |",
            "| `BC` | native | emulated |",
            "| R8, Rg8 | S 4 | S 4 |",
            "| Z | none | none |",
        ] {
            assert!(page.lines().any(|other| other == line), "{line} in {page}");
        }
    }
}
