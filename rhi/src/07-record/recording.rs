//! What a list holds, from its first command until the GPU has run it.

use super::{
    FrameStatistics, Journal,
    binder::BoundValues,
    bundle::Bundled,
    drawn,
    ending::Ending,
    indirect::{Batch, Scratch, Scratches},
    mips,
    ring::{Place, Ring},
    scope::Scope,
    tracker::Tracker,
};
use crate::{
    Result,
    backend::{Adapter, Driver, NativeList, Object, Registry, downcast},
    object::Store,
};
use parking_lot::Mutex;
use rhi_abi::{
    Array, CommandSet, Features, Handle,
    command::{
        BundleRef, CopyBuffer, CopyBufferToTexture, CopyTexture, CopyTextureToBuffer, ListDesc, ObjectId, ObjectRef,
        RunBundle, Stream,
    },
};
use std::{any::Any, hint::black_box, ptr, sync::Arc};

/// So many objects are fetched into the cache at once, before their counts are lowered one after the other.
const RELEASED_AT_ONCE: usize = 32;

pub(crate) struct Recording {
    /// First, so that the backend's list is idle before its objects go.
    native: Option<NativeList>,
    pub registry: Arc<Registry>,
    pub store: Arc<Store>,
    pub label: String,
    /// Only while calls are logged or captured.
    pub journal: Option<Box<Journal>>,
    pub stream: Stream,
    pub statistics: FrameStatistics,
    /// What is uploaded to `transient_place` before the list runs.
    pub transient: Vec<u8>,
    /// The offset that the program is given for the start of that.
    pub transient_origin: u32,
    pub transient_place: Place,
    /// Where its indirect calls are checked. The last is the one in use.
    pub(super) scratches: Vec<Arc<Scratch>>,
    /// The indirect calls of the open pass.
    pub(super) batch: Batch,
    pub(super) ending: Ending,
    pub(super) bound: BoundValues,
    /// The latest copy between buffers, with its place in the stream.
    pub(super) last_copy: Option<(usize, CopyBuffer)>,
    /// The innermost is last.
    pub(super) open: Vec<Scope>,
    /// The queries that have been written and not yet resolved, as the id of the set and the index, in order.
    pub(super) unresolved: Vec<(u32, u32)>,
    /// What its commands need of an adapter, beyond what their objects do.
    pub needs: Features,
    /// One for each [`BuildMark`](super::BuildMark) in the stream.
    pub builds: Vec<super::Build>,
    /// What else must last until it has run.
    pub kept: Vec<Arc<dyn Any + Send + Sync>>,
    pub(super) tracker: Tracker,
    /// Each object's slot, and a share of it unless one of `bundles` has that. Its id is its place plus one.
    objects: Vec<(u32, Option<Arc<dyn Object>>)>,
    bundles: Vec<Arc<Bundled>>,
    /// By slot.
    pub(super) marks: Vec<Mark>,
    table: Vec<ObjectRef>,
    /// The words of `bundles`.
    bundle_table: Vec<BundleRef<'static>>,
    /// The stream for a backend that runs no bundles. Until the list ends, it is free for other uses.
    pub(super) expanded: Stream,
}

/// What a list knows of one object. All zeroes is an object that it has not met.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub id: ObjectId,
    /// For a buffer or texture, its place among the tracked plus one. For a bind group, the last scope that used it.
    pub tracking: u32,
}

impl Recording {
    /// Keeps an object alive until the list has run. It must belong to this list's device.
    #[inline(always)]
    pub fn retain<T: Object>(&mut self, object: &Arc<T>) -> ObjectId {
        self.retain_at(object.slot().index, object)
    }

    /// As [`Self::retain`], given the object's slot.
    #[inline(always)]
    pub(super) fn retain_at<T: Object>(&mut self, slot: u32, object: &Arc<T>) -> ObjectId {
        match self.marks.get(slot as usize) {
            Some(mark) if mark.id != ObjectId::NONE => mark.id,
            _ => self.retain_new(slot, object.clone()),
        }
    }

    /// It calls nothing unless it has to grow, and so saves no registers.
    #[inline]
    fn retain_new(&mut self, slot: u32, object: Arc<dyn Object>) -> ObjectId {
        match self.marks.get_mut(slot as usize) {
            Some(mark) if self.objects.len() < self.objects.capacity() => {
                self.objects.push((slot, Some(object)));
                mark.id = ObjectId(self.objects.len() as u32);
                mark.id
            }
            _ => self.grow_and_retain(slot, object),
        }
    }

    #[cold]
    fn grow_and_retain(&mut self, slot: u32, object: Arc<dyn Object>) -> ObjectId {
        self.marks.resize(self.marks.len().max(slot as usize + 1), Mark::default());
        self.objects.reserve(1);
        self.retain_new(slot, object)
    }

