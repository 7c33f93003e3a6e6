//! The costs of a draw as bars: a panel for each driver, all on one scale.

use super::{
    draws::{Cost, SIZES},
    name,
};
use crate::{scene::Workload, subject::Subject};
use std::io::{Result, Write};

const LABELS: usize = 110;
const PANEL: usize = 250;
const LONGEST_BAR: f64 = 185.0;
const BAR: usize = 16;
const WORKLOAD: usize = 5 * BAR;
const TOP: usize = 60;

pub fn write(mut out: impl Write, costs: &[Cost]) -> Result<()> {
    let costs: Vec<_> =
        costs.iter().filter(|cost| cost.draws == SIZES[1] && Workload::DRAWS.contains(&cost.workload)).collect();
    let scale = LONGEST_BAR / costs.iter().map(|cost| cost.ns_per_draw).fold(1.0, f64::max);
    let panels: Vec<_> = costs.chunk_by(|one, other| one.driver == other.driver).collect();
    let (width, height) = (LABELS + PANEL * panels.len(), TOP + 4 * WORKLOAD);
    let style = r#"font-family="sans-serif" font-size="12""#;
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>"#)?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    writeln!(out, r#"<text x="10" y="20" font-size="14">CPU nanoseconds a draw, at 100,000 draws a frame</text>"#)?;
    for (x, panel) in (LABELS..).step_by(PANEL).zip(panels) {
        writeln!(out, r#"<text x="{x}" y="{}" font-weight="bold">{}</text>"#, TOP - 10, name(&panel[0].driver))?;
        for (top, group) in (TOP..).step_by(WORKLOAD).zip(panel.chunk_by(|one, other| one.workload == other.workload)) {
            if x == LABELS {
                writeln!(out, r#"<text x="10" y="{}">{}</text>"#, top + BAR + 11, name(&group[0].workload))?;
            }
            for (y, cost) in (top..).step_by(BAR).zip(group) {
                let fill = match cost.subject {
                    Subject::Rhi => "#1f6feb",
                    Subject::Bridge => "#79b8ff",
                    Subject::Wgpu => "#e08a1e",
                    Subject::Raw => "#8c959f",
                };
                let (length, label) =
                    (cost.ns_per_draw * scale, format!("{} {:.0}", name(&cost.subject), cost.ns_per_draw));
                writeln!(out, r#"<rect x="{x}" y="{y}" width="{length:.1}" height="{}" fill="{fill}"/>"#, BAR - 2)?;
                writeln!(out, r#"<text x="{:.1}" y="{}">{label}</text>"#, x as f64 + length + 4.0, y + 11)?;
            }
        }
    }
    writeln!(out, "</svg>")
}
