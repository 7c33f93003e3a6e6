//! Planted faults. Each is recorded on a real device, and must be the one thing that the checker reports.

use crate::{
    adapter::System,
    binding::raw_view,
    command::{
        Recorder,
        recorder::{footprint, subresource},
    },
    device::Device,
    pipeline::root::{Parameters, range},
    resource::{Buffer, Texture},
    view::View,
};
use parking_lot::Mutex;
use rhi_abi::{
    sdk::{Log, RenderSystem},
    *,
};
use rhi_shader::hlsl::Register;
use std::iter;
use windows::Win32::Graphics::Direct3D12::*;

const COMMON: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_COMMON;
const COPY_DEST: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_COPY_DEST;
const COPY_SOURCE: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_COPY_SOURCE;
const RENDER_TARGET: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_RENDER_TARGET;
const ALL: u32 = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;

const SHADER_RESOURCE: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE;

struct Bench {
    device: Device,
    faults: &'static Mutex<Vec<String>>,
}

impl Bench {
    fn new() -> Self {
        unsafe extern "C" fn write(faults: Handle, _: LogKind, message: Str<'_>) {
            if let Some(fault) = message.get().strip_prefix("Direct3D 12 checker: ") {
                // SAFETY: the context is the leaked list below.
                unsafe { &*faults.0.cast::<Mutex<Vec<String>>>() }.lock().push(fault.into());
            }
        }
        let faults = &*Box::leak(Box::default());
        let sink = LogSink { context: Handle(std::ptr::from_ref(faults) as _), write: Some(write) };
        // SAFETY: the sink's context is never freed.
        let system = System::new(Some(unsafe { Log::new(sink) }), false).unwrap();
        Self { device: system.open(&DeviceDesc::default()).unwrap(), faults }
    }

    fn buffer(&self) -> Buffer {
        Buffer::internal(&self.device.gpu, "bytes", 1 << 16, Memory::Device).unwrap()
    }

    /// 16×16, with two mips.
    fn texture(&self, format: Format, usage: TextureUsage) -> Texture {
        let desc = TextureDesc {
            label: "image".into(),
            format,
            usage,
            size: [16, 16, 1],
            mips: 2,
            samples: 1,
            ..Default::default()
        };
        Texture::new(&self.device.gpu, &desc, None).unwrap()
    }

    fn record(&self, calls: impl FnOnce(&mut Recorder)) -> Recorder {
        let mut list = Recorder::new(&self.device.gpu).unwrap();
        // Microsoft's runtime refuses to close some of these lists.
        let _ = list.record(|out| {
            calls(out);
            Ok(())
        });
        list
    }

    /// Shows the checker a submission that the GPU is spared.
    fn submit(&self, calls: impl FnOnce(&mut Recorder)) {
        let checker = self.device.gpu.checker.as_ref().unwrap();
        checker.executed(self.record(calls).trace.as_mut().unwrap(), 0);
        checker.batch_ended();
    }

    #[track_caller]
    fn expect(&self, expected: &[&str]) {
        let faults = std::mem::take(&mut *self.faults.lock());
        let agree =
            faults.len() == expected.len() && faults.iter().zip(expected).all(|(fault, text)| fault.contains(text));
        assert!(agree, "the checker said {faults:#?}, not {expected:#?}");
    }
}

fn transition(out: &mut Recorder, resource: &ID3D12Resource, index: u32, states: [D3D12_RESOURCE_STATES; 2]) {
    out.transition(resource, index, states);
    out.flush_barriers();
}

fn upload(out: &mut Recorder, texture: &Texture, buffer: &Buffer, offset: u64, pitch: u32, side: u32) {
    let format = texture.shape.resource_format;
    let rows = D3D12_SUBRESOURCE_FOOTPRINT { Format: format, Width: side, Height: side, Depth: 1, RowPitch: pitch };
    out.copy_texture(subresource(texture.raw(), 0), [0; 3], footprint(buffer.raw(), offset, rows), None);
}

#[test]
fn a_wrong_barrier_that_the_queue_runs_is_reported() {
    let bench = Bench::new();
    let texture = bench.texture(Format::Rgba8Unorm, TextureUsage::SAMPLED);
    let mut list = bench.record(|out| {
        transition(out, texture.raw(), ALL, [COMMON, SHADER_RESOURCE]);
        transition(out, texture.raw(), 0, [SHADER_RESOURCE, COPY_DEST]);
        transition(out, texture.raw(), 1, [COPY_DEST, COPY_SOURCE]);
    });
    bench.device.queue.execute(iter::once(&mut list), 0);
    bench.device.queue.drain().unwrap();
    bench.expect(&[
        "ResourceBarrier: subresource 1 of `image` is in NON_PIXEL_SHADER_RESOURCE | PIXEL_SHADER_RESOURCE, not COPY_DEST",
    ]);
}

#[test]
fn buffers_are_promoted_once_and_decay_but_written_textures_do_not() {
    let bench = Bench::new();
    let (a, b, texture) = (bench.buffer(), bench.buffer(), bench.texture(Format::Rgba8Unorm, TextureUsage::SAMPLED));
    bench.submit(|out| out.copy_buffer(a.raw(), 0, b.raw(), 0, 4));
    bench.submit(|out| upload(out, &texture, &a, 0, 256, 16));
    bench.expect(&[]);
    bench.submit(|out| {
        out.copy_buffer(a.raw(), 0, b.raw(), 0, 4);
        upload(out, &texture, &a, 0, 256, 16);
        transition(out, texture.raw(), 0, [COMMON, COPY_SOURCE]);
    });
    bench.expect(&["`bytes` is in COPY_DEST, not COPY_SOURCE", "`image` is in COPY_DEST, not COMMON"]);
}

