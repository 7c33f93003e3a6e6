//! Choosing cases, declaring driver bugs, and the page of results.

use super::{cases_with, conform, has_driver, report_of};
use crate::{complaint_of, output_of, rhi};
use base64::{Engine, engine::general_purpose::STANDARD};
use rhi_testing::broken_plugin_folder;
use serde_json::{Value, json};
use std::fs;

const CASES: [&str; 2] = ["coordinates/position", "coordinates/scissor"];

fn declaration(adapter: &str, case: &str) -> Value {
    json!([{
        "backend": "dropped-*", "adapter": adapter, "driver": "*", "cases": [case],
        "reason": "it <b>drops</b> scissors", "evidence": "it is planted",
    }])
}

#[test]
fn filters_choose_cases_by_parts_of_their_names() {
    let listed = output_of(rhi().args(["conform", "--list", "COORD*/posi", "coordinates/scissor"]));
    assert_eq!(listed.lines().collect::<Vec<_>>(), CASES);
    let fewer = output_of(rhi().args(["conform", "--list", "--without=blend/,SCISSOR"]).args(CASES));
    assert_eq!(fewer.trim(), CASES[0]);
    assert!(complaint_of(rhi().args(["conform", "nonesuch"])).contains("no case has \"nonesuch\""));
}

#[test]
fn an_unknown_backend_is_named() {
    let plugins = broken_plugin_folder(&[]);
    let complaint = complaint_of(&mut conform(plugins.path(), "nonesuch"));
    assert!(complaint.contains("nonesuch") && complaint.contains("faithful"), "{complaint}");
}

#[test]
fn a_declared_bug_excuses_only_its_adapter_and_only_while_its_case_fails() {
    let (plugins, folder) = (broken_plugin_folder(&[]), tempfile::tempdir().unwrap());
    if !has_driver(plugins.path(), "faithful") {
        return;
    }
    let file = folder.path().join("größe bugs.json");
    let run = |declaration: Value| {
        fs::write(&file, format!("\u{feff}{declaration:#}").replace('\n', "\r\n")).unwrap();
        report_of(conform(plugins.path(), "dropped-scissor").args(CASES).arg("--driver-bugs").arg(&file))
    };

    let excused = run(declaration("*", CASES[1]));
    assert_eq!([&excused["passed"], &excused["failed"], &excused["driver_bugs"]], [1, 0, 1]);
    assert!(cases_with(&excused, "driver_bug")[0].1.contains("Evidence: it is planted"));

    let elsewhere = run(declaration("another adapter", CASES[1]));
    assert_eq!([&elsewhere["failed"], &elsewhere["driver_bugs"]], [1, 0]);

    let stale = run(declaration("*", "coordinates/*"));
    let [(name, message)] = cases_with(&stale, "failed")[..] else { panic!("{stale:#}") };
    assert!(name == CASES[0] && message.contains("it passes, so remove it"), "{name}: {message}");
}

#[test]
fn a_declared_bug_excuses_only_the_failure_that_it_describes() {
    let (plugins, file) = (broken_plugin_folder(&[]), tempfile::NamedTempFile::new().unwrap());
    if !has_driver(plugins.path(), "faithful") {
        return;
    }
    for (backend, failure, is_excused) in [
        ("dropped-scissor", Some("* of 128 texels are wrong*"), true),
        ("dropped-scissor", Some("1 of 128 texels are wrong*"), false),
        ("crashing", Some("* of 128 texels are wrong*"), false),
        ("crashing", None, false),
        ("panicking", None, false),
        ("crashing", Some("crashed: *"), true),
    ] {
        let mut declaration = declaration("*", CASES[1]);
        (declaration[0]["backend"], declaration[0]["failure"]) = (backend.into(), failure.into());
        fs::write(&file, declaration.to_string()).unwrap();
        let report = report_of(conform(plugins.path(), backend).arg(CASES[1]).arg("--driver-bugs").arg(file.path()));
        assert_eq!(report[if is_excused { "driver_bugs" } else { "failed" }], 1, "{backend}, {failure:?}: {report:#}");
    }
}

#[test]
fn a_declaration_needs_evidence() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut unproven = declaration("*", CASES[0]);
    unproven[0]["evidence"] = " ".into();
    fs::write(&file, unproven.to_string()).unwrap();
    let complaint = complaint_of(rhi().args(["conform", "--driver-bugs"]).arg(file.path()));
    assert!(complaint.contains("needs a reason and evidence"), "{complaint}");

    let mut blanket = declaration("*", CASES[0]);
    blanket[0]["failure"] = "*".into();
    fs::write(&file, blanket.to_string()).unwrap();
    let complaint = complaint_of(rhi().args(["conform", "--driver-bugs"]).arg(file.path()));
    assert!(complaint.contains("would excuse anything"), "{complaint}");
}

#[test]
fn the_page_shows_a_failure_s_pictures_and_keeps_text_as_text() {
    let (plugins, folder) = (broken_plugin_folder(&[]), tempfile::tempdir().unwrap());
    if !has_driver(plugins.path(), "faithful") {
        return;
    }
    let (page, bugs) = (folder.path().join("report.html"), folder.path().join("bugs.json"));
    fs::write(&bugs, declaration("*", CASES[1]).to_string()).unwrap();
    let mut command = conform(plugins.path(), "dropped-scissor");
    let report = report_of(command.args(CASES).arg("--html").arg(&page).arg("--driver-bugs").arg(&bugs));
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("it &lt;b&gt;drops&lt;/b&gt; scissors") && page.contains(CASES[0]), "{page}");

    // The first scissor holds (2, 1), which is red. With no scissors the last rectangle, a blue one, covers it.
    for (picture, color) in [("expected", [255, 0, 0]), ("actual", [0, 0, 255]), ("difference", [255, 0, 0])] {
        let text = report["cases"][1]["pictures"][picture].as_str().unwrap();
        assert!(page.contains(&format!("data:image/png;base64,{text}")), "{picture}");
        let image = image::load_from_memory(&STANDARD.decode(text).unwrap()).unwrap().into_rgb8();
        assert_eq!((image.dimensions(), image.get_pixel(2, 1).0), ((16, 8), color), "{picture}");
    }
}
