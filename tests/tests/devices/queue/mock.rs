//! A backend whose calls can be made to block, whose GPU runs only when it is told to, and which notes what it is given.

use rhi_abi::{
    command::{Command, State},
    sdk::{self, Adapter, Binding, List, MappedMemory, RenderSystem, Result, Startup},
    *,
};
use std::{
    cell::RefCell,
    ops::Range,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread::{self, ThreadId},
    time::Duration,
};
use winit::raw_window_handle::{self as rwh, HandleError};

/// The window that only the integrated adapter can draw to.
pub const FOREIGN_WINDOW: u64 = 99;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// An object with this label.
    Destroy(String),
    /// Into a buffer, whose number is how many objects were made before it.
    Copy { label: String, number: u32, bytes: Range<u64> },
    /// Of a texture, to this state.
    Transition(State),
    /// That a buffer's earlier users must finish before it is written.
    WaitForReaders(String),
}

#[derive(Default)]
pub struct Notes {
    /// The call that blocks, and the thread on which it does.
    pub held: Option<(&'static str, ThreadId)>,
    /// A call has blocked since that was set.
    pub is_blocked: bool,
    /// Whether the GPU stands still.
    pub is_paused: bool,
    pub events: Vec<Event>,
    submitted: u64,
    completed: u64,
    made: u32,
}

#[derive(Default)]
pub struct Mock {
    notes: Mutex<Notes>,
    changed: Condvar,
}

#[derive(Clone)]
pub struct Window(pub u64);

impl rwh::HasWindowHandle for Window {
    fn window_handle(&self) -> std::result::Result<rwh::WindowHandle<'_>, HandleError> {
        // SAFETY: the mock never uses it.
        Ok(unsafe { rwh::WindowHandle::borrow_raw(rwh::XlibWindowHandle::new(self.0 as _).into()) })
    }
}

impl rwh::HasDisplayHandle for Window {
    fn display_handle(&self) -> std::result::Result<rwh::DisplayHandle<'_>, HandleError> {
        // SAFETY: it names no connection.
        Ok(unsafe { rwh::DisplayHandle::borrow_raw(rwh::XlibDisplayHandle::new(None, 0).into()) })
    }
}

thread_local! {
    static OPENING: RefCell<Arc<Mock>> = RefCell::default();
}

impl Mock {
    pub fn root() -> rhi::Root {
        let root = crate::setup::root();
        root.link(Plugin::render_system::<System>()).unwrap();
        root
    }

    pub fn open(desc: rhi::DeviceDesc) -> (Arc<Self>, rhi::Device) {
        let device = Self::root().open(&desc.backend("mock")).unwrap();
        (OPENING.take(), device)
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut Notes) -> T) -> T {
        let outcome = change(&mut self.notes.lock().unwrap());
        self.changed.notify_all();
        outcome
    }

    pub fn wait_while(&self, condition: impl FnMut(&mut Notes) -> bool) -> MutexGuard<'_, Notes> {
        self.changed.wait_while(self.notes.lock().unwrap(), condition).unwrap()
    }

    /// Blocks for as long as this call is held.
    pub fn enter(&self, call: &'static str) {
        let is_held = |notes: &mut Notes| notes.held == Some((call, thread::current().id()));
        self.change(|notes| notes.is_blocked |= is_held(notes));
        drop(self.wait_while(is_held));
    }
}

/// As a laptop's two GPUs. The discrete one may be unable to draw to windows.
struct System([Adapter; 2]);

// SAFETY: it keeps neither the log nor the display.
unsafe impl RenderSystem for System {
    const NAME: &str = "mock";
    const DESCRIPTION: &str = "Blocks on request";

    type Device = Device;

    fn start(_: &Startup) -> Result<Self> {
        Ok(Self([AdapterKind::Discrete, AdapterKind::Integrated].map(|kind| {
            let mut adapter = Adapter::default();
            (adapter.name, adapter.kind) = (kind.name().into(), kind);
            adapter.native = Features::DRAW | Features::COMPUTE | Features::PRESENT;
            adapter
        })))
    }

    fn adapters(&self) -> &[Adapter] {
        &self.0
    }

    fn format_support(&self, _: usize, _: Format) -> FormatSupport {
        FormatSupport::all()
    }

    fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        Ok(Device(OPENING.with_borrow(Arc::clone), self.0[desc.adapter as usize].kind))
    }
}

struct Device(Arc<Mock>, AdapterKind);

struct Object {
    mock: Arc<Mock>,
    label: String,
    number: u32,
}

impl Drop for Object {
    fn drop(&mut self) {
        self.mock.enter("destroy");
        self.mock.change(|notes| notes.events.push(Event::Destroy(self.label.clone())));
    }
}

