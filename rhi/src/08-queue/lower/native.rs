//! Acceleration structures that the backend builds. It is given only numbers that its API defines a result for.

use super::{
    Lowering,
    structures::{Form, Shape},
    tree::TREE,
};
use crate::{
    Error, ErrorKind, Result,
    backend::{Local, NativeStructure},
    object::{Built, Member, RayInstance, StructureObject},
    record::{Kernels, Recording},
};
use rhi_abi::{
    Array, Features, GeometryDesc, InstanceFlags, StructureDesc, StructureKind,
    command::{BuildFromInstances, BuildStructure, CompactStructure, PlacedStructure},
};
use std::{
    cmp::Reverse,
    sync::{Arc, atomic::Ordering::Relaxed},
};

impl Lowering<'_> {
    pub(super) fn build_native(
        &mut self,
        structure: &Arc<StructureObject>,
        built: &Built,
        parts: &[Arc<Form>],
        old: Option<&Form>,
    ) -> Result<NativeStructure> {
        let is_alike =
            |old: &&Form| structure.is_top() || old.of.as_ref().is_some_and(|it| it.geometries == built.geometries);
        let (native, is_refit) = match old.filter(|old| is_alike(old) && !structure.desc.compacts) {
            Some(old @ Form { shape: Shape::Native(native), .. }) => {
                (native.clone(), old.is_refitted_by(built) && !structure.is_top())
            }
            _ => (
                self.create_native(structure, built, None)?
                    .ok_or_else(|| Error::new(ErrorKind::Backend, "none was made"))?,
                false,
            ),
        };
        if structure.is_top() && self.gpu.driver.table.commands.has::<BuildFromInstances>() {
            return self.build_from_instances(structure, built, parts, &native.object).map(|()| native);
        }
        let (gpu, count, source) = (self.gpu, built.count(), &structure.source.0);
        let (scratch, mut input) = (gpu.work_buffer(native.info.scratch_bytes)?, source.clone());
        let mut addresses = source.clone();
        if structure.is_top() {
            let nothing = self.nothing()?;
            let all = parts.iter().map(|part| part.native()).chain([Some(&nothing)]);
            addresses = self.upload_places(all.map(|part| part.map_or(0, |native| native.info.address)))?;
            input = gpu.storage("instances", structure.bytes_of(built))?;
        }
        let (maker, layout) = (&self.maker, self.maker.intern_layout((TREE.layout)())?);
        let group = maker.create_host_group(&layout, [source, &input, &input, &addresses].map(Member::whole).into())?;
        self.runs.insert(|own| {
            let name = if structure.is_top() { "address_instances" } else { "make_finite" };
            let job = [count, structure.desc.kind.raw(), 0, 0, 0, 0, parts.len() as u32, 0];
            Kernels::begin(own, &gpu.pool, maker, &TREE).run(name, &group, count, job)?;
            own.close();
            let (structure, input, scratch) = (own.retain(&native.object), own.retain(&input), own.retain(&scratch));
            own.stream.push(BuildStructure { structure, input, scratch, instances: count, is_refit: is_refit.into() });
            Ok(())
        })?;
        if structure.desc.compacts {
            let serial = gpu.queue().next_serial();
            gpu.structures.compacting.lock().push((Arc::downgrade(structure), serial));
        }
        Ok(native)
    }

    fn create_native(
        &self,
        structure: &StructureObject,
        built: &Built,
        from: Option<&Local>,
    ) -> Result<Option<NativeStructure>> {
        let (own, all) =
            (&structure.desc, [GeometryDesc { count: structure.desc.capacity.max(1), ..Default::default() }]);
        let desc = StructureDesc {
            kind: own.kind,
            label: structure.slot.label().into(),
            geometries: Array::new(if structure.is_top() { &all } else { &built.geometries }),
            refits: own.refits,
            compacts: own.compacts,
            ..Default::default()
        };
        // SAFETY: `check_build` has checked the counts, of which some is not zero. `from` is the structure's own form.
        self.gpu.patiently(|| unsafe { self.gpu.driver.create_structure(self.maker.registry(), &desc, from) })
    }

    /// A structure that no ray hits, for the instances that are left out. Without one, wgpu would number the others anew,
    /// and lavapipe loses the neighbours of an instance that has no address or no mask.
    fn nothing(&mut self) -> Result<NativeStructure> {
        let (gpu, kind) = (self.gpu, StructureKind::Triangles);
        if let Some(known) = gpu.structures.nothing.get() {
            return Ok(known.clone());
        }
        let one = [GeometryDesc { count: 1, is_opaque: true, ..Default::default() }];
        let desc = StructureDesc { kind, label: "nothing".into(), geometries: Array::new(&one), ..Default::default() };
        // SAFETY: one triangle is within the ABI's limits.
        let made = gpu.patiently(|| unsafe { gpu.driver.create_structure(self.maker.registry(), &desc, None) })?;
        let made = made.ok_or_else(|| Error::new(ErrorKind::Backend, "no structure was made"))?;
        let (point, scratch) =
            (gpu.storage("a point", kind.element_bytes())?, gpu.work_buffer(made.info.scratch_bytes)?);
        self.runs.insert(|own| {
            own.clear_buffer(&point, 0..point.size)?;
            own.close();
            let (structure, input, scratch) = (own.retain(&made.object), own.retain(&point), own.retain(&scratch));
            own.stream.push(BuildStructure { structure, input, scratch, instances: 0, is_refit: 0 });
            Ok(gpu.structures.nothing.get_or_init(|| made).clone())
        })
    }

    /// It waits for the GPU, unless the program gave the instances itself.
    fn build_from_instances(
        &mut self,
        structure: &StructureObject,
        built: &Built,
        parts: &[Arc<Form>],
        native: &Arc<Local>,
    ) -> Result<()> {
        let bytes = match structure.copy_of(built) {
            Some(bytes) => bytes,
            None => self.runs.read(&structure.source.0, 0..structure.bytes_of(built))?,
        };
        let nothing = self.nothing()?;
        self.runs.insert(|own| {
            let instances = bytes.chunks_exact(size_of::<RayInstance>()).map(bytemuck::pod_read_unaligned);
            let placed: Vec<_> = instances.map(|instance| placed(own, instance, parts, &nothing)).collect();
            let structure = own.retain(native);
            own.stream.push_with(BuildFromInstances { structure }, &placed);
            Ok(())
        })
    }

    /// Replaces the forms whose compacted size has become known. None is asked for it before its build has run: lavapipe
    /// would wait for the GPU, or answer zero.
    pub(super) fn compact_structures(&mut self) -> Result<()> {
        if !self.list.needs.contains(Features::RAY_QUERY) {
            return Ok(());
        }
        let (gpu, mut waiting) = (self.gpu, std::mem::take(&mut *self.gpu.structures.compacting.lock()));
        waiting.sort_unstable_by_key(|(structure, serial)| (structure.as_ptr(), Reverse(*serial)));
        waiting.dedup_by_key(|(structure, _)| structure.as_ptr());
        let completed = gpu.queue().state.completed;
        gpu.structures.compacting.lock().extend(waiting.extract_if(.., |(_, serial)| *serial > completed));
        for structure in waiting.iter().filter_map(|(structure, _)| structure.upgrade()) {
            let form = gpu.driver.lowered::<Form>(&structure.slot);
            let Some(Form { of: Some(built), shape: Shape::Native(full), .. }) = form.as_deref() else { continue };
            let Some(compact) = self.create_native(&structure, built, Some(&full.object))? else {
                gpu.structures.compacting.lock().push((Arc::downgrade(&structure), completed));
                continue;
            };
            self.runs.insert(|own| {
                let (source, destination) = (own.retain(&full.object), own.retain(&compact.object));
                own.stream.push(CompactStructure { source, destination });
                Ok(())
            })?;
            let form =
                Form { of: Some(built.clone()), shape: Shape::Native(compact), parts: Vec::new(), checked: 0.into() };
            gpu.driver.set_lowered(&structure.slot, Some(Arc::new(form)));
            structure.changes.fetch_add(1, Relaxed);
        }
        Ok(())
    }
}

/// As `address_instances` in `tree.wgsl`.
fn placed(
    list: &mut Recording,
    instance: RayInstance,
    parts: &[Arc<Form>],
    nothing: &NativeStructure,
) -> PlacedStructure {
    let RayInstance { transform: rows @ [a, b, c], custom_data, mask, structure, flags } = instance;
    let determinant: f32 =
        (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum();
    let is_usable = determinant.is_normal() && rows.as_flattened().iter().all(|value| value.is_finite());
    let part = parts.get(structure as usize).and_then(|part| part.native()).filter(|_| is_usable && mask & 0xff != 0);
    let (native, rows, mask) = part.map_or((nothing, RayInstance::new(0).transform, 1), |part| (part, rows, mask));
    let mut flags = InstanceFlags::from_bits_truncate(flags);
    if flags.contains(InstanceFlags::OPAQUE) {
        flags.remove(InstanceFlags::NOT_OPAQUE);
    }
    let (transform, structure, flags) = (bytemuck::cast(rows), list.retain(&native.object), flags.bits());
    PlacedStructure { transform, custom_data: custom_data & 0xff_ffff, mask: mask & 0xff, structure, flags }
}
