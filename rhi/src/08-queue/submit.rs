//! The program's submissions, and taking back those for which there is no memory.

use super::{Gpu, Queue, despite_memory, staging::PIECE_BYTES, transient::StagedLists, turn::Turn};
use crate::{ErrorKind, Result, record::Recording};
use smallvec::SmallVec;
use std::slice;

type Lists = SmallVec<[Box<Recording>; 16]>;

impl Gpu {
    /// If memory runs out, earlier writes stay queued and the lists are taken back, unless some have begun to run.
    pub fn submit(&self, mut lists: Lists) -> Result<()> {
        self.driver.check_alive()?;
        self.tidy_tables()?;
        let count = lists.len();
        if count == 0 {
            return self.flush().map(drop);
        }
        for list in &mut lists {
            self.patiently(|| list.prepare(&self.driver))?;
        }
        self.patiently(|| self.queue().zero_fresh())?;
        while !lists.is_empty() {
            let (queued, together) = (count - lists.len(), self.how_many_go_together(&lists));
            let outcome = match together {
                0 => self.submit_lowered(lists.remove(0)),
                _ => self.submit_together(lists.drain(..together).collect()),
            };
            outcome.map_err(|error| match error.kind() {
                ErrorKind::OutOfMemory if queued > 0 || together == 0 => {
                    error.during(format_args!("only {queued} of the {count} lists will run"))
                }
                _ => error,
            })?;
        }
        self.keep_pace()
    }

    /// Zero if the first list must be lowered.
    fn how_many_go_together(&self, lists: &[Box<Recording>]) -> usize {
        let mut bytes = 0;
        let fits = |(index, list): &(usize, &Recording)| {
            bytes += list.transient.len() as u64;
            (*index == 0 || bytes <= PIECE_BYTES) && !list.needs_lowering(&self.driver.adapter)
        };
        lists.iter().map(Box::as_ref).enumerate().take_while(fits).count()
    }

    /// The lists are added under one lock, so that no other thread's write lies among what may be taken back.
    fn submit_together(&self, mut lists: Lists) -> Result<()> {
        let mut staged = self.stage_transient(&lists)?;
        let (turn, mut first) = (self.turn(), None);
        let mut queue = self.queue();
        let added = queue.add(&turn, &mut lists, &mut staged, &mut first);
        let end = turn.seal(&mut queue);
        queue.spend(staged.chunk);
        drop(queue);

        let outcome = added.and_then(|()| turn.hand_over().map(drop));
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory) {
            self.queue().restore_blanks();
            turn.take_back(first.unwrap_or(end)..end);
        }
        self.queue().forget_blanks();
        outcome
    }

    /// The turn is held while the host waits for the GPU, since no other list may come between the parts of this one.
    fn submit_lowered(&self, mut list: Box<Recording>) -> Result<()> {
        let mut heap = list.needs.contains(rhi_abi::Features::BINDLESS).then(|| self.heap()).transpose()?;
        let mut staged = self.stage_transient(slice::from_ref(&list))?;
        let turn = self.turn();
        let mut queue = self.queue();
        let begun =
            queue.upload_transient(slice::from_ref(&list), &mut staged).and_then(|_| queue.zero_discarded(&list));
        turn.seal(&mut queue);
        queue.spend(staged.chunk);
        drop(queue);

        let outcome =
            begun.and_then(|()| self.enqueue_lowered(&turn, &mut list, heap.as_mut().and_then(|heap| heap.as_mut())));
        let mut queue = self.queue();
        queue.note_transient_use(&list);
        if outcome.is_ok() {
            queue.note_discards(&list);
        }
        queue.forget_blanks();
        drop(queue);
        self.pool.give_back(list);
        // What lacks memory now goes with the next submission, as a write does.
        outcome.and_then(|()| despite_memory(turn.hand_over()))
    }
}

impl Queue<'_> {
    /// Enqueues lists, and sets `first` to the place among those waiting from which all serves only them.
    fn add(
        &mut self,
        turn: &Turn,
        lists: &mut Lists,
        staged: &mut StagedLists,
        first: &mut Option<usize>,
    ) -> Result<()> {
        while !lists.is_empty() {
            let uploaded = self.upload_transient(lists, staged)?;
            first.get_or_insert(turn.seal(self));
            for list in lists.drain(..uploaded) {
                self.zero_discarded(&list)?;
                self.note_discards(&list);
                turn.enqueue(self, list);
            }
        }
        Ok(())
    }
}
