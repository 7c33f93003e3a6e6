//! Which state each buffer and each mip of each layer is in, and the barriers that take it to the next.
//!
//! Uses are grouped in scopes: a render pass, a dispatch, or a run of copies that do not depend on each other. All of
//! a scope's barriers run together before it. Every resource starts and ends a list in its resting state.

use super::{Recording, recording::Mark};
use crate::{
    Result,
    backend::{Object, Slot},
    object::{BindGroup, BindGroupObject, Brief, BufferObject, Stored, TextureObject, Tracked, Use},
};
use rhi_abi::{
    ObjectKind, Subresources,
    command::{Barrier, Barriers, ObjectId, State},
};
use std::{ops::Range, sync::Arc};

pub(crate) const WHOLE_BUFFER: Subresources = Subresources { first_mip: 0, mips: 1, first_layer: 0, layers: 1 };

/// Whether a list depends on what a subresource held before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FirstUse {
    None,
    Keeps,
    Overwrites,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    state: State,
    scope: u32,
    last_use: Use,
    pub first_use: FirstUse,
    pub discarded: bool,
}

impl Cell {
    /// Notes a use, and says whether it needs a barrier.
    #[inline(always)]
    fn enter(&mut self, scope: u32, slot: &Slot, usage: Use, overwrites: bool) -> Result<bool> {
        if self.scope == scope {
            let (earlier, remedy) = (self.last_use, "use another resource, mip or layer for one of them");
            ensure!(
                earlier == usage && !usage.is_exclusive(),
                Hazard,
                "{slot} is used as {earlier:?} and as {usage:?} at once; {remedy}"
            );
            return Ok(false);
        }
        ensure!(
            overwrites || !self.discarded,
            Discarded,
            "{slot} was discarded earlier in the list; clear it, or keep it"
        );
        if self.first_use == FirstUse::None {
            self.first_use = if overwrites { FirstUse::Overwrites } else { FirstUse::Keeps };
        }
        (self.scope, self.last_use, self.discarded) = (scope, usage, false);
        Ok(self.state != usage.state() || usage.state().writes())
    }
}

#[derive(Clone)]
struct Track {
    id: ObjectId,
    kind: ObjectKind,
    first_cell: usize,
    whole: Subresources,
    resting: State,
    /// A pass assumes that it is at rest, and does not track it.
    read_only_in_passes: bool,
    /// It goes back to rest before each pass: for that reason, or since a table may hold it.
    settles: bool,
    unsettled: bool,
    is_written: bool,
    /// For a buffer: bytes that enclose all that its latest scope copied into it.
    written: Range<u64>,
}

impl Track {
    fn cells(&self, mip: u32, range: Subresources) -> Range<usize> {
        let first = self.first_cell + mip as usize * self.whole.layers as usize + range.first_layer as usize;
        first..first + range.layers as usize
    }
}

/// What a bundle does with a resource that is tracked.
pub(super) enum Usage {
    Buffer(Arc<BufferObject>, Use),
    Texture(Arc<TextureObject>, Subresources, Use),
}

#[derive(Default)]
pub(super) struct Tracker {
    pub barriers: Vec<Barrier>,
    tracks: Vec<Track>,
    cells: Vec<Cell>,
    /// The tracks that must go back to rest before the next pass.
    unsettled: Vec<usize>,
    scope: u32,
    first_barrier: usize,
    /// Where the `Barriers` of the scope stands, if it is one that later copies may join.
    open_copies: Option<usize>,
    /// By the slot of each shared memory, the track of the texture that has it.
    occupants: Vec<(u32, usize)>,
    /// Who has shared memory is known only where a bundle runs.
    pub is_of_bundle: bool,
}

impl Tracker {
    pub fn reset(&mut self) {
        self.barriers.clear();
        self.tracks.clear();
        self.cells.clear();
        self.unsettled.clear();
        self.occupants.clear();
        self.is_of_bundle = false;
        (self.scope, self.first_barrier, self.open_copies) = (0, 0, None);
    }

