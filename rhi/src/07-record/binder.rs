//! The bind groups and immediates of a pass, which may be set in any order and are sent when a pipeline takes them.

use super::Recording;
use crate::{
    Result,
    backend::Slot,
    base::{MAX_BIND_GROUPS, MAX_DYNAMIC_OFFSETS, MAX_IMMEDIATE_WORDS},
    object::{BindGroup, BindGroupObject, Bindings, Dynamic, PipelineLayoutObject},
};
use rhi_abi::command::{Commands, ObjectId, SetBindGroup, SetImmediates};

const GROUPS: u32 = (1 << MAX_BIND_GROUPS) - 1;
const IMMEDIATES: u32 = 1 << MAX_BIND_GROUPS;
/// There is no pipeline, or it has sizes that are still to be checked.
const PIPELINE: u32 = IMMEDIATES << 1;

#[derive(Clone, Copy, Default)]
struct Bound {
    id: ObjectId,
    layout: u64,
    offset_count: u32,
}

/// The large part of the open pass's [`Binder`], which stays in the recording as the pass is moved.
pub(super) struct BoundValues {
    offsets: [[u32; MAX_DYNAMIC_OFFSETS]; MAX_BIND_GROUPS],
    immediates: [u32; MAX_IMMEDIATE_WORDS],
}

impl Default for BoundValues {
    fn default() -> Self {
        Self { offsets: Default::default(), immediates: [0; MAX_IMMEDIATE_WORDS] }
    }
}

pub(super) struct Binder {
    /// What the backend has not been sent, of what the layout needs.
    pending: u32,
    /// Whether what fits the layout is sent as soon as it is set.
    pub eager: bool,
    needed: u32,
    /// `PIPELINE` if the pipeline has sizes to check whenever a group changes.
    recheck: u32,
    /// The slot of the pipeline's layout.
    layout: Option<u32>,
    expected: [u64; MAX_BIND_GROUPS],
    immediate_words: usize,
    has_immediates: bool,
    /// Where the stream has newer ones than [`BoundValues`], or a place past its end.
    later_immediates: usize,
    groups: [Bound; MAX_BIND_GROUPS],
    max_groups: usize,
    max_immediate_bytes: usize,
}

impl Binder {
    pub fn new(limits: &rhi_abi::Limits, eager: bool) -> Self {
        Self {
            pending: PIPELINE,
            eager,
            needed: 0,
            recheck: 0,
            layout: None,
            expected: [PipelineLayoutObject::UNUSED; MAX_BIND_GROUPS],
            immediate_words: 0,
            has_immediates: false,
            later_immediates: usize::MAX,
            groups: [Bound::default(); MAX_BIND_GROUPS],
            max_groups: (limits.max_bind_groups as usize).min(MAX_BIND_GROUPS),
            max_immediate_bytes: (limits.max_immediate_size as usize).min(MAX_IMMEDIATE_WORDS * 4),
        }
    }

    #[inline(always)]
    pub fn is_ready(&self) -> bool {
        self.pending == 0
    }

    #[inline]
    pub fn set_pipeline(&mut self, Bindings { layout, late_sizes, .. }: &Bindings) {
        if self.layout != Some(layout.slot.index) {
            (self.layout, self.expected) = (Some(layout.slot.index), layout.expected);
            self.immediate_words = layout.immediate_size as usize / 4;
            let groups = (0..MAX_BIND_GROUPS).filter(|&index| layout.expected[index] != PipelineLayoutObject::UNUSED);
            self.needed =
                groups.fold(if self.immediate_words > 0 { IMMEDIATES } else { 0 }, |bits, index| bits | 1 << index);
            self.pending = self.needed;
        }
        self.recheck = if late_sizes.is_empty() { 0 } else { PIPELINE };
        self.pending = self.pending & !PIPELINE | self.recheck;
    }

    /// Everything must be sent again, to a new pass of the backend's.
    pub fn invalidate(&mut self) {
        self.pending |= self.needed;
    }

