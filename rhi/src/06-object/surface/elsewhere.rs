//! Outside Windows, backends take turns at the program's own window.

use crate::Result;
use rhi_abi::SurfaceDesc;

pub(super) enum Child {}

impl Child {
    pub fn over(_: &SurfaceDesc) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn desc(&self) -> SurfaceDesc {
        match *self {}
    }

    pub fn prepare(&mut self, _: impl FnOnce() -> Result<()>) -> Result<u32> {
        match *self {}
    }

    pub fn refresh_rate(&self) -> Option<u32> {
        match *self {}
    }
}
