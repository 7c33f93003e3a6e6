//! What an entry point reads, writes and binds, by the names that its author gave.

mod entry;
mod initial;
pub(crate) mod mesh;
mod ty;

pub(crate) use entry::{Declared, reflect};
pub(crate) use initial::InitialValues;
pub use mesh::MeshOutput;
pub(crate) use ty::Layouts;
pub use ty::{Member, Scalar, Struct, Type};

use rhi_abi::{Features, LayoutEntry, Stages};

/// One entry point, as a pipeline sees it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// Its name.
    pub name: String,
    /// Its stage.
    pub stage: Stages,
    /// Its vertex attributes, or what it takes from the vertex stage.
    pub inputs: Vec<Varying>,
    /// What it gives to the fragment stage, or to the colour targets.
    pub outputs: Vec<Varying>,
    /// The buffers, textures and samplers that it uses, by group and binding.
    pub resources: Vec<Resource>,
    /// The type of its immediates, or push constants.
    pub immediates: Option<Type>,
    /// The bytes of those.
    pub immediate_bytes: u32,
    /// The invocations of one workgroup, in X, Y and Z.
    pub workgroup_size: [u32; 3],
    /// The bytes of its workgroup variables.
    pub workgroup_bytes: u64,
    /// The group and binding of each texture, and of a sampler that it is sampled with.
    pub sampling: Vec<[(u32, u32); 2]>,
    /// Whether it gives a fragment's depth.
    pub writes_depth: bool,
    /// Whether it gives a sample mask.
    pub writes_sample_mask: bool,
    /// Whether it gives points a size other than one pixel, which they cannot have.
    pub sizes_points: bool,
    /// Whether it gives a second colour for blending, which is not among `outputs`.
    pub has_second_source: bool,
    /// How many clip distances it gives.
    pub clip_distances: u32,
    /// Whether it reads `view_index`, and so differs from view to view.
    pub reads_view: bool,
    /// Whether a fragment stage reads `primitive_index`, or a mesh stage gives it.
    pub has_primitive_index: bool,
    /// The bytes of the payload that a task stage gives, or a mesh stage takes.
    pub payload_bytes: u32,
    /// What a mesh stage can give.
    pub mesh: Option<MeshOutput>,
    /// What a device must have for it.
    pub features: Features,
}

/// An input or output with a location. A matrix or array has one for each column or element, called `name[0]` and so on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Varying {
    /// Its name. That of a member of a GLSL block starts with the block's, as in `Lighting.normal`.
    pub name: String,
    /// Its location.
    pub location: u32,
    /// Whether the source states no location, so that it is matched by name.
    pub is_unnumbered: bool,
    /// The type of its components.
    pub scalar: Scalar,
    /// From 1 to 4.
    pub components: u32,
    /// Whether a mesh stage gives it for each primitive, and not for each vertex.
    pub is_per_primitive: bool,
    pub(crate) interpolation: (naga::Interpolation, naga::Sampling),
}

/// A buffer, texture or sampler. A combined sampler is a texture and a sampler with one name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name or, if a GLSL block has none, the block's.
    pub name: String,
    /// Its bind group.
    pub group: u32,
    /// Its binding number and kind, and the least that a layout must offer. The `count` of a table is 1.
    pub entry: LayoutEntry,
    /// What a buffer holds.
    pub ty: Option<Type>,
    /// What the buffer of loose uniforms starts as in OpenGL, if any of them has an initialiser in a stage of the pipeline.
    pub initial_bytes: Option<Vec<u8>>,
}

/// Where a value is in a buffer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field<'a> {
    /// The buffer, or none for the immediates.
    pub resource: Option<&'a Resource>,
    /// Its first byte.
    pub offset: u32,
    /// Its type.
    pub ty: &'a Type,
}

impl Varying {
    /// Whether the other stage declares it with the same location, type and interpolation.
    pub fn matches(&self, other: &Self) -> bool {
        let key =
            |this: &Self| (this.location, this.scalar, this.components, this.is_per_primitive, this.interpolation);
        key(self) == key(other)
    }
}

impl Reflection {
    /// The resources with this name: one, or the texture and then the sampler of a combined sampler. A GLSL block also
    /// answers to its block name.
    pub fn resources_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Resource> {
        self.resources.iter().filter(move |resource| resource.names().any(|own| own == name))
    }

    /// Finds a value in the buffers and immediates, by a path such as `lights[2].color`. The path may start with the
    /// buffer's name, or with one of its members.
    pub fn field(&self, path: &str) -> Option<Field<'_>> {
        let (first, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let buffers = || self.resources.iter().filter_map(|resource| Some((Some(resource), resource.ty.as_ref()?)));
        let named = buffers().filter(|(buffer, _)| buffer.is_some_and(|it| it.names().any(|name| name == first)));
        let all = buffers().chain(self.immediates.iter().map(|ty| (None, ty)));
        let mut paths = named.map(|buffer| (buffer, rest)).chain(all.map(|buffer| (buffer, path)));
        paths.find_map(|((resource, ty), path)| ty.find(path).map(|(offset, ty)| Field { resource, offset, ty }))
    }
}

impl Resource {
    fn names(&self) -> impl Iterator<Item = &str> {
        let block = if let Some(Type::Struct(block)) = &self.ty { Some(block.name.as_str()) } else { None };
        [self.name.as_str()].into_iter().chain(block)
    }
}