impl Device {
    fn make(&self, label: &str) -> Result<Object> {
        self.0.enter("create");
        let number = self.0.change(|notes| {
            notes.made += 1;
            notes.made - 1
        });
        Ok(Object { mock: self.0.clone(), label: label.into(), number })
    }
}

// SAFETY: a mappable buffer owns memory of its whole size, and no list is read after `encode`.
unsafe impl sdk::Device for Device {
    const SHADER_LANGUAGE: InterfaceId = WGSL;

    type Buffer = (Object, MappedMemory);
    type Texture = Object;
    type View = Object;
    type Sampler = Object;
    type QuerySet = ();
    type BindGroupLayout = Object;
    type BindGroup = Object;
    type PipelineLayout = Object;
    type RenderPipeline = ();
    type ComputePipeline = Object;
    type Surface = ();
    type List = Vec<Event>;

    fn create_buffer(&self, desc: &BufferDesc) -> Result<Self::Buffer> {
        let memory = MappedMemory::zeroed(if desc.memory == Memory::Device { 0 } else { desc.size })?;
        Ok((self.make(desc.label.get())?, memory))
    }

    fn create_texture(&self, _: &TextureDesc) -> Result<Object> {
        self.make("texture")
    }

    fn create_view(&self, _: &Object, _: &ViewDesc) -> Result<Object> {
        self.make("view")
    }

    fn create_sampler(&self, _: &SamplerDesc) -> Result<Object> {
        self.make("sampler")
    }

    fn create_bind_group_layout(&self, _: &BindGroupLayoutDesc) -> Result<Object> {
        self.make("group layout")
    }

    fn create_bind_group(&self, _: &Object, _: &[Binding<Self>], _: &BindGroupDesc) -> Result<Object> {
        self.make("group")
    }

    fn create_pipeline_layout(&self, _: &[&Object], _: &PipelineLayoutDesc) -> Result<Object> {
        self.make("pipeline layout")
    }

    fn create_compute_pipeline(&self, _: &Object, _: &ComputePipelineDesc) -> Result<Object> {
        self.make("pipeline")
    }

    fn create_surface(&self, desc: &SurfaceDesc) -> Result<()> {
        match (self.1, desc.window) {
            (AdapterKind::Discrete, FOREIGN_WINDOW) => Err(sdk::Error::unsupported("the display is another GPU's")),
            _ => Ok(()),
        }
    }

    fn create_list(&self) -> Result<Vec<Event>> {
        Ok(Vec::new())
    }

    fn mapped_memory(&self, buffer: &Self::Buffer) -> *mut u8 {
        buffer.1.as_ptr()
    }

    fn flush_mapped(&self, _: &Self::Buffer, _: u64, _: u64) -> Result<()> {
        self.0.enter("flush");
        Ok(())
    }

    fn invalidate_mapped(&self, _: &Self::Buffer, _: u64, _: u64) -> Result<()> {
        self.0.enter("invalidate");
        Ok(())
    }

    fn encode(&self, events: &mut Vec<Event>, list: List<Self>) -> Result<()> {
        self.0.enter("encode");
        events.clear();
        for command in list.commands() {
            match command {
                Command::CopyBuffer(copy) => {
                    let (Object { label, number, .. }, _) = list.buffer(copy.destination);
                    let bytes = copy.destination_offset..copy.destination_offset + copy.size;
                    events.push(Event::Copy { label: label.clone(), number: *number, bytes });
                }
                Command::Barriers(barriers) => {
                    let changes =
                        list.barriers(barriers).filter(|it| it.kind == ObjectKind::Texture && it.before != it.after);
                    events.extend(changes.map(|change| Event::Transition(change.after)));
                    let waits = list.barriers(barriers).filter(|barrier| {
                        barrier.kind == ObjectKind::Buffer && barrier.before == State::Read && !barrier.is_idle
                    });
                    events.extend(waits.map(|wait| Event::WaitForReaders(list.buffer(wait.object).0.label.clone())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn submit(&self, lists: &mut [&mut Vec<Event>], serial: u64) -> Result<()> {
        self.0.enter("submit");
        self.0.change(|notes| {
            notes.events.extend(lists.iter_mut().flat_map(|events| events.drain(..)));
            notes.submitted = serial;
        });
        Ok(())
    }

    fn present(&self, _: &mut (), _: &Object, desc: &PresentDesc) -> Result<()> {
        self.0.enter("present");
        self.submit(&mut [], desc.serial)
    }

    fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        let blocks = |notes: &mut Notes| timeout.is_none() && notes.is_paused && notes.completed < serial;
        self.0.change(|notes| notes.is_blocked |= blocks(notes));
        let mut notes = self.0.wait_while(blocks);
        if !notes.is_paused {
            notes.completed = notes.submitted;
        }
        Ok(notes.completed)
    }
}
