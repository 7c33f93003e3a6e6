//! `cargo xtask drivers`: the conformance kit on every driver that can be installed here.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;

use crate::cache::Entry;
use crate::dist::Dist;
use crate::platform::{Platform, Profile};
use crate::test::Layer;
use crate::wine::{self, Wine};
use crate::{conda, packages};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Driver {
    /// The system's lavapipe and llvmpipe
    Mesa,
    /// That llvmpipe held to OpenGL ES 3.1, without the extensions that are emulated
    LeastGles,
    /// Those of Mesa 26
    Mesa26,
    /// OpenGL over the system's lavapipe
    Zink,
    /// Google's Vulkan on the CPU
    Swiftshader,
    /// Google's OpenGL ES, over SwiftShader
    Angle,
    /// Direct3D 12 under Wine
    Wine,
}

const LAVAPIPE: &str = "share/vulkan/icd.d/lvp_icd.x86_64.json";

type Environment = Vec<(&'static str, OsString)>;

impl Driver {
    /// Each backend, with a part of the adapter's description that shows that the driver was really used.
    pub fn backends(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Mesa => &[("vulkan", "llvmpipe"), ("gl", "llvmpipe"), ("gles", "llvmpipe"), ("wgpu", "llvmpipe")],
            Self::LeastGles => &[("gles", "OpenGL ES 3.1")],
            Self::Mesa26 => &[("vulkan", "Mesa 26."), ("gl", "Mesa 26."), ("wgpu", "Mesa 26.")],
            Self::Zink => &[("gl", "zink"), ("gles", "zink")],
            Self::Swiftshader => &[("vulkan", "SwiftShader"), ("wgpu", "SwiftShader")],
            Self::Angle => &[("gles", "ANGLE")],
            Self::Wine => &[("dx12", "Direct3D 12")],
        }
    }

    pub fn name(self) -> String {
        self.to_possible_value().expect("no driver is hidden").get_name().to_owned()
    }

    pub fn install(self) -> Result<Environment> {
        let software = ("LIBGL_ALWAYS_SOFTWARE", "1".into());
        let vulkan =
            |manifest: PathBuf| ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, manifest.clone().into()));
        let lavapipe = |prefix: PathBuf| vulkan(prefix.join(LAVAPIPE)).into_iter();
        Ok(match self {
            Self::Mesa => lavapipe("/usr".into()).chain([software]).collect(),
            Self::LeastGles => {
                rhi_testing::GLES_3_1.map(|(name, value)| (name, value.into())).into_iter().chain([software]).collect()
            }
            Self::Mesa26 => {
                let prefix = mesa_26()?;
                let gl = ("__EGL_VENDOR_LIBRARY_DIRS", prefix.join("share/glvnd/egl_vendor.d").into());
                // An older Mesa shortens the index of a cache that they share, and this one then dies of SIGBUS.
                let cache = ("MESA_SHADER_CACHE_DIR", prefix.with_file_name("shader-cache").into());
                lavapipe(prefix.clone()).chain([gl, cache, ("LD_LIBRARY_PATH", prefix.join("lib").into())]).collect()
            }
            Self::Zink => {
                let zink = ["MESA_LOADER_DRIVER_OVERRIDE", "GALLIUM_DRIVER"].map(|name| (name, "zink".into()));
                lavapipe("/usr".into()).chain(zink).chain([software]).collect()
            }
            Self::Swiftshader => vulkan(swiftshader()?).into(),
            Self::Angle => vec![("LD_LIBRARY_PATH", angle()?.into()), ("ANGLE_DEFAULT_PLATFORM", "swiftshader".into())],
            Self::Wine => Wine::prepare().map(|_| Vec::new())?,
        })
    }
}

/// Gives its manifest.
pub fn lavapipe_26() -> Result<PathBuf> {
    Ok(mesa_26()?.join(LAVAPIPE))
}

fn mesa_26() -> Result<PathBuf> {
    let entry = Entry::new("mesa-26-1")?;
    entry.install("Fetching Mesa 26", |folder| {
        packages::require(conda::CLIENT, "to fetch Mesa 26")?;
        conda::install(&["mesa-lavapipe=26", "mesa-llvmpipe=26"], folder).map(drop)
    })?;
    Ok(entry.folder.join("package"))
}

