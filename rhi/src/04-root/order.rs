//! Which backends there are, which are allowed, and in what order they are tried.

use super::{Root, names};
use crate::{
    Error, ErrorKind, Result,
    backend::{DeviceDesc, Provider},
};
use rhi_abi::RENDER_SYSTEM;
use std::{env, path::PathBuf, sync::Arc};

/// A registered backend. Its driver has not necessarily been started.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// The name that opens it.
    pub name: String,
    /// One line for people.
    pub description: String,
    /// Its plugin's file, or `None` if it is linked in.
    pub path: Option<PathBuf>,
    /// Why `auto` passes it over: it is switched off, or it crashed an earlier launch.
    pub barred: Option<Error>,
}

/// The canonical names to try, where `auto` stands for every other backend that draws.
pub(super) struct Order {
    pub names: Vec<String>,
    /// Whether they come from the program or the environment, and so beat the file's switches.
    pub beats_file: bool,
}

/// Where `auto` tries a backend: the system's own API first, then other people's plugins, and `null` never.
fn rank(name: &str) -> usize {
    let preferred: &[_] = match env::consts::OS {
        "windows" => &["dx12", "vulkan", "gl", "wgpu", "gles"],
        "macos" | "ios" => &["wgpu", "vulkan", "gl", "gles"],
        "android" => &["vulkan", "gles", "gl", "wgpu"],
        _ => &["vulkan", "gl", "wgpu", "gles"],
    };
    preferred.iter().position(|&known| known == name).unwrap_or(preferred.len() + usize::from(name == "null"))
}

impl Root {
    /// The registered backends, in the order in which `auto` tries them.
    pub fn backends(&self) -> Vec<BackendInfo> {
        let describe = |provider: Arc<Provider>| BackendInfo {
            name: provider.name.clone(),
            description: provider.description.clone(),
            path: provider.path.clone(),
            barred: self.check_for_auto(&provider.name).err(),
        };
        self.render_systems().into_iter().map(describe).collect()
    }

    /// Switches a backend on or off, whatever `rhi.toml` says. One that is off is refused even when it is named.
    pub fn allow_backend(&self, name: &str, allowed: bool) {
        self.0.state.lock().allowed.insert(names::canonical(name), allowed);
    }

    /// Refuses a misspelt backend in `rhi.toml`, which can be told only once the plugins are loaded and linked.
    /// [`Root::open`] begins with this.
    pub fn check_config(&self) -> Result<()> {
        let (registered, config) = (self.render_systems(), self.0.state.lock().config.clone());
        config.check_names(&registered.iter().map(|provider| provider.name.as_str()).collect::<Vec<_>>())
    }

    /// The backend that somebody has named.
    pub(crate) fn backend(&self, name: &str) -> Result<Arc<Provider>> {
        let (wanted, registered) = (names::canonical(name), self.render_systems());
        let Some(provider) = registered.iter().find(|provider| names::canonical(&provider.name) == wanted) else {
            let nearest = names::nearest_backend(&wanted, registered.iter().map(|provider| provider.name.as_str()));
            let hint = names::advice(&wanted, nearest.filter(|_| !names::is_usual(&wanted)));
            let hint = names::needs_another_system(&wanted).map_or(hint, |why| format!(" ({why})"));
            let message = format_args!("there is no backend {name:?}{hint}; {}", self.inventory());
            return Err(Error::new(ErrorKind::UnknownBackend, message));
        };
        self.check_allowed(&provider.name, true).map(|()| provider.clone())
    }

    /// The allowed backends that draw: those that `desc` leads to in their order, and then the rest, unless the
    /// configuration gives a list of fallbacks.
    pub(crate) fn fallback_order(&self, desc: &DeviceDesc) -> Vec<Arc<Provider>> {
        let Order { names, beats_file } = self.order(desc);
        let named = names.iter().flat_map(|name| self.resolve(name, beats_file));
        let fallbacks = self.fallbacks().into_iter().flat_map(|name| self.resolve(&name, false));
        let mut order = Vec::<Arc<Provider>>::new();
        for provider in named.chain(fallbacks).filter_map(|(_, provider)| provider.ok()) {
            if provider.name != "null" && order.iter().all(|earlier| earlier.name != provider.name) {
                order.push(provider);
            }
        }
        order
    }