    /// Puts a range in a state. `visit` sees each cell first, and says whether it needs a barrier.
    fn transition(
        &mut self,
        track: usize,
        range: Subresources,
        after: State,
        mut visit: impl FnMut(&mut Cell) -> Result<bool>,
    ) -> Result<()> {
        let (track, own) = (&self.tracks[track], self.barriers.len());
        for mip in range.first_mip..range.first_mip + range.mips {
            for (layer, cell) in (range.first_layer..).zip(&mut self.cells[track.cells(mip, range)]) {
                if !visit(cell)? {
                    continue;
                }
                let before = std::mem::replace(&mut cell.state, after);
                match self.barriers[own..].last_mut() {
                    Some(Barrier { before: same, range, .. })
                        if *same == before && range.first_mip == mip && range.first_layer + range.layers == layer =>
                    {
                        range.layers += 1;
                    }
                    _ => {
                        let range = Subresources { first_mip: mip, mips: 1, first_layer: layer, layers: 1 };
                        self.barriers.push(Barrier {
                            kind: track.kind,
                            object: track.id,
                            before,
                            after,
                            range,
                            ..Barrier::default()
                        });
                    }
                }
            }
            if let [.., above, last] = &mut self.barriers[own..]
                && above.before == last.before
                && last.range
                    == (Subresources { first_mip: above.range.first_mip + above.range.mips, mips: 1, ..above.range })
            {
                above.range.mips += 1;
                self.barriers.pop();
            }
        }
        Ok(())
    }

    fn apply(
        &mut self,
        index: usize,
        slot: &Slot,
        range: Subresources,
        usage: Use,
        overwrites: bool,
    ) -> Result<ObjectId> {
        let scope = self.scope;
        self.transition(index, range, usage.state(), |cell| cell.enter(scope, slot, usage, overwrites))?;
        Ok(self.note_use(index, usage))
    }

    /// As [`Self::apply`], without the loops that a texture needs.
    #[inline(always)]
    fn apply_to_buffer(&mut self, index: usize, slot: &Slot, usage: Use) -> Result<ObjectId> {
        let (track, after) = (&self.tracks[index], usage.state());
        let cell = &mut self.cells[track.first_cell];
        if cell.enter(self.scope, slot, usage, false)? {
            let (kind, before, range) = (ObjectKind::Buffer, std::mem::replace(&mut cell.state, after), WHOLE_BUFFER);
            self.barriers.push(Barrier { kind, object: track.id, before, after, range, ..Barrier::default() });
        }
        Ok(self.note_use(index, usage))
    }

    #[inline(always)]
    fn note_use(&mut self, index: usize, usage: Use) -> ObjectId {
        let track = &mut self.tracks[index];
        track.is_written |= usage.state().writes() && usage != Use::StorageRead;
        if track.settles && !std::mem::replace(&mut track.unsettled, true) {
            self.unsettled.push(index);
        }
        track.id
    }

    fn rest(&mut self, index: usize) {
        let Track { whole, resting, .. } = self.tracks[index];
        self.tracks[index].unsettled = false;
        // The visitor never fails.
        let _ = self.transition(index, whole, resting, |cell| Ok(cell.state != resting));
    }

    fn scope_barriers(&self) -> Barriers {
        Barriers { first: self.first_barrier as u32, count: (self.barriers.len() - self.first_barrier) as u32 }
    }
}

impl Recording {
    #[inline(never)]
    fn track<T: Object>(
        &mut self,
        object: &Arc<T>,
        whole: Subresources,
        resting: State,
        writable_in_passes: bool,
    ) -> usize {
        let (id, slot) = (self.retain(object), object.slot());
        let (mark, tracker) = (&mut self.marks[slot.index as usize], &mut self.tracker);
        if mark.tracking == 0 {
            let (kind, first_cell, read_only_in_passes) = (slot.kind.native, tracker.cells.len(), !writable_in_passes);
            let cell =
                Cell { state: resting, scope: 0, last_use: Use::Read, first_use: FirstUse::None, discarded: false };
            tracker.cells.resize(first_cell + whole.mips as usize * whole.layers as usize, cell);
            tracker.tracks.push(Track {
                id,
                kind,
                first_cell,
                whole,
                resting,
                read_only_in_passes,
                settles: read_only_in_passes
                    || self.store.has_tables && matches!(resting, State::Read | State::Sampled),
                unsettled: false,
                is_written: false,
                written: 0..0,
            });
            mark.tracking = tracker.tracks.len() as u32;
        }
        mark.tracking as usize - 1
    }

    #[inline(always)]
    fn track_buffer(&mut self, buffer: &Arc<BufferObject>) -> usize {
        match self.marks.get(buffer.slot.index as usize) {
            Some(mark) if mark.tracking > 0 => mark.tracking as usize - 1,
            _ => self.track(buffer, WHOLE_BUFFER, State::Read, buffer.is_writable_in_passes()),
        }
    }

