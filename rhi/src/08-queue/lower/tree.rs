//! The host's own trees, built on the GPU with no wait. `tree.wgsl` describes them.

use super::{
    Lowering,
    structures::{Form, Shape},
};
use crate::{
    Result,
    object::{BindGroup, BufferObject, Built, Member, StructureObject},
    record::{KernelFile, Kernels, storage_layout},
};
use rhi_abi::StructureKind;
use std::sync::Arc;

pub(super) const TREE: KernelFile =
    KernelFile { shader: || crate::include_wgsl!("tree.wgsl"), layout: || storage_layout(4, 0) };

// As in `tree.wgsl`.
const NO_KIND: u32 = 3;
const FAN_IN: u32 = 16;
const KEYS_IN_A_CHUNK: u32 = 128;
const DIGIT_BITS: u32 = 5;
const COUNTS_IN_A_BLOCK: u32 = 256;
/// So few are sorted in one dispatch, in which each counts those before it.
const MOST_RANKED: u32 = 512;

/// The sizes of a tree, and the places of its parts. Those in the work buffer are in words.
struct Plan {
    kind: StructureKind,
    leaves: u32,
}

impl Plan {
    /// A tree has at least two leaves, so that its root is a node.
    fn new(kind: StructureKind, count: u32) -> Self {
        Self { kind, leaves: count.max(2) }
    }

    /// What a ray reads.
    fn traced_bytes(&self) -> u64 {
        let rows = if self.kind == StructureKind::Instances { 7 } else { 3 };
        u64::from(self.leaves) * (2 + rows) * 16
    }

    /// With what a refit reads.
    fn bytes(&self) -> u64 {
        self.traced_bytes() + u64::from(self.leaves.next_multiple_of(4)) * 20
    }

    fn counts(&self) -> u32 {
        self.leaves.div_ceil(KEYS_IN_A_CHUNK) << DIGIT_BITS
    }

    /// After the leaves' boxes: two lists of keys, the counts of their digits, the sums of those, and the pyramid of boxes.
    fn work(&self) -> [u32; 5] {
        let (keys, counts) = (self.leaves * 6, self.leaves * 10);
        let sums = counts + self.counts();
        [keys, self.leaves * 8, counts, sums, sums + self.counts().div_ceil(COUNTS_IN_A_BLOCK)]
    }

    fn work_bytes(&self) -> u64 {
        (u64::from(self.work()[4]) + u64::from(self.leaves + self.leaves / (FAN_IN - 1) + 8) * 6) * 4
    }
}

struct Grower<'a> {
    kernels: Kernels<'a>,
    group: &'a BindGroup,
    plan: &'a Plan,
}

impl Grower<'_> {
    fn run(&mut self, name: &'static str, invocations: u32, arguments: &[u32]) -> Result<()> {
        let mut job = [invocations, self.plan.kind.raw(), self.plan.leaves, 0, 0, 0, 0, 0];
        job[3..][..arguments.len()].copy_from_slice(arguments);
        self.kernels.run(name, self.group, invocations, job)
    }

    /// Fills the upper levels of the pyramid from the boxes at `lowest`, or from their middles. It gives the place of its top.
    fn reduce(&mut self, lowest: u32, mut of_middles: bool) -> Result<u32> {
        let (mut from, mut count) = (lowest, self.plan.leaves);
        let mut to = self.plan.work()[4] + count * 6;
        while count > 1 {
            let fewer = count.div_ceil(FAN_IN);
            self.run("reduce", fewer, &[from, count, to, std::mem::take(&mut of_middles).into()])?;
            (from, count, to) = (to, fewer, to + fewer * 6);
        }
        Ok(from)
    }

    /// Orders the leaves along a Morton curve, and splits each range where its keys first differ.
    fn shape(&mut self) -> Result<()> {
        let (leaves, [mut keys, mut other, counts, sums, _]) = (self.plan.leaves, self.plan.work());
        let bounds = self.reduce(0, true)?;
        self.run("make_keys", leaves, &[keys, bounds])?;
        if leaves <= MOST_RANKED {
            self.run("rank", leaves, &[keys, other])?;
            return self.run("split", leaves, &[other]);
        }
        let (chunks, blocks) = (leaves.div_ceil(KEYS_IN_A_CHUNK), self.plan.counts().div_ceil(COUNTS_IN_A_BLOCK));
        for shift in (0..30).step_by(DIGIT_BITS as usize) {
            self.run("count_digits", chunks, &[keys, counts, shift])?;
            self.run("sum_counts", blocks, &[counts, self.plan.counts(), sums])?;
            self.run("scan_counts", blocks, &[counts, self.plan.counts(), sums])?;
            self.run("scatter", chunks, &[keys, counts, shift, other])?;
            (keys, other) = (other, keys);
        }
        self.run("split", leaves, &[keys])
    }

    fn bound(&mut self) -> Result<()> {
        let (leaves, pyramid) = (self.plan.leaves, self.plan.work()[4]);
        self.run("order_boxes", leaves, &[pyramid])?;
        let top = self.reduce(pyramid, false)?;
        self.run("bound", leaves - 1, &[pyramid, top])
    }
}