    /// The program beats `RHI_BACKEND`, which beats the file.
    pub(super) fn order(&self, desc: &DeviceDesc) -> Order {
        let variable = env::var_os("RHI_BACKEND").map(|value| value.to_string_lossy().into_owned());
        let mut lists = desc.backend.iter().chain(&variable).map(|typed| names::list(typed).collect::<Vec<_>>());
        if let Some(names) = lists.find(|names| !names.is_empty()) {
            return Order { names, beats_file: true };
        }
        let mut names: Vec<_> = self.0.state.lock().config.backend.iter().map(|entry| entry.name.clone()).collect();
        names.extend(self.fallbacks());
        Order { names: if names.is_empty() { vec!["auto".into()] } else { names }, beats_file: false }
    }

    fn fallbacks(&self) -> Vec<String> {
        let listed = self.0.state.lock().config.fallback.clone();
        listed.map_or_else(|| vec!["auto".into()], |listed| listed.into_iter().map(|entry| entry.name).collect())
    }

    /// The backends that one name of an order stands for, each with its provider or the reason not to try it.
    pub(super) fn resolve(&self, name: &str, beats_file: bool) -> Vec<(String, Result<Arc<Provider>>)> {
        if name == "auto" {
            let drawing = self.render_systems().into_iter().filter(|provider| provider.name != "null");
            return drawing.map(|it| (it.name.clone(), self.check_for_auto(&it.name).map(|()| it))).collect();
        }
        let check = |it: Arc<Provider>| (it.name.clone(), self.check_usable(&it.name, beats_file).map(|()| it));
        vec![self.backend(name).map_or_else(|error| (name.into(), Err(error)), check)]
    }

    pub(super) fn inventory(&self) -> String {
        let names: Vec<_> = self.render_systems().into_iter().map(|provider| provider.name.clone()).collect();
        let skipped = self.skipped_lines();
        if names.is_empty() {
            format!("no backend plugin is loaded{skipped}")
        } else {
            format!("the known backends are {}{skipped}", names.join(", "))
        }
    }

    fn render_systems(&self) -> Vec<Arc<Provider>> {
        let mut providers = self.providers(Some(RENDER_SYSTEM));
        providers.sort_by_key(|provider| rank(&provider.name));
        providers
    }

    fn check_for_auto(&self, backend: &str) -> Result<()> {
        self.check_usable(backend, false)?;
        if backend == "gles" && !self.has_switch(backend) {
            self.check_usable("gl", false).map_err(|error| error.during("gles starts the same driver as gl"))?;
        }
        Ok(())
    }

    fn has_switch(&self, backend: &str) -> bool {
        let state = self.0.state.lock();
        state.allowed.contains_key(backend) || state.config.allows(backend).is_some()
    }

    fn check_usable(&self, backend: &str, beats_file: bool) -> Result<()> {
        self.check_allowed(backend, beats_file).and_then(|()| self.check_no_crash(backend))
    }

    fn check_allowed(&self, backend: &str, beats_file: bool) -> Result<()> {
        let (state, name) = (self.0.state.lock(), names::canonical(backend));
        let by = match state.allowed.get(&name) {
            Some(false) => "by the program",
            None if !beats_file && state.config.allows(&name) == Some(false) => "in the configuration",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Unavailable, format_args!("the {backend} backend is switched off {by}")))
    }

    fn check_no_crash(&self, backend: &str) -> Result<()> {
        let Some(marker) = self.crash_marker(backend) else { return Ok(()) };
        let message = format_args!(
            "the {backend} backend is skipped, since it crashed while starting in an earlier launch (noted in {})",
            marker.display()
        );
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}
