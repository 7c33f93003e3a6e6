//! The shapes of bind groups.

use crate::{
    Result,
    backend::{Adapter, Driver, Object, Slot},
    object::{Class, Creation, Maker, Store},
    wire::{Reader, Wire, Writer},
};
use rhi_abi::{
    self as abi, Access, Array, BindingKind, Features, Format, FormatSupport, Handle, LayoutEntry, Limits, SampleType,
    SamplerKind, Stages, TextureKind,
};
use std::{
    borrow::Cow,
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

const MAX_BINDING: u32 = 999;

/// One binding of a [`BindGroupLayout`]. At first the [core stages](Stages::CORE) see it, except that the vertex
/// stage sees nothing writable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding(LayoutEntry);

impl Binding {
    fn new(binding: u32, kind: BindingKind, rest: LayoutEntry) -> Self {
        let stages = if rest.access == Access::Read { Stages::CORE } else { Stages::FRAGMENT | Stages::COMPUTE };
        Self(LayoutEntry { binding, kind, stages, ..rest })
    }

    /// A `var<uniform>`.
    pub fn uniform(binding: u32) -> Self {
        Self::new(binding, BindingKind::UniformBuffer, LayoutEntry::default())
    }

    /// A `var<storage>`, to `Read` or to `ReadWrite`.
    pub fn storage(binding: u32, access: Access) -> Self {
        Self::new(binding, BindingKind::StorageBuffer, LayoutEntry { access, ..Default::default() })
    }

    /// A texture that is sampled or loaded from.
    pub fn texture(binding: u32, view_kind: TextureKind, sample_type: SampleType) -> Self {
        Self::new(binding, BindingKind::Texture, LayoutEntry { view_kind, sample_type, ..Default::default() })
    }

    /// A `texture_storage_*`.
    pub fn storage_texture(binding: u32, view_kind: TextureKind, format: Format, access: Access) -> Self {
        Self::new(binding, BindingKind::StorageTexture, LayoutEntry { view_kind, format, access, ..Default::default() })
    }

    /// A sampler.
    pub fn sampler(binding: u32, sampler_kind: SamplerKind) -> Self {
        Self::new(binding, BindingKind::Sampler, LayoutEntry { sampler_kind, ..Default::default() })
    }

    /// An `acceleration_structure`. It counts as a storage buffer.
    pub fn acceleration_structure(binding: u32) -> Self {
        Self::new(binding, BindingKind::AccelerationStructure, LayoutEntry::default())
    }

    /// Makes it a `binding_array` of any length, for a [`ResourceTable`](crate::ResourceTable). It is of filtered 2D
    /// textures, of filtering samplers, or of storage buffers that are only read, and counts as one storage buffer.
    #[must_use]
    pub fn table(self) -> Self {
        Self(LayoutEntry { count: 1, ..self.0 })
    }

    /// Sets the stages that see it.
    #[must_use]
    pub fn stages(self, stages: Stages) -> Self {
        Self(LayoutEntry { stages, ..self.0 })
    }

    /// For a buffer: an offset is added to its range each time the group is set.
    #[must_use]
    pub fn dynamic(self) -> Self {
        Self(LayoutEntry { dynamic: true, ..self.0 })
    }

    /// For a buffer: the least size of its range. Without it, the size is checked as the group is used, which is slower.
    #[must_use]
    pub fn min_size(self, min_size: u64) -> Self {
        Self(LayoutEntry { min_size, ..self.0 })
    }

    /// For a texture: it is multisampled.
    #[must_use]
    pub fn multisampled(self) -> Self {
        Self(LayoutEntry { multisampled: true, ..self.0 })
    }

    /// Its `@binding`.
    pub fn number(&self) -> u32 {
        self.0.binding
    }

    /// What it holds.
    pub fn kind(&self) -> BindingKind {
        self.0.kind
    }

    /// Whether it is a table of those.
    pub fn is_table(&self) -> bool {
        self.0.count > 0
    }
}

wire!(LayoutEntry {
    binding,
    kind,
    stages,
    access,
    min_size,
    view_kind,
    sample_type,
    format,
    sampler_kind,
    multisampled,
    dynamic,
    count [since 2: 0],
    ..Default::default()
});

impl Wire<'_> for Binding {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
    }

    /// Through the constructors, so that the fields which its kind does not use are at their defaults.
    fn take(input: &mut Reader) -> Result<Self> {
        let entry @ LayoutEntry { binding, stages, min_size, multisampled, dynamic, .. } = input.take()?;
        let Self(plain) = match entry.kind {
            BindingKind::StorageBuffer => Self::storage(binding, entry.access),
            BindingKind::Texture => Self::texture(binding, entry.view_kind, entry.sample_type),
            BindingKind::StorageTexture => Self::storage_texture(binding, entry.view_kind, entry.format, entry.access),
            BindingKind::Sampler => Self::sampler(binding, entry.sampler_kind),
            BindingKind::AccelerationStructure => Self::acceleration_structure(binding),
            _ => Self::uniform(binding),
        };
        Ok(Self(LayoutEntry { stages, min_size, multisampled, dynamic, count: entry.count.min(1), ..plain }))
    }

    fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.show(f)
    }
}