    /// Gives the next ids to a bundle's objects, whether or not they have one already. It gives the bundle's place, and
    /// how many ids came before.
    pub(super) fn borrow_objects(&mut self, bundle: &Arc<Bundled>, slots: impl Iterator<Item = u32>) -> (u32, u32) {
        let before = self.objects.len() as u32;
        self.bundles.push(bundle.clone());
        self.objects.extend(slots.map(|slot| (slot, None)));
        (self.bundles.len() as u32 - 1, before)
    }

    /// Gives up the objects, none of which is borrowed.
    pub(super) fn take_objects(&mut self) -> Vec<(u32, Arc<dyn Object>)> {
        self.objects.iter().for_each(|(slot, _)| self.marks[*slot as usize] = Mark::default());
        self.objects.drain(..).filter_map(|(slot, object)| Some((slot, object?))).collect()
    }

    fn retained(&self, id: ObjectId) -> Option<&Arc<dyn Object>> {
        self.objects.get((id.0 as usize).wrapping_sub(1))?.1.as_ref()
    }

    /// A retained object, if it is a `T`.
    pub fn object<T: Object>(&self, id: ObjectId) -> Option<&T> {
        (&**self.retained(id)? as &dyn Any).downcast_ref()
    }

    /// As [`Self::object`], with a share of it.
    pub fn shared<T: Object>(&self, id: ObjectId) -> Option<Arc<T>> {
        downcast(self.retained(id)?)
    }

    /// Whether the id is that of the buffer of transient data.
    pub(super) fn is_ring(&self, id: ObjectId) -> bool {
        self.is_at(&*self.store.transient, id)
    }

    pub fn check_owner(&self, registry: &Arc<Registry>) -> Result<()> {
        ensure!(
            Arc::ptr_eq(&self.registry, registry),
            ForeignObject,
            "list {:?} belongs to another device",
            self.label
        );
        Ok(())
    }

    /// Whether the object has that id.
    #[inline]
    pub(super) fn is_at(&self, object: &impl Object, id: ObjectId) -> bool {
        self.marks.get(object.slot().index as usize).is_some_and(|mark| mark.id == id)
    }

    pub fn slot_of(&self, id: ObjectId) -> Option<u32> {
        self.objects.get((id.0 as usize).wrapping_sub(1)).map(|(slot, _)| *slot)
    }

    /// Whether the queue must rewrite the list for a backend on this adapter. Most lists are ruled out at once.
    pub fn needs_lowering(&self, adapter: &Adapter) -> bool {
        let lowered = Features::BINDLESS | Features::RAY_QUERY | adapter.emulated() & Features::MESH_SHADERS;
        let copies = CommandSet::default().with::<CopyBufferToTexture>().with::<CopyTextureToBuffer>();
        self.needs.intersects(lowered)
            || self.stream.used().0 & copies.with::<CopyTexture>().0 != 0
                && self.tracked_textures().any(|texture| texture.codec_on(adapter).is_some())
    }

    /// Puts its bundles' commands and objects among its own, once it is closed.
    pub fn flatten(&mut self) {
        if self.stream.used().has::<RunBundle>() {
            Bundled::expand(&self.bundles, &self.stream, &mut self.expanded);
            std::mem::swap(&mut self.stream, &mut self.expanded);
        }
        for (slot, object) in self.objects.iter_mut().filter(|(_, object)| object.is_none()) {
            *object = self.registry.get(*slot);
        }
    }

    /// Does ahead of its submission all that may fail of [`Self::encode`], or all that can be done of it yet.
    pub fn prepare(&mut self, driver: &Arc<Driver>) -> Result<()> {
        if self.needs_lowering(&driver.adapter) {
            return self.resolve(driver);
        }
        self.encode(driver).map(drop)
    }

    /// The backend's form of the closed list, which is made now unless this driver has made it already.
    pub fn encode(&mut self, driver: &Arc<Driver>) -> Result<Handle> {
        if let Some(native) = self.native.as_ref().filter(|native| native.is_of(driver)) {
            return Ok(native.handle);
        }
        self.native = None;
        self.resolve(driver)?;
        let mut stream = &self.stream;
        self.bundle_table.clear();
        if driver.table.commands.has::<RunBundle>() {
            // SAFETY: a bundle never changes, and the table is read only while `bundles` still has a share of each.
            let words = self.bundles.iter().map(|bundle| unsafe { &*ptr::from_ref(bundle.words()) });
            self.bundle_table.extend(words.map(|words| BundleRef { words: words.into() }));
        } else if stream.used().has::<RunBundle>() {
            Bundled::expand(&self.bundles, stream, &mut self.expanded);
            stream = &self.expanded;
        }
        let desc = ListDesc {
            label: self.label.as_str().into(),
            words: stream.words().into(),
            bundles: self.bundle_table.as_slice().into(),
            objects: self.table.as_slice().into(),
            barriers: Array::new(&self.tracker.barriers),
            ..Default::default()
        };
        // SAFETY: every command was validated as it was recorded. A submitted recording is kept, unchanged and with
        // all its objects, until its serial is complete.
        let native = unsafe { driver.encode(&desc, stream.used()) }?;
        Ok(self.native.insert(native).handle)
    }

