//! A plugin's entry points, and the factories that it registers.

use crate::{ErrorSink, Handle, LogSink, Slice, Status, Str};
use std::ffi::c_void;

/// The ABI of this release. A plugin exports it as the data symbol `rhi_abi_version`.
pub const ABI_VERSION: AbiVersion = AbiVersion { major: 1, minor: 1 };

/// A host and a plugin work together when their major versions are equal. The minor version counts additions.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AbiVersion {
    /// Changes only with a break.
    pub major: u16,
    /// Changes with each addition.
    pub minor: u16,
}

impl std::fmt::Display for AbiVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Names an interface: the 64-bit FNV-1a hash of `name/revision`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct InterfaceId(pub u64);

impl InterfaceId {
    /// Hashes a name such as `"rhi.render-system/1"`.
    pub const fn new(name: &str) -> Self {
        let (mut hash, mut index) = (0xcbf2_9ce4_8422_2325_u64, 0);
        while index < name.len() {
            hash = (hash ^ name.as_bytes()[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        Self(hash)
    }
}

/// An object of a plugin, seen through one interface.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Instance {
    /// The first argument of the table's functions.
    pub object: Handle,
    /// The interface's table, which starts like [`InstanceTable`] and is valid until the plugin stops.
    pub table: *const c_void,
}

impl Instance {
    /// This one, or `other` if it has no table. A device with several extensions joins their answers with it.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self.table.is_null() { other } else { self }
    }
}

/// Destroys an instance. No other call on it is running, and none follows.
pub type DestroyFn = unsafe extern "C" fn(object: Handle);

/// Another interface of the same object, or a null table. The result is borrowed: it is never destroyed itself.
pub type QueryFn = unsafe extern "C" fn(object: Handle, interface: InterfaceId) -> Instance;

abi_struct! {
    /// How every interface's table starts.
    InstanceTable {
        /// Destroys the instance.
        destroy: Option<DestroyFn>,
        /// Finds an extension. Null when there are none.
        query: Option<QueryFn>,
    }
}

abi_struct! {
    /// How a component's table starts. It never grows, since the interface's methods follow it, in order, and count
    /// towards its size. Each takes the object, its own arguments, an [`AnswerSink`] and an [`ErrorSink`].
    ComponentTable<'a> {
        /// Destroys the instance.
        destroy: Option<DestroyFn>,
        /// Finds another interface of the component. Null when there are none.
        query: Option<QueryFn>,
        /// A digest of each method's arguments, by which two Rust sides notice that they disagree. It may be empty.
        shapes: Slice<'a, u64>,
    }
}

/// Takes the result of one call of a component's method. Valid until that call returns.
#[repr(C)]
#[derive(Debug)]
pub struct AnswerSink {
    /// The first argument of `write`.
    pub context: Handle,
    /// Copies the result's bytes. A method with no result need not call it.
    pub write: unsafe extern "C" fn(context: Handle, bytes: Slice<'_, u8>),
}

/// Makes an instance. What `arguments` points to is set by the factory's interface; for a component it is null.
pub type CreateFn =
    unsafe extern "C" fn(context: Handle, arguments: *const c_void, out: *mut Instance, error: &ErrorSink) -> Status;

abi_struct! {
    /// A way to make instances of one interface. The host copies it, text included.
    Factory<'a> {
        /// What the instances implement.
        interface: InterfaceId,
        /// What users type to choose it: lower case, and unique within the interface.
        name: Str<'a>,
        /// One line for people.
        description: Str<'a>,
        /// The first argument of `create`, valid until the plugin stops.
        context: Handle,
        /// Makes an instance. The host destroys every instance before it stops the plugin.
        create: Option<CreateFn>,
    }
}

