//! What the samples draw with no window.

use crate::{expected, support, windows_samples};
use rhi_testing::{
    picture::{check_same, coverage},
    plugin_folder, under_wine,
};
use std::{process::Command, thread};

#[test]
fn every_sample_draws_on_direct3d_what_it_draws_on_vulkan_and_replays_on_both() {
    if windows_samples("dx12").is_none() || !support::backends().contains(&"vulkan") {
        return;
    }
    let list = support::succeed(support::program().arg("--list"));
    let names: Vec<_> = list.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"triangle"), "{list}");
    // Wine spends half of a short run waiting, so several go at once.
    let faults_of = |name: &&str| Some(format!("{name}: {}", compare(name).err()?));
    let faults: Vec<_> = thread::scope(|scope| {
        let shares = names.chunks(names.len().div_ceil(3));
        let workers: Vec<_> =
            shares.map(|share| scope.spawn(|| Vec::from_iter(share.iter().filter_map(faults_of)))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{faults:#?}");
}

fn compare(sample: &str) -> Result<(), String> {
    let args = [sample, "--headless", "--size=320x180", "--time=1.5", "--frames=4", "--capture-frames=2..4"];
    // The Windows program has no minimap plugin, so this one must not find its own.
    let plugins = plugin_folder(&["vulkan", "slang"]);
    let [on_vulkan, on_direct3d] = ["vulkan.rhicap", "dx12.rhicap"].map(|name| plugins.path().join(name));
    let draw = |command: &mut Command, capture| support::screenshot(command.args(args).arg("--capture").arg(capture));
    let vulkan = draw(support::samples("vulkan").arg("--plugins").arg(plugins.path()), &on_vulkan);
    let direct3d = draw(&mut windows_samples("dx12").unwrap(), &on_direct3d);
    if coverage(&vulkan, vulkan.get_pixel(0, 0).0, 2) > 0.99 {
        return Err("the picture is blank".into());
    }
    // APIs may disagree on a pixel whose centre lies on an edge.
    let outliers = vulkan.pixels().len() / 1000;
    check_same(&direct3d, &vulkan, 2, outliers)?;

    let replay = |file| support::screenshot(under_wine("rhi").unwrap().args(["replay", "--backend=dx12"]).arg(file));
    check_same(&replay(&on_direct3d), &direct3d, 0, 0).map_err(|fault| format!("from dx12 to dx12: {fault}"))?;
    check_same(&replay(&on_vulkan), &vulkan, 2, outliers).map_err(|fault| format!("from vulkan to dx12: {fault}"))?;
    let replayed = support::replay(&on_direct3d, "vulkan").map_err(|error| error.to_string())?;
    check_same(&replayed, &direct3d, 2, outliers).map_err(|fault| format!("from dx12 to vulkan: {fault}"))
}

#[test]
fn direct3d_recovers_from_a_lost_device() {
    let Some(mut samples) = windows_samples("dx12") else { return };
    samples.args(["life", "--size=160x90", "--headless", "--frames=7", "--lose-device=4"]);
    expected::life(&support::screenshot(&mut samples), 3).unwrap();
}
