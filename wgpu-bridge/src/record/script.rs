//! Calls that are kept to be played later, with the resources that they use and the first that failed.

use crate::{
    failure::{Failure, Result},
    resource::Uses,
};
use rhi::QueryKind;
use std::fmt;

/// Playing recurses for each debug group, so deeper ones are shown empty.
const MAX_GROUP_DEPTH: usize = 64;

/// What a script is played into.
pub(super) trait Stage: Sized + 'static {
    type Target<'a>;

    fn group(target: &mut Self::Target<'_>, name: &str, inside: &[Step<Self>]);
    fn marker(target: &mut Self::Target<'_>, name: &str);
}

macro_rules! stages {
    ($($name:ident: $target:ty,)*) => {$(
        pub(super) enum $name {}

        impl Stage for $name {
            type Target<'a> = $target;

            fn group(target: &mut Self::Target<'_>, name: &str, inside: &[Step<Self>]) {
                target.debug_group(name, |target| play(target, inside));
            }

            fn marker(target: &mut Self::Target<'_>, name: &str) {
                target.debug_marker(name);
            }
        }
    )*};
}

stages! {
    List: rhi::CommandList,
    Render: rhi::RenderPass<'a>,
    Compute: rhi::ComputePass<'a>,
}

type Call<S> = Box<dyn Fn(&mut <S as Stage>::Target<'_>, &[Step<S>]) + Send + Sync>;

pub(super) struct Step<S: Stage> {
    call: Call<S>,
    /// How many of the steps that follow are the call's to play.
    inside: usize,
}

pub(super) fn play<S: Stage>(target: &mut S::Target<'_>, mut steps: &[Step<S>]) {
    while let Some((step, rest)) = steps.split_first() {
        let (inside, after) = rest.split_at(step.inside);
        (step.call)(target, inside);
        steps = after;
    }
}

pub(super) struct Script<S: Stage> {
    steps: Vec<Step<S>>,
    pub uses: Uses,
    failure: Option<(&'static str, Failure)>,
    /// The place of each open debug group, and of the query that was open when it began.
    groups: Vec<(usize, Option<usize>)>,
    queries: Vec<(usize, QueryKind)>,
}

/// A script that is complete and valid.
pub(super) struct Finished<S: Stage> {
    pub steps: Vec<Step<S>>,
    pub uses: Uses,
}

impl<S: Stage> Default for Script<S> {
    fn default() -> Self {
        Self { steps: Vec::new(), uses: Uses::default(), failure: None, groups: Vec::new(), queries: Vec::new() }
    }
}

impl<S: Stage> Script<S> {
    pub fn push(&mut self, call: impl Fn(&mut S::Target<'_>) + Send + Sync + 'static) {
        self.open(Box::new(move |target, _| call(target)));
    }

    fn open(&mut self, call: Call<S>) -> usize {
        self.steps.push(Step { call, inside: 0 });
        self.steps.len() - 1
    }

    fn close(&mut self, place: usize) {
        self.steps[place].inside = self.steps.len() - place - 1;
    }

    pub fn check(&mut self, call: &'static str, outcome: Result<()>) {
        self.failure = self.failure.take().or(outcome.err().map(|failure| (call, failure)));
    }

    pub fn marker(&mut self, name: &str) {
        let name = name.to_owned();
        self.push(move |target| S::marker(target, &name));
    }

    pub fn push_group(&mut self, name: &str) {
        let name = name.to_owned();
        let place = self.open(Box::new(move |target, inside| S::group(target, &name, inside)));
        self.groups.push((place, self.query()));
    }

    pub fn pop_group(&mut self) {
        match self.groups.pop() {
            // Closures cannot overlap, so a group that crosses the end of a query is shown empty too.
            Some((place, query)) if query == self.query() && self.groups.len() < MAX_GROUP_DEPTH => self.close(place),
            Some(_) => {}
            None => self.check("pop_debug_group", Err(invalid!("no debug group is open"))),
        }
    }

    fn query(&self) -> Option<usize> {
        self.queries.last().map(|(place, _)| *place)
    }

    pub fn begin_query(&mut self, kind: QueryKind, call: Call<S>) -> Result<()> {
        ensure!(self.queries.iter().all(|(_, open)| *open != kind), "another query is still open");
        let place = self.open(call);
        self.queries.push((place, kind));
        Ok(())
    }

    pub fn end_query(&mut self, kind: QueryKind) -> Result<()> {
        let (place, open) = self.queries.pop().ok_or_else(|| invalid!("no query is open"))?;
        ensure!(open == kind, "the query that began last is of the kind {open:?}, and must end first");
        self.close(place);
        Ok(())
    }

    pub fn finish(self) -> Result<Finished<S>> {
        match self.failure {
            Some((call, Failure::Invalid(message))) => return Err(invalid!("{call}: {message}")),
            Some((_, failure)) => return Err(failure),
            None => {}
        }
        ensure!(self.groups.is_empty(), "a debug group is still open");
        ensure!(self.queries.is_empty(), "a query is still open");
        Ok(Finished { steps: self.steps, uses: self.uses })
    }
}

impl<S: Stage> fmt::Debug for Script<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} commands", self.steps.len())
    }
}
