//! What each client must do on the bridge: what it does on wgpu itself, over the same driver.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::programs::{Programs, REFERENCE};
use crate::drivers::Driver;
use crate::process::{Run, step};

const TOOL: &str = "rhi-ecosystem-clients";
const EFFECTS: [&str; 4] = ["deferred", "sky", "glass", "lens"];
/// Its tests of profiling hang at times, on wgpu itself.
const CUBECL_PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Bevy,
    Cubecl,
    Vello,
}

#[derive(Default)]
pub struct Outcome {
    pub passed: usize,
    pub failures: Vec<String>,
    pub remarks: Vec<String>,
}

/// How far two pictures are apart, in steps of 8 bits. The manual gives the reason for each tolerance.
#[derive(Clone, Copy, Debug, Default)]
struct Difference {
    most: f64,
    mean: f64,
    /// Of the pixels that are more than 8 apart.
    share: f64,
}

const BEVY_TOLERANCE: Difference = Difference { most: 32.0, mean: 0.1, share: 0.0005 };
const VELLO_TOLERANCE: Difference = Difference { most: 1.0, mean: 0.05, share: 0.0 };
const VELLO_MSAA_TOLERANCE: Difference = Difference { most: 32.0, mean: 0.05, share: 0.0002 };

impl Client {
    pub fn run(self, programs: &Programs, pictures: &Path) -> Result<Vec<(&'static str, Outcome)>> {
        let title = |subject| format!("{self:?} on {subject}");
        let each = |check: &dyn Fn(&str) -> Result<Outcome>| {
            programs.backends().map(|backend| Ok((backend, step(&title(backend), || check(backend))?))).collect()
        };
        match self {
            Self::Bevy => {
                let variants = || EFFECTS.into_iter().map(|name| Some(("effects", name))).chain([None]);
                let reference = || variants().map(|it| draw_bevy(programs, REFERENCE, it, pictures)).collect();
                let expected: Vec<_> = step(&title(REFERENCE), reference)?;
                each(&|backend| {
                    let cycle = match (programs.driver, backend) {
                        (Driver::Wine, _) => "vulkan,gl,dx12",
                        (_, "wgpu") => "wgpu,vulkan,gl",
                        _ => "vulkan,gl",
                    };
                    let drawn = variants()
                        .chain([Some(("switch", cycle))])
                        .map(|it| draw_bevy(programs, backend, it, pictures));
                    Ok(compare(programs, expected.iter().chain(expected.last()).cloned().zip(drawn), |_| {
                        BEVY_TOLERANCE
                    }))
                })
            }
            Self::Vello => {
                let folder = step(&title(REFERENCE), || draw_vello(programs, REFERENCE, pictures))?;
                let names =
                    fs::read_dir(&folder)?.map(|file| Ok(file?.file_name())).collect::<Result<BTreeSet<_>>>()?;
                each(&|backend| {
                    // What it did not get to is missing, and so fails.
                    _ = draw_vello(programs, backend, pictures).inspect_err(|error| eprintln!("{error:#}"));
                    let pair = |name| (folder.join(name), Ok(vello_folder(pictures, backend).join(name)));
                    Ok(compare(programs, names.iter().map(pair), |path| {
                        let is_sampled = path.file_name().is_some_and(|name| name.to_string_lossy().contains("msaa"));
                        if is_sampled { VELLO_MSAA_TOLERANCE } else { VELLO_TOLERANCE }
                    }))
                })
            }
            Self::Cubecl => {
                let names = programs.command("cubecl", REFERENCE)?.arg("--list").read()?;
                let names: Vec<_> = names.lines().filter_map(|line| line.strip_suffix(": test")).collect();
                let expected = step(&title(REFERENCE), || verdicts(programs, REFERENCE, pictures))?;
                let passed = |verdicts: &BTreeMap<_, String>| verdicts.values().filter(|it| *it == "ok").count();
                ensure!(passed(&expected) > 0, "no test of CubeCL passes on wgpu itself");
                each(&|backend| {
                    let found = verdicts(programs, backend, pictures)?;
                    // Where wgpu itself crashes or hangs, the tests that it did not reach must pass all the same.
                    let fails = |name: &&str| {
                        found.get(*name).is_none_or(|it| it == "FAILED")
                            && expected.get(*name).is_none_or(|it| it != "FAILED")
                    };
                    let failures = names.iter().copied().filter(fails).map(str::to_owned).collect();
                    let remarks = vec![format!("wgpu itself ends {} and passes {}", expected.len(), passed(&expected))];
                    Ok(Outcome { passed: passed(&found), failures, remarks })
                })
            }
        }
    }
}

