//! One resource of a bind group or a table, and the checking of it against what it is bound as.

use super::Resource;
use crate::{
    Result,
    backend::{Adapter, Local, Object},
    object::{
        AccelerationStructure, Buffer, BufferObject, Maker, ResourceTable, Sampler, SamplerObject, StructureObject,
        TableObject, Use, View, ViewObject,
    },
};
use rhi_abi::{
    Access, BindGroupEntry, BindingKind, BufferUsage, Features, FormatSupport, Handle, LayoutEntry, SampleType,
    TextureUsage,
};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum Member {
    Buffer {
        buffer: Arc<BufferObject>,
        offset: u64,
        size: u64,
    },
    View(Arc<ViewObject>),
    Sampler(Arc<SamplerObject>),
    Table(Arc<TableObject>),
    Structure(Arc<StructureObject>),
    /// A backend's own structure, in a group that stands for another.
    Local(Arc<Local>),
}

pub(crate) enum Tracked {
    Buffer(Arc<BufferObject>, Use),
    View(Arc<ViewObject>, Use),
    /// What makes a list one that the queue rewrites.
    Lowered(Features),
}

impl Maker<'_> {
    pub(super) fn binding_alignment(&self, entry: &LayoutEntry) -> u64 {
        let limits = self.limits();
        if entry.kind == BindingKind::UniformBuffer {
            limits.min_uniform_alignment
        } else {
            limits.min_storage_alignment
        }
    }

    #[inline(always)]
    pub(in crate::object) fn member(&self, entry: &LayoutEntry, resource: Resource) -> Result<Member> {
        let registry = self.registry();
        match (entry.kind, resource) {
            (kind, Resource::Table(ResourceTable(table))) if entry.count > 0 => {
                table.slot.check_owner(registry)?;
                ensure!(table.class.kind == kind, Layout, "{} holds no {kind:?}", table.slot);
                Ok(Member::Table(table.clone()))
            }
            _ if entry.count > 0 => Err(invalid!(Layout, "the layout has a table there")),
            (BindingKind::AccelerationStructure, Resource::Structure(AccelerationStructure(structure))) => {
                structure.slot.check_owner(registry)?;
                ensure!(structure.is_top(), Layout, "{} holds no instances, so no shader can bind it", structure.slot);
                Ok(Member::Structure(structure.clone()))
            }
            (BindingKind::UniformBuffer | BindingKind::StorageBuffer, Resource::Buffer(slice)) => {
                let range = slice.resolve(registry)?;
                self.buffer_member(entry, &slice.buffer.0, range.start, range.end - range.start)
            }
            (BindingKind::UniformBuffer, Resource::Transient(size)) => {
                ensure!(entry.dynamic, Layout, "transient data needs a binding with a dynamic offset");
                let capacity = self.store.transient_capacity;
                ensure!(size <= capacity, Range, "{size} bytes are more than a list's {capacity} of transient data");
                // Transient data is padded, so a Rust struct may lack the padding at the end of the shader's.
                self.buffer_member(entry, &self.store.transient, 0, size.next_multiple_of(16))
            }
            (BindingKind::Texture | BindingKind::StorageTexture, Resource::View(View(view))) => {
                view.slot.check_owner(registry)?;
                self.check_view(entry, view)?;
                Ok(Member::View(view.clone()))
            }
            (BindingKind::Sampler, Resource::Sampler(Sampler(sampler))) => {
                sampler.slot.check_owner(registry)?;
                let kind = entry.sampler_kind;
                ensure!(sampler.fits(kind), Layout, "{} is not a {kind:?} sampler", sampler.slot);
                Ok(Member::Sampler(sampler.clone()))
            }
            (kind, _) => {
                Err(invalid!(Layout, "the layout has a {kind:?} there, and another kind of resource was given"))
            }
        }
    }

    fn buffer_member(&self, entry: &LayoutEntry, buffer: &Arc<BufferObject>, offset: u64, size: u64) -> Result<Member> {
        let (slot, alignment, least) = (&buffer.slot, self.binding_alignment(entry), entry.min_size.max(1));
        if entry.kind == BindingKind::UniformBuffer {
            buffer.check_usage(BufferUsage::UNIFORM)?;
            ensure_limit!(self.limits(), max_uniform_binding_size, size, format_args!("the range of {slot}"));
        } else {
            buffer.check_usage(BufferUsage::STORAGE)?;
            ensure_limit!(self.limits(), max_storage_binding_size, size, format_args!("the range of {slot}"));
            ensure!(size.is_multiple_of(4), Alignment, "the range of {slot}, {size} bytes, must be a multiple of 4");
        }
        ensure!(
            offset.is_multiple_of(alignment),
            Alignment,
            "offset {offset} in {slot} must be a multiple of {alignment}"
        );
        ensure!(size >= least, Layout, "the range of {slot} has {size} bytes, and the binding needs {least}");
        Ok(Member::Buffer { buffer: buffer.clone(), offset, size })
    }

    fn check_view(&self, entry: &LayoutEntry, view: &ViewObject) -> Result<()> {
        let ViewObject { slot, kind, format, .. } = view;
        let is_storage = entry.kind == BindingKind::StorageTexture;
        view.check_usage(if is_storage { TextureUsage::STORAGE } else { TextureUsage::SAMPLED })?;
        ensure!(*kind == entry.view_kind, Layout, "{slot} is {kind:?}, and the binding takes {:?}", entry.view_kind);
        ensure!(
            view.is_multisampled == entry.multisampled,
            Layout,
            "{slot} has {} samples, which the binding does not take",
            view.texture.samples
        );
        if is_storage {
            ensure!(*format == entry.format, Layout, "{slot} is {format:?}, and the binding takes {:?}", entry.format);
            return Ok(());
        }
        let gives = match view.sample_type {
            SampleType::UnfilterableFloat if self.format_support(*format).contains(FormatSupport::FILTER) => {
                SampleType::Float
            }
            gives => gives,
        };
        let takes = entry.sample_type;
        let fits = gives == takes
            || takes == SampleType::UnfilterableFloat && matches!(gives, SampleType::Float | SampleType::Depth);
        ensure!(fits, Layout, "{slot} is {format:?}, which gives {gives:?}, and the binding takes {takes:?}");
        Ok(())
    }
}

