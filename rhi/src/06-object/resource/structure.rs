//! Acceleration structures.
//!
//! One holds a copy of what it was last built from, in an ordinary buffer that moves as any does. Whatever a backend
//! traces is made from that copy, by the queue.

use super::{Buffer, BufferDesc, Contents};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{Creation, Maker},
};
use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;
use rhi_abi::{BufferUsage, Features, GeometryDesc, Handle, InstanceFlags, StructureKind};
use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

const MAX_ELEMENTS: u32 = (1 << 24) - 1;
/// Geometries in one build, and structures that its instances choose from.
const MAX_PARTS: usize = 1 << 16;

/// How to make an [`AccelerationStructure`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AccelerationDesc {
    /// A name for errors and debuggers.
    pub label: String,
    /// The most triangles, boxes or instances that a build may have.
    pub capacity: u32,
    /// Whether it can be [refitted](crate::CommandList::refit_structure). It may then be larger, and slower to trace.
    pub refits: bool,
    /// Whether it shrinks to what it needs, a few submissions after each build and with no wait.
    pub compacts: bool,
    /// What a switch or a loss does to what it holds. With `Shadow`, each build is read back without a wait.
    pub contents: Contents,
    pub(crate) kind: StructureKind,
}

wire!(AccelerationDesc { label, kind, capacity, refits, compacts, contents });
wire!(GeometryDesc { count, is_opaque, ..Default::default() });

impl AccelerationDesc {
    fn new(kind: StructureKind, capacity: u32) -> Self {
        Self { label: String::new(), capacity, refits: false, compacts: false, contents: Contents::Preserve, kind }
    }

    /// A bottom-level structure of at most so many triangles.
    pub fn triangles(capacity: u32) -> Self {
        Self::new(StructureKind::Triangles, capacity)
    }

    /// A bottom-level structure of at most so many boxes, whose contents a shader tests itself.
    pub fn boxes(capacity: u32) -> Self {
        Self::new(StructureKind::Boxes, capacity)
    }

    /// A top-level structure of at most so many instances of those. Shaders bind only this kind.
    pub fn instances(capacity: u32) -> Self {
        Self::new(StructureKind::Instances, capacity)
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Lets a bottom-level structure be refitted.
        refits: bool,
        /// Has a bottom-level structure that is not refitted shrink after each build.
        compacts: bool,
        /// Sets what a switch or a loss does to what it holds.
        contents: Contents,
    }

    /// Of the copy of its input.
    pub(crate) fn source_bytes(&self) -> u64 {
        u64::from(self.capacity.max(1)) * self.kind.element_bytes()
    }
}

/// A bottom-level structure, placed in a top-level one. A buffer of them has this layout, of 64 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct RayInstance {
    /// The three rows that take the structure's points into the scene. If they cannot be inverted, it is left out.
    pub transform: [[f32; 4]; 3],
    /// The hit's `instance_custom_data`, of which 24 bits are kept.
    pub custom_data: u32,
    /// Rays see it if their `cull_mask` shares one of the low 8 bits.
    pub mask: u32,
    /// The structure's place among those that the build is given. If there is none, or that is empty, it is left out.
    pub structure: u32,
    /// The bits of its [`InstanceFlags`].
    pub flags: u32,
}

impl RayInstance {
    /// One that every ray sees, and that leaves the structure where it is.
    pub fn new(structure: u32) -> Self {
        let transform = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        Self { transform, custom_data: 0, mask: 0xff, structure, flags: 0 }
    }

    setters! {
        /// Sets the rows of its transform.
        transform: [[f32; 4]; 3],
        /// Sets what shaders are told.
        custom_data: u32,
        /// Sets the rays that see it.
        mask: u8,
    }

    /// Sets what it changes of its structure.
    #[must_use]
    pub fn flags(self, flags: InstanceFlags) -> Self {
        Self { flags: flags.bits(), ..self }
    }
}

/// Geometry that shaders trace rays through. It is empty until it is built, and then does not depend on the buffers that
/// it was built from.
#[derive(Clone)]
pub struct AccelerationStructure(pub(crate) Arc<StructureObject>);

pub(crate) struct StructureObject {
    pub slot: Slot,
    pub desc: AccelerationDesc,
    /// Its elements without gaps, as the ABI's builds take them; instances as [`RayInstance`]s.
    pub source: Buffer,
    /// As of the latest submission.
    built: Mutex<Option<Arc<Built>>>,
    /// The device's, which rises whenever a bottom-level structure changes.
    pub changes: Arc<AtomicU64>,
}

