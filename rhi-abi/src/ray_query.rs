//! The extension of a device that builds acceleration structures, which shaders trace rays through.

use crate::{Array, CreateChildFn, CreateObjectFn, DestroyFn, Handle, InterfaceId, Padding, QueryFn, Str};

/// Its table is a [`RayQueryTable`]. The host uses it where the adapter has [`Features::RAY_QUERY`](crate::Features), and
/// otherwise builds and walks trees of its own.
///
/// Shaders then hold `SPV_KHR_ray_query`, or WGSL's `enable wgpu_ray_query`. Builds read buffers that have the usage
/// `STORAGE`. A structure appears in no barrier: a command that writes one waits for all earlier commands, and all later
/// ones wait for it. A bound structure has been built, and none of those in it has been built since.
pub const RAY_QUERY: InterfaceId = InterfaceId::new("rhi.ray-query/1");

abi_enum! {
    /// What a structure is built from. Every number in it is finite.
    StructureKind {
        /// Nine floats: the three corners.
        Triangles = 0,
        /// Six floats: the least corner and the greatest.
        Boxes = 1,
        /// 64 bytes, as `VkAccelerationStructureInstanceKHR`. Its transform can be inverted.
        Instances = 2,
    }
}

impl StructureKind {
    /// The size of one triangle, box or instance.
    pub const fn element_bytes(self) -> u64 {
        match self {
            Self::Triangles => 36,
            Self::Boxes => 24,
            _ => 64,
        }
    }
}

abi_element! {
    /// A run of a structure's elements. In a build's input, each run follows the one before without a gap.
    #[derive(PartialEq, Eq)]
    GeometryDesc {
        /// How many. Of instances, the most that a build has.
        count: u32,
        /// Whether hits are taken without asking the shader. It is asked at most once about each of the others.
        is_opaque: bool,
        /// Never read.
        padding: Padding<3>,
    }
}

abi_struct! {
    /// An acceleration structure.
    StructureDesc<'a> {
        /// What it is built from.
        kind: StructureKind,
        /// A name for debuggers.
        label: Str<'a>,
        /// At most 65,536, with from 1 to 2²⁴ elements in all. Instances are one run.
        geometries: Array<'a, GeometryDesc>,
        /// Whether builds after the first may be refits; not for instances.
        refits: bool,
        /// Whether it is built once, and then compacted; not with `refits`, nor for instances.
        compacts: bool,
        /// Never read.
        padding: Padding<6>,
    }
}

impl StructureDesc<'_> {
    /// Each geometry, with the offset at which it starts in a build's input.
    pub fn placed_geometries(&self) -> impl Iterator<Item = (u64, GeometryDesc)> {
        let bytes = self.kind.element_bytes();
        self.geometries.iter().scan(0, move |next, geometry| {
            Some((std::mem::replace(next, *next + u64::from(geometry.count) * bytes), geometry))
        })
    }
}

abi_struct! {
    /// What the host needs to know of a structure.
    StructureInfo {
        /// The memory that it takes, or zero if the API does not tell.
        bytes: u64,
        /// The least size of the scratch buffer of a build or refit.
        scratch_bytes: u64,
        /// What an instance in a buffer names it by. It is zero only if the backend takes no such instances.
        address: u64,
    }
}

abi_struct! {
    /// Its functions take the device.
    RayQueryTable {
        /// Null: the extension lasts as long as its device.
        destroy: Option<DestroyFn>,
        /// Null.
        query: Option<QueryFn>,
        /// Makes an object of the kind `Structure`.
        create_structure: Option<CreateObjectFn<StructureDesc<'static>>>,
        /// Makes the destination of a `CompactStructure` for a parent that `compacts`, and whose build has run.
        /// Until its size is known, it gives a null handle. The result does not depend on the parent.
        create_compacted: Option<CreateChildFn<StructureDesc<'static>>>,
        /// Fills in as much of `out` as its size allows.
        describe_structure: Option<unsafe extern "C" fn(device: Handle, structure: Handle, out: *mut StructureInfo)>,
    }
}

abi_flags! {
    /// What an instance changes of the structure in it.
    InstanceFlags: u32 {
        /// The other side of each triangle is its front.
        const FLIP_FACING = 1 << 0;
        /// All of it is opaque.
        const OPAQUE = 1 << 1;
        /// None of it is opaque. It does nothing beside `OPAQUE`.
        const NOT_OPAQUE = 1 << 2;
    }
}
