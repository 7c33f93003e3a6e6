//! Acceleration structures.

use super::Buffer;
use crate::{
    context::{Context, Owned},
    convert,
    device::Device,
    error::During,
};
use ash::vk::{self, BuildAccelerationStructureFlagsKHR as BuildFlags, GeometryFlagsKHR as GeometryFlags};
use rhi_abi::{
    GeometryDesc, StructureDesc, StructureInfo, StructureKind,
    sdk::{self, Error, Result},
};
use std::sync::Arc;

/// No driver asks for more.
pub(crate) const SCRATCH_ALIGNMENT: u64 = 256;

pub(crate) struct Structure {
    handle: Owned<vk::AccelerationStructureKHR>,
    _storage: Buffer,
    pub shape: Shape,
    info: StructureInfo,
    /// Takes its compacted size as it is built.
    pub size_query: Option<Owned<vk::QueryPool>>,
}

/// What each build repeats.
pub(crate) struct Shape {
    pub kind: StructureKind,
    flags: BuildFlags,
    /// Each with its offset in the input.
    pub geometries: Vec<(u64, GeometryDesc)>,
}

impl Shape {
    fn of(desc: &StructureDesc) -> Result<Self> {
        StructureKind::from_raw(desc.kind.raw()).ok_or_else(|| Error::unknown(desc.kind))?;
        let flags = convert::flags([
            (true, BuildFlags::PREFER_FAST_TRACE),
            (desc.refits, BuildFlags::ALLOW_UPDATE),
            (desc.compacts, BuildFlags::ALLOW_COMPACTION),
        ]);
        Ok(Self { kind: desc.kind, flags, geometries: desc.placed_geometries().collect() })
    }

    fn level(&self) -> vk::AccelerationStructureTypeKHR {
        match self.kind {
            StructureKind::Instances => vk::AccelerationStructureTypeKHR::TOP_LEVEL,
            _ => vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL,
        }
    }

    pub fn inputs(&self, address: vk::DeviceAddress) -> Vec<vk::AccelerationStructureGeometryKHR<'static>> {
        let input = |&(offset, GeometryDesc { count, is_opaque, .. }): &(u64, GeometryDesc)| {
            let data = vk::DeviceOrHostAddressConstKHR { device_address: address + offset };
            let (kind, geometry) = match self.kind {
                StructureKind::Triangles => {
                    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                        .vertex_format(vk::Format::R32G32B32_SFLOAT)
                        .vertex_data(data)
                        .vertex_stride(12)
                        .max_vertex((count * 3).saturating_sub(1))
                        .index_type(vk::IndexType::NONE_KHR);
                    (vk::GeometryTypeKHR::TRIANGLES, vk::AccelerationStructureGeometryDataKHR { triangles })
                }
                StructureKind::Boxes => {
                    let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default().data(data).stride(24);
                    (vk::GeometryTypeKHR::AABBS, vk::AccelerationStructureGeometryDataKHR { aabbs })
                }
                _ => {
                    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
                    (vk::GeometryTypeKHR::INSTANCES, vk::AccelerationStructureGeometryDataKHR { instances })
                }
            };
            let flags = if is_opaque { GeometryFlags::OPAQUE } else { GeometryFlags::empty() };
            let flags = flags | GeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;
            vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(geometry).flags(flags)
        };
        self.geometries.iter().map(input).collect()
    }

    pub fn build<'a>(
        &self,
        inputs: &'a [vk::AccelerationStructureGeometryKHR<'a>],
    ) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
        vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(self.level()).flags(self.flags).geometries(inputs)
    }
}

impl Structure {
    fn new(context: &Arc<Context>, desc: &StructureDesc, shape: Shape, bytes: u64) -> Result<Self> {
        let storage = Buffer::for_structure(context, bytes)?;
        let info =
            vk::AccelerationStructureCreateInfoKHR::default().buffer(storage.raw()).size(bytes).ty(shape.level());
        // SAFETY: the buffer is this large and outlives the structure, which the host destroys only when it is unused.
        let (address, handle) = unsafe {
            let raw = context.structures.create_acceleration_structure(&info, None);
            let handle = context.own(raw.during("vkCreateAccelerationStructureKHR")?);
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(handle.raw());
            (context.structures.get_acceleration_structure_device_address(&info), handle)
        };
        let info = StructureInfo { bytes, address, ..Default::default() };
        Ok(Self { handle: handle.named(desc.label), _storage: storage, shape, info, size_query: None })
    }

    pub fn raw(&self) -> vk::AccelerationStructureKHR {
        self.handle.raw()
    }
}

impl sdk::RayQuery for Device {
    type Structure = Structure;

    fn create_structure(&self, desc: &StructureDesc) -> Result<Structure> {
        let (context, shape, mut sizes) = (&self.context, Shape::of(desc)?, Default::default());
        let counts: Vec<_> = shape.geometries.iter().map(|(_, geometry)| geometry.count).collect();
        let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        // SAFETY: there is a count for each geometry, and addresses are ignored here.
        unsafe {
            let inputs = shape.inputs(0);
            context.structures.get_acceleration_structure_build_sizes(
                on_device,
                &shape.build(&inputs),
                &counts,
                &mut sizes,
            );
        }
        let mut structure = Structure::new(context, desc, shape, sizes.acceleration_structure_size)?;
        structure.info.scratch_bytes = sizes.build_scratch_size.max(sizes.update_scratch_size) + SCRATCH_ALIGNMENT;
        if desc.compacts {
            let kind = vk::QueryType::ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR;
            let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(1);
            // SAFETY: the pool is new when it is reset, and goes with the structure.
            unsafe {
                let pool = context.own(context.raw.create_query_pool(&info, None).during("vkCreateQueryPool")?);
                context.raw.reset_query_pool(pool.raw(), 0, 1);
                structure.size_query = Some(pool);
            }
        }
        Ok(structure)
    }

    fn create_compacted(&self, built: &Structure, desc: &StructureDesc) -> Result<Option<Structure>> {
        let (pool, mut bytes) = (built.size_query.as_ref().ok_or_else(|| Error::failed("it does not compact"))?, [0]);
        // SAFETY: the query has been reset, and without `WAIT` one that has not been written is only not ready.
        match unsafe {
            self.context.raw.get_query_pool_results(pool.raw(), 0, &mut bytes, vk::QueryResultFlags::TYPE_64)
        } {
            Err(vk::Result::NOT_READY) => return Ok(None),
            outcome => outcome.during("vkGetQueryPoolResults")?,
        }
        Structure::new(&self.context, desc, Shape::of(desc)?, bytes[0]).map(Some)
    }

    fn describe_structure(&self, structure: &Structure) -> StructureInfo {
        structure.info
    }
}
