//! The [`DeviceTable`] of a [`Device`].
//!
//! Each function here is called only by a host that keeps the table's contract, so every handle is a live box of the
//! type that its place calls for, and every pointer is valid.

use super::{
    Binding, Bound, Device, Error, List, Result,
    checked::{Checked, check, noting_panic},
    extension, guard,
    system_table::destroy,
};
use crate::{command::ListDesc, *};
use smallvec::SmallVec;
use std::time::Duration;

pub(super) fn table<D: Device>() -> &'static DeviceTable {
    const {
        &DeviceTable {
            struct_size: size_of::<DeviceTable>() as u32,
            destroy: Some(destroy::<Checked<D>>),
            query: Some(query::<D>),
            commands: D::COMMANDS,
            shader_language: D::SHADER_LANGUAGE,
            destroy_object: Some(destroy_object::<D>),
            create_buffer: Some(create_buffer::<D>),
            create_texture: Some(create_texture::<D>),
            create_view: Some(create_view::<D>),
            create_sampler: Some(create_sampler::<D>),
            create_query_set: Some(create_query_set::<D>),
            create_bind_group_layout: Some(create_bind_group_layout::<D>),
            create_bind_group: Some(create_bind_group::<D>),
            create_pipeline_layout: Some(create_pipeline_layout::<D>),
            create_render_pipeline: Some(create_render_pipeline::<D>),
            create_compute_pipeline: Some(create_compute_pipeline::<D>),
            create_surface: Some(create_surface::<D>),
            create_list: Some(create_list::<D>),
            mapped_memory: Some(mapped_memory::<D>),
            flush_mapped: Some(flush_mapped::<D>),
            invalidate_mapped: Some(invalidate_mapped::<D>),
            encode: Some(encode::<D>),
            submit: Some(submit::<D>),
            present: Some(present::<D>),
            wait: Some(wait::<D>),
            timestamp_period: Some(timestamp_period::<D>),
            reserved_memory: Some(reserved_memory::<D>),
            check: Some(check::<D>),
        }
    }
}

pub(super) fn boxed<T>(object: T) -> Handle {
    Handle(Box::into_raw(Box::new(object)).cast())
}

/// # Safety
/// `handle` is a box of `T` that lives for `'a`.
pub(super) unsafe fn borrow<'a, T>(handle: Handle) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*handle.0.cast() }
}

/// # Safety
/// `out` and `error` are the host's for this call.
pub(super) unsafe fn create<T>(out: *mut Handle, error: &ErrorSink, make: impl FnOnce() -> Result<T>) -> Status {
    // SAFETY: the caller's promise.
    unsafe { guard(error, || make().map(|object| out.write(boxed(object)))) }
}

macro_rules! creators {
    ($($method:ident($desc:ty $(, $parent:ident)?);)*) => {$(
        unsafe extern "C" fn $method<D: Device>(
            device: Handle,
            $($parent: Handle,)?
            desc: *const $desc,
            out: *mut Handle,
            error: &ErrorSink,
        ) -> Status {
            // SAFETY: the handles and pointers are the host's for this call.
            unsafe { create(out, error, || borrow::<D>(device).$method($(borrow($parent),)? &Growable::read_from(desc))) }
        }
    )*};
}

creators! {
    create_buffer(BufferDesc);
    create_texture(TextureDesc);
    create_view(ViewDesc, texture);
    create_sampler(SamplerDesc);
    create_query_set(QuerySetDesc);
    create_bind_group_layout(BindGroupLayoutDesc);
    create_render_pipeline(RenderPipelineDesc, layout);
    create_compute_pipeline(ComputePipelineDesc, layout);
    create_surface(SurfaceDesc);
}

/// # Safety
/// The entry's object is one of `D`'s that its kind takes, and lives for `'a`.
#[inline(always)]
pub(super) unsafe fn resolve<'a, D: Device>(entry: BindGroupEntry) -> Result<Binding<'a, D>> {
    let BindGroupEntry { binding, kind, object, offset, size } = entry;
    // SAFETY: the caller's promise.
    let bound = unsafe {
        match kind {
            BindingKind::UniformBuffer | BindingKind::StorageBuffer => {
                Bound::Buffer { buffer: borrow(object), offset, size }
            }
            BindingKind::Texture | BindingKind::StorageTexture => Bound::View(borrow(object)),
            BindingKind::Sampler => Bound::Sampler(borrow(object)),
            BindingKind::AccelerationStructure => Bound::Extension(extension::Any::new(object, ObjectKind::Structure)),
            _ => return Err(Error::unknown(kind)),
        }
    };
    Ok(Binding { binding, kind, bound })
}

unsafe extern "C" fn create_bind_group<D: Device>(
    device: Handle,
    desc: *const BindGroupDesc,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the pointers are the host's for this call, and an entry's kind tells the type of its object.
    unsafe {
        create(out, error, || {
            let desc = BindGroupDesc::read_from(desc);
            let mut bindings = SmallVec::<[Binding<D>; 16]>::new();
            for entry in desc.entries.iter() {
                bindings.push(resolve(entry)?);
            }
            borrow::<D>(device).create_bind_group(borrow(desc.layout), &bindings, &desc)
        })
    }
}

unsafe extern "C" fn create_pipeline_layout<D: Device>(
    device: Handle,
    desc: *const PipelineLayoutDesc,
    out: *mut Handle,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the pointers are the host's for this call, and the groups are bind group layouts.
    unsafe {
        create(out, error, || {
            let desc = PipelineLayoutDesc::read_from(desc);
            let groups: Vec<_> = desc.groups.get().iter().map(|&group| borrow(group)).collect();
            borrow::<D>(device).create_pipeline_layout(&groups, &desc)
        })
    }
}