/// The shape of a [`BindGroup`](crate::BindGroup). Layouts with equal bindings are the same layout.
#[derive(Clone)]
pub struct BindGroupLayout(pub(crate) Arc<BindGroupLayoutObject>);

pub(crate) struct BindGroupLayoutObject {
    pub slot: Slot,
    /// No other layout has it, on any device.
    pub serial: u64,
    /// In ascending order of binding.
    pub entries: Vec<LayoutEntry>,
    /// What its entries need, of the features that the host lowers.
    pub features: Features,
    /// It is that of the group of residents, whose entries depend on the driver.
    is_of_residents: bool,
}

fn next_serial() -> u64 {
    static MADE: AtomicU64 = AtomicU64::new(0);
    MADE.fetch_add(1, Relaxed) + 1
}

fn features_of(entry: &LayoutEntry) -> Features {
    let mut features = Features::empty();
    features.set(Features::BINDLESS, entry.count > 0);
    features.set(Features::RAY_QUERY, entry.kind == BindingKind::AccelerationStructure);
    features.set(Features::MESH_SHADERS, !Stages::CORE.contains(entry.stages));
    features
}

/// An entry as a backend that lacks the `emulated` features is given it.
pub(crate) fn lowered_entry(entry: &LayoutEntry, emulated: Features) -> LayoutEntry {
    let (needed, mut lowered) = (features_of(entry), *entry);
    if needed.intersects(Features::BINDLESS | emulated & Features::RAY_QUERY) {
        (lowered.kind, lowered.count) = (BindingKind::StorageBuffer, 0);
    }
    if (needed & emulated).contains(Features::MESH_SHADERS) {
        lowered.stages = entry.stages & Stages::CORE | Stages::COMPUTE;
    }
    lowered
}

impl Store {
    pub(crate) fn residents_layout(&self) -> &Arc<BindGroupLayoutObject> {
        let (entries, features) = (Vec::new(), Features::BINDLESS);
        let make =
            |slot| BindGroupLayoutObject { slot, serial: next_serial(), entries, features, is_of_residents: true };
        self.residents_layout.get_or_init(|| self.registry.add("", make))
    }
}

