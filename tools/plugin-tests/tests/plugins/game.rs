//! The launcher, installed in a folder of its own, for what depends on the program's place, environment or death.

use rhi_testing::{Journal, Mock};
use std::{
    fs,
    path::PathBuf,
    process::{Command, ExitStatus},
};
use tempfile::TempDir;

pub struct Game {
    home: TempDir,
    pub journal: Journal,
}

impl Game {
    pub fn new() -> Self {
        let home = tempfile::Builder::new().prefix("my gäme ").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_launcher"), home.path().join("game")).unwrap();
        Self { home, journal: Journal::default() }
    }

    pub fn with(mocks: impl IntoIterator<Item = Mock>) -> Self {
        let game = Self::new();
        for mock in mocks {
            mock.journal(&game.journal).build(game.path("plugins"));
        }
        game
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().canonicalize().unwrap().join(relative)
    }

    pub fn configure(&self, text: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path("rhi.toml"), text).unwrap();
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.path("game"));
        command.env_remove("RHI_BACKEND").env_remove("RHI_PLUGIN_PATH");
        command
    }

    pub fn launch(&self, arguments: &[&str]) -> Launch {
        Launch::of(self.command().args(arguments))
    }
}

pub struct Launch {
    pub status: ExitStatus,
    output: String,
    pub complaint: String,
}

impl Launch {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status, output: text(output.stdout), complaint: text(output.stderr) }
    }

    /// The rest of each line that starts with `key`.
    pub fn all(&self, key: &str) -> Vec<&str> {
        self.output.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).collect()
    }

    pub fn found(&self) -> Vec<PathBuf> {
        self.all("found").into_iter().map(Into::into).collect()
    }

    #[track_caller]
    pub fn backend(&self) -> &str {
        assert!(self.status.success(), "{}: {}", self.status, self.complaint);
        self.all("backend")[0]
    }

    #[track_caller]
    pub fn chosen(&self) -> [&str; 2] {
        [self.backend(), self.all("adapter")[0]]
    }

    #[track_caller]
    pub fn error(&self) -> &str {
        assert_eq!(self.status.code(), Some(1), "{}{}", self.output, self.complaint);
        &self.complaint
    }
}

pub fn gpu(backend: &str) -> Mock {
    Mock::new(backend).adapters(&[("discrete", "Big GPU")])
}
