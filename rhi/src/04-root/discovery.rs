//! Finding plugin files.

use super::{Root, SkippedPlugin, cannot_load, config::Config, loader, refuse};
use crate::{Error, Result};
use rhi_abi::InterfaceId;
use std::{
    collections::HashMap,
    env::{
        self,
        consts::{ARCH, DLL_EXTENSION, DLL_PREFIX, OS},
    },
    io,
    path::{self, Path, PathBuf},
    time::SystemTime,
};

/// Changes when a file is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp(Option<(u64, SystemTime)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok())
    }
}

/// Where a root looks, and what it has met there.
#[derive(Default)]
pub(super) struct Found {
    places: Vec<Place>,
    /// A scan leaves these files alone until they change.
    seen: HashMap<PathBuf, Stamp>,
    waiting: Vec<Waiting>,
    skipped: Vec<SkippedPlugin>,
}

/// An absolute path whose libraries the program has promised to trust, now and later.
#[derive(Clone, PartialEq)]
enum Place {
    /// A folder or file that somebody asked for, so its absence is reported.
    Named(PathBuf),
    /// A folder that need not exist.
    Usual(PathBuf),
    /// Cargo's `deps`, which holds other libraries too.
    Built(PathBuf),
}

/// A plugin that starts when one of its interfaces is first asked for.
struct Waiting {
    path: PathBuf,
    interfaces: Vec<InterfaceId>,
    from_copy: bool,
}

impl Found {
    /// Takes a file off the lists of those that are not running.
    pub fn settle(&mut self, path: &Path) {
        let is_other = |other: &Path| other != path && !dunce::canonicalize(other).is_ok_and(|other| other == path);
        self.waiting.retain(|waiting| is_other(&waiting.path));
        self.skipped.retain(|skipped| is_other(&skipped.path));
    }
}

impl Place {
    fn path(&self) -> &Path {
        let (Self::Named(path) | Self::Usual(path) | Self::Built(path)) = self;
        path
    }

    fn libraries(&self) -> io::Result<Vec<PathBuf>> {
        let prefix = match self {
            Self::Named(path) if !path.metadata()?.is_dir() => return Ok(vec![path.clone()]),
            Self::Usual(folder) if !folder.is_dir() => return Ok(Vec::new()),
            Self::Built(_) => format!("{DLL_PREFIX}rhi_plugin_"),
            _ => String::new(),
        };
        let mut files = Vec::new();
        for entry in self.path().read_dir()? {
            let entry = entry?;
            let name = PathBuf::from(entry.file_name());
            let is_library = name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(DLL_EXTENSION));
            if is_library && name.to_string_lossy().starts_with(&prefix) {
                files.push(entry.path());
            }
        }
        files.sort();
        Ok(files)
    }
}

impl Root {
    /// Loads the plugins that are installed with the program, and never looks in the working directory. Of two that
    /// register the same name, the earlier in this list wins:
    ///
    /// 1. the folders and files in `RHI_PLUGIN_PATH`;
    /// 2. those named by the `rhi.toml` beside the program, which is read unless [`Root::configure`] has been called;
    /// 3. `plugins/<os>-<arch>/` and `plugins/` beside the program;
    /// 4. for a program in cargo's target folder, the `rhi_plugin_*` libraries that cargo built.
    ///
    /// Plugins that fail are listed by [`Root::skipped`], and the rest load. A mistake in `rhi.toml` is an error.
    ///
    /// # Safety
    /// As for [`Root::load`], for each library that is in those places now or is put there later.
    pub unsafe fn discover(&self) -> Result<()> {
        let Some(program) = loader::program()? else { return Ok(()) };
        let home = program.parent().unwrap_or(&program);
        // An empty entry would stand for the working directory.
        let listed = env::var_os("RHI_PLUGIN_PATH").unwrap_or_default();
        self.add_places(env::split_paths(&listed).filter_map(|entry| path::absolute(entry).ok()).map(Place::Named));
        let config = home.join("rhi.toml");
        if config.exists() && !self.0.state.lock().config.is_read() {
            // SAFETY: the caller's promise.
            unsafe { self.configure(config) }?;
        }
        let plugins = home.join("plugins");
        // Programs are in the profile's folder, and tests and examples one below. Only `deps` is always up to date.
        let profile = home.ancestors().take(2).find(|folder| folder.join(".fingerprint").is_dir());
        let built = profile.map(|profile| Place::Built(profile.join("deps")));
        self.add_places([plugins.join(format!("{OS}-{ARCH}")), plugins].map(Place::Usual).into_iter().chain(built));
        Ok(())
    }

