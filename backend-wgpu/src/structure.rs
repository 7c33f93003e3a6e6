//! Acceleration structures. wgpu takes instances only from the CPU, and finds its own scratch memory.

use crate::{convert, device::Device};
use parking_lot::Mutex;
use rhi_abi::{
    GeometryDesc, StructureDesc, StructureInfo, StructureKind,
    command::{BuildFromInstances, BuildStructure, PlacedStructure},
    sdk::{self, Error, List, Result},
};
use std::sync::Once;
use wgpu::{AccelerationStructureFlags as Flags, AccelerationStructureGeometryFlags as GeometryFlags};

pub(crate) enum Structure {
    Bottom(Bottom),
    Top(Mutex<wgpu::Tlas>),
}

pub(crate) struct Bottom {
    raw: wgpu::Blas,
    sizes: wgpu::BlasGeometrySizeDescriptors,
    /// Of each geometry in the input.
    offsets: Vec<u64>,
    asked_for_size: Once,
}

impl Structure {
    fn bottom(&self) -> Result<&Bottom> {
        if let Self::Bottom(bottom) = self { Ok(bottom) } else { Err(Error::failed("it holds instances")) }
    }

    pub fn top(&self) -> Result<&Mutex<wgpu::Tlas>> {
        if let Self::Top(top) = self { Ok(top) } else { Err(Error::failed("it holds no instances")) }
    }
}

impl Bottom {
    fn new(desc: &StructureDesc, make: impl FnOnce(&wgpu::BlasGeometrySizeDescriptors) -> wgpu::Blas) -> Result<Self> {
        let flags = |geometry: GeometryDesc| {
            let once = GeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;
            convert::flags([(true, once), (geometry.is_opaque, GeometryFlags::OPAQUE)])
        };
        let triangles = |geometry: GeometryDesc| wgpu::BlasTriangleGeometrySizeDescriptor {
            vertex_format: wgpu::VertexFormat::Float32x3,
            vertex_count: geometry.count * 3,
            index_format: None,
            index_count: None,
            flags: flags(geometry),
        };
        let boxes = |geometry: GeometryDesc| wgpu::BlasAABBGeometrySizeDescriptor {
            primitive_count: geometry.count,
            flags: flags(geometry),
        };
        let (all, offsets) = (desc.geometries.iter(), desc.placed_geometries().map(|(offset, _)| offset).collect());
        let sizes = match desc.kind {
            StructureKind::Triangles => {
                wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: all.map(triangles).collect() }
            }
            StructureKind::Boxes => wgpu::BlasGeometrySizeDescriptors::AABBs { descriptors: all.map(boxes).collect() },
            other => return Err(Error::unknown(other)),
        };
        Ok(Self { raw: make(&sizes), sizes, offsets, asked_for_size: Once::new() })
    }
}

impl sdk::RayQuery for Device {
    type Structure = Structure;

    fn create_structure(&self, desc: &StructureDesc) -> Result<Structure> {
        let (label, update_mode) = (convert::label(desc.label), wgpu::AccelerationStructureUpdateMode::Build);
        let flags = convert::flags([(true, Flags::PREFER_FAST_TRACE), (desc.compacts, Flags::ALLOW_COMPACTION)]);
        self.errors.capture(|| {
            if desc.kind == StructureKind::Instances {
                let max_instances = desc.geometries.iter().map(|geometry| geometry.count).sum();
                let top =
                    self.raw.create_tlas(&wgpu::CreateTlasDescriptor { label, max_instances, flags, update_mode });
                return Ok(Structure::Top(top.into()));
            }
            let bottom = wgpu::CreateBlasDescriptor { label, flags, update_mode };
            Bottom::new(desc, |sizes| self.raw.create_blas(&bottom, sizes.clone())).map(Structure::Bottom)
        })
    }

    /// The queue makes the copy, ahead of its next submission.
    fn create_compacted(&self, built: &Structure, desc: &StructureDesc) -> Result<Option<Structure>> {
        let Bottom { raw, asked_for_size, .. } = built.bottom()?;
        self.errors.capture(|| {
            asked_for_size.call_once(|| raw.prepare_compaction_async(drop));
            let compact = || Bottom::new(desc, |_| self.queue.raw.compact_blas(raw)).map(Structure::Bottom);
            raw.ready_for_compaction().then(compact).transpose()
        })
    }

    fn describe_structure(&self, _: &Structure) -> StructureInfo {
        StructureInfo::default()
    }
}

/// wgpu has no refits, so each is a build.
pub(crate) fn build(encoder: &mut wgpu::CommandEncoder, list: &List<Device>, command: &BuildStructure) -> Result<()> {
    let Bottom { raw, sizes, offsets, .. } = list.object::<sdk::Structure>(command.structure).bottom()?;
    let input = &list.buffer(command.input).raw;
    let triangles = |(size, offset): (_, &u64)| wgpu::BlasTriangleGeometry {
        size,
        vertex_buffer: input,
        first_vertex: (offset / 12) as u32,
        vertex_stride: 12,
        index_buffer: None,
        first_index: None,
        transform_buffer: None,
        transform_buffer_offset: None,
    };
    let boxes = |(size, &offset): (_, &u64)| wgpu::BlasAabbGeometry {
        size,
        stride: 24,
        aabb_buffer: input,
        primitive_offset: offset as u32,
    };
    let geometry = match sizes {
        wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors } => {
            wgpu::BlasGeometries::TriangleGeometries(descriptors.iter().zip(offsets).map(triangles).collect())
        }
        wgpu::BlasGeometrySizeDescriptors::AABBs { descriptors } => {
            wgpu::BlasGeometries::AabbGeometries(descriptors.iter().zip(offsets).map(boxes).collect())
        }
    };
    encoder.build_acceleration_structures([&wgpu::BlasBuildEntry { blas: raw, geometry }], []);
    Ok(())
}

pub(crate) fn build_from_instances(
    encoder: &mut wgpu::CommandEncoder,
    list: &List<Device>,
    command: &BuildFromInstances,
    instances: &[PlacedStructure],
) -> Result<()> {
    let mut top = list.object::<sdk::Structure>(command.structure).top()?.lock();
    let (capacity, mut instances) = (top.get().len(), instances.iter());
    for place in top.get_mut_slice(0..capacity).unwrap_or_default() {
        *place = None;
        if let Some(&PlacedStructure { transform, custom_data, mask, structure, flags }) = instances.next() {
            let bottom = &list.object::<sdk::Structure>(structure).bottom()?.raw;
            let flags = wgpu::AccelerationStructureInstanceFlags::from_bits_truncate(flags as _);
            *place = Some(wgpu::TlasInstance::new(bottom, transform, custom_data, mask as u8, 0, flags));
        }
    }
    encoder.build_acceleration_structures([], [&*top]);
    Ok(())
}
