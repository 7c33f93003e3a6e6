//! The move itself, as a transaction.

use super::{blockers, carry::carry};
use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, DeviceDesc, Driver, Local, Provider, System, downcast},
    device::{Device, DeviceCall},
    object::{BufferObject, Contents, Stored, SurfaceObject},
    queue::Gpu,
};
use rhi_abi::{Features, Limits};
use std::sync::Arc;

/// Where [`Device::switch`] moves a device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SwitchDesc {
    /// The backend's name, which may be the present one's.
    pub backend: String,
    /// As [`DeviceDesc::adapter`]. Without it, the device's own choice holds where the backend has such an adapter.
    pub adapter: Option<String>,
    /// Whether the backend that is left keeps its objects, and so their memory. Going back then copies only what has
    /// changed.
    pub keep_warm: bool,
}

impl SwitchDesc {
    /// A switch to this backend.
    pub fn new(backend: impl Into<String>) -> Self {
        Self { backend: backend.into(), adapter: None, keep_warm: false }
    }

    /// Chooses the adapter by kind or by part of its name.
    #[must_use]
    pub fn adapter(self, adapter: impl Into<String>) -> Self {
        Self { adapter: Some(adapter.into()), ..self }
    }

    setters! {
        /// Keeps the backend that is left ready for a return.
        keep_warm: bool,
    }
}

/// What a switch did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Switched {
    /// The bytes of contents that were copied.
    pub moved_bytes: u64,
    /// The surfaces that show nothing until they are given a [new window](crate::Surface::needs_new_window).
    pub new_windows_needed: usize,
}

/// The state of the backend that a move leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Left {
    Closed,
    Warm,
    Lost,
}

impl Device {
    /// Moves the device to another backend, as [`Device::switch`] does.
    pub fn switch_to(&self, backend: &str) -> Result<Switched> {
        self.switch(&SwitchDesc::new(backend))
    }

    /// Moves the device to another backend or adapter. Every handle stays valid, contents survive as their
    /// [`Contents`](crate::Contents) say, and other threads may go on recording; their other calls wait.
    ///
    /// After an error the device is where it was, with nothing lost. The error lists what is in the way.
    pub fn switch(&self, desc: &SwitchDesc) -> Result<Switched> {
        let switch = || {
            let provider = self.0.root.backend(&desc.backend)?;
            let left = if desc.keep_warm { Left::Warm } else { Left::Closed };
            self.move_to_best(&|| self.choose(&provider, desc.adapter.as_deref()), left)
        };
        let SwitchDesc { backend, adapter, keep_warm } = desc;
        let outcome = switch().map_err(|error: Error| error.during(format_args!("cannot switch to {backend:?}")));
        self.logged(|| DeviceCall::switch { backend, adapter: adapter.as_deref(), keep_warm: *keep_warm }, outcome)
    }

    /// Frees the backends that were kept warm, and stops the drivers that the device has left.
    pub fn release_idle_backends(&self) {
        let gpu = self.gpu();
        let mut visited = self.0.visited.lock();
        visited.warm.clear();
        visited.forget(|system| !Arc::ptr_eq(system, &gpu.driver.system));
    }

    /// Moves the device to the code that its backend's plugin file holds now. After an error the old code runs on.
    ///
    /// # Safety
    /// As for [`Root::load`](crate::Root::load), of the new file.
    pub unsafe fn reload_plugin(&self) -> Result<Switched> {
        let (old, adapter) = {
            let driver = &self.gpu().driver;
            (driver.system.provider.clone(), driver.adapter.name.clone())
        };
        let refuse = |reason| Error::new(ErrorKind::Plugin, reason);
        let reload = || {
            // SAFETY: the caller's promise.
            let staged = unsafe { self.0.root.stage(old.path.as_ref().ok_or_else(|| refuse("it is linked in"))?) }?;
            let new = staged.provider(&old.name).ok_or_else(|| refuse("the new file does not provide it"))?;
            let any = self.choose(&new, None)?;
            let (system, adapter) = self.choose(&new, Some(&adapter)).unwrap_or(any);
            let moved = self.move_to(&mut self.0.active.write(), &system, &adapter, Left::Closed);
            let retired = if moved.is_ok() { &old } else { &new };
            self.0.visited.lock().forget(|system| Arc::ptr_eq(&system.provider, retired));
            moved.inspect(|_| staged.commit())
        };
        let outcome =
            reload().map_err(|error: Error| error.during(format_args!("cannot reload the {} backend", old.name)));
        self.logged(|| DeviceCall::reload_plugin {}, outcome)
    }

