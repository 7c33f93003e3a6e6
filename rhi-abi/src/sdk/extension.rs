//! How a [`Device`](super::Device) gains abilities and kinds of object, though the trait itself never does.
//!
//! An ability is a trait with `Device` as its supertrait, such as [`Interop`](super::Interop). It has a table of its
//! own, which the host finds through [`Device::query`](super::Device::query), and an associated type for each kind of
//! object that it adds. A backend that does not implement it compiles as before, and is never sent those objects.

use super::{Result, device_table};
use crate::{ErrorSink, Growable, Handle, Instance, ObjectKind, Status};
use std::{marker::PhantomData, ptr};

/// An extension's answer to `query`, whose functions get `device` as their object.
pub fn offer<D, T: Growable>(device: &D, table: &'static T) -> Instance {
    Instance { object: Handle(ptr::from_ref(device).cast_mut().cast()), table: ptr::from_ref(table).cast() }
}

/// A kind of object that an extension adds to the device `D`.
///
/// # Safety
/// `KIND` is none of those that `Device` has a type for, and all objects of that kind that `D` gives the host come from
/// [`create`] with this implementation.
pub unsafe trait Kind<D> {
    /// What the host calls it.
    const KIND: ObjectKind;
    /// The backend's own object: an associated type of the extension's trait.
    type Object: Send + Sync;

    /// As [`DeviceTable::destroy_object`](crate::DeviceTable::destroy_object).
    fn destroy(device: &D, object: Self::Object);
}

/// Lets the device's table destroy an object whose type it cannot name.
#[derive(Clone, Copy)]
struct Destructor {
    device: Handle,
    run: unsafe fn(device: Handle, object: Handle),
}

#[repr(C)]
struct Boxed<T> {
    destructor: Destructor,
    object: T,
}

/// The body of the function that makes a `K` in an extension's table.
///
/// # Safety
/// `device` is the object that [`offer`] gave for a `D`, and `out` and `error` are the host's for this call.
pub unsafe fn create<D, K: Kind<D>>(
    device: Handle,
    out: *mut Handle,
    error: &ErrorSink,
    make: impl FnOnce(&D) -> Result<K::Object>,
) -> Status {
    unsafe fn run<D, K: Kind<D>>(device: Handle, object: Handle) {
        // SAFETY: both handles are those of `create`, and a device outlives its objects.
        unsafe { K::destroy(device_table::borrow(device), Box::from_raw(object.0.cast::<Boxed<K::Object>>()).object) }
    }
    let destructor = Destructor { device, run: run::<D, K> };
    // SAFETY: the caller's promise.
    unsafe {
        device_table::create(out, error, || Ok(Boxed { destructor, object: make(device_table::borrow(device))? }))
    }
}

/// The object behind a handle that the host passes to a function of an extension's table.
///
/// # Safety
/// `handle` came from [`create`] with the same `D` and `K`, and lives for `'a`.
pub unsafe fn borrow<'a, D, K: Kind<D>>(handle: Handle) -> &'a K::Object {
    // SAFETY: the caller's promise.
    unsafe { &device_table::borrow::<Boxed<K::Object>>(handle).object }
}

/// An object of any kind that an extension adds to the device `D`.
pub struct Any<'a, D> {
    handle: Handle,
    kind: ObjectKind,
    device: PhantomData<&'a fn(D) -> D>,
}

impl<'a, D> Any<'a, D> {
    /// # Safety
    /// `handle` is an object of this kind that a `D` gave the host, and lives for `'a`.
    pub(super) unsafe fn new(handle: Handle, kind: ObjectKind) -> Self {
        Self { handle, kind, device: PhantomData }
    }

    /// The backend's own object, if it is a `K`.
    pub fn get<K: Kind<D>>(&self) -> Option<&'a K::Object> {
        // SAFETY: `new`'s caller vouches that it is live, and `Kind` that an object of this kind has this type.
        (self.kind == K::KIND).then(|| unsafe { borrow::<D, K>(self.handle) })
    }
}

