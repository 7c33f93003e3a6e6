//! The child process: it keeps its devices open and runs the cases that it is asked for.

use super::{CLOSE, Findings, MARK, Reply};
use crate::{
    AdapterSummary, CaseResult, Status,
    case::{Case, Outcome, Stop},
    cases,
    gpu::Gpu,
};
use anyhow::{Context, Result};
use rhi::{Adapter, DeviceDesc, Features, Root, Support};
use std::{
    collections::{HashMap, hash_map::Entry},
    io::{self, Write},
    process,
    sync::mpsc::{self, Receiver},
    thread,
};

/// Answers a [`Run`](crate::Run) on the standard input and output, with devices that are opened as `desc` says.
///
/// `root` is a `Result` so that the run can tell why there is none. The process exits if the run goes away.
pub fn serve(root: rhi::Result<Root>, desc: &DeviceDesc) -> Result<()> {
    let requests = requests();
    let mut devices = match root.and_then(|root| Devices::open(root, desc.clone().debug(true))) {
        Ok(devices) => devices,
        Err(error) => return send(&Reply::Unavailable(error.to_string())),
    };
    let Adapter { backend, name, driver, api, .. } = devices.adapter.clone();
    send(&Reply::Ready(AdapterSummary { backend, name, driver, api }))?;

    let cases: HashMap<_, _> = cases::all().into_iter().map(|case| (case.name.clone(), case)).collect();
    for name in requests.iter().take_while(|request| request != CLOSE) {
        let case = cases.get(&name).with_context(|| format!("there is no case {name:?}"))?;
        send(&Reply::Done(devices.run(case)))?;
    }
    Ok(())
}

/// Reads on a thread of its own, so that even a worker that hangs ends with its parent.
fn requests() -> Receiver<String> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        process::exit(1);
    });
    requests
}

fn send(reply: &Reply) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(format!("{MARK}{}\n", serde_json::to_string(reply)?).as_bytes())?;
    Ok(output.flush()?)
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
            let outcome = (case.body)(gpu);
            let idle = gpu.wait_idle();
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
