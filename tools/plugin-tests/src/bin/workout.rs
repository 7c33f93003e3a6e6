//! Takes the host through a device's life, for valgrind to watch. Its arguments are a folder of plugins, which has
//! `null`, and the name of a backend there that really copies and clears.

use rhi::*;
use std::{env, thread};

fn main() -> Result<()> {
    let [folder, backend] = [1, 2].map(|index| env::args().nth(index).expect("two arguments"));
    let root = Root::new();
    // SAFETY: the tests put only their own plugins there.
    unsafe { root.load_folder(folder) }?;

    let device = root.open(&DeviceDesc::new().backend(&backend))?;
    let desc = BufferDesc::new(16, BufferUsage::empty()).contents(Contents::Shadow);
    let kept = device.create_buffer(&desc)?;
    device.write_buffer(&kept, 0, &[1u32, 2, 3, 4])?;
    thread::scope(|scope| {
        let threads = [0, 100].map(|first| {
            let device = &device;
            scope.spawn(move || (first..first + 5).try_for_each(|value| copy_and_clear(device, value)))
        });
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    // SAFETY: the file is the same trusted plugin.
    unsafe { device.reload_plugin() }?;
    for calls in 0..6 {
        let _outlasts_its_backend = device.record("idle").finish()?;
        device.inject_fault(Fault::DeviceLost, calls);
        assert!(copy_and_clear(&device, 7).is_err());
        device.recover()?;
    }
    assert_eq!(device.read_buffer(&kept)?.wait_as::<u32>()?, [1, 2, 3, 4]);

    device.switch(&SwitchDesc::new("null").keep_warm(true))?;
    draw_and_dispatch(&device)?;
    let unread = device.read_buffer(&kept)?;
    // Handles may outlive their plugin's registration, their root and their device.
    root.plugins().iter().for_each(|plugin| root.stop(plugin));
    drop((root, device, unread, kept));
    Ok(())
}

fn copy_and_clear(device: &Device, value: u8) -> Result<()> {
    let desc = TextureDesc::target([5, 3], Format::Rgba8Unorm);
    let (source, target) = (device.create_texture(&desc)?, device.create_texture(&desc)?);
    device.write_texture(&source, &[value; 60])?;
    let mut list = device.record("copy");
    list.copy_texture(&source, &target);
    list.render(&[Target::clear(&source, Color::WHITE)], |_| {});
    device.submit([list.finish()?])?;
    assert_eq!(device.read_texture(&target)?.wait()?, [value; 60]);
    assert_eq!(device.read_texture(&source)?.wait()?, [255; 60]);
    Ok(())
}

fn draw_and_dispatch(device: &Device) -> Result<()> {
    let shader = device.create_shader(ShaderDesc::wgsl(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
         @compute @workgroup_size(1) fn count() { data[0] += 1; }
         @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i)); }
         @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }",
    ))?;
    let count = device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
    let draw = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Unorm))?;
    let data = device.create_buffer(&BufferDesc::new(4, BufferUsage::STORAGE))?;
    let group = device.create_bind_group(&BindGroupDesc::new(&count.bind_group_layout(0)?).buffer(0, &data))?;
    let picture = device.create_texture(&TextureDesc::target([8, 8], Format::Rgba8Unorm))?;
    (0..5).try_for_each(|_| {
        let mut list = device.record("frame");
        list.compute(|pass| {
            pass.set_pipeline(&count);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch([1, 1, 1]);
        });
        list.render(&[Target::clear(&picture, Color::BLACK)], |pass| {
            pass.set_pipeline(&draw);
            pass.draw(0..3, 0..1);
        });
        device.submit([list.finish()?])
    })
}
