//! The findings, as a web page that needs no other file.

use super::{Checkup, Findings, benchmark::DRAWS, tour::Tour};
use anyhow::Result;
use html_escape::encode_text;
use std::{env, fmt::Write};

const STYLE: &str = "
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #8886 }
h2 { margin-top: 2.5rem }
";

pub fn verdict(findings: &Findings) -> String {
    match findings.problems() {
        0 => "No problem was found".into(),
        1 => "1 problem was found".into(),
        count => format!("{count} problems were found"),
    }
}

pub fn html(findings: &Findings) -> Result<String> {
    let Findings { info, checkups, tour } = findings;
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>rhi doctor</title>\n\
         <style>{}{STYLE}</style>\n<h1>rhi doctor: {}</h1>\n",
        rhi_conformance::Report::STYLE,
        verdict(findings).to_lowercase(),
    );
    let (build, threads) =
        (if cfg!(debug_assertions) { "debug" } else { "release" }, std::thread::available_parallelism()?);
    let (version, abi, os, arch) = (info.version, &info.abi, env::consts::OS, env::consts::ARCH);
    writeln!(page, "<p>rhi {version} ({build} build), plugin ABI {abi}, on {os} {arch} with {threads} threads.</p>")?;

    page += "<h2>Adapters</h2>\n";
    let unusable = info.backends.iter().filter_map(|it| Some(vec![it.name.clone(), "none".into(), it.error.clone()?]));
    let head = ["Backend", "Adapter", "Conformance", "CPU time a draw", "Time a frame"];
    table(&mut page, &head, checkups.iter().map(summary).chain(unusable))?;
    writeln!(
        page,
        "<p>The times are medians over frames of {DRAWS} small draws. A frame's time includes the GPU's.</p>"
    )?;

    page += "<h2>Switching in a window</h2>\n";
    window(&mut page, tour)?;
    for kit in checkups.iter().filter_map(|checkup| checkup.kit.as_ref().ok()) {
        writeln!(page, "<h2>{}</h2>\n{}", encode_text(&kit.adapter.to_string()), kit.html_sections())?;
    }
    writeln!(page, "<h2>Plugins and capabilities</h2>\n<details><summary>As rhi info prints them</summary>")?;
    writeln!(page, "<pre>{}</pre></details>\n</html>", encode_text(&info.to_string()))?;
    Ok(page)
}

fn summary(Checkup { backend, adapter, kit, timing }: &Checkup) -> Vec<String> {
    let mut row = vec![backend.clone(), adapter.clone()];
    row.push(kit.as_ref().map_or_else(|error| format!("FAILED: {error:#}"), ToString::to_string));
    match timing {
        Ok(it) => {
            row.extend([format!("{:.0} ns", it.nanoseconds_a_draw), format!("{:.1} ms", it.milliseconds_a_frame)])
        }
        Err(error) => row.push(format!("FAILED: {error:#}")),
    }
    row
}

fn window(page: &mut String, Tour { stops, absence, failure }: &Tour) -> Result<()> {
    if let Some(reason) = absence {
        return Ok(writeln!(page, "<p>No window was shown: {}</p>", encode_text(reason))?);
    }
    let rows = stops.iter().map(|stop| match &stop.outcome {
        Ok(shown) => vec![
            stop.route.clone(),
            shown.adapter.clone(),
            format!("{} ms", shown.switch_milliseconds),
            format!("{:.0}", shown.frames_a_second),
            if shown.is_confirmed { "yes" } else { "not told" }.into(),
            shown.display.clone(),
        ],
        Err(error) => vec![stop.route.clone(), format!("FAILED: {error}")],
    });
    table(page, &["Switch", "Adapter", "Took", "Frames a second", "Seen by the display", "Display"], rows)?;
    failure.iter().try_for_each(|failure| writeln!(page, "<p>{}</p>", encode_text(failure)))?;
    Ok(writeln!(
        page,
        "<p>Not every system tells what it shows. If the window's colour stood still, please say so.</p>"
    )?)
}

/// The last cell of a short row fills the rest.
fn table(page: &mut String, head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    writeln!(page, "<table>\n<tr><th>{}</th></tr>", head.join("</th><th>"))?;
    for row in rows {
        *page += "<tr>";
        for (column, cell) in row.iter().enumerate() {
            let span = if column + 1 == row.len() { head.len() - column } else { 1 };
            write!(page, "<td colspan=\"{span}\">{}</td>", encode_text(cell))?;
        }
        *page += "</tr>\n";
    }
    Ok(writeln!(page, "</table>")?)
}