/// What one build has put in the source.
#[derive(Default)]
pub(crate) struct Built {
    pub geometries: Vec<GeometryDesc>,
    /// What its instances choose from.
    pub parts: Vec<AccelerationStructure>,
    /// The same for a build and the refits that follow it.
    pub lineage: Arc<()>,
    /// The elements, if the host has them or is being given them.
    pub copy: OnceLock<Arc<Mutex<Vec<u8>>>>,
}

impl Built {
    pub fn count(&self) -> u32 {
        self.geometries.iter().map(|geometry| geometry.count).sum()
    }
}

impl Maker<'_> {
    /// A replay gives it its `source`.
    pub fn create_acceleration_structure(
        &self,
        desc: &AccelerationDesc,
        source: Option<&Buffer>,
    ) -> Result<AccelerationStructure> {
        let (name, bytes) = (StructureObject::named(&desc.label), desc.source_bytes());
        self.require(Features::RAY_QUERY, &name)?;
        ensure!(desc.capacity <= MAX_ELEMENTS, Limit, "{name} may hold {MAX_ELEMENTS} elements, not {}", desc.capacity);
        ensure_limit!(
            self.limits(),
            max_storage_binding_size,
            bytes,
            format_args!("the size of the elements of {name}")
        );
        ensure!(!(desc.refits && desc.compacts), Descriptor, "{name} cannot both refit and compact");
        let is_top = desc.kind == StructureKind::Instances;
        ensure!(!is_top || !desc.refits && !desc.compacts, Descriptor, "{name} holds instances, so it is only rebuilt");
        let contents = if desc.contents == Contents::Transient { Contents::Transient } else { Contents::Preserve };
        let new =
            || self.create_buffer(&BufferDesc::new(bytes, BufferUsage::STORAGE).label(&desc.label).contents(contents));
        let source = source.cloned().map_or_else(new, Ok)?;
        source.0.slot.check_owner(self.registry())?;
        source.0.check_usage(BufferUsage::STORAGE).and_then(|()| source.0.check_range(0, bytes))?;
        source.0.stored.never_report_loss();
        let (desc, changes) = (desc.clone(), self.store.structure_changes.clone());
        self.create(&desc.label.clone(), |slot| StructureObject { slot, desc, source, built: None.into(), changes })
            .map(AccelerationStructure)
    }
}

impl StructureObject {
    pub fn is_top(&self) -> bool {
        self.desc.kind == StructureKind::Instances
    }

    pub fn built(&self) -> Option<Arc<Built>> {
        self.built.lock().clone()
    }

    pub fn set_built(&self, built: Option<Arc<Built>>) {
        let _dropped_unlocked = std::mem::replace(&mut *self.built.lock(), built);
        self.changes.fetch_add((!self.is_top()).into(), Relaxed);
    }

    pub fn bytes_of(&self, built: &Built) -> u64 {
        u64::from(built.count()) * self.desc.kind.element_bytes()
    }

    /// The elements of a build, if they are on the CPU.
    pub fn copy_of(&self, built: &Built) -> Option<Vec<u8>> {
        let bytes = built.copy.get()?.lock();
        (bytes.len() as u64 == self.bytes_of(built)).then(|| bytes.clone())
    }

    pub fn check_build(&self, Built { geometries, parts, .. }: &Built) -> Result<()> {
        let (slot, capacity) = (&self.slot, self.desc.capacity);
        ensure!(
            geometries.len().max(parts.len()) <= MAX_PARTS,
            Limit,
            "a build has at most {MAX_PARTS} geometries or structures"
        );
        let count: u64 = geometries.iter().map(|geometry| u64::from(geometry.count)).sum();
        ensure!(count <= capacity.into(), Range, "{slot} holds {capacity} elements, and is given {count}");
        ensure!(
            if self.is_top() { geometries.len() == 1 } else { parts.is_empty() },
            Usage,
            "{slot} is of the other level"
        );
        for AccelerationStructure(part) in parts {
            part.slot.check_owner(&slot.registry)?;
            ensure!(!part.is_top(), Usage, "{} holds instances, so it cannot be one", part.slot);
        }
        Ok(())
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_acceleration_structure { desc: (&self.desc).into(), source: Some(&self.source) });
        Ok(())
    }
}

impl Object for StructureObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(Features::RAY_QUERY)
    }

    fn is_lowered_on(&self, _: &Adapter) -> bool {
        true
    }

    fn build(&self, _: &Driver) -> Result<Handle> {
        Ok(Handle::NULL)
    }
}
