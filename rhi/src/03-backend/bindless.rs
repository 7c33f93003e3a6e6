//! A driver's extension for arrays of resources.

use super::{Driver, Local};
use crate::Result;
use rhi_abi::{Array, BINDLESS, BindGroupEntry, BindlessTable, Growable};

impl Driver {
    /// # Safety
    /// As [`BindlessTable::set_element`] says. `group` has arrays, and the entry's object stays until it is replaced.
    pub unsafe fn set_element(&self, group: &Local, index: u32, entry: BindGroupEntry) -> Result<()> {
        let (extension, group) = (self.query(BINDLESS).ok_or_else(|| self.lacks("arrays"))?, self.realize(group)?);
        // SAFETY: the extension's id says what its table is, and the caller vouches for the rest.
        unsafe {
            let function = BindlessTable::read_from(extension.table.cast()).set_element;
            self.call(function, |set, error| set(extension.object, group, index, Array::new(&[entry]), error))
        }
    }
}
