//! What `rhi info` knows, in the shape of its JSON.

use rhi::{Features, Format, Root};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

#[derive(Serialize)]
pub struct Report {
    pub version: &'static str,
    pub abi: String,
    pub plugins: Vec<Plugin>,
    /// The files that start only when a program asks for one of their interfaces.
    pub waiting: Vec<String>,
    pub skipped: Vec<Skipped>,
    pub backends: Vec<Backend>,
}

#[derive(Serialize)]
pub struct Plugin {
    /// `None` if it is linked in.
    pub path: Option<String>,
    pub provides: Vec<String>,
}

#[derive(Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Backend {
    pub name: String,
    pub description: String,
    pub path: Option<String>,
    /// Why `auto` passes it over.
    pub barred: Option<String>,
    /// Why it does not start here.
    pub error: Option<String>,
    pub adapters: Vec<Adapter>,
}

#[derive(Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    pub kind: String,
    pub api: String,
    pub driver: String,
    pub vendor_id: u32,
    pub device_id: u32,
    /// `native`, `emulated` or `absent` for each.
    pub features: BTreeMap<String, String>,
    pub limits: BTreeMap<String, u64>,
    pub formats: BTreeMap<String, Vec<String>>,
}

impl Report {
    pub fn new(root: &Root, probe: impl Fn(&str) -> anyhow::Result<Vec<Adapter>>) -> Self {
        let text = |path: &Path| path.display().to_string();
        let plugin = |info: rhi::PluginInfo| Plugin { path: info.path.as_deref().map(text), provides: info.provides };
        let skipped = |file: rhi::SkippedPlugin| Skipped { path: text(&file.path), reason: file.error.to_string() };
        let backend = |info: rhi::BackendInfo| {
            let (adapters, error) = match probe(&info.name) {
                Ok(adapters) => (adapters, None),
                Err(error) => (Vec::new(), Some(format!("{error:#}"))),
            };
            Backend {
                path: info.path.as_deref().map(text),
                name: info.name,
                description: info.description,
                barred: info.barred.map(|reason| reason.to_string()),
                error,
                adapters,
            }
        };
        // First, since this starts the backends that were waiting.
        let backends = root.backends().into_iter().map(backend).collect();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            abi: rhi::ABI_VERSION.to_string(),
            plugins: root.plugins().into_iter().map(plugin).collect(),
            waiting: root.waiting().iter().map(|path| text(path)).collect(),
            skipped: root.skipped().into_iter().map(skipped).collect(),
            backends,
        }
    }
}

impl Adapter {
    pub fn draws(&self) -> bool {
        self.features.get("DRAW").is_some_and(|support| support != "absent")
    }

    pub fn new(adapter: &rhi::Adapter) -> Self {
        let feature =
            |(name, feature): (&str, _)| (name.into(), format!("{:?}", adapter.support(feature)).to_lowercase());
        let format = |&format: &Format| {
            (format.name().into(), adapter.format_support(format).iter_names().map(|(name, _)| name.into()).collect())
        };
        Self {
            name: adapter.name.clone(),
            kind: adapter.kind.name().to_lowercase(),
            api: adapter.api.clone(),
            driver: adapter.driver.clone(),
            vendor_id: adapter.vendor_id,
            device_id: adapter.device_id,
            // A probe has no display to present to, and a warning is no ability.
            features: (Features::all() - Features::PRESENT - Features::WARNINGS).iter_names().map(feature).collect(),
            limits: adapter.limits.entries().map(|(name, value)| (name.into(), value)).collect(),
            formats: Format::ALL.iter().filter(|&&format| format != Format::None).map(format).collect(),
        }
    }
}
