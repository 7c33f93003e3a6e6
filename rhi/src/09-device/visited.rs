//! The backends that a device has left.

use crate::{
    backend::{Logger, System},
    queue::Gpu,
};
use std::sync::Arc;

/// What a device keeps of the backends that it has been on.
#[derive(Default)]
pub(crate) struct Visited {
    pub warm: Vec<Arc<Gpu>>,
    /// So that no driver starts twice.
    systems: Vec<Arc<System>>,
    /// These outlast their drivers until their last reports are taken.
    loggers: Vec<Arc<Logger>>,
}

impl Visited {
    pub fn add(&mut self, system: &Arc<System>) {
        if !self.systems.iter().any(|known| Arc::ptr_eq(known, system)) {
            self.systems.push(system.clone());
        }
        self.loggers.retain(|logger| Arc::strong_count(logger) > 1 || logger.has_reports());
        if !self.loggers.iter().any(|known| Arc::ptr_eq(known, &system.logger)) {
            self.loggers.push(system.logger.clone());
        }
    }

    pub fn take_reports(&self) -> Vec<String> {
        self.loggers.iter().flat_map(|logger| logger.take_reports()).collect()
    }

    pub fn forget(&mut self, unwanted: impl Fn(&Arc<System>) -> bool) {
        self.warm.retain(|gpu| !unwanted(&gpu.driver.system));
        self.systems.retain(|system| !unwanted(system));
    }
}