    /// Takes the choice of backend from a file in the form of `rhi.toml`, and loads the plugins that it names.
    ///
    /// # Safety
    /// As for [`Root::load`], for each library that is in the places it names now or is put there later.
    pub unsafe fn configure(&self, file: impl AsRef<Path>) -> Result<()> {
        let config = Config::read(file.as_ref())?;
        let places = config.plugins.clone();
        self.0.state.lock().config = config;
        self.add_places(places.into_iter().map(Place::Named));
        Ok(())
    }

    /// Loads every library in one folder. Those that fail are listed by [`Root::skipped`], and the rest load.
    ///
    /// # Safety
    /// As for [`Root::load`], for each library that is in the folder now or is put there later.
    pub unsafe fn load_folder(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        let absolute = folder.read_dir().and_then(|_| path::absolute(folder));
        let absolute = absolute
            .map_err(|error| refuse(format_args!("cannot read the plugin folder {}: {error}", folder.display())))?;
        self.add_places([Place::Named(absolute)]);
        Ok(())
    }

    /// Looks again wherever this root has looked, and takes up the files that are new, or that failed and have changed.
    /// Returns whether there was a usable one. It only lists folders otherwise, so a game can call it every second.
    pub fn rescan(&self) -> bool {
        let _changing = self.0.changing.lock();
        let places = {
            let found = &mut self.0.state.lock().found;
            found.seen.retain(|path, _| path.exists());
            found.waiting.retain(|waiting| waiting.path.exists());
            let is_named = |path: &Path| found.places.iter().any(|place| place.path() == path);
            found.skipped.retain(|skipped| skipped.path.exists() || is_named(&skipped.path));
            found.places.clone()
        };
        // A file that arrives while the program runs may well be written again.
        places.iter().fold(false, |any, place| self.scan(place, true) | any)
    }

    /// The plugin files and folders that could not be used.
    pub fn skipped(&self) -> Vec<SkippedPlugin> {
        self.0.state.lock().found.skipped.clone()
    }

    /// The plugin files that were found, and that start only when one of their interfaces is asked for.
    pub fn waiting(&self) -> Vec<PathBuf> {
        self.0.state.lock().found.waiting.iter().map(|waiting| waiting.path.clone()).collect()
    }

    /// The end of a message about something that no plugin provides.
    pub(super) fn skipped_lines(&self) -> String {
        self.skipped().iter().map(|skipped| format!("\n  {}", skipped.error)).collect()
    }

    pub(super) fn start_waiting(&self, interface: InterfaceId) {
        let _changing = self.0.changing.lock();
        let is_due = |waiting: &mut Waiting| waiting.interfaces.contains(&interface);
        let due: Vec<_> = self.0.state.lock().found.waiting.extract_if(.., is_due).collect();
        for Waiting { path, from_copy, .. } in due {
            // SAFETY: it was found in a place, which is trusted.
            if let Err(error) = unsafe { self.load_file(&path, from_copy) } {
                self.skip(path, error);
            }
        }
    }

    fn add_places(&self, places: impl IntoIterator<Item = Place>) {
        let _changing = self.0.changing.lock();
        for place in places {
            self.scan(&place, false);
            let known = &mut self.0.state.lock().found.places;
            if !known.contains(&place) {
                known.push(place);
            }
        }
    }

    fn scan(&self, place: &Place, from_copy: bool) -> bool {
        let files = match place.libraries() {
            Ok(files) => files,
            Err(error) => {
                self.skip(place.path().to_owned(), cannot_load(place.path(), refuse(error)));
                return false;
            }
        };
        if place.path().is_dir() {
            self.0.state.lock().found.skipped.retain(|skipped| skipped.path != place.path());
        }
        let mut any = false;
        for path in files {
            let stamp = Stamp::of(&path);
            let is_new = self.0.state.lock().found.seen.insert(path.clone(), stamp) != Some(stamp);
            if is_new && !dunce::canonicalize(&path).is_ok_and(|path| self.has_started(&path)) {
                any |= self.take_up(&path, from_copy).map_err(|error| self.skip(path, error)).is_ok();
            }
        }
        any
    }

    fn take_up(&self, path: &Path, from_copy: bool) -> Result<()> {
        self.0.state.lock().found.settle(path);
        let interfaces = loader::on_demand(path).map_err(|error| cannot_load(path, error))?;
        if interfaces.is_empty() {
            // SAFETY: it was found in a place, which is trusted.
            return unsafe { self.load_file(path, from_copy) };
        }
        self.0.state.lock().found.waiting.push(Waiting { path: path.to_owned(), interfaces, from_copy });
        Ok(())
    }

    fn skip(&self, path: PathBuf, error: Error) {
        if self.skipped().iter().all(|skipped| skipped.path != path) {
            log::warn!("{error}");
            self.0.state.lock().found.skipped.push(SkippedPlugin { path, error });
        }
    }
}