impl Member {
    pub fn whole(buffer: &Arc<BufferObject>) -> Self {
        Self::Buffer { buffer: buffer.clone(), offset: 0, size: buffer.size }
    }

    /// Whether it is what this resource would become.
    #[inline]
    pub(super) fn is(&self, resource: &Resource) -> bool {
        match (self, *resource) {
            (Self::Buffer { buffer, offset, size }, Resource::Buffer(slice)) => {
                Arc::ptr_eq(buffer, &slice.buffer.0) && (*offset, offset + size) == (slice.start, slice.end)
            }
            (Self::Buffer { buffer, size, .. }, Resource::Transient(bytes)) => {
                buffer.scratch && bytes.checked_next_multiple_of(16) == Some(*size)
            }
            (Self::View(own), Resource::View(View(given))) => Arc::ptr_eq(own, given),
            (Self::Sampler(own), Resource::Sampler(Sampler(given))) => Arc::ptr_eq(own, given),
            (Self::Table(own), Resource::Table(ResourceTable(given))) => Arc::ptr_eq(own, given),
            (Self::Structure(own), Resource::Structure(AccelerationStructure(given))) => Arc::ptr_eq(own, given),
            _ => false,
        }
    }

    /// What a backend binds.
    #[inline]
    pub fn object(&self) -> &dyn Object {
        match self {
            Self::Buffer { buffer, .. } => &**buffer,
            Self::View(view) => &**view,
            Self::Sampler(sampler) => &**sampler,
            Self::Table(table) => &*table.numbers,
            Self::Structure(structure) => &**structure,
            Self::Local(local) => &**local,
        }
    }