    fn track_texture(&mut self, texture: &Arc<TextureObject>) -> usize {
        self.track(texture, texture.whole(), texture.resting_state(), texture.is_writable_in_passes())
    }

    /// Says, before its first use in the list, that a texture has never had a barrier.
    pub fn start_undefined(&mut self, texture: &Arc<TextureObject>) {
        let track = self.track_texture(texture);
        let first = self.tracker.tracks[track].first_cell;
        self.tracker.cells[first..][..texture.subresource_count()]
            .iter_mut()
            .for_each(|cell| cell.state = State::Undefined);
    }

    pub(super) fn use_buffer(&mut self, buffer: &Arc<BufferObject>, usage: Use) -> Result<ObjectId> {
        let track = self.track_buffer(buffer);
        self.tracker.apply_to_buffer(track, &buffer.slot, usage)
    }

    /// Retains a buffer that a pass reads, and tracks it if a pass could write it.
    #[inline(always)]
    pub(super) fn read_in_pass(&mut self, buffer: &Arc<BufferObject>) -> Result<ObjectId> {
        if buffer.is_writable_in_passes() { self.use_buffer(buffer, Use::Read) } else { Ok(self.retain(buffer)) }
    }

    pub(super) fn use_texture(
        &mut self,
        texture: &Arc<TextureObject>,
        range: Subresources,
        usage: Use,
        overwrites: bool,
    ) -> Result<ObjectId> {
        let track = self.track_texture(texture);
        let takes_memory = match &texture.memory {
            Some(memory) if !self.tracker.is_of_bundle => {
                self.occupy(memory.slot.index, track, &texture.slot, overwrites)?
            }
            _ => false,
        };
        let id = self.tracker.apply(track, &texture.slot, range, usage, overwrites)?;
        if takes_memory && let Some(own) = self.tracker.barriers.last_mut() {
            own.takes_memory = true;
        }
        Ok(id)
    }

    /// Gives shared memory to a track, and tells whether it did not have it.
    #[cold]
    fn occupy(&mut self, memory: u32, track: usize, slot: &Slot, overwrites: bool) -> Result<bool> {
        let place = self.tracker.occupants.iter().position(|(slot, _)| *slot == memory);
        let before = place.map(|place| self.tracker.occupants[place].1);
        if before == Some(track) {
            return Ok(false);
        }
        if let Some(&Track { id, first_cell, resting, whole, kind, .. }) = before.map(|it| &self.tracker.tracks[it]) {
            let other = self.object::<TextureObject>(id).map_or(slot, |texture| &texture.slot);
            let is_apart = self.tracker.cells[first_cell].scope != self.tracker.scope;
            ensure!(is_apart, Hazard, "{slot} and {other} share their memory, and are used at once");
            ensure!(overwrites, Discarded, "{other} has taken the memory that it shares with {slot}; clear that first");
            let before = std::mem::replace(&mut self.tracker.cells[first_cell].state, resting);
            let barrier = Barrier { kind, object: id, before, after: resting, range: whole, ..Barrier::default() };
            self.tracker.barriers.push(Barrier { yields_memory: true, ..barrier });
        }
        ensure!(
            overwrites,
            Discarded,
            "{slot} shares its memory, so it holds nothing as a list begins; clear it first"
        );
        match place {
            Some(place) => self.tracker.occupants[place].1 = track,
            None => self.tracker.occupants.push((memory, track)),
        }
        Ok(true)
    }

    /// The mark of a group of this device, if it is retained.
    #[inline(always)]
    fn mark_of(&self, group: &Brief) -> Option<&Mark> {
        self.marks.get(group.slot as usize).filter(|mark| mark.id != ObjectId::NONE)
    }

    #[inline(always)]
    pub(super) fn retained_group(&mut self, BindGroup(_, group): &BindGroup) -> Option<ObjectId> {
        self.mark_of(group).map(|mark| mark.id)
    }

    /// The id of a retained group that needs nothing more in this scope.
    #[inline(always)]
    pub(super) fn group_in_use(&mut self, BindGroup(_, group): &BindGroup) -> Option<ObjectId> {
        self.mark_of(group).filter(|mark| group.tracked == 0 || mark.tracking == self.tracker.scope).map(|mark| mark.id)
    }

    /// Retains a group of this device, if that is all that it needs.
    #[inline(always)]
    pub(super) fn retain_untracked(&mut self, BindGroup(object, group): &BindGroup) -> Option<ObjectId> {
        (group.tracked == 0).then(|| self.retain_at(group.slot, object))
    }

