//! The Debian packages that building, running and testing need.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rhi_testing::on_path;

use crate::process::Run;

/// Drivers, and the libraries that winit loads at run time, and the compiler for glslang.
pub const RUN: &[&str] = &[
    "g++",
    "libegl1",
    "libegl-mesa0",
    "libgl1-mesa-dri",
    "libvulkan1",
    "mesa-vulkan-drivers",
    "libwayland-egl1",
    "libx11-xcb1",
    "libxcb-randr0",
    "libxcursor1",
    "libxi6",
    "libxkbcommon-x11-0",
];
/// Validation, display servers, the tools that drive them, the linter for `.ci/run`, and what checks C plugins.
pub const TEST: &[&str] = &[
    "vulkan-validationlayers",
    "xvfb",
    "xdotool",
    "x11-apps",
    "x11-xserver-utils",
    "weston",
    "shellcheck",
    "g++",
    "valgrind",
    "spirv-tools",
];
/// The linker for Windows programs, and a C++ compiler that has `std::mutex`, for glslang.
pub const CROSS: &[&str] = &["gcc-mingw-w64-x86-64-win32", "g++-mingw-w64-x86-64-posix"];
/// What runs the site's checks.
pub const BROWSER: &[&str] = &["chromium"];
/// Even offscreen Direct3D needs a display under Wine.
pub const WINE: &[&str] = &["xvfb"];

/// Installs those of `packages` that are missing. Where it cannot, it names them and goes on, since the user may
/// have the same things from elsewhere; whatever then turns out to be absent says so itself.
pub fn install(packages: &[&str]) {
    if !cfg!(target_os = "linux") {
        return;
    }
    if !on_path("dpkg-query") || !on_path("apt-get") {
        eprintln!("note: this needs your system's equivalents of these Debian packages: {}", packages.join(" "));
        return;
    }
    let missing = missing(packages);
    if missing.is_empty() {
        return;
    }
    eprintln!("==> Installing missing Debian packages: {}", missing.join(" "));
    if let Err(error) = apt_install(&missing) {
        eprintln!("warning: {error:#}\nInstall them with: sudo apt-get install {}", missing.join(" "));
    }
}

fn missing<'a>(packages: &[&'a str]) -> Vec<&'a str> {
    // The query fails when it has never heard of a package, yet still lists the others.
    let listing = Command::new("dpkg-query")
        .args(["--show", "--showformat=${Package} ${db:Status-Status}\n"])
        .args(packages)
        .output()
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let installed: Vec<_> = listing.lines().filter_map(|line| line.strip_suffix(" installed")).collect();
    packages.iter().copied().filter(|package| !installed.contains(package)).collect()
}

/// Unpacks the files of a package into `folder`, without installing it or its dependencies.
pub fn unpack(package: &'static str, folder: &Path) -> Result<()> {
    ["apt-get", "dpkg-deb"].into_iter().try_for_each(|tool| require(tool, "to fetch a package from Debian"))?;
    let download = || {
        Command::new("apt-get")
            .args(["-qq", "-o", "APT::Sandbox::User=root", "download", package])
            .current_dir(folder)
            .read()
    };
    // The lists may be missing, or name a version that has been replaced.
    download().or_else(|_| update().and_then(|()| download()))?;
    let archive = fs::read_dir(folder)?.next().context("apt-get fetched nothing")??.path();
    Command::new("dpkg-deb").arg("--extract").arg(archive).arg(folder).run()
}

fn apt_as_root() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").read()? == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]);
    command.stdout(Stdio::null());
    Ok(command)
}

fn update() -> Result<()> {
    // One unreachable source fails the update, while what follows may well succeed.
    if let Err(error) = apt_as_root()?.arg("update").run() {
        eprintln!("warning: {error:#}");
    }
    Ok(())
}

fn apt_install(packages: &[&str]) -> Result<()> {
    update()?;
    // A good install has remarks too, such as debconf's, which read like errors.
    let install = apt_as_root()?
        .args(["install", "--yes", "--no-install-recommends"])
        .args(packages)
        .stdin(Stdio::inherit())
        .output()?;
    ensure!(install.status.success(), "apt-get failed: {}", String::from_utf8_lossy(&install.stderr).trim());
    Ok(())
}

/// The refusal for a program that the user has to install.
#[derive(Debug)]
pub struct MissingTool {
    tool: &'static str,
    purpose: &'static str,
}

impl std::fmt::Display for MissingTool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is not on PATH; it is needed {}", self.tool, self.purpose)
    }
}

impl std::error::Error for MissingTool {}

/// Fails with [`MissingTool`] unless `tool` is there.
pub fn require(tool: &'static str, purpose: &'static str) -> Result<()> {
    if on_path(tool) { Ok(()) } else { Err(MissingTool { tool, purpose }.into()) }
}