impl Maker<'_> {
    pub fn create_bind_group_layout(&self, bindings: &[Binding]) -> Result<BindGroupLayout> {
        self.intern_layout(bindings.iter().map(|binding| binding.0).collect()).map(BindGroupLayout)
    }

    pub(crate) fn intern_layout(&self, mut entries: Vec<LayoutEntry>) -> Result<Arc<BindGroupLayoutObject>> {
        entries.sort_by_key(|entry| entry.binding);
        for pair in entries.windows(2) {
            ensure!(pair[0].binding != pair[1].binding, Descriptor, "a layout has binding {} twice", pair[0].binding);
        }
        for entry in &entries {
            self.check_entry(entry).map_err(|error| error.during(format_args!("binding {}", entry.binding)))?;
        }
        check_binding_counts(self.limits(), entries.iter().copied())?;
        let (key, features) = (entries.clone(), entries.iter().map(features_of).collect());
        let make =
            |slot| BindGroupLayoutObject { slot, serial: next_serial(), entries, features, is_of_residents: false };
        self.store.bind_group_layouts.get_or_create(key, || self.create("", make))
    }

    fn check_entry(&self, entry: &LayoutEntry) -> Result<()> {
        let LayoutEntry { binding, stages, kind, access, view_kind, .. } = *entry;
        ensure!(binding <= MAX_BINDING, Limit, "a binding's number is at most {MAX_BINDING}");
        ensure!(!stages.is_empty() && Stages::all().contains(stages), Descriptor, "{stages:?} are not its stages");
        self.require(features_of(entry), "it")?;
        let plain = LayoutEntry { binding, stages, kind, count: entry.count, ..Default::default() };
        ensure!(
            entry.count == 0 || *entry == plain && Class::of(kind).is_some(),
            Descriptor,
            "a table is of filtered 2D textures, of filtering samplers, or of storage buffers that are only read"
        );
        ensure!(
            access == Access::Read || !stages.contains(Stages::VERTEX),
            Descriptor,
            "the vertex stage cannot write"
        );
        let is_buffer = matches!(kind, BindingKind::UniformBuffer | BindingKind::StorageBuffer);
        ensure!(
            is_buffer || !entry.dynamic && entry.min_size == 0,
            Descriptor,
            "only a buffer has an offset or a size"
        );
        let may_multisample =
            kind == BindingKind::Texture && view_kind == TextureKind::D2 && entry.sample_type != SampleType::Float;
        ensure!(may_multisample || !entry.multisampled, Descriptor, "only an unfiltered D2 texture is multisampled");
        match kind {
            BindingKind::UniformBuffer => {
                ensure_limit!(self.limits(), max_uniform_binding_size, entry.min_size, "its size");
            }
            BindingKind::StorageBuffer => {
                ensure!(
                    matches!(access, Access::Read | Access::ReadWrite),
                    Descriptor,
                    "a storage buffer is `Read` or `ReadWrite`"
                );
                ensure_limit!(self.limits(), max_storage_binding_size, entry.min_size, "its size");
            }
            BindingKind::StorageTexture => {
                let is_cube = matches!(view_kind, TextureKind::Cube | TextureKind::CubeArray);
                ensure!(!is_cube, Descriptor, "a storage texture cannot be a cube; view it as an array");
                self.require_format(entry.format, storage_support(access))?;
                if access == Access::Atomic {
                    let is_word = matches!(entry.format, Format::R32Uint | Format::R32Sint);
                    ensure!(is_word, Format, "an atomic texture is R32Uint or R32Sint, not {:?}", entry.format);
                    self.require(Features::TEXTURE_ATOMICS, "an atomic texture")?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn check_binding_counts(limits: &Limits, entries: impl Iterator<Item = LayoutEntry> + Clone) -> Result<()> {
    let of = |kind| {
        entries.clone().map(|entry| lowered_entry(&entry, Features::RAY_QUERY)).filter(move |entry| entry.kind == kind)
    };
    let dynamic = |kind| of(kind).filter(|entry| entry.dynamic).count();
    ensure_limit!(limits, max_dynamic_uniform_buffers, dynamic(BindingKind::UniformBuffer), "the number of offsets");
    ensure_limit!(limits, max_dynamic_storage_buffers, dynamic(BindingKind::StorageBuffer), "the number of offsets");
    for stage in Stages::all() {
        let count = |kind| of(kind).filter(|entry| entry.stages.contains(stage)).count();
        let what = "the number in one stage";
        ensure_limit!(limits, max_uniform_buffers, count(BindingKind::UniformBuffer), what);
        ensure_limit!(limits, max_storage_buffers, count(BindingKind::StorageBuffer), what);
        ensure_limit!(limits, max_sampled_textures, count(BindingKind::Texture), what);
        ensure_limit!(limits, max_storage_textures, count(BindingKind::StorageTexture), what);
        ensure_limit!(limits, max_samplers, count(BindingKind::Sampler), what);
    }
    Ok(())
}

fn storage_support(access: Access) -> FormatSupport {
    if access == Access::ReadWrite { FormatSupport::STORAGE_READ_WRITE } else { FormatSupport::STORAGE }
}

impl BindGroupLayout {
    /// Its bindings, in ascending order.
    pub fn bindings(&self) -> Vec<Binding> {
        self.0.entries.iter().copied().map(Binding).collect()
    }
}

impl BindGroupLayoutObject {
    pub fn position(&self, binding: u32) -> Option<usize> {
        self.entries.binary_search_by_key(&binding, |entry| entry.binding).ok()
    }

    /// As the driver is given them.
    #[inline]
    pub(super) fn entries_on(&self, driver: &Driver) -> Cow<'_, [LayoutEntry]> {
        if self.features.is_empty() { self.entries[..].into() } else { self.lowered_entries(driver).into() }
    }

    #[cold]
    fn lowered_entries(&self, driver: &Driver) -> Vec<LayoutEntry> {
        let emulated = driver.adapter.emulated();
        if !self.is_of_residents {
            return self.entries.iter().map(|entry| lowered_entry(entry, emulated)).collect();
        }
        let has_meshes = (driver.enabled.all() - emulated).contains(Features::MESH_SHADERS);
        Class::layout(&driver.adapter, if has_meshes { Stages::all() } else { Stages::CORE })
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_bind_group_layout { bindings: self.entries.iter().copied().map(Binding).collect() });
        Ok(())
    }
}

impl Object for BindGroupLayoutObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        adapter.require(self.features)?;
        let mut stored = self.entries.iter().filter(|entry| entry.kind == BindingKind::StorageTexture);
        stored.try_for_each(|entry| {
            adapter.require(if entry.access == Access::Atomic {
                Features::TEXTURE_ATOMICS
            } else {
                Features::empty()
            })?;
            adapter.require_format(entry.format, storage_support(entry.access))
        })
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let entries = self.entries_on(driver);
        let desc = abi::BindGroupLayoutDesc { entries: Array::new(&entries), ..Default::default() };
        // SAFETY: `intern_layout` sorted and checked the entries.
        unsafe { driver.create(driver.table.create_bind_group_layout, &desc) }
    }
}
