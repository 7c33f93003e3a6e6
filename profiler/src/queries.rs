//! One frame's queries of one kind. They are not kept for the next, since a set would bar a switch to an adapter that
//! lacks its kind.

use rhi::{Device, QueryKind, QuerySet, Readback, Result};

const IN_A_SET: u32 = 256;

pub(crate) struct Queries {
    kind: QueryKind,
    sets: Vec<QuerySet>,
    taken: u32,
}

/// A query, with its place among the frame's results.
pub(crate) struct Query {
    pub set: QuerySet,
    pub index: u32,
    pub place: usize,
}

pub(crate) struct Results(Vec<Readback>);

impl Queries {
    pub fn new(kind: QueryKind) -> Self {
        Self { kind, sets: Vec::new(), taken: 0 }
    }

    pub fn take(&mut self, device: &Device) -> Result<Query> {
        let (index, place) = (self.taken % IN_A_SET, self.taken as usize);
        if index == 0 {
            self.sets.push(device.create_query_set("profiler", self.kind, IN_A_SET)?);
        }
        self.taken += 1;
        Ok(Query { set: self.sets[place / IN_A_SET as usize].clone(), index, place })
    }

    pub fn read(self, device: &Device) -> Result<Results> {
        self.sets.iter().map(|set| device.read_buffer(set.results())).collect::<Result<_>>().map(Results)
    }
}

impl Results {
    pub fn have_arrived(&self) -> Result<bool> {
        self.0.last().map_or(Ok(true), Readback::poll)
    }

    pub fn numbers(self) -> Result<Vec<u64>> {
        Ok(self.0.into_iter().map(Readback::wait_as).collect::<Result<Vec<_>>>()?.concat())
    }
}
