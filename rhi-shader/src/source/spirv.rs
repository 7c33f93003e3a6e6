//! SPIR-V as a source.

use crate::{
    Result,
    front::spirv::{Binary, Compiled},
};
use std::{fmt, ops::Deref};

/// The bytes of a SPIR-V module.
#[derive(Clone)]
pub struct Spirv {
    bytes: Vec<u8>,
    /// It comes with the bytes, so that a program which has no SPIR-V links no reader.
    open: fn(&[u8]) -> Result<Box<dyn Compiled>>,
}

impl Spirv {
    pub(crate) fn open(&self) -> Result<Box<dyn Compiled>> {
        (self.open)(&self.bytes)
    }
}

impl From<Vec<u8>> for Spirv {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, open: |bytes| Ok(Box::new(Binary::new(bytes)?)) }
    }
}

impl Deref for Spirv {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl PartialEq for Spirv {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Spirv {}

impl fmt::Debug for Spirv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes of SPIR-V", self.bytes.len())
    }
}