impl Lowering<'_> {
    /// A buffer with two words for each part of a top-level structure, which are zero for one that is empty.
    pub(super) fn upload_places(&mut self, places: impl Iterator<Item = u64>) -> Result<Arc<BufferObject>> {
        let places: Vec<_> = places.chain([0]).collect();
        let buffer = self.gpu.storage("the parts of a scene", size_of_val(&places[..]) as u64)?;
        self.gpu.write_buffer(&buffer, 0, bytemuck::cast_slice(&places)).map(|()| buffer)
    }

    /// The tree of a top-level structure is followed by a copy of each of its parts', since a shader can bind only so many.
    pub(super) fn grow_tree(
        &mut self,
        structure: &StructureObject,
        built: &Built,
        parts: &[Arc<Form>],
        old: Option<&Form>,
    ) -> Result<Arc<BufferObject>> {
        let (gpu, kind, count) = (self.gpu, structure.desc.kind, built.count());
        let plan = Plan::new(kind, count);
        let own_bytes =
            if structure.is_top() { Plan::new(kind, structure.desc.capacity).bytes() } else { plan.bytes() };
        let (copies, bytes) = place(parts, own_bytes);
        let kept = old.and_then(|old| match &old.shape {
            Shape::Tree(tree) if (bytes..=bytes * 2).contains(&tree.size) => Some((old, tree.clone())),
            _ => None,
        });
        let tree = kept.as_ref().map_or_else(|| gpu.storage("its tree", bytes), |(_, tree)| Ok(tree.clone()))?;
        let (old, work) = (kept.map(|(old, _)| old), gpu.work_buffer(plan.work_bytes())?);
        let rows = copies.iter().map(|copy| copy.map_or(0, |(_, offset, _)| offset / 16));
        // Only a scene reads them, but WebGPU lets no other buffer be bound a second time in their place.
        let places = self.upload_places(rows)?;
        let there = old.map(|old| (&old.parts, place(&old.parts, own_bytes).0));
        let is_there = |index: usize, offset| {
            there.as_ref().is_some_and(|(old, copies)| {
                old.get(index).is_some_and(|old| Arc::ptr_eq(old, &parts[index]))
                    && copies[index].is_some_and(|it| it.1 == offset)
            })
        };

        let maker = &self.maker;
        let work = Member::Buffer { buffer: work, offset: 0, size: plan.work_bytes() };
        let members = vec![Member::whole(&structure.source.0), Member::whole(&tree), work, Member::whole(&places)];
        let group = maker.create_host_group(&maker.intern_layout((TREE.layout)())?, members)?;
        self.runs.insert(|own| {
            for (index, copy) in copies.iter().enumerate() {
                if let Some((part, offset, bytes)) = copy.filter(|(_, offset, _)| !is_there(index, *offset)) {
                    own.copy_buffer(part, 0..bytes, &tree, offset)?;
                }
            }
            let mut grower =
                Grower { kernels: Kernels::begin(own, &gpu.pool, maker, &TREE), group: &group, plan: &plan };
            let mut first = 0;
            for (index, geometry) in (0..).zip(&built.geometries) {
                let tag = index | u32::from(geometry.is_opaque) << 16;
                grower.run("make_leaves", geometry.count, &[kind.raw(), first, tag, parts.len() as u32])?;
                first += geometry.count;
            }
            grower.run("make_leaves", plan.leaves - count, &[NO_KIND, count])?;
            if structure.is_top() || !old.is_some_and(|old| old.is_refitted_by(built)) {
                grower.shape()?;
            }
            grower.bound()
        })?;
        Ok(tree)
    }
}

/// A part's tree, where it goes, and its bytes.
type Copy<'a> = Option<(&'a Arc<BufferObject>, u64, u64)>;

/// Puts trees one after the other from `start`, and gives their end.
fn place(parts: &[Arc<Form>], mut start: u64) -> (Vec<Copy<'_>>, u64) {
    let mut copies = Vec::new();
    for part in parts {
        copies.push(match (&part.shape, &part.of) {
            (Shape::Tree(tree), Some(built)) => {
                let bytes = Plan::new(StructureKind::Triangles, built.count()).traced_bytes();
                start += bytes;
                Some((tree, start - bytes, bytes))
            }
            _ => None,
        });
    }
    (copies, start)
}
