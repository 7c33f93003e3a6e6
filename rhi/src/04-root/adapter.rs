//! Starting a backend's driver, and choosing among its adapters.

use super::{Root, names};
use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, DeviceDesc, DisplayOwner, Provider, System},
};
use rhi_abi::AdapterKind;
use std::sync::Arc;

/// The words that choose an adapter by its kind.
pub(super) const KINDS: [&str; 3] = ["software", "discrete", "integrated"];

/// How well an adapter suits, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// No other backend need be started in search of a better one.
    Wanted,
    Hardware,
    Software,
}

impl Root {
    /// Starts a backend's driver, without a display, and lists its adapters.
    pub fn adapters(&self, backend: &str) -> Result<Vec<Adapter>> {
        Ok(self.system(&self.backend(backend)?, None, false)?.adapters.clone())
    }

    /// Starts a backend's driver if need be, and picks its best adapter that has what `desc` asks for.
    pub(crate) fn choose_adapter(&self, provider: &Arc<Provider>, desc: &DeviceDesc) -> Result<(Arc<System>, Adapter)> {
        let system = self.system(provider, desc.display.as_ref(), desc.debug)?;
        let mut adapters: Vec<_> = system.adapters.iter().collect();
        let mut best_kinds = [AdapterKind::Discrete, AdapterKind::Integrated];
        best_kinds.rotate_left(desc.low_power.into());
        adapters.sort_by_key(|adapter| {
            let kind = best_kinds.map(|better| adapter.kind != better);
            (system.has_refused_a_window(adapter), self.fit(adapter, desc), kind)
        });
        let mut reasons = Vec::new();
        for adapter in adapters {
            if let Some(wanted) = desc.adapter.as_deref().filter(|wanted| !matches(adapter, wanted)) {
                let (kind, hint) =
                    (adapter.kind.name().to_lowercase(), names::advice(wanted, names::nearest(wanted, KINDS)));
                reasons.push(format!("{} ({kind}) does not match {wanted:?}{hint}", adapter.name));
            } else if let Some(lack) = desc.lack_of(adapter) {
                reasons.push(format!("{} lacks {lack}", adapter.name));
            } else {
                return Ok((system.clone(), adapter.clone()));
            }
        }
        let reasons = if reasons.is_empty() { "it has no adapter".into() } else { reasons.join("; ") };
        Err(unavailable(provider, Error::new(ErrorKind::Unavailable, reasons)))
    }

    /// The file's adapter is only a wish, so that changing the GPU does not lock a player out.
    pub(super) fn fit(&self, adapter: &Adapter, desc: &DeviceDesc) -> Fit {
        let is_hardware = adapter.kind != AdapterKind::Software;
        let wish = desc.adapter.clone().or_else(|| self.0.state.lock().config.adapter.clone());
        match wish.filter(|wish| !is_any(wish)).map_or(is_hardware, |wish| matches(adapter, &wish)) {
            true => Fit::Wanted,
            false if is_hardware => Fit::Hardware,
            false => Fit::Software,
        }
    }

    /// A driver is started once, and shared for as long as some device uses it.
    fn system(&self, provider: &Arc<Provider>, owner: Option<&DisplayOwner>, debug: bool) -> Result<Arc<System>> {
        let display = owner.map(DisplayOwner::display).transpose()?.unwrap_or_default();
        let mut systems = self.0.systems.lock();
        systems.retain(|system| system.strong_count() > 0);
        let fits = |system: &Arc<System>| {
            Arc::ptr_eq(&system.provider, provider) && system.display == display && system.debug == debug
        };
        if let Some(system) = systems.iter().filter_map(|system| system.upgrade()).find(fits) {
            return Ok(system);
        }
        let system = self.watching_for_crash(&provider.name, || System::start(provider, owner, debug));
        let system = Arc::new(system.map_err(|error| unavailable(provider, error))?);
        systems.push(Arc::downgrade(&system));
        Ok(system)
    }
}

fn is_any(wanted: &str) -> bool {
    wanted.trim().is_empty() || wanted.trim().eq_ignore_ascii_case("auto")
}

fn matches(adapter: &Adapter, wanted: &str) -> bool {
    let wanted = wanted.trim().to_lowercase();
    is_any(&wanted)
        || adapter.kind.name().eq_ignore_ascii_case(&wanted)
        || adapter.name.to_lowercase().contains(&wanted)
}

pub(super) fn unavailable(provider: &Provider, cause: Error) -> Error {
    if cause.kind() == ErrorKind::WouldBlock {
        return cause.or_else_await("Root::open_async");
    }
    Error::new(ErrorKind::Unavailable, format_args!("the {} backend cannot start: {cause}", provider.name))
}
