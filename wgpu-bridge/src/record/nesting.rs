//! A pass's debug groups and queries. WebGPU lets a group cross the end of a query, and in `rhi` they nest.

use super::pass::RawPass;
use crate::failure::Result;
use rhi::QueryKind;
use smallvec::SmallVec;

/// Replaying a capture recurses for each debug group, so deeper ones are not shown.
pub(super) const MAX_GROUP_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// With the number of the program's groups around it.
    Group(usize),
    /// It ends with the query that is open inside it.
    PoppedGroup,
    Query(QueryKind),
}

#[derive(Default)]
pub(super) struct Nesting {
    /// What is open in `rhi`, with the innermost last.
    open: SmallVec<[Scope; 4]>,
    groups: usize,
}

impl Nesting {
    pub fn push_group(&mut self, raw: &mut impl RawPass, name: &str) {
        if self.groups < MAX_GROUP_DEPTH {
            self.open.push(Scope::Group(self.groups));
            raw.begin_debug_group(name);
        }
        self.groups += 1;
    }

    pub fn pop_group(&mut self, raw: &mut impl RawPass) -> Result<()> {
        self.groups = self.groups.checked_sub(1).ok_or_else(|| invalid!("no debug group is open"))?;
        if let Some(scope) = self.open.iter_mut().rfind(|scope| **scope == Scope::Group(self.groups)) {
            *scope = Scope::PoppedGroup;
        }
        self.end_popped_groups(raw);
        Ok(())
    }

    fn end_popped_groups(&mut self, raw: &mut impl RawPass) {
        while self.open.last() == Some(&Scope::PoppedGroup) {
            self.open.pop();
            raw.end_debug_group();
        }
    }

    pub fn begin_query(&mut self, kind: QueryKind) -> Result<()> {
        ensure!(!self.open.contains(&Scope::Query(kind)), "another query is still open");
        self.open.push(Scope::Query(kind));
        Ok(())
    }

    /// The groups that began inside it end with it.
    pub fn end_query<P: RawPass>(&mut self, raw: &mut P, kind: QueryKind, end: fn(&mut P)) -> Result<()> {
        loop {
            match self.open.pop().ok_or_else(|| invalid!("no query is open"))? {
                Scope::Query(open) if open == kind => break,
                Scope::Query(open) => {
                    return Err(invalid!("the query that began last is of the kind {open:?}, and must end first"));
                }
                Scope::Group(_) | Scope::PoppedGroup => raw.end_debug_group(),
            }
        }
        end(raw);
        self.end_popped_groups(raw);
        Ok(())
    }

    pub fn check_closed(&self) -> Result<()> {
        ensure!(self.groups == 0, "a debug group is still open");
        ensure!(self.open.is_empty(), "a query is still open");
        Ok(())
    }
}