    /// The common case of [`Self::set_group`], with the same checks but no calls, for a group whose id `find` gives. If
    /// it says no, it has sent nothing.
    #[inline(always)]
    pub fn set_known_group(
        &mut self,
        recording: &mut Recording,
        index: u32,
        handle @ BindGroup(group, brief): &BindGroup,
        offsets: &[u32],
        find: impl FnOnce(&mut Recording, &BindGroup) -> Option<ObjectId>,
    ) -> bool {
        let place = index as usize;
        // No pipeline expects a group past the device's limit, or one of another device.
        let fits = self.expected.get(place) == Some(&brief.layout)
            && self.pending | self.recheck == 0
            && offsets.len() == usize::from(brief.offset_count);
        let Some(id) = fits.then(|| find(recording, handle)).flatten() else { return false };
        let bound = &mut self.groups[place];
        if offsets.is_empty() && bound.id == id {
            return true;
        }
        let Recording { bound: values, stream, transient, transient_origin, transient_place, .. } = recording;
        let Some(positions) = values.offsets[place].get_mut(..offsets.len()) else { return false };
        for (place, (&offset, position)) in offsets.iter().zip(&mut *positions).enumerate() {
            let Some(dynamic) = group.dynamic.get(place) else { return false };
            let transient = || (*transient_origin, transient.len(), transient_place.start);
            let Some(native) = dynamic.native_offset(offset, transient) else { return false };
            *position = native;
        }
        if !stream.try_push(SetBindGroup { index, group: id }, positions) {
            return false;
        }
        // With nothing pending, the group before it had the same layout.
        bound.id = id;
        true
    }

    pub fn set_group(
        &mut self,
        recording: &mut Recording,
        index: u32,
        BindGroup(group, brief): &BindGroup,
        offsets: &[u32],
    ) -> Result<()> {
        let (slot, place) = (&group.slot, index as usize);
        ensure!(place < self.max_groups, Limit, "group {index} is not below `max_bind_groups` of {}", self.max_groups);
        slot.check_owner(&recording.registry)?;
        let wanted = group.dynamic.len();
        ensure!(offsets.len() == wanted, Layout, "{slot} takes {wanted} dynamic offsets, not {}", offsets.len());
        let (id, bound, bit) = (recording.retain(group), &mut self.groups[place], 1 << place);
        if offsets.is_empty() && bound.id == id {
            return Ok(());
        }
        let (origin, bytes) = (recording.transient_origin, recording.transient.len());
        let positions = &mut recording.bound.offsets[place][..offsets.len()];
        for ((&offset, dynamic), position) in offsets.iter().zip(&group.dynamic).zip(&mut *positions) {
            let native = dynamic.native_offset(offset, || (origin, bytes, recording.transient_place.start));
            *position =
                native.ok_or_else(|| bad_offset(slot, dynamic.position(offset, origin), dynamic, bytes as u64))?;
        }
        (bound.id, bound.layout, bound.offset_count) = (id, brief.layout, offsets.len() as u32);
        if self.eager && self.expected[place] == brief.layout {
            recording.stream.push_with(SetBindGroup { index, group: id }, positions);
            self.pending = self.pending & !bit | self.recheck;
        } else {
            self.pending |= self.needed & bit | self.recheck;
        }
        Ok(())
    }

    /// As [`Self::set_known_group`], for immediates that are all of the pipeline's, and so within the limit.
    #[inline(always)]
    pub fn set_all_immediates(&mut self, recording: &mut Recording, bytes: &[u8]) -> bool {
        let Ok(words) = bytemuck::try_cast_slice(bytes) else { return false };
        let position = recording.stream.words().len();
        let is_sent = words.len() == self.immediate_words
            && !words.is_empty()
            && self.is_ready()
            && recording.stream.try_push(SetImmediates {}, words);
        if is_sent {
            self.later_immediates = position;
        }
        is_sent
    }

    /// Catches up with [`Self::set_all_immediates`].
    fn recall_immediates(&mut self, recording: &mut Recording) {
        let mut later = Commands::new(recording.stream.words().get(self.later_immediates..).unwrap_or_default());
        if let Some((_, words)) = later.next_if::<SetImmediates>() {
            recording.bound.immediates[..words.len()].copy_from_slice(words);
        }
        self.later_immediates = usize::MAX;
    }

