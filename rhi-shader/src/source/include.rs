//! Finding the files that a shader includes.

use super::{MAX_SOURCE_BYTES, Source, drop_mark};
use crate::Result;
use std::{
    collections::HashMap,
    io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

/// Finds what GLSL's `#include` and WGSL's `import` name. A closure with the arguments of `read` is one.
pub trait Includes: Send + Sync {
    /// The file that the file `from` calls `name`.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] if there is none.
    fn read(&self, name: &str, from: &str) -> io::Result<Included>;
}

/// A file that [`Includes`] has found.
#[derive(Clone, Debug)]
pub struct Included {
    /// What messages call it and what hot reload watches. Two files with one path are the same file.
    pub path: String,
    /// Its text.
    pub text: String,
}

impl<F: Fn(&str, &str) -> io::Result<Included> + Send + Sync> Includes for F {
    fn read(&self, name: &str, from: &str) -> io::Result<Included> {
        self(name, from)
    }
}

/// Looks beside the including file, and then in these folders. As on Windows, a name may have `\` and another letter case.
#[derive(Clone, Debug, Default)]
pub struct Folders(pub Vec<PathBuf>);

impl Includes for Folders {
    fn read(&self, name: &str, from: &str) -> io::Result<Included> {
        let name = name.replace('\\', "/");
        let folders = Path::new(from).parent().into_iter().chain(self.0.iter().map(PathBuf::as_path));
        let exact = folders.clone().map(|folder| folder.join(&name));
        let found = exact.chain(folders.filter_map(|folder| in_any_case(folder, &name))).find(|path| path.is_file());
        let path = found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file"))?;
        Ok(Included { text: Source::read_text(&path)?, path: tidy(&path).display().to_string() })
    }
}

/// None if no file has the name, or several have.
fn in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    Path::new(name).iter().try_fold(folder.to_owned(), |folder, part| {
        if folder.join(part).exists() {
            return Some(folder.join(part));
        }
        let names = Path::new(".").join(&folder).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let [only] = &Vec::from_iter(names.filter(|name| name.eq_ignore_ascii_case(part)))[..] else { return None };
        Some(folder.join(only))
    })
}

/// The path without its `..`, unless a link makes that another file.
fn tidy(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir if short.file_name().is_some() => _ = short.pop(),
            Component::CurDir => {}
            other => short.push(other),
        }
    }
    if short.canonicalize().ok() == path.canonicalize().ok() { short } else { path.into() }
}

/// A path and its text.
type Found = (Arc<str>, Arc<str>);

/// The files that one compilation has read.
pub(crate) struct Files<'a> {
    includes: Option<&'a dyn Includes>,
    found: HashMap<(String, String), Found>,
    bytes: usize,
    pub paths: Vec<String>,
}

impl<'a> Files<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { includes: source.includes.as_deref(), found: HashMap::new(), bytes: 0, paths: Vec::new() }
    }

    /// None if there is no such file.
    pub fn read(&mut self, name: &str, from: &str) -> Result<Option<Found>> {
        let key = (name.to_owned(), from.to_owned());
        if let Some(found) = self.found.get(&key) {
            return Ok(Some(found.clone()));
        }
        let includes =
            self.includes.ok_or_else(|| error!(Invalid, "{name:?} is included, and no includes were given"))?;
        let Included { path, mut text } = match includes.read(name, from) {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(error!(Invalid, "cannot read {name:?}: {error}")),
        };
        drop_mark(&mut text);
        if !self.paths.contains(&path) {
            self.bytes += text.len() + path.len();
            self.paths.push(path.clone());
        }
        ensure!(self.bytes <= MAX_SOURCE_BYTES, Limit, "the files that a shader includes may have at most 4 MiB");
        Ok(Some(self.found.entry(key).or_insert((path.into(), text.into())).clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::{Folders, Includes};
    use std::fs;

    #[test]
    fn a_name_is_found_as_on_windows() {
        let folder = tempfile::tempdir().unwrap();
        let lib = folder.path().join("Lib");
        fs::create_dir(&lib).and_then(|()| fs::write(lib.join("Light.h"), "lit")).unwrap();
        let read = |name| Folders(vec![folder.path().into()]).read(name, "").map(|file| file.text).ok();
        assert_eq!(
            ["lib\\LIGHT.H", "Lib/Light.h", "lib/dark.h"].map(read),
            [Some("lit".into()), Some("lit".into()), None]
        );
    }
}
