//! Running Windows programs on Linux.
//!
//! A wineserver ties its desktop to one X display, so runs on different displays cannot share one. Each run therefore
//! has a server of its own, in a throwaway prefix: a copy of the registry, and links to everything else.

mod debian;
mod fxc;

use std::ffi::OsStr;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Result, ensure};
use rhi_testing::{Tether, Xvfb};

use crate::cache::Entry;
use crate::process::Run;
use crate::{conda, packages};

/// Microsoft's compiler replaces Wine's. The rest would ask to install Mono and Gecko, write desktop menus, and hold
/// a crashed program in a debugger.
const DLL_OVERRIDES: &str = "d3dcompiler_47=n;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d";

/// The hosts of device drivers and services, which take a third of the time of a short run.
const UNUSED_SERVICES: &str = "winedevice.exe,plugplay.exe,svchost.exe=d";

/// Whether this machine can run the Wine that is unpacked here.
pub const SUPPORTED: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

/// An installed Wine, with lavapipe and llvmpipe beneath it.
pub struct Wine {
    root: PathBuf,
    template: PathBuf,
}

impl Wine {
    /// Installs whatever is missing.
    pub fn prepare() -> Result<Self> {
        ensure!(SUPPORTED, "Wine is set up only on x86-64 Linux");
        let (compiler, wine, template) = (Entry::new("fxc-1")?, Entry::new("wine-1")?, Entry::new("wine-prefix-1")?);
        let this = Self { root: wine.folder.clone(), template: template.folder.clone() };
        if !compiler.is_installed() {
            packages::require(conda::CLIENT, "to fetch Microsoft's shader compiler for Wine")?;
        }
        compiler.install("Fetching Microsoft's shader compiler", fxc::fetch)?;
        wine.install("Unpacking Wine and Mesa", debian::unpack)?;
        template.install("Setting up Wine's C: drive", |_| this.fill_template(&compiler.folder))?;
        Ok(this)
    }

    /// Runs a Windows program to its end, on `DISPLAY` if that is set and else on a display of its own.
    pub fn run(&self, program: impl AsRef<OsStr>, args: &[impl AsRef<OsStr>]) -> Result<ExitCode> {
        let display = if has_display() { None } else { Some(private_display()?) };
        let prefix = self.throwaway_prefix()?;
        let mut clean_up = Tether::script(r#"read -r _; "$WINESERVER" -k; "$WINESERVER" -w; rm -rf "$WINEPREFIX""#);
        let _clean_up = Tether::spawn(self.configure(&mut clean_up, &prefix))?;

        let mut wine = self.command(debian::LOADER, &prefix);
        wine.env("WINEDLLOVERRIDES", format!("{DLL_OVERRIDES};{UNUSED_SERVICES}"));
        if let Some(display) = &display {
            display.attach(&mut wine);
        }
        wine.arg(program).args(args).exit_code()
    }

    fn fill_template(&self, compiler: &Path) -> Result<()> {
        let display = private_display()?;
        let mut boot = self.command(debian::LOADER, &self.template);
        // It complains that 32-bit Wine is absent, which is harmless.
        display.attach(&mut boot).arg("wineboot").stdin(Stdio::null()).stderr(Stdio::null()).run()?;
        // The registry reaches the disk when the server exits.
        self.command(debian::SERVER, &self.template).arg("--wait").run()?;
        fs::copy(compiler.join(fxc::FILE), self.template.join("drive_c/windows/system32").join(fxc::FILE))?;
        Ok(())
    }

    fn throwaway_prefix(&self) -> Result<PathBuf> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let prefix = builder.prefix("wine-").tempdir_in("/tmp")?;
        keep_socket_inside(prefix.path())?;
        for file in ["system.reg", "user.reg", "userdef.reg"] {
            fs::copy(self.template.join(file), prefix.path().join(file))?;
        }
        fs::write(prefix.path().join(".update-timestamp"), "disable\n")?;
        let drives = prefix.path().join("dosdevices");
        fs::create_dir(&drives)?;
        symlink(self.template.join("drive_c"), prefix.path().join("drive_c"))?;
        symlink("../drive_c", drives.join("c:"))?;
        symlink("/", drives.join("z:"))?;
        Ok(prefix.keep())
    }

    fn command(&self, program: &str, prefix: &Path) -> Command {
        let mut command = Command::new(self.root.join(program));
        self.configure(&mut command, prefix);
        command
    }

    fn configure<'a>(&self, command: &'a mut Command, prefix: &Path) -> &'a mut Command {
        command
            .env("WINEPREFIX", prefix)
            // Debian's Wine aborts when this is set.
            .env_remove("TMPDIR")
            .env("WINELOADER", self.root.join(debian::LOADER))
            .env("WINESERVER", self.root.join(debian::SERVER))
            .env("WINEDLLOVERRIDES", DLL_OVERRIDES)
            .env("WINEDEBUG", env::var_os("WINEDEBUG").unwrap_or_else(|| "-all".into()))
            // Otherwise DXGI reports an invented adapter.
            .env("WINE_D3D_CONFIG", "renderer=vulkan")
            // Otherwise each descriptor heap takes half a gigabyte of lavapipe's memory, and half a second to clear.
            .env("VKD3D_CONFIG", env::var_os("VKD3D_CONFIG").unwrap_or_else(|| "virtual_heaps".into()))
            .env("VK_DRIVER_FILES", self.root.join(debian::VULKAN_DRIVER))
            // They lead to libraries for the system's C library, not Wine's.
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("VK_LAYER_PATH")
            // Wine decodes file names and arguments by the locale.
            .env("LC_ALL", "C.UTF-8")
            .env_remove("WAYLAND_DISPLAY")
    }
}

/// Whether the user has an X11 display for Wine's windows.
pub fn has_display() -> bool {
    env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

fn private_display() -> Result<Xvfb> {
    if !rhi_testing::on_path("Xvfb") {
        packages::install(packages::WINE);
    }
    packages::require("Xvfb", "to give Wine a display")?;
    Ok(Xvfb::spawn()?)
}

/// Debian's Wine makes a folder in `/tmp` for each server's socket and never removes it, unless this file names one.
fn keep_socket_inside(prefix: &Path) -> Result<()> {
    let file = prefix.join("wineserver");
    fs::write(&file, prefix.file_name().unwrap_or_default().as_encoded_bytes())?;
    // Wine replaces the file if it has any other mode.
    #[cfg(unix)]
    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o400))?;
    Ok(())
}
