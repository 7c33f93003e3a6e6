//! Ten times the work takes ten times the instructions, which valgrind counts the same in every run.
#![cfg(target_os = "linux")]

use rhi::*;
use std::{env, fs, process::Command};

const IS_COUNTED: &str = "RHI_TEST_IS_COUNTED";
const COUNTS: [u64; 2] = [200, 2000];

type Work = fn(&Device, u64) -> Result<()>;

const WORKS: [(&str, Work); 3] = [
    ("small writes", |device, count| {
        let buffer = device.create_buffer(&BufferDesc::new(count * 16, BufferUsage::VERTEX))?;
        (0..count).try_for_each(|index| device.write_buffer(&buffer, index * 16, &[1u32; 4]))?;
        submit(device)
    }),
    ("new buffers", |device, count| {
        let buffers = (0..count).map(|_| device.create_buffer_with("", BufferUsage::VERTEX, &[1u32; 4]));
        let _kept = buffers.collect::<Result<Vec<_>>>()?;
        submit(device)
    }),
    ("new targets", |device, count| {
        let targets = (0..count).map(|_| device.create_texture(&TextureDesc::target([1, 1], Format::Rgba8Unorm)));
        let _kept = targets.collect::<Result<Vec<_>>>()?;
        submit(device)
    }),
];

fn submit(device: &Device) -> Result<()> {
    device.submit([device.record("empty").finish()?])?;
    device.wait_idle()
}

// SAFETY: nothing else has this name.
#[unsafe(no_mangle)]
#[inline(never)]
fn rhi_counted_work(work: Work, device: &Device, count: u64) -> Result<()> {
    // Not a tail call, after which valgrind would not see this function return.
    std::hint::black_box(work(device, count))
}

#[test]
fn writes_and_new_resources_take_linear_time() -> Result<()> {
    let root = Root::new();
    root.link(rhi_backend_wgpu::PLUGIN)?;
    let desc = DeviceDesc::new().backend("wgpu").adapter("software");
    let Ok(device) = root.open(&desc).map_err(rhi_testing::skip) else { return Ok(()) };
    if env::var_os(IS_COUNTED).is_some() {
        for (_, work) in WORKS {
            work(&device, 1)?;
        }
        for count in COUNTS {
            WORKS.into_iter().try_for_each(|(_, work)| rhi_counted_work(work, &device, count))?;
        }
        return Ok(());
    }
    if !rhi_testing::have_tools(&["valgrind"]) {
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let dumps = folder.path().join("counts").display().to_string();
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--collect-atstart=no", &format!("--callgrind-out-file={dumps}")]);
    valgrind.args(["--toggle-collect=rhi_counted_work", "--dump-after=rhi_counted_work"]);
    // With that variable, a debug build of wgpu takes backtraces all the time.
    valgrind.arg(env::current_exe().unwrap()).env(IS_COUNTED, "1").env_remove("RUST_BACKTRACE");
    assert!(valgrind.status().unwrap().success());

    let instructions = |dump: usize| -> u64 {
        let text = fs::read_to_string(format!("{dumps}.{dump}")).unwrap();
        text.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap().parse().unwrap()
    };
    let each = [1, 2, 3].map(|dump| [instructions(dump) / COUNTS[0], instructions(dump + WORKS.len()) / COUNTS[1]]);
    for ((name, _), [few, many]) in WORKS.into_iter().zip(each) {
        println!("{name}: {few} instructions each, then {many}");
    }
    assert!(each.into_iter().all(|[few, many]| few > 1000 && many < few + few / 10));
    Ok(())
}
