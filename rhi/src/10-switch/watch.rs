//! Following the files of shaders and of the backend's plugin.

use crate::{Result, device::Device, shader::Shader};
use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};
use web_time::Instant;

const INTERVAL: Duration = Duration::from_millis(100);

/// Reloads a device's shaders, and optionally its plugin, as their files change.
///
/// It follows each shader that a live pipeline runs and that knows its [file](crate::ShaderDesc::file), and the
/// files that it includes. Each keeps its defines.
#[derive(Debug)]
pub struct Watcher {
    device: Device,
    follows_plugin: bool,
    files: HashMap<PathBuf, Stamps>,
    /// Each shader whose new code was refused, with the files that that code includes.
    refused: Vec<(Shader, Vec<PathBuf>)>,
    next_look: Instant,
}

/// A changed file, and what came of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reload {
    /// The file.
    pub path: PathBuf,
    /// After an error the old code runs on, and the file is tried again when it next changes.
    pub result: Result<()>,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

#[derive(Debug)]
struct Stamps {
    loaded: Stamp,
    last_seen: Stamp,
}

impl Watcher {
    /// Follows the device's shaders.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            follows_plugin: false,
            files: HashMap::new(),
            refused: Vec::new(),
            next_look: Instant::now(),
        }
    }

    /// Follows the plugin of the backend in use too. A reload may ask for [new windows](crate::Surface::needs_new_window).
    ///
    /// # Safety
    /// As for [`Root::load`](crate::Root::load), of whatever that file comes to hold.
    #[must_use]
    pub unsafe fn with_plugin(self) -> Self {
        Self { follows_plugin: true, ..self }
    }

    /// Reloads what has changed since it was first seen here. Call it once a frame: it looks at the files ten times a
    /// second at most.
    pub fn poll(&mut self) -> Vec<Reload> {
        let mut reloads = Vec::new();
        if Instant::now() < self.next_look {
            return reloads;
        }
        let shaders = self.device.0.store.shaders_in_use();
        self.refused.retain(|(shader, _)| shaders.contains(shader));
        let mut readers = BTreeMap::<_, Vec<_>>::new();
        let followed = shaders.iter().map(|shader| (shader.clone(), shader.files())).chain(self.refused.clone());
        for (shader, paths) in followed {
            paths.into_iter().for_each(|path| readers.entry(path).or_default().push(shader.clone()));
        }
        for (path, mut shaders) in readers {
            if self.has_changed(&path) {
                shaders.sort_by_key(Shader::address);
                shaders.dedup();
                // One permutation may be wrong while the others are right.
                let results: Vec<_> = shaders.into_iter().map(|shader| self.reread(shader)).collect();
                reloads.push(Reload { path, result: results.into_iter().collect() });
            }
        }
        let plugin = self.device.gpu().driver.system.provider.path.clone();
        if let Some(path) = plugin.filter(|path| self.follows_plugin && self.has_changed(path)) {
            // SAFETY: promised to `with_plugin`.
            reloads.push(Reload { path, result: unsafe { self.device.reload_plugin() }.map(drop) });
        }
        self.next_look = Instant::now() + INTERVAL;
        reloads
    }

    fn reread(&mut self, shader: Shader) -> Result<()> {
        let (result, included) = shader.reread(&self.device.0.root, |code| self.device.reload_shader(&shader, code));
        for path in &included {
            self.files.entry(path.clone()).or_insert_with(|| Stamps { loaded: stamp(path), last_seen: stamp(path) });
        }
        self.refused.retain(|(refused, _)| *refused != shader);
        self.refused.extend(result.is_err().then_some((shader, included)));
        result
    }

    /// A file counts once it is the same at two looks in a row, so that one still being written is left alone.
    fn has_changed(&mut self, path: &Path) -> bool {
        let stamp = stamp(path);
        let stamps = self.files.entry(path.to_owned()).or_insert(Stamps { loaded: stamp, last_seen: stamp });
        let is_steady = std::mem::replace(&mut stamps.last_seen, stamp) == stamp;
        is_steady && stamp.is_some() && std::mem::replace(&mut stamps.loaded, stamp) != stamp
    }
}
