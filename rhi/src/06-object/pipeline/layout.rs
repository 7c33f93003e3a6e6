//! What a pipeline binds: reflected from its shaders, or supplied and checked against them.

use crate::{
    Result,
    backend::{Adapter, Driver, LOWERED, Object, Slot},
    base::MAX_BIND_GROUPS,
    object::{BindGroupLayout, BindGroupLayoutObject, Class, Maker, check_binding_counts, lowered_entry},
    shader::{Shader, Stage},
};
use rhi_abi::{self as abi, Access, BindingKind, Features, Handle, LayoutEntry, SampleType, SamplerKind, Stages};
use rhi_shader::{Lowering, StageOptions};
use std::sync::Arc;

/// What both kinds of pipeline descriptor say about their shaders.
#[derive(Clone, Debug, Default)]
pub(super) struct ShaderOptions {
    /// Each with the stages that it is for.
    pub constants: Vec<(String, f64, Stages)>,
    pub layouts: Vec<(u32, BindGroupLayout)>,
    pub dynamic: Vec<(u32, u32)>,
}

wire!(ShaderOptions { constants, layouts, dynamic });

impl ShaderOptions {
    /// With the layouts of a pipeline, so that its bind groups fit.
    pub fn keeping(&self, bindings: Option<&Bindings>) -> Self {
        let groups = bindings.into_iter().flat_map(|bindings| &bindings.layout.groups);
        let mut options = self.clone();
        options.layouts.extend((0..).zip(groups.cloned().map(BindGroupLayout)));
        options
    }

    pub fn of(&self, stage: Stages) -> StageOptions {
        let given = self.constants.iter().filter(|(.., stages)| stages.contains(stage));
        let layouts = self.layouts.iter().rev();
        StageOptions {
            constants: given.map(|(key, value, _)| (key.clone(), *value)).collect(),
            layout: layouts.flat_map(|(group, layout)| layout.0.entries.iter().map(|entry| (*group, *entry))).collect(),
            ..Default::default()
        }
    }

    pub fn check_constants(&self, shaders: &[&Shader]) -> Result<()> {
        for (key, ..) in &self.constants {
            ensure!(
                shaders.iter().flat_map(|shader| shader.overrides()).any(|constant| constant.answers_to(key)),
                Interface,
                "no shader has the override {key:?}"
            );
        }
        Ok(())
    }
}

/// The setters of a descriptor's `options`.
macro_rules! shader_setters {
    () => {
        /// Sets an `override` or a specialisation constant, by its name or its id. A `bool` is 0 or 1.
        #[must_use]
        pub fn constant(mut self, name: impl Into<String>, value: impl Into<f64>) -> Self {
            self.options.constants.push((name.into(), value.into(), $crate::Stages::all()));
            self
        }

        /// Supplies the layout of a `@group`, so that pipelines can share its bind groups. The other groups' layouts
        /// come from the bindings that the shaders use.
        #[must_use]
        pub fn layout(mut self, group: u32, layout: &$crate::BindGroupLayout) -> Self {
            self.options.layouts.push((group, layout.clone()));
            self
        }

        /// Gives a dynamic offset to a buffer whose layout comes from the shaders.
        #[must_use]
        pub fn dynamic_offset(mut self, group: u32, binding: u32) -> Self {
            self.options.dynamic.push((group, binding));
            self
        }
    };
}
pub(super) use shader_setters;

pub(crate) struct PipelineLayoutObject {
    pub slot: Slot,
    pub groups: Vec<Arc<BindGroupLayoutObject>>,
    /// The serial of each group's layout, or [`Self::UNUSED`] where no group need be set.
    pub expected: [u64; MAX_BIND_GROUPS],
    pub immediate_size: u32,
    /// The layout of the group that follows the program's, if any of those has a table.
    pub residents: Option<Arc<BindGroupLayoutObject>>,
    stages: Stages,
}

impl PipelineLayoutObject {
    pub const UNUSED: u64 = 0;

    pub(super) fn lowering(&self, adapter: &Adapter) -> Lowering {
        let residents_group = self.groups.len() as u32;
        let mesh_group = residents_group + u32::from(self.residents.is_some());
        Lowering { emulated: adapter.emulated() & LOWERED, residents_group, mesh_group, primitive_index: None }
    }

    /// Checks that the adapter has room for what the host adds, such as a last group with `own`.
    pub(super) fn check_with(&self, adapter: &Adapter, own: Option<&Vec<LayoutEntry>>) -> Result<()> {
        let Lowering { emulated, mesh_group, .. } = self.lowering(adapter);
        let count = mesh_group + u32::from(own.is_some());
        let limit = adapter.limits.max_bind_groups;
        ensure!(
            u64::from(count) <= limit,
            Limit,
            "with the host's own it has {count} bind groups, and the adapter {limit}"
        );
        let residents =
            self.residents.iter().flat_map(|_| Class::layout(adapter, Stages::CORE)).filter(|it| it.count == 0);
        let entries = self.groups.iter().flat_map(|group| &group.entries).map(|entry| lowered_entry(entry, emulated));
        let entries: Vec<_> = entries.chain(residents).chain(own.into_iter().flatten().copied()).collect();
        check_binding_counts(&adapter.limits, entries.into_iter())
            .map_err(|error| error.during("with the host's own bindings"))
    }