    /// Adds the uses of a retained group, once in each scope.
    #[inline(always)]
    pub(super) fn use_group(&mut self, group: &BindGroupObject) -> Result<()> {
        let scope = self.tracker.scope;
        if group.tracked.is_empty()
            || std::mem::replace(&mut self.marks[group.slot.index as usize].tracking, scope) == scope
        {
            return Ok(());
        }
        self.use_members(group)
    }

    fn use_members(&mut self, group: &BindGroupObject) -> Result<()> {
        for member in &group.tracked {
            match member {
                Tracked::Buffer(buffer, usage) => {
                    let track = self.track_buffer(buffer);
                    self.tracker.apply_to_buffer(track, &buffer.slot, *usage)
                }
                Tracked::View(view, usage) => self.use_texture(&view.texture, view.range, *usage, false),
                Tracked::Lowered(features) => {
                    self.needs |= *features;
                    continue;
                }
            }
            .map_err(|error| error.during(&group.slot))?;
        }
        Ok(())
    }

    /// All the uses of a recording that has had one scope.
    pub(super) fn uses(&self) -> Vec<Usage> {
        let (Tracker { tracks, cells, scope, .. }, mut uses) = (&self.tracker, Vec::new());
        for track in tracks {
            let buffer = self.shared::<BufferObject>(track.id);
            uses.extend(buffer.map(|buffer| Usage::Buffer(buffer, cells[track.first_cell].last_use)));
            let Some(texture) = self.shared::<TextureObject>(track.id) else { continue };
            for first_mip in 0..track.whole.mips {
                let mut range = Subresources { first_mip, mips: 1, first_layer: 0, layers: 0 };
                let is_alike = |a: &Cell, b: &Cell| (a.scope, a.last_use) == (b.scope, b.last_use);
                for run in cells[track.cells(first_mip, track.whole)].chunk_by(is_alike) {
                    (range.first_layer, range.layers) = (range.first_layer + range.layers, run.len() as u32);
                    uses.extend(
                        (run[0].scope == *scope).then(|| Usage::Texture(texture.clone(), range, run[0].last_use)),
                    );
                }
            }
        }
        uses
    }

    pub(super) fn use_again(&mut self, usage: &Usage) -> Result<()> {
        match usage {
            Usage::Buffer(buffer, usage) => self.use_buffer(buffer, *usage).map(drop),
            Usage::Texture(texture, range, usage) => self.use_texture(texture, *range, *usage, false).map(drop),
        }
    }

    /// Marks a target of the current scope as holding nothing afterwards.
    pub(super) fn discard(&mut self, texture: &Arc<TextureObject>, range: Subresources) {
        let track = self.track_texture(texture);
        let cells = self.tracker.tracks[track].cells(range.first_mip, range);
        self.tracker.cells[cells].iter_mut().for_each(|cell| cell.discarded = true);
    }

    #[inline]
    pub(super) fn begin_scope(&mut self) {
        let tracker = &mut self.tracker;
        (tracker.scope, tracker.first_barrier, tracker.open_copies) = (tracker.scope + 1, tracker.barriers.len(), None);
    }

    /// Emits the barriers of a scope whose uses are all known, before its commands.
    #[inline]
    pub(super) fn emit_barriers(&mut self) {
        let barriers = self.tracker.scope_barriers();
        if barriers.count > 0 {
            self.stream.push(barriers);
        }
    }

    /// Begins a scope whose uses are not all known yet, and gives the place for [`Self::fill_barriers`].
    pub(super) fn reserve_barriers(&mut self) -> usize {
        self.begin_scope();
        let position = self.stream.words().len();
        self.stream.push(Barriers::default());
        position
    }

    pub(super) fn fill_barriers(&mut self, position: usize) -> Barriers {
        let barriers = self.tracker.scope_barriers();
        self.stream.replace(position, barriers);
        barriers
    }

    /// Says that no incomplete work uses the bytes that the list copies into a buffer.
    pub fn note_idle(&mut self, buffer: &Arc<BufferObject>) {
        let id = self.retain(buffer);
        let first = self.tracker.barriers.iter_mut().find(|barrier| barrier.object == id);
        first.into_iter().for_each(|barrier| barrier.is_idle = true);
    }

    /// Emits barriers that were worked out elsewhere.
    pub fn push_barriers(&mut self, barriers: impl IntoIterator<Item = Barrier>) {
        self.begin_scope();
        self.tracker.barriers.extend(barriers);
        self.emit_barriers();
    }

