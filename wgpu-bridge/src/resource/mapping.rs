//! Mapping, which `rhi` does not have: mapping to read is a readback, and unmapping uploads what was written.

use super::{
    Buffer,
    memory::{Memory, Window},
};
use crate::{context::Context, device::Device, failure::Result, object::Made};
use std::{
    mem,
    ops::Range,
    sync::{Arc, atomic::Ordering::Relaxed},
};
use wgpu::{BufferAsyncError, BufferUsages, MapMode, MapRangeError, custom::*};

#[derive(Default)]
pub(super) struct Mapping {
    state: State,
    /// Tells a request from one that was given up before it.
    requests: u64,
    /// All of a `MAP_WRITE` buffer between mappings. The GPU never writes one, so it need not be read back.
    kept: Option<Memory>,
}

#[derive(Default)]
enum State {
    #[default]
    Idle,
    Pending(BufferMapCallback),
    Mapped {
        memory: Arc<Memory>,
        bytes: Range<u64>,
        mode: MapMode,
    },
}

impl Mapping {
    pub fn at_creation(size: u64) -> Result<Self> {
        let memory = Arc::new(Memory::zeroed(&(0..size))?);
        Ok(Self { state: State::Mapped { memory, bytes: 0..size, mode: MapMode::Write }, ..Self::default() })
    }
}

fn check_alignment(bytes: &Range<u64>) -> Result<()> {
    let aligned = bytes.start.is_multiple_of(wgpu::MAP_ALIGNMENT) && bytes.end.is_multiple_of(4);
    ensure!(aligned, "mapped bytes start at a multiple of 8 and end at a multiple of 4, unlike {bytes:?}");
    Ok(())
}

impl Buffer {
    /// Takes the callback if the request is accepted.
    fn request(
        self: &Arc<Self>,
        context: &Context,
        mode: MapMode,
        bytes: Range<u64>,
        callback: &mut Option<BufferMapCallback>,
    ) -> Result<()> {
        let usage = if mode == MapMode::Read { BufferUsages::MAP_READ } else { BufferUsages::MAP_WRITE };
        let (raw, _) = self.bytes(usage, bytes.start, Some(bytes.end - bytes.start))?;
        check_alignment(&bytes)?;
        let mut mapping = self.mapping.lock();
        ensure!(matches!(mapping.state, State::Idle), "{raw:?} is already mapped, or is waiting to be");
        let readback =
            (mode == MapMode::Read).then(|| context.rhi.read_buffer(raw.slice(bytes.clone()))).transpose()?;
        mapping.state = callback.take().map_or(State::Idle, State::Pending);
        mapping.requests += 1;
        self.is_mapped.store(true, Relaxed);
        let (this, request) = (self.clone(), mapping.requests);
        drop((mapping, raw));
        let complete = move || this.complete(request, mode, bytes, readback);
        context.after_work(self.last_submission.load(Relaxed), Some(Box::new(complete)));
        Ok(())
    }

    fn complete(&self, request: u64, mode: MapMode, bytes: Range<u64>, readback: Option<rhi::Readback>) {
        let mut mapping = self.mapping.lock();
        let callback = match mem::take(&mut mapping.state) {
            State::Pending(callback) if mapping.requests == request => callback,
            other => return mapping.state = other,
        };
        let memory = match readback {
            Some(readback) => readback.wait().map_err(Into::into).and_then(|read| Memory::adopt(read, bytes.start)),
            None => mapping.kept.take().map_or_else(|| Memory::zeroed(&(0..self.size)), Ok),
        };
        let outcome = memory.map(|memory| mapping.state = State::Mapped { memory: Arc::new(memory), bytes, mode });
        self.is_mapped.store(outcome.is_ok(), Relaxed);
        drop(mapping);
        callback(
            outcome.inspect_err(|failure| log::error!("cannot map {}: {failure}", self.raw)).or(Err(BufferAsyncError)),
        );
    }

