//! Objects as arguments: a capture refers to each by a number.

use super::{Reader, Wire, Writer, corrupt};
use crate::Result;
use std::{
    any::Any,
    collections::HashMap,
    fmt::{self, Formatter},
    sync::Arc,
};

/// What is behind a handle.
pub(crate) trait Mentioned: Any + Send + Sync {
    fn number(&self) -> u32;

    /// How the log names it.
    fn show(&self, f: &mut Formatter) -> fmt::Result;

    /// Appends the record of the call that makes its like, if calls can mention it.
    fn define(self: Arc<Self>, out: &mut Writer) -> Result<()>;
}

impl fmt::Display for dyn Mentioned {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.show(f)
    }
}

/// An object that is being written about.
pub(crate) type Mention = Arc<dyn Mentioned>;

/// A handle of the public API.
pub(crate) trait Shared: Any + Send + Sync {
    fn mention(&self) -> Mention;

    /// A handle of another type that it can be passed as.
    fn stands_for(&self) -> Option<&dyn Any> {
        None
    }
}

/// An object that a replay has made.
pub(crate) struct Item(Box<dyn Shared>);

impl Item {
    pub fn mention(&self) -> Mention {
        self.0.mention()
    }

    pub fn get<T: Shared>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref().or_else(|| self.0.stands_for()?.downcast_ref())
    }
}

impl<T: Shared> From<T> for Item {
    fn from(handle: T) -> Self {
        Self(Box::new(handle))
    }
}

/// By their numbers in the capture.
pub(crate) type Table = HashMap<u32, Item>;

impl<'a, T: Shared> Wire<'a> for &'a T {
    fn put(&self, out: &mut Writer) {
        let mention = self.mention();
        mention.number().put(out);
        out.mentions.push(mention);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        let number = input.take()?;
        let found = input.table.get(&number).and_then(Item::get);
        found.ok_or_else(|| corrupt(format_args!("object {number} is missing, or of another kind")))
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        self.mention().show(f)
    }
}