unsafe extern "C" fn create_list<D: Device>(device: Handle, out: *mut Handle, error: &ErrorSink) -> Status {
    // SAFETY: the handle and pointers are the host's for this call.
    unsafe { create(out, error, || borrow::<D>(device).create_list()) }
}

unsafe extern "C" fn destroy_object<D: Device>(device: Handle, kind: ObjectKind, object: Handle) {
    let object = object.0;
    // SAFETY: the device is live, and `kind` tells the type of the box, which the host destroys once and uses no more.
    unsafe {
        noting_panic(device, |device: &D| match kind {
            ObjectKind::Buffer => device.destroy_buffer(*Box::from_raw(object.cast())),
            ObjectKind::Texture => device.destroy_texture(*Box::from_raw(object.cast())),
            ObjectKind::View => device.destroy_view(*Box::from_raw(object.cast())),
            ObjectKind::Sampler => device.destroy_sampler(*Box::from_raw(object.cast())),
            ObjectKind::QuerySet => device.destroy_query_set(*Box::from_raw(object.cast())),
            ObjectKind::BindGroupLayout => device.destroy_bind_group_layout(*Box::from_raw(object.cast())),
            ObjectKind::BindGroup => device.destroy_bind_group(*Box::from_raw(object.cast())),
            ObjectKind::PipelineLayout => device.destroy_pipeline_layout(*Box::from_raw(object.cast())),
            ObjectKind::RenderPipeline => device.destroy_render_pipeline(*Box::from_raw(object.cast())),
            ObjectKind::ComputePipeline => device.destroy_compute_pipeline(*Box::from_raw(object.cast())),
            ObjectKind::Surface => device.destroy_surface(*Box::from_raw(object.cast())),
            ObjectKind::List => device.destroy_list(*Box::from_raw(object.cast())),
            ObjectKind::None => {}
            _ => extension::destroy(Handle(object)),
        })
    }
}

unsafe extern "C" fn mapped_memory<D: Device>(device: Handle, buffer: Handle) -> *mut u8 {
    // SAFETY: the handles are live.
    unsafe { noting_panic(device, |device: &D| device.mapped_memory(borrow(buffer))) }
}

unsafe extern "C" fn flush_mapped<D: Device>(
    device: Handle,
    buffer: Handle,
    offset: u64,
    size: u64,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the handles are live, and the sink is the host's for this call.
    unsafe { guard(error, || borrow::<D>(device).flush_mapped(borrow(buffer), offset, size)) }
}

unsafe extern "C" fn invalidate_mapped<D: Device>(
    device: Handle,
    buffer: Handle,
    offset: u64,
    size: u64,
    error: &ErrorSink,
) -> Status {
    // SAFETY: the handles are live, and the sink is the host's for this call.
    unsafe { guard(error, || borrow::<D>(device).invalidate_mapped(borrow(buffer), offset, size)) }
}

unsafe extern "C" fn encode<D: Device>(
    device: Handle,
    list: Handle,
    desc: *const ListDesc,
    error: &ErrorSink,
) -> Status {
    // SAFETY: no other thread uses the list, and the description's objects are this device's.
    unsafe { guard(error, || borrow::<D>(device).encode(&mut *list.0.cast(), List::new(&ListDesc::read_from(desc)))) }
}

unsafe extern "C" fn submit<D: Device>(device: Handle, lists: Slice<Handle>, serial: u64, error: &ErrorSink) -> Status {
    // SAFETY: the lists are distinct, and no other thread uses them.
    unsafe {
        guard(error, || {
            let mut lists: SmallVec<[&mut D::List; 32]> = lists.get().iter().map(|list| &mut *list.0.cast()).collect();
            borrow::<D>(device).submit(&mut lists, serial)
        })
    }
}

unsafe extern "C" fn present<D: Device>(device: Handle, desc: *const PresentDesc, error: &ErrorSink) -> Status {
    // SAFETY: the handles are live, and no other call has the surface.
    unsafe {
        guard(error, || {
            let desc = PresentDesc::read_from(desc);
            borrow::<D>(device).present(&mut *desc.surface.0.cast(), borrow(desc.texture), &desc)
        })
    }
}

unsafe extern "C" fn wait<D: Device>(
    device: Handle,
    serial: u64,
    timeout_ns: u64,
    completed: *mut u64,
    error: &ErrorSink,
) -> Status {
    let timeout = (timeout_ns != u64::MAX).then(|| Duration::from_nanos(timeout_ns));
    // SAFETY: the handle and pointers are the host's for this call.
    unsafe { guard(error, || borrow::<D>(device).wait(serial, timeout).map(|highest| completed.write(highest))) }
}

unsafe extern "C" fn timestamp_period<D: Device>(device: Handle) -> f32 {
    // SAFETY: the handle is live.
    unsafe { noting_panic(device, D::timestamp_period) }
}

unsafe extern "C" fn reserved_memory<D: Device>(device: Handle) -> u64 {
    // SAFETY: the handle is live.
    unsafe { noting_panic(device, D::reserved_memory) }
}

unsafe extern "C" fn query<D: Device>(device: Handle, interface: InterfaceId) -> Instance {
    // SAFETY: the handle is live.
    unsafe { noting_panic(device, |device: &D| device.query(interface)) }
}
