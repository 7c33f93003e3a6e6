//! Building acceleration structures. A list only copies the input into the structure, and marks the place. The queue does
//! the rest as the list is submitted, in the way of whichever backend that is.

mod input;

pub use input::{RayGeometry, RayInstances};

use super::{
    CommandList, Recording,
    kernels::{KernelFile, Kernels, storage_layout},
};
use crate::{
    Result,
    object::{AccelerationStructure, BufferSlice, Built, Maker, Member, StructureObject},
};
use input::Instances;
use rhi_abi::{BufferUsage, Features, GeometryDesc, StructureKind, command::Payload};
use std::sync::Arc;

const GATHER: KernelFile =
    KernelFile { shader: || crate::include_wgsl!("gather.wgsl"), layout: || storage_layout(4, 3) };

rhi_abi::plain! {
    /// Stands in a stream for the next of its list's builds. No backend is given it.
    pub(crate) struct BuildMark {}
}

impl Payload for BuildMark {
    const OPCODE: u16 = 63;
    type Tail = [u8; 0];
}

pub(crate) struct Build {
    pub structure: Arc<StructureObject>,
    pub built: Built,
    pub is_refit: bool,
}

impl CommandList {
    /// Builds a bottom-level structure anew. A hit's `geometry_index` is the geometry's place here.
    ///
    /// The top-level structures that hold it see the change, without being built again.
    pub fn build_structure(&mut self, structure: &AccelerationStructure, geometries: &[RayGeometry]) {
        note!(self, build_structure { structure, geometries: geometries.into() });
        self.for_host("build_structure", |list, maker| list.gather(maker, structure, geometries, false));
    }

    /// As [`Self::build_structure`], for geometries that have only moved. It is quicker, and rays get slower the further
    /// they move. If they differ in number or opacity from the last build's, it is a build.
    pub fn refit_structure(&mut self, structure: &AccelerationStructure, geometries: &[RayGeometry]) {
        note!(self, refit_structure { structure, geometries: geometries.into() });
        self.for_host("refit_structure", |list, maker| {
            ensure!(structure.0.desc.refits, Usage, "{structure:?} was not made with `refits`");
            list.gather(maker, structure, geometries, true)
        });
    }

    /// Builds a top-level structure anew, from instances of `parts`. It keeps those alive. A hit's `instance_index` is the
    /// instance's place here.
    pub fn build_instances<'a>(
        &mut self,
        structure: &AccelerationStructure,
        parts: &[&AccelerationStructure],
        instances: impl Into<RayInstances<'a>>,
    ) {
        let instances = instances.into();
        note!(self, build_instances { structure, parts: parts.into(), instances });
        self.for_host("build_instances", |list, maker| {
            let (top, each) = (&structure.0, StructureKind::Instances.element_bytes());
            top.slot.check_owner(maker.registry())?;
            ensure!(top.is_top(), Usage, "{structure:?} holds no instances; use `build_structure`");
            let mut built = Built { parts: parts.iter().copied().cloned().collect(), ..Built::default() };
            let (from, bytes) = match instances.0 {
                Instances::Given(bytes) => {
                    built.copy = Arc::new(parking_lot::Mutex::new(bytes.to_vec())).into();
                    let start = list.push_to_ring(bytes)?;
                    (maker.store.transient.clone(), start..start + bytes.len() as u64)
                }
                Instances::InBuffer(slice) => (slice.buffer.0.clone(), slice.resolve(maker.registry())?),
            };
            let size = bytes.end - bytes.start;
            let is_whole = bytes.start.is_multiple_of(4) && size.is_multiple_of(each);
            ensure!(is_whole, Alignment, "instances start at a multiple of 4, and have {each} bytes each");
            ensure!(!Arc::ptr_eq(&from, &top.source.0), Hazard, "{structure:?} is built from itself");
            let count = (size / each).try_into().unwrap_or(u32::MAX);
            built.geometries.push(GeometryDesc { count, ..Default::default() });
            top.check_build(&built)?;
            list.recording.copy_buffer(&from, bytes, &top.source.0, 0)?;
            list.recording.mark_build(Build { structure: top.clone(), built, is_refit: false });
            Ok(())
        });
    }

    fn gather(
        &mut self,
        maker: &Maker,
        AccelerationStructure(structure): &AccelerationStructure,
        geometries: &[RayGeometry],
        is_refit: bool,
    ) -> Result<()> {
        structure.slot.check_owner(maker.registry())?;
        ensure!(!structure.is_top(), Usage, "{} holds instances; use `build_instances`", structure.slot);
        let (mut built, mut jobs, mut destination) = (Built::default(), Vec::new(), 0u32);
        for (index, geometry) in geometries.iter().enumerate() {
            let job =
                Job::of(maker, structure, geometry).map_err(|error| error.during(format_args!("geometry {index}")))?;
            built.geometries.push(GeometryDesc { count: job.count, is_opaque: geometry.opaque, ..Default::default() });
            jobs.push(job);
        }
        structure.check_build(&built)?;
        let (layout, kind) = (maker.intern_layout((GATHER.layout)())?, structure.desc.kind);
        let mut kernels = Kernels::begin(&mut self.recording, self.owner.pool(), maker, &GATHER);
        for Job { count, inputs, words: [vertex, stride, vertices, index, index_size, transform] } in jobs {
            let Some(inputs) = inputs.filter(|_| count > 0) else { continue };
            let members = inputs.into_iter().chain([Member::whole(&structure.source.0)]);
            let group = maker.create_host_group(&layout, members.collect())?;
            let (name, items) =
                if kind == StructureKind::Boxes { ("gather_boxes", count) } else { ("gather_corners", count * 3) };
            kernels.run(
                name,
                &group,
                items,
                [items, destination, vertex, stride, vertices, index, index_size, transform],
            )?;
            destination += count * (kind.element_bytes() / 4) as u32;
        }
        drop(kernels);
        self.recording.mark_build(Build { structure: structure.clone(), built, is_refit });
        Ok(())
    }
}