    fn window(&self, wanted: &Range<u64>) -> Result<Window> {
        check_alignment(wanted)?;
        let State::Mapped { memory, bytes, .. } = &self.mapping.lock().state else {
            return Err(invalid!("{} is not mapped; wait for the callback of `map_async`", self.raw));
        };
        let fits = bytes.start <= wanted.start && wanted.end <= bytes.end;
        ensure!(fits, "bytes {wanted:?} of {} are not among the mapped {bytes:?}", self.raw);
        Ok(Window::new(memory.clone(), wanted.clone()))
    }

    /// Gives up a pending request, or else ends the mapping and gives what it was.
    fn release(&self) -> Option<State> {
        let mut mapping = self.mapping.lock();
        let state = mem::take(&mut mapping.state);
        self.is_mapped.store(false, Relaxed);
        drop(mapping);
        let State::Pending(callback) = state else { return Some(state) };
        callback(Err(BufferAsyncError));
        None
    }

    fn upload(&self, device: &rhi::Device, memory: Arc<Memory>) -> Result<()> {
        let mut memory = Arc::into_inner(memory).ok_or_else(|| invalid!("{} still has mapped views", self.raw))?;
        for bytes in memory.take_written() {
            device.write_buffer(&*self.raw.get()?, bytes.start, memory.bytes_mut(&bytes))?;
        }
        self.mapping.lock().kept = self.usage.contains(BufferUsages::MAP_WRITE).then_some(memory);
        Ok(())
    }
}

impl BufferInterface for Made<Arc<Buffer>> {
    fn map_async(&self, mode: MapMode, bytes: Range<u64>, callback: BufferMapCallback) {
        let mut unused = Some(callback);
        self.context.attempt("map_async", || self.get()?.request(&self.context, mode, bytes, &mut unused));
        unused.into_iter().for_each(|callback| callback(Err(BufferAsyncError)));
    }

    fn get_mapped_range(&self, bytes: Range<u64>) -> Result<DispatchBufferMappedRange, MapRangeError> {
        let window = match &self.value {
            // Libraries fill a buffer that is mapped at creation without asking whether the device is still there.
            Err(_) if self.context.is_lost() => Memory::zeroed(&bytes).map(|memory| Window::new(memory.into(), bytes)),
            _ => self.get().and_then(|buffer| buffer.window(&bytes)),
        };
        window.map(DispatchBufferMappedRange::custom).or_else(|failure| {
            log::error!("In get_mapped_range: {failure}");
            not_mapped(&self.context).map(|_| Unmapped::nothing())
        })
    }

    fn unmap(&self) {
        let released = self.value.as_ref().ok().and_then(|buffer| buffer.release());
        self.context.attempt("unmap", || {
            let buffer = self.get()?;
            match released {
                Some(State::Idle) => Err(invalid!("{} is not mapped", buffer.raw)),
                Some(State::Mapped { memory, mode: MapMode::Write, .. }) => buffer.upload(&self.context.rhi, memory),
                _ => Ok(()),
            }
        });
    }

    fn destroy(&self) {
        if let Ok(buffer) = &self.value {
            self.context.offspring.destroy(buffer);
            buffer.mapping.lock().kept = None;
            buffer.release();
        }
    }
}

/// Always an error. Only wgpu itself can make a `MapRangeError`, as it does for a buffer that was never mapped.
fn not_mapped(context: &Arc<Context>) -> Result<wgpu::BufferView, MapRangeError> {
    let desc = wgpu::BufferDescriptor { label: None, size: 0, usage: BufferUsages::empty(), mapped_at_creation: false };
    Device::wrap_buffer(context, DispatchBuffer::custom(Unmapped), &desc).get_mapped_range(..)
}

#[derive(Debug)]
struct Unmapped;

impl Unmapped {
    fn nothing() -> DispatchBufferMappedRange {
        DispatchBufferMappedRange::custom(Window::new(Arc::default(), 0..0))
    }
}

impl BufferInterface for Unmapped {
    fn map_async(&self, _: MapMode, _: Range<u64>, callback: BufferMapCallback) {
        callback(Err(BufferAsyncError));
    }

    fn get_mapped_range(&self, _: Range<u64>) -> Result<DispatchBufferMappedRange, MapRangeError> {
        Ok(Self::nothing())
    }

    fn unmap(&self) {}

    fn destroy(&self) {}
}
