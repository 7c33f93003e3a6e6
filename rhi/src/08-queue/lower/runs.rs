//! Cutting a list around the work that the host must do.
//!
//! Each run of its commands becomes a list of its own, which starts and ends as any list does: with every resource at rest,
//! and no debug group open.

use crate::{
    Result,
    object::BufferObject,
    queue::{Gpu, turn::Turn},
    record::Recording,
};
use rhi_abi::{
    Subresources,
    command::{Barrier, Barriers, Command, PopDebugGroup, State},
};
use std::{collections::BTreeMap, ops::Range, sync::Arc};

pub(super) struct Runs<'a> {
    gpu: &'a Gpu,
    turn: &'a Turn<'a>,
    list: &'a Recording,
    progress: Progress<'a>,
    run: Option<Box<Recording>>,
}

/// Where the commands so far have left things.
#[derive(Default)]
struct Progress<'a> {
    /// By object, mip and layer: the one barrier from the resting state to the present one.
    moves: BTreeMap<(u32, u32, u32), Barrier>,
    /// The commands that opened the debug groups that are still open.
    groups: Vec<Command<'a>>,
}

impl<'a> Runs<'a> {
    pub fn new(gpu: &'a Gpu, turn: &'a Turn, list: &'a Recording) -> Self {
        Self { gpu, turn, list, progress: Progress::default(), run: None }
    }

    /// The run that is being written, in which the list's ids mean what they do there.
    pub fn current(&mut self) -> &mut Recording {
        self.run.get_or_insert_with(|| self.progress.open(self.gpu.pool.take_like(self.list)))
    }

    pub fn push(&mut self, command: Command<'a>) {
        let barriers = if let Command::Barriers(command) = command { Some(barriers(self.list, command)) } else { None };
        // Barriers alone start no run: the next one's first barriers cover them, but for a change of memory.
        if self.run.is_some() || barriers.is_none_or(|all| all.iter().any(|barrier| barrier.takes_memory)) {
            command.encode(&mut self.current().stream);
        }
        let written = barriers.unwrap_or_default().iter().filter(|barrier| barrier.after.writes());
        self.gpu.written.note(written.filter_map(|barrier| self.list.slot_of(barrier.object)));
        self.progress.follow(command, self.list);
    }

    /// Ends the run, outside any pass. What the host writes or enqueues next comes after it.
    pub fn cut(&mut self) {
        if let Some(run) = self.run.take() {
            self.turn.enqueue(&mut self.gpu.queue(), self.progress.close(run));
        }
    }

    /// Has `record` fill a list of the host's, which runs here even after an error.
    pub fn insert<T>(&mut self, record: impl FnOnce(&mut Recording) -> Result<T>) -> Result<T> {
        self.cut();
        let mut own = self.gpu.pool.take(&self.list.label);
        let outcome = record(&mut own);
        own.close();
        self.turn.enqueue(&mut self.gpu.queue(), own);
        outcome
    }

    /// Waits for the commands so far, and gives what they leave in a buffer.
    pub fn read(&mut self, buffer: &Arc<BufferObject>, bytes: Range<u64>) -> Result<Vec<u8>> {
        self.cut();
        self.gpu.complete(self.gpu.read_buffer(buffer, bytes)?)
    }

    /// Waits for the commands so far, where that is possible.
    pub fn let_run(&mut self) -> Result<()> {
        self.cut();
        self.gpu.wait_if_possible(self.gpu.flush()?).map(drop)
    }

    /// Puts the host's own writes so far in their place, before the run.
    pub fn seal(&self) {
        self.turn.seal(&mut self.gpu.queue());
    }

    /// The subresources that are in a state that writes.
    pub fn being_written(&self) -> impl Iterator<Item = Barrier> + use<'_> {
        self.progress.moves.values().copied().filter(|barrier| barrier.after.writes())
    }

    /// Orders what has been written to those before what comes next, and runs `more` with that.
    pub fn order_writes(&mut self, more: impl IntoIterator<Item = Barrier>) {
        let again = self.being_written().map(|barrier| Barrier { before: barrier.after, ..barrier });
        let barriers: Vec<_> = again.chain(more).collect();
        self.current().push_barriers(barriers);
    }
}

pub(super) fn barriers<'a>(list: &'a Recording, command: &Barriers) -> &'a [Barrier] {
    &list.barriers()[command.first as usize..][..command.count as usize]
}

impl<'a> Progress<'a> {
    fn follow(&mut self, command: Command<'a>, list: &Recording) {
        match command {
            Command::PushDebugGroup(..) => self.groups.push(command),
            Command::PopDebugGroup(_) => _ = self.groups.pop(),
            Command::Barriers(command) => barriers(list, command).iter().for_each(|barrier| self.add(barrier)),
            _ => {}
        }
    }

    fn add(&mut self, barrier: &Barrier) {
        if barrier.yields_memory {
            self.moves.remove(&(barrier.object.0, 0, 0));
            return;
        }
        let Subresources { first_mip, mips, first_layer, layers } = barrier.range;
        for mip in first_mip..first_mip + mips {
            for layer in first_layer..first_layer + layers {
                let range = Subresources { first_mip: mip, mips: 1, first_layer: layer, layers: 1 };
                let first = Barrier { range, takes_memory: false, is_idle: false, ..*barrier };
                self.moves.entry((barrier.object.0, mip, layer)).or_insert(first).after = barrier.after;
            }
        }
    }

    fn open(&self, mut run: Box<Recording>) -> Box<Recording> {
        self.groups.iter().for_each(|group| group.encode(&mut run.stream));
        let is_needed = |barrier: &Barrier| barrier.before != barrier.after || State::writes(barrier.after);
        run.push_barriers(self.moves.values().copied().filter(is_needed));
        run
    }

    fn close(&self, mut run: Box<Recording>) -> Box<Recording> {
        let moved = self.moves.values().filter(|barrier| barrier.before != barrier.after);
        run.push_barriers(moved.map(|&barrier| Barrier { before: barrier.after, after: barrier.before, ..barrier }));
        self.groups.iter().for_each(|_| run.stream.push(PopDebugGroup {}));
        run
    }
}
