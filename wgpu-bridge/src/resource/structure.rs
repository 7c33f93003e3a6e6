//! Acceleration structures.

use super::{Buffer, Uses};
use crate::{
    convert,
    failure::{Result, outside_core},
    object::{Made, valid},
};
use parking_lot::Mutex;
use rhi::{AccelerationDesc, AccelerationStructure, RayGeometry, RayInstance};
use std::{
    collections::HashMap,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};
use wgpu::{
    AccelerationStructureFlags as Flags, AccelerationStructureGeometryFlags as GeometryFlags,
    AccelerationStructureUpdateMode as UpdateMode, BlasGeometries, BlasGeometrySizeDescriptors as Sizes, BufferUsages,
    custom::*,
};

/// More would crowd a list's transient data.
const MOST_INSTANCES_IN_A_LIST: usize = 1024;

pub(crate) struct Blas {
    desc: AccelerationDesc,
    /// `rhi` compacts in place, so a compacted copy takes this one. The next build then makes another.
    raw: Mutex<(AccelerationStructure, Owner)>,
    takes_transforms: bool,
    is_ready_to_compact: Arc<AtomicBool>,
}

#[derive(PartialEq)]
enum Owner {
    Itself,
    Original,
    Copy,
}

pub(crate) struct Tlas(pub AccelerationStructure);

type Slice = (rhi::Buffer, Range<u64>);

pub(crate) struct Geometry {
    data: Slice,
    stride: u32,
    is_boxes: bool,
    indices: Option<(Slice, rhi::IndexFormat)>,
    transform: Option<Slice>,
    flags: GeometryFlags,
}

fn check_flags(flags: Flags) -> Result<()> {
    let returns_vertices = flags.contains(Flags::ALLOW_RAY_HIT_VERTEX_RETURN);
    if returns_vertices { Err(outside_core("Features::EXPERIMENTAL_RAY_HIT_VERTEX_RETURN")) } else { Ok(()) }
}

impl Blas {
    pub fn new(device: &rhi::Device, desc: &wgpu::CreateBlasDescriptor, sizes: &Sizes) -> Result<Self> {
        check_flags(desc.flags)?;
        let ours = match sizes {
            Sizes::Triangles { descriptors } => {
                let counts = descriptors.iter().map(|it| it.index_count.unwrap_or(it.vertex_count) / 3);
                AccelerationDesc::triangles(counts.fold(0, u32::saturating_add))
            }
            Sizes::AABBs { descriptors } => {
                AccelerationDesc::boxes(descriptors.iter().map(|it| it.primitive_count).fold(0, u32::saturating_add))
            }
        };
        let compacts = desc.flags.contains(Flags::ALLOW_COMPACTION);
        let refits = desc.flags.contains(Flags::ALLOW_UPDATE) && desc.update_mode == UpdateMode::PreferUpdate;
        let ours = ours.label(desc.label.unwrap_or_default()).compacts(compacts).refits(refits && !compacts);
        let raw = Mutex::new((device.create_acceleration_structure(&ours)?, Owner::Itself));
        let takes_transforms = desc.flags.contains(Flags::USE_TRANSFORM);
        Ok(Self { desc: ours, raw, takes_transforms, is_ready_to_compact: Arc::default() })
    }

    pub fn compacted(&self) -> Result<Self> {
        ensure!(self.is_ready_to_compact.load(Relaxed), "it has not been prepared for compaction");
        let mut raw = self.raw.lock();
        raw.1 = Owner::Original;
        let (desc, raw) = (self.desc.clone().compacts(false), Mutex::new((raw.0.clone(), Owner::Copy)));
        Ok(Self { desc, raw, takes_transforms: false, is_ready_to_compact: Arc::default() })
    }

    pub fn inputs(&self, geometries: &BlasGeometries, uses: &mut Uses) -> Result<Vec<Geometry>> {
        match geometries {
            BlasGeometries::TriangleGeometries(all) => all.iter().map(|it| self.triangles(it, uses)).collect(),
            BlasGeometries::AabbGeometries(all) => all.iter().map(|it| boxes(it, uses)).collect(),
        }
    }

    pub fn build(&self, device: &rhi::Device, geometries: &[Geometry], list: &mut rhi::CommandList) -> Result<()> {
        let mut raw = self.raw.lock();
        ensure!(raw.1 != Owner::Copy, "{:?} is compacted, so it cannot be built", raw.0);
        if raw.1 == Owner::Original {
            *raw = (device.create_acceleration_structure(&self.desc)?, Owner::Itself);
        }
        self.is_ready_to_compact.store(false, Relaxed);
        let build =
            if self.desc.refits { rhi::CommandList::refit_structure } else { rhi::CommandList::build_structure };
        build(list, &raw.0, &geometries.iter().map(Geometry::as_rhi).collect::<Vec<_>>());
        Ok(())
    }

