//! The calls of one list, as they are recorded.

use super::ListCall;
use crate::{
    Error,
    wire::{Log, Record, Writer, failure},
};
use std::sync::Arc;

/// Gives a list's journal, if it has one, the call that is being recorded.
macro_rules! note {
    ($list:expr, $call:ident $arguments:tt) => {
        if let Some(journal) = &mut $list.recording.journal {
            journal.note(&$crate::record::ListCall::$call $arguments, 0);
        }
    };
}

const MOST_INDENT: usize = 32;

pub(crate) struct Journal {
    label: String,
    log: Option<Arc<Log>>,
    depth: usize,
    /// The calls, if they are for a capture.
    pub calls: Option<Writer>,
}

impl Journal {
    pub fn new(label: &str, log: Option<Arc<Log>>, is_captured: bool) -> Box<Self> {
        let journal = Self { label: label.into(), log, depth: 0, calls: is_captured.then(Writer::default) };
        journal.log(&ListCall::record {});
        Box::new(journal)
    }

    #[cold]
    #[inline(never)]
    pub fn note(&mut self, call: &ListCall, result: u32) {
        self.depth = self.depth.saturating_sub(matches!(call, ListCall::end {}).into());
        match call {
            ListCall::push_uniform { .. } => self.log(&format_args!("{call} -> {result}")),
            _ => self.log(call),
        }
        self.depth += usize::from(call.opens_scope());
        if let Some(calls) = &mut self.calls {
            Record::put(call, result, calls);
        }
    }

    pub fn finish(&self, error: Option<&Error>) {
        self.log(&format_args!("{}{}", ListCall::finish {}, failure(error)));
    }

    fn log(&self, call: &dyn std::fmt::Display) {
        if let Some(log) = self.log.as_ref().filter(|log| log.is_on()) {
            log.line(format_args!("list {:?}: {:2$}{call}", self.label, "", self.depth.min(MOST_INDENT) * 2));
        }
    }
}
