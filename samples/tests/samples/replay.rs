//! Every sample, captured in the middle of its run and replayed.

use crate::support::{backends, program, replay, samples, screenshot, succeed};
use rhi_testing::picture::check_same;

#[test]
fn every_sample_replays_exactly_on_its_backend_and_closely_on_the_others() {
    let (backends, folder, mut faults) = (backends(), tempfile::tempdir().unwrap(), Vec::new());
    let list = succeed(program().arg("--list"));
    let names = list.lines().filter_map(|line| line.split_whitespace().next());
    // The backends take turns at capturing.
    for (sample, &own) in names.zip(backends.iter().cycle()) {
        let file = folder.path().join(sample).with_extension("rhicap");
        let args = [sample, "--headless", "--size=320x180", "--time=1.5", "--frames=4", "--capture-frames=2..4"];
        let drawn = screenshot(samples(own).args(args).arg("--capture").arg(&file));
        for &backend in &backends {
            // APIs may disagree on a pixel whose centre lies on an edge.
            let (tolerance, outliers) = if backend == own { (0, 0) } else { (2, drawn.pixels().len() / 1000) };
            let replayed = replay(&file, backend).map_err(|error| error.to_string());
            let verdict = replayed.and_then(|picture| check_same(&picture, &drawn, tolerance, outliers));
            faults.extend(verdict.err().map(|fault| format!("{sample}, from {own} to {backend}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