#[test]
fn a_draw_is_checked_against_its_targets_and_the_views_in_its_tables() {
    let bench = Bench::new();
    let device = &bench.device;
    let texture = bench.texture(Format::Rgba8Unorm, TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET);
    let [top, small] = [0, 1].map(|first_mip| {
        let range = Subresources { first_mip, mips: 1, first_layer: 0, layers: 1 };
        View::new(
            &device.gpu,
            &device.views,
            &texture,
            &ViewDesc { format: Format::Rgba8Unorm, range, ..Default::default() },
        )
        .unwrap()
    });
    let table = device.views.table(&[top.sampled().unwrap()], 1).unwrap();
    let ranges = [range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, Register::RECORD, 1, 0)];
    let mut parameters = Parameters::default();
    parameters.table(&ranges);
    let signature = parameters.finish(&device.gpu, false).unwrap();
    let draw = |out: &mut Recorder| {
        out.set_heaps(&device.views.current(), &device.samplers.heap);
        out.describe_color(0, Some(texture.raw()), &small.color_target(0));
        out.set_targets(0, 1, false);
        out.set_signature(false, &signature);
        out.set_table(false, 0, device.views.current().gpu(table.range.start));
        out.draw(3, 1, 0, 0);
    };

    bench.submit(draw);
    bench.expect(&["a draw: subresource 1 of `image` is a placed target that was never cleared or discarded"]);
    bench.submit(|out| out.discard(texture.raw(), 0, 2));
    bench.submit(draw);
    bench.expect(&["a draw: subresource 0 of `image` is in RENDER_TARGET, not NON_PIXEL_SHADER_RESOURCE"]);
    bench.submit(|out| transition(out, texture.raw(), 0, [RENDER_TARGET, SHADER_RESOURCE]));
    bench.submit(draw);
    bench.expect(&[]);
}

#[test]
fn dispatches_that_write_one_buffer_need_a_barrier_between_them() {
    let bench = Bench::new();
    let device = &bench.device;
    let desc = BufferDesc { label: "sums".into(), size: 256, usage: BufferUsage::STORAGE, ..Default::default() };
    let buffer = Buffer::new(&device.gpu, &desc).unwrap();
    let table = device.views.table(&[raw_view(&buffer, 0, 256, Access::ReadWrite)], 1).unwrap();
    let ranges = [range(D3D12_DESCRIPTOR_RANGE_TYPE_UAV, Register::RECORD, 1, 0)];
    let mut parameters = Parameters::default();
    parameters.table(&ranges);
    let signature = parameters.finish(&device.gpu, false).unwrap();
    for (is_ordered, expected) in [(true, &[][..]), (false, &["`sums` is written again with no UAV barrier"])] {
        bench.submit(|out| {
            out.set_heaps(&device.views.current(), &device.samplers.heap);
            out.set_signature(true, &signature);
            out.set_table(true, 0, device.views.current().gpu(table.range.start));
            out.dispatch([1; 3]);
            if is_ordered {
                out.order_writes(buffer.raw());
                out.flush_barriers();
            }
            out.dispatch([1; 3]);
        });
        bench.expect(expected);
    }
}

#[test]
fn copies_that_only_wine_accepts_are_reported() {
    let bench = Bench::new();
    let buffer = bench.buffer();
    let color = bench.texture(Format::Rgba8Unorm, TextureUsage::SAMPLED);
    let compressed = bench.texture(Format::Bc1RgbaUnorm, TextureUsage::SAMPLED);
    let depth = bench.texture(Format::Depth16Unorm, TextureUsage::RENDER_TARGET);
    bench.submit(|out| {
        upload(out, &color, &buffer, 256, 256, 16);
        upload(out, &color, &buffer, 0, 64, 16);
        upload(out, &color, &buffer, 63 << 10, 256, 16);
        upload(out, &compressed, &buffer, 0, 256, 6);
        out.discard(depth.raw(), 0, 2);
        transition(out, depth.raw(), ALL, [D3D12_RESOURCE_STATE_DEPTH_WRITE, COPY_DEST]);
        upload(out, &depth, &buffer, 0, 256, 8);
    });
    bench.expect(&[
        "not a multiple of 512",
        "not a multiple of 256",
        "past the end",
        "not whole blocks",
        "only be copied whole",
    ]);
}

#[test]
fn nothing_is_reset_or_released_while_in_flight() {
    let bench = Bench::new();
    let (a, b) = (bench.buffer(), bench.buffer());
    let mut list = bench.record(|out| out.copy_buffer(a.raw(), 0, b.raw(), 0, 4));
    bench.device.queue.execute(iter::once(&mut list), 1);
    // The work is done, but the fence has not said so.
    bench.device.queue.drain().unwrap();
    list.record(|_| Ok(())).unwrap();
    drop(a);
    bench.expect(&["allocator is reset while its list is in flight", "`bytes` is released while"]);

    bench.device.queue.signal(1).unwrap();
    bench.device.queue.wait(1, None).unwrap();
    list.record(|_| Ok(())).unwrap();
    drop(b);
    bench.expect(&[]);
}
