//! Giving acceleration structures the form that this driver traces: its own, or a tree of the host's.
//!
//! A form is made from a structure's source after each build, and again on first use on another driver. That of a top-level
//! structure is also made again when one of its parts has changed.

use super::Lowering;
use crate::{
    Result,
    backend::{Local, NativeStructure, Object},
    object::{BindGroupObject, BufferObject, Built, Contents, Member, StructureObject},
    queue::Gpu,
    record::Build,
};
use parking_lot::Mutex;
use rhi_abi::{BufferUsage, Features, Memory, ObjectKind, command::Command};
use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// More than this is freed after each list.
const KEPT_WORK_BYTES: u64 = 16 << 20;

/// What a driver's structures share.
#[derive(Default)]
pub(in crate::queue) struct Structures {
    /// What builds work in, one after the other.
    work: Mutex<Option<Arc<BufferObject>>>,
    pub(super) nothing: OnceLock<NativeStructure>,
    /// Those that wait for their compacted size, each with the serial of its build.
    pub(super) compacting: Mutex<Vec<(Weak<StructureObject>, u64)>>,
}

pub(super) struct Form {
    /// None for a structure that is empty.
    pub of: Option<Arc<Built>>,
    pub shape: Shape,
    /// For a top-level structure, the forms of its parts.
    pub parts: Vec<Arc<Form>>,
    /// The device's count of changes when those were last found to be the latest.
    pub checked: AtomicU64,
}

#[derive(Clone)]
pub(super) enum Shape {
    /// Only of a bottom-level structure.
    Empty,
    Native(NativeStructure),
    Tree(Arc<BufferObject>),
}

/// What stands for a bind group, as long as its structures keep these objects.
struct Group {
    local: Arc<Local>,
    structures: Vec<Arc<dyn Object>>,
}

impl Gpu {
    /// The memory of a structure's form, without making one.
    pub fn form_bytes(&self, structure: &StructureObject) -> u64 {
        self.driver.lowered::<Form>(&structure.slot).map_or(0, |form| match &form.shape {
            Shape::Native(native) => native.info.bytes,
            Shape::Tree(tree) => tree.size,
            Shape::Empty => 0,
        })
    }

    pub(super) fn storage(&self, label: &str, bytes: u64) -> Result<Arc<BufferObject>> {
        let (registry, limit) = (&self.pool.store.registry, self.driver.adapter.limits.max_storage_binding_size);
        ensure!(bytes <= limit, Limit, "{label} would take {bytes} bytes, and this adapter binds at most {limit}");
        let buffer = BufferObject::scratch(registry, label, bytes.max(16), BufferUsage::STORAGE, Memory::Device);
        self.realize(&*buffer).map(|_| buffer)
    }

