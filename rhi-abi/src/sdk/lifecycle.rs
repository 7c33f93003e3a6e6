//! The entry points of a plugin that is written in Rust.

use super::{
    Component, Error, Log, RenderSystem, Result,
    checked::quietly,
    component,
    device_table::boxed,
    guard,
    system_table::{self, destroy},
};
use crate::{ErrorSink, Factory, Growable, Handle, HostTable, Plugin, Status};
use std::marker::PhantomData;

/// A plugin that registers several things, or has state. Each `Root` makes a value, and drops it to stop the plugin.
pub trait Lifecycle: Send + Sync + Sized + 'static {
    /// `dll_start_plugin`. It starts no driver. After an error or a panic, nothing stays registered.
    fn start(host: &mut Host) -> Result<Self>;

    /// `dll_initialise_plugin`: called once the first device is up, or right after the start if one is.
    fn initialise(&self) {}
}

/// What a starting plugin registers things with.
///
/// ```compile_fail
/// fn trade(outer: &mut rhi_abi::sdk::Host, inner: &mut rhi_abi::sdk::Host) {
///     std::mem::swap(outer, inner);
/// }
/// ```
pub struct Host<'start> {
    table: HostTable,
    /// The ABI allows registering only during the start and on its thread, so no other start's host can take its place.
    start: PhantomData<*mut &'start ()>,
}

impl Host<'_> {
    /// Registers a backend.
    pub fn render_system<S: RenderSystem>(&mut self) -> Result<()> {
        // SAFETY: the tables keep the contract for any sound implementation of the traits.
        unsafe { self.register(&system_table::factory::<S>()) }
    }

    /// Registers a component under each of its interfaces.
    pub fn component<T: Component>(&mut self) -> Result<()> {
        // SAFETY: each factory gives a `T` with the table of the interface that it names.
        component::factories::<T>().try_for_each(|factory| unsafe { self.register(&factory) })
    }

    /// Registers a factory that is written by hand.
    ///
    /// # Safety
    /// The factory and its instances keep the contract of its interface.
    pub unsafe fn register(&mut self, factory: &Factory) -> Result<()> {
        // SAFETY: a `Host` exists only during the start, on its thread.
        match self.table.register.map(|register| unsafe { register(self.table.context, factory) }) {
            Some(Status::Ok) => Ok(()),
            _ => Err(Error::failed(format_args!("the host refused to register {:?}", factory.name))),
        }
    }

    /// The host's log.
    ///
    /// # Safety
    /// It is not used once the plugin has stopped, or has failed to start.
    pub unsafe fn log(&self) -> Log {
        // SAFETY: the caller's promise.
        unsafe { Log::new(self.table.log) }
    }
}

impl Plugin {
    /// The plugin whose life `L` describes.
    pub const fn new<L: Lifecycle>() -> Self {
        // SAFETY: the state is the box that `start` makes, which `destroy` drops.
        unsafe { Self::from_raw(start::<L>, Some(initialise::<L>), destroy::<L>) }
    }

    /// The plugin that registers `S` and nothing else.
    pub const fn render_system<S: RenderSystem>() -> Self {
        struct Only<S>(PhantomData<S>);
        impl<S: RenderSystem> Lifecycle for Only<S> {
            fn start(host: &mut Host) -> Result<Self> {
                host.render_system::<S>().map(|()| Self(PhantomData))
            }
        }
        Self::new::<Only<S>>()
    }

    /// The plugin that registers `T` and nothing else.
    pub const fn component<T: Component>() -> Self {
        struct Only<T>(PhantomData<T>);
        impl<T: Component> Lifecycle for Only<T> {
            fn start(host: &mut Host) -> Result<Self> {
                host.component::<T>().map(|()| Self(PhantomData))
            }
        }
        Self::new::<Only<T>>()
    }
}

unsafe extern "C" fn start<L: Lifecycle>(host: *const HostTable, state: *mut Handle, error: &ErrorSink) -> Status {
    // SAFETY: the pointers are the host's for this call.
    unsafe {
        guard(error, || {
            let mut host = Host { table: HostTable::read_from(host), start: PhantomData };
            L::start(&mut host).map(|started| state.write(boxed(started)))
        })
    }
}

unsafe extern "C" fn initialise<L: Lifecycle>(state: Handle) {
    // SAFETY: the state is a live `L`.
    quietly(|| unsafe { &*state.0.cast::<L>() }.initialise())
}
