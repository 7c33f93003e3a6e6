//! A plugin that panics where a test tells it to. As a loaded library it has its own copy of Rust's runtime, whose
//! panics the host cannot catch.

use rhi_abi::{
    sdk::{
        self, Adapter, Component, Host, Implementation, Lifecycle, List, MappedMemory, RenderSystem, Result, Startup,
    },
    *,
};
use std::{
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

export_plugin!(Plugin::new::<Panicky>());

#[cfg(doctest)]
#[doc = include_str!("../../../docs/plugins.md")]
struct Manual;

interface! {
    /// Sets the traps of one copy of the library.
    pub trait Traps = "rhi.tests.traps/1" {
        /// Makes the next call of the function with this name panic.
        fn set(&self, function: &str);
        /// How many have yet to go off.
        fn left(&self) -> u32;
    }
}

static TRAPS: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn enter(function: &str) -> Result<()> {
    let trap = TRAPS.lock().unwrap().extract_if(.., |trap| trap == function).next();
    assert!(trap.is_none(), "a bug in {function}");
    Ok(())
}

struct Panicky;

impl Lifecycle for Panicky {
    fn start(host: &mut Host) -> Result<Self> {
        // The tests show the messages that matter.
        std::panic::set_hook(Box::new(|_| {}));
        host.render_system::<System>()?;
        host.component::<Setter>()?;
        enter("start").map(|()| Self)
    }

    fn initialise(&self) {
        let _ = enter("initialise");
    }
}

impl Drop for Panicky {
    fn drop(&mut self) {
        let _ = enter("stop");
    }
}

struct Setter;

impl Component for Setter {
    const NAME: &str = "traps";
    const DESCRIPTION: &str = "Sets traps";
    const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn Traps>()];

    fn create() -> Result<Self> {
        enter("create").map(|()| Self)
    }
}

impl Traps for Setter {
    fn set(&self, function: &str) -> Result<()> {
        TRAPS.lock().unwrap().push(function.into());
        Ok(())
    }

    fn left(&self) -> Result<u32> {
        enter("left").map(|()| TRAPS.lock().unwrap().len() as u32)
    }
}

struct System([Adapter; 1]);

// SAFETY: it keeps neither the log nor the display.
unsafe impl RenderSystem for System {
    const NAME: &str = "panicky";
    const DESCRIPTION: &str = "Runs no commands, and panics on request";

    type Device = Device;

    fn start(_: &Startup) -> Result<Self> {
        enter("driver").map(|()| Self(Default::default()))
    }

    fn adapters(&self) -> &[Adapter] {
        let _ = enter("adapters");
        &self.0
    }

    fn format_support(&self, _: usize, _: Format) -> FormatSupport {
        enter("format_support").map(|()| FormatSupport::empty()).unwrap()
    }

    fn open(&self, _: &DeviceDesc) -> Result<Device> {
        enter("open").map(|()| Device(AtomicU64::new(0)))
    }
}

struct Device(AtomicU64);

impl Drop for Device {
    fn drop(&mut self) {
        let _ = enter("close");
    }
}

// SAFETY: a buffer owns memory of its whole size, and no list is read.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;

    type Buffer = MappedMemory;
    type Texture = ();
    type View = ();
    type Sampler = ();
    type QuerySet = ();
    type BindGroupLayout = ();
    type BindGroup = ();
    type PipelineLayout = ();
    type RenderPipeline = ();
    type ComputePipeline = ();
    type Surface = ();
    type List = ();

    fn create_buffer(&self, desc: &BufferDesc) -> Result<MappedMemory> {
        enter("create_buffer").and_then(|()| MappedMemory::zeroed(desc.size))
    }

    fn destroy_buffer(&self, _: MappedMemory) {
        let _ = enter("destroy_buffer");
    }

    fn create_list(&self) -> Result<()> {
        enter("create_list")
    }

    fn mapped_memory(&self, buffer: &MappedMemory) -> *mut u8 {
        enter("mapped_memory").map(|()| buffer.as_ptr()).unwrap()
    }

    fn flush_mapped(&self, _: &MappedMemory, _: u64, _: u64) -> Result<()> {
        enter("flush_mapped")
    }

    fn invalidate_mapped(&self, _: &MappedMemory, _: u64, _: u64) -> Result<()> {
        enter("invalidate_mapped")
    }

    fn encode(&self, _: &mut (), _: List<Self>) -> Result<()> {
        enter("encode")
    }

    fn submit(&self, _: &mut [&mut ()], serial: u64) -> Result<()> {
        enter("submit").map(|()| self.0.store(serial, Ordering::Release))
    }

    fn timestamp_period(&self) -> f32 {
        enter("timestamp_period").map(|()| 1.0).unwrap()
    }

    fn reserved_memory(&self) -> u64 {
        enter("reserved_memory").map(|()| 0).unwrap()
    }

    fn query(&self, _: InterfaceId) -> Instance {
        enter("query").map(|()| Instance::default()).unwrap()
    }

    fn wait(&self, _: u64, _: Option<Duration>) -> Result<u64> {
        enter("wait").map(|()| self.0.load(Ordering::Acquire))
    }
}
