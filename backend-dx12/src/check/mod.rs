//! A stand-in for the part of Direct3D's debug layer that follows resource states, since Wine accepts any.
//!
//! It knows nothing of the host's states or of this backend's objects. It is told the arguments of the real calls,
//! keeps each list's until that is submitted, and logs what breaks Microsoft's rules as `Validation`.

/// Returns a fault unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)*) => {
        if !$condition {
            return Err(format!($($fault)*));
        }
    };
}

mod call;
mod copy;
mod replay;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use call::Call;

use crate::{adapter::takes_partial_blocks, binding::Descriptor};
use call::{Id, Part, Shown, id};
use parking_lot::Mutex;
use replay::Replay;
use rhi_abi::{LogKind, sdk::Log};
use state::Tracked;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    slice,
    sync::Arc,
};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::*};

type Verdict = Result<(), String>;

/// The calls of one list.
#[derive(Default)]
pub(crate) struct Trace {
    calls: Vec<Call>,
    /// The serial that it was last submitted with.
    in_flight_until: u64,
}

impl Trace {
    #[cold]
    pub fn push(&mut self, call: Call) {
        self.calls.push(call);
    }
}

enum Parameter {
    Constants,
    Uniform,
    Readable,
    Samplers,
    /// The class of each descriptor of a table.
    Views(Vec<D3D12_DESCRIPTOR_RANGE_TYPE>),
}

#[derive(Default)]
struct Model {
    resources: HashMap<Id, Tracked>,
    /// The resource that has each shared memory.
    active: HashMap<usize, Id>,
    /// The buffers, by their first GPU address.
    addresses: BTreeMap<u64, Id>,
    /// By their index in the heap.
    views: HashMap<u32, Shown>,
    view_stride: u64,
    signatures: HashMap<Id, Arc<[Parameter]>>,
    /// The submission being followed, and the resources that it has used.
    serial: u64,
    touched: HashSet<Id>,
    /// Counts dispatches and sets of render targets. The draws into one set may write in any order.
    work: u64,
}

impl Model {
    fn touch(&mut self, resource: Id) -> Result<&mut Tracked, String> {
        let tracked = self.resources.get_mut(&resource).ok_or("the resource has been released")?;
        let is_active = tracked.shared_memory.is_none_or(|memory| self.active.get(&memory) == Some(&resource));
        ensure!(is_active, "{} shares its memory, and no aliasing barrier has given it that", tracked.name);
        tracked.used_until = self.serial;
        self.touched.insert(resource);
        Ok(tracked)
    }

    fn activate(&mut self, resource: Id) -> Verdict {
        let memory = self.resources.get(&resource).and_then(|tracked| tracked.shared_memory);
        self.active.extend(memory.map(|memory| (memory, resource)));
        self.touch(resource).map(Tracked::forget_contents)
    }
}

pub(crate) struct Checker {
    log: Log,
    fence: ID3D12Fence,
    takes_partial_blocks: bool,
    model: Mutex<Model>,
}

