//! Opening a device on the first backend of the order that works.

use super::{
    Root,
    adapter::{Fit, unavailable},
    names,
    order::Order,
};
use crate::{
    Error, ErrorKind, Result,
    backend::{Adapter, DeviceDesc, Provider, System},
};
use std::{fmt, future::poll_fn, sync::Arc, task::Poll};

/// A backend that was considered and not taken.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Its name.
    pub backend: String,
    /// Why not.
    pub error: Error,
}

/// The adapter that [`Root::probe`] chose. Its driver keeps running, so a device then opens sooner.
#[derive(Clone)]
pub struct Probe {
    adapter: Adapter,
    system: Arc<System>,
    /// Last, so that plugins stop after the driver.
    _root: Root,
}

impl Probe {
    /// The one that was chosen.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Every adapter of its backend.
    pub fn adapters(&self) -> &[Adapter] {
        &self.system.adapters
    }
}

impl fmt::Debug for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a probe of {} on {}", self.adapter.name, self.adapter.backend)
    }
}

/// Tries again whenever a page's backend has news, until the browser has given what `open` asks for.
pub(crate) async fn once_answered<T>(mut open: impl FnMut() -> Result<T>) -> Result<T> {
    poll_fn(|context| match open() {
        Err(error) if error.kind() == ErrorKind::WouldBlock => {
            rhi_abi::sdk::wake_on_progress(context.waker());
            Poll::Pending
        }
        outcome => Poll::Ready(outcome),
    })
    .await
}

/// Opens a device on one adapter.
type Open<D> = fn(&Root, &Arc<System>, &Adapter, &DeviceDesc) -> Result<D>;

impl Root {
    /// Chooses a backend and an adapter as [`Root::open`] does, and opens no device. It is for a program that asks for
    /// features and limits by what the adapter has.
    pub fn probe(&self, desc: &DeviceDesc) -> Result<Probe> {
        let describe: Open<_> = |root, system, adapter, desc| {
            Ok(Probe { adapter: adapter.seen_by(desc), system: system.clone(), _root: root.clone() })
        };
        self.select(desc, describe).map(|(probe, _)| probe)
    }

    /// Gives the first device that `open` makes, and the backends that were passed over.
    pub(crate) fn select<D>(&self, desc: &DeviceDesc, open: Open<D>) -> Result<(D, Vec<Attempt>)> {
        self.check_config()?;
        let Order { names, beats_file } = self.order(desc);
        let mut search = Search { root: self, desc, open, attempts: Vec::new(), outdone: Vec::new() };
        let device = names.iter().find_map(|name| search.among(self.resolve(name, beats_file)));
        let Search { mut attempts, outdone, .. } = search;
        if let Some(device) = device {
            for Attempt { backend, error } in &attempts {
                // Where it cannot exist and was not asked for, its absence is no cause for alarm.
                let is_expected = names::needs_another_system(backend).is_some() && names == ["auto"];
                log::log!(if is_expected { log::Level::Debug } else { log::Level::Warn }, "{error}");
            }
            attempts.extend(outdone);
            return Ok((device, attempts));
        }

        if let Some(pending) = attempts.iter().find(|attempt| attempt.error.kind() == ErrorKind::WouldBlock) {
            return Err(pending.error.clone());
        }
        let mut retried = false;
        for marker in attempts.iter().filter_map(|attempt| self.crash_marker(&attempt.backend)) {
            // Nothing else works, so a crash that was a one-off must not bar the backend for good.
            retried |= std::fs::remove_file(marker).is_ok();
        }
        let retry = if retried { "\nthe next launch will try again" } else { "" };
        if attempts.len() == 1 && names != ["auto"] {
            let error = attempts.remove(0).error;
            return Err(Error::new(error.kind(), format_args!("{error}{retry}")));
        }
        let failures: String = attempts.iter().map(|attempt| format!("\n  {}", attempt.error)).collect();
        let message = format_args!("no backend can draw here; {}{failures}{retry}", self.inventory());
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

struct Search<'a, D> {
    root: &'a Root,
    desc: &'a DeviceDesc,
    open: Open<D>,
    attempts: Vec<Attempt>,
    /// Backends that would have worked, with a lesser adapter.
    outdone: Vec<Attempt>,
}

impl<D> Search<'_, D> {
    /// Opens the candidate with the best adapter. Drivers are started only until one has the wanted adapter.
    fn among(&mut self, candidates: Vec<(String, Result<Arc<Provider>>)>) -> Option<D> {
        let mut lesser = Vec::new();
        let mut device = candidates.into_iter().find_map(|(name, provider)| {
            if self.attempts.iter().any(|attempt| attempt.backend == name) {
                return None;
            }
            let chosen = provider.and_then(|provider| self.root.choose_adapter(&provider, self.desc));
            let (system, adapter) = self.note(&name, chosen)?;
            match self.root.fit(&adapter, self.desc) {
                Fit::Wanted => return self.open(&system, &adapter),
                fit => lesser.push((fit, system, adapter)),
            }
            None
        });
        lesser.sort_by_key(|(fit, ..)| *fit);
        for (_, system, adapter) in lesser {
            if device.is_none() {
                device = self.open(&system, &adapter);
            } else {
                let Adapter { backend, name, .. } = adapter;
                let message =
                    format_args!("the {backend} backend has only {name}, and another suits as well or better");
                self.outdone.push(Attempt { error: Error::new(ErrorKind::Unavailable, message), backend });
            }
        }
        device
    }

    fn open(&mut self, system: &Arc<System>, adapter: &Adapter) -> Option<D> {
        let (root, desc) = (self.root, self.desc);
        let device = root.watching_for_crash(&adapter.backend, || (self.open)(root, system, adapter, desc));
        self.note(&adapter.backend, device.map_err(|error| unavailable(&system.provider, error)))
    }

    fn note<T>(&mut self, backend: &str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.attempts.push(Attempt { backend: backend.into(), error })).ok()
    }
}
