//! A recorded list, with its objects as the backend's own types.

use super::{
    Device,
    extension::{self, Kind},
};
use crate::{
    Array, ObjectKind,
    command::{Barrier, Barriers, BundleRef, Commands, ListDesc, ObjectId, ObjectRef, RunBundle},
};
use std::marker::PhantomData;

/// What [`Device::encode`] translates. All that it gives is borrowed from it.
///
/// The lookups panic when given an id of another kind, which the host never records.
pub struct List<'a, D> {
    // Not references, since a list that was kept may still be moved or dropped when its memory is gone.
    label: *const str,
    words: *const [u64],
    objects: *const [ObjectRef],
    barriers: Array<'a, Barrier>,
    bundles: *const [BundleRef<'a>],
    device: PhantomData<fn(D) -> D>,
}

// SAFETY: it stands for shared borrows of plain data and of the backend's objects, which are `Sync`.
unsafe impl<D> Send for List<'_, D> {}
// SAFETY: as for `Send`.
unsafe impl<D> Sync for List<'_, D> {}

impl<D> Clone for List<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for List<'_, D> {}

macro_rules! lookups {
    ($($method:ident -> $kind:ident;)*) => {$(
        #[doc = concat!("The `", stringify!($kind), "` with this id.")]
        #[inline(always)]
        pub fn $method(&self, id: ObjectId) -> &D::$kind {
            // SAFETY: the memory is valid whenever the list is read, as `new`'s and `keep`'s callers promise.
            let object = unsafe { &*self.objects }[id.0 as usize];
            assert!(object.kind == ObjectKind::$kind, concat!("not a ", stringify!($kind)));
            // SAFETY: `new`'s caller vouches that an entry of this kind is a live box of this type.
            unsafe { &*object.handle.0.cast() }
        }
    )*};
}

impl<'a, D: Device> List<'a, D> {
    /// # Safety
    /// Every object in `desc` was made by `D`'s table, is of its stated kind, and lives for `'a`.
    pub(super) unsafe fn new(desc: &ListDesc<'a>) -> Self {
        Self {
            label: desc.label.get(),
            words: desc.words.get(),
            objects: desc.objects.get(),
            barriers: desc.barriers,
            bundles: desc.bundles.get(),
            device: PhantomData,
        }
    }

    /// Lets a backend keep the list and read it when it runs, instead of translating it now.
    ///
    /// What the result gives is borrowed from it, and so is not `'static`:
    ///
    /// ```
    /// # use rhi_abi::sdk::{Device, List};
    /// fn name<'a, D: Device>(kept: &'a List<'static, D>) -> &'a str { kept.label() }
    /// ```
    ///
    /// ```compile_fail
    /// # use rhi_abi::sdk::{Device, List};
    /// fn name<D: Device>(kept: &List<'static, D>) -> &'static str { kept.label() }
    /// ```
    ///
    /// ```compile_fail
    /// # use rhi_abi::{command::Commands, sdk::{Device, List}};
    /// fn all<D: Device>(kept: &List<'static, D>) -> Commands<'static> { kept.commands() }
    /// ```
    ///
    /// ```compile_fail
    /// # use rhi_abi::{command::ObjectId, sdk::{Device, List}};
    /// fn first<D: Device>(kept: &List<'static, D>) -> &'static D::Buffer { kept.buffer(ObjectId(1)) }
    /// ```
    ///
    /// # Safety
    /// The result, or a copy of it, is borrowed by its methods only between the list's submission and the backend's
    /// report that it is complete.
    pub unsafe fn keep(self) -> List<'static, D> {
        // SAFETY: only a lifetime changes, and the host keeps the memory and the objects for the time stated above.
        unsafe { std::mem::transmute::<List<'a, D>, List<'static, D>>(self) }
    }

    /// The list's name for debuggers.
    pub fn label(&self) -> &str {
        // SAFETY: the memory is valid whenever the list is read, as `new`'s and `keep`'s callers promise.
        unsafe { &*self.label }
    }

    /// The commands, in order.
    pub fn commands(&self) -> Commands<'_> {
        // SAFETY: as for the label.
        Commands::new(unsafe { &*self.words })
    }

    /// The barriers that a command runs.
    pub fn barriers<'s>(
        &'s self,
        command: &Barriers,
    ) -> impl ExactSizeIterator<Item = Barrier> + Clone + use<'s, 'a, D> {
        self.barriers.part(command.first as usize, command.count as usize).iter()
    }

    /// The bundle that a command runs, as a list of its own.
    pub fn bundle(&self, command: &RunBundle) -> List<'_, D> {
        // SAFETY: as for the label.
        let (bundles, objects) = unsafe { (&*self.bundles, &*self.objects) };
        let (words, objects) =
            (bundles[command.bundle as usize].words.get(), &objects[command.objects_before as usize..]);
        List { words, objects, ..*self }
    }

    /// The object with this id, of a kind that an [`extension`] adds.
    pub fn object<K: Kind<D>>(&self, id: ObjectId) -> &K::Object {
        // SAFETY: as for the label.
        let object = unsafe { &*self.objects }[id.0 as usize];
        assert!(object.kind == K::KIND, "not a {:?}", K::KIND);
        // SAFETY: `new`'s caller vouches that it is live, and `Kind` that an entry of this kind has this type.
        unsafe { extension::borrow::<D, K>(object.handle) }
    }

    lookups! {
        buffer -> Buffer;
        texture -> Texture;
        view -> View;
        query_set -> QuerySet;
        bind_group -> BindGroup;
        render_pipeline -> RenderPipeline;
        compute_pipeline -> ComputePipeline;
    }
}
