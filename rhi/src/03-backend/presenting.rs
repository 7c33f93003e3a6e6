//! A driver's presenting extension.

use super::Driver;
use crate::Result;
use rhi_abi::{DisplayInfo, Growable, Handle, PRESENTING, PresentingTable, ShownFrame};
use std::time::Duration;

/// One surface's side of the extension. What a backend leaves out has the answer of one that knows nothing.
pub(crate) struct Presenting<'a> {
    driver: &'a Driver,
    object: Handle,
    table: PresentingTable,
    surface: Handle,
}

impl Driver {
    /// # Safety
    /// `surface` is a surface of this driver's. It lives, and is given to no other call, while the result is used.
    pub unsafe fn presenting(&self, surface: Handle) -> Presenting<'_> {
        // SAFETY: the extension's id says what its table is.
        let read = |it: rhi_abi::Instance| (it.object, unsafe { PresentingTable::read_from(it.table.cast()) });
        let (object, table) = self.query(PRESENTING).map(read).unwrap_or_default();
        Presenting { driver: self, object, table, surface }
    }
}

impl Presenting<'_> {
    pub fn describe_display(&self) -> Result<DisplayInfo> {
        let (function, mut info) = (self.table.describe_display, DisplayInfo::default());
        if function.is_some() {
            // SAFETY: the promise that `Driver::presenting` was given.
            self.driver.call(function, |ask, error| unsafe { ask(self.object, self.surface, &mut info, error) })?;
        }
        Ok(info)
    }

    pub fn await_room(&self, timeout: Duration) -> Result<bool> {
        let (function, timeout, mut has_room) = (self.table.await_room, timeout.as_nanos() as u64, true);
        if function.is_some() {
            // SAFETY: the promise that `Driver::presenting` was given.
            self.driver.call(function, |wait, error| unsafe {
                wait(self.object, self.surface, timeout, &mut has_room, error)
            })?;
        }
        Ok(has_room)
    }

    pub fn last_shown(&self) -> Result<ShownFrame> {
        let (function, mut shown) = (self.table.last_shown, ShownFrame::default());
        if function.is_some() {
            // SAFETY: the promise that `Driver::presenting` was given.
            self.driver.call(function, |ask, error| unsafe { ask(self.object, self.surface, &mut shown, error) })?;
        }
        Ok(shown)
    }
}