    /// Prefers an adapter with all that the device asked for, but gives any other so that its lacks can be listed.
    pub(super) fn choose(&self, provider: &Arc<Provider>, adapter: Option<&str>) -> Result<(Arc<System>, Adapter)> {
        let choose = |desc: &DeviceDesc| self.0.root.choose_adapter(provider, desc);
        let mut desc = self.0.desc.clone().features(Features::empty()).limits(Limits::PORTABLE);
        desc.adapter = adapter.map(str::to_owned);
        let any = choose(&desc)?;
        let mut desc = desc.features(self.0.desc.features).limits(self.0.desc.limits);
        let fitting = choose(&desc);
        desc.adapter = desc.adapter.or_else(|| self.0.desc.adapter.clone());
        Ok(choose(&desc).or(fitting).unwrap_or(any))
    }

    /// An adapter that refuses a window is chosen last from then on, so choosing again may find a better one.
    pub(super) fn move_to_best(
        &self,
        choose: &dyn Fn() -> Result<(Arc<System>, Adapter)>,
        left: Left,
    ) -> Result<Switched> {
        let (mut system, mut adapter) = choose()?;
        loop {
            let mut active = self.0.active.write();
            active.driver.check_alive()?;
            if active.driver.is_on(&system, &adapter) {
                return Ok(Switched::default());
            }
            let error = match self.move_to(&mut active, &system, &adapter, left) {
                Err(error) if system.has_refused_a_window(&adapter) => error,
                outcome => return outcome,
            };
            drop(active);
            (system, adapter) = choose()?;
            if system.has_refused_a_window(&adapter) {
                return Err(error);
            }
            log::warn!("{error}; trying {}", adapter.name);
        }
    }

    /// Changes `active` only if all goes well. From a lost device, only shadows are carried over.
    pub(super) fn move_to(
        &self,
        active: &mut Arc<Gpu>,
        system: &Arc<System>,
        adapter: &Adapter,
        left: Left,
    ) -> Result<Switched> {
        self.0.visited.lock().add(system);
        let source = (left != Left::Lost).then(|| self.pinned(active));
        source.as_ref().map_or(Ok(()), Device::wait_idle)?;
        let (mut objects, adapter) = (self.registry().live(), &adapter.seen_by(&self.0.desc));
        let surfaces: Vec<_> = objects.iter().filter_map(downcast::<SurfaceObject>).collect();
        // What has no native form yet, and what belongs to one queue, is built when it is first used.
        objects.retain(|object| {
            let is_scratch = downcast::<BufferObject>(object).is_some_and(|buffer| buffer.scratch);
            let is_of_driver = downcast::<SurfaceObject>(object).is_some() || downcast::<Local>(object).is_some();
            let is_made = active.driver.has_built(object.slot()) || object.is_lowered_on(&active.driver.adapter);
            let is_written = Stored::of(&**object).is_some_and(|stored| stored.version() != 0);
            (is_made || is_written && left == Left::Lost) && !is_scratch && !is_of_driver
        });
        blockers::check(&self.0.desc, &objects, &active.driver, adapter)?;

        let target = self.warm_or_new(system, adapter)?;
        objects.retain(|object| !object.is_lowered_on(adapter));
        objects.iter().try_for_each(|object| target.driver.realize(&**object).map(drop))?;
        let moved_bytes = carry(&objects, source.as_ref(), &self.pinned(&target))?;
        let new_windows_needed = move_surfaces(&surfaces, &active.driver, &target.driver)?;
        let old = std::mem::replace(active, target);
        old.forget_tables();
        self.empty_transient_structures();
        self.0.visited.lock().warm.extend((left == Left::Warm).then_some(old));
        self.trace_move(active, |contents| left == Left::Lost || contents == Contents::Transient);
        Ok(Switched { moved_bytes, new_windows_needed })
    }

    fn warm_or_new(&self, system: &Arc<System>, adapter: &Adapter) -> Result<Arc<Gpu>> {
        let warm = self.0.visited.lock().warm.extract_if(.., |gpu| gpu.driver.is_on(system, adapter)).next();
        match warm.filter(|gpu| gpu.wait_idle().is_ok()) {
            Some(warm) => Ok(warm),
            None => Gpu::open(system, adapter, &self.0.desc, &self.0.pool),
        }
    }
}

/// A window has one surface at a time, so this comes last. After an error `from` makes its own again as it presents.
fn move_surfaces(surfaces: &[Arc<SurfaceObject>], from: &Driver, to: &Driver) -> Result<usize> {
    let mut usable = Vec::new();
    for surface in surfaces {
        from.release(surface.slot.index);
        usable.push(surface.adopt(to).inspect_err(|_| {
            surfaces.iter().for_each(|surface| to.release(surface.slot.index));
        })?);
    }
    surfaces.iter().zip(&usable).for_each(|(surface, &usable)| surface.set_usable(usable));
    Ok(usable.iter().filter(|usable| !**usable).count())
}
