//! How a call and its arguments are shown in the log and stored in a capture. Each layer declares its own calls with
//! these, and only `trace` knows the file that holds them.

#[macro_use]
mod declare;

mod abi;
mod call;
mod log;
mod mention;
mod value;

pub(crate) use call::{Call, Record};
pub(crate) use log::{Log, failure};
pub(crate) use mention::{Item, Mention, Mentioned, Shared, Table};
pub(crate) use value::{Arg, Bytes, Fields, Reader, Text, Wire, Writer, corrupt};