impl Checker {
    pub fn new(log: Log, device: &ID3D12Device, fence: ID3D12Fence) -> Self {
        // SAFETY: it takes no pointers.
        let view_stride =
            unsafe { device.GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV) }.into();
        Self {
            log,
            fence,
            takes_partial_blocks: takes_partial_blocks(device),
            model: Mutex::new(Model { view_stride, ..Model::default() }),
        }
    }

    fn report(&self, verdict: Verdict) {
        if let Err(fault) = verdict {
            self.log.write(LogKind::Validation, format_args!("Direct3D 12 checker: {fault}"));
        }
    }

    fn is_complete(&self, serial: u64) -> bool {
        // SAFETY: it takes no pointers.
        serial <= unsafe { self.fence.GetCompletedValue() }
    }

    pub fn placed(&self, resource: &ID3D12Resource, name: &str, state: D3D12_RESOURCE_STATES) {
        self.track(resource, name, state, true);
    }

    /// A placed resource whose memory is also that of the others with the same number.
    pub fn aliased(&self, resource: &ID3D12Resource, memory: usize) {
        self.model.lock().resources.entry(id(resource)).and_modify(|tracked| tracked.shared_memory = Some(memory));
    }

    /// A resource that the program made, and has initialised.
    pub fn wrapped(&self, resource: &ID3D12Resource, name: &str, state: D3D12_RESOURCE_STATES) {
        self.track(resource, name, state, false);
    }

    pub fn back_buffer(&self, resource: &ID3D12Resource) {
        self.track(resource, "back buffer", D3D12_RESOURCE_STATE_PRESENT, false);
    }

    fn track(&self, resource: &ID3D12Resource, name: &str, state: D3D12_RESOURCE_STATES, is_placed: bool) {
        // SAFETY: it takes no pointers.
        let tracked = Tracked::new(name, unsafe { resource.GetDesc() }, state, is_placed);
        if !self.takes_partial_blocks {
            self.report(copy::check_blocks(&tracked));
        }
        let mut model = self.model.lock();
        if tracked.is_buffer() {
            // SAFETY: the resource is a buffer.
            model.addresses.insert(unsafe { resource.GetGPUVirtualAddress() }, id(resource));
        }
        model.resources.insert(id(resource), tracked);
    }

    pub fn released(&self, resource: &ID3D12Resource) {
        let mut model = self.model.lock();
        let Some(tracked) = model.resources.remove(&id(resource)) else { return };
        if tracked.is_buffer() {
            // SAFETY: the resource is a buffer.
            model.addresses.remove(&unsafe { resource.GetGPUVirtualAddress() });
        }
        if !self.is_complete(tracked.used_until) {
            self.report(Err(format!("{} is released while the GPU may be using it", tracked.name)));
        }
    }

    pub fn described(&self, index: u32, descriptor: &Descriptor) {
        const TYPED_DEPTH: [DXGI_FORMAT; 4] = [
            DXGI_FORMAT_D16_UNORM,
            DXGI_FORMAT_D32_FLOAT,
            DXGI_FORMAT_D24_UNORM_S8_UINT,
            DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
        ];
        let mut model = self.model.lock();
        if let Descriptor::Read(resource, desc) = descriptor
            && let Some(tracked) = model.resources.get(&id(*resource))
            && (TYPED_DEPTH.contains(&tracked.desc.Format) || TYPED_DEPTH.contains(&desc.Format))
        {
            self.report(Err(format!("shaders can read {} only as a colour view of a typeless format", tracked.name)));
        }
        model.views.insert(index, Shown::new(descriptor));
    }

    /// # Safety
    /// The ranges that the parameters point to are alive.
    pub unsafe fn signed(&self, signature: &ID3D12RootSignature, parameters: &[D3D12_ROOT_PARAMETER]) {
        // SAFETY: each union is read as what its parameter says it is, and the caller vouches for the ranges.
        let read = |parameter: &D3D12_ROOT_PARAMETER| unsafe {
            match parameter.ParameterType {
                D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS => {
                    (parameter.Anonymous.Constants.Num32BitValues, Parameter::Constants)
                }
                D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE => {
                    let table = parameter.Anonymous.DescriptorTable;
                    let ranges = slice::from_raw_parts(table.pDescriptorRanges, table.NumDescriptorRanges as usize);
                    if ranges.iter().any(|range| range.RangeType == D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER) {
                        return (1, Parameter::Samplers);
                    }
                    // Arrays come last, and their elements may be in any state.
                    let single = ranges.iter().take_while(|range| range.NumDescriptors == 1);
                    (1, Parameter::Views(single.map(|range| range.RangeType).collect()))
                }
                D3D12_ROOT_PARAMETER_TYPE_CBV => (2, Parameter::Uniform),
                _ => (2, Parameter::Readable),
            }
        };
        let (words, parameters): (Vec<_>, Vec<_>) = parameters.iter().map(read).unzip();
        let words: u32 = words.iter().sum();
        if words > 64 {
            self.report(Err(format!("a root signature has {words} words, where 64 fit")));
        }
        self.model.lock().signatures.insert(id(signature), parameters.into());
    }

    pub fn reset(&self, trace: &mut Trace) {
        if !self.is_complete(trace.in_flight_until) {
            self.report(Err("a command allocator is reset while its list is in flight".into()));
        }
        trace.calls.clear();
    }

    /// One list of an `ExecuteCommandLists`.
    pub fn executed(&self, trace: &mut Trace, serial: u64) {
        let mut model = self.model.lock();
        (model.serial, trace.in_flight_until) = (serial, serial);
        let mut replay = Replay::new(&mut model);
        let mut faults: Vec<_> = trace.calls.drain(..).filter_map(|call| replay.follow(call).err()).collect();
        faults.dedup();
        faults.into_iter().for_each(|fault| self.report(Err(fault)));
    }

    /// The end of an `ExecuteCommandLists`.
    pub fn batch_ended(&self) {
        let Model { resources, touched, .. } = &mut *self.model.lock();
        for resource in touched.drain() {
            resources.entry(resource).and_modify(Tracked::decay);
        }
    }

    pub fn presented(&self, buffer: &ID3D12Resource) {
        let verdict =
            self.model.lock().touch(id(buffer)).and_then(|it| it.require(&Part::All, D3D12_RESOURCE_STATE_PRESENT));
        self.report(verdict.map_err(|fault| format!("Present: {fault}")));
    }
}
