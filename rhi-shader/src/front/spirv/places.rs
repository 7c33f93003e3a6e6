//! Where each resource lands.

use super::{
    Neighbour,
    binary::Id,
    declarations::{Declarations, Variable},
    types::{Image, Resource},
    uses::{Use, Uses},
};
use crate::{Result, Type, front::glsl::LOOSE_UNIFORMS};
use naga::{FastHashMap, FastIndexMap};
use rhi_abi::{BindingKind, LayoutEntry, Stages};
use spirv::{Decoration, StorageClass};

/// The kinds, in the order in which they keep a number that they share, and how far each moves otherwise.
const SHIFTS: [(BindingKind, u32); 5] = [
    (BindingKind::UniformBuffer, 0),
    (BindingKind::StorageBuffer, 100),
    (BindingKind::Texture, 200),
    (BindingKind::StorageTexture, 300),
    (BindingKind::Sampler, SAMPLER_SHIFT),
];
const SAMPLER_SHIFT: u32 = 500;
/// Where the resources with no number start. The stages are read apart, so each has a range of its own.
const UNNUMBERED: u32 = 400;
const UNNUMBERED_IN_A_STAGE: u32 = 50;

/// The place of a resource, or of the first element of an array.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub group: u32,
    pub binding: u32,
    /// The binding of a combined sampler's sampler.
    pub sampler: u32,
}

fn shift(kind: BindingKind) -> u32 {
    SHIFTS.iter().find(|(known, _)| *known == kind).map_or(0, |(_, shift)| *shift)
}

/// Whether a resource must give up its number to another.
pub(super) fn yields(own: (u32, u32, BindingKind), other: (u32, u32, BindingKind)) -> bool {
    (own.0, own.1) == (other.0, other.1) && shift(own.2) > shift(other.2)
}

pub(super) fn kind(spirv: &Declarations, variable: Variable) -> BindingKind {
    match spirv.resource(variable.ty) {
        Some(Resource { image: Some(Image { is_storage: true, .. }), .. }) => BindingKind::StorageTexture,
        Some(Resource { image: Some(_), .. }) => BindingKind::Texture,
        Some(_) => BindingKind::Sampler,
        None if variable.class == StorageClass::StorageBuffer => BindingKind::StorageBuffer,
        None if spirv.has((spirv.block_of(variable.ty), None), Decoration::BufferBlock) => BindingKind::StorageBuffer,
        None => BindingKind::UniformBuffer,
    }
}

/// Leaves out those for which there is no room.
pub(super) fn assign(
    spirv: &Declarations,
    stage: Stages,
    uses: &Uses,
    layout: &[(u32, LayoutEntry)],
    neighbour: Option<&Neighbour>,
) -> FastHashMap<Id, Place> {
    use StorageClass::{StorageBuffer, Uniform, UniformConstant};
    let all = spirv.variables_in_order(|id, class| {
        matches!(class, Uniform | UniformConstant | StorageBuffer) && !spirv.is_invented(id)
    });
    let stated = |&(id, variable): &(Id, Variable)| {
        spirv.stated_place(id).map(|[group, binding]| (group, binding, kind(spirv, variable)))
    };
    let declared: naga::FastHashSet<_> = all.iter().filter_map(stated).collect();
    let used = all.iter().filter(|(id, _)| uses.has(*id, Use::Any)).filter_map(stated);
    let used: naga::FastHashSet<_> =
        used.chain(neighbour.iter().flat_map(|other| other.places.iter().copied())).collect();
    let first = UNNUMBERED + if stage == Stages::FRAGMENT { UNNUMBERED_IN_A_STAGE } else { 0 };
    let (mut places, mut next) = (FastHashMap::default(), first + 1);
    for resource @ &(id, variable) in &all {
        let count = spirv.bound_apart(variable).filter(|_| !spirv.is_table(id, layout));
        let count = count.unwrap_or(1).min(UNNUMBERED_IN_A_STAGE + 1);
        let at = |group, binding| SHIFTS.map(|(kind, _)| (group, binding, kind));
        let has_room = |&(group, binding, _): &(u32, u32, _)| {
            (1..count)
                .all(|index| at(group, binding.saturating_add(index)).iter().all(|other| !declared.contains(other)))
        };
        let group = spirv.decoration((id, None), Decoration::DescriptorSet).unwrap_or(0);
        let (binding, moved) = match stated(resource).filter(has_room) {
            Some(own @ (_, binding, kind)) => {
                // HLSL pairs a sampler with a texture that it may not be used with.
                let others = if kind == BindingKind::Sampler && spirv.entries.len() == 1 { &declared } else { &used };
                let moves = at(group, binding)
                    .into_iter()
                    .any(|other| yields(own, other) && (others.contains(&other) || used.contains(&other)));
                (binding, if moves { shift(kind) } else { 0 })
            }
            None if spirv.variable_name(id) == LOOSE_UNIFORMS => (first, 0),
            None if next + count > first + UNNUMBERED_IN_A_STAGE => continue,
            None => {
                next += count;
                (next - count, 0)
            }
        };
        places.insert(
            id,
            Place { group, binding: binding.saturating_add(moved), sampler: binding.saturating_add(SAMPLER_SHIFT) },
        );
    }
    places
}

/// For each resource that shares its place with others, the one that stands for them all. That gets all their uses.
pub(super) fn aliases(
    spirv: &Declarations,
    places: &FastHashMap<Id, Place>,
    layout: &[(u32, LayoutEntry)],
    uses: &mut Uses,
) -> Result<FastHashMap<Id, Id>> {
    let mut sharing = FastIndexMap::<_, Vec<_>>::default();
    for (id, variable) in spirv.variables_in_order(|id, _| uses.has(id, Use::Any) && !spirv.is_table(id, layout)) {
        if let Some(place) = places.get(&id) {
            sharing.entry((place.group, place.binding)).or_default().push((id, variable));
        }
    }
    let mut aliases = FastHashMap::default();
    for mut all in sharing.into_values().filter(|all| all.len() > 1) {
        let extent =
            |variable: Variable| spirv.data(variable.ty).ok().map(|it| (it.layout.is_open(), it.layout.size()));
        all.sort_by_key(|&(_, variable)| std::cmp::Reverse(extent(variable)));
        let (first, largest) = all[0];
        let shape = |it: Variable| (kind(spirv, it), spirv.resource(it.ty), spirv.bound_apart(it));
        for (id, variable) in all {
            ensure!(
                shape(variable) == shape(largest),
                Interface,
                "`{}` and `{}` have one binding, and different types",
                spirv.variable_name(first),
                spirv.variable_name(id)
            );
            uses.pass_on(id, first);
            aliases.insert(id, first);
        }
    }
    Ok(aliases)
}

impl Declarations<'_> {
    /// Whether glslang has made it up, in place of a sampler that it could not follow.
    pub fn is_invented(&self, id: Id) -> bool {
        let is_resource = self.variables.get(&id).is_some_and(|it| it.class == StorageClass::UniformConstant);
        self.glsl.is_some() && is_resource && !self.has((id, None), Decoration::Binding)
    }

    /// The length of an array that has a binding for each element, unless it is a table.
    pub fn bound_apart(&self, variable: Variable) -> Option<u32> {
        match self.data(variable.ty).map(|data| &data.layout) {
            Ok(&Type::Array { count, .. }) if variable.class == StorageClass::Uniform => count,
            _ => self.resource(variable.ty)?.count,
        }
    }
}
