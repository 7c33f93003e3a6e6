//! Cutting a list around the copies that the host must do.
//!
//! This happens as the list is submitted, since only then is its driver known. Each run of the other commands becomes a
//! list of its own, which starts and ends as any list does: with every resource at rest, and no debug group open.

use super::copies::HostCopy;
use crate::{
    Result,
    queue::{Gpu, turn::Turn},
    record::Recording,
};
use rhi_abi::{
    Subresources,
    command::{Barrier, Barriers, Command, Commands, PopDebugGroup, State},
};
use std::collections::BTreeMap;

/// Where the commands so far have left things.
#[derive(Default)]
struct Progress<'a> {
    /// By object, mip and layer: the one barrier from the resting state to the present one.
    moves: BTreeMap<(u32, u32, u32), Barrier>,
    /// The commands that opened the debug groups that are still open.
    groups: Vec<Command<'a>>,
}

impl Gpu {
    pub(in crate::queue) fn enqueue_with_host_copies(&self, turn: &Turn, list: &Recording) -> Result<()> {
        let (mut progress, mut run) = (Progress::default(), None);
        for command in Commands::new(list.stream.words()) {
            if let Some(copy) = HostCopy::of(command, list, &self.driver.adapter) {
                run.take().into_iter().for_each(|run| turn.enqueue(&mut self.queue(), progress.close(run)));
                copy.run(self)?;
                continue;
            }
            // Barriers alone start no run: the next one's first barriers cover them, but for a change of memory.
            let is_covered =
                matches!(command, Command::Barriers(it) if !barriers(list, it).iter().any(|it| it.takes_memory));
            if run.is_some() || !is_covered {
                command.encode(&mut run.get_or_insert_with(|| progress.open(self.pool.take_like(list))).stream);
            }
            progress.follow(command, list);
        }
        run.into_iter().for_each(|run| turn.enqueue(&mut self.queue(), progress.close(run)));
        Ok(())
    }
}

fn barriers<'a>(list: &'a Recording, command: &Barriers) -> &'a [Barrier] {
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
                let first = Barrier { range, takes_memory: false, ..*barrier };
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
