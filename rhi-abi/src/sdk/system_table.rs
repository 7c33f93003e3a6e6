//! The factory and the [`SystemTable`] of a [`RenderSystem`].
//!
//! Each function here is called only by a host that keeps the table's contract, so `system` is the box that `create`
//! made and every pointer is valid.

use super::{
    Log, RenderSystem, Startup,
    checked::{Checked, check, noting_panic, quietly},
    device_table, guard,
};
use crate::*;
use std::{ffi::c_void, ptr};

pub(super) fn factory<S: RenderSystem>() -> Factory<'static> {
    Factory {
        interface: RENDER_SYSTEM,
        name: S::NAME.into(),
        description: S::DESCRIPTION.into(),
        create: Some(create::<S>),
        ..Factory::default()
    }
}

unsafe extern "C" fn create<S: RenderSystem>(
    _: Handle,
    arguments: *const c_void,
    out: *mut Instance,
    error: &ErrorSink,
) -> Status {
    let table = const {
        &SystemTable {
            struct_size: size_of::<SystemTable>() as u32,
            destroy: Some(destroy::<Checked<S>>),
            query: None,
            adapter_count: Some(adapter_count::<S>),
            adapter_info: Some(adapter_info::<S>),
            adapter_limits: Some(adapter_limits::<S>),
            format_support: Some(format_support::<S>),
            open: Some(open::<S>),
            check: Some(check::<S>),
        }
    };
    // SAFETY: this interface's arguments are a `SystemDesc`, and `RenderSystem` promises to stop logging in time.
    unsafe {
        guard(error, || {
            let desc = SystemDesc::read_from(arguments.cast());
            let system = S::start(&Startup { debug: desc.debug, display: desc.display, log: Log::new(desc.log) })?;
            out.write(Instance {
                object: device_table::boxed(Checked::new(system)),
                table: ptr::from_ref(table).cast(),
            });
            Ok(())
        })
    }
}

/// Drops an instance that was boxed as a `T`.
pub(super) unsafe extern "C" fn destroy<T>(object: Handle) {
    // SAFETY: the host destroys an instance once, and uses it no more.
    quietly(|| drop(unsafe { Box::from_raw(object.0.cast::<T>()) }));
}

unsafe extern "C" fn adapter_count<S: RenderSystem>(system: Handle) -> u32 {
    // SAFETY: `system` is a live `S`.
    unsafe { noting_panic(system, |system: &S| system.adapters().len() as u32) }
}

unsafe extern "C" fn adapter_info<S: RenderSystem>(system: Handle, adapter: u32, out: *mut AdapterInfo<'_>) {
    let describe = |system: &S| {
        let adapter = &system.adapters()[adapter as usize];
        let info = AdapterInfo {
            kind: adapter.kind,
            name: adapter.name.as_str().into(),
            driver: adapter.driver.as_str().into(),
            api: adapter.api.as_str().into(),
            vendor_id: adapter.vendor_id,
            device_id: adapter.device_id,
            native: adapter.native,
            emulated: adapter.emulated,
            min_subgroup_size: adapter.min_subgroup_size,
            max_subgroup_size: adapter.max_subgroup_size,
            ..AdapterInfo::default()
        };
        // SAFETY: the system owns the text, and `out` is writable for its stated size.
        unsafe { info.write_to(out.cast()) }
    };
    // SAFETY: `system` is a live `S`.
    unsafe { noting_panic(system, describe) }
}

unsafe extern "C" fn adapter_limits<S: RenderSystem>(system: Handle, adapter: u32, out: *mut Limits) {
    // SAFETY: `system` is a live `S`, and `out` is writable for its stated size.
    unsafe { noting_panic(system, |system: &S| system.adapters()[adapter as usize].limits.write_to(out)) }
}

unsafe extern "C" fn format_support<S: RenderSystem>(system: Handle, adapter: u32, format: Format) -> FormatSupport {
    // SAFETY: `system` is a live `S`.
    unsafe { noting_panic(system, |system: &S| system.format_support(adapter as usize, format)) }
}

unsafe extern "C" fn open<S: RenderSystem>(
    system: Handle,
    desc: *const DeviceDesc,
    out: *mut Instance,
    error: &ErrorSink,
) -> Status {
    // SAFETY: `system` is a live `S`, and the pointers are the host's for this call.
    unsafe {
        guard(error, || {
            let device = (*system.0.cast::<S>()).open(&DeviceDesc::read_from(desc))?;
            let table = ptr::from_ref(device_table::table::<S::Device>()).cast();
            out.write(Instance { object: device_table::boxed(Checked::new(device)), table });
            Ok(())
        })
    }
}