    pub fn set_immediates(&mut self, recording: &mut Recording, bytes: &[u8]) -> Result<()> {
        let (size, limit) = (bytes.len(), self.max_immediate_bytes);
        ensure!(size <= limit, Limit, "{size} bytes of immediates are above `max_immediate_size` of {limit}");
        self.recall_immediates(recording);
        if !std::mem::replace(&mut self.has_immediates, true) {
            recording.bound.immediates.fill(0);
        }
        bytemuck::cast_slice_mut(&mut recording.bound.immediates)[..size].copy_from_slice(bytes);
        if self.eager && self.immediate_words * 4 == size && size > 0 {
            recording.stream.push_with(SetImmediates {}, &recording.bound.immediates[..size / 4]);
            self.pending &= !IMMEDIATES;
        } else {
            self.pending |= self.needed & IMMEDIATES;
        }
        Ok(())
    }

    /// The indices of the groups that the layout has.
    #[inline(always)]
    pub fn groups_in_use(&self) -> impl Iterator<Item = usize> + use<> {
        let rest = std::iter::successors(Some(self.needed & GROUPS), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }

    /// Checks what is pending against the pipeline, and sends it. `pipeline` finds that for the rare cases.
    pub fn flush(
        &mut self,
        recording: &mut Recording,
        pipeline: impl Fn(&Recording) -> Option<(&Slot, &Bindings)>,
    ) -> Result<()> {
        let no_pipeline = || invalid!(MissingState, "no pipeline is set");
        let mut groups = self.pending & GROUPS;
        while groups != 0 {
            let index = groups.trailing_zeros();
            groups &= groups - 1;
            let bound = &self.groups[index as usize];
            if bound.id == ObjectId::NONE || bound.layout != self.expected[index as usize] {
                let (pipeline, _) = pipeline(recording).ok_or_else(no_pipeline)?;
                return Err(match recording.object::<BindGroupObject>(bound.id) {
                    Some(group) => {
                        invalid!(Layout, "{} was not made with the layout of group {index} of {pipeline}", group.slot)
                    }
                    None => invalid!(MissingState, "{pipeline} needs bind group {index}, which is not set"),
                });
            }
            let offsets = &recording.bound.offsets[index as usize][..bound.offset_count as usize];
            recording.stream.push_with(SetBindGroup { index, group: bound.id }, offsets);
        }
        if self.pending & IMMEDIATES != 0 {
            ensure!(self.has_immediates, MissingState, "the pipeline has immediates, which are not set");
            self.recall_immediates(recording);
            recording.stream.push_with(SetImmediates {}, &recording.bound.immediates[..self.immediate_words]);
        }
        if self.pending & PIPELINE != 0 {
            let (pipeline, bindings) = pipeline(recording).ok_or_else(no_pipeline)?;
            for late in &bindings.late_sizes {
                let Some(group) = recording.object::<BindGroupObject>(self.groups[late.group].id) else { continue };
                let (size, needed) = (group.bound_size(late.position), late.size);
                ensure!(
                    size >= needed,
                    Layout,
                    "{} binds {size} bytes of a buffer where {pipeline} needs {needed}",
                    group.slot
                );
            }
        }
        self.pending = 0;
        Ok(())
    }
}

#[cold]
fn bad_offset(group: &Slot, offset: u32, dynamic: &Dynamic, transient_bytes: u64) -> crate::Error {
    let (alignment_mask, available) = (dynamic.alignment_mask, dynamic.available.unwrap_or(transient_bytes));
    if dynamic.available.is_none() && (offset & alignment_mask != 0 || u64::from(offset) > available) {
        invalid!(
            ForeignOffset,
            "{group} binds transient data, at an offset that this list's `push_uniform` did not give"
        )
    } else if offset & alignment_mask != 0 {
        invalid!(
            Alignment,
            "dynamic offset {offset} of {group} must be a multiple of {}",
            u64::from(alignment_mask) + 1
        )
    } else {
        invalid!(Range, "dynamic offset {offset} takes a range of {group} past the {available} bytes that there are")
    }
}