/// A geometry that has been checked.
struct Job {
    count: u32,
    /// What `gather.wgsl` reads, unless the vertices are none.
    inputs: Option<[Member; 3]>,
    /// The last six of its immediates.
    words: [u32; 6],
}

impl Job {
    fn of(maker: &Maker, structure: &StructureObject, geometry: &RayGeometry) -> Result<Self> {
        let RayGeometry { data, stride, is_boxes, indices, transform, .. } = *geometry;
        let (slot, size) = (&structure.slot, if is_boxes { 24 } else { 12 });
        ensure!(
            is_boxes == (structure.desc.kind == StructureKind::Boxes),
            Usage,
            "{slot} holds {:?}",
            structure.desc.kind
        );
        ensure!(!is_boxes || indices.is_none() && transform.is_none(), Usage, "boxes have no indices and no transform");
        ensure!(
            stride >= size && stride.is_multiple_of(4),
            Alignment,
            "the stride, {stride}, must be a multiple of 4 from {size} up"
        );
        let (vertices, first_vertex, bytes) = input(maker, data, 4)?;
        let elements = bytes.checked_sub(size.into()).map_or(0, |rest| rest / u64::from(stride) + 1) as u32;
        let (mut inputs, mut count) =
            ([(); 3].map(|()| vertices.clone()), if is_boxes { elements } else { elements / 3 });
        let mut words = [first_vertex / 4, stride / 4, elements, 0, 0, u32::MAX];
        if let Some((slice, format)) = indices {
            let (member, first, bytes) = input(maker, slice, format.bytes())?;
            (inputs[1], count) = (member, (bytes / u64::from(format.bytes() * 3)) as u32);
            (words[3], words[4]) = (first / 2, format.bytes() / 2);
            ensure!(count == 0 || elements > 0, Range, "it has indices and no vertices");
        }
        if let Some((buffer, offset)) = transform {
            let (member, first, _) = input(maker, buffer.slice(offset..offset.saturating_add(48)), 4)?;
            (inputs[2], words[5]) = (member, first / 4);
        }
        Ok(Self { count, inputs: (elements > 0).then_some(inputs), words })
    }
}

/// A range that can be bound and holds the slice, where the slice starts in that, and its bytes.
fn input(maker: &Maker, slice: BufferSlice, alignment: u32) -> Result<(Member, u32, u64)> {
    let (range, buffer) = (slice.resolve(maker.registry())?, slice.buffer.0.clone());
    buffer.check_usage(BufferUsage::STORAGE)?;
    let start = range.start;
    ensure!(
        start.is_multiple_of(alignment.into()),
        Alignment,
        "offset {start} in {} must be a multiple of {alignment}",
        buffer.slot
    );
    let offset = start - start % maker.limits().min_storage_alignment;
    let size = range.end.next_multiple_of(4) - offset;
    ensure_limit!(maker.limits(), max_storage_binding_size, size, format_args!("the range of {}", buffer.slot));
    Ok((Member::Buffer { buffer, offset, size }, (start - offset) as u32, range.end - start))
}

impl Recording {
    fn mark_build(&mut self, build: Build) {
        self.builds.push(build);
        self.needs |= Features::RAY_QUERY;
        self.stream.push(BuildMark {});
        // No later copy may share the barriers of one before the mark.
        self.begin_scope();
    }
}
