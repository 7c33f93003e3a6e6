//! `cargo xtask check-install`. The game is the README's, word for word.

use anyhow::{Context, Result, ensure};
use rhi_testing::{Running, Xvfb, eventually, picture};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

const URL_IN_README: &str = "REPOSITORY_URL";

struct Check {
    checkout: PathBuf,
    scratch: PathBuf,
    xvfb: Xvfb,
}

fn main() -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let scratch = tempfile::Builder::new().prefix("rhi install check ").tempdir()?;
    let check = Check { checkout, scratch: scratch.path().into(), xvfb: Xvfb::spawn()? };
    let rhi = check.install()?;
    check.game_from_git(&rhi)?;
    check.game_from_packages()?;
    eprintln!("==> All is well");
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    eprintln!("==> {command:?}");
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}

/// A program that nothing of cargo's helps to find a library.
fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.env_remove("LD_LIBRARY_PATH").env_remove("RHI_PLUGIN_PATH").env_remove("WAYLAND_DISPLAY");
    command
}

impl Check {
    fn url(&self) -> String {
        format!("file://{}", self.checkout.display())
    }

    fn target(&self) -> PathBuf {
        env::var_os("CARGO_TARGET_DIR")
            .map_or_else(|| self.checkout.join("target"), PathBuf::from)
            .join("install-check")
    }

    /// All builds share one folder, and leave out debug information, to save time.
    fn in_build_folder<'a>(&self, command: &'a mut Command, folder: &Path) -> &'a mut Command {
        command.current_dir(folder).env("CARGO_TARGET_DIR", self.target()).env("CARGO_PROFILE_DEV_DEBUG", "false")
    }

    fn cargo(&self, folder: &Path, args: &[&str]) -> Result<()> {
        run(self.in_build_folder(Command::new("cargo").args(args), folder))
    }

    /// Gives the installed `rhi`.
    fn install(&self) -> Result<PathBuf> {
        for package in ["rhi-samples", "rhi-cli"] {
            self.cargo(&self.scratch, &["install", "--debug", "--locked", "--root=.", "--git", &self.url(), package])?;
        }
        let (rhi, picture) = (self.scratch.join("bin/rhi"), self.scratch.join("showcase.png"));
        for backend in ["vulkan", "gl"] {
            let mut samples = program(&self.scratch.join("bin/rhi-samples"));
            samples.args(["--headless", "--size=160x90", "--backend", backend, "--screenshot"]).arg(&picture);
            run(samples.current_dir(&self.scratch))?;
            let picture = picture::load(&picture);
            ensure!(picture::coverage(&picture, picture.get_pixel(0, 0).0, 2) < 0.9, "the showcase is blank");
            run(program(&rhi).args(["conform", "buffers/", "--backend", backend]).current_dir(&self.scratch))?;
        }
        Ok(rhi)
    }

    fn write_game(&self, name: &str, manifest: impl FnOnce(&str) -> String) -> Result<PathBuf> {
        let readme = fs::read_to_string(self.checkout.join("README.md"))?;
        let block = |language: &str| {
            let (_, rest) = readme.split_once(&format!("```{language}")).context("the README has no example")?;
            anyhow::Ok(rest.split_once('\n').and_then(|(_, code)| code.split("```").next()).unwrap_or_default())
        };
        let game = self.scratch.join(name);
        fs::create_dir_all(game.join("src"))?;
        fs::write(game.join("src/main.rs"), block("rust")?)?;
        let package = "[package]\nname = \"game\"\nedition = \"2024\"\n";
        fs::write(game.join("Cargo.toml"), format!("{package}{}", manifest(block("toml")?)))?;
        Ok(game)
    }

    /// Runs a game until it shows its triangle, and gives the files that it has mapped.
    fn play(&self, command: &mut Command) -> Result<String> {
        let game = Running::spawn(self.xvfb.attach(command.stdin(Stdio::null())));
        let window = self.xvfb.window("^My game");
        eventually(|| {
            let shown = window.screenshot();
            picture::check_pixel(&shown, (shown.width() / 2, shown.height() / 2), [255, 255, 0, 255], 0)
                .and_then(|()| picture::check_pixel(&shown, (1, 1), [0, 0, 0, 255], 0))
        });
        Ok(fs::read_to_string(format!("/proc/{}/maps", game.0.id()))?)
    }

    fn game_from_git(&self, rhi: &Path) -> Result<()> {
        let game = self.write_game("from git", |manifest| manifest.replace(URL_IN_README, &self.url()))?;
        self.cargo(&game, &["build"])?;
        self.play(self.in_build_folder(Command::new("cargo").arg("run"), &game))?;

        run(self.in_build_folder(program(rhi).args(["package", "--profile=dev"]), &game))?;
        let dist = game.join("dist");
        for backend in ["vulkan", "gl"] {
            let plugin = dist.join("plugins").join(rhi_testing::plugin_file_name(backend));
            let play = || self.play(program(&dist.join("game")).env("RHI_BACKEND", backend));
            ensure!(play()?.contains(&*plugin.to_string_lossy()), "the game did not load {}", plugin.display());
            fs::remove_file(&plugin)?;
            ensure!(!play()?.contains(&rhi_testing::plugin_file_name(backend)), "the linked backend was not used");
        }
        Ok(())
    }

    fn game_from_packages(&self) -> Result<()> {
        run(Command::new("git").args(["clone", "--quiet", &self.url(), "clone"]).current_dir(&self.scratch))?;
        self.cargo(&self.scratch.join("clone"), &["package", "--workspace", "--locked"])?;

        let (crates, mut patches) = (self.scratch.join("crates"), String::from("[patch.crates-io]\n"));
        fs::create_dir(&crates)?;
        let suffix = concat!("-", env!("CARGO_PKG_VERSION"), ".crate");
        for file in self.target().join("package").read_dir()? {
            let file = file?;
            let Some(name) = file.file_name().to_string_lossy().strip_suffix(suffix).map(String::from) else {
                continue;
            };
            run(Command::new("tar").arg("-xf").arg(file.path()).current_dir(&crates))?;
            for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
                let packed = fs::read(crates.join(format!("{name}-{}/{licence}", env!("CARGO_PKG_VERSION"))));
                ensure!(packed.ok() == Some(fs::read(self.checkout.join(licence))?), "{name} lacks {licence}");
            }
            patches += &format!("{name}.path = \"../crates/{name}-{}\"\n", env!("CARGO_PKG_VERSION"));
        }
        let version = concat!("version = \"", env!("CARGO_PKG_VERSION"), "\"");
        let manifest = |manifest: &str| manifest.replace(&format!("git = \"{URL_IN_README}\""), version) + &patches;
        let game = self.write_game("from packages", manifest)?;
        self.cargo(&game, &["build"])?;
        self.play(&mut program(&self.target().join("debug/game"))).map(drop)
    }
}
