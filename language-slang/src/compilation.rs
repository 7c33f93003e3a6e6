//! One shader with its files, and the compiler's arguments for it.

use crate::{dialect, entries::entry_points, mentions::mentions, slangc};
use rhi_abi::{
    Stages,
    sdk::{Error, Result},
};
use std::{collections::HashMap, fs, path::Path};

const PRELUDE: &str = "rhi-prelude.hlsl";
const OUTPUT: &str = "shader.spv";
/// Blocks are packed, and `SV_Position.w` is, as on Direct3D. The host optimises what it needs to.
const OPTIONS: &str = "-target spirv -O0 -fvk-use-entrypoint-name -fvk-use-dx-position-w";
/// HLSL numbers four kinds of register apart, which here share a group's bindings.
const HLSL_OPTIONS: &str =
    "-fvk-use-dx-layout -fvk-b-shift 0 all -fvk-t-shift 100 all -fvk-s-shift 200 all -fvk-u-shift 300 all";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Hlsl,
    Slang,
}

pub(crate) struct Compilation {
    language: Language,
    /// Paths and texts, the shader's own first.
    files: Vec<(String, String)>,
    /// The path of what a file calls by a name.
    pub resolved: HashMap<(String, String), String>,
    pub defines: Vec<String>,
    pub entries: Vec<(String, Stages)>,
}

impl Compilation {
    pub fn new(language: Language) -> Self {
        Self { language, files: Vec::new(), resolved: HashMap::new(), defines: Vec::new(), entries: Vec::new() }
    }

    /// Gives the names of the files that it may need, one on each line.
    pub fn add_file(&mut self, path: &str, text: &str) -> String {
        self.files.push((path.into(), text.into()));
        mentions(text).into_iter().flat_map(|mention| mention.names).map(|name| name + "\n").collect()
    }

    pub fn compile(&self) -> Result<Vec<u8>> {
        let folder = tempfile::Builder::new().prefix("rhi-slang-").tempdir().map_err(Error::failed)?;
        self.write_copies(folder.path())?;
        let mut main = copy_name(0);
        if self.language == Language::Hlsl {
            fs::write(folder.path().join(PRELUDE), dialect::prelude(&main)).map_err(Error::failed)?;
            main = PRELUDE.into();
        }
        let run = |more: &[&str]| {
            let arguments = [main.as_str()].into_iter().chain(self.defines.iter().map(String::as_str));
            let outcome = slangc::run(folder.path(), &Vec::from_iter(arguments.chain(more.iter().copied())))?;
            outcome.map_err(|messages| Error::failed(self.in_the_authors_terms(&messages)))
        };

        let (unnamed, mut entries): (Vec<_>, _) = self.entries.iter().cloned().partition(|(name, _)| name.is_empty());
        if entries.is_empty() && !self.files.iter().any(|(_, text)| text.contains("[shader(")) {
            entries = entry_points(&run(&["-E"])?);
            for (_, stage) in unnamed {
                entries.retain(|(_, found)| *found == stage);
                entries.extend(entries.is_empty().then(|| ("main".into(), stage)));
            }
        }
        let mut arguments: Vec<_> = OPTIONS.split(' ').collect();
        arguments.extend(HLSL_OPTIONS.split(' ').filter(|_| self.language == Language::Hlsl));
        for (name, stage) in &entries {
            arguments.extend(["-entry", name, "-stage", stage_name(*stage)?]);
        }
        arguments.extend(["-o", OUTPUT]);
        run(&arguments)?;
        fs::read(folder.path().join(OUTPUT)).map_err(Error::failed)
    }

    /// Each copy names the other copies, and keeps its lines where they were.
    fn write_copies(&self, folder: &Path) -> Result<()> {
        let indices: HashMap<_, _> = self.files.iter().zip(0..).map(|((path, _), index)| (path, index)).collect();
        for (index, (path, text)) in self.files.iter().enumerate() {
            let (mut copy, mut copied) = (String::new(), 0);
            for mention in mentions(text) {
                let find = |name| indices.get(self.resolved.get(&(path.clone(), name))?);
                if let Some(&found) = mention.names.into_iter().find_map(find) {
                    copy += &format!("{}\"{}\"", &text[copied..mention.place.start], copy_name(found));
                    copied = mention.place.end;
                }
            }
            copy += &text[copied..];
            let copy = if self.language == Language::Hlsl { dialect::respelled(&copy) } else { copy };
            fs::write(folder.join(copy_name(index)), copy).map_err(Error::failed)?;
        }
        Ok(())
    }

    fn in_the_authors_terms(&self, messages: &str) -> String {
        if messages.contains("contains no exported symbols") {
            return "it has no entry point; mark one as in `[shader(\"fragment\")]`, or name it with its stage".into();
        }
        // Warnings come first, and can hide the error.
        let first_error = messages.split_inclusive('\n').take_while(|line| !line.contains("error["));
        let errors = Some(&messages[first_error.map(str::len).sum()..]).filter(|errors| !errors.is_empty());
        let text = errors.unwrap_or(messages).trim_end().to_owned();
        self.files.iter().enumerate().fold(text, |text, (index, (path, _))| text.replace(&copy_name(index), path))
    }
}

/// The author's paths reach neither the command line nor the code.
fn copy_name(index: usize) -> String {
    format!("rhi-file-{index}.slang")
}

fn stage_name(stage: Stages) -> Result<&'static str> {
    match stage {
        Stages::VERTEX => Ok("vertex"),
        Stages::FRAGMENT => Ok("fragment"),
        Stages::COMPUTE => Ok("compute"),
        _ => Err(Error::unsupported("an entry point is for one stage: vertex, fragment or compute")),
    }
}