fn draw_bevy(programs: &Programs, subject: &str, option: Option<(&str, &str)>, pictures: &Path) -> Result<PathBuf> {
    let path = pictures.join(format!("bevy-{subject}-{}.png", option.map_or("plain", |(_, value)| value)));
    let mut scene = programs.scene(subject)?;
    scene.args(option.map(|(name, value)| format!("--{name}={value}"))).env("RUST_LOG", "error");
    scene.arg("--screenshot").arg(&path).run().map(|()| path)
}

fn vello_folder(pictures: &Path, subject: &str) -> PathBuf {
    pictures.join(format!("vello-{subject}"))
}

fn draw_vello(programs: &Programs, subject: &str, pictures: &Path) -> Result<PathBuf> {
    let folder = vello_folder(pictures, subject);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    programs.command(TOOL, subject)?.arg("vello").arg(&folder).run().map(|()| folder)
}

/// What each test ended with. They run one at a time, since some compare the times of their work.
fn verdicts(programs: &Programs, subject: &str, folder: &Path) -> Result<BTreeMap<String, String>> {
    let path = folder.join(format!("cubecl-{subject}.txt"));
    let mut tests = programs.command("cubecl", subject)?;
    let mut tests = tests.arg("--test-threads=1").stdout(File::create(&path)?).stderr(Stdio::null()).spawn()?;
    let start = Instant::now();
    while tests.try_wait()?.is_none() {
        if start.elapsed() > CUBECL_PATIENCE {
            tests.kill()?;
        }
        thread::sleep(Duration::from_millis(100));
    }
    let verdict = |line: &str| {
        let (name, verdict) = line.strip_prefix("test ")?.split_once(" ... ")?;
        let verdict = ["ok", "FAILED", "ignored"].into_iter().find(|known| verdict.starts_with(known))?;
        Some((name.trim_end_matches(" - should panic").to_owned(), verdict.to_owned()))
    };
    Ok(String::from_utf8_lossy(&fs::read(path)?).lines().filter_map(verdict).collect())
}

fn compare(
    programs: &Programs,
    pairs: impl IntoIterator<Item = (PathBuf, Result<PathBuf>)>,
    tolerance: fn(&Path) -> Difference,
) -> Outcome {
    let (mut outcome, mut worst) = (Outcome::default(), Difference::default());
    for (expected, actual) in pairs {
        let checked = actual.and_then(|actual| {
            let (found, most) = (Difference::measure(programs, &expected, &actual)?, tolerance(&expected));
            worst = Difference {
                most: worst.most.max(found.most),
                mean: worst.mean.max(found.mean),
                share: worst.share.max(found.share),
            };
            let is_within = found.most <= most.most && found.mean <= most.mean && found.share <= most.share;
            ensure!(is_within, "{} has {found:.4?}", actual.display());
            Ok(())
        });
        match checked {
            Ok(()) => outcome.passed += 1,
            Err(error) => outcome.failures.push(format!("{error:#}")),
        }
    }
    Outcome { remarks: vec![format!("at worst {worst:.4?}")], ..outcome }
}

impl Difference {
    fn measure(programs: &Programs, one: &Path, other: &Path) -> Result<Self> {
        let line = programs.command(TOOL, REFERENCE)?.arg("compare").args([one, other]).read()?;
        let numbers = line.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?;
        let [most, mean, share] = numbers.try_into().ok().with_context(|| format!("{line:?} is no difference"))?;
        Ok(Self { most, mean, share })
    }
}