/// Gives its manifest. Debian has it only as a part of Chromium.
fn swiftshader() -> Result<PathBuf> {
    const FILES: [&str; 2] = ["vk_swiftshader_icd.json", "libvk_swiftshader.so"];
    let entry = Entry::new("swiftshader-1")?;
    entry.install("Fetching SwiftShader", |folder| {
        let scratch = tempfile::tempdir_in(folder)?;
        packages::unpack("chromium-common", scratch.path())?;
        let keep = |name| fs::rename(scratch.path().join("usr/lib/chromium").join(name), folder.join(name));
        FILES.into_iter().try_for_each(keep).context("Debian's chromium-common no longer holds SwiftShader")
    })?;
    Ok(entry.folder.join(FILES[0]))
}

/// Gives its folder. The Chromium of Debian's security updates has it built in, so this is the release's own.
fn angle() -> Result<PathBuf> {
    const FILES: [&str; 5] =
        ["libEGL.so", "libGLESv2.so", "libvulkan.so.1", "vk_swiftshader_icd.json", "libvk_swiftshader.so"];
    packages::install(&["libxnvctrl0"]);
    let entry = Entry::new("angle-1")?;
    entry.install("Fetching ANGLE", |folder| {
        let scratch = tempfile::tempdir_in(folder)?;
        packages::unpack("chromium-common/bookworm", scratch.path())?;
        let keep = |name| fs::rename(scratch.path().join("usr/lib/chromium").join(name), folder.join(name));
        FILES.into_iter().try_for_each(keep).context("Debian's chromium-common no longer holds ANGLE")?;
        Ok(fs::rename(folder.join("libEGL.so"), folder.join("libEGL.so.1"))?)
    })?;
    Ok(entry.folder)
}

#[derive(Deserialize)]
struct Report {
    adapter: serde_json::Value,
    passed: usize,
    failed: usize,
    skipped: usize,
    driver_bugs: usize,
}

/// Runs the kit, whose failures show on the terminal.
pub struct Kit {
    rhi: PathBuf,
}

impl Kit {
    pub fn build(driver: Driver) -> Result<Self> {
        let platform = if driver == Driver::Wine { Platform::windows()? } else { Platform::Host };
        Ok(Self { rhi: Dist::build(&platform, Profile::Debug)?.folder.join(platform.program_file("rhi")) })
    }

    /// Gives a line with the counts, which is the error if a case failed.
    pub fn run(&self, driver: Driver, backend: &str, workarounds: &str) -> Result<String> {
        self.run_some(driver, backend, workarounds, &[])
    }

    /// As [`Self::run`], for the cases that these arguments choose.
    pub fn run_some(&self, driver: Driver, backend: &str, workarounds: &str, filters: &[&str]) -> Result<String> {
        let mut command =
            Command::new(if driver == Driver::Wine { std::env::current_exe()? } else { self.rhi.clone() });
        command.envs(driver.install()?);
        if driver == Driver::Wine {
            command.arg("wine").arg(&self.rhi);
        } else if driver != Driver::Angle {
            Layer::prepare()?.attach(&mut command)?;
        }
        command.args(["conform", "--json", "--backend", backend]).args(filters).env("RHI_WORKAROUNDS", workarounds);
        let output = command.stderr(Stdio::inherit()).output()?;
        let Report { adapter, passed, failed, skipped, driver_bugs } =
            serde_json::from_slice(&output.stdout).context("the kit did not run")?;
        let sign = driver.backends().iter().find(|(name, _)| *name == backend).map_or("", |(_, sign)| sign);
        ensure!(adapter.to_string().contains(sign), "the kit ran on {adapter}, which is not {sign}");
        let counts =
            format!("{passed} passed, {failed} failed, {skipped} skipped, {driver_bugs} with a declared driver bug");
        ensure!(output.status.success(), counts);
        Ok(counts)
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// Only these drivers
    #[arg(long, value_name = "DRIVER", value_delimiter = ',')]
    only: Vec<Driver>,
    /// Force every workaround on
    #[arg(long)]
    all_workarounds: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    ensure!(wine::SUPPORTED, "these drivers install only on Linux for x86-64; `rhi doctor` checks this machine's own");
    packages::install(packages::RUN);
    let (mut summary, mut failed) = (String::new(), false);
    for &driver in Driver::value_variants().iter().filter(|it| options.only.is_empty() || options.only.contains(it)) {
        let kit = Kit::build(driver)?;
        for (backend, _) in driver.backends() {
            let title = format!("{backend} on {}", driver.name());
            eprintln!("\n==> {title}");
            let outcome = kit.run(driver, backend, if options.all_workarounds { "all" } else { "" });
            failed |= outcome.is_err();
            summary += &format!("{title:<24}{}\n", outcome.unwrap_or_else(|error| format!("FAILED: {error:#}")));
        }
    }
    print!("\n{summary}");
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
