//! Small objects made ahead of need.
//!
//! Only the context's thread can tell whether the driver has the memory for an object, and asking it takes far longer
//! than making a small one. So the more often a program asks for one shape, the more of it each asking makes.

use crate::{context::Context, gpu::Garbage, worker::Worker};
use parking_lot::Mutex;
use rhi_abi::sdk::Result;
use std::{collections::HashMap, hash::Hash};

const MOST_SHAPES: usize = 16;
const MOST_OF_A_SHAPE: u64 = 64;
const MOST_BYTES_OF_A_SHAPE: u64 = 512 << 10;

pub(crate) struct Spares<Shape, T> {
    stocks: Mutex<HashMap<Shape, Stock<T>>>,
    garbage: fn(T) -> Garbage,
}

struct Stock<T> {
    ready: Vec<T>,
    taken: u64,
}

impl<Shape: Eq + Hash, T: Send> Spares<Shape, T> {
    pub fn new(garbage: fn(T) -> Garbage) -> Self {
        Self { stocks: Mutex::default(), garbage }
    }

    /// An object that has its memory. `make` gives one of this shape, which takes about `bytes`.
    pub fn take(
        &self,
        worker: &Worker,
        shape: Shape,
        bytes: u64,
        make: impl Fn(&Context) -> Result<T> + Sync,
    ) -> Result<T> {
        let most = (MOST_BYTES_OF_A_SHAPE / bytes.max(1)).min(MOST_OF_A_SHAPE);
        if most == 0 {
            return worker.call(|gpu| make(&gpu.context));
        }
        let mut stocks = self.stocks.lock();
        if stocks.len() >= MOST_SHAPES && !stocks.contains_key(&shape) {
            let spares = stocks.drain().flat_map(|(_, stock)| stock.ready);
            spares.for_each(|spare| worker.delete((self.garbage)(spare)));
        }
        let stock = stocks.entry(shape).or_insert(Stock { ready: Vec::new(), taken: 0 });
        let extra = stock.taken.min(most);
        stock.taken += 1;
        if let Some(spare) = stock.ready.pop() {
            return Ok(spare);
        }
        worker.call(|gpu| {
            let wanted = make(&gpu.context)?;
            stock.ready.extend((0..extra).map_while(|_| make(&gpu.context).ok()));
            Ok(wanted)
        })
    }
}
