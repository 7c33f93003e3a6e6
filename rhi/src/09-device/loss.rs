//! Making and writing objects while the device is lost.

use super::Device;
use crate::{
    ErrorKind, Result,
    backend::{Driver, Object},
    object::{Builder, TableObject},
    queue::Gpu,
};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhileLost {
    Fail,
    Defer,
}

impl WhileLost {
    pub fn apply(self, outcome: Result<()>) -> Result<()> {
        outcome.or_else(
            |error| if self == Self::Defer && error.kind() == ErrorKind::DeviceLost { Ok(()) } else { Err(error) },
        )
    }
}

impl Device {
    /// The same device, for code that cannot make an object again later. While the device is lost, the result's
    /// `create_` methods, `write_buffer`, `write_texture` and `write_texture_rows` still succeed.
    ///
    /// The objects work after [`Device::recover`], which treats the writes like any that came before the loss.
    #[must_use]
    pub fn despite_loss(&self) -> Self {
        Self(self.0.clone(), self.1.clone(), WhileLost::Defer)
    }
}

/// Leaves to the recovery what a lost backend cannot build.
pub(super) struct Deferring<'a>(pub &'a Gpu);

impl Builder for Deferring<'_> {
    fn driver(&self) -> &Arc<Driver> {
        &self.0.driver
    }

    fn build(&self, object: &dyn Object) -> Result<()> {
        match self.0.build(object) {
            // One that the adapter cannot have would stand in the way of the recovery.
            Err(error) if error.kind() == ErrorKind::DeviceLost => object.check_on(&self.0.driver.adapter),
            outcome => outcome,
        }
    }

    fn fill_table(&self, table: &TableObject) -> Result<()> {
        WhileLost::Defer.apply(self.0.fill_table(table))
    }

    fn make_room(&self) -> Result<()> {
        self.0.make_room()
    }
}