    /// What the stream's `Barriers` commands index.
    pub fn barriers(&self) -> &[Barrier] {
        &self.tracker.barriers
    }

    /// Every texture that the list copies or that a pass of it could write.
    pub fn tracked_textures(&self) -> impl Iterator<Item = &TextureObject> {
        self.tracker.tracks.iter().filter_map(|track| self.object::<TextureObject>(track.id))
    }

    /// Whether a copy must wait for the others of the current scope.
    pub(super) fn clashes(&self, slot: &Slot, range: Subresources, usage: Use, bytes: Option<&Range<u64>>) -> bool {
        let tracker = &self.tracker;
        let tracking = self.marks.get(slot.index as usize).map_or(0, |mark| mark.tracking);
        let Some(track) = tracker.tracks.get((tracking as usize).wrapping_sub(1)) else { return false };
        let apart = bytes.is_some_and(|bytes| bytes.end <= track.written.start || track.written.end <= bytes.start);
        let shares = !usage.state().writes() || apart;
        let mut cells = tracker.cells[track.cells(range.first_mip, range)].iter();
        cells.any(|cell| cell.scope == tracker.scope && !(cell.last_use == usage && shares))
    }

    /// Records the uses of one copy, in the current scope of copies if there is one and the copy may join it.
    pub(super) fn in_copy_scope<R>(&mut self, clashes: bool, uses: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let position = self.tracker.open_copies.filter(|_| !clashes).unwrap_or_else(|| self.reserve_barriers());
        self.tracker.open_copies = Some(position);
        let result = uses(self);
        self.fill_barriers(position);
        result
    }

    pub(super) fn write_by_copy(&mut self, buffer: &Arc<BufferObject>, bytes: Range<u64>) -> Result<ObjectId> {
        let index = self.track_buffer(buffer);
        let Tracker { tracks, cells, scope, .. } = &mut self.tracker;
        let Track { written, first_cell, .. } = &mut tracks[index];
        *written = if cells[*first_cell].scope == *scope {
            written.start.min(bytes.start)..written.end.max(bytes.end)
        } else {
            bytes
        };
        self.tracker.apply_to_buffer(index, &buffer.slot, Use::CopyDestination)
    }

    /// Says that the copies of this scope into a buffer end where `bytes` begin, and makes them end where those do.
    #[inline]
    pub(super) fn write_on(&mut self, buffer: &BufferObject, bytes: Range<u64>) -> bool {
        let tracking = self.marks[buffer.slot.index as usize].tracking;
        let track = self.tracker.tracks.get_mut((tracking as usize).wrapping_sub(1));
        track.filter(|track| track.written.end == bytes.start).map(|track| track.written.end = bytes.end).is_some()
    }

    /// Returns to rest what a pass will read without tracking it.
    pub(super) fn settle(&mut self) {
        self.begin_scope();
        while let Some(track) = self.tracker.unsettled.pop() {
            self.tracker.rest(track);
        }
        self.emit_barriers();
    }

    /// Returns everything to rest. Nothing more may be recorded.
    pub fn close(&mut self) {
        self.begin_scope();
        (0..self.tracker.tracks.len()).for_each(|track| self.tracker.rest(track));
        self.emit_barriers();
        self.statistics.barriers = self.tracker.barriers.len() as u64;
    }

    /// The resources that the list writes.
    pub fn written(&self) -> impl Iterator<Item = (&Slot, &Stored)> {
        self.tracker.tracks.iter().filter(|track| track.is_written).filter_map(|track| {
            let texture = self.object::<TextureObject>(track.id).map(|texture| (&texture.slot, &texture.stored));
            texture.or_else(|| self.object::<BufferObject>(track.id).map(|buffer| (&buffer.slot, &buffer.stored)))
        })
    }

    /// The tracked textures that a pass could discard, each with its cells: mip by mip, and in each layer by layer.
    pub fn discardable(&self) -> impl Iterator<Item = (Arc<TextureObject>, &[Cell])> {
        let tracks =
            self.tracker.tracks.iter().filter(|track| track.kind == ObjectKind::Texture && !track.read_only_in_passes);
        tracks.filter_map(|track| {
            let texture = self.shared::<TextureObject>(track.id)?;
            let cells = &self.tracker.cells[track.first_cell..][..texture.subresource_count()];
            Some((texture, cells))
        })
    }
}
