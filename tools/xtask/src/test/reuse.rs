//! Spares the lints a second pass over every dependency.
//!
//! `cargo clippy` and `cargo doc` need only a dependency's metadata, which the tests' build has already written, but
//! cargo never looks there. So xtask stands in as their `RUSTC_WRAPPER`, and copies a crate that was built from the same
//! source with the same features and dependencies. Anything else, the workspace's own code included, is compiled.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::cross;
use crate::process::Run;

/// Makes xtask a compiler wrapper. It names the file that lists what was built.
pub const LIST: &str = "RHI_XTASK_BUILT";

/// The dependencies that a cargo command has built.
pub struct Built(NamedTempFile);

impl Built {
    /// Runs the command.
    pub fn by(cargo: &mut Command) -> Result<Self> {
        let messages = cargo.arg("--message-format=json-render-diagnostics").read()?;
        let list = NamedTempFile::new()?;
        fs::write(&list, serde_json::to_vec(&dependencies_in(&messages))?)?;
        Ok(Self(list))
    }

    /// Has the command use them. It must end before this is dropped.
    pub fn lend_to(&self, cargo: &mut Command) -> Result<()> {
        cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(LIST, self.0.path());
        Ok(())
    }
}

/// Does the work of the compiler call in this process's arguments.
pub fn wrap_compiler(list: &Path) -> Result<ExitCode> {
    let words: Vec<OsString> = env::args_os().skip(1).collect();
    let (compiler, args) = words.split_first().context("no compiler is named")?;
    let built: Vec<Artifact> = serde_json::from_slice(&fs::read(list)?)?;
    let call = env::var_os("CARGO_MANIFEST_PATH").and_then(|manifest| Call::parse(manifest.into(), args));
    match call.as_ref().and_then(|call| Some((call, call.same_among(&built)?))) {
        Some((call, artifact)) => call.copy(artifact).map(|()| ExitCode::SUCCESS),
        None => Command::new(compiler).args(args).exit_code(),
    }
}

/// Part of cargo's `compiler-artifact` message.
#[derive(Serialize, Deserialize)]
struct Artifact {
    package_id: String,
    manifest_path: PathBuf,
    target: Target,
    features: Vec<String>,
    filenames: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Target {
    name: String,
}

fn dependencies_in(messages: &str) -> Vec<Artifact> {
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
    artifacts.filter(|artifact| artifact.package_id.starts_with("registry+")).collect()
}

impl Artifact {
    fn is_for_windows(&self) -> bool {
        self.filenames.iter().any(|file| file.iter().any(|part| part == cross::TARGET))
    }

    /// The dep-info file of a copy. Cargo wants one, and rustc replaces it should it ever compile the crate.
    fn note(&self) -> String {
        format!("# A copy of {:?}\n", self.filenames.first().and_then(|file| file.file_stem()).unwrap_or_default())
    }
}

/// What cargo asks of the compiler.
#[derive(Default)]
struct Call<'a> {
    manifest_path: PathBuf,
    name: &'a str,
    suffix: &'a str,
    folder: &'a str,
    features: Vec<&'a str>,
    dependencies: Vec<&'a Path>,
    is_for_windows: bool,
    needs_code: bool,
}

impl<'a> Call<'a> {
    fn parse(manifest_path: PathBuf, args: &'a [OsString]) -> Option<Self> {
        let args: Vec<_> = args.iter().map(|arg| arg.to_str()).collect::<Option<_>>()?;
        let mut call = Self { manifest_path, ..Self::default() };
        call.needs_code = args.iter().any(|arg| arg.starts_with("--emit=") && arg.contains("link"));
        for &[flag, value] in args.array_windows() {
            match (flag, value.split_once('=')) {
                ("--crate-name", _) => call.name = value,
                ("--out-dir", _) => call.folder = value,
                ("--target", _) => call.is_for_windows = value == cross::TARGET,
                ("-C", Some(("extra-filename", suffix))) => call.suffix = suffix,
                ("--cfg", Some(("feature", quoted))) => call.features.push(quoted.trim_matches('"')),
                ("--extern", Some((_, file))) => call.dependencies.push(Path::new(file)),
                _ => {}
            }
        }
        // A build script is a program, which cargo names differently.
        (!args.contains(&"bin") && !call.suffix.is_empty()).then_some(call)
    }