    pub(super) fn build_with(
        &self,
        driver: &Driver,
        own: Option<&Arc<BindGroupLayoutObject>>,
        stages: Stages,
    ) -> Result<Handle> {
        let groups = self.groups.iter().chain(&self.residents).chain(own);
        let groups = groups.map(|group| driver.realize(&**group)).collect::<Result<Vec<_>>>()?;
        let (immediate_size, groups) = (self.immediate_size, groups.as_slice().into());
        let desc = abi::PipelineLayoutDesc { immediate_size, groups, stages, ..Default::default() };
        // SAFETY: `Bindings::new` and `check_with` checked the counts and sizes, and the groups' layouts outlive it.
        unsafe { driver.create(driver.table.create_pipeline_layout, &desc) }
    }
}

/// A pipeline's layout, and what the layout leaves to be checked as the pipeline is used.
pub(crate) struct Bindings {
    pub layout: Arc<PipelineLayoutObject>,
    pub late_sizes: Vec<LateSize>,
    /// What its pairs of textures and samplers need of an adapter.
    pub features: Features,
}

/// The least size of a buffer whose layout entry states none.
pub(crate) struct LateSize {
    pub group: usize,
    pub position: usize,
    pub size: u64,
}

impl Bindings {
    pub(super) fn new(maker: &Maker, stages: &[&Stage], options: &ShaderOptions) -> Result<Self> {
        let mut used = Vec::new();
        for stage in stages {
            maker.require(stage.features, stage)?;
            used.extend(stage.resources.iter().map(|resource| (*stage, resource.group, resource.entry)));
        }
        let numbers = used.iter().map(|(_, group, _)| *group).chain(options.layouts.iter().map(|(group, _)| *group));
        let count = numbers.max().map_or(0, |last| u64::from(last) + 1);
        ensure_limit!(maker.limits(), max_bind_groups, count, "the number of bind groups");

        let mut groups = Vec::new();
        for group in 0..count as u32 {
            groups.push(match options.layouts.iter().rfind(|(number, _)| *number == group) {
                Some((_, layout)) => layout.0.slot.check_owner(maker.registry()).map(|()| layout.0.clone())?,
                None => {
                    let entries = used.iter().filter(|(_, number, _)| *number == group).map(|(.., entry)| *entry);
                    let entries = merge(entries, |binding| options.dynamic.contains(&(group, binding)));
                    maker.intern_layout(entries).map_err(|error| error.during(format_args!("@group({group})")))?
                }
            });
        }
        check_binding_counts(maker.limits(), groups.iter().flat_map(|group| &group.entries).copied())?;

        let find = |(group, binding): (u32, u32)| {
            let layout: &BindGroupLayoutObject = groups.get(group as usize)?;
            layout.position(binding).map(|position| (position, layout.entries[position]))
        };
        for &(group, binding) in &options.dynamic {
            let is_dynamic = find((group, binding)).is_some_and(|(_, entry)| entry.dynamic);
            ensure!(
                is_dynamic,
                Layout,
                "@group({group}) @binding({binding}) is not a reflected buffer, so it has no offset"
            );
        }
        let mut late_sizes = Vec::new();
        for (stage, group, needed) in &used {
            let place = format_args!("@group({group}) @binding({})", needed.binding);
            let (position, offered) = find((*group, needed.binding))
                .ok_or_else(|| invalid!(Layout, "{stage} uses {place}, which the layout lacks"))?;
            if let Some(mismatch) = mismatch(needed, &offered) {
                return Err(invalid!(Layout, "{place} of {stage} does not fit the layout: {mismatch}"));
            }
            if needed.min_size > offered.min_size {
                late_sizes.push(LateSize { group: *group as usize, position, size: needed.min_size });
            }
        }
        let mut features = Features::empty();
        for &[texture, sampler] in stages.iter().flat_map(|stage| &stage.sampling) {
            let filters = find(sampler).is_some_and(|(_, entry)| entry.sampler_kind == SamplerKind::Filtering);
            let (sample_type, (group, binding)) = (find(texture).map(|(_, entry)| entry.sample_type), texture);
            let need = format_args!("@group({group}) @binding({binding}) needs a `NonFiltering` sampler");
            if filters && sample_type == Some(SampleType::Depth) {
                features = Features::DEPTH_FILTER;
                ensure!(maker.require(features, "").is_ok(), Layout, "{need}, or `Features::DEPTH_FILTER`");
            } else {
                ensure!(!filters || sample_type == Some(SampleType::Float), Layout, "{need}");
            }
        }

        let immediate_size = stages.iter().map(|stage| stage.immediate_bytes).max().unwrap_or(0);
        ensure_limit!(maker.limits(), max_immediate_size, immediate_size, "the size of the immediates");
        let stages = match stages.iter().map(|stage| stage.stage).collect::<Stages>() {
            Stages::COMPUTE => Stages::COMPUTE,
            own if own.intersects(Stages::TASK | Stages::MESH) => Stages::TASK | Stages::MESH | Stages::FRAGMENT,
            _ => Stages::VERTEX | Stages::FRAGMENT,
        };
        Ok(Self { layout: intern(maker, groups, immediate_size, stages)?, late_sizes, features })
    }