abi_struct! {
    /// What the host offers a starting plugin.
    HostTable {
        /// The host's ABI.
        version: AbiVersion,
        /// The first argument of the functions below.
        context: Handle,
        /// Adds a factory. Only during `dll_start_plugin`, on its thread; a failed start takes them all back.
        register: Option<unsafe extern "C" fn(context: Handle, factory: *const Factory<'_>) -> Status>,
        /// Valid until the plugin stops.
        log: LogSink,
    }
}

/// `dll_start_plugin`: registers factories and starts no driver. It runs once for each `Root` that loads the plugin,
/// so whatever the plugin must remember goes in `state`, not in a global.
pub type StartFn = unsafe extern "C" fn(host: *const HostTable, state: *mut Handle, error: &ErrorSink) -> Status;

/// `dll_initialise_plugin`, which is optional: called once the first device is up, or right after the start if one is.
pub type InitialiseFn = unsafe extern "C" fn(state: Handle);

/// `dll_stop_plugin`: called once for each start that succeeded, in the reverse order of starting.
pub type StopFn = unsafe extern "C" fn(state: Handle);

/// A plugin's entry points. A loaded library exports them by name, and a linked crate hands over this value.
#[derive(Clone, Copy, Debug)]
pub struct Plugin {
    start: StartFn,
    initialise: Option<InitialiseFn>,
    stop: StopFn,
}

impl Plugin {
    /// # Safety
    /// The functions, and every table that they lead to, keep this crate's contract and are never unloaded.
    pub const unsafe fn from_raw(start: StartFn, initialise: Option<InitialiseFn>, stop: StopFn) -> Self {
        Self { start, initialise, stop }
    }

    /// `dll_start_plugin`.
    pub const fn start(&self) -> StartFn {
        self.start
    }

    /// `dll_initialise_plugin`.
    pub const fn initialise(&self) -> Option<InitialiseFn> {
        self.initialise
    }

    /// `dll_stop_plugin`.
    pub const fn stop(&self) -> StopFn {
        self.stop
    }
}

/// Exports a [`Plugin`] constant from a `cdylib` crate.
///
/// With `on_demand: [dyn A, dyn B]`, a host that finds the file runs none of it until one of those
/// [interfaces](crate::interface) is asked for. They are exported as `rhi_on_demand`, an array of ids that ends in zero.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:expr, on_demand: [$($interface:ty),+ $(,)?] $(,)?) => {
        $crate::export_plugin!($plugin);

        const _: () = {
            const IDS: &[$crate::InterfaceId] = &[$(<$interface as $crate::sdk::Interface>::ID,)+ $crate::InterfaceId(0)];

            #[unsafe(no_mangle)]
            #[allow(non_upper_case_globals)]
            static rhi_on_demand: [$crate::InterfaceId; IDS.len()] = *IDS.first_chunk().unwrap();
        };
    };
    ($plugin:expr) => {
        const _: () = {
            const EXPORTED: $crate::Plugin = $plugin;

            #[unsafe(no_mangle)]
            #[allow(non_upper_case_globals)]
            static rhi_abi_version: $crate::AbiVersion = $crate::ABI_VERSION;

            #[unsafe(no_mangle)]
            unsafe extern "C" fn dll_start_plugin(
                host: *const $crate::HostTable,
                state: *mut $crate::Handle,
                error: &$crate::ErrorSink,
            ) -> $crate::Status {
                // SAFETY: the host's call is passed on unchanged.
                unsafe { EXPORTED.start()(host, state, error) }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn dll_initialise_plugin(state: $crate::Handle) {
                if let Some(initialise) = EXPORTED.initialise() {
                    // SAFETY: the host's call is passed on unchanged.
                    unsafe { initialise(state) }
                }
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn dll_stop_plugin(state: $crate::Handle) {
                // SAFETY: the host's call is passed on unchanged.
                unsafe { EXPORTED.stop()(state) }
            }
        };
    };
}

#[cfg(test)]
mod tests {
    #[test]
    fn interface_ids_are_fnv_1a() {
        assert_eq!(super::InterfaceId::new("foobar").0, 0x8594_4171_f739_67e8);
    }
}