    fn same_among<'b>(&self, built: &'b [Artifact]) -> Option<&'b Artifact> {
        // Metadata is tied to the very files that it was compiled against.
        let is_copy = |file: &&Path| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let note = file.with_file_name(format!("{}.d", stem.strip_prefix("lib").unwrap_or(&stem)));
            fs::read_to_string(note).is_ok_and(|note| built.iter().any(|artifact| artifact.note() == note))
        };
        let mut same = built.iter().filter(|artifact| {
            (&artifact.manifest_path, &*artifact.target.name) == (&self.manifest_path, self.name)
                && artifact.is_for_windows() == self.is_for_windows
                && artifact.features == self.features
        });
        same.next().filter(|_| same.next().is_none() && self.dependencies.iter().all(is_copy))
    }

    fn copy(&self, artifact: &Artifact) -> Result<()> {
        let folder = Path::new(self.folder);
        for file in &artifact.filenames {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let ((stem, _), (_, extension)) = name.rsplit_once('-').zip(name.split_once('.')).context("an odd name")?;
            if self.needs_code || extension == "rmeta" {
                fs::copy(file, folder.join(format!("{stem}{}.{extension}", self.suffix)))?;
            }
        }
        Ok(fs::write(folder.join(format!("{}{}.d", self.name, self.suffix)), artifact.note())?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;

    struct Folders {
        built: TempDir,
        lints: TempDir,
    }

    impl Folders {
        fn new() -> Self {
            Self { built: TempDir::new().unwrap(), lints: TempDir::new().unwrap() }
        }

        fn build(&self, source: &str, name: &str, hash: &str) -> String {
            let files = ["rlib", "rmeta"].map(|kind| self.built.path().join(format!("lib{name}-{hash}.{kind}")));
            files.iter().for_each(|file| fs::write(file, hash).unwrap());
            let (id, target) = (format!("{source}+{name}"), json!({ "name": name }));
            json!({ "package_id": id, "manifest_path": name, "target": target, "features": ["std"], "filenames": files })
                .to_string()
        }

        /// Whether the crate was copied.
        fn check(&self, messages: &[String], name: &str, more: &[&str]) -> bool {
            let folder = self.lints.path().to_str().unwrap();
            let args = ["--crate-name", name, "--emit=dep-info,metadata", "--cfg", "feature=\"std\""];
            let args = [&args[..], &["-C", "extra-filename=-ff", "--out-dir", folder], more].concat();
            let args: Vec<_> = args.into_iter().map(OsString::from).collect();
            let (call, built) = (Call::parse(name.into(), &args).unwrap(), dependencies_in(&messages.join("\n")));
            call.same_among(&built).map(|artifact| call.copy(artifact).unwrap()).is_some()
        }
    }

    #[test]
    fn only_a_registry_crate_that_was_built_the_same_way_is_copied() {
        let folders = Folders::new();
        let built = [folders.build("registry", "base", "01"), folders.build("path", "own", "02")];
        assert!(!folders.check(&built, "own", &[]));
        assert!(!folders.check(&built, "other", &[]));
        assert!(!folders.check(&built, "base", &["--cfg", "feature=\"sync\""]));
        assert!(!folders.check(&built, "base", &["--target", cross::TARGET]));
        assert!(!folders.check(&[built[0].clone(), folders.build("registry", "base", "03")], "base", &[]));

        assert!(folders.check(&built, "base", &[]));
        assert_eq!(fs::read_to_string(folders.lints.path().join("libbase-ff.rmeta")).unwrap(), "01");
        assert!(!folders.lints.path().join("libbase-ff.rlib").exists());
    }

    #[test]
    fn a_crate_is_copied_only_over_copies_from_the_same_build() {
        let folders = Folders::new();
        let built = |base, top| [folders.build("registry", "base", base), folders.build("registry", "top", top)];
        let base = format!("base={}", folders.lints.path().join("libbase-ff.rmeta").display());
        assert!(!folders.check(&built("01", "02"), "top", &["--extern", &base]));
        assert!(folders.check(&built("01", "02"), "base", &[]));
        assert!(!folders.check(&built("03", "04"), "top", &["--extern", &base]));
        assert!(folders.check(&built("01", "02"), "top", &["--extern", &base]));
    }
}