    fn resolve(&mut self, driver: &Driver) -> Result<()> {
        driver.adapter.require(self.needs)?;
        self.table.clear();
        self.table.push(ObjectRef::default());
        driver.resolve(&self.registry, &self.objects, &mut self.table)
    }

    fn reset(&mut self) {
        self.native.take().into_iter().for_each(NativeList::recycle);
        self.journal = None;
        for objects in self.objects.chunks_mut(RELEASED_AT_ONCE) {
            let last = objects.iter().filter_map(|(_, object)| object.as_ref()).filter(|it| Arc::strong_count(it) == 1);
            black_box(last.map(|object| object.fetch_parts()).sum::<usize>());
            for (slot, object) in objects {
                if object.take().is_some() {
                    self.marks[*slot as usize] = Mark::default();
                }
            }
        }
        self.objects.clear();
        self.bundles.clear();
        self.batch.clear();
        self.ending.clear();
        self.last_copy = None;
        self.open.clear();
        self.unresolved.clear();
        self.needs = Features::empty();
        self.builds.clear();
        self.kept.clear();
        self.label.clear();
        self.stream.clear();
        self.transient.clear();
        self.tracker.reset();
        self.statistics = FrameStatistics::default();
    }
}

/// What a device's lists share.
pub(crate) struct Pool {
    pub store: Arc<Store>,
    /// Recordings that have run, kept for their memory.
    #[allow(clippy::vec_box, reason = "a recording is large, and moves between lists, the queue and here")]
    idle: Mutex<Vec<Box<Recording>>>,
    pub ring: Ring,
    pub(super) scratches: Scratches,
    /// Each is made on first use.
    pub(super) mip_pipelines: Mutex<mips::Pipelines>,
    pub(super) kernels: Mutex<super::kernels::Pipelines>,
    pub(super) drawing_pipelines: Mutex<drawn::Pipelines>,
}

impl Pool {
    const MOST_IDLE: usize = 256;

    pub fn new(store: &Arc<Store>) -> Self {
        Self {
            store: store.clone(),
            idle: Mutex::default(),
            ring: Ring::new(store),
            scratches: Scratches::default(),
            mip_pipelines: Mutex::default(),
            kernels: Mutex::default(),
            drawing_pipelines: Mutex::default(),
        }
    }

    pub fn take(&self, label: &str) -> Box<Recording> {
        let mut recording = self.idle.lock().pop().unwrap_or_else(|| {
            Box::new(Recording {
                native: None,
                registry: self.store.registry.clone(),
                store: self.store.clone(),
                label: String::new(),
                journal: None,
                stream: Stream::default(),
                statistics: FrameStatistics::default(),
                transient: Vec::new(),
                transient_origin: 0,
                transient_place: Place::default(),
                scratches: Vec::new(),
                batch: Batch::default(),
                ending: Ending::default(),
                bound: BoundValues::default(),
                last_copy: None,
                open: Vec::new(),
                unresolved: Vec::new(),
                needs: Features::empty(),
                builds: Vec::new(),
                kept: Vec::new(),
                tracker: Tracker::default(),
                objects: Vec::new(),
                bundles: Vec::new(),
                marks: Vec::new(),
                table: Vec::new(),
                bundle_table: Vec::new(),
                expanded: Stream::default(),
            })
        });
        recording.label.push_str(label);
        recording
    }

    /// An empty recording in which the commands of `list` mean what they do there.
    pub fn take_like(&self, list: &Recording) -> Box<Recording> {
        let mut recording = self.take(&list.label);
        for (slot, object) in &list.objects {
            match object {
                Some(object) => _ = recording.retain_new(*slot, object.clone()),
                None => recording.objects.push((*slot, None)),
            }
        }
        recording.scratches.clone_from(&list.scratches);
        recording.tracker.barriers.extend_from_slice(&list.tracker.barriers);
        recording
    }

    /// Frees the GPU memory that is kept for later lists.
    pub fn release_idle_memory(&self) {
        self.scratches.release();
    }

    pub fn give_back(&self, mut recording: Box<Recording>) {
        recording.reset();
        self.scratches.give_back(&mut recording.scratches);
        let mut idle = self.idle.lock();
        if idle.len() < Self::MOST_IDLE {
            idle.push(recording);
        }
    }
}
