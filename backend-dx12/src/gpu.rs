//! What a device shares with its objects.

use crate::{
    check::Checker,
    debug::{Messages, Opened},
    workarounds::Workarounds,
};
use gpu_allocator::{
    AllocationSizes,
    d3d12::{Allocator, AllocatorCreateDesc, ID3D12DeviceVersion},
};
use parking_lot::Mutex;
use rhi_abi::{
    Status,
    sdk::{Cache, Error, Log, Result},
};
use std::{
    fmt::Display,
    mem::ManuallyDrop,
    sync::{Arc, atomic::AtomicU64},
};
use windows::{
    Win32::{
        Foundation::E_OUTOFMEMORY,
        Graphics::{Direct3D12::*, Dxgi::*},
    },
    core::{HSTRING, Interface},
};

pub(crate) struct Gpu {
    pub raw: ID3D12Device,
    /// Reaches the serial of each submission as it completes.
    pub fence: ID3D12Fence,
    pub allocator: Mutex<Allocator>,
    /// Of the resources that have memory of their own.
    pub committed_bytes: AtomicU64,
    pub workarounds: Workarounds,
    pub checker: Option<Checker>,
    pub messages: Messages,
    pub cache: Option<Cache>,
    /// Other devices on the adapter find `raw` through this.
    _shared: Arc<Opened>,
}

impl Gpu {
    pub fn new(
        shared: Arc<Opened>,
        workarounds: Workarounds,
        debug: Option<Log>,
        cache: Option<Cache>,
    ) -> Result<Self> {
        let raw = ID3D12Device::clone(&shared);
        // SAFETY: it takes no pointers.
        let fence: ID3D12Fence = unsafe { raw.CreateFence(0, D3D12_FENCE_FLAG_NONE) }.map_err(Error::failed)?;
        // The allocator keeps buffers, targets and other textures in separate heaps where the heap tier demands it.
        let allocator = Allocator::new(&AllocatorCreateDesc {
            device: ID3D12DeviceVersion::Device(raw.clone()),
            debug_settings: Default::default(),
            allocation_sizes: AllocationSizes::new(16 << 20, 8 << 20)
                .with_max_device_memblock_size(256 << 20)
                .with_max_host_memblock_size(64 << 20),
        });
        Ok(Self {
            allocator: Mutex::new(allocator.map_err(Error::failed)?),
            committed_bytes: AtomicU64::new(0),
            workarounds,
            checker: debug.map(|log| Checker::new(log, &raw, fence.clone())),
            messages: Messages::new(&raw, debug),
            cache,
            fence,
            raw,
            _shared: shared,
        })
    }

    /// The outcome of a call, with its failure as the contract's error.
    pub fn outcome<T>(&self, call: &str, result: windows::core::Result<T>) -> Result<T> {
        self.messages.forward();
        result.map_err(|error| {
            let status = if error.code() == E_OUTOFMEMORY { Status::OutOfMemory } else { Status::Failed };
            self.failure(status, format_args!("{call} failed: {error}"))
        })
    }

    /// An error of this kind, unless the real cause is that the device is gone.
    pub fn failure(&self, status: Status, message: impl Display) -> Error {
        // SAFETY: it takes no pointers.
        let Err(reason) = (unsafe { self.raw.GetDeviceRemovedReason() }) else { return Error::new(status, message) };
        let cause = match reason.code() {
            DXGI_ERROR_DEVICE_HUNG => "its work took too long",
            DXGI_ERROR_DEVICE_REMOVED => "the GPU was unplugged, or its driver was updated",
            DXGI_ERROR_DEVICE_RESET => "the GPU was reset",
            DXGI_ERROR_DRIVER_INTERNAL_ERROR => "its driver failed",
            DXGI_ERROR_INVALID_CALL => "it was given an invalid call",
            _ => "Direct3D removed it",
        };
        Error::new(Status::DeviceLost, format_args!("the device is lost: {cause} ({})", reason.code()))
    }

    /// The state in which shaders read a texture of the backend's own.
    pub fn sampled_state(&self) -> D3D12_RESOURCE_STATES {
        match self.workarounds.sample_as_copy_source {
            true => D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_COPY_SOURCE,
            false => D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE,
        }
    }

    /// Tells the checker of a call, if it is on.
    pub fn check(&self, tell: impl FnOnce(&Checker)) {
        if let Some(checker) = &self.checker {
            tell(checker);
        }
    }
}

/// Names an object for debuggers.
pub(crate) fn set_name(object: &ID3D12Object, label: &str) {
    if !label.is_empty() {
        // SAFETY: the text outlives the call. A name is only an aid, so a failure does not matter.
        let _ = unsafe { object.SetName(&HSTRING::from(label)) };
    }
}

/// An interface as a field of a Direct3D struct, without a reference of its own. It must outlive the struct's use.
pub(crate) fn lend<T: Interface>(interface: &T) -> ManuallyDrop<Option<T>> {
    // SAFETY: the pointer is a live `T`, and the result is never released.
    ManuallyDrop::new(Some(unsafe { T::from_raw(interface.as_raw()) }))
}
