//! Running the cases that a worker is asked for, on devices that stay open.

use super::{Findings, Reply};
use crate::{
    AdapterSummary, CaseResult, Status,
    case::{Case, Outcome, Stop},
    cases,
    gpu::Gpu,
    waiting,
};
use anyhow::{Context, Result};
use rhi::{Adapter, DeviceDesc, Features, Root, Support};
use std::collections::{HashMap, hash_map::Entry};

/// The part of a worker that calls the backend. Its answers are lines for [`relay`](crate::relay).
pub struct Answerer {
    devices: Result<Devices, String>,
    cases: HashMap<String, Case>,
}

impl Answerer {
    /// `root` is a `Result` so that the run can tell why there is none.
    pub fn new(root: rhi::Result<Root>, desc: &DeviceDesc) -> Self {
        let devices = root.and_then(|root| Devices::open(root, desc.clone().debug(true))).map_err(|it| it.to_string());
        Self { devices, cases: cases::all().into_iter().map(|case| (case.name.clone(), case)).collect() }
    }

    /// Runs the case of this name. Without one, it tells of the adapter.
    pub fn answer(&mut self, name: Option<&str>) -> Result<String> {
        Ok(serde_json::to_string(&match (&mut self.devices, name) {
            (Err(cause), _) => Reply::Unavailable(cause.clone()),
            (Ok(devices), None) => {
                let Adapter { backend, name, driver, api, .. } = devices.adapter.clone();
                Reply::Ready(AdapterSummary { backend, name, driver, api })
            }
            (Ok(devices), Some(name)) => {
                Reply::Done(devices.run(self.cases.get(name).with_context(|| format!("there is no case {name:?}"))?))
            }
        })?)
    }
}

/// A device for each set of opt-in features, so that a case cannot lean on one that it did not name.
struct Devices {
    /// By what they have, and what is emulated by force.
    open: HashMap<[Features; 2], Gpu>,
    adapter: Adapter,
    desc: DeviceDesc,
    root: Root,
}

impl Devices {
    fn open(root: Root, desc: DeviceDesc) -> rhi::Result<Self> {
        let portable = Gpu::open(&root, desc.clone())?;
        let adapter = portable.adapter();
        // A feature that only another adapter has must not move a case there.
        let desc = desc.backend(&adapter.backend).adapter(&adapter.name);
        Ok(Self { open: HashMap::from([(Default::default(), portable)]), adapter, desc, root })
    }

    fn for_case(&mut self, &Case { features, native, emulated, .. }: &Case) -> Outcome<&Gpu> {
        Stop::unless_offered(features, self.adapter.features())?;
        if let Some((name, _)) = native.iter_names().find(|(_, it)| self.adapter.support(*it) != Support::Native) {
            return Err(Stop::Lacks(format!("{name} of its own")));
        }
        let desc = self.desc.clone().features(features).emulated_features(emulated);
        Ok(match self.open.entry([features & Features::OPT_IN, emulated]) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Gpu::open(&self.root, desc)?),
        })
    }

    fn run(&mut self, case: &Case) -> Findings {
        let mut reports = Vec::new();
        let outcome = self.for_case(case).and_then(|gpu| {
            let outcome = (case.body)(gpu).map_err(|stop| waiting::weigh(case, stop));
            let idle = waiting::idle(gpu);
            reports = gpu.take_debug_reports();
            idle.map_err(Stop::from).and(outcome)
        });
        if outcome.as_ref().is_err_and(Stop::lost_the_device) {
            self.open.clear();
        }
        let has_wrong_values = matches!(outcome, Err(Stop::Wrong(..)));
        let (status, message, pictures) = match outcome {
            Ok(()) => (Status::Passed, String::new(), None),
            Err(Stop::Lacks(what)) => (Status::Skipped, format!("the adapter lacks {what}"), None),
            Err(Stop::Error(error)) => (Status::Failed, error.to_string(), None),
            Err(Stop::Wrong(message, pictures)) => (Status::Failed, message, pictures.map(|pictures| *pictures)),
        };
        let result = CaseResult { pictures, ..CaseResult::new(&case.name, status, message) };
        Findings { result, has_wrong_values, reports }
    }
}
