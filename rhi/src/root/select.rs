//! Opening a device on the first backend of the order that works.

use super::{
    Provider, Root,
    adapter::{Fit, unavailable},
    order::Order,
};
use crate::{Adapter, Device, DeviceDesc, Error, ErrorKind, Result, backend::System};
use std::sync::Arc;

/// A backend that was considered and not taken.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Its name.
    pub backend: String,
    /// Why not.
    pub error: Error,
}

impl Root {
    /// Opens a device.
    ///
    /// The backend is the one that `desc` names, or else the one in `RHI_BACKEND`, or else the one in `rhi.toml`, or else
    /// `auto`. A name from the first two is the only one tried, unless it is a list such as `"gl,vulkan"` or `"gl,auto"`.
    /// `auto` takes the first backend with a hardware adapter, then the first with a software one, and never `null`.
    ///
    /// An error tells why each backend failed. After a success, those that were passed over are logged.
    pub fn open(&self, desc: &DeviceDesc) -> Result<Device> {
        self.open_with_attempts(desc).map(|(device, _)| device)
    }

    /// Like [`Root::open`], and also gives the backends that were passed over.
    pub fn open_with_attempts(&self, desc: &DeviceDesc) -> Result<(Device, Vec<Attempt>)> {
        self.check_config()?;
        let Order { names, beats_file } = self.order(desc);
        let mut search = Search { root: self, desc, attempts: Vec::new(), outdone: Vec::new() };
        let device = names.iter().find_map(|name| search.among(self.resolve(name, beats_file)));
        let Search { mut attempts, outdone, .. } = search;
        if let Some(device) = device {
            for Attempt { backend, error } in &attempts {
                // Where it cannot exist and was not asked for, its absence is no cause for alarm.
                let is_expected = !cfg!(windows) && backend == "dx12" && names == ["auto"];
                log::log!(if is_expected { log::Level::Debug } else { log::Level::Warn }, "{error}");
            }
            attempts.extend(outdone);
            self.device_opened();
            device.trace_as_environment_asks();
            return Ok((device, attempts));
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

struct Search<'a> {
    root: &'a Root,
    desc: &'a DeviceDesc,
    attempts: Vec<Attempt>,
    /// Backends that would have worked, with a lesser adapter.
    outdone: Vec<Attempt>,
}

impl Search<'_> {
    /// Opens the candidate with the best adapter. Drivers are started only until one has the wanted adapter.
    fn among(&mut self, candidates: Vec<(String, Result<Arc<Provider>>)>) -> Option<Device> {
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

    fn open(&mut self, system: &Arc<System>, adapter: &Adapter) -> Option<Device> {
        let (root, desc) = (self.root, self.desc);
        let device = root.watching_for_crash(&adapter.backend, || Device::open(root, system, adapter, desc));
        self.note(&adapter.backend, device.map_err(|error| unavailable(&system.provider, error)))
    }

    fn note<T>(&mut self, backend: &str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.attempts.push(Attempt { backend: backend.into(), error })).ok()
    }
}