    pub(super) fn group_layout(&self, owner: &Slot, group: u32) -> Result<BindGroupLayout> {
        let layout = self.layout.groups.get(group as usize).cloned();
        layout
            .map(BindGroupLayout)
            .ok_or_else(|| invalid!(Layout, "the shaders of {owner} use nothing in @group({group})"))
    }
}

fn intern(
    maker: &Maker,
    groups: Vec<Arc<BindGroupLayoutObject>>,
    immediate_size: u32,
    stages: Stages,
) -> Result<Arc<PipelineLayoutObject>> {
    let expected = std::array::from_fn(|index| {
        let group = groups.get(index).filter(|group| !group.entries.is_empty());
        group.map_or(PipelineLayoutObject::UNUSED, |group| group.serial)
    });
    let key = (groups.iter().map(|group| group.slot.index).collect(), immediate_size, stages);
    let has_tables = groups.iter().any(|group| group.features.contains(Features::BINDLESS));
    let residents = has_tables.then(|| maker.store.residents_layout().clone());
    maker.store.pipeline_layouts.get_or_create(key, || {
        maker.create("", |slot| PipelineLayoutObject { slot, groups, expected, immediate_size, residents, stages })
    })
}

/// One entry for each binding, which serves every stage that uses it if they agree on its type.
fn merge(used: impl Iterator<Item = LayoutEntry>, is_dynamic: impl Fn(u32) -> bool) -> Vec<LayoutEntry> {
    let mut entries = Vec::<LayoutEntry>::new();
    for new in used {
        let Some(entry) = entries.iter_mut().find(|entry| entry.binding == new.binding) else {
            entries.push(LayoutEntry { dynamic: is_dynamic(new.binding), ..new });
            continue;
        };
        entry.stages |= new.stages;
        entry.min_size = entry.min_size.max(new.min_size);
        if entry.sample_type == SampleType::UnfilterableFloat && new.kind == BindingKind::Texture {
            entry.sample_type = new.sample_type;
        }
        if entry.kind == BindingKind::Sampler && entry.sampler_kind == SamplerKind::Filtering {
            entry.sampler_kind = new.sampler_kind;
        }
    }
    entries
}

fn mismatch(needed: &LayoutEntry, offered: &LayoutEntry) -> Option<String> {
    fn differs<T: PartialEq + std::fmt::Debug>(needed: T, offered: T) -> Option<String> {
        (needed != offered).then(|| format!("the shader has {needed:?}, and the layout {offered:?}"))
    }
    let sample_type = |entry: &LayoutEntry| match entry.sample_type {
        SampleType::UnfilterableFloat => SampleType::Float,
        other => other,
    };
    let samples = |entry: &LayoutEntry| if entry.multisampled { "multisampled" } else { "one sample" };
    let compares =
        |entry: &LayoutEntry| if entry.sampler_kind == SamplerKind::Comparison { "comparison" } else { "none" };
    let widens = needed.kind == BindingKind::StorageTexture
        && (needed.access, offered.access) == (Access::Write, Access::ReadWrite);
    let number = |entry: &LayoutEntry| if entry.count > 0 { "a table" } else { "one resource" };
    differs(needed.kind, offered.kind)
        .or_else(|| differs(number(needed), number(offered)))
        .or_else(|| differs(needed.stages, offered.stages).filter(|_| !offered.stages.contains(needed.stages)))
        .or_else(|| differs(needed.access, offered.access).filter(|_| !widens))
        .or_else(|| differs(needed.view_kind, offered.view_kind))
        .or_else(|| differs(sample_type(needed), sample_type(offered)))
        .or_else(|| differs(samples(needed), samples(offered)))
        .or_else(|| differs(needed.format, offered.format))
        .or_else(|| differs(compares(needed), compares(offered)))
        .or_else(|| {
            differs(needed.min_size, offered.min_size).filter(|_| (1..needed.min_size).contains(&offered.min_size))
        })
}

impl Object for PipelineLayoutObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        if self.groups.iter().all(|group| group.features.is_empty()) { Ok(()) } else { self.check_with(adapter, None) }
    }

    fn is_lowered_on(&self, adapter: &Adapter) -> bool {
        self.stages.contains(Stages::MESH) && adapter.emulated().contains(Features::MESH_SHADERS)
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        self.build_with(driver, None, self.stages)
    }
}