/// # Safety
/// `handle` came from [`create`], and is used no more.
pub(super) unsafe fn destroy(handle: Handle) {
    // SAFETY: every `Boxed` starts with its destructor.
    unsafe {
        let Destructor { device, run } = *handle.0.cast();
        run(device, handle);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{command::*, sdk::*, *};
    use std::{sync::Mutex, time::Duration};

    const RAYS: InterfaceId = InterfaceId::new("test.rays/1");

    abi_struct!(RaysTable { create_scene: Option<CreateObjectFn<u32>> });

    trait Rays: Device {
        type Scene: Send + Sync;

        fn create_scene(&self, triangles: u32) -> Result<Self::Scene>;
        fn destroy_scene(&self, scene: Self::Scene);

        fn query_rays(&self, interface: InterfaceId) -> Instance {
            let table = const {
                &RaysTable { struct_size: size_of::<RaysTable>() as u32, create_scene: Some(create_scene::<Self>) }
            };
            if interface == RAYS { offer(self, table) } else { Instance::default() }
        }
    }

    struct Scene;

    // SAFETY: only `create_scene` makes objects of this kind, which is no known one.
    unsafe impl<D: Rays> Kind<D> for Scene {
        // SAFETY: every number is valid.
        const KIND: ObjectKind = unsafe { std::mem::transmute(1000u32) };
        type Object = D::Scene;

        fn destroy(device: &D, scene: D::Scene) {
            device.destroy_scene(scene);
        }
    }

    unsafe extern "C" fn create_scene<D: Rays>(
        device: Handle,
        triangles: *const u32,
        out: *mut Handle,
        error: &ErrorSink,
    ) -> Status {
        // SAFETY: the arguments are the host's.
        unsafe { create::<D, Scene>(device, out, error, |device| device.create_scene(*triangles)) }
    }

    #[derive(Default)]
    struct Backend(Mutex<Vec<String>>);

    impl Rays for Backend {
        type Scene = String;

        fn create_scene(&self, triangles: u32) -> Result<String> {
            Ok(format!("{triangles} triangles"))
        }

        fn destroy_scene(&self, scene: String) {
            self.0.lock().unwrap().push(format!("destroy {scene}"));
        }
    }

    // SAFETY: it maps no memory and runs nothing.
    unsafe impl Device for Backend {
        const SHADER_LANGUAGE: InterfaceId = WGSL;

        type Buffer = ();
        type Texture = ();
        type View = ();
        type Sampler = ();
        type QuerySet = ();
        type BindGroupLayout = ();
        type BindGroup = ();
        type PipelineLayout = ();
        type RenderPipeline = ();
        type ComputePipeline = ();
        type Surface = ();
        type List = ();

        fn create_buffer(&self, _: &BufferDesc) -> Result<()> {
            Ok(())
        }

        fn create_list(&self) -> Result<()> {
            Ok(())
        }

        fn mapped_memory(&self, _: &()) -> *mut u8 {
            ptr::null_mut()
        }

        fn flush_mapped(&self, _: &(), _: u64, _: u64) -> Result<()> {
            Ok(())
        }

        fn invalidate_mapped(&self, _: &(), _: u64, _: u64) -> Result<()> {
            Ok(())
        }

        fn encode(&self, _: &mut (), list: List<Self>) -> Result<()> {
            self.0.lock().unwrap().push(format!("trace {}", list.object::<Scene>(ObjectId(0))));
            Ok(())
        }

        fn submit(&self, _: &mut [&mut ()], _: u64) -> Result<()> {
            Ok(())
        }

        fn wait(&self, serial: u64, _: Option<Duration>) -> Result<u64> {
            Ok(serial)
        }

        fn query(&self, interface: InterfaceId) -> Instance {
            Instance::default().or(self.query_rays(interface))
        }
    }

    #[test]
    fn an_extension_s_object_is_made_used_and_destroyed_through_the_tables() {
        extern "C" fn ignore(_: Handle, _: Str) {}
        let (error, table) = (&ErrorSink { context: Handle::NULL, write: ignore }, device_table::table::<Backend>());
        let backend = checked::Checked::new(Backend::default());
        let (device, kind) = (Handle(ptr::from_ref(&backend).cast_mut().cast()), <Scene as Kind<Backend>>::KIND);
        // SAFETY: these are the calls of a host that keeps the tables' contracts.
        let events = unsafe {
            assert!(table.query.unwrap()(device, GL_INTEROP).table.is_null());
            let (rays, mut scene) = (table.query.unwrap()(device, RAYS), Handle::NULL);
            let create = RaysTable::read_from(rays.table.cast()).create_scene.unwrap();
            assert_eq!(create(rays.object, &12, &mut scene, error), Status::Ok);
            let objects = [ObjectRef { handle: scene, kind }];
            let list = ListDesc { objects: objects[..].into(), ..Default::default() };
            assert_eq!(table.encode.unwrap()(device, device_table::boxed(()), &list, error), Status::Ok);
            table.destroy_object.unwrap()(device, kind, scene);
            &device_table::borrow::<Backend>(device).0
        };
        assert_eq!(*events.lock().unwrap(), ["trace 12 triangles", "destroy 12 triangles"]);
    }
}