    fn triangles(&self, it: &wgpu::BlasTriangleGeometry, uses: &mut Uses) -> Result<Geometry> {
        let (size, stride) = (it.size, it.vertex_stride);
        if size.vertex_format != wgpu::VertexFormat::Float32x3 {
            return Err(outside_core("Features::EXTENDED_ACCELERATION_STRUCTURE_VERTEX_FORMATS"));
        }
        let data = input(
            it.vertex_buffer,
            u64::from(it.first_vertex).saturating_mul(stride),
            span(size.vertex_count, stride, 12),
            uses,
        )?;
        let indices = match (it.index_buffer, it.first_index, size.index_format, size.index_count) {
            (None, ..) if size.index_count.is_none() => None,
            (Some(buffer), Some(first), Some(format), Some(count)) => {
                let (format, each) = (convert::index_format(format), u64::from(format.byte_size()));
                Some((input(buffer, u64::from(first) * each, u64::from(count) * each, uses)?, format))
            }
            _ => return Err(invalid!("indices need a buffer, a first index, a format and a count")),
        };
        let transform = it.transform_buffer.zip(it.transform_buffer_offset);
        ensure!(transform.is_some() == self.takes_transforms, "a transform and its offset go with `USE_TRANSFORM`");
        let transform = transform.map(|(buffer, offset)| input(buffer, offset, 48, uses)).transpose()?;
        Ok(Geometry { data, stride: convert::narrow(stride), is_boxes: false, indices, transform, flags: size.flags })
    }
}

fn boxes(it: &wgpu::BlasAabbGeometry, uses: &mut Uses) -> Result<Geometry> {
    let data = input(it.aabb_buffer, it.primitive_offset.into(), span(it.size.primitive_count, it.stride, 24), uses)?;
    let (stride, flags) = (convert::narrow(it.stride), it.size.flags);
    Ok(Geometry { data, stride, is_boxes: true, indices: None, transform: None, flags })
}

/// From the start of the first element to the end of the last.
fn span(count: u32, stride: u64, bytes: u64) -> u64 {
    count.checked_sub(1).map_or(0, |before| u64::from(before).saturating_mul(stride).saturating_add(bytes))
}

fn input(buffer: &wgpu::Buffer, offset: u64, size: u64, uses: &mut Uses) -> Result<Slice> {
    let buffer = valid::<Arc<Buffer>>(buffer.as_custom())?;
    uses.add(buffer);
    buffer.bytes(BufferUsages::BLAS_INPUT, offset, Some(size)).map(|(buffer, bytes)| (buffer.clone(), bytes))
}

impl Geometry {
    fn as_rhi(&self) -> RayGeometry<'_> {
        let start = if self.is_boxes { RayGeometry::boxes } else { RayGeometry::triangles };
        let mut ours = start(self.data.0.slice(self.data.1.clone()), self.stride);
        ours = self
            .indices
            .iter()
            .fold(ours, |ours, ((buffer, bytes), format)| ours.indices(buffer.slice(bytes.clone()), *format));
        ours = self.transform.iter().fold(ours, |ours, (buffer, bytes)| ours.transform(buffer, bytes.start));
        ours.opaque(self.flags.contains(GeometryFlags::OPAQUE))
    }
}

impl Tlas {
    pub fn new(device: &rhi::Device, desc: &wgpu::CreateTlasDescriptor) -> Result<Self> {
        check_flags(desc.flags)?;
        let ours = AccelerationDesc::instances(desc.max_instances).label(desc.label.unwrap_or_default());
        Ok(Self(device.create_acceleration_structure(&ours)?))
    }

    /// As in wgpu, an instance's index does not count the places that are `None`.
    pub fn build(device: &rhi::Device, tlas: &wgpu::Tlas, list: &mut rhi::CommandList) -> Result<()> {
        let (Self(raw), mut parts, mut places) = (valid(tlas.as_custom())?, Vec::new(), HashMap::new());
        let mut instances = Vec::new();
        for it in tlas.get().iter().flatten() {
            ensure!(it.custom_data < 1 << 24, "an instance's `custom_data`, {}, has more than 24 bits", it.custom_data);
            let blas = valid::<Blas>(it.blas_as_custom())?;
            let place = *places.entry(std::ptr::from_ref(blas)).or_insert_with(|| {
                parts.push(blas.raw.lock().0.clone());
                parts.len() as u32 - 1
            });
            let instance = RayInstance::new(place).transform(bytemuck::cast::<_, [[f32; 4]; 3]>(it.transform));
            instances.push(instance.custom_data(it.custom_data).mask(it.mask));
        }
        let upload = || device.create_buffer_with("instances", rhi::BufferUsage::empty(), &instances);
        let buffer = (instances.len() > MOST_INSTANCES_IN_A_LIST).then(upload).transpose()?;
        let instances = buffer.as_ref().map_or((&instances).into(), rhi::RayInstances::from);
        list.build_instances(raw, &Vec::from_iter(&parts), instances);
        Ok(())
    }
}

impl TlasInterface for Made<Tlas> {}

impl BlasInterface for Made<Blas> {
    fn prepare_compact_async(&self, callback: BlasCompactCallback) {
        let is_ready = self.context.attempt("prepare_compaction_async", || {
            let blas = self.get()?;
            ensure!(blas.desc.compacts, "it was not made with `ALLOW_COMPACTION`, or is compacted already");
            Ok(blas.is_ready_to_compact.clone())
        });
        let Some(is_ready) = is_ready else { return callback(Err(wgpu::BlasAsyncError)) };
        let announce = move || {
            is_ready.store(true, Relaxed);
            callback(Ok(()));
        };
        let latest = *self.context.timeline.submitted.lock();
        self.context.after_work(latest, Some(Box::new(announce)));
    }

    fn ready_for_compaction(&self) -> bool {
        self.value.as_ref().is_ok_and(|blas| blas.is_ready_to_compact.load(Relaxed))
    }
}
