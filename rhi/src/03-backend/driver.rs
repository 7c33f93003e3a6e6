//! A plugin's open device, and the native objects that live on it.

use super::{
    Adapter, Blank, DeviceDesc, Injector, Object, Registry, Shelf, Slot, System,
    call::{call, insist},
    features::Enabled,
    natives::{Natives, Removed},
};
use crate::{Error, ErrorKind, Result};
use parking_lot::{Mutex, MutexGuard};
use rhi_abi::{
    CLOCK, ClockTable, CommandSet, CreateChildFn, CreateObjectFn, DeviceTable, ErrorSink, Growable, Handle, Instance,
    InterfaceId, MappedRangeFn, ObjectKind, PresentDesc, Status,
    command::{ListDesc, ObjectRef, opcode_name},
};
use std::{
    ops::Range,
    ptr::{self, NonNull},
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

pub(crate) struct Driver {
    device: Handle,
    pub table: DeviceTable,
    pub(super) natives: Mutex<Natives>,
    lost: OnceLock<Error>,
    injector: Arc<Injector>,
    pub enabled: Enabled,
    pub adapter: Adapter,
    /// The plugin points to it.
    pub shelf: Option<Arc<Shelf>>,
    pub system: Arc<System>,
}

impl Driver {
    pub fn open(system: &Arc<System>, adapter: &Adapter, desc: &DeviceDesc, registry: &Registry) -> Result<Arc<Self>> {
        let adapter = &adapter.seen_by(desc);
        let enabled = Enabled::grant(desc, adapter.offer);
        registry.injector.pass()?;
        let shelf = desc.cache.as_ref().map(|cache| Arc::new(Shelf::new(cache, adapter, system.provider.stamp)));
        let instance = system.open(adapter, enabled, shelf.as_deref())?;
        let driver = Arc::new(Self {
            device: instance.object,
            // SAFETY: a device's table is a `DeviceTable`.
            table: unsafe { DeviceTable::read_from(instance.table.cast()) },
            natives: Mutex::default(),
            lost: OnceLock::new(),
            injector: registry.injector.clone(),
            enabled,
            adapter: adapter.clone(),
            shelf,
            system: system.clone(),
        });
        registry.attach(&driver);
        Ok(driver)
    }

    /// A stand-in for a lost driver, so that that can be closed. It knows what was built, and has no function to call.
    pub fn ghost(&self, registry: &Registry) -> Arc<Self> {
        let ghost = Arc::new(Self {
            device: Handle::NULL,
            table: DeviceTable::default(),
            natives: Mutex::new(self.natives.lock().ghost()),
            lost: self.lost.clone(),
            injector: self.injector.clone(),
            enabled: self.enabled,
            adapter: self.adapter.clone(),
            shelf: None,
            system: self.system.clone(),
        });
        registry.attach(&ghost);
        ghost
    }

    pub fn is_on(&self, system: &Arc<System>, adapter: &Adapter) -> bool {
        Arc::ptr_eq(&self.system, system) && self.adapter.index == adapter.index
    }

    pub fn check_alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }

    /// Fails every later call, because of `cause`.
    pub fn lose(&self, cause: &Error) -> Error {
        let message = format_args!("the {} device is lost: {cause}", self.adapter.backend);
        self.lost.get_or_init(|| Error::new(ErrorKind::DeviceLost, message)).clone()
    }

    /// For a call that must not fail, but can be made again later.
    pub fn lose_unless_out_of_memory(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::OutOfMemory { error } else { self.lose(&error) }
    }

    pub(super) fn call<F>(&self, function: Option<F>, invoke: impl FnOnce(F, &ErrorSink) -> Status) -> Result<()> {
        self.check_alive()?;
        let function = function.ok_or_else(|| self.lacks("this"))?;
        self.injector.pass().and_then(|()| call(|error| invoke(function, error))).map_err(|error| match error.kind() {
            ErrorKind::DeviceLost => self.lose(&error),
            _ => error.during(&self.adapter.backend),
        })
    }

    /// Passes on what a function without a status gave, and loses the device if that function failed.
    pub(super) fn checked<T>(&self, value: T) -> T {
        // SAFETY: the device is live.
        if let Some(Err(error)) = self.table.check.map(|check| call(|error| unsafe { check(self.device, error) })) {
            self.lose(&error);
        }
        value
    }

    pub(super) fn query(&self, extension: InterfaceId) -> Option<Instance> {
        // SAFETY: the device is live.
        Some(self.checked(unsafe { self.table.query?(self.device, extension) }))
            .filter(|instance| !instance.table.is_null())
    }

    pub(super) fn lacks(&self, what: &str) -> Error {
        Error::new(ErrorKind::Unsupported, format_args!("the {} backend does not support {what}", self.adapter.backend))
    }

    /// The object's native form, which is built now if this driver has none yet.
    pub fn realize(&self, object: &dyn Object) -> Result<Handle> {
        self.check_alive()?;
        let known = self.natives.lock().reference(object.slot().index);
        known.map_or_else(|| self.build(object), |known| Ok(known.handle))
    }

    /// Gives `take` the native form of each object, with one lock for all that are built.
    #[inline]
    pub fn realize_all<'a>(
        &self,
        objects: impl Iterator<Item = &'a dyn Object>,
        mut take: impl FnMut(Handle),
    ) -> Result<()> {
        let mut natives = self.natives.lock();
        for object in objects {
            take(match natives.reference(object.slot().index) {
                Some(known) => known.handle,
                None => MutexGuard::unlocked(&mut natives, || self.build(object))?,
            });
        }
        Ok(())
    }

    /// As [`Self::realize`], for an object that is unlikely to have a native form.
    pub fn build(&self, object: &dyn Object) -> Result<Handle> {
        self.check_alive()?;
        let slot = object.slot();
        // Building may be slow and may realize other objects, so it runs unlocked and can lose a race.
        let handle = object
            .check_on(&self.adapter)
            .and_then(|()| object.build(self))
            .map_err(|error| error.during(format_args!("creating {slot}")))?;
        let mut natives = self.natives.lock();
        let Some(winner) = natives.reference(slot.index).map(|native| native.handle) else {
            natives.insert(object, handle, object.native_bytes(&self.adapter).unwrap_or(0));
            return Ok(handle);
        };
        drop(natives);
        self.destroy(slot.kind.native, handle);
        Ok(winner)
    }

    /// Gives a new texture a native form that has contents. `owner` is dropped after that is destroyed.
    pub(super) fn adopt(&self, texture: &dyn Object, handle: Handle, owner: Box<dyn Send>) {
        let mut natives = self.natives.lock();
        natives.insert(texture, handle, 0);
        let native = &mut natives.by_slot[texture.slot().index as usize];
        native.blank.parts.fill(false);
        (native.blank.undefined, native.owner) = (false, Some(owner));
    }

    /// Whether the native form is a texture of the program's own.
    pub fn wraps(&self, slot: &Slot) -> bool {
        self.natives.lock().get(slot.index).is_some_and(|native| native.owner.is_some())
    }

    /// About how much memory its buffers and textures take.
    pub(super) fn native_bytes(&self) -> u64 {
        self.natives.lock().bytes
    }

    pub fn has_built(&self, slot: &Slot) -> bool {
        self.natives.lock().get(slot.index).is_some()
    }

    /// The version of the contents that a buffer or texture had when the device last moved from or to this driver.
    pub fn version(&self, slot: &Slot) -> u64 {
        self.natives.lock().get(slot.index).map_or(0, |native| native.version)
    }

    pub fn set_version(&self, slot: &Slot, version: u64) {
        if let Some(native) = self.natives.lock().by_slot.get_mut(slot.index as usize) {
            native.version = version;
        }
    }

    /// Makes a realized buffer or texture read as zero again.
    pub fn forget_contents(&self, slot: &Slot) {
        self.with_blank(slot, |blank| match slot.kind.native {
            ObjectKind::Buffer => blank.parts = [true].as_slice().into(),
            _ => blank.parts.fill(true),
        });
        self.push_fresh(slot.index);
    }

    /// Appends the native forms of live objects, each given by its slot, to a list's table.
    pub fn resolve<T>(&self, registry: &Registry, objects: &[(u32, T)], table: &mut Vec<ObjectRef>) -> Result<()> {
        let (natives, first, mut are_built) = (self.natives.lock(), table.len(), true);
        table.extend(objects.iter().map(|(slot, _)| {
            natives.reference(*slot).unwrap_or_else(|| {
                are_built = false;
                ObjectRef::default()
            })
        }));
        drop(natives);
        for ((slot, _), reference) in objects.iter().zip(&mut table[first..]).take_while(|_| !are_built) {
            if reference.kind == ObjectKind::None
                && let Some(object) = registry.get(*slot).filter(|object| !object.is_lowered_on(&self.adapter))
            {
                *reference = ObjectRef { handle: self.realize(&*object)?, kind: object.slot().kind.native };
            }
        }
        Ok(())
    }

    /// Destroys the native object of a slot. Nothing in flight or built from it may be left.
    pub fn release(&self, slot: u32) {
        let mut removed = self.natives.lock().remove(slot);
        self.dispose(&mut removed);
    }

    #[inline]
    pub(super) fn dispose(&self, removed: &mut Removed) {
        removed.lowered = None;
        if let Some((kind, handle)) = removed.native.take() {
            self.destroy(kind, handle);
        }
        removed.owner = None;
    }

    fn destroy(&self, kind: ObjectKind, handle: Handle) {
        // SAFETY: the callers have just taken the only record of this handle.
        self.checked(self.table.destroy_object.inspect(|destroy| unsafe { destroy(self.device, kind, handle) }));
    }

    /// Looks at or changes what a realized buffer or texture needs before it reads as zero.
    pub fn with_blank<R>(&self, slot: &Slot, visit: impl FnOnce(&mut Blank) -> R) -> R {
        visit(&mut self.natives.lock().by_slot[slot.index as usize].blank)
    }

    /// Looks at or changes the compressed contents of a realized texture that is decoded.
    pub fn with_blocks<R>(&self, slot: &Slot, visit: impl FnOnce(&mut Vec<u8>) -> R) -> R {
        visit(&mut self.natives.lock().by_slot[slot.index as usize].blocks)
    }

    /// A slot that has been given a blank object since it was last returned from here, if it still has one.
    pub fn pop_fresh(&self) -> Option<u32> {
        let mut natives = self.natives.lock();
        loop {
            let slot = natives.pop_fresh()?;
            if natives.by_slot[slot as usize].blank.parts.contains(&true) {
                return Some(slot);
            }
        }
    }

    /// Undoes [`Self::pop_fresh`].
    pub fn push_fresh(&self, slot: u32) {
        self.natives.lock().push_fresh(slot);
    }

    /// # Safety
    /// `function` is from this driver's table, and `desc` meets the ABI's contract, lifetimes aside.
    pub unsafe fn create<D, S>(&self, function: Option<CreateObjectFn<S>>, desc: &D) -> Result<Handle> {
        let mut out = Handle::NULL;
        // SAFETY: the caller's promise.
        self.call(function, |create, error| unsafe {
            create(self.device, ptr::from_ref(desc).cast(), &mut out, error)
        })?;
        Ok(out)
    }

    /// # Safety
    /// As for [`Self::create`], and `parent` is of the kind that the function takes and outlives the result.
    pub unsafe fn create_child<D, S>(
        &self,
        function: Option<CreateChildFn<S>>,
        parent: &dyn Object,
        desc: &D,
    ) -> Result<Handle> {
        let (parent, desc, mut out) = (self.realize(parent)?, ptr::from_ref(desc).cast(), Handle::NULL);
        // SAFETY: the caller's promise.
        self.call(function, |create, error| unsafe { create(self.device, parent, desc, &mut out, error) })?;
        Ok(out)
    }

    /// # Safety
    /// `buffer` is a live upload or readback buffer of this driver.
    pub unsafe fn mapped_memory(&self, buffer: Handle) -> Result<NonNull<u8>> {
        // SAFETY: the caller's promise.
        let memory = self.table.mapped_memory.and_then(|map| NonNull::new(unsafe { map(self.device, buffer) }));
        self.checked(memory).ok_or_else(|| self.check_alive().err().unwrap_or_else(|| self.lacks("mapped buffers")))
    }

    /// Flushes or invalidates. A backend that leaves the function out has coherent memory.
    ///
    /// # Safety
    /// `function` is from this driver's table, and `range` is aligned to 4 and inside a buffer that it takes.
    pub unsafe fn sync_mapped(&self, function: Option<MappedRangeFn>, buffer: Handle, range: Range<u64>) -> Result<()> {
        if function.is_none() || range.is_empty() {
            return Ok(());
        }
        let (offset, size) = (range.start, range.end - range.start);
        // SAFETY: the caller's promise.
        insist(|| self.call(function, |sync, error| unsafe { sync(self.device, buffer, offset, size, error) }))
    }

    /// # Safety
    /// `desc` meets the ABI's contract and uses only `commands`. If the result is submitted, then it, the memory of
    /// `desc` and its objects stay as they are until that submission is complete.
    pub unsafe fn encode(self: &Arc<Self>, desc: &ListDesc, commands: CommandSet) -> Result<NativeList> {
        self.check_alive()?;
        if let Some(opcode) = commands.first_outside(self.table.commands) {
            return Err(self.lacks(&format!("the command {}", opcode_name(opcode))));
        }
        let idle = self.natives.lock().idle_lists.pop();
        let mut handle = idle.unwrap_or_default();
        if idle.is_none() {
            // SAFETY: the device is live.
            self.call(self.table.create_list, |create, error| unsafe { create(self.device, &mut handle, error) })?;
            self.natives.lock().lists.insert(handle);
        }
        let list = NativeList { driver: Arc::downgrade(self), handle };
        // SAFETY: the list is idle and ours alone, and the caller vouches for the rest.
        self.call(self.table.encode, |encode, error| unsafe { encode(self.device, handle, desc, error) })?;
        Ok(list)
    }

    /// # Safety
    /// No other submission or present is running, the lists are newly encoded here, and `serial` is the highest yet.
    pub unsafe fn submit(&self, lists: &[Handle], serial: u64) -> Result<()> {
        // SAFETY: the caller's promise.
        self.call(self.table.submit, |submit, error| unsafe { submit(self.device, lists.into(), serial, error) })
    }

    /// # Safety
    /// No other submission or present is running, and `desc` meets the ABI's contract.
    pub unsafe fn present(&self, desc: &PresentDesc) -> Result<()> {
        // SAFETY: the caller's promise.
        self.call(self.table.present, |present, error| unsafe { present(self.device, desc, error) })
    }

    /// Waits for a serial that was submitted, and gives the highest complete one. It asks even a lost device, since a
    /// plugin that panicked may still be running earlier work.
    pub fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        let wait = self.table.wait.ok_or_else(|| self.lacks("waiting"))?;
        let timeout = timeout.map_or(u64::MAX, |timeout| timeout.as_nanos().try_into().unwrap_or(u64::MAX));
        let mut completed = 0;
        insist(|| {
            // SAFETY: the device is live.
            call(|error| unsafe { wait(self.device, serial, timeout, &mut completed, error) })?;
            // After the real wait, since an injected loss does not stop the GPU.
            self.injector.pass()
        })
        .map_err(|error| self.lose_unless_out_of_memory(error))?;
        Ok(completed)
    }

    pub fn timestamp_period(&self) -> f32 {
        // SAFETY: the device is live.
        self.table.timestamp_period.map_or(1.0, |period| self.checked(unsafe { period(self.device) }))
    }

    /// `Unsupported` unless the backend can read the GPU's clock directly.
    pub fn read_clock(&self) -> Result<u64> {
        let (extension, mut ticks) = (self.query(CLOCK).ok_or_else(|| self.lacks("reading the clock"))?, 0);
        // SAFETY: the extension's id says what its table is, and its object is live.
        unsafe {
            let function = ClockTable::read_from(extension.table.cast()).read_clock;
            self.call(function, |read, error| read(extension.object, &mut ticks, error))?;
        }
        Ok(ticks)
    }

    pub fn reserved_memory(&self) -> u64 {
        // SAFETY: the device is live.
        self.table.reserved_memory.map_or(0, |bytes| self.checked(unsafe { bytes(self.device) }))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let natives = std::mem::take(self.natives.get_mut());
        natives.lists.iter().for_each(|&list| self.destroy(ObjectKind::List, list));
        natives.newest_first().into_iter().for_each(|native| self.destroy(native.kind, native.handle));
        // The owners of wrapped textures need the device.
        drop(natives);
        // SAFETY: the queue, which owns a share of this driver, has waited for its work, and no object is left.
        self.table.destroy.inspect(|destroy| unsafe { destroy(self.device) });
    }
}

/// An encoded list. Dropping it destroys it, since one that was never submitted may hold on to its objects' memory.
pub(crate) struct NativeList {
    /// A finished list may outlast its backend, and must not keep a lost device open.
    driver: Weak<Driver>,
    pub handle: Handle,
}

impl NativeList {
    pub fn is_of(&self, driver: &Arc<Driver>) -> bool {
        ptr::eq(self.driver.as_ptr(), Arc::as_ptr(driver))
    }

    /// Returns a list that has run to its driver, for reuse.
    pub fn recycle(mut self) {
        if let Some(driver) = std::mem::take(&mut self.driver).upgrade() {
            driver.natives.lock().idle_lists.push(self.handle);
        }
    }
}

impl Drop for NativeList {
    fn drop(&mut self) {
        if let Some(driver) = self.driver.upgrade() {
            driver.natives.lock().lists.remove(&self.handle);
            driver.destroy(ObjectKind::List, self.handle);
        }
    }
}
