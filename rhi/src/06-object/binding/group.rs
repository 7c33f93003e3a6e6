//! Sets of resources for shaders.

use super::{BindGroupLayout, BindGroupLayoutObject};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    object::{Buffer, BufferObject, BufferSlice, Creation, Maker, Sampler, SamplerObject, Use, View, ViewObject},
};
use rhi_abi::{
    self as abi, Access, Array, BindingKind, BufferUsage, Encoding, FormatSupport, Handle, LayoutEntry, SampleType,
    TextureUsage,
};
use smallvec::SmallVec;
use std::sync::Arc;
use tinyvec::TinyVec;

/// How to make a [`BindGroup`]: one resource for each binding of its layout, in any order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BindGroupDesc<'a> {
    /// A name for errors and debuggers.
    pub label: String,
    layout: &'a BindGroupLayout,
    /// A `SmallVec`, which implements `Drop`, would keep the resources borrowed to the end of the caller's block.
    resources: TinyVec<[(u32, Resource<'a>); 6]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Resource<'a> {
    Buffer(BufferSlice<'a>),
    Transient(u64),
    View(&'a View),
    Sampler(&'a Sampler),
}

impl Default for Resource<'_> {
    fn default() -> Self {
        Self::Transient(0)
    }
}

wire_enum!(Resource<'a> { 0 Buffer(slice), 1 Transient(size), 2 View(view), 3 Sampler(sampler) });

impl<'a> BindGroupDesc<'a> {
    /// A group with this layout, and as yet no resources.
    #[inline]
    pub fn new(layout: &'a BindGroupLayout) -> Self {
        Self { label: String::new(), layout, resources: TinyVec::new() }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
    }

    pub(crate) fn with_all(self, resources: &[(u32, Resource<'a>)]) -> Self {
        Self { resources: resources.into(), ..self }
    }

    pub(crate) fn call(&self) -> Creation<'_> {
        Creation::create_bind_group { label: &self.label, layout: self.layout, resources: self.resources[..].into() }
    }

    #[inline]
    fn with(mut self, binding: u32, resource: Resource<'a>) -> Self {
        self.resources.push((binding, resource));
        self
    }

    /// Binds a buffer, or a slice of one. A dynamic offset moves the slice.
    #[must_use]
    #[inline]
    pub fn buffer(self, binding: u32, slice: impl Into<BufferSlice<'a>>) -> Self {
        self.with(binding, Resource::Buffer(slice.into()))
    }

    /// Binds `size` bytes of the transient data of whichever list sets the group. The binding is a uniform buffer with
    /// a dynamic offset, which [`RenderPass::push_uniform`](crate::RenderPass::push_uniform) gives.
    #[must_use]
    pub fn transient(self, binding: u32, size: usize) -> Self {
        self.with(binding, Resource::Transient(size as u64))
    }

    /// Binds a texture or a view, to be sampled or as storage.
    #[must_use]
    #[inline]
    pub fn texture(self, binding: u32, view: &'a impl AsRef<View>) -> Self {
        self.with(binding, Resource::View(view.as_ref()))
    }

    /// Binds a sampler.
    #[must_use]
    #[inline]
    pub fn sampler(self, binding: u32, sampler: &'a Sampler) -> Self {
        self.with(binding, Resource::Sampler(sampler))
    }
}

/// Resources that are bound together. It keeps them alive.
#[derive(Clone)]
pub struct BindGroup(pub(crate) Arc<BindGroupObject>);

/// What setting a group reads comes first, to share a cache line.
#[repr(C)]
pub(crate) struct BindGroupObject {
    /// The layout's slot, here so that setting the group follows no pointer.
    pub layout_slot: u32,
    /// Whether `tracked` has any.
    pub is_tracked: bool,
    pub dynamic: Box<[Dynamic]>,
    pub slot: Slot,
    pub layout: Arc<BindGroupLayoutObject>,
    /// The members that some pass could write. The others never leave their resting state in a pass.
    pub tracked: Vec<Tracked>,
    /// In the order of the layout's entries.
    members: SmallVec<[Member; 2]>,
}

/// What a dynamic offset must keep to.
#[derive(Clone, Copy)]
pub(crate) struct Dynamic {
    pub alignment_mask: u32,
    /// Where the range ends at offset zero.
    pub end: u64,
    /// The size of the buffer, or `None` for a list's transient data.
    pub available: Option<u64>,
}

impl Dynamic {
    /// Where in the buffer the program's offset points, in a list with this origin of transient data.
    #[inline(always)]
    pub fn position(&self, offset: u32, transient_origin: u32) -> u32 {
        if self.available.is_some() { offset } else { offset.wrapping_sub(transient_origin) }
    }

    /// What the backend is given for the program's offset, if that is allowed. `transient` gives the list's origin of
    /// transient data, its bytes so far, and its start in the ring.
    #[inline(always)]
    pub fn native_offset(&self, offset: u32, transient: impl FnOnce() -> (u32, usize, u32)) -> Option<u32> {
        let fits =
            |position: u32, bytes: u64| position & self.alignment_mask == 0 && self.end + u64::from(position) <= bytes;
        if let Some(bytes) = self.available {
            return fits(offset, bytes).then_some(offset);
        }
        let (origin, bytes, start) = transient();
        fits(offset.wrapping_sub(origin), bytes as u64).then(|| offset.wrapping_sub(origin) + start)
    }
}

pub(crate) enum Tracked {
    Buffer(Arc<BufferObject>, Use),
    View(Arc<ViewObject>, Use),
}

enum Member {
    Buffer { buffer: Arc<BufferObject>, offset: u64, size: u64 },
    View(Arc<ViewObject>),
    Sampler(Arc<SamplerObject>),
}

impl Maker<'_> {
    pub fn create_bind_group(&self, desc: &BindGroupDesc) -> Result<BindGroup> {
        let (name, layout) = (BindGroupObject::named(&desc.label), &desc.layout.0);
        layout.slot.check_owner(self.registry())?;
        for (binding, _) in &desc.resources {
            let remedy = "a layout that comes from shaders has only the bindings that they use";
            ensure!(
                layout.position(*binding).is_some(),
                Layout,
                "the layout of {name} has no binding {binding}; {remedy}"
            );
        }
        let (mut members, mut dynamic, mut tracked) =
            (SmallVec::with_capacity(layout.entries.len()), Vec::new(), Vec::new());
        for entry in &layout.entries {
            let mut given = desc.resources.iter().filter(|(binding, _)| *binding == entry.binding);
            let (Some(&(binding, resource)), None) = (given.next(), given.next()) else {
                return Err(invalid!(Layout, "{name} needs exactly one {:?} at binding {}", entry.kind, entry.binding));
            };
            let member = self
                .member(entry, resource)
                .map_err(|error| error.during(format_args!("binding {binding} of {name}")))?;
            if let (Member::Buffer { buffer, offset, size }, true) = (&member, entry.dynamic) {
                let available = matches!(resource, Resource::Buffer(_)).then_some(buffer.size);
                let alignment_mask = u32::try_from(self.binding_alignment(entry) - 1).unwrap_or(u32::MAX);
                dynamic.push(Dynamic { alignment_mask, end: offset + size, available });
            }
            tracked.extend(member.tracked(entry));
            members.push(member);
        }
        let (layout, layout_slot) = (layout.clone(), layout.slot.index);
        let (is_tracked, dynamic) = (!tracked.is_empty(), dynamic.into());
        let make = |slot| BindGroupObject { slot, layout, layout_slot, is_tracked, dynamic, tracked, members };
        self.create(&desc.label, make).map(BindGroup)
    }

    fn binding_alignment(&self, entry: &LayoutEntry) -> u64 {
        let limits = self.limits();
        if entry.kind == BindingKind::UniformBuffer {
            limits.min_uniform_alignment
        } else {
            limits.min_storage_alignment
        }
    }

    fn member(&self, entry: &LayoutEntry, resource: Resource) -> Result<Member> {
        let registry = self.registry();
        match (entry.kind, resource) {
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
        let samples = view.texture.samples;
        ensure!(
            (samples > 1) == entry.multisampled,
            Layout,
            "{slot} has {samples} samples, which the binding does not take"
        );
        if is_storage {
            ensure!(*format == entry.format, Layout, "{slot} is {format:?}, and the binding takes {:?}", entry.format);
            return Ok(());
        }
        let gives = match format.encoding() {
            _ if view.reads_stencil() => SampleType::Uint,
            _ if format.has_depth() => SampleType::Depth,
            Encoding::Uint => SampleType::Uint,
            Encoding::Sint => SampleType::Sint,
            _ if self.format_support(*format).contains(FormatSupport::FILTER) => SampleType::Float,
            _ => SampleType::UnfilterableFloat,
        };
        let takes = entry.sample_type;
        let fits = gives == takes
            || takes == SampleType::UnfilterableFloat && matches!(gives, SampleType::Float | SampleType::Depth);
        ensure!(fits, Layout, "{slot} is {format:?}, which gives {gives:?}, and the binding takes {takes:?}");
        Ok(())
    }
}

impl Member {
    fn object(&self) -> &dyn Object {
        match self {
            Self::Buffer { buffer, .. } => &**buffer,
            Self::View(view) => &**view,
            Self::Sampler(sampler) => &**sampler,
        }
    }

    fn tracked(&self, entry: &LayoutEntry) -> Option<Tracked> {
        let writes = entry.access != Access::Read;
        match self {
            Self::Buffer { buffer, .. } if buffer.is_writable_in_passes() => {
                Some(Tracked::Buffer(buffer.clone(), if writes { Use::StorageWrite } else { Use::Read }))
            }
            Self::View(view) if view.texture.is_writable_in_passes() => Some(Tracked::View(
                view.clone(),
                match entry.kind {
                    BindingKind::Texture => Use::Sampled,
                    _ if writes => Use::StorageWrite,
                    _ => Use::StorageRead,
                },
            )),
            _ => None,
        }
    }
}

impl BindGroupObject {
    /// The program's offsets as logs and captures hold them, which is the same in every run.
    pub fn positions(&self, offsets: &[u32], transient_origin: u32) -> Vec<u32> {
        let position = |(index, &offset): (usize, _)| {
            self.dynamic.get(index).map_or(offset, |dynamic| dynamic.position(offset, transient_origin))
        };
        offsets.iter().enumerate().map(position).collect()
    }

    /// The bytes bound at a place in the layout, if it is a buffer's.
    pub fn bound_size(&self, position: usize) -> u64 {
        if let Some(Member::Buffer { size, .. }) = self.members.get(position) { *size } else { 0 }
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        enum Held {
            Buffer(Buffer, std::ops::Range<u64>),
            View(View),
            Sampler(Sampler),
        }
        let hold = |member: &Member| match member {
            Member::Buffer { buffer, offset, size } => Held::Buffer(Buffer(buffer.clone()), *offset..offset + size),
            Member::View(view) => Held::View(View(view.clone())),
            Member::Sampler(sampler) => Held::Sampler(Sampler(sampler.clone())),
        };
        let (layout, members) =
            (BindGroupLayout(self.layout.clone()), self.members.iter().map(hold).collect::<Vec<_>>());
        let mut desc = BindGroupDesc::new(&layout);
        for (member, &LayoutEntry { binding, .. }) in members.iter().zip(&self.layout.entries) {
            desc = match member {
                Held::Buffer(buffer, bytes) if buffer.0.scratch => desc.transient(binding, bytes.end as usize),
                Held::Buffer(buffer, bytes) => desc.buffer(binding, buffer.slice(bytes.clone())),
                Held::View(view) => desc.texture(binding, view),
                Held::Sampler(sampler) => desc.sampler(binding, sampler),
            };
        }
        visit(&desc.label(self.slot.label()).call());
        Ok(())
    }
}

impl Object for BindGroupObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        for (member, entry) in self.members.iter().zip(&self.layout.entries) {
            match (member, entry.kind, entry.sample_type) {
                (Member::View(view), BindingKind::Texture, SampleType::Float) => {
                    adapter.require_format(view.format, FormatSupport::FILTER)?;
                }
                (Member::Buffer { size, .. }, BindingKind::StorageBuffer, _) => {
                    ensure_limit!(adapter.limits, max_storage_binding_size, *size, "a range");
                }
                (Member::Buffer { size, .. }, ..) => {
                    ensure_limit!(adapter.limits, max_uniform_binding_size, *size, "a range");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let mut entries = SmallVec::<[_; 16]>::new();
        let (label, mut layout) = (self.slot.label().into(), Handle::NULL);
        let parts = self.members.iter().map(Member::object).chain([&*self.layout as &dyn Object]);
        let mut places = self.members.iter().zip(&self.layout.entries);
        driver.realize_all(parts, |object| match places.next() {
            Some((member, &LayoutEntry { binding, kind, .. })) => {
                let (offset, size) =
                    if let Member::Buffer { offset, size, .. } = *member { (offset, size) } else { (0, 0) };
                entries.push(abi::BindGroupEntry { binding, kind, object, offset, size });
            }
            None => layout = object,
        })?;
        let desc = abi::BindGroupDesc { label, layout, entries: Array::new(&entries), ..Default::default() };
        // SAFETY: `create_bind_group` checked each member against its entry, and the group owns them all.
        unsafe { driver.create(driver.table.create_bind_group, &desc) }
    }
}
