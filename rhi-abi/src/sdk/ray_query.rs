//! The [`RayQueryTable`] of a [`Device`].

use super::{Device, Result, checked::noting_panic, device_table, extension, guard};
use crate::*;

/// A device that builds acceleration structures, as [`RAY_QUERY`] says.
pub trait RayQuery: Device {
    /// The backend's own structure. Lists and bindings give it as a [`Structure`].
    type Structure: Send + Sync;

    /// As [`RayQueryTable::create_structure`].
    fn create_structure(&self, desc: &StructureDesc) -> Result<Self::Structure>;

    /// As [`RayQueryTable::create_compacted`].
    fn create_compacted(&self, built: &Self::Structure, desc: &StructureDesc) -> Result<Option<Self::Structure>>;

    /// As [`RayQueryTable::describe_structure`].
    fn describe_structure(&self, structure: &Self::Structure) -> StructureInfo;

    /// The answer for [`Device::query`] to give.
    fn query_ray_query(&self, interface: InterfaceId) -> Instance {
        let table = const {
            &RayQueryTable {
                struct_size: size_of::<RayQueryTable>() as u32,
                destroy: None,
                query: None,
                create_structure: Some(create_structure::<Self>),
                create_compacted: Some(create_compacted::<Self>),
                describe_structure: Some(describe_structure::<Self>),
            }
        };
        if interface == RAY_QUERY { extension::offer(self, table) } else { Instance::default() }
    }
}

/// The [kind](extension::Kind) of an acceleration structure.
#[derive(Debug)]
pub struct Structure;

// SAFETY: `Device` has no type for this kind, and only the two functions below make objects of it.
unsafe impl<D: RayQuery> extension::Kind<D> for Structure {
    const KIND: ObjectKind = ObjectKind::Structure;
    type Object = D::Structure;

    fn destroy(_: &D, _: D::Structure) {}
}

unsafe extern "C" fn create_structure<D: RayQuery>(
    device: Handle,
    desc: *const StructureDesc<'static>,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the arguments are the host's for this call.
    unsafe {
        let make = |device: &D| device.create_structure(&Growable::read_from(desc));
        extension::create::<D, Structure>(device, out, error, make)
    }
}

unsafe extern "C" fn create_compacted<D: RayQuery>(
    device: Handle,
    built: Handle,
    desc: *const StructureDesc<'static>,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    let mut made = None;
    // SAFETY: the arguments are the host's for this call, and the parent is a structure.
    unsafe {
        let (own, built) = (device_table::borrow::<D>(device), extension::borrow::<D, Structure>(built));
        out.write(Handle::NULL);
        let status = guard(error, || own.create_compacted(built, &Growable::read_from(desc)).map(|it| made = it));
        made.map_or(status, |made| extension::create::<D, Structure>(device, out, error, |_| Ok(made)))
    }
}

unsafe extern "C" fn describe_structure<D: RayQuery>(device: Handle, structure: Handle, out: *mut StructureInfo) {
    // SAFETY: the handles are live, and `out` is writable for its stated size.
    unsafe {
        let structure = extension::borrow::<D, Structure>(structure);
        noting_panic(device, |device: &D| device.describe_structure(structure).write_to(out));
    }
}