    pub(super) fn work_buffer(&self, bytes: u64) -> Result<Arc<BufferObject>> {
        let mut work = self.structures.work.lock();
        if let Some(work) = work.as_ref().filter(|work| work.size >= bytes) {
            return Ok(work.clone());
        }
        let bytes = if bytes < KEPT_WORK_BYTES { bytes.next_power_of_two() } else { bytes.next_multiple_of(16) };
        let made =
            BufferObject::scratch(&self.pool.store.registry, "building", bytes, BufferUsage::STORAGE, Memory::Device);
        self.realize(&*made).map(|_| work.insert(made).clone())
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn note_build(&mut self, Build { structure, mut built, is_refit }: Build) {
        if let Some(last) = structure.built().filter(|last| is_refit && last.geometries == built.geometries) {
            built.lineage = last.lineage.clone();
        }
        structure.set_built(Some(built.into()));
        self.marked.push(structure);
    }

    /// Forms what the list has built and not used, so that the time is taken where the program expects.
    pub(super) fn form_marked(&mut self) -> Result<()> {
        for structure in std::mem::take(&mut self.marked) {
            self.form(&structure)?;
            let built = structure
                .built()
                .filter(|built| structure.desc.contents == Contents::Shadow && built.copy.get().is_none());
            if let Some(built) = built {
                self.runs.cut();
                let read = self.gpu.read_buffer(&structure.source.0, 0..structure.bytes_of(&built))?;
                built.copy.get_or_init(|| read.into_destination());
            }
        }
        self.gpu.structures.work.lock().take_if(|work| work.size > KEPT_WORK_BYTES);
        Ok(())
    }

    /// Brings up to date the structures that a pass binds.
    pub(super) fn prepare_structures(&mut self, pass: impl Iterator<Item = Command<'a>>) -> Result<()> {
        self.groups.clear();
        for command in pass {
            if let Command::SetBindGroup(set, _) = command
                && let Some(group) =
                    self.group(set.group).filter(|group| group.layout.features.contains(Features::RAY_QUERY))
                && !self.groups.contains_key(&set.group.0)
            {
                let lowered = self.lower_group(group)?;
                self.groups.insert(set.group.0, lowered);
            }
        }
        Ok(())
    }

    fn lower_group(&mut self, group: &BindGroupObject) -> Result<Arc<Local>> {
        let (driver, mut members, mut structures) = (&self.gpu.driver, group.members.to_vec(), Vec::new());
        for member in &mut members {
            let Member::Structure(structure) = member else { continue };
            let form = self.form(structure)?;
            *member = match &form.shape {
                Shape::Native(native) => Member::Local(native.object.clone()),
                Shape::Tree(tree) => Member::whole(tree),
                Shape::Empty => return Err(invalid!(Usage, "{} holds no instances", structure.slot)),
            };
            structures.push(member.shared());
            self.kept.push(form);
        }
        let is_same = |known: &Arc<Group>| known.structures.iter().zip(&structures).all(|(a, b)| Arc::ptr_eq(a, b));
        if let Some(known) = driver.lowered(&group.slot).filter(is_same) {
            return Ok(known.local.clone());
        }
        let handle = group.layout.build_group(driver, group.slot.label(), &members)?;
        let made_from = members.iter().map(Member::shared).chain([group.layout.clone() as _]).collect();
        let local = driver.own(self.maker.registry(), ObjectKind::BindGroup, handle, 0, made_from);
        driver.set_lowered(&group.slot, Some(Arc::new(Group { local: local.clone(), structures })));
        Ok(local)
    }

    fn form(&mut self, structure: &Arc<StructureObject>) -> Result<Arc<Form>> {
        let (driver, built, changes) = (&self.gpu.driver, structure.built(), structure.changes.load(Relaxed));
        let old = driver.lowered::<Form>(&structure.slot);
        let same_build = old.as_ref().filter(|old| old.of.as_ref().map(Arc::as_ptr) == built.as_ref().map(Arc::as_ptr));
        if let Some(old) = same_build.filter(|old| old.parts.is_empty() || old.checked.load(Relaxed) == changes) {
            return Ok(old.clone());
        }
        let parts =
            built.iter().flat_map(|built| &built.parts).map(|part| self.form(&part.0)).collect::<Result<Vec<_>>>()?;
        if let Some(old) = same_build.filter(|old| old.parts.iter().zip(&parts).all(|(old, new)| Arc::ptr_eq(old, new)))
        {
            old.checked.store(changes, Relaxed);
            return Ok(old.clone());
        }
        // Its memory may be overwritten, so a failure must leave none.
        driver.set_lowered(&structure.slot, None);
        let input = built.clone().unwrap_or_default();
        let shape = match driver.adapter.emulated().contains(Features::RAY_QUERY) {
            _ if input.count() == 0 && !structure.is_top() => Ok(Shape::Empty),
            true => self.grow_tree(structure, &input, &parts, old.as_deref()).map(Shape::Tree),
            false => self.build_native(structure, &input, &parts, old.as_deref()).map(Shape::Native),
        };
        let shape = shape.map_err(|error| error.during(format_args!("building {}", structure.slot)))?;
        let form = Arc::new(Form { of: built, shape, parts, checked: changes.into() });
        driver.set_lowered(&structure.slot, Some(form.clone()));
        self.kept.push(form.clone());
        Ok(form)
    }
}

impl Form {
    pub fn native(&self) -> Option<&NativeStructure> {
        if let Shape::Native(native) = &self.shape { Some(native) } else { None }
    }

    /// Whether `built` is a refit of what this was made from.
    pub fn is_refitted_by(&self, built: &Built) -> bool {
        self.of.as_ref().is_some_and(|own| Arc::ptr_eq(&own.lineage, &built.lineage))
    }
}