    /// What keeps that alive.
    pub fn shared(&self) -> Arc<dyn Object> {
        match self.clone() {
            Self::Buffer { buffer, .. } => buffer,
            Self::View(view) => view,
            Self::Sampler(sampler) => sampler,
            Self::Table(table) => table,
            Self::Structure(structure) => structure,
            Self::Local(local) => local,
        }
    }

    /// The offset and size of what is bound as a buffer.
    #[inline]
    pub fn range(&self) -> (u64, u64) {
        match self {
            Self::Buffer { offset, size, .. } => (*offset, *size),
            Self::Table(table) => (0, table.numbers.size),
            _ => (0, 0),
        }
    }

    #[inline]
    pub fn entry(&self, binding: u32, kind: BindingKind, object: Handle) -> BindGroupEntry {
        let (offset, size) = self.range();
        BindGroupEntry { binding, kind, object, offset, size }
    }

    #[inline]
    pub fn check_on(&self, entry: &LayoutEntry, adapter: &Adapter) -> Result<()> {
        match (self, entry.kind, entry.sample_type) {
            (Self::View(view), BindingKind::Texture, SampleType::Float) => {
                adapter.require_format(view.format, FormatSupport::FILTER)?;
            }
            (Self::Buffer { size, .. }, BindingKind::StorageBuffer, _) => {
                ensure_limit!(adapter.limits, max_storage_binding_size, *size, "a range");
            }
            (Self::Buffer { size, .. }, ..) => {
                ensure_limit!(adapter.limits, max_uniform_binding_size, *size, "a range");
            }
            _ => {}
        }
        Ok(())
    }

    /// Its public handle, for a capture.
    pub fn held(&self) -> Option<Held> {
        Some(match self.clone() {
            Self::Buffer { buffer, offset, size } => Held::Buffer(Buffer(buffer), offset..offset + size),
            Self::View(view) => Held::View(View(view)),
            Self::Sampler(sampler) => Held::Sampler(Sampler(sampler)),
            Self::Table(table) => Held::Table(ResourceTable(table)),
            Self::Structure(structure) => Held::Structure(AccelerationStructure(structure)),
            Self::Local(_) => return None,
        })
    }

    #[inline]
    pub(super) fn tracked(&self, entry: &LayoutEntry) -> Option<Tracked> {
        let writes = entry.access != Access::Read;
        match self {
            Self::Buffer { buffer, .. } if buffer.is_writable_in_passes() => {
                Some(Tracked::Buffer(buffer.clone(), if writes { Use::StorageWrite } else { Use::Read }))
            }
            Self::View(view) if view.is_writable_in_passes => Some(Tracked::View(
                view.clone(),
                match entry.kind {
                    BindingKind::Texture => Use::Sampled,
                    _ if writes => Use::StorageWrite,
                    _ => Use::StorageRead,
                },
            )),
            Self::Table(_) => Some(Tracked::Lowered(Features::BINDLESS)),
            Self::Structure(_) => Some(Tracked::Lowered(Features::RAY_QUERY)),
            _ => None,
        }
    }
}

pub(crate) enum Held {
    Buffer(Buffer, std::ops::Range<u64>),
    View(View),
    Sampler(Sampler),
    Table(ResourceTable),
    Structure(AccelerationStructure),
}

impl Held {
    pub fn resource(&self) -> Resource<'_> {
        match self {
            Self::Buffer(buffer, bytes) if buffer.0.scratch => Resource::Transient(bytes.end),
            Self::Buffer(buffer, bytes) => Resource::Buffer(buffer.slice(bytes.clone())),
            Self::View(view) => Resource::View(view),
            Self::Sampler(sampler) => Resource::Sampler(sampler),
            Self::Table(table) => Resource::Table(table),
            Self::Structure(structure) => Resource::Structure(structure),
        }
    }
}
