//! `rhi shader check`: whether every backend can take a shader, found with no GPU.

use anyhow::{Context, Result, anyhow, bail, ensure};
use rhi::{Device, DeviceDesc, Features, IncludeFolders, Root, Shader, Stages};
use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

/// What those backends have on no adapter.
const NOT_ON_GL: Features = Features::INT64_ATOMICS.union(Features::FLOAT_ATOMICS);
const NOT_ON_DX12: Features = NOT_ON_GL.union(Features::SUBGROUPS).union(Features::STORAGE_DERIVATIVES);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check shaders against the portable limits, and translate them for every backend, with no GPU
    Check(Check),
}

#[derive(clap::Args)]
pub struct Check {
    /// .wgsl, .spv, .vert, .frag, .comp, .hlsl or .slang, or a language that a plugin adds
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Allow `all` optional features and higher limits, or those listed, as in `norm16,max_bind_groups=8`
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    features: Vec<String>,
    /// Check only this stage, which is also that of GLSL in a file of any name
    #[arg(long, short = 'S', value_enum, ignore_case = true)]
    stage: Option<Stage>,
    /// Check only this entry point
    #[arg(long, short = 'e', value_name = "NAME")]
    entry: Option<String>,
    /// Define a macro or, in WGSL, a constant and a condition. The value is 1 unless it is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for included and imported files here too
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Use the plugins in this folder and no others
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    #[value(aliases = ["vert", "vs"])]
    Vertex,
    #[value(aliases = ["frag", "fs", "pixel", "ps"])]
    Fragment,
    #[value(aliases = ["comp", "cs"])]
    Compute,
    #[value(aliases = ["amplification", "as"])]
    Task,
    #[value(alias = "ms")]
    Mesh,
}

pub fn run(Command::Check(options): Command) -> Result<ExitCode> {
    // SAFETY: the user installed or named these plugins, and so trusts them.
    let languages = unsafe { rhi_bundle::root(options.plugins.as_deref()) }?;
    let device = open(&options.features)?;
    let mut outcome = ExitCode::SUCCESS;
    for file in &options.files {
        match options.check(&languages, &device, file) {
            // With nobody left to read it, the exit code still tells.
            Ok(entries) => {
                drop(writeln!(io::stdout(), "{}", crate::printable(&format!("{}: ok ({entries})", file.display()))))
            }
            Err(error) => outcome = crate::complain(&error),
        }
    }
    Ok(outcome)
}

/// A device that draws nothing, with these features and limits.
fn open(allowed: &[String]) -> Result<Device> {
    let root = Root::new();
    root.link(rhi_backend_null::WITH_HIGH_LIMITS)?;
    let mut desc = DeviceDesc::new().backend("null").adapter("software");
    let highest = root.open(&desc)?.adapter().limits;
    for word in allowed {
        let (name, value) = word.split_once('=').map_or((&**word, None), |(name, value)| (name, Some(value.trim())));
        let name = name.trim().replace('-', "_").to_lowercase();
        if name == "all" {
            (desc.features, desc.limits) = (Features::OPT_IN, highest);
        } else if let Some(feature) = Features::from_name(&name.to_uppercase()) {
            desc.features |= feature;
        } else if let Some(((_, limit), (_, most))) =
            desc.limits.entries_mut().zip(highest.entries()).find(|((known, _), _)| *known == name)
        {
            *limit = value.map_or(Ok(most), str::parse).with_context(|| format!("{word:?} gives {name} no number"))?;
        } else {
            bail!("{word:?} is not `all`, a feature or a limit; `rhi info` lists those");
        }
    }
    Ok(root.open(&desc)?)
}

impl Check {
    /// Gives the entry points that were checked.
    fn check(&self, languages: &Root, device: &Device, file: &Path) -> Result<String> {
        let stages = [Stages::VERTEX, Stages::FRAGMENT, Stages::COMPUTE, Stages::TASK, Stages::MESH];
        let stage = self.stage.map(|stage| stages[stage as usize]);
        let mut desc = languages.read_shader_for(file, stage)?.includes(IncludeFolders(self.folders.clone()));
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            desc = desc.define(name.trim(), value);
        }
        if let Some((name, stage)) = self.entry.as_ref().zip(stage) {
            desc = desc.entry_point(name, stage);
        }
        let shader = Shader::new(desc)?;
        let mut entries = shader.entry_points();
        entries.retain(|it| {
            stage.is_none_or(|stage| stage == it.stage) && self.entry.as_ref().is_none_or(|name| *name == it.name)
        });
        let all = || shader.entry_points().into_iter().map(|entry| entry.name).collect::<Vec<_>>();
        let is_chosen = stage.is_some() || self.entry.is_some();
        ensure!(
            !is_chosen || !entries.is_empty(),
            "{}: there is no such entry point, only {:?}",
            file.display(),
            all()
        );

        let mut remarks = BTreeSet::new();
        for entry in &entries {
            let place = || format!("{}: entry point {:?}", file.display(), entry.name);
            let refused = |backend, error| anyhow!("{} cannot be translated for {backend}: {error}", place());
            let code = device.check_entry_point(&shader, entry).with_context(place)?;
            let reflection = shader.reflect(entry)?;
            let lacking = |backend, features: Features| {
                (reflection.features & features).iter_names().map(move |(name, _)| format!("; {backend} has no {name}"))
            };
            let (for_gl, mut for_dx12): (Vec<_>, Vec<_>) =
                (lacking("gl", NOT_ON_GL).collect(), lacking("dx12", NOT_ON_DX12).collect());
            if reflection.resources.iter().any(|it| it.group as usize >= rhi_shader::hlsl::MAX_GROUPS) {
                for_dx12.push("; too many bind groups for dx12".into());
            }
            if for_gl.is_empty() {
                rhi_backend_gl::to_glsl(&code.wgsl, code.stage, &code.name).map_err(|error| refused("gl", error))?;
            }
            if for_dx12.is_empty() {
                rhi_backend_dx12::to_hlsl(&code.wgsl, code.stage, &code.name)
                    .map_err(|error| refused("dx12", error))?;
            }
            remarks.extend(for_gl.into_iter().chain(for_dx12));
        }
        let names: Vec<_> = entries.into_iter().map(|entry| entry.name).collect();
        Ok(if names.is_empty() { "no entry points".into() } else { names.join(", ") + &String::from_iter(remarks) })
    }
}
