//! Plugins that gcc builds from the example C backend and the first release's header.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;

use crate::plugin_file_name;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/plugins/c-backend");

/// Builds the example C backend, whose name is `c`, into `folder`.
#[track_caller]
pub fn c_backend(folder: &Path) -> PathBuf {
    let flags = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wno-unused-parameter", "-Werror"];
    compile(&format!("{EXAMPLE}/backend.c"), &flags.map(OsString::from), folder, "c")
}

/// The example C backend under another name, changed by the macros that `mock.c` lists.
#[must_use]
pub struct Mock {
    name: String,
    flags: Vec<OsString>,
}

impl Mock {
    /// A backend that works, with one software adapter.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), flags: Vec::new() }.define("NAME", &format!("{name:?}"))
    }

    /// Defines a macro.
    pub fn define(self, name: &str, value: &str) -> Self {
        self.flag(format!("-D{name}={value}"))
    }

    /// Makes it a plugin of a later minor version: with all that this release's structs have, and garbage after that.
    pub fn of_a_later_release(self) -> Self {
        let header = concat!(env!("CARGO_MANIFEST_DIR"), "/../../rhi-abi/include/rhi_plugin.h");
        self.flag("-include").flag(header).define("LATER_BYTES", "64").define("VERSION", "1, 999")
    }

    /// Passes an argument to gcc.
    pub fn flag(mut self, flag: impl Into<OsString>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Sets the adapters' kinds, such as `discrete`, and names.
    pub fn adapters(self, adapters: &[(&str, &str)]) -> Self {
        let entry = |(kind, name): &(&str, &str)| format!("{{RHI_ADAPTER_KIND_{}, {name:?}}},", kind.to_uppercase());
        self.define("ADAPTERS", &adapters.iter().map(entry).collect::<String>())
    }

    /// Makes it note each step of its life.
    pub fn journal(self, journal: &Journal) -> Self {
        self.define("JOURNAL", &format!("{:?}", journal.0.path()))
    }

    /// Builds it into `folder`, which is made if need be.
    #[track_caller]
    pub fn build(self, folder: impl AsRef<Path>) -> PathBuf {
        compile(concat!(env!("CARGO_MANIFEST_DIR"), "/mock.c"), &self.flags, folder.as_ref(), &self.name)
    }
}

/// Where mocks in any process note `map`, `start`, `driver`, `open`, `initialise` and `stop`, each with their name.
pub struct Journal(NamedTempFile);

impl Default for Journal {
    fn default() -> Self {
        Self(NamedTempFile::new().expect("creating a temporary file"))
    }
}

impl Journal {
    /// The notes since the last call.
    pub fn take(&self) -> Vec<String> {
        let notes = fs::read_to_string(&self.0).expect("reading the journal");
        fs::write(&self.0, "").expect("emptying the journal");
        notes.lines().map(Into::into).collect()
    }

    /// Who has noted `event` since the last call.
    pub fn take_only(&self, event: &str) -> Vec<String> {
        self.take().iter().filter_map(|note| Some(note.strip_prefix(event)?.trim().into())).collect()
    }
}

#[track_caller]
fn compile(source: &str, flags: &[OsString], folder: &Path, name: &str) -> PathBuf {
    fs::create_dir_all(folder).expect("creating the plugin's folder");
    let library = folder.join(plugin_file_name(name));
    let output = Command::new("gcc")
        .args(["-std=c11", "-shared", "-fPIC", "-fvisibility=hidden", "-I", EXAMPLE, "-I"])
        .args([&format!("{EXAMPLE}/abi-1.0"), source])
        .args(flags)
        .args(["-lm", "-o"])
        .arg(&library)
        .output()
        .expect("running gcc");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    library
}
